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

// A campaignCommand is what one campaign's command has of its own.
type campaignCommand[Result any] struct {
	needs toolchain.Needs
	// measures is set if the answer is the point, and findings are accidents.
	measures bool
	// prebuilt, if it returns a host, has found input that needs no toolchain.
	prebuilt func() *toolchain.Host
	// check rejects bad flags and missing files, before a toolchain is looked for.
	check func(cmd *cobra.Command, args []string) error
	// instead, if it reports true, has done something in place of the campaign.
	instead func(ctx context.Context, host *toolchain.Host) (done bool, err error)
	load    func(ctx context.Context, host *toolchain.Host, jobs int) (job[Result], error)
	// tested reports whether the campaign could test anything at all.
	tested func(Result) bool
	print  func(Result)
}

type campaignFlags struct {
	options campaign.Options
	seed    uint64
	machineFlags
	reports reportFlags
	nats    natsFlags
}

// attach gives cmd the flags, the summary and the exit status of every campaign.
func (cc campaignCommand[Result]) attach(a *app, cmd *cobra.Command) *cobra.Command {
	var f campaignFlags
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.options.Dir, "campaign-dir", "", "`DIR` to create the campaign in, or to resume (default a new one under irsift-out/)")
	flags.Uint64Var(&f.seed, "seed", 0, "seed of all random choices (default random, or that of the campaign resumed)")
	flags.DurationVar(&f.options.Time, "time", 0, "stop after this long, such as 90s or 10m")
	f.register(cmd)
	f.reports.register(cmd)
	f.nats.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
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
			if f.options.Baseline, err = campaign.ReadBaseline(f.reports.baseline); err != nil {
				return err
			}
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
		if cc.prebuilt != nil && cc.prebuilt() != nil {
			return cc.run(cmd, a, f, cc.prebuilt())
		}
		return a.withHost(cmd.Context(), cc.needs, f.noCache, func(host *toolchain.Host) error { return cc.run(cmd, a, f, host) })
	}
	return cmd
}

// checkCounts rejects integer flags that were given a value outside 1 to most.
func checkCounts(cmd *cobra.Command, most int, names ...string) error {
	for _, name := range names {
		if n, _ := cmd.Flags().GetInt(name); cmd.Flags().Changed(name) && (n < 1 || n > most) {
			return errs.Inputf("--%s must be from 1 to %d", name, most)
		}
	}
	return nil
}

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
	f.options.Jobs = f.jobs
	f.options.Measures = cc.measures
	c, err := campaign.Open(name, work.Settings(), host, f.options)
	if err != nil {
		return err
	}
	slog.Info(fmt.Sprintf("%s with %v, seed %d, in %s", name, host.Install, c.Seed, c.Dir))
	var stopProgress func()
	c.Progress, stopProgress = a.console.showProgress(name)
	result, cut := work.Run(ctx, c)
	stopProgress()
	state := campaign.Finished
	switch {
	case cut != nil && ctx.Err() != nil:
		state = campaign.Interrupted
	case cut != nil && !errors.Is(cut, campaign.ErrTimeUp):
		state = campaign.Failed
	case !cc.tested(result):
		state = campaign.Untested
	}
	var printed string
	if state != campaign.Failed {
		printed = a.capture(func() { cc.print(result) })
	}
	snapshot, err := finish(c, state, cut, printed)
	var unwritten error
	if err == nil {
		a.summary, unwritten = new(snapshot.Summary()), f.reports.write(snapshot)
	}
	if state == campaign.Failed || err != nil {
		if state == campaign.Failed {
			err = cut // which the rest only follows from
		}
		if errs.IsInput(err) {
			return err
		}
		return fmt.Errorf("%w\nWhat was done is kept. To resume:\n  %s", err, a.resumeCommand(f, c.Dir))
	}

	if !a.json {
		a.printf("%s", printed)
		a.printSummary(*a.summary, time.Since(start))
	} else if unwritten == nil {
		err = a.printJSON(a.summary, result)
	}
	switch {
	case err != nil || unwritten != nil:
		return cmp.Or(err, unwritten)
	case state == campaign.Interrupted:
		fmt.Fprintf(a.console, "irsift: interrupted. To resume:\n  %s\n", a.resumeCommand(f, c.Dir))
		return exitInterrupted
	case snapshot.New() > 0:
		return exitFindings
	case state == campaign.Untested:
		if errors.Is(cut, campaign.ErrTimeUp) {
			fmt.Fprintln(a.console, "irsift: nothing could be tested before --time ran out")
		} else {
			fmt.Fprintln(a.console, "irsift: nothing could be tested")
		}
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

func (a *app) resumeCommand(f campaignFlags, dir string) string {
	args := slices.Clone(a.args)
	for i := range args {
		args[i] = strings.ReplaceAll(args[i], f.nats.URL, f.nats.Public()) // logs are no place for a password
	}
	if f.options.Dir == "" {
		end := endOfFlags(args)
		args = slices.Concat(args[:end], []string{"--campaign-dir", dir}, args[end:])
	}
	return "irsift " + shell.Join(args...)
}
