package tune

import (
	"cmp"
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// A winner is smaller than the baseline on the real route.
type winner struct {
	Pipeline string        `json:"pipeline"`
	Edits    config.Recipe `json:"edits"`
	Effects  []Effect      `json:"effects"`
	Cost     int           `json:"cost"`
	Object   campaign.Blob `json:"object"`

	earlier *launcher.Entry // that verified this very pipeline on this very file, or nil
}

// An Effect is what one kind of edit saves: how much larger the file is without it.
type Effect struct {
	Edit  string `json:"edit"`
	Saves int    `json:"saves"`
}

func bySavings(a, b Effect) int { return cmp.Or(b.Saves-a.Saves, cmp.Compare(a.Edit, b.Edit)) }

// A pruning is the unit of work that explains a candidate.
type pruning struct {
	Subject   subject   `json:"subject"`
	Candidate candidate `json:"candidate"`
	Used      int       `json:"used"` // by the search, beside which explaining is to be cheap
}

var runPruning = campaign.NewTask("passes.tune.prune", func(ctx context.Context, env *campaign.Env, unit pruning) (winner, error) {
	w := winner{Pipeline: unit.Candidate.Pipeline, Edits: unit.Candidate.Edits}
	if len(w.Edits) == 0 {
		return w, nil
	}
	m, err := unit.Subject.open(ctx, env)
	if err == nil {
		err = w.prune(ctx, m, unit.Used)
	}
	return w, err
})

// A replaying is the unit of work that takes a pipeline along the real route.
type replaying struct {
	atHome
	Route    route  `json:"route"`
	Pipeline string `json:"pipeline"`
}

type replayed struct {
	Object  campaign.Blob `json:"object"` // empty if there is no usable one
	Cost    int           `json:"cost"`
	Crashed bool          `json:"crashed,omitempty"` // only on the real route, as with debug information
}

var runReplay = campaign.NewTask("passes.tune.replay", func(ctx context.Context, env *campaign.Env, unit replaying) (replayed, error) {
	b, stopped, err := unit.Route.follow(ctx, env, unit.Pipeline)
	if err != nil || stopped != nil {
		return replayed{Crashed: stopped != nil && stopped.crash != nil}, err
	}
	object, err := env.Put(b.code)
	return replayed{Object: object, Cost: b.cost}, err
})

// prune undoes each kind of edit in turn, and after a long search each edit. One that makes no difference
// stays undone, and of the others it notes the effect. It takes no gain, which would be searching past the budget.
func (w *winner) prune(ctx context.Context, m *meter, used int) error {
	w.Edits = m.space.Fit(w.Edits)
	cost, err := m.cost(ctx, w.Edits)
	undo := func(unwanted func(config.Edit) bool) (loss int) {
		if err != nil {
			return 0
		}
		fewer := w.Edits.Without(unwanted)
		loss, err = m.cost(ctx, fewer)
		if loss == search.Failed {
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
		if loss := undo(func(e config.Edit) bool { return e.Kind() == kind }); loss > 0 {
			w.Effects = append(w.Effects, Effect{kind, loss})
		}
	}
	if len(w.Edits) <= used/5 {
		for _, edit := range slices.Clone(w.Edits) {
			undo(func(e config.Edit) bool { return e == edit })
		}
	}
	slices.SortFunc(w.Effects, bySavings)
	w.Pipeline = m.space.Pipeline(w.Edits).String()
	return err
}

// A shortlist has one search's candidates for a file, the best first.
type shortlist struct {
	*file
	candidates []candidate
	used       int
	earlier    *launcher.Entry // if set, the one candidate is its pipeline, which was verified and must stay as it is
}

// finish gives each file its winners, the smallest first: that of this search, and that of an earlier one.
func (r *run) finish(ctx context.Context) (err error) {
	var lists []*shortlist
	for _, f := range r.files {
		lists = append(lists, &shortlist{file: f, candidates: f.found.Candidates, used: f.found.Used})
		earlier, found := r.earlierOf(f, r.Earlier)
		if found && r.permits(earlier.Edits) && f.guard.Limit != guard.NoTuning {
			lists = append(lists, r.shortlistsOf(f, earlier)...)
		}
	}
	for err == nil && len(lists) > 0 {
		lists = slices.DeleteFunc(lists, func(l *shortlist) bool { return len(l.candidates) == 0 })
		err = r.tryFirsts(ctx, lists)
	}
	return err
}

// shortlistsOf offers an earlier entry again, without what is not safe for the file now.
func (r *run) shortlistsOf(f *file, earlier launcher.Entry) (lists []*shortlist) {
	stock := f.stock.Experimental(earlier.Pipeline) == ""
	asItIs := []candidate{{Step: search.Step{Pipeline: earlier.Pipeline}}}
	if r.Check == "" && earlier.Identity == f.entry.Identity && earlier.HasEvidence() &&
		(stock || earlier.AllowsExperimental() && f.guard.Limit == guard.AnyPass) {
		lists = append(lists, &shortlist{file: f, candidates: asItIs, earlier: &earlier})
	}
	switch {
	case len(earlier.Edits) > 0 && Climbs(r.Method) && f.found.Problem == "": // pruning fits them to the file's passes
		lists = append(lists, &shortlist{file: f, candidates: []candidate{{Edits: earlier.Edits}}})
	case stock || f.restriction() == "" && earlier.Compiler == f.entry.Compiler: // another LLVM might reject it
		lists = append(lists, &shortlist{file: f, candidates: asItIs})
	}
	return lists
}

// tryFirsts takes the first candidate off each list, and empties the list if that wins on the real route.
func (r *run) tryFirsts(ctx context.Context, lists []*shortlist) error {
	prunings := make([]pruning, len(lists))
	winners := make([]winner, len(lists))
	replays := make([]replaying, len(lists))
	for i, l := range lists {
		prunings[i], l.candidates = pruning{l.plan.Subject, l.candidates[0], l.used}, l.candidates[1:]
	}
	err := campaign.Round(ctx, r.c, runPruning, prunings, func(i int, w winner) error {
		winners[i], replays[i] = w, replaying{Route: lists[i].route, Pipeline: w.Pipeline}
		r.c.Show(float64(i+1)/float64(len(lists)), "explaining "+lists[i].path)
		return nil
	})
	if err != nil {
		return err
	}
	return campaign.Round(ctx, r.c, runReplay, replays, func(i int, result replayed) error {
		l, w := lists[i], winners[i]
		if result.Crashed && len(l.crashes) < mostCrashes {
			l.crashes = append(l.crashes, w.Pipeline)
		}
		w.Object = result.Object
		w.Cost = result.Cost
		if l.earlier != nil {
			w.Edits = l.earlier.Edits
			w.earlier = l.earlier
		}
		// Even clang's own pipeline may not be stock, as under -fmerge-functions.
		safe := l.earlier != nil || l.restriction() == "" || l.stock.Experimental(w.Pipeline) == ""
		if safe && w.Object != "" && w.Cost < l.baseline.cost {
			l.candidates = nil
			l.addWinner(w)
		}
		r.c.Show(float64(i+1)/float64(len(lists)), "replaying "+l.path)
		return nil
	})
}

// addWinner keeps one winner for each object, and prefers the one that was verified.
func (f *file) addWinner(w winner) {
	i := slices.IndexFunc(f.winners, func(other winner) bool { return other.Object == w.Object })
	switch {
	case i < 0:
		f.winners = append(f.winners, w)
	case w.earlier != nil:
		w.Effects = f.winners[i].Effects
		f.winners[i] = w
	}
	slices.SortStableFunc(f.winners, func(a, b winner) int { return a.Cost - b.Cost })
}
