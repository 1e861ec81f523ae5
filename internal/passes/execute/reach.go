package execute

import (
	"context"
	_ "embed" // the runtime
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed runtime/reach.c
var reachRuntime []byte

// Reach returns the share of its blocks that a program enters in a run, given its unoptimised bitcode.
// It is not known of one that skips its destructors or closes standard error.
func (l Linker) Reach(ctx context.Context, tools *toolchain.Toolchain, bitcode []byte) (share float64, known bool, err error) {
	flags := slices.Concat(l.Flags, []string{"-Oz", "-c"})
	runtime, err := tools.Compile(ctx, files.Input{Path: "reach.c", Builtin: reachRuntime}, "c", "-O1", "-fPIC", "-c")
	if err != nil {
		return 0, false, err
	}
	object, err := tools.Compile(ctx, files.Input{Path: "program.bc", Builtin: bitcode}, "ir", append(flags, "-fsanitize-coverage=bb,no-prune,inline-bool-flag")...)
	if err != nil {
		return 0, false, err
	}
	e, err := l.Link(ctx, tools, object, runtime)
	if err != nil {
		return 0, false, err
	}
	defer e.Remove()
	b, err := e.Run(ctx)
	var entered, blocks float64
	_, report, _ := strings.Cut(b.stderr, "\nirsift: entered ")
	_, _ = fmt.Sscanf(report, "%g of %g", &entered, &blocks) // without a report there are no blocks
	return entered / blocks, blocks > 0, err
}
