package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) finder(ctx context.Context) (toolchain.Finder, error) {
	finder, err := toolchain.NewFinder(ctx, cmp.Or(a.llvm, os.Getenv("IRSIFT_LLVM")))
	if err != nil {
		return finder, fmt.Errorf("%w\nCorrect --llvm or IRSIFT_LLVM; without them, `irsift doctor` shows the toolchains found.", err)
	}
	return finder, nil
}

// withHost chooses the job's toolchain, and does the work on it.
func (a *app) withHost(ctx context.Context, needs toolchain.Needs, noCache bool, work func(*toolchain.Host) error) error {
	finder, err := a.finder(ctx)
	if err != nil {
		return err
	}
	tools, err := finder.Select(needs)
	if err != nil {
		return err
	}
	if tools.Major() > toolchain.Reference {
		slog.Warn(fmt.Sprintf("trying %v, which is newer than the LLVM %d that irsift is tested with", tools, toolchain.Reference))
	}
	results, err := openCache(noCache)
	if err != nil {
		return err
	}
	defer results.Trim()
	host, err := toolchain.NewHost(ctx, tools, results)
	if err != nil {
		return err
	}
	return work(host)
}

func openCache(disabled bool) (*cache.Cache, error) {
	if disabled {
		return nil, nil
	}
	return cache.Default()
}
