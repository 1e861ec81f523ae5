package cli

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/cluster"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

type workerFlags struct {
	cluster.Address
	cluster.Worker
	machineFlags
	workDir string
}

func (a *app) workerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker --nats URL",
		Short: "Run units of work for campaigns on other machines",
		Long: `Run units of work for campaigns that were started with --nats. A worker serves each
campaign that this machine's architecture, LLVM and GPU suit. It offers every LLVM
that it finds, or only the one that --llvm names. A worker runs whatever it is sent.

On SIGTERM or Ctrl-C it returns its unfinished units to the queue, and exits with
status 0.`,
		Example: `  irsift worker --nats nats://localhost:4222
  irsift worker --nats tls://nats.example.org --nats-creds irsift.nk --jobs 16 --idle-exit 10m`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if f.URL == "" {
				return errs.Inputf("name the server with --nats URL")
			}
			if f.Idle < 0 {
				return errs.Inputf("--idle-exit must be positive")
			}
			return a.serve(cmd.Context(), &f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	addressFlags(cmd, &f.Address, "to take work from")
	f.register(cmd)
	flags.StringVar(&f.workDir, "work-dir", "", "`DIR` for the files of running units (default $TMPDIR, else /tmp)")
	flags.DurationVar(&f.Idle, "idle-exit", 0, "exit after this long with no campaign to work for")
	return cmd
}

func (a *app) serve(ctx context.Context, f *workerFlags) error {
	description, err := a.setUpWorker(ctx, f)
	if err != nil {
		return err
	}
	defer f.Cache.Trim()
	server, err := cluster.Connect(ctx, f.Address)
	if err != nil {
		return err
	}
	defer server.Close()
	dir, err := useWorkFolder(f.workDir)
	if err != nil {
		return errs.Inputf("cannot use the work folder: %w; choose another with --work-dir", err)
	}
	defer os.RemoveAll(dir)

	slog.Info(fmt.Sprintf("worker %s at %s: %s", f.Name, f.Public(), description))
	finished, err := f.Serve(ctx, server)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			Units int `json:"units_finished"`
		}{Units: finished})
	}
	a.printf("Finished %s.\n", prose.Plural(finished, "unit"))
	return nil
}

// setUpWorker tells the worker what this machine has, and returns a description of that.
func (a *app) setUpWorker(ctx context.Context, f *workerFlags) (description string, err error) {
	finder, err := a.finder(ctx)
	if err != nil {
		return "", err
	}
	if f.Build, err = buildID(); err != nil {
		return "", err
	}
	if f.Cache, err = openCache(f.noCache); err != nil {
		return "", err
	}
	machine, _ := os.Hostname() // without it, the random part still tells workers apart
	f.Name = machine + "/" + rand.Text()[:6]
	f.Slots = campaign.NewSlots(f.jobs)
	f.Toolchains = func(ctx context.Context, job string) []*toolchain.Toolchain {
		finder, err := a.finder(ctx)
		i := slices.IndexFunc(jobNeeds, func(needs toolchain.Needs) bool { return needs.Job == job })
		if err != nil || i < 0 {
			return nil
		}
		if job == litmus.Needs.Job { // whose fingerprint has Flang only for a campaign in Fortran
			return append(finder.All(litmus.Needs), finder.All(litmus.NeedsFor([]driver.Language{driver.Fortran}))...)
		}
		return finder.All(jobNeeds[i])
	}

	description = fmt.Sprintf("%s, irsift %s, %s", prose.Plural(f.jobs, "job"), f.Build, runtime.GOARCH)
	for _, install := range finder.Candidates() {
		description += ", LLVM " + install.Version
	}
	if gpu, err := findGPU(ctx); err == nil {
		f.GPU = gpu.Capability
		description += ", " + gpu.String()
	} else {
		slog.Debug("no GPU: " + err.Error())
	}
	return description, nil
}

// useWorkFolder creates a folder for this worker, and makes it the place of all its temporary files.
func useWorkFolder(parent string) (string, error) {
	if parent != "" {
		if err := os.MkdirAll(parent, 0o777); err != nil {
			return "", err
		}
	}
	dir, err := os.MkdirTemp(parent, "irsift-worker-")
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	return dir, os.Setenv("TMPDIR", dir)
}
