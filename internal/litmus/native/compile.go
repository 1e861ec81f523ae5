// Package native runs lowered programs on LLJIT with the real libomp, and counts their outcomes.
//
// Weak outcomes are rare, so it compiles each program in several ways, and links it with a runtime in C that
// lines the threads up and delays them at random.
package native

import (
	"context"
	"embed"
	"hash/crc32"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed runtime
var runtimeSources embed.FS

// A Variant is one way to compile a program, each with its own random order of blocks.
// They differ in timing, so together they show more outcomes than any one.
type Variant struct {
	Name   string
	level  int
	jitter bool
}

// Variants lists what every program is compiled to.
var Variants = []Variant{
	{Name: "O0", level: 0},
	{Name: "O1", level: 1},
	{Name: "O2", level: 2},
	{Name: "O3", level: 3},
	{Name: "jitter", level: 2, jitter: true},
}

// grouping returns the quickest that suits the variant.
// The clock needs executions that take about as long as one another.
func (v Variant) grouping() grouping {
	if v.jitter {
		return bySpinBarrier
	}
	return byClock
}

// MachineCode is a program that Run can execute.
type MachineCode struct {
	Width   int      // values in an outcome
	Objects [][]byte // one for each of Variants
}

const compileLimit = 2 * time.Minute

var hostTarget = toolchain.Define("litmus.target", func(bool) (lower.Target, error) {
	machine, err := llvm.NewHostMachine(0)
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

var compile = toolchain.Define("litmus.compile", func(ir []byte) (code MachineCode, err error) {
	keepBlockOrder()
	random := rand.New(rand.NewPCG(uint64(crc32.ChecksumIEEE(ir)), 0))
	for _, variant := range Variants {
		code.Width, err = withHarness(ir, variant.grouping(), func(h harness) error {
			object, err := variant.compile(h, random)
			code.Objects = append(code.Objects, object)
			return err
		})
		if err != nil {
			return MachineCode{}, err
		}
	}
	return code, nil
})

// keepBlockOrder stops code generation from undoing a shuffle, in the whole of this worker.
var keepBlockOrder = sync.OnceFunc(func() {
	llvm.SetOptions("-disable-block-placement", "-disable-branch-fold", "-disable-tail-duplicate",
		"-disable-early-taildup", "-disable-cgp")
})

// Compile generates the variants. IR that cannot be run is bad input.
func Compile(ctx context.Context, session *toolchain.Session, ir []byte) (MachineCode, error) {
	return compile.Call(ctx, session, ir, compileLimit)
}

// withHarness calls use with the program once it has the runtime's hooks, and returns the width of its outcomes.
func withHarness(ir []byte, quickest grouping, use func(harness) error) (width int, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("lowered.ll", ir)
	if err != nil {
		// A borrowed libLLVM may be older than the tools that wrote the IR.
		return 0, errs.Inputf("libLLVM %s cannot read the IR: %w", llvm.Version(), err)
	}
	h := harness{Context: context, module: module, builder: context.NewBuilder()}
	defer h.builder.Dispose()
	if width, err = h.connect(quickest); err != nil {
		return 0, errs.Inputf("%w", err)
	}
	return width, use(h)
}

func (v Variant) compile(h harness, random *rand.Rand) (object []byte, err error) {
	if v.jitter {
		h.addJitter()
	}
	for _, fn := range h.module.Functions() {
		blocks := fn.Blocks()
		for _, i := range random.Perm(max(0, len(blocks)-1)) {
			blocks[i+1].MoveAfter(blocks[0])
		}
	}
	machine, err := llvm.NewHostMachine(v.level)
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	return machine.Emit(h.module)
}
