package launcher

// This file instruments a source for function coverage, in a way that needs no runtime and so suits firmware.

import (
	"context"
	"crypto/rand"
	_ "embed" // the probe
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Probe is code that shows which functions of a file a check runs. runtime/probe.h says how.
type Probe string

// The probes. All have the same instructions, so if a check passes with one and fails with another, that one trapped.
const (
	Idle      Probe = "idle"        // does nothing, for firmware in which it has no memory to write to
	Mark      Probe = "mark"        // notes each function, and never traps
	Semihost  Probe = "semihost"    // is Mark on a board or in an emulator, through Arm's or RISC-V's semihosting
	TrapAtAny Probe = "trap_at_any" // traps when a function runs
	TrapAtAll Probe = "trap_at_all" // traps when every function has run
)

const probeFunction = "__irsift_probe"

//go:embed runtime/probe.h
var probeHeader []byte

// Marks are where a probe on this machine notes the functions that ran.
type Marks struct {
	Dir       string
	Functions []string
}

func (m Marks) path(function int) string { return filepath.Join(m.Dir, fmt.Sprintf("%08x", function)) }

// Entered returns the functions that have run on this machine.
func (m Marks) Entered() (entered []string) {
	for i, name := range m.Functions {
		if mark, err := os.Stat(m.path(i)); err == nil && mark.Size() > 0 {
			entered = append(entered, name)
		}
	}
	return entered
}

type probeRequest struct {
	Bitcode   []byte
	Functions []string
	Probe     []byte // its bitcode, unless Bitcode has it
}

// listFunctions leaves out naked functions, which have no frame to call the probe from.
var listFunctions = toolchain.Define("passes.probe.list", func(bitcode []byte) (names []string, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("input", bitcode)
	if err != nil {
		return nil, err
	}
	for _, fn := range module.Functions() {
		if fn.HasCode() && !fn.HasAttribute("naked") {
			names = append(names, fn.Name())
		}
	}
	return names, nil
})

var insertProbes = toolchain.Define("passes.probe.insert", func(r probeRequest) ([]byte, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("input", r.Bitcode)
	if err != nil {
		return nil, err
	}
	if r.Probe != nil {
		library, err := context.Parse("probe", r.Probe)
		if err != nil {
			return nil, err
		}
		if err := module.Link(library); err != nil {
			return nil, err
		}
	}
	module.StripDebugInfo() // or each call would need a location
	probe := module.Function(probeFunction)
	if probe == 0 {
		return nil, errors.New("the probe was not compiled")
	}
	builder := context.NewBuilder()
	defer builder.Dispose()
	for i, name := range r.Functions {
		fn := module.Function(name)
		if fn == 0 || fn.IsDeclaration() {
			return nil, fmt.Errorf("%s is gone when the probe is included", name)
		}
		number := probe.Params()[0].Type().Const(uint64(i))
		builder.Before(fn.Blocks()[0].Body()).Call(probe, number)
	}
	return module.Bitcode(), nil
})

// prepareProbe creates the marks of the bitcode's functions, and returns the flags that include the probe in a source.
func prepareProbe(
	ctx context.Context, session *toolchain.Session, bitcode []byte, probe Probe,
) (marks Marks, flags []string, err error) {
	marks.Dir = filepath.Join(os.Getenv(RecordVariable), rand.Text()[:8])
	marks.Functions, err = listFunctions.Call(ctx, session, bitcode, measure.TimeLimit(bitcode))
	if err != nil || len(marks.Functions) == 0 {
		return marks, nil, err
	}
	header := filepath.Join(marks.Dir, "probe.h")
	err = errors.Join(os.Mkdir(marks.Dir, 0o777), os.WriteFile(header, probeHeader, 0o666))
	for i := range marks.Functions {
		err = errors.Join(err, os.WriteFile(marks.path(i), nil, 0o666))
	}
	return marks, []string{
		"-w",
		"-include", header,
		fmt.Sprintf("-DIRSIFT_MARKS=%q", marks.Dir),
		fmt.Sprint("-DIRSIFT_FUNCTIONS=", len(marks.Functions)),
		"-DIRSIFT_MODE=irsift_" + string(probe),
	}, err
}

// withProbe compiles the source again, and returns its bitcode with a probe at the entry of each function.
func (c *compilation) withProbe(ctx context.Context, original []byte) ([]byte, Marks, error) {
	marks, probeFlags, err := prepareProbe(ctx, c.session, original, c.probe())
	if err != nil || len(marks.Functions) == 0 {
		return original, marks, err
	}
	probed := filepath.Join(c.dir, "probed.bc")
	// No dependency file may name the header, since it will be gone.
	args := slices.Concat(c.line.Flags, compile.FrontendFlags, operands(c.line, probed), probeFlags)
	err = runLaterStep(ctx, c.line.Compiler, args...)
	if err != nil {
		return nil, marks, err
	}
	bitcode, err := os.ReadFile(probed)
	if err != nil {
		return nil, marks, err
	}
	request := probeRequest{Bitcode: bitcode, Functions: marks.Functions}
	bitcode, err = insertProbes.Call(ctx, c.session, request, measure.TimeLimit(original))
	return bitcode, marks, err
}

// programWithProbe is withProbe for a whole program, of which the line compiles some file.
func programWithProbe(
	ctx context.Context, session *toolchain.Session, program []byte, line command.Line, probe Probe,
) ([]byte, Marks, error) {
	marks, probeFlags, err := prepareProbe(ctx, session, program, probe)
	if err != nil || len(marks.Functions) == 0 {
		return program, marks, err
	}
	line.Source = os.DevNull
	line.Flags = slices.Concat(command.WithoutIncludes(line.Flags), probeFlags)
	_, out, err := runFrontend(ctx, line)
	if err != nil || out.Status != 0 {
		return nil, marks, errors.Join(err, fmt.Errorf("the probe does not compile:\n%s", out.Stderr))
	}
	request := probeRequest{Bitcode: program, Functions: marks.Functions, Probe: out.Stdout}
	program, err = insertProbes.Call(ctx, session, request, measure.TimeLimit(program))
	return program, marks, err
}
