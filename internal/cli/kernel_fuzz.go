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

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// fuzzFlags are the flags of `kernel fuzz` that need work before they fit the job.
type fuzzFlags struct {
	kernelRun
	engine   string
	window   int
	timeout  time.Duration
	dumpSeed bool
}

func (a *app) kernelFuzzCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fuzz " + kernelOperands,
		Short: "Search for arguments and launch shapes that break a kernel",
		Long: `Search for arguments and launch shapes that break a kernel. The manifest says which
are allowed. Without one, irsift drafts one, and what may only lack a precondition
is a warning. With neither --time nor --runs, it runs for ` + kernel.DefaultTime.String() + ".",
		Example: `  irsift kernel fuzz softmax.cu
  irsift kernel fuzz softmax.cu --manifest softmax.yaml --time 5m -- -Iinclude
  irsift kernel fuzz -p build --kernel 'scan<float, 256>' --runs 100000
  irsift kernel fuzz softmax.target --device cuda`,
	}
	var (
		f    fuzzFlags
		work kernel.FuzzJob
	)
	flags := cmd.Flags()
	f.register(cmd)
	flags.IntVar(&work.Runs, "runs", 0, "stop after this many cases of each kernel")
	flags.DurationVar(&f.timeout, "timeout", kernel.DefaultTimeout, "roughly how long a case may run with no thread finishing, before it is a hang")
	flags.StringVar(&work.Corpus, "corpus", "", "start from the cases in this `DIR`, and add new ones to it")
	flags.StringVar(&f.engine, "engine", "async", "`NAME` of the engine: async, ordered, sync or relaunch")
	flags.IntVar(&f.window, "window-size", 0, "batches in flight, for async and ordered (default 2)")
	flags.BoolVar(&work.Options.NoMutate, "no-mutate", false, "repeat the canonical case through the whole loop")
	flags.BoolVar(&work.Options.KeepShape, "no-vconfig", false, "keep one launch shape")
	flags.BoolVar(&f.dumpSeed, "dump-seed", false, "print the canonical case as hex, and stop")
	return campaignCommand[kernel.FuzzResult]{
		needs:    kernel.Needs,
		prebuilt: f.prebuilt,
		check: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, &work.Options); err != nil {
				return err
			}
			return f.read(cmd, args)
		},
		instead: func(ctx context.Context, host *toolchain.Host) (bool, error) {
			if !f.dumpSeed {
				return false, nil
			}
			selection, err := f.asked.Prepare(ctx, host, f.specs)
			if err != nil {
				return true, err
			}
			return true, a.dumpSeed(selection)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[kernel.FuzzResult], err error) {
			work.Selection, err = f.prepare(ctx, host, jobs)
			return &work, err
		},
		tested: func(result kernel.FuzzResult) bool { return result.Finished > 0 },
		print:  a.printFuzz,
	}.attach(a, cmd)
}

func (f *fuzzFlags) check(cmd *cobra.Command, settings *fuzz.Settings) (err error) {
	if err := errors.Join(checkCounts(cmd, 1e15, "runs"), checkCounts(cmd, fuzz.MaxWindow, "window-size")); err != nil {
		return err
	}
	if f.timeout <= 0 || f.timeout > time.Hour {
		return errs.Inputf("--timeout must be positive, and at most an hour")
	}
	settings.IterationLimit = kernel.IterationLimit(f.timeout)
	settings.Engine, err = fuzz.ChooseEngine(f.engine, f.window)
	return err
}

func (a *app) dumpSeed(selection kernel.Selection) error {
	s := selection.Subjects[0]
	if len(selection.Subjects) > 1 {
		return errs.Inputf("--dump-seed needs one kernel, and there are %d; choose with --kernel", len(selection.Subjects))
	}
	if err := s.Refused(); err != nil {
		return err
	}
	seed := hex.EncodeToString(s.Canonical.Encode(s.Contract))
	if a.json {
		return a.printJSON(struct {
			Case string `json:"case"`
		}{seed})
	}
	a.printf("%s\n", seed)
	return nil
}

func (a *app) printFuzz(result kernel.FuzzResult) {
	drafted := false
	namesakes := map[string]int{}
	for _, k := range result.Kernels {
		namesakes[k.Name]++
	}
	for _, k := range result.Kernels {
		if namesakes[k.Name] > 1 {
			k.Name += " in " + k.File
		}
		cases := prose.Plural(k.Cases, "case")
		if k.Finished < k.Cases {
			cases += fmt.Sprintf(" (%d finished)", k.Finished)
		}
		a.printf("%s (%s): %s, %d in the corpus, %d of %d lines reached\n",
			k.Name, k.Arch, cases, k.Corpus, k.Lines-len(k.NeverReached), k.Lines)
		if len(k.NeverReached) > 0 && k.Finished > 0 {
			a.printf("  never reached: %s\n", kernel.LineList(k.NeverReached))
		}
		if len(k.PartlyUnwritten) > 0 {
			a.printf("  left partly unwritten: %s\n", strings.Join(k.PartlyUnwritten, ", "))
		}
		for _, reason := range slices.Sorted(maps.Keys(k.PlainLaunches)) {
			a.printf("  %s by plain launches: %s\n", prose.Plural(k.PlainLaunches[reason], "case"), reason.Explain())
		}
		if compared := k.Compared; compared.Differing > 0 {
			a.printf("  outputs differ from the CPU's in %d of %s compared: %s\n", compared.Differing, prose.Plural(compared.Cases, "case"), compared.Example)
		} else if compared.Cases > 0 {
			a.printf("  outputs agree with the CPU's in %s compared%s\n", prose.Plural(compared.Cases, "case"), map[bool]string{true: ", but for rounding"}[compared.Rounding > 0])
		}
		drafted = drafted || k.Drafted
	}
	where := ""
	if result.GPU != nil {
		where = " on " + result.GPU.String()
	}
	a.printf("%.0f cases/s%s, with %s\n", result.CasesPerSecond, where, result.Headers)
	if drafted {
		a.printf("The manifests are guesses, kept in drafts/. Correct one and pass it with --manifest, for findings in place of warnings.\n")
	}
}
