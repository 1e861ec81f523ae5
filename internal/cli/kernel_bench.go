package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) kernelBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench " + kernelOperands,
		Short: "Measure each engine's throughput, coverage growth, and where a case's time goes",
		Long: `Measure each engine's throughput on a fixed case; coverage growth over five seeds,
with launch-shape mutation and SIMT feedback on and off; and where a case's time goes.
Each table is also written as CSV and as a figure. With no input, it measures twelve
built-in workloads.`,
		Example: `  irsift kernel bench
  irsift kernel bench --device cuda --full --campaign-dir bench
  irsift kernel bench softmax.cu --manifest softmax.yaml`,
	}
	var (
		in   kernelRun
		work kernel.BenchJob
		full bool
	)
	in.register(cmd)
	flags := cmd.Flags()
	short := kernel.ShortBench
	long := kernel.FullBench
	flags.BoolVar(&full, "full", false, "measure for longer: --each "+long.Each.String()+" --runs "+fmt.Sprint(long.Runs))
	flags.DurationVar(&work.Each, "each", 0, "how long to time each engine on each kernel (default "+short.Each.String()+")")
	flags.IntVar(&work.Runs, "runs", 0, "cases for each seed of a coverage curve (default "+fmt.Sprint(short.Runs)+")")
	return campaignCommand[kernel.BenchResult]{
		needs:    kernel.Needs,
		measures: true,
		prebuilt: in.prebuilt,
		check: func(cmd *cobra.Command, args []string) error {
			if err := checkCounts(cmd, 1e9, "runs"); err != nil {
				return err
			}
			if flags.Changed("each") && work.Each <= 0 {
				return errs.Inputf("--each must be positive")
			}
			size := map[bool]kernel.BenchSize{false: short, true: long}[full]
			work.Each, work.Runs = cmp.Or(work.Each, size.Each), cmp.Or(work.Runs, size.Runs)
			var err error
			if operands, _ := splitArgs(cmd, args); len(operands) == 0 && in.buildDir == "" {
				in.builtin, in.specs, err = workloads()
			}
			if err != nil {
				return err
			}
			return in.read(cmd, args)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[kernel.BenchResult], err error) {
			work.Selection, err = in.prepare(ctx, host, jobs)
			return &work, err
		},
		tested: func(result kernel.BenchResult) bool { return len(result.Throughput) > 0 },
		print:  a.printBench,
	}.attach(a, cmd)
}

// workloads returns the built-in ones, each with the manifest beside it.
func workloads() (sources []frontend.Source, specs []manifest.Spec, err error) {
	for _, file := range examples.Of("kernel/workloads", ".cu", ".yaml") {
		if strings.HasSuffix(file.Path, ".cu") {
			sources = append(sources, frontend.Source{Path: file.Path, Builtin: file.Builtin})
			continue
		}
		parsed, err := manifest.Parse(file.Path, string(file.Builtin))
		if err != nil {
			return nil, nil, err
		}
		specs = append(specs, parsed...)
	}
	return sources, specs, nil
}

func (a *app) printBench(result kernel.BenchResult) {
	where := result.Where()
	if result.GPU == nil {
		where = "one core of the CPU"
	}
	a.printf("Cases a second, repeating the canonical case, on %s:\n%v\n", where, result.ThroughputTable())
	a.printf("Features seen, with launch-shape mutation and SIMT feedback; the median of five seeds:\n%v\n", result.CoverageSummary())
	a.printf("Microseconds for each mutated case. Execution and idling make the total; the rest is the host's, and may overlap them:\n%v\n", result.TimeTable())
	a.printf("The tables are in throughput.csv, coverage.csv and time.csv, each with an SVG figure.\n")
}
