package cli

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/fuzzing"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

type fuzzFlags struct {
	kernelRunFlags
	job      fuzzing.Job
	engine   string
	window   int
	timeout  time.Duration
	dumpSeed bool
}

func (a *app) kernelFuzzCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fuzz " + kernelOperands,
		Short: "Search for arguments and launch configurations that break a kernel",
		Long: `Search for arguments and launch configurations that break a kernel. The manifest says
which are allowed. Without one, irsift drafts one, and what may only lack a precondition
is a warning. With neither --time nor --runs, it runs for ` + fuzzing.DefaultTime.String() + ".",
		Example: `  irsift kernel fuzz softmax.cu
  irsift kernel fuzz softmax.cu --manifest softmax.yaml --time 5m -- -Iinclude
  irsift kernel fuzz -p build --kernel 'scan<float, 256>' --runs 100000
  irsift kernel fuzz softmax.target --device cuda`,
	}
	var f fuzzFlags
	f.register(cmd)
	flags := cmd.Flags()
	flags.IntVar(&f.job.Runs, "runs", 0, "stop after this many cases of each kernel")
	flags.DurationVar(&f.timeout, "timeout", module.DefaultTimeout,
		"roughly how long a case may run with no thread finishing, before it is a hang")
	flags.StringVar(&f.job.Corpus, "corpus", "", "start from the cases in this `DIR`, and add new ones to it")
	flags.StringVar(&f.engine, "engine", "async", "`NAME` of the engine: async, ordered, sync or relaunch")
	flags.IntVar(&f.window, "window-size", 0, "batches in flight, for async and ordered (default 2)")
	flags.BoolVar(&f.job.Options.NoMutate, "no-mutate", false, "repeat the canonical case through the whole loop")
	flags.BoolVar(&f.job.Options.KeepShape, "no-vconfig", false, "keep one launch configuration")
	flags.BoolVar(&f.dumpSeed, "dump-seed", false, "print the canonical case as hex, and stop")
	return campaignCommand[fuzzing.Result]{
		needs:    kernel.Needs,
		prebuilt: f.prebuilt,
		check:    f.check,
		instead: func(ctx context.Context, host *toolchain.Host) (bool, error) {
			if !f.dumpSeed {
				return false, nil
			}
			seed, err := f.request.CanonicalCase(ctx, host, f.specs)
			if err != nil {
				return true, err
			}
			return true, a.printSeed(seed)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[fuzzing.Result], err error) {
			f.job.Selection, err = f.prepare(ctx, host, jobs)
			return &f.job, err
		},
		tested: fuzzing.Result.Tested,
		print:  a.printFuzz,
	}.attach(a, cmd)
}

func (f *fuzzFlags) check(cmd *cobra.Command, args []string) (err error) {
	if err := errors.Join(checkCounts(cmd, 1e15, "runs"), checkCounts(cmd, fuzz.MaxWindow, "window-size")); err != nil {
		return err
	}
	if err := checkTimeout(f.timeout); err != nil {
		return err
	}
	f.job.Options.IterationLimit = module.IterationLimit(f.timeout)
	if f.job.Options.Engine, err = fuzz.ChooseEngine(f.engine, f.window); err != nil {
		return err
	}
	f.input.Operands, f.input.CompilerFlags = splitArgs(cmd, args)
	return f.resolve(cmd)
}

func (a *app) printSeed(seed []byte) error {
	text := hex.EncodeToString(seed)
	if a.json {
		return a.printJSON(struct {
			Case string `json:"case"`
		}{Case: text})
	}
	a.printf("%s\n", text)
	return nil
}

func (a *app) printFuzz(result fuzzing.Result) {
	namesakes := map[string]int{}
	for _, k := range result.Kernels {
		namesakes[k.Name]++
	}
	for _, k := range result.Kernels {
		if namesakes[k.Name] > 1 {
			k.Name += " in " + k.File
		}
		a.printFuzzedKernel(k)
	}
	where := ""
	if result.GPU != nil {
		where = " on " + result.GPU.String()
	}
	a.printf("%.0f cases/s%s, with %s\n", result.CasesPerSecond, where, result.Headers)
	if result.HasDrafts() {
		a.printf("The manifests are guesses, kept in drafts/. " +
			"Correct one and pass it with --manifest, for findings in place of warnings.\n")
	}
}

func (a *app) printFuzzedKernel(k fuzzing.KernelResult) {
	cases := prose.Plural(k.Cases, "case")
	if k.Finished < k.Cases {
		cases += fmt.Sprintf(" (%d finished)", k.Finished)
	}
	a.printf("%s (%s): %s, %d in the corpus, %d of %d lines reached\n",
		k.Name, k.Arch, cases, k.Corpus, k.Lines-len(k.NeverReached), k.Lines)
	if len(k.NeverReached) > 0 && k.Finished > 0 {
		a.printf("  never reached: %s\n", explain.LineList(k.NeverReached))
	}
	if len(k.PartlyUnwritten) > 0 {
		a.printf("  left partly unwritten: %s\n", strings.Join(k.PartlyUnwritten, ", "))
	}
	for _, reason := range slices.Sorted(maps.Keys(k.PlainLaunches)) {
		a.printf("  %s by plain launches: %s\n", prose.Plural(k.PlainLaunches[reason], "case"), reason.Explain())
	}

	compared := prose.Plural(k.Compared.Cases, "case") + " compared"
	switch {
	case k.Compared.Cases == 0:
	case k.Compared.Differing > 0:
		a.printf("  outputs differ from the CPU's in %d of %s: %s\n",
			k.Compared.Differing, compared, k.Compared.Example)
	case k.Compared.Rounding > 0:
		a.printf("  outputs agree with the CPU's in %s, but for rounding\n", compared)
	default:
		a.printf("  outputs agree with the CPU's in %s\n", compared)
	}
}
