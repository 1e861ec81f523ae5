package measure

import (
	"context"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// executedCounter is also named in package execute's runtime.
const executedCounter = "irsift_executed"

// CountExecuted returns the bitcode with each block adding its instructions to a counter as it begins.
func CountExecuted(ctx context.Context, session *toolchain.Session, bitcode []byte) ([]byte, error) {
	return countInWorker.Call(ctx, session, bitcode, TimeLimit(bitcode))
}

var countInWorker = toolchain.Define("passes.executed", func(bitcode []byte) (counting []byte, err error) {
	err = llvm.WithModule(bitcode, true, func(module llvm.Module) error {
		addCounter(module)
		counting = module.Bitcode()
		return module.Verify()
	})
	return counting, err
})

func addCounter(module llvm.Module) {
	i64 := module.Context().Int(64)
	counter := module.AddVariable(executedCounter, i64.Const(0), 0)
	counter.SetLinkage(llvm.ExternalLinkage)
	builder := module.Context().NewBuilder()
	defer builder.Dispose()
	isMarker := module.Markers()
	for _, fn := range module.Functions() {
		if fn.HasAttribute("naked") { // which has no room for more code
			continue
		}
		fn.RemoveAttributes(llvm.OnFunction, "memory")
		for _, block := range fn.Blocks() {
			size := countBlock(block, isMarker)[Instructions]
			first := block.Body()
			if first.Opcode() == llvm.LandingPad {
				first = first.Next()
			}
			builder.Before(first)
			builder.Store(builder.Binary(llvm.Add, builder.Load(i64, counter), i64.Const(uint64(size))), counter)
		}
	}
}

func countBlock(block llvm.Block, isMarker map[llvm.Value]bool) (counts Counts) {
	for _, instruction := range block.Instructions() {
		counts.add(instruction, isMarker)
	}
	return counts
}
