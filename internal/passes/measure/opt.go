package measure

import (
	"cmp"
	"context"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// OptCommand returns the opt to name in a command that reproduces a finding.
func OptCommand(tools *toolchain.Toolchain) string { return cmp.Or(tools.Paths[toolchain.Opt], "opt") }

// Optimise runs a pipeline for code that a build will use: with the install's own opt, or else with libLLVM.
// A crash is a *worker.Failure, and a pipeline that LLVM rejects is bad input.
func Optimise(ctx context.Context, session *toolchain.Session, bitcode []byte, pipeline string) ([]byte, error) {
	opt := session.Paths[toolchain.Opt]
	if opt == "" {
		request := Request{Bitcode: bitcode, Pipelines: []string{pipeline}}
		return optimiseInWorker.Call(ctx, session, request, toolchain.ToolTime)
	}
	tool := worker.Tool{
		Path:         opt,
		Args:         []string{"-passes=" + pipeline},
		Stdin:        bitcode,
		MayBeWrapped: true,
		Env:          []string{"LLVM_DISABLE_SYMBOLIZATION=1"}, // symbolising a crash takes seconds
	}
	out, err := worker.Run(ctx, tool, worker.Limits{Time: toolchain.ToolTime})
	switch {
	case err != nil || out.Status == 0:
		return out.Stdout, err
	case strings.Contains(out.Stderr, "LLVM ERROR"), strings.Contains(out.Stderr, "PLEASE submit a bug report"):
		return nil, &worker.Failure{Kind: worker.Crash, Reason: "crashed", Stderr: out.Stderr}
	}
	return nil, errs.Inputf("%s", out.Stderr)
}

var optimiseInWorker = toolchain.Define("passes.optimise", func(r Request) (bitcode []byte, err error) {
	err = withModule(r.Bitcode, r.Pipelines[0]+",verify", false, func(module llvm.Module) error {
		bitcode = module.Bitcode()
		return nil
	})
	return bitcode, err
})
