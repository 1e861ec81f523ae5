package execute

// This file measures how much of a program one run enters, with the inline flags of SanitizerCoverage.

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed runtime
var runtimeSources embed.FS

// A Granularity is the flags that have clang count one kind of thing.
type Granularity []string

// The granularities.
var (
	Blocks    = Granularity{"-Oz", "-fsanitize-coverage=bb,no-prune,inline-bool-flag"}
	Functions = Granularity{"-O0", "-fsanitize-coverage=func,inline-bool-flag"} // as the source has them
)

// Coverage returns the share of its blocks or functions that a program enters in a run, given its unoptimised
// bitcode. One that skips its destructors or closes standard error is bad input.
func (l Linker) Coverage(ctx context.Context, host *toolchain.Host, bitcode []byte, of Granularity) (float64, error) {
	flags := slices.Concat(l.Flags, of, []string{"-c"})
	runtime, err := host.BuildRuntime(ctx, []fs.FS{runtimeSources}, "runtime/coverage.c")
	if err != nil {
		return 0, err
	}
	object, err := host.Compile(ctx, files.Input{Path: "program.bc", Builtin: bitcode}, "ir", flags...)
	if err != nil {
		return 0, err
	}
	e, err := l.Link(ctx, host.Toolchain, object, runtime)
	if err != nil {
		return 0, err
	}
	defer e.Remove()
	b, err := e.Run(ctx)
	if err != nil {
		return 0, err
	}
	var entered, total float64
	_, report, _ := strings.Cut(b.stderr, "\nirsift: entered ")
	_, err = fmt.Sscanf(report, "%g of %g", &entered, &total)
	if err != nil || total == 0 {
		return 0, errs.Inputf("it does not say how far it came")
	}
	return entered / total, nil
}
