package research

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/execute"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A trial runs a program after some passes, or, without those, the original.
type trial struct {
	Linker    execute.Linker     `json:"linker"`
	Original  campaign.Blob      `json:"original"`
	Optimised campaign.Blob      `json:"optimised,omitempty"`
	Expected  *execute.Behaviour `json:"expected,omitempty"`
}

type trialResult struct {
	execute.Verdict
	Original *execute.Behaviour `json:"original,omitempty"`
}

// Demand implements campaign.Demanding.
func (t trial) Demand() campaign.Demand { return campaign.Demand{Home: t.Linker.MayNameFiles()} }

var try = campaign.NewTask("passes.try", func(ctx context.Context, env *campaign.Env, t trial) (result trialResult, err error) {
	original, err := env.Get(t.Original)
	if err != nil {
		return result, err
	}
	if t.Expected == nil {
		behaviour, err := t.Linker.Reference(ctx, env.Toolchain, original)
		if errs.IsInput(err) {
			return trialResult{Verdict: execute.Verdict{Undecided: err.Error()}}, nil
		}
		return trialResult{Original: &behaviour}, err
	}
	optimised, err := env.Get(t.Optimised)
	if err == nil {
		result.Verdict, err = t.Linker.Compare(ctx, env.Toolchain, original, optimised, *t.Expected)
	}
	return result, err
})

// A step is a pass that turns one state into another.
type step struct {
	pass     catalog.Pass
	from, to campaign.Blob
}

// verify runs each distinct state that a pass or a pair makes, and returns the number that behave.
func (j *GraphJob) verify(ctx context.Context, c *campaign.Campaign, m *Measured) (verified int, err error) {
	source := j.Programs.Usable[m.Program].Value.Source
	reference := trial{Linker: source.Linker(), Original: m.Root}
	err = campaign.Round(ctx, c, try, []trial{reference}, func(_ int, result trialResult) error {
		reference.Expected = result.Original
		if result.Undecided != "" {
			c.Skip("the output of "+m.File, result.Undecided)
		}
		return nil
	})
	if err != nil || reference.Expected == nil {
		return 0, err
	}
	var steps []step
	var trials []trial
	seen := map[campaign.Blob]bool{m.Root: true, "": true}
	for _, from := range m.states {
		for i, next := range m.successors[from] {
			if !seen[next.State] && m.Matrix.Single[i] != nil {
				seen[next.State] = true
				reference.Optimised = next.State
				steps = append(steps, step{j.Passes[i], from, next.State})
				trials = append(trials, reference)
			}
		}
	}
	undefined := sync.OnceValue(func() string { return source.UndefinedBehaviour(ctx, c.Host.Toolchain) })
	behaves := map[campaign.Blob]bool{m.Root: true}
	err = campaign.Round(ctx, c, try, trials, func(i int, result trialResult) error {
		switch {
		case result.Undecided != "":
			c.Skip("an output of "+m.File, result.Undecided)
		case result.Difference == nil:
			behaves[steps[i].to] = true
			verified++
		case behaves[steps[i].from]: // or else the first pass is to blame
			return reportDifference(c, m.File, reference.Linker, steps[i], *result.Difference, undefined())
		}
		return nil
	})
	return verified, err
}

func reportDifference(c *campaign.Campaign, file string, linker execute.Linker, s step, difference execute.Difference, undefined string) error {
	bitcode, err := c.Blobs().Get(s.from)
	if err != nil {
		return err
	}
	clang := func(code, output string) string {
		const here = "IRSIFT_FINDING/" // since clang may be told to work in the project's folder
		line := shell.Join(append([]string{c.Host.Path(toolchain.Clang)}, linker.Command(here+output, here+code)...)...)
		return strings.ReplaceAll(line, here, `"$PWD"/`)
	}
	r := input.Miscompile(file, s.pass.Name, difference.String(), undefined)
	r.Replay = fmt.Sprintf("%s &&\n  %s &&\n  %s &&\n  { ./before; ./after; }",
		shell.Join(measure.OptCommand(c.Host.Toolchain), "-passes="+s.pass.Pipeline, "input.bc", "-o", "output.bc"),
		clang("input.bc", "before"), clang("output.bc", "after"))
	r.Files = append(difference.Files(), campaign.File{Name: "input.bc", Content: bitcode})
	return c.Report(r)
}
