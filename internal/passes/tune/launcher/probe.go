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
		if !fn.IsDeclaration() && fn.Linkage() != llvm.AvailableExternally && !fn.HasAttribute("naked") {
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

// withProbe compiles the source again, and returns its bitcode with a probe at the entry of each function.
func (c *compilation) withProbe(ctx context.Context, original []byte) (_ []byte, marks Marks, err error) {
	marks.Dir = filepath.Join(os.Getenv(RecordVariable), rand.Text())
	marks.Functions, err = listFunctions.Call(ctx, c.session, original, measure.TimeLimit(original))
	if err != nil || len(marks.Functions) == 0 {
		return original, marks, err
	}
	header := filepath.Join(c.dir, "probe.h")
	err = errors.Join(os.WriteFile(header, probeHeader, 0o666), os.Mkdir(marks.Dir, 0o777))
	for i := range marks.Functions {
		err = errors.Join(err, os.WriteFile(marks.path(i), nil, 0o666))
	}
	if err != nil {
		return nil, marks, err
	}
	probed := filepath.Join(c.dir, "probed.bc")
	probeFlags := []string{
		"-w",
		"-include", header,
		fmt.Sprintf("-DIRSIFT_MARKS=%q", marks.Dir),
		fmt.Sprint("-DIRSIFT_FUNCTIONS=", len(marks.Functions)),
		"-DIRSIFT_MODE=irsift_" + string(c.probe()),
	}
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
