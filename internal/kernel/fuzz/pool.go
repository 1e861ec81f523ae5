package fuzz

import (
	"math"
	"math/rand/v2"
	"sort"

	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A pool chooses the cases to run: first those that it is given, then mutants of its parents.
type pool struct {
	mutator   *testcase.Mutator
	random    *rand.Rand
	noMutate  bool
	canonical *testcase.Case
	queue     []*testcase.Case
	parents   []parent
	weights   []float64 // cumulative
	cheap     float64   // the cost up to which every case is run
	longest   uint64    // the work of the slowest parent
}

type parent struct {
	*testcase.Case
	hints []testcase.Hint
}

func newPool(mutator *testcase.Mutator, random *rand.Rand, canonical *testcase.Case) pool {
	cheap := max(4096, 2*float64(canonical.Cost(mutator.Contract)))
	return pool{mutator: mutator, random: random, canonical: canonical, cheap: cheap}
}

// load takes in the plan's cases, and returns why any seeds were left out.
func (p *pool) load(plan Plan) (rejected []error) {
	for _, entry := range plan.Corpus {
		if c, err := p.mutator.Decode(entry.Case); err == nil {
			p.adopt(c, entry)
		}
	}
	if len(p.parents) == 0 {
		p.queue = append([]*testcase.Case{p.canonical}, p.extremes()...)
		p.adopt(p.canonical, Entry{Work: uint64(p.cheap)})
	}
	for _, seed := range plan.Seeds {
		if c, err := p.mutator.Decode(seed); err == nil {
			p.queue = append(p.queue, c)
		} else {
			rejected = append(rejected, err)
		}
	}
	return rejected
}

// extremes returns the cases in which all the bounded integers, or one, are at
// their greatest. Mutation seldom affords them, and they are where indices overflow.
func (p *pool) extremes() (cases []*testcase.Case) {
	var sizes []int
	for _, slot := range p.mutator.Slots {
		if slot.Buffer == nil && slot.Type.IsInteger() && !p.mutator.Vars[slot.Var].Assumed && !p.noMutate {
			sizes = append(sizes, slot.Var)
		}
	}
	const most = 8
	for chosen := range min(len(sizes), most) + min(len(sizes), 2)/2 {
		c := p.mutator.With(p.canonical, func(values []int64) {
			for i, v := range sizes {
				if i == chosen || chosen == min(len(sizes), most) {
					values[v] = math.MaxInt64
				}
			}
		})
		if c != nil {
			cases = append(cases, c)
		}
	}
	return cases
}

// adopt makes a case a parent. Its weight gives each parent about the same time.
func (p *pool) adopt(c *testcase.Case, entry Entry) {
	total := 0.0
	if len(p.weights) > 0 {
		total = p.weights[len(p.weights)-1]
	}
	p.longest = max(p.longest, entry.Work)
	p.parents, p.weights = append(p.parents, parent{c, entry.Hints}), append(p.weights, total+1/math.Max(p.cheap/4, float64(entry.Work)))
}

func (p *pool) pickParent() parent {
	if p.random.IntN(8) == 0 { // the newest are the most likely to lead somewhere
		return p.parents[len(p.parents)-1-p.random.IntN(min(4, len(p.parents)))]
	}
	return p.parents[sort.SearchFloat64s(p.weights, p.random.Float64()*p.weights[len(p.weights)-1])]
}

// affordable lets a case of ten times the cost run a tenth as often.
func (p *pool) affordable(cost uint64) bool { return p.random.Float64()*float64(cost) <= p.cheap }

func (p *pool) next() *testcase.Case {
	if len(p.queue) > 0 {
		c := p.queue[0]
		p.queue = p.queue[1:]
		return c
	}
	const tries = 64
	for try := 0; try < tries && !p.noMutate; try++ {
		from := p.pickParent()
		if c := p.mutator.Mutate(from.Case, p.pickParent().Case, from.hints, p.affordable); c != nil {
			return c
		}
	}
	return p.canonical
}
