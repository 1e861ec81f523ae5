package tune

import (
	"context"
	"fmt"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A culprit is a pass, and a short pipeline with which it does harm.
type culprit struct {
	Pass     string `json:"pass"`
	Pipeline string `json:"pipeline"`
}

// narrow reduces a pipeline for as long as it fails, and blames the first pass left that clang does not
// run itself: often that plants a falsehood, and a well-tried pass only acts on it. Failing that, it blames the last.
func (r route) narrow(failing string, fails func(pipeline.Pipeline) (bool, error)) (culprit, error) {
	p, err := pipeline.Parse(failing)
	if err != nil {
		return culprit{}, err
	}
	base, err := pipeline.Parse(r.Base)
	if err != nil {
		return culprit{}, err
	}
	own := base.Leaves()
	foreign := func(pass pipeline.Pass) bool {
		return !slices.ContainsFunc(own, func(o pipeline.Pass) bool { return o.Name == pass.Name })
	}
	// These go first, so that the blame holds even if the caller's patience ends later.
	for _, suspect := range p.Leaves() {
		leaves := p.Leaves()
		fewer := p.Keep(func(leaf int) bool { return leaves[leaf].Name != suspect.Name })
		if !foreign(suspect) || len(fewer.Leaves()) == len(leaves) {
			continue
		}
		if still, err := fails(fewer); err != nil {
			return culprit{}, err
		} else if still {
			p = fewer
		}
	}
	p, err = p.ShortestPrefix(fails)
	if err == nil {
		p, err = p.Reduce(fails)
	}
	guilty := p.Last()
	if i := slices.IndexFunc(p.Leaves(), foreign); i >= 0 {
		guilty = p.Leaves()[i]
	}
	return culprit{guilty.Name, p.String()}, err
}

// misbehaves turns a test of objects into one of pipelines. Each object is tested once, and after
// so many the answer is no. So is it for a pipeline that gives no usable object.
func (r route) misbehaves(ctx context.Context, env *campaign.Env, most int, test func(pipeline string, code []byte) (bool, error)) func(pipeline.Pipeline) (bool, error) {
	known := map[string]bool{}
	return func(p pipeline.Pipeline) (fails bool, err error) {
		b, stopped, err := r.follow(ctx, env, p.String())
		if err != nil || stopped != nil || len(p) == 0 {
			return false, err
		}
		fails, seen := known[string(b.code)]
		if !seen && len(known) < most {
			fails, err = test(p.String(), b.code)
			known[string(b.code)] = fails
		}
		return fails, err
	}
}

// reportMiscompile reports a winner that changed what a file does.
func (r *run) reportMiscompile(f *file, guilty culprit, effect, undefined string, evidence []campaign.File) error {
	report := input.Miscompile(f.path, guilty.Pass, effect, undefined)
	report.Details += "The pipeline was dropped. Reduced, it still does this. The commands below make its object, to link in place of the file's own."
	report.Replay = r.reproduction(f, guilty)
	report.Files = slices.Concat(evidence, []campaign.File{{Name: "input.bc", Content: f.front}})
	return r.c.Report(report)
}

func (r *run) reproduction(f *file, guilty culprit) string {
	// Pipes, since clang may be told to work in the project's folder.
	return fmt.Sprintf("%s |\n  %s >output.o",
		shell.Join(measure.OptCommand(r.c.Host.Toolchain), "-passes="+guilty.Pipeline, "input.bc"),
		shell.Join(append([]string{r.c.Host.Path(toolchain.Clang)}, f.route.backFlags()...)...))
}

// An inquest is the unit of work that repeats a crash with the real tools.
type inquest struct {
	atHome
	Route    route  `json:"route"`
	Pipeline string `json:"pipeline"`
}

type crash struct {
	culprit
	Tool    toolchain.Component `json:"tool"`
	Failure *worker.Failure     `json:"failure"` // nil if they do not crash
}

var holdInquest = campaign.NewTask("passes.tune.inquest", func(ctx context.Context, env *campaign.Env, unit inquest) (c crash, err error) {
	_, first, err := unit.Route.follow(ctx, env, unit.Pipeline)
	if err != nil || first == nil || first.crash == nil {
		return c, err
	}
	c.Tool = first.tool
	c.Failure = first.crash
	c.culprit, err = unit.Route.narrow(unit.Pipeline, func(p pipeline.Pipeline) (bool, error) {
		_, stopped, err := unit.Route.follow(ctx, env, p.String())
		same := stopped != nil && stopped.crash != nil && stopped.tool == c.Tool
		if same {
			c.Failure = stopped.crash
		}
		return same, err
	})
	// The pass that was running need not be the last: under the inliner, later ones have run on other functions.
	if running := runningPass.FindAllStringSubmatch(c.Failure.Stderr, -1); running != nil && c.Tool == toolchain.Opt {
		c.Pass = running[len(running)-1][1]
	}
	return c, err
})

var runningPass = regexp.MustCompile(`Running pass "([\w-]+)`)

func (r *run) reportCrashes(ctx context.Context) error {
	var units []inquest
	var owners []*file
	for _, f := range r.files {
		for _, failing := range f.crashes {
			units = append(units, inquest{atHome{}, f.route, failing})
			owners = append(owners, f)
		}
	}
	return campaign.Round(ctx, r.c, holdInquest, units, func(i int, c crash) error {
		f := owners[i]
		r.c.Show(float64(i+1)/float64(len(units)), "reducing a crash on "+f.path)
		if c.Failure == nil || c.Pass == "" { // the second needs passes that a sequence lacked, as coroutines do
			return nil
		}
		return r.c.Report(campaign.Report{
			Kind: string(worker.Crash), Blame: c.Pass, Cause: []string{"passes", c.Pass},
			Title:   fmt.Sprintf("with %s, %s %s on %s", c.Pass, c.Tool, c.Failure.Reason, f.path),
			Details: "The pipeline was dropped, and the tuning is not affected.\n\n" + c.Failure.Stderr,
			Replay:  r.reproduction(f, c.culprit), Location: campaign.Location{File: f.path},
			Files: []campaign.File{{Name: "input.bc", Content: f.front}},
		})
	})
}
