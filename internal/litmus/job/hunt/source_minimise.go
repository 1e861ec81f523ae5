package hunt

// A failing model is reduced twice. The first time nothing is added, so what is left says which programs to
// steer around. The second time features may be exchanged, so that the forms of one defect get one finding.

import (
	"context"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/synth"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/toolchain"
)

type sourceReduction struct {
	Case *sourceCase `json:"case"`
	// OnlySteers is set if the case needs no finding, since it is declined or its symptom tells its cause.
	OnlySteers bool `json:"only_steers,omitempty"`
}

// A sourceDefect is what a reduction comes to.
type sourceDefect struct {
	Avoided synth.Features `json:"avoided"`
	// These are of the plainest form. The bug is nil if there is to be no finding, or that form did not fail alone.
	Features synth.Features `json:"features,omitempty"`
	Essence  synth.Features `json:"essence,omitempty"`
	Bug      *bugreport.Bug `json:"bug,omitempty"`
}

// reproducerOptions make many short runs, since a wrong barrier may show only now and then.
var reproducerOptions = validate.ProgramOptions{
	Teams: []int{2}, Runs: 100, RunTime: time.Second / 4, RunLimit: 10 * time.Second, Budget: 300_000, IsCorrect: true,
}

// run returns nil if the case does not fail again.
func (r sourceReduction) run(ctx context.Context, tools *toolchain.Toolchain) (d *sourceDefect, err error) {
	err = withBuild(tools, r.Case.Model.Language, func(build *driver.Build) (err error) {
		d, err = r.reduce(ctx, tools, func(models []*synth.Model) (int, error) {
			return r.Case.firstAlike(ctx, build, models)
		})
		return err
	})
	return d, err
}

func (r sourceReduction) reduce(
	ctx context.Context, tools *toolchain.Toolchain, firstFailing synth.FirstFailing,
) (*sourceDefect, error) {
	if first, err := firstFailing([]*synth.Model{r.Case.Model}); first < 0 || err != nil {
		return nil, err
	}
	small, err := r.Case.Model.Shrink(false, firstFailing)
	if err != nil {
		return nil, err
	}
	d := &sourceDefect{Avoided: small.Features()}
	if r.OnlySteers {
		return d, nil
	}
	plainest, err := small.Shrink(true, firstFailing)
	if err != nil {
		return nil, err
	}
	// A result that rests on garbage can differ once the model is a program of its own.
	for _, m := range []*synth.Model{plainest, small} {
		d.Features = m.Features()
		d.Essence = m.Essence()
		if d.Bug, err = confirm(ctx, tools, m); d.Bug != nil || err != nil {
			break
		}
	}
	return d, err
}

// firstAlike returns the index of a model that fails as the case does, or -1.
func (c *sourceCase) firstAlike(ctx context.Context, build *driver.Build, models []*synth.Model) (int, error) {
	t := &trial{build: build, level: c.Level, failed: map[*synth.Model]*sourceCase{}}
	t.isWanted = func(other *sourceCase) bool { return other.symptom() == c.symptom() }
	if c.Problem == nil || driver.FailedToLink(c.Problem) {
		t.runs = 3
	}
	err := t.tryAll(ctx, models)
	failsAlike := func(m *synth.Model) bool { return t.failed[m] != nil && t.isWanted(t.failed[m]) }
	return slices.IndexFunc(models, failsAlike), err
}

// confirm validates the text that the user will get, which also finds the stage to blame.
func confirm(ctx context.Context, tools *toolchain.Toolchain, m *synth.Model) (*bugreport.Bug, error) {
	output, err := m.Evaluate()
	if err != nil {
		return nil, err
	}
	program := m.Program(output)
	result, err := validate.Program(ctx, tools, program, reproducerOptions)
	if result.Failure == nil || err != nil {
		return nil, err
	}
	bug := &bugreport.Bug{Program: program, Failure: *result.Failure, IsGenerated: true}
	if !bugreport.NamesCause(bug.Failure.Problem) {
		bug.Given = m.Features().Summary()
	}
	return bug, nil
}
