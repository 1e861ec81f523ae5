// Package program runs a whole CUDA program on the CPU: `kernel run`, `irsift nvcc`, and the replay of their findings.
//
//	build.go    compiles the host code with clang, keeps the device code as bitcode, and links package host's runtime
//	process.go  starts the program, and takes the messages of that runtime
//	serve.go    answers them: it builds each kernel when it is first needed
//	event.go    turns the events that the runtime reports into findings, in the words of package hosted
package program

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/toolchain"
)

// DefaultTimeout is how long a launch may run with no thread finishing. Real ones are far larger than test cases.
const DefaultTimeout = 30 * time.Second

// A Program is what to run, and how. It is part of the format of a finding.
type Program struct {
	Files   []frontend.ProgramFile `json:"files,omitempty"`
	Link    []string               `json:"link,omitempty"`
	Toolkit string                 `json:"toolkit,omitempty"`
	// Executable is run in place of sources. It is what `irsift nvcc` has built, or a command that runs such programs.
	Executable     string   `json:"executable,omitempty"`
	Args           []string `json:"args,omitempty"`
	Dir            string   `json:"dir"` // that the paths start from
	IterationLimit uint64   `json:"iteration_limit"`
}

// An Input is what a command line says about a program.
type Input struct {
	Operands      []string
	CompilerFlags []string
	BuildDir      string
	Arch          string
	CUDAPath      string
}

// Program finds the sources and the toolkit, or the executable.
func (in Input) Program() (p Program, err error) {
	p.Dir = files.Canonical(".")
	if len(in.Operands) == 0 && in.BuildDir == "" {
		return p, errs.Inputf("name the program's sources, a build folder with -p, or what `irsift nvcc` has built")
	}
	if len(in.Operands) == 1 && in.BuildDir == "" && isCommand(in.Operands[0]) {
		if len(in.CompilerFlags) > 0 || in.Arch != "" || in.CUDAPath != "" {
			return p, errs.Inputf("%s is already built, so it takes no compiler flags, --arch or --cuda-path; "+
				"give its own arguments with --args", in.Operands[0])
		}
		p.Executable = in.Operands[0]
		return p, nil
	}
	command, err := in.command()
	if err != nil {
		return p, err
	}
	toolkit, err := FindToolkit(in.CUDAPath)
	p.Files = command.Files
	p.Link = command.Link
	p.Toolkit = toolkit.Root
	if in.Arch != "" {
		err = errors.Join(err, frontend.CheckArch(in.Arch))
		for i := range p.Files {
			p.Files[i].Arch = in.Arch
			p.Files[i].Archs = nil
		}
	}
	return p, err
}

// isCommand reports whether an operand is an executable file or a name on the PATH, and not a source.
func isCommand(operand string) bool {
	_, err := exec.LookPath(commandPath(operand))
	return err == nil && frontend.LanguageOf(operand) == "" && !frontend.IsLinked(operand)
}

// commandPath takes a plain name for a file in the working folder, if there is one.
func commandPath(operand string) string {
	if files.Exists(operand) && filepath.Base(operand) == operand {
		return "./" + operand
	}
	return operand
}

var sourceExtensions = []string{".cu", ".c", ".cc", ".cpp", ".cxx"}

func (in Input) command() (command frontend.Command, err error) {
	var inputs []files.Input
	var operands []string
	for _, operand := range in.Operands {
		found := []files.Input{{Path: operand}}
		if info, statErr := os.Stat(operand); statErr != nil || info.IsDir() {
			found, err = files.Expand(operand, sourceExtensions...)
		}
		if err != nil {
			return command, err
		}
		inputs = append(inputs, found...)
	}
	if in.BuildDir != "" {
		return frontend.ReadBuild(in.BuildDir, inputs, in.CompilerFlags)
	}
	for _, input := range inputs {
		operands = append(operands, input.Operand())
	}
	return frontend.ReadCommand(slices.Concat(operands, in.CompilerFlags))
}

// build returns the path of what to run, and a function that removes whatever it has built.
func (p Program) build(
	ctx context.Context, host *toolchain.Host, jobs int,
) (path string, remove func() error, err error) {
	if p.Executable != "" {
		return commandPath(p.Executable), func() error { return nil }, nil
	}
	toolkit, err := FindToolkit(p.Toolkit)
	if err != nil {
		return "", nil, err
	}
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return "", nil, err
	}
	command := frontend.Command{Files: p.Files, Link: p.Link, Output: filepath.Join(dir, p.name())}
	if err := (Builder{Host: host, Toolkit: toolkit, Jobs: jobs}).Link(ctx, command); err != nil {
		return "", nil, errors.Join(err, os.RemoveAll(dir))
	}
	return command.Output, func() error { return os.RemoveAll(dir) }, nil
}

func (p Program) name() string {
	if len(p.Files) == 0 {
		return "program"
	}
	return withExtension(filepath.Base(p.Files[0].Path), "")
}
