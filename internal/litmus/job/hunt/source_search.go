package hunt

// A search in Fortran or C compiles many models as one program, runs each, and compares what it prints with what
// the model says. The checker has no part in it, so it sees what the front end gets wrong.

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/synth"
	"github.com/irsift/irsift/internal/toolchain"
)

type sourceSearch struct {
	Language driver.Language  `json:"language"`
	Seeds    []uint64         `json:"seeds"`
	Avoided  []synth.Features `json:"avoided"` // what is known to fail, or to be unsupported
	// ListsPassing asks for the features of the programs that do not fail.
	ListsPassing bool `json:"lists_passing,omitempty"`
}

// A sourceCase is a model that the toolchain gets wrong, or declines.
type sourceCase struct {
	Model *synth.Model `json:"model"`
	Level driver.Level `json:"level"`
	// One of these says how.
	Problem *lower.Problem `json:"problem,omitempty"`
	Ending  *driver.Ending `json:"ending,omitempty"`
}

// wrongRun is the symptom of any program that compiles. One defect may give a wrong value here, and a crash there.
const wrongRun = "a wrong run"

func (c *sourceCase) symptom() string {
	if c.Problem == nil {
		return wrongRun
	}
	return bugreport.Symptom(*c.Problem)
}

// isDeclined reports whether the compiler only turns the program down.
func (c *sourceCase) isDeclined() bool {
	return c.Problem.IsUnsupported() || driver.IsRejection(c.Problem) && !driver.FailedToLink(c.Problem)
}

type sourceResults struct {
	Failing []*sourceCase    `json:"failing,omitempty"`
	Passing []synth.Features `json:"passing,omitempty"`
}

// withBuild does the work with one that takes batches of the language.
func withBuild(tools *toolchain.Toolchain, language driver.Language, work func(*driver.Build) error) error {
	return driver.With(tools, driver.Program{Name: "batch" + language.Extension()}, work)
}

func (s sourceSearch) run(ctx context.Context, tools *toolchain.Toolchain) (results *sourceResults, err error) {
	results = &sourceResults{}
	var models []*synth.Model
	for _, seed := range s.Seeds {
		models = append(models, synth.Generate(s.Language, seed, s.Avoided))
	}
	err = withBuild(tools, s.Language, func(build *driver.Build) error {
		for _, level := range driver.Levels {
			t := &trial{build: build, level: level, runs: 1, failed: map[*synth.Model]*sourceCase{}}
			if err := t.tryAll(ctx, models); err != nil {
				return err
			}
			for _, m := range models {
				if t.failed[m] != nil {
					results.Failing = append(results.Failing, t.failed[m])
				}
			}
			models = slices.DeleteFunc(models, func(m *synth.Model) bool { return t.failed[m] != nil })
		}
		return nil
	})
	for _, m := range models {
		if s.ListsPassing {
			results.Passing = append(results.Passing, m.Features())
		}
	}
	return results, err
}

// A trial tests models at one level.
type trial struct {
	build *driver.Build
	level driver.Level
	runs  int // of each; with none, nothing is linked
	// isWanted, if set, ends the trial at the first failure that it accepts.
	isWanted func(*sourceCase) bool

	failed map[*synth.Model]*sourceCase
	isOver bool
}

// runLimit is hundreds of times what a model takes. A hang is confirmed with a longer one.
const runLimit = time.Second

func (t *trial) note(c *sourceCase) {
	t.failed[c.Model] = c
	t.isOver = t.isOver || t.isWanted != nil && t.isWanted(c)
}

// tryAll compiles the models together. If that fails, it sets aside the one that the error is in, or else halves them.
func (t *trial) tryAll(ctx context.Context, models []*synth.Model) error {
	if len(models) == 0 || t.isOver {
		return nil
	}
	text, firstLines := synth.Batch(models)
	if err := t.build.Replace(text); err != nil {
		return err
	}
	problem, err := t.compileAndRun(ctx, models)
	if problem == nil || err != nil {
		return err
	}
	parts := [][]*synth.Model{models[:len(models)/2], models[len(models)/2:]}
	culprit := -1
	line := driver.LineOf(problem)
	if len(models) == 1 {
		culprit = 0
	} else if line >= firstLines[0] {
		after, _ := slices.BinarySearch(firstLines, line+1)
		culprit = after - 1
	}
	if culprit >= 0 {
		t.note(&sourceCase{Model: models[culprit], Level: t.level, Problem: problem})
		parts = [][]*synth.Model{slices.Concat(models[:culprit], models[culprit+1:])}
	}
	for _, part := range parts {
		if err := t.tryAll(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

func (t *trial) compileAndRun(ctx context.Context, models []*synth.Model) (*lower.Problem, error) {
	if t.runs == 0 {
		return t.build.Compile(ctx, t.level)
	}
	executable, problem, err := t.build.Link(ctx, t.level)
	if problem != nil || err != nil {
		return problem, err
	}
	for i, m := range models {
		expected, err := m.Evaluate()
		for run := 0; run < t.runs && t.failed[m] == nil && !t.isOver && err == nil; run++ {
			var ending driver.Ending
			ending, err = executable.Run(ctx, driver.Run{Team: 2, Limit: runLimit, Input: fmt.Sprintln(i)})
			if err == nil && !ending.IsAmong(expected) {
				t.note(&sourceCase{Model: m, Level: t.level, Ending: &ending})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, nil
}
