package measure

import (
	"context"
	"fmt"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// Check has LLVM run the pipelines, options and all, on a trivial program. It may reject one by a fatal error,
// as LLVM 23 does default<Oz>, and any does licm outside loop-mssa. That is bad input, and must not become a finding.
func Check(ctx context.Context, session *toolchain.Session, pipelines []string) error {
	module, err := trivialModule.Call(ctx, session, struct{}{}, time.Minute)
	if err != nil {
		return err
	}
	states, err := Apply(ctx, session, Request{Bitcode: module, Pipelines: pipelines})
	for i, state := range states {
		if state.Failure == nil {
			continue
		}
		if match := fatalError().FindStringSubmatch(state.Failure.Stderr); match != nil {
			return errs.Inputf("LLVM %s refuses %s: %s", session.Version, pipelines[i], match[1])
		}
	}
	return err
}

var fatalError = lazy.Regexp(`(?:LLVM ERROR|error): (.*)`)

// trivialModule has a triple, since some passes exist only for a machine, and a loop, so that loop passes run.
var trivialModule = toolchain.Define("passes.trivial", func(struct{}) ([]byte, error) {
	return fmt.Appendf(nil, `target triple = %q
declare i1 @again()
define void @f() {
  br label %%loop
loop:
  %%more = call i1 @again()
  br i1 %%more, label %%loop, label %%end
end:
  ret void
}
`, llvm.HostTriple()), nil
})
