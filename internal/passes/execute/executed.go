package execute

import (
	"context"
	"fmt"
	"io/fs"
	"strings"

	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// Executed returns how many of its own IR instructions a program executes in a run. That is zero if it does not do
// what is expected, or skips its destructors.
func (l Linker) Executed(
	ctx context.Context, session *toolchain.Session, bitcode []byte, expected Behaviour,
) (count uint64, err error) {
	runtime, err := session.BuildRuntime(ctx, []fs.FS{runtimeSources}, "runtime/executed.c")
	if err != nil {
		return 0, err
	}
	counting, err := measure.CountExecuted(ctx, session, bitcode)
	if err != nil {
		return 0, err
	}
	e, err := l.Link(ctx, session.Toolchain, counting, runtime)
	if err != nil {
		return 0, err
	}
	defer e.Remove()
	b, err := e.Run(ctx)
	if b.Same(expected) {
		_, report, _ := strings.Cut(b.stderr, "\nirsift: executed ")
		_, _ = fmt.Sscan(report, &count) // without one, it stays zero
	}
	return count, err
}
