package tune

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
)

// search takes the files' searches further, stride by stride, until the budget or the time is spent.
func (r *run) search(ctx context.Context) error {
	underWay := map[int]*file{} // by the number of its unit
	planned := 0
	plan := func() (units []searching) {
		for _, f := range r.choose(len(underWay)) {
			unit := f.plan
			unit.History, unit.Evaluations = f.found.History, min(r.Budget, f.found.Used+f.stride(r.c.Timed()))
			units = append(units, unit)
			underWay[planned] = f
			f.searching = true
			planned++
		}
		return units
	}
	return campaign.Roll(ctx, r.c, runSearch, plan(), func(i int, unit searching, found searched) ([]searching, error) {
		f := underWay[i]
		delete(underWay, i)
		f.found, f.cpu, f.searching, f.ended = found, f.cpu+found.CPU, false, found.Used < unit.Evaluations
		if found.Crash != "" && len(f.crashes) < mostCrashes {
			f.crashes = append(f.crashes, found.Crash)
		}
		if found.Problem != "" {
			r.c.Skip("the search of "+f.path, found.Problem)
		}
		if found.Abandoned > 0 {
			r.c.SkipMany("a pipeline for "+f.path, "it took too much time or memory", found.Abandoned)
		}
		r.showSearch()
		return plan(), nil
	})
}

// mostCrashes is how many of one file's are looked into.
const mostCrashes = 3

// choose returns the files to search next, beside so many. Under a time limit, once each has had a turn, those are the ones with most to gain.
func (r *run) choose(underWay int) []*file {
	open := slices.DeleteFunc(slices.Clone(r.files), func(f *file) bool { return f.searching || f.ended || f.found.Used >= r.Budget })
	slices.SortStableFunc(open, func(a, b *file) int { return cmp.Compare(b.baseline.cost, a.baseline.cost) }) // so that no core waits long at the end
	if !r.c.Timed() || len(open) == 0 || open[0].found.Used == 0 {
		return open
	}
	room := min(len(open), max(0, 2*r.c.Width()-underWay))
	slices.SortStableFunc(open, func(a, b *file) int { return cmp.Compare(b.promise(), a.promise()) })
	return open[:room]
}

// promise is in proportion to the gain of one more second. Savings grow about as the logarithm
// of the time spent, and a file that has saved nothing yet may still save a few per cent.
func (f *file) promise() float64 {
	return (float64(f.found.Saved) + 0.03*float64(f.baseline.cost)) / f.cpu.Seconds()
}

// stride returns the evaluations up to the next checkpoint. It grows with the history, which each unit replays.
func (f *file) stride(timed bool) int {
	const first, usual, slice = 10, 30, 2 * time.Second
	switch used := f.found.Used; {
	case used == 0:
		return first
	case timed:
		return max(2, used/8, int(float64(used)*slice.Seconds()/f.cpu.Seconds()))
	default:
		return max(usual, used/2)
	}
}

func (r *run) showSearch() {
	var used, saved, total int
	for _, f := range r.files {
		used += f.found.Used
		saved += f.found.Saved
		total += f.baseline.cost
	}
	r.c.Show(float64(used)/float64(r.Budget*len(r.files)), fmt.Sprintf("%d evaluations, %.1f%% saved", used, 100*float64(saved)/float64(total)))
}
