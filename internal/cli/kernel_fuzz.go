package cli

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/fuzzing"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/tested"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

type fuzzFlags struct {
	kernelRunFlags
	job      fuzzing.Job
	choice   fuzzing.Choice
	engine   string
	window   int
	timeout  time.Duration
	dumpSeed bool
}

func (a *app) kernelFuzzCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fuzz " + kernelOperands,
		Short: "Search for arguments that break a kernel, or the host code that launches it",
		Long: `Search for arguments and launch configurations that break a kernel. A manifest says which are
allowed. Without one, irsift calls the launchers that the files have, be they plain C++ or a
PyTorch extension's, and drafts a manifest for each other kernel. What may only lack a
precondition is then a warning. With neither --time nor --runs, it runs for ` + fuzzing.DefaultTime.String() + `,
or ` + fuzzing.DefaultLauncherTime.String() + " for each launcher if that is longer.",
		Example: `  irsift kernel fuzz softmax.cu
  irsift kernel fuzz csrc/ --launcher rms_norm
  irsift kernel fuzz softmax.cu --manifest softmax.yaml --time 5m -- -Iinclude
  irsift kernel fuzz -p build --kernel 'scan<float, 256>' --runs 100000
  irsift kernel fuzz softmax.target --device cuda`,
	}
	var f fuzzFlags
	f.register(cmd)
	flags := cmd.Flags()
	launcherFlags(cmd, &f.choice.Launchers)
	flags.IntVar(&f.job.Runs, "runs", 0, "stop after this many cases of each kernel or launcher")
	flags.DurationVar(&f.timeout, "timeout", module.DefaultTimeout,
		"roughly how long a case may run with no thread finishing, before it is a hang")
	flags.StringVar(&f.job.Corpus, "corpus", "", "start from the cases in this `DIR`, and add new ones to it")
	flags.StringVar(&f.engine, "engine", "async", "`NAME` of the engine: async, ordered, sync or relaunch")
	flags.IntVar(&f.window, "window-size", 0, "batches in flight, for async and ordered (default 2)")
	flags.BoolVar(&f.job.Options.NoMutate, "no-mutate", false, "repeat the canonical case through the whole loop")
	flags.BoolVar(&f.job.Options.KeepShape, "no-vconfig", false, "keep one launch configuration")
	flags.BoolVar(&f.dumpSeed, "dump-seed", false, "print the canonical case as hex, and stop")
	campaignCommand[fuzzing.Result]{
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
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[fuzzing.Result], error) {
			f.choice.Kernels.Jobs = jobs
			return &f.job, f.job.Select(ctx, host, f.choice)
		},
		tested: fuzzing.Result.Tested,
		print:  a.printFuzz,
	}.attach(a, cmd)
	runCampaign := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := runCampaign(cmd, args)
		return cmp.Or(f.job.Launchers.Close(), err)
	}
	return cmd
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
	if err := f.resolve(cmd); err != nil {
		return err
	}
	f.choice.Kernels = f.request
	f.choice.Specs = f.specs
	f.choice.Backend = f.backend
	f.choice.Launchers.Operands = f.input.Operands
	if f.dumpSeed && f.choice.Launchers.Name != "" {
		return errs.Inputf("--dump-seed is for kernels by themselves, and not for launchers")
	}
	f.choice.OnlyKernels = f.whyOnlyKernels(cmd)
	return nil
}

// whyOnlyKernels names what launchers cannot be fuzzed with, or returns "".
func (f *fuzzFlags) whyOnlyKernels(cmd *cobra.Command) string {
	if f.backend != module.CPU {
		return "--device " + f.deviceName
	}
	for _, name := range []string{"nats", "engine", "window-size", "no-mutate", "no-vconfig"} {
		if cmd.Flags().Changed(name) {
			return "--" + name
		}
	}
	dir := cmd.Flag("campaign-dir").Value.String()
	if code, isResumed := campaign.StoredSetting(dir, launchers.CodeSetting); isResumed && code == "" {
		return "the campaign in " + dir
	}
	return ""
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
	if len(result.Templates) > 0 {
		a.printf("%v", tested.Table(result.Templates))
	}
	if len(result.Launchers) > 0 {
		a.printf("\n%v", launchers.Table(result.Launchers))
	}
	for _, k := range result.Kernels {
		a.printFuzzedKernel(k)
	}
	where := ""
	if result.GPU != nil {
		where = " on " + result.GPU.String()
	}
	a.printf("%s for %s, %.0f cases/s%s, with %s\n", prose.Plural(result.Cases, "case"),
		strings.Join(result.Architectures(), " and "), result.CasesPerSecond, where, result.Headers)
	if result.HasDrafts() {
		a.printf("The manifests are guesses, kept in drafts/. " +
			"Correct one and pass it with --manifest, for findings in place of warnings.\n")
	}
}

// printFuzzedKernel prints what the table does not have.
func (a *app) printFuzzedKernel(k fuzzing.KernelResult) {
	if len(k.PartlyUnwritten) > 0 {
		a.printf("%s left partly unwritten: %s\n", k.Name, strings.Join(k.PartlyUnwritten, ", "))
	}
	for _, reason := range slices.Sorted(maps.Keys(k.PlainLaunches)) {
		a.printf("%s: %s by plain launches: %s\n",
			k.Name, prose.Plural(k.PlainLaunches[reason], "case"), reason.Explain())
	}

	compared := prose.Plural(k.Compared.Cases, "case") + " compared"
	switch {
	case k.Compared.Cases == 0:
	case k.Compared.Differing > 0:
		a.printf("%s: outputs differ from the CPU's in %d of %s: %s\n",
			k.Name, k.Compared.Differing, compared, k.Compared.Example)
	case k.Compared.Rounding > 0:
		a.printf("%s: outputs agree with the CPU's in %s, but for rounding\n", k.Name, compared)
	default:
		a.printf("%s: outputs agree with the CPU's in %s\n", k.Name, compared)
	}
}
