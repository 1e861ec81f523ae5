package research

// This file is --verify-outputs. It is differential testing: each optimised program is linked and run,
// and must behave like the original.

import (
	"context"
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

// A runUnit is the unit of work that runs an optimised program. Without Expected, it runs the original to learn that.
type runUnit struct {
	Linker    execute.Linker     `json:"linker"`
	Original  campaign.Blob      `json:"original"`
	Optimised campaign.Blob      `json:"optimised,omitempty"`
	Expected  *execute.Behaviour `json:"expected,omitempty"`
}

type runResult struct {
	execute.Verdict
	Original *execute.Behaviour `json:"original,omitempty"`
}

// Demand implements campaign.Demanding.
func (unit runUnit) Demand() campaign.Demand {
	return campaign.Demand{Local: unit.Linker.MayNameFiles()}
}

var runTask = campaign.NewTask("passes.try", runProgram)

func runProgram(ctx context.Context, env *campaign.Env, unit runUnit) (runResult, error) {
	original, err := env.Get(unit.Original)
	if err != nil {
		return runResult{}, err
	}
	if unit.Expected == nil {
		behaviour, err := unit.Linker.Reference(ctx, env.Toolchain, original)
		if errs.IsInput(err) {
			return runResult{Verdict: execute.Verdict{Undecided: err.Error()}}, nil
		}
		return runResult{Original: &behaviour}, err
	}
	optimised, err := env.Get(unit.Optimised)
	if err != nil {
		return runResult{}, err
	}
	verdict, err := unit.Linker.Compare(ctx, env.Toolchain, original, optimised, *unit.Expected)
	return runResult{Verdict: verdict}, err
}

// A transition is a pass that turns one state into another.
type transition struct {
	pass     catalog.Pass
	from, to campaign.Blob
}

// verify runs each distinct state that a pass or a pair makes, and returns the number that behave like the original.
func (j *GraphJob) verify(ctx context.Context, c *campaign.Campaign, m *Measured) (verified int, err error) {
	source := j.Programs.Usable[m.Program].Value.Source
	unit := runUnit{Linker: source.Linker(), Original: m.Root}
	err = campaign.Round(ctx, c, runTask, []runUnit{unit}, func(_ int, result runResult) error {
		unit.Expected = result.Original
		if result.Undecided != "" {
			c.Skip("the output of "+m.File, result.Undecided)
		}
		return nil
	})
	if err != nil || unit.Expected == nil {
		return 0, err
	}

	transitions := j.transitions(m)
	var units []runUnit
	for _, t := range transitions {
		unit.Optimised = t.to
		units = append(units, unit)
	}
	undefined := sync.OnceValue(func() string { return source.UndefinedBehaviour(ctx, c.Host.Toolchain) })
	correct := map[campaign.Blob]bool{m.Root: true}
	err = campaign.Round(ctx, c, runTask, units, func(i int, result runResult) error {
		t := transitions[i]
		switch {
		case result.Undecided != "":
			c.Skip("an output of "+m.File, result.Undecided)
		case result.Difference == nil:
			correct[t.to] = true
			verified++
		case correct[t.from]: // or else the first pass is to blame
			finding := input.Miscompile(m.File, t.pass.Name, result.Difference.String(), undefined())
			finding.Files = result.Difference.Files()
			return reportWithReplay(c, finding, unit.Linker, t)
		}
		return nil
	})
	return verified, err
}

// transitions returns one way to each distinct state but the root. Those of single passes come first.
func (j *GraphJob) transitions(m *Measured) (all []transition) {
	seen := map[campaign.Blob]bool{m.Root: true}
	for _, from := range m.states {
		for i, result := range m.results[from] {
			failed := result.Failure != nil || m.Matrix.Single[i] == nil
			if !failed && !seen[result.State] {
				seen[result.State] = true
				all = append(all, transition{pass: j.Passes[i], from: from, to: result.State})
			}
		}
	}
	return all
}

// reportWithReplay gives a finding the bitcode and the commands that show the difference.
func reportWithReplay(c *campaign.Campaign, finding campaign.Report, linker execute.Linker, t transition) error {
	bitcode, err := c.Blobs().Get(t.from)
	if err != nil {
		return err
	}
	link := func(code, output string) string {
		// The paths must be absolute, since clang may be told to work in the project's folder.
		// A placeholder keeps $PWD from being quoted.
		const here = "IRSIFT_FINDING/"
		words := append([]string{c.Host.Path(toolchain.Clang)}, linker.Command(here+output, here+code)...)
		return strings.ReplaceAll(shell.Join(words...), here, `"$PWD"/`)
	}
	commands := []string{
		shell.Join(measure.OptCommand(c.Host.Toolchain), "-passes="+t.pass.Pipeline, "input.bc", "-o", "output.bc"),
		link("input.bc", "before"),
		link("output.bc", "after"),
		"{ ./before; ./after; }",
	}
	finding.Replay = strings.Join(commands, " &&\n  ")
	finding.Files = append(finding.Files, campaign.File{Name: "input.bc", Content: bitcode})
	return c.Report(finding)
}
