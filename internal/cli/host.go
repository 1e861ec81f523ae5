package cli

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/toolchain"
)

// machineFlags say how a command may use this machine.
type machineFlags struct {
	jobs    int
	noCache bool
}

const maxJobs = 1024

func (m *machineFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVarP(&m.jobs, "jobs", "j", runtime.NumCPU(), "how many units of work to run at once")
	cmd.Flags().BoolVar(&m.noCache, "no-cache", false, "neither read nor write the cache")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error { return checkCounts(cmd, maxJobs, "jobs") }
}

func (a *app) finder(ctx context.Context) (toolchain.Finder, error) {
	finder, err := toolchain.NewFinder(ctx, cmp.Or(a.llvm, os.Getenv("IRSIFT_LLVM")))
	if err != nil {
		const advice = "Correct --llvm or IRSIFT_LLVM; without them, `irsift doctor` shows the toolchains found."
		return finder, fmt.Errorf("%w\n%s", err, advice)
	}
	return finder, nil
}

// withHost chooses the job's toolchain, and does the work on it.
func (a *app) withHost(ctx context.Context, needs toolchain.Needs, noCache bool,
	work func(*toolchain.Host) error,
) error {
	finder, err := a.finder(ctx)
	if err != nil {
		return err
	}
	tools, err := finder.Select(needs)
	if err != nil {
		return err
	}
	if tools.Major() > needs.Newest {
		slog.Warn(fmt.Sprintf("trying %v, though irsift %s is tested only up to LLVM %d",
			tools, needs.Job, needs.Newest))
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
	defer host.Close()
	return work(host)
}

func openCache(disabled bool) (*cache.Cache, error) {
	if disabled {
		return nil, nil
	}
	return cache.Default()
}
