package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) kernelBenchCommand() *cobra.Command {
	var in kernelInput
	var manifestPath string
	var each time.Duration
	bench := a.withKernels(&in, func(ctx context.Context, host *toolchain.Host, request kernel.Request) error {
		specs, err := readManifest(manifestPath)
		if err != nil {
			return err
		}
		selection, err := request.Prepare(ctx, host, specs)
		if err != nil {
			return err
		}
		for _, s := range selection.Subjects {
			if err := s.Refused(); err != nil {
				return err
			}
		}
		measurements, err := kernel.Bench(ctx, host, selection, each)
		if err != nil {
			return err
		}
		return a.printBench(measurements)
	})
	cmd := &cobra.Command{
		Use:   "bench " + kernelOperands,
		Short: "Measure each engine's throughput on one core",
		Long: `Run a whole campaign, with every detector, on each engine in turn and on one core.
With no input it measures a vector addition and a reduction, of 256 threads a case.`,
		Example: "  irsift kernel bench\n  irsift kernel bench softmax.cu --manifest softmax.yaml --time 10s",
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if each <= 0 {
				return fault.Inputf("--time must be positive")
			}
			if len(args) > 0 || in.buildDir != "" {
				return bench(cmd, args)
			}
			dir, err := os.MkdirTemp("", "irsift-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			workloads, err := fs.Sub(examples.Files, "kernel/bench")
			if err := errors.Join(err, os.CopyFS(dir, workloads)); err != nil {
				return err
			}
			manifestPath = filepath.Join(dir, "workloads.yaml")
			return bench(cmd, []string{filepath.Join(dir, "workloads.cu")})
		},
	}
	cmd.Flags().StringVar(&manifestPath, "manifest", "", "the kernels' contract, as a `FILE`")
	cmd.Flags().DurationVar(&each, "time", 3*time.Second, "how long to run each engine on each kernel")
	in.register(cmd)
	return cmd
}

func (a *app) printBench(measurements []kernel.Measurement) error {
	if a.json {
		return a.printJSON(struct {
			Throughput []kernel.Measurement `json:"throughput"`
		}{measurements})
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "KERNEL\tENGINE\tCASES/S\tTIMES RELAUNCH")
	for _, m := range measurements {
		fmt.Fprintf(table, "%s\t%s\t%.0f\t%.1f\n", m.Kernel, m.Engine, m.CasesPerSecond, m.TimesRelaunch)
	}
	return table.Flush()
}
