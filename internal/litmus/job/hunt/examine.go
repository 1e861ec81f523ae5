package hunt

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Route is a way through the toolchain, which may go on to run the program.
type Route struct {
	lower.Route
	Runs bool `json:"runs"`
}

// executed names the stage after the last of package lower.
const executed = "executed"

// upTo cuts the route short after the stage.
func (r Route) upTo(stage string) Route {
	r.Runs = stage == executed
	r.Translates = stage != lower.Lowered
	if stage == lower.Lowered || stage == lower.Translated {
		r.Optimiser = nil
	}
	return r
}

// A Failure is the first thing that goes wrong with a correct program.
type Failure struct {
	lower.Problem
	Stage  string `json:"stage"`
	output []byte // of the stage, if it has any
}

// A verdict has a failure, or a doubt that says what kept the program from a full check, or neither.
type verdict struct {
	failure *Failure
	doubt   string
	judge   *exact.Judge // nil if the program is not valid
	stages  []lower.Stage
	ran     bool // whether native runs were judged in full
}

// An examiner takes programs along routes, and judges them.
type examiner struct {
	*toolchain.Session
	target  lower.Target
	budget  int // of the checker, for a source
	runtime func() (native.Runtime, error)
}

func newExaminer(ctx context.Context, session *toolchain.Session, budget int) (examiner, error) {
	target, err := native.Target(ctx, session)
	runtime := sync.OnceValues(func() (native.Runtime, error) { return native.BuildRuntime(ctx, session.Host) })
	return examiner{session, target, budget, runtime}, err
}

// examine judges the text of each program.
func (e examiner) examine(ctx context.Context, route Route, programs ...[]byte) ([]verdict, error) {
	generics, err := lower.Generics(ctx, e.Toolchain, programs)
	if err != nil {
		return nil, err
	}
	verdicts := make([]verdict, len(programs))
	var correct []*verdict
	var sources []string
	for i, generic := range generics {
		v := &verdicts[i]
		if generic == "" {
			v.doubt = "it is not valid"
			continue
		}
		if v.judge, err = exact.NewJudge(ctx, exact.Source{Generic: generic, Text: programs[i], Major: e.Major(), Budget: e.budget}); err != nil {
			return nil, err
		}
		// One that the checker cannot finish may still break a tool.
		v.doubt = v.judge.Allowed.Reason()
		if v.judge.Allowed.Flaw == nil {
			v.judge.Budget *= 4 // lowering adds steps
			correct = append(correct, v)
			sources = append(sources, generic)
		}
	}
	stages, err := route.Follow(ctx, e.Session, sources, e.target)
	for i := 0; i < len(stages) && err == nil; i++ {
		correct[i].stages = stages[i]
		err = correct[i].check(ctx)
		if err == nil && route.Runs {
			err = e.run(ctx, correct[i])
		}
	}
	return verdicts, err
}

func (v *verdict) check(ctx context.Context) error {
	wrong, err := v.judge.FirstWrong(ctx, v.stages)
	switch {
	case err != nil:
	case wrong != nil && wrong.Problem.Kind == string(worker.OutOfMemory):
		v.doubt = wrong.Problem.Blame + " " + wrong.Problem.Message
	case wrong != nil:
		v.failure = &Failure{*wrong.Problem, wrong.Name, wrong.Text}
	default:
		v.doubt = cmp.Or(v.doubt, cmp.Or(v.judge.Unchecked...))
	}
	return err
}

// isCorrect reports whether the checker knows all that the source can do.
func (v *verdict) isCorrect() bool { return v.judge != nil && v.judge.Allowed.Reason() == "" }

// ir returns the LLVM IR at the end of the route, or nil if the program did not get there.
func (v *verdict) ir() []byte {
	if len(v.stages) < 2 || slices.ContainsFunc(v.stages, func(s lower.Stage) bool { return s.Text == nil }) {
		return nil
	}
	return v.stages[len(v.stages)-1].Text
}
