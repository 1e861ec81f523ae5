package hunt

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/reduce"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/worker"
)

// A minimiser makes a hit's program and route smaller, and keeps the way in which it fails.
type minimiser struct {
	examiner
	hit
}

// minimise returns the hit's defect, or nil if it does not fail again.
func (e examiner) minimise(ctx context.Context, h hit) (*defect, error) {
	m := &minimiser{e, h}
	if fails, err := m.try(ctx, h.Program, h.Route); !fails || err != nil {
		return nil, err
	}
	steps := []func(context.Context) error{m.stopAtCulprit, m.dropPasses, m.absorbPasses, m.shrinkProgram}
	if h.Failure.brokeDown() && h.Failure.Kind == string(worker.Hang) {
		steps = steps[:1] // each try takes half a minute
	}
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	if h.Failure.Stage == executed {
		// Without what the checker could not read, it may now know the stage.
		verdicts, err := e.examine(ctx, m.Route, []byte(m.Program))
		if err != nil {
			return nil, err
		} else if f := verdicts[0].failure; f != nil && f.Stage != executed {
			return e.minimise(ctx, hit{m.Program, m.Route.upTo(f.Stage), *f})
		}
	}
	return e.describe(ctx, m.hit)
}

func (m *minimiser) fail(ctx context.Context, route Route, programs ...string) ([]bool, error) {
	texts := make([][]byte, len(programs))
	for i, program := range programs {
		texts[i] = []byte(program)
	}
	verdicts, err := m.examine(ctx, route, texts...)
	alike := make([]bool, len(programs))
	for i, v := range verdicts {
		alike[i] = v.failure != nil && (v.failure.symptom() == m.Failure.symptom() || m.Failure.mayHide(v.failure.brokeDown()))
	}
	return alike, err
}

// try takes the program and the route if they fail too.
func (m *minimiser) try(ctx context.Context, program string, route Route) (bool, error) {
	alike, err := m.fail(ctx, route, program)
	if alike[0] {
		m.Program = program
		m.Route = route
	}
	return alike[0], err
}

// last returns the passes that make the route's last stage, if any do.
func (r *Route) last() *pipeline.Pipeline {
	if !r.Translates {
		return &r.Passes
	}
	return &r.Optimiser
}

// stopAtCulprit ends the route with the first pass after which the program is wrong.
func (m *minimiser) stopAtCulprit(ctx context.Context) error {
	route := m.Route
	if len(*route.last()) == 0 {
		return nil
	}
	all, err := lower.Expand(ctx, m.Toolchain, *route.last())
	if err != nil {
		return err
	}
	_, err = all.ShortestPrefix(func(prefix pipeline.Pipeline) (bool, error) {
		*route.last() = prefix
		return m.try(ctx, m.Program, route)
	})
	return err
}

// dropPasses keeps those of the last stage that the failure needs. So a route that translates keeps all its
// conversions, which is as well: versions of LLVM differ in which of them a program can do without.
func (m *minimiser) dropPasses(ctx context.Context) error {
	route := m.Route
	_, err := route.last().Reduce(func(fewer pipeline.Pipeline) (bool, error) {
		*route.last() = fewer
		return m.try(ctx, m.Program, route)
	})
	return err
}

// absorbPasses makes the work of the optional passes before the culprit part of the program.
// So a defect has one reproducer, whether or not some pass had to uncover it.
func (m *minimiser) absorbPasses(ctx context.Context) error {
	route := m.Route
	leaves := m.Route.Passes.Leaves()
	isOptional := func(leaf int) bool { return !isConversion(leaves[leaf]) && (route.Translates || leaf < len(leaves)-1) }
	absorbed := route.Passes.Keep(isOptional)
	route.Passes = route.Passes.Keep(func(leaf int) bool { return !isOptional(leaf) })
	if route.Translates && !slices.ContainsFunc(route.Passes.Leaves(), func(p pipeline.Pass) bool { return !isStandard(p) }) {
		route.Passes = conversions // in their usual order
	}
	if route.Passes.String() == m.Route.Passes.String() {
		return nil
	}
	if fails, err := m.try(ctx, m.Program, route); fails || err != nil {
		return err
	}
	stages, err := lower.Route{Passes: absorbed}.Follow(ctx, m.Session, []string{m.Program}, m.target)
	if err == nil && stages[0][0].Generic != "" {
		_, err = m.try(ctx, stages[0][0].Generic, route)
	}
	return err
}

func (m *minimiser) shrinkProgram(ctx context.Context) error {
	module, err := mlir.Parse(m.Program)
	if err != nil {
		return err
	}
	module, err = reduce.Program(module, func(programs []string) ([]bool, error) { return m.fail(ctx, m.Route, programs...) })
	if err == nil {
		m.Program = module.String()
	}
	return err
}
