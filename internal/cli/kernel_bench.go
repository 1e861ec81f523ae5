package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/job/bench"
	"github.com/irsift/irsift/internal/toolchain"
)

type benchFlags struct {
	kernelRunFlags
	size bench.Size
	full bool
}

func (a *app) kernelBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench " + kernelOperands,
		Short: "Measure each engine's throughput, coverage growth, and where a case's time goes",
		Long: `Measure each engine's throughput on a fixed case; coverage growth over five seeds,
with SIMT feedback and mutation of launch configurations on and off; and where a
case's time goes. Each table is also written as CSV and as a figure. With no input,
it measures twelve built-in workloads.`,
		Example: `  irsift kernel bench
  irsift kernel bench --device cuda --full --campaign-dir bench
  irsift kernel bench softmax.cu --manifest softmax.yaml`,
	}
	var f benchFlags
	f.register(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.full, "full", false,
		fmt.Sprintf("measure for longer: --each %v --runs %d", bench.Full.Each, bench.Full.Runs))
	flags.DurationVar(&f.size.Each, "each", 0,
		fmt.Sprintf("how long to time each engine on each kernel (default %v)", bench.Short.Each))
	flags.IntVar(&f.size.Runs, "runs", 0,
		fmt.Sprintf("cases for each seed of a coverage curve (default %d)", bench.Short.Runs))
	return campaignCommand[bench.Result]{
		needs:    kernel.Needs,
		measures: true,
		prebuilt: f.prebuilt,
		check:    f.check,
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[bench.Result], error) {
			selection, err := f.prepare(ctx, host, jobs)
			return &bench.Job{Selection: selection, Size: f.size}, err
		},
		tested: bench.Result.Tested,
		print:  a.printBench,
	}.attach(a, cmd)
}

func (f *benchFlags) check(cmd *cobra.Command, args []string) (err error) {
	if err := checkCounts(cmd, 1e9, "runs"); err != nil {
		return err
	}
	if cmd.Flags().Changed("each") && f.size.Each <= 0 {
		return errs.Inputf("--each must be positive")
	}
	if f.full {
		f.size = f.size.Or(bench.Full)
	} else {
		f.size = f.size.Or(bench.Short)
	}
	f.input.Operands, f.input.CompilerFlags = splitArgs(cmd, args)
	if f.input.NamesNothing() {
		if f.input.Builtin, f.specs, err = bench.Workloads(); err != nil {
			return err
		}
	}
	return f.resolve(cmd)
}

func (a *app) printBench(result bench.Result) {
	where := result.Where()
	if result.GPU == nil {
		where = "one core of the CPU"
	}
	a.printf("Cases a second, repeating the canonical case, on %s:\n%v\n", where, result.ThroughputTable())
	a.printf("Features seen, with mutated launch configurations and SIMT feedback; the median of five seeds:\n%v\n",
		result.CoverageSummary())
	a.printf("Microseconds for each mutated case. Execution and idling make the total; "+
		"the rest is the host's, and may overlap them:\n%v\n", result.TimeTable())
	a.printf("The tables are in throughput.csv, coverage.csv and time.csv, each with an SVG figure.\n")
}
