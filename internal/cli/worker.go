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
		Short: "Do the work of campaigns that run on other machines",
		Long: `Do the work of campaigns that were started with --nats, and that this machine's
architecture, LLVM and GPU fit. It offers every LLVM that it finds, or the one that
--llvm names. A worker runs whatever it is sent.

SIGTERM or Ctrl-C gives its units back, and ends it with status 0.`,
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
	flags.DurationVar(&f.Idle, "idle-exit", 0, "end once no campaign has had a use for this worker for this long")
	return cmd
}

func (a *app) serve(ctx context.Context, f *workerFlags) error {
	offer, err := a.equip(ctx, f)
	if err != nil {
		return err
	}
	defer f.Cache.Trim()
	server, err := cluster.Connect(ctx, f.Address)
	if err != nil {
		return err
	}
	defer server.Close()
	dir, err := enterWorkFolder(f.workDir)
	if err != nil {
		return errs.Inputf("cannot use the work folder: %w; choose another with --work-dir", err)
	}
	defer os.RemoveAll(dir)

	slog.Info(fmt.Sprintf("worker %s at %s: %s", f.Name, f.Public(), offer))
	finished, err := f.Serve(ctx, server)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(struct {
			Units int `json:"units_finished"`
		}{finished})
	}
	a.printf("Finished %s.\n", prose.Plural(finished, "unit"))
	return nil
}

// equip gives the worker what this machine has, and describes that.
func (a *app) equip(ctx context.Context, f *workerFlags) (offer string, err error) {
	finder, err := a.finder(ctx)
	if err != nil {
		return "", err
	}
	if f.Build, err = build(); err != nil {
		return "", err
	}
	if f.Cache, err = openCache(f.noCache); err != nil {
		return "", err
	}
	machine, _ := os.Hostname() // the number tells workers apart
	f.Name, f.Slots = fmt.Sprintf("%s/%s", machine, rand.Text()[:6]), campaign.NewSlots(f.jobs)
	f.Toolchains = func(ctx context.Context, job string) []*toolchain.Toolchain {
		finder, err := a.finder(ctx)
		i := slices.IndexFunc(jobNeeds, func(needs toolchain.Needs) bool { return needs.Job == job })
		if err != nil || i < 0 {
			return nil
		}
		return finder.All(jobNeeds[i])
	}

	offer = fmt.Sprintf("%s, irsift %s, %s", prose.Plural(f.jobs, "job"), f.Build, runtime.GOARCH)
	for _, install := range finder.Candidates() {
		offer += ", LLVM " + install.Version
	}
	if gpu, err := findGPU(ctx); err == nil {
		f.GPU, offer = gpu.Capability, offer+", "+gpu.String()
	} else {
		slog.Debug("no GPU: " + err.Error())
	}
	return offer, nil
}

// enterWorkFolder makes a folder of the worker's own, in which all its temporary files are then made.
func enterWorkFolder(parent string) (dir string, err error) {
	if parent != "" {
		err = os.MkdirAll(parent, 0o777)
	}
	if err == nil {
		dir, err = os.MkdirTemp(parent, "irsift-worker-")
	}
	if err == nil {
		dir, err = filepath.Abs(dir)
	}
	if err == nil {
		err = os.Setenv("TMPDIR", dir)
	}
	return dir, err
}
