package tune

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/climb"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/toolchain"
)

// ResolvePasses returns the passes of a search, with the options that the toolchain takes.
// Without entries of the user's, they are those of the wide set that it has.
func ResolvePasses(ctx context.Context, host *toolchain.Host, entries, allowed []catalog.Entry) (tunable []catalog.Tunable, allowedNames []string, err error) {
	known, err := catalog.Read(ctx, host.Toolchain)
	if err != nil {
		return nil, nil, err
	}
	extra, err := known.Resolve(allowed)
	if err != nil {
		return nil, nil, err
	}
	session := host.NewSession()
	defer session.Close()
	if entries == nil {
		entries = slices.DeleteFunc(slices.Clone(catalog.Wide), func(e catalog.Entry) bool {
			set, err := known.Resolve([]catalog.Entry{e})
			return err != nil || measure.Check(ctx, session, set.Pipelines()) != nil // the names may be another LLVM's
		})
	}
	set, err := research.ResolvePasses(ctx, host, slices.Concat(entries, allowed))
	if err != nil {
		return nil, nil, err
	}
	for _, pass := range set {
		t := pass.Tunable()
		t.Options = slices.DeleteFunc(slices.Clone(t.Options), func(option string) bool {
			return measure.Check(ctx, session, []string{withOption(t, option)}) != nil
		})
		tunable = append(tunable, t)
	}
	return tunable, extra.Names(), ctx.Err()
}

// guide gives each file's search what its method knows beforehand.
func (r *run) guide(ctx context.Context) error {
	if !Climbs(r.Method) {
		if method, _ := search.Find(r.Method); method.Guide == search.OwnGraph {
			return r.measureGraphs(ctx)
		}
		return nil
	}
	// Finishing rewrites the tuning, and a campaign that goes on afterwards must plan as it did.
	earlier, err := campaign.Remember(r.c, "earlier tuning", func() ([]launcher.Entry, error) { return r.Earlier, nil })
	if err != nil {
		return err
	}
	var shared climb.Opening
	for _, pass := range r.Allowed {
		for _, place := range []string{config.Start, config.End} {
			shared = append(shared, config.Recipe{{Verb: config.Add, What: pass, At: place}})
		}
	}
	if r.Method == Auto {
		shared = append(shared, *r.Portfolio.openingFor(r.Objective)...)
	}
	for _, f := range r.files {
		opening := shared
		if e, found := r.earlierOf(f, earlier); found {
			opening = append(climb.Opening{e.Edits}, shared...)
		}
		if f.plan.Guide, err = campaign.PutJSON(r.c.Blobs(), opening); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) measureGraphs(ctx context.Context) error {
	survey := research.Survey{Stages: []research.Stage{{}}}
	for _, pass := range r.Passes {
		survey.Passes = append(survey.Passes, pass.Pass)
	}
	searched := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return f.ended })
	for _, f := range searched {
		program := campaign.Loaded[input.Program]{Value: input.Program{State: measure.State{Bitcode: f.lean}}}
		program.Path = f.path
		f.ended = true // until it has a graph
		survey.Programs.Usable = append(survey.Programs.Usable, program)
	}
	return survey.Run(ctx, r.c, func(m *research.Measured) (err error) {
		f := searched[m.Program]
		weights, defined := m.Matrix.Weights(measure.Instructions)
		f.cpu = m.CPU
		f.ended = !defined
		if !defined {
			return nil
		}
		var permitted []int
		for _, pass := range f.passes {
			permitted = append(permitted, slices.Index(survey.Passes, pass.Pass))
		}
		f.plan.Guide, err = campaign.PutJSON(r.c.Blobs(), weights.Among(permitted))
		return err
	})
}
