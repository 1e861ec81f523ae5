package launcher

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/toolchain"
)

// A compilation makes the object of one line as its entry says.
type compilation struct {
	line    command.Line
	entry   Entry
	clang   Clang
	dir     string // for the files between the steps
	session *toolchain.Session
	marks   Marks
}

// run returns clang's exit status if the source is at fault.
func (c *compilation) run(ctx context.Context) (status int, err error) {
	if c.entry.Pipeline == "" && c.probe() == "" {
		return c.atLevel(ctx, cmp.Or(c.entry.StockLevel, "-Oz"))
	}
	c.dir, err = os.MkdirTemp("", "irsift-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(c.dir)
	host, err := hostOf(ctx, c.clang)
	if err != nil {
		return 0, err
	}
	defer host.Close()
	c.session = host.NewSession()
	defer c.session.Close()

	path := filepath.Join(c.dir, "a.bc")
	status, err = runOnSource(ctx, c.line, path, compile.FrontendFlags...)
	if status != 0 || err != nil {
		return status, err
	}
	bitcode, err := os.ReadFile(path)
	if err != nil {
		return 0, err
	}
	if c.probe() != "" {
		return 0, c.compileWithProbe(ctx, bitcode)
	}
	return c.compileTuned(ctx, bitcode)
}

// compileTuned applies the entry's Config to the front end's bitcode, if that is safe.
func (c *compilation) compileTuned(ctx context.Context, bitcode []byte) (status int, err error) {
	why, err := c.whyUnsafe(ctx, bitcode)
	if err != nil {
		return 0, err
	}
	if why != "" {
		if err := warnBaseline(c.line.Source, why); err != nil {
			return 0, err
		}
		return c.atLevel(ctx, "-Oz", "-w") // the first step has given the warnings
	}
	result, err := compile.Object(ctx, c.session, bitcode, c.entry.Config(), c.generate)
	if result.Failure != nil {
		first, _, _ := strings.Cut(result.Failure.Err.Error(), "\n")
		return 0, fmt.Errorf("the pipeline %w: %s", errToolFailed, first)
	}
	return 0, err
}

func (c *compilation) probe() Probe {
	if c.entry.Trial == nil {
		return ""
	}
	return c.entry.Trial.Probe
}

// hostOf returns the LLVM that a clang is part of.
func hostOf(ctx context.Context, clang Clang) (*toolchain.Host, error) {
	finder, err := toolchain.NewFinder(ctx, filepath.Dir(clang.Dir))
	if err != nil {
		return nil, err
	}
	tools, err := finder.Select(toolchain.Needs{Job: "cc", Oldest: input.Needs.Oldest, Own: input.Needs.Own})
	return &toolchain.Host{Toolchain: tools}, err
}

// whyUnsafe says why the pipeline is not safe for this file, or returns "". If not even -Oz is, that is the error.
// The tuner writes no such entry, but older tunings have some, and people edit them.
func (c *compilation) whyUnsafe(ctx context.Context, bitcode []byte) (string, error) {
	verdict, err := guard.Inspect(ctx, c.session, bitcode)
	switch {
	case err != nil:
		return "", err
	case verdict.Limit == guard.NoTuning:
		return "", errors.New(verdict.Reason)
	case verdict.Limit == guard.AnyPass && (c.entry.Trial != nil || c.entry.AllowsExperimental()):
		return "", nil
	}
	flags := slices.DeleteFunc(slices.Clone(c.line.Flags), command.SideOutput().MatchString)
	flags = slices.Concat([]string{"--target=" + c.clang.Target}, flags, []string{"-w", "-Qunused-arguments"})
	covers := func(stock guard.Stock) bool { return stock.Experimental(c.entry.Pipeline) == "" }
	stock, err := guard.ReadStockUntil(ctx, c.session.Toolchain, c.line.Language, flags, covers)
	if err != nil {
		return "", err
	}
	experimental := stock.ExperimentalIn(c.entry.Config())
	if experimental == "" {
		return "", nil
	}
	if verdict.Reason == "" {
		verdict.Reason = "no test is known to run all its functions"
	}
	return fmt.Sprintf("its pipeline has the experimental pass %s, and %s", experimental, verdict.Reason), nil
}

// atLevel has plain clang compile the source under an -O flag.
func (c *compilation) atLevel(ctx context.Context, level string, flags ...string) (status int, err error) {
	outputFlags, err := c.prepareOutput()
	if err != nil {
		return 0, err
	}
	return runOnSource(ctx, c.line, Output(c.line), slices.Concat(flags, outputFlags, []string{level, "-c"})...)
}

func (c *compilation) compileWithProbe(ctx context.Context, bitcode []byte) error {
	probed, marks, err := c.withProbe(ctx, bitcode)
	if err != nil {
		return err
	}
	c.marks = marks
	return c.generate(ctx, probed, []string{"-Oz", "-w", "-Qunused-arguments", "-c"})
}

// generate is a compile.CodeGenerator that writes the line's object.
func (c *compilation) generate(ctx context.Context, bitcode []byte, flags []string) error {
	path := filepath.Join(c.dir, "b.bc")
	if err := os.WriteFile(path, bitcode, 0o666); err != nil {
		return err
	}
	outputFlags, err := c.prepareOutput()
	if err != nil {
		return err
	}
	args := slices.Concat(c.line.Flags, flags, outputFlags, []string{path, "-o", Output(c.line)})
	return runLaterStep(ctx, c.line.Compiler, args...)
}

// prepareOutput keeps the object of a trial out of the build.
func (c *compilation) prepareOutput() (flags []string, err error) {
	if c.entry.Trial == nil {
		return nil, nil
	}
	return linkOutput(Output(c.line))
}

func operands(line command.Line, output string) []string {
	return []string{"-x", line.Language, files.Input{Path: line.Source}.Operand(), "-o", output}
}

// runOnSource runs clang on the source.
func runOnSource(ctx context.Context, line command.Line, output string, flags ...string) (status int, err error) {
	args := slices.Concat(line.Flags, dependencyFlags(line), flags, operands(line, output))
	return runForUser(ctx, line.Compiler, args...)
}

// runForUser lets clang's diagnostics go straight to the user, in colour if they would be.
func runForUser(ctx context.Context, compiler string, args ...string) (status int, err error) {
	clang := exec.CommandContext(ctx, compiler, args...)
	clang.Stdout = os.Stdout
	clang.Stderr = os.Stderr
	err = clang.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return exit.ExitCode(), nil
	}
	return 0, err
}

var errToolFailed = errors.New("failed")

// runLaterStep holds back the diagnostics of a step that fails. If the source is at fault, plain clang will say so.
func runLaterStep(ctx context.Context, program string, args ...string) error {
	var diagnostics bytes.Buffer
	tool := exec.CommandContext(ctx, program, args...)
	tool.Stdout = os.Stdout
	tool.Stderr = &diagnostics
	if err := tool.Run(); err != nil {
		first, _, _ := strings.Cut(diagnostics.String(), "\n")
		return fmt.Errorf("%s %w: %w %s", filepath.Base(program), errToolFailed, err, first)
	}
	os.Stderr.Write(diagnostics.Bytes())
	return nil
}
