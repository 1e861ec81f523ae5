// Package native runs lowered programs on LLJIT with the real libomp.
package native

import (
	"context"
	"embed"
	"time"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed runtime
var runtimeSources embed.FS

// A Variant is one way to compile a program. They differ in timing, so together
// they show more outcomes than any one.
type Variant struct {
	Name   string
	level  int
	jitter bool
}

// Variants lists what every program is compiled to.
var Variants = []Variant{{"O0", 0, false}, {"O1", 1, false}, {"O2", 2, false}, {"O3", 3, false}, {"jitter", 2, true}}

// A Program is machine code that Run can execute.
type Program struct {
	Width   int      // values in an outcome
	Objects [][]byte // one for each of Variants
}

const compileLimit = 2 * time.Minute

var hostTarget = toolchain.Define("litmus.target", func(bool) (lower.Target, error) {
	machine, err := llvm.NewTargetMachine(llvm.HostTriple(), 0)
	if err != nil {
		return lower.Target{}, err
	}
	defer machine.Dispose()
	return lower.Target{Triple: machine.Triple(), DataLayout: machine.DataLayout()}, nil
})

// Target returns the machine that programs must be lowered for.
func Target(ctx context.Context, session *toolchain.Session) (lower.Target, error) {
	return hostTarget.Call(ctx, session, true, compileLimit)
}

var compile = toolchain.Define("litmus.compile", func(ir []byte) (program Program, err error) {
	for _, variant := range Variants {
		var object []byte
		if object, program.Width, err = variant.compile(ir); err != nil {
			return Program{}, err
		}
		program.Objects = append(program.Objects, object)
	}
	return program, nil
})

// Compile generates the variants. IR that cannot be run is bad input.
func Compile(ctx context.Context, session *toolchain.Session, ir []byte) (Program, error) {
	return compile.Call(ctx, session, ir, compileLimit)
}

func (v Variant) compile(ir []byte) (object []byte, width int, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("lowered.ll", ir)
	if err != nil {
		// A borrowed libLLVM may be older than the tools that wrote the IR.
		return nil, 0, fault.Inputf("libLLVM %s cannot read the IR: %w", llvm.Version(), err)
	}
	h := harness{context, module, context.NewBuilder()}
	defer h.builder.Dispose()
	if width, err = h.connect(); err != nil {
		return nil, 0, fault.Inputf("%w", err)
	}
	if v.jitter {
		h.addJitter()
	}
	machine, err := llvm.NewTargetMachine(llvm.HostTriple(), v.level)
	if err != nil {
		return nil, 0, err
	}
	defer machine.Dispose()
	object, err = machine.Emit(module)
	return object, width, err
}
