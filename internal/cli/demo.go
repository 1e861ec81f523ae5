package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A demoStep is one command of the demo.
type demoStep struct {
	caption string
	command string // a word that starts with ./ is a path among the examples
	want    exitStatus
}

const demoFuzz = "kernel fuzz ./kernel/tile_reverse.cu --manifest ./kernel/tile_reverse.yaml --runs 20000 --seed 1"

// demoSteps returns the steps for the examples in a folder.
func (a *app) demoSteps(ctx context.Context, dir string) []demoStep {
	return []demoStep{
		{
			caption: "Does this toolchain lower concurrent programs correctly?",
			command: "litmus run ./litmus/store_buffering.mlir ./litmus/message_passing.mlir ./litmus/dekker.mlir",
			want:    exitClean,
		},
		{
			caption: "Which optimisation passes help or hinder one another?",
			command: "passes graph ./passes/calculator.c",
			want:    exitClean,
		},
		{caption: "How small can this firmware get?", command: a.demoTuning(ctx, dir), want: exitClean},
		{caption: "Which input breaks this CUDA kernel?", command: demoFuzz, want: exitFindings},
		{caption: "And once it is corrected?", command: demoFuzz + " -- -DFIXED", want: exitClean},
	}
}

// demoTuning returns the command that tunes the example's image, and that tests it if QEMU is installed.
func (a *app) demoTuning(ctx context.Context, dir string) string {
	clang := "clang" // if there is none, the step says so
	if finder, err := a.finder(ctx); err == nil {
		if tools, err := finder.Select(input.Needs); err == nil {
			clang = tools.Path(toolchain.Clang)
		}
	}
	self, _ := os.Executable()
	if onPath, _ := exec.LookPath("irsift"); self == "" || files.Same(onPath, self) {
		self = "irsift"
	}
	inFolder := []string{"make", "-s", "-C", filepath.Join(dir, "firmware")}
	words := []string{
		"passes", "tune", "--build", shell.Join(append(inFolder, "-B", "CC="+shell.Join(self, "cc", clang))...),
		"--image", "./firmware/build/firmware.elf", "--output", "./firmware/" + launcher.FileName, "--budget", "60",
	}
	if _, err := exec.LookPath("qemu-system-arm"); err == nil {
		words = append(words, "--check", shell.Join(append(inFolder, "test")...))
	}
	return shell.Join(words...)
}

// A stepResult is how one step went.
type stepResult struct {
	Command  string          `json:"command"`
	Status   exitStatus      `json:"status"`
	Expected exitStatus      `json:"expected"`
	Output   json.RawMessage `json:"output"` // the object that the command printed
}

type demoResult struct {
	Examples string       `json:"examples"`
	Steps    []stepResult `json:"steps"`
}

func (a *app) demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "demo",
		Short:   "Run every job on the built-in examples",
		Example: "  irsift demo",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.demo(cmd.Context()) },
	}
}

func (a *app) demo(ctx context.Context) error {
	dir, err := campaign.NewFolder("demo")
	if err == nil {
		err = os.CopyFS(dir, examples.Files)
	}
	if err != nil {
		return fmt.Errorf("cannot write the examples: %w; run the demo in a folder that you can write to", err)
	}
	result := demoResult{Examples: dir}
	for _, step := range a.demoSteps(ctx, dir) {
		result.Steps = append(result.Steps, a.runStep(ctx, step, dir))
		if ctx.Err() != nil {
			break
		}
	}
	if a.json {
		if err := a.printJSON(result); err != nil {
			return err
		}
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	for _, step := range result.Steps {
		if step.Status != step.Expected {
			fmt.Fprintf(a.console, "irsift: `%s` gave status %d, not %d; `irsift doctor` checks the toolchain\n",
				step.Command, step.Status, step.Expected)
			return exitBroken
		}
	}
	if !a.json {
		a.printf("Every step did as expected. The examples are in %s: change one, and repeat its command.\n", dir)
	}
	return nil
}

func (a *app) runStep(ctx context.Context, step demoStep, dir string) stepResult {
	args := shell.Split(step.command)
	for i, arg := range args {
		if strings.HasPrefix(arg, "./") {
			args[i] = filepath.Join(dir, arg)
		}
	}
	const afterCommand = 2 // and so before any compiler flags
	if a.llvm != "" {
		args = slices.Insert(args, afterCommand, "--llvm", a.llvm)
	}
	if a.logLevel != "" {
		args = slices.Insert(args, afterCommand, "--log-level", a.logLevel)
	}
	result := stepResult{Command: "irsift " + shell.Join(args...), Expected: step.want}
	if a.json {
		var object bytes.Buffer
		result.Status = run(ctx, slices.Insert(args, afterCommand, "--json"), &object)
		result.Output = object.Bytes()
		return result
	}
	a.printf("# %s\n$ %s\n", step.caption, result.Command)
	result.Status = run(ctx, args, a.stdout)
	a.printf("\n")
	return result
}
