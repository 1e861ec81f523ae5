package tune

import (
	"cmp"
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/recipe"
	"github.com/irsift/irsift/internal/passes/search"
)

// A finishing is the unit of work that explains the first of some candidates that holds on the real route.
type finishing struct {
	Subject    subject     `json:"subject"`
	Route      route       `json:"route"`
	Baseline   int         `json:"baseline"`
	Candidates []candidate `json:"candidates"`
	Used       int         `json:"used"` // by the search, beside which explaining is to be cheap
}

// A winner is smaller than the baseline on the real route.
type winner struct {
	Pipeline string        `json:"pipeline"`
	Edits    recipe.Recipe `json:"edits"`
	Effects  []Effect      `json:"effects"`
	Cost     int           `json:"cost"`
	Object   campaign.Blob `json:"object"`
}

// An Effect is what one kind of edit saves: how much larger the file is without it.
type Effect struct {
	Edit  string `json:"edit"`
	Saves int    `json:"saves"`
}

func bySavings(a, b Effect) int { return cmp.Or(b.Saves-a.Saves, cmp.Compare(a.Edit, b.Edit)) }

type finished struct {
	Winner *winner `json:"winner"`
	Crash  string  `json:"crash,omitempty"` // a pipeline that fails only on the real route, as with debug information
}

var runFinish = campaign.NewTask("passes.tune.finish", func(ctx context.Context, env *campaign.Env, unit finishing) (result finished, err error) {
	for _, c := range unit.Candidates {
		w := &winner{Pipeline: c.Pipeline, Edits: c.Edits}
		if len(c.Edits) > 0 {
			m, err := unit.Subject.open(ctx, env)
			if err == nil {
				err = w.prune(ctx, m, unit.Used)
			}
			if err != nil {
				return result, err
			}
		}
		b, stopped, err := unit.Route.follow(ctx, env, w.Pipeline)
		switch {
		case err != nil:
			return result, err
		case stopped == nil && b.cost < unit.Baseline:
			w.Cost, result.Winner = b.cost, w
			w.Object, err = env.Put(b.code)
			return result, err
		case stopped != nil && stopped.crash != nil:
			result.Crash = w.Pipeline
		}
	}
	return result, nil
})

// prune undoes each kind of edit in turn, and after a long search each edit. One that makes no difference
// stays undone, and of the others it notes the effect. It takes no gain, which would be searching past the budget.
func (w *winner) prune(ctx context.Context, m *meter, used int) error {
	w.Edits = m.space.Fit(w.Edits)
	cost, err := m.cost(ctx, w.Edits)
	undo := func(unwanted func(recipe.Edit) bool) (loss int) {
		if err != nil {
			return 0
		}
		fewer := w.Edits.Without(unwanted)
		if loss, err = m.cost(ctx, fewer); loss == search.Failed {
			return 0
		} else if loss == cost {
			w.Edits = fewer
		}
		return loss - cost
	}
	var kinds []string
	for _, edit := range w.Edits {
		kinds = append(kinds, edit.Kind())
	}
	for _, kind := range slices.Compact(slices.Sorted(slices.Values(kinds))) {
		if loss := undo(func(e recipe.Edit) bool { return e.Kind() == kind }); loss > 0 {
			w.Effects = append(w.Effects, Effect{kind, loss})
		}
	}
	if len(w.Edits) <= used/5 {
		for _, edit := range slices.Clone(w.Edits) {
			undo(func(e recipe.Edit) bool { return e == edit })
		}
	}
	slices.SortFunc(w.Effects, bySavings)
	w.Pipeline = m.space.Pipeline(w.Edits).String()
	return err
}

// finish gives each file its winners, the smallest first: that of this search, and that of an earlier one.
func (r *run) finish(ctx context.Context) error {
	var units []finishing
	var owners []*file
	for _, f := range r.files {
		unit := finishing{f.plan.Subject, f.route, f.baseline.cost, f.found.Candidates, f.found.Used}
		units, owners = append(units, unit), append(owners, f)
		if earlier, found := r.earlierOf(f, r.Earlier); found && r.permits(earlier.Edits) {
			unit.Candidates, unit.Used = []candidate{{search.Step{Pipeline: earlier.Pipeline}, earlier.Edits}}, 0
			if f.found.Problem != "" || !Climbs(r.Method) { // no space to follow its edits in
				unit.Candidates[0].Edits = nil
			}
			units, owners = append(units, unit), append(owners, f)
		}
	}
	return campaign.Round(ctx, r.c, runFinish, units, func(i int, result finished) error {
		f := owners[i]
		if w := result.Winner; w != nil && (len(f.winners) == 0 || f.winners[0].Object != w.Object) {
			f.winners = append(f.winners, *w)
			slices.SortStableFunc(f.winners, func(a, b winner) int { return a.Cost - b.Cost })
		}
		if result.Crash != "" {
			f.crashes = append(f.crashes, result.Crash)
		}
		r.c.Show(float64(i+1)/float64(len(units)), "replaying "+f.path)
		return nil
	})
}
