package hunt

// `litmus reduce` does for one program of the user's what a hunt does for those that it generates.

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A ReduceJob finds the first failure of one program, and minimises it.
type ReduceJob struct {
	Name    string       `json:"-"`
	Program string       `json:"program"`
	Config  lower.Config `json:"route"`
}

// A Reduction is what came of it.
type Reduction struct {
	Tested bool `json:"-"`
	Fails  bool `json:"-"`
	// Lines and ReducedLines are the lengths of the program and of its reproducer, if it fails.
	Lines        int `json:"lines"`
	ReducedLines int `json:"reduced_lines"`
}

// NewReduceJob takes LLVM's passes, and checks them as far as that can be done without a toolchain.
func NewReduceJob(optimiser string) (*ReduceJob, error) {
	passes, err := pipeline.Parse(optimiser)
	if err != nil {
		return nil, errs.Inputf("--optimiser: %w", err)
	}
	return &ReduceJob{Config: lower.Config{Translates: true, Optimiser: passes}}, nil
}

// Load takes MLIR's passes, or "" for the default, has the toolchain check all passes, and reads the program.
func (j *ReduceJob) Load(ctx context.Context, host *toolchain.Host, passes string, input files.Input) (err error) {
	j.Config.Passes, err = lower.ParsePipeline(ctx, host.Toolchain, cmp.Or(passes, lower.DefaultPipeline))
	if err != nil {
		return fmt.Errorf("--pipeline: %w", err)
	}
	session := host.NewSession()
	defer session.Close()
	if err := lower.CheckOptimiser(ctx, session, j.Config.Optimiser); err != nil {
		return fmt.Errorf("--optimiser: %w", err)
	}
	program, err := frontend.Load(ctx, session, input)
	j.Name = input.Path
	j.Program = string(program.Text)
	return err
}

// Settings returns what the result depends on.
func (j *ReduceJob) Settings() []campaign.Setting {
	return []campaign.Setting{
		{Name: "the program", Value: cache.Hash([]byte(j.Program))[:12]},
		{Name: "--pipeline", Value: j.Config.Passes.String()},
		{Name: "--optimiser", Value: j.Config.Optimiser.String()},
	}
}

// Run reports the first failure that the program shows, if any.
func (j *ReduceJob) Run(ctx context.Context, c *campaign.Campaign) (Reduction, error) {
	c.Show(0, "reducing")
	reduction := Reduction{Lines: strings.Count(strings.TrimSpace(j.Program), "\n") + 1}
	results, err := runAlone(ctx, c, firstFailureTask, *j)
	var failing *failingCase
	var skipped []string
	for _, result := range results {
		reduction.Tested = reduction.Tested || result.tested()
		failing = result.Failing
		if failing == nil && result.Inconclusive != "" && !slices.Contains(skipped, result.Inconclusive) {
			skipped = append(skipped, result.Inconclusive)
			c.Skip(j.Name, result.Inconclusive)
		}
	}
	if failing == nil {
		return reduction, err
	}
	reduction.Fails = true
	d, cut := runAlone(ctx, c, minimiseTask, *failing)
	switch {
	case d != nil:
		reduction.ReducedLines = strings.Count(d.Program, "\n")
		return reduction, cmp.Or(d.report(c), withdrawUnreduced(c, failing.Failure), cut)
	case cut == nil:
		return reduction, failing.reportUnreduced(ctx, c, notReproduced)
	default:
		return reduction, cmp.Or(failing.reportUnreduced(ctx, c, endedFirst), cut)
	}
}

// runAlone runs a round of one unit.
func runAlone[In, Out any](
	ctx context.Context, c *campaign.Campaign, task campaign.Task[In, Out], input In,
) (output Out, err error) {
	err = campaign.Round(ctx, c, task, []In{input}, func(_ int, out Out) error {
		output = out
		return nil
	})
	return output, err
}

// These are two tasks, so that a failure is kept if its reduction is cut short.
var (
	firstFailureTask = campaign.NewTask("litmus.first-failure", findFirstFailure)
	minimiseTask     = campaign.NewTask("litmus.minimise", minimiseCase)
)

// findFirstFailure returns what came of the program under each configuration, up to the first that fails.
func findFirstFailure(ctx context.Context, env *campaign.Env, job ReduceJob) ([]programResult, error) {
	cleanedUp := job.Config
	cleanedUp.Passes = slices.Concat(lower.CleanupPasses, job.Config.Passes)
	unoptimised := job.Config
	unoptimised.Optimiser = nil

	t := newTester(env.Session, checker.DefaultBudget)
	var summaries []programResult
	for _, lowering := range []lower.Config{job.Config, cleanedUp, unoptimised} {
		config := validate.Config{Config: lowering, Runs: true}
		result, err := t.validateOne(ctx, config, []byte(job.Program))
		if err != nil {
			return nil, err
		}
		summaries = append(summaries, summarise(result, config))
		if result.Failure != nil {
			break
		}
	}
	return summaries, nil
}

func minimiseCase(ctx context.Context, env *campaign.Env, failing failingCase) (*defect, error) {
	return newTester(env.Session, checker.DefaultBudget).minimise(ctx, failing)
}
