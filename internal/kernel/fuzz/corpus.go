package fuzz

// This file is the power schedule: which case to mutate next, and how costly a mutant may be.

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A corpus chooses the cases to run: first those in its queue, then mutants of its parents.
type corpus struct {
	mutator   *testcase.Mutator
	random    *rand.Rand
	noMutate  bool
	canonical *testcase.Case
	queue     []*testcase.Case
	parents   []parent
	weights   []float64 // of the parents, cumulative
	cheap     float64   // the cost up to which every case is run
	maxWork   uint64    // the work of the slowest parent
}

type parent struct {
	*testcase.Case
	hints []testcase.Hint
}

func newCorpus(mutator *testcase.Mutator, random *rand.Rand, canonical *testcase.Case) corpus {
	cheap := max(4096, 2*float64(canonical.Cost(mutator.Contract)))
	return corpus{mutator: mutator, random: random, canonical: canonical, cheap: cheap}
}

// load takes in the plan's cases, and returns why any seeds were left out.
func (c *corpus) load(plan Plan) (rejected []error) {
	for _, entry := range plan.Corpus {
		if tc, err := c.mutator.Decode(entry.Case); err == nil {
			c.add(tc, entry)
		}
	}
	if len(c.parents) == 0 {
		c.queue = append([]*testcase.Case{c.canonical}, c.extremes()...)
		c.add(c.canonical, Entry{Work: uint64(c.cheap)})
	}
	for _, seed := range plan.Seeds {
		if tc, err := c.mutator.Decode(seed); err == nil {
			c.queue = append(c.queue, tc)
		} else {
			rejected = append(rejected, err)
		}
	}
	return rejected
}

// extremes returns the cases in which all the bounded integers, or one, are at
// their greatest. Mutation seldom affords them, and they are where indices overflow.
func (c *corpus) extremes() (cases []*testcase.Case) {
	if c.noMutate {
		return nil
	}
	var sizes []int
	for _, slot := range c.mutator.Slots {
		if slot.Buffer == nil && slot.Type.IsInteger() && !c.mutator.Vars[slot.Var].Assumed {
			sizes = append(sizes, slot.Var)
		}
	}
	maximise := func(vars ...int) {
		extreme := c.mutator.With(c.canonical, func(values []int64) {
			for _, v := range vars {
				values[v] = math.MaxInt64
			}
		})
		if extreme != nil {
			cases = append(cases, extreme)
		}
	}
	const most = 8
	for _, v := range sizes[:min(len(sizes), most)] {
		maximise(v)
	}
	if len(sizes) > 1 {
		maximise(sizes...)
	}
	return cases
}

// add makes a case a parent. Its weight gives each parent about the same time.
func (c *corpus) add(tc *testcase.Case, entry Entry) {
	weight := 1 / math.Max(c.cheap/4, float64(entry.Work))
	c.weights = append(c.weights, c.totalWeight()+weight)
	c.parents = append(c.parents, parent{Case: tc, hints: entry.Hints})
	c.maxWork = max(c.maxWork, entry.Work)
}

func (c *corpus) totalWeight() float64 {
	if len(c.weights) == 0 {
		return 0
	}
	return c.weights[len(c.weights)-1]
}

func (c *corpus) pickParent() parent {
	if c.random.IntN(8) == 0 { // the newest are the most likely to lead somewhere
		age := c.random.IntN(min(4, len(c.parents)))
		return c.parents[len(c.parents)-1-age]
	}
	return c.parents[sort.SearchFloat64s(c.weights, c.random.Float64()*c.totalWeight())]
}

// affordable lets a case of ten times the cost run a tenth as often.
func (c *corpus) affordable(cost uint64) bool { return c.random.Float64()*float64(cost) <= c.cheap }

func (c *corpus) next() *testcase.Case {
	if len(c.queue) > 0 {
		tc := c.queue[0]
		c.queue = c.queue[1:]
		return tc
	}
	const tries = 64
	for try := 0; try < tries && !c.noMutate; try++ {
		from := c.pickParent()
		other := c.pickParent()
		if mutant := c.mutator.Mutate(from.Case, other.Case, from.hints, c.affordable); mutant != nil {
			return mutant
		}
	}
	return c.canonical
}
