package launcher

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/stats"
)

// This file chooses the cases to run. Most mutants fail one of the launcher's checks, so a rejected one is repaired,
// a comparison at a time, for as long as that gets it further.

// An Entry is a case that had new features.
type Entry struct {
	Case      *testcase.Case  `json:"-"`
	Ending    host.Ending     `json:"ending"`
	Work      uint64          `json:"work"`
	HostEdges int             `json:"host_edges"`
	Hints     []testcase.Hint `json:"hints,omitempty"`
	// Templates names those of the kernels that it launched.
	Templates string `json:"templates,omitempty"`
}

// A repair is a case that did not finish, and how much more to try on it.
type repair struct {
	Entry
	culprit *manifest.Buffer // the tensor that a kernel failed on, if that was why
	tries   int
}

// An attempt is a case to run, and the repair that it is a step of, if any.
type attempt struct {
	Input
	from      *repair
	isExtreme bool
	// isDry is set if its kernels are skipped, which searches the host's branches many times faster.
	isDry bool
}

type corpus struct {
	mutator   *testcase.CallMutator
	random    *rand.Rand
	canonical *testcase.Case
	queue     []*testcase.Case
	passed    []Entry
	groups    [][]Entry // of those, by their templates
	others    []Entry
	cheapest  uint64 // the least cost of a case that has passed
	// These have the latest last.
	repairs, dryRepairs []*repair
}

// cheapWork is the cost up to which every mutant is run.
const cheapWork = 1 << 13

func (c *corpus) add(entry Entry) {
	if entry.Ending != host.CallFinished {
		c.others = append(c.others, entry)
		return
	}
	if cost := c.mutator.CallCost(entry.Case); len(c.passed) == 0 || cost < c.cheapest {
		c.cheapest = cost
	}
	c.passed = append(c.passed, entry)
	i := slices.IndexFunc(c.groups, func(group []Entry) bool { return group[0].Templates == entry.Templates })
	if i < 0 {
		i = len(c.groups)
		c.groups = append(c.groups, nil)
	}
	c.groups[i] = append(c.groups[i], entry)
}

// pickParent takes the cheaper of two that have passed, or the further of two that have not.
func (c *corpus) pickParent() Entry {
	r := c.random
	switch {
	case len(c.passed) > 0 && (len(c.others) == 0 || r.IntN(16) > 0):
		from := stats.Pick(r, c.groups) // so that a kernel that is hard to reach gets its share
		if r.IntN(4) == 0 {             // the newest are the most likely to lead somewhere
			from = c.passed[max(0, len(c.passed)-4):]
		}
		a, b := stats.Pick(r, from), stats.Pick(r, from)
		if a.Work > max(b.Work, cheapWork) {
			return b
		}
		return a
	case len(c.others) > 0:
		a, b := stats.Pick(r, c.others), stats.Pick(r, c.others)
		if a.HostEdges < b.HostEdges {
			return b
		}
		return a
	}
	return Entry{Case: c.canonical}
}

// affordable lets a case of ten times the cost run a tenth as often. A launcher may accept only large ones.
func (c *corpus) affordable(cost uint64) bool {
	return len(c.passed) == 0 || c.random.Float64()*float64(cost) <= float64(max(cheapWork, 2*c.cheapest))
}

func (c *corpus) attemptOf(tc *testcase.Case) attempt {
	return attempt{Input: Input{Case: tc, Schedule: c.random.Uint32()}}
}

func (c *corpus) repairsFor(isDry bool) *[]*repair {
	if isDry {
		return &c.dryRepairs
	}
	return &c.repairs
}

func (c *corpus) enqueue(tc *testcase.Case) { c.queue = append(slices.Clip(c.queue), tc) }

func (c *corpus) next(isDry bool) attempt {
	tc, from := c.nextCase(isDry)
	next := c.attemptOf(tc)
	next.from = from
	next.isDry = isDry
	return next
}

func (c *corpus) nextCase(isDry bool) (tc *testcase.Case, from *repair) {
	if len(c.queue) > 0 && !isDry {
		tc = c.queue[0]
		c.queue = c.queue[1:]
		return tc, nil
	}
	affordable := c.affordable
	if isDry {
		affordable = func(cost uint64) bool { return c.affordable(cost / 16) }
	}
	for repairs := c.repairsFor(isDry); len(*repairs) > 0 && c.random.IntN(4) > 0; {
		from = (*repairs)[len(*repairs)-1]
		*repairs = (*repairs)[:len(*repairs)-1]
		if tc = c.step(from, affordable); tc != nil {
			return tc, from
		}
	}
	const tries = 64
	for range tries {
		parent := c.pickParent()
		if tc = c.mutator.MutateCall(parent.Case, c.pickParent().Case, parent.Hints, affordable); tc != nil {
			return tc, nil
		}
	}
	return c.canonical, nil
}

func (c *corpus) step(from *repair, affordable func(cost uint64) bool) (tc *testcase.Case) {
	for range 3 {
		if from.culprit != nil {
			tc = c.mutator.Refit(from.Case, from.culprit)
		} else {
			tc = c.mutator.Appease(from.Case, from.Hints)
		}
		if tc == nil {
			continue
		}
		if cost := c.mutator.CallCost(tc); cost <= 2*c.mutator.CallCost(from.Case) || affordable(cost/8) {
			return tc
		}
	}
	return nil
}

// extreme returns a case that has passed, with one of its sizes made huge.
func (c *corpus) extreme() (next attempt, exists bool) {
	if len(c.passed) == 0 {
		return next, false
	}
	tc := c.mutator.Extreme(stats.Pick(c.random, c.passed).Case)
	next = c.attemptOf(tc)
	next.isExtreme = true
	return next, tc != nil
}

// mayRepair takes an attempt that was rejected, or has failed on a tensor.
func (c *corpus) mayRepair(tried attempt, entry Entry, culprit *manifest.Buffer, hasNewFeatures bool) {
	const firstTries, mostTries, mostRepairs = 5, 24, 64
	repairs := c.repairsFor(tried.isDry)
	next := &repair{Entry: entry, culprit: culprit, tries: firstTries}
	switch from := tried.from; {
	case tried.isExtreme || len(*repairs) >= mostRepairs:
		return
	case hasNewFeatures:
		next.tries = mostTries
	case from == nil:
		if len(c.passed) > 0 && c.random.IntN(8) > 0 {
			return
		}
	case culprit != nil && culprit != from.culprit || from.culprit == nil && entry.HostEdges > from.HostEdges:
		next.tries = min(mostTries, from.tries+2)
		if from.culprit != nil { // two tensors could take turns for ever
			next.tries = from.tries - 1
		}
	case from.culprit != nil && culprit == nil || entry.HostEdges == from.HostEdges || c.random.IntN(4) == 0:
		next.tries = from.tries - 1 // a later check may throw with fewer edges
	default:
		next = &repair{Entry: from.Entry, culprit: from.culprit, tries: from.tries - 1}
	}
	if next.tries > 0 {
		*repairs = append(*repairs, next)
	}
}
