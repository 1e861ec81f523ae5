// This file is what every campaign's command shares: its flags, the steps from
// opening the campaign to writing its reports, and its exit status.

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A job is the work of one campaign, with its input loaded.
type job[Result any] interface {
	Settings() []campaign.Setting
	// Run returns what it has even if it was cut short.
	Run(context.Context, *campaign.Campaign) (Result, error)
}

// A campaignCommand has the steps in which one campaign's command differs from the others.
type campaignCommand[Result any] struct {
	needs toolchain.Needs
	// needsOfInput is optional, and stands in for needs once check has seen the input.
	needsOfInput func() toolchain.Needs
	// measures is set if the job's purpose is a measurement, and it has findings only by accident.
	measures bool
	// hasTerminal is set if the job runs a program of the user's that prints, so that no progress may be shown.
	hasTerminal bool
	// prebuilt is optional. It returns a host if the input is already built, and so needs no toolchain.
	prebuilt func() *toolchain.Host
	// check rejects bad flags and missing files, before a toolchain is looked for.
	check func(cmd *cobra.Command, args []string) error
	// instead is optional. It reports true if it has done something in place of the campaign.
	instead func(ctx context.Context, host *toolchain.Host) (done bool, err error)
	load    func(ctx context.Context, host *toolchain.Host, jobs int) (job[Result], error)
	// tested reports whether the campaign could test anything at all.
	tested func(Result) bool
	// whyUntested is optional, and says more than that nothing could be tested.
	whyUntested func(Result) error
	print       func(Result)
}

type campaignFlags struct {
	options campaign.Options
	seed    uint64
	machineFlags
	reports reportFlags
	nats    natsFlags
}

// register adds the flags that every campaign takes.
func (f *campaignFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Dir, "campaign-dir", "",
		"`DIR` of the campaign to create or resume (default a new one under irsift-out/)")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of all random choices (default random, or the resumed campaign's)")
	flags.DurationVar(&f.options.Time, "time", 0, "stop after this long, such as 90s or 10m")
	f.machineFlags.register(cmd)
	f.reports.register(cmd)
	f.nats.register(cmd)
}

// resolve checks the flags, and completes the campaign's options from them.
func (f *campaignFlags) resolve(cmd *cobra.Command) (err error) {
	flags := cmd.Flags()
	f.options.Jobs = f.jobs
	if flags.Changed("seed") {
		f.options.Seed = &f.seed
	}
	if err := f.nats.check(cmd); err != nil {
		return err
	}
	if flags.Changed("time") && f.options.Time <= 0 {
		return errs.Inputf("--time must be positive")
	}
	if flags.Changed("baseline") {
		f.options.Baseline, err = campaign.ReadBaseline(f.reports.baseline)
	}
	return err
}

// attach gives cmd the flags, the summary and the exit status of every campaign.
func (cc campaignCommand[Result]) attach(a *app, cmd *cobra.Command) *cobra.Command {
	var f campaignFlags
	f.options.Measures = cc.measures
	f.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := f.resolve(cmd); err != nil {
			return err
		}
		if err := cc.check(cmd, args); err != nil {
			return err
		}
		if f.nats.URL != "" {
			if err := f.nats.connect(cmd.Context()); err != nil {
				return err
			}
			defer f.nats.Server.Close()
			f.options.Remote = f.nats.Executor
		}
		if cc.prebuilt != nil {
			if host := cc.prebuilt(); host != nil {
				return cc.run(cmd, a, f, host)
			}
		}
		needs := cc.needs
		if cc.needsOfInput != nil {
			needs = cc.needsOfInput()
		}
		return a.withHost(cmd.Context(), needs, f.noCache, func(host *toolchain.Host) error {
			return cc.run(cmd, a, f, host)
		})
	}
	return cmd
}

// checkCounts rejects integer flags that were given a value outside 1 to most.
func checkCounts(cmd *cobra.Command, most int, names ...string) error {
	for _, name := range names {
		n, _ := cmd.Flags().GetInt(name)
		if cmd.Flags().Changed(name) && (n < 1 || n > most) {
			return errs.Inputf("--%s must be from 1 to %d", name, most)
		}
	}
	return nil
}

// run loads the input, runs the campaign, writes its reports and prints its summary.
func (cc campaignCommand[Result]) run(cmd *cobra.Command, a *app, f campaignFlags, host *toolchain.Host) error {
	ctx := cmd.Context()
	name := strings.TrimPrefix(cmd.CommandPath(), "irsift ")
	start := time.Now()
	if cc.instead != nil {
		if done, err := cc.instead(ctx, host); done || err != nil {
			return err
		}
	}
	work, err := cc.load(ctx, host, f.jobs)
	if err != nil {
		return err
	}
	f.options.Loading = time.Since(start)
	c, err := campaign.Open(name, work.Settings(), host, f.options)
	if err != nil {
		return err
	}
	slog.Info(fmt.Sprintf("%s with %v, seed %d, in %s", name, host.Install, c.Seed, c.Dir))

	stopProgress := func() {}
	if !cc.hasTerminal {
		c.Progress, stopProgress = a.console.showProgress(name)
	}
	result, runErr := work.Run(ctx, c)
	stopProgress()

	state, cause := cc.endState(ctx, result, runErr)
	var printed string
	if state != campaign.Failed {
		printed = a.capture(func() { cc.print(result) })
	}
	snapshot, err := finish(c, state, cause, printed)
	var reportErr error
	if err == nil {
		a.summary = new(snapshot.Summary())
		reportErr = f.reports.write(snapshot)
	}
	if state == campaign.Failed {
		err = runErr // any later error only follows from it
	}
	resume := a.resumeCommand(f, c.Dir)
	if errs.IsInput(err) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%w\nWhat was done is kept. To resume:\n  %s", err, resume)
	}

	if !a.json {
		a.printf("%s", printed)
		a.printSummary(*a.summary, time.Since(start))
	}
	if reportErr != nil {
		return reportErr // with --json, the error's object has the summary
	}
	if a.json {
		if err := a.printJSON(a.summary, result); err != nil {
			return err
		}
	}
	untested := "nothing could be tested"
	if errors.Is(runErr, campaign.ErrTimeUp) {
		untested += " before --time ran out"
	}
	return a.campaignExit(snapshot, cmp.Or(snapshot.Error, untested), resume)
}

// endState says how a campaign ended and perhaps why, given what its job returned.
func (cc campaignCommand[Result]) endState(ctx context.Context, result Result, runErr error) (campaign.State, error) {
	switch {
	case runErr != nil && ctx.Err() != nil:
		return campaign.Interrupted, nil //nolint:nilerr // the interruption caused it
	case runErr != nil && !errors.Is(runErr, campaign.ErrTimeUp):
		return campaign.Failed, runErr
	case cc.tested(result):
		return campaign.Finished, nil
	case cc.whyUntested != nil:
		return campaign.Untested, cc.whyUntested(result)
	}
	return campaign.Untested, nil
}

// campaignExit returns the exit status of a campaign that did not fail, and explains it if the summary does not.
func (a *app) campaignExit(s campaign.Snapshot, untested, resume string) error {
	switch {
	case s.State == campaign.Interrupted:
		fmt.Fprintf(a.console, "irsift: interrupted. To resume:\n  %s\n", resume)
		return exitInterrupted
	case s.New() > 0:
		return exitFindings
	case s.State == campaign.Untested:
		fmt.Fprintln(a.console, "irsift:", untested)
		return exitBadInput
	}
	return nil
}

// capture returns what a function prints.
func (a *app) capture(printer func()) string {
	var text strings.Builder
	stdout := a.stdout
	a.stdout = &text
	printer()
	a.stdout = stdout
	return text.String()
}

// finish closes a campaign. The page of a job that has no overview shows what it printed.
func finish(c *campaign.Campaign, state campaign.State, cause error, printed string) (campaign.Snapshot, error) {
	if c.Overview == nil && printed != "" {
		var b report.Body
		b.Heading("Results")
		b.Code(printed)
		c.Overview = func() (string, []byte) { return "", b.HTML() }
	}
	snapshot, err := c.Finish(state, cause)
	return snapshot, errors.Join(err, c.Close())
}

// resumeCommand returns this command line, with the campaign's folder and without any password.
func (a *app) resumeCommand(f campaignFlags, dir string) string {
	args := slices.Clone(a.args)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], f.nats.URL, f.nats.Public())
	}
	if f.options.Dir == "" {
		end := endOfFlags(args)
		args = slices.Concat(args[:end], []string{"--campaign-dir", dir}, args[end:])
	}
	return "irsift " + shell.Join(args...)
}
