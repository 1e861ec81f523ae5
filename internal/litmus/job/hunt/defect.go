package hunt

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
)

// A defect is a small hit, with all that its report says.
type defect struct {
	hit           // whose Program is as people write it, and as the stock tools take it
	Cause  cause  `json:"cause"`
	Native string `json:"native,omitempty"` // what running it shows
	Test   string `json:"test"`
	Output string `json:"output,omitempty"` // of the wrong stage
}

// readable returns a program as people write it, and as the stock tools take it.
func (e examiner) readable(ctx context.Context, generic string) ([]byte, error) {
	program, err := lower.Prepare(generic, e.target)
	if err == nil {
		err = lower.Prettify(ctx, e.Toolchain, &program)
	}
	return program, err
}

// describe examines a small hit once more, as the text that its report will have. It returns nil if that passes.
func (e examiner) describe(ctx context.Context, h hit) (*defect, error) {
	program, err := e.readable(ctx, h.Program)
	if err != nil {
		return nil, err
	}
	verdicts, err := e.examine(ctx, h.Route, program)
	if err != nil || verdicts[0].failure == nil {
		return nil, err
	}
	v := &verdicts[0]
	d := &defect{hit: hit{string(program), h.Route, *v.failure}, Output: string(v.failure.output)}
	d.Failure.tidy(d.culprit())
	d.Cause = cause{Symptom: d.Failure.symptom(), Blame: d.Failure.Blame}
	if d.Failure.brokeDown() {
		d.Test = d.survivalTest()
		return d, nil
	}
	if d.Cause.Features, err = d.features(v.judge.Generic); err != nil {
		return nil, err
	}
	return d, e.demonstrate(ctx, d, v)
}

// culprit relies on the route's ending with it.
func (d *defect) culprit() string {
	leaves := d.Route.last().Leaves()
	switch {
	case len(leaves) == 0 || leaves[0].Name == "default": // a level that fails only as a whole
		return d.Failure.Blame
	case d.Failure.Stage == executed:
		return leaves[len(leaves)-1].Name + orLater
	}
	return leaves[len(leaves)-1].Name
}

// sourceExcerpt is what a diagnostic quotes of the tool's input, which is not the text that its line refers to.
var sourceExcerpt = regexp.MustCompile(`(?m)^.*\n *\^\n`)

// tidy has the failure speak of the reproducer, and of the one pass.
func (f *Failure) tidy(culprit string) {
	names := strings.NewReplacer("After "+f.Blame, "After "+culprit, "<stdin>", reproducerName)
	f.Blame, f.Details = culprit, strings.TrimSpace(names.Replace(sourceExcerpt.ReplaceAllString(f.Details, "")))
}

// features returns those of the operations that the blamed step changed. An ordering
// that is lost shows in many cycles of accesses, and those say nothing of the cause.
func (d *defect) features(generic string) ([]string, error) {
	source, err := mlir.Parse(generic)
	if err != nil {
		return nil, err
	}
	if d.Failure.Stage == lower.Lowered {
		output, err := mlir.Parse(d.Output)
		if err != nil {
			return nil, err
		} else if changed := featuresOf(source, output); len(changed) > 1 {
			return changed, nil
		}
	}
	return featuresOf(source, nil), nil
}

// demonstrate gives a wrong result its test: one that runs the program if that always shows it, and otherwise one that reads the code.
func (e examiner) demonstrate(ctx context.Context, d *defect, v *verdict) error {
	whole := d.Route.Route
	if !whole.Translates {
		whole = lower.Route{Passes: slices.Concat(whole.Passes, conversions), Translates: true}
	}
	routes := []lower.Route{whole}
	if len(whole.Optimiser) == 0 { // undefined behaviour often takes the optimiser to show
		routes = append(routes, lower.Route{Passes: whole.Passes, Translates: true, Optimiser: lower.DefaultOptimiser})
	}
	d.Native, d.Test = "A few native runs did not show it, so this rests on the checker's reading of the code.", d.codeTest()
	for _, route := range routes {
		stages, err := route.Follow(ctx, e.Session, []string{v.judge.Generic}, e.target)
		if err != nil {
			return err
		}
		v.stages = stages[0]
		if v.ir() == nil {
			continue
		}
		s, err := e.observe(ctx, v.ir(), v.judge)
		if err != nil {
			return err
		} else if s.isWrong() {
			d.Native = s.String()
		}
		if s.isCertain() {
			d.Test, err = e.runTest(d, route, s, v.judge)
			return err
		}
	}
	return nil
}
