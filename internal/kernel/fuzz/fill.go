package fuzz

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/irsift/irsift/internal/kernel/testcase"
)

// These grow with the engine's breadth.
const (
	batchWork  = 1 << 19   // keeps feedback fresh when cases are slow
	batchBytes = 192 << 10 // a batch that outgrows the cache is slower
	replyBytes = 1 << 20
)

const maxLater = 64

// A maker makes batches ahead, on a goroutine of its own, since one core cannot keep up with a GPU.
type maker struct {
	mutator *testcase.Mutator
	random  *rand.Rand
	ordered int // cases, of which the batch may have room for fewer
	batch   flight
	working sync.WaitGroup
}

func (f *fuzzer) fill(next *flight) bool {
	mustJudge := len(f.later) >= maxLater || slices.ContainsFunc(f.later, func(d deferred) bool { return d.urgent })
	if mustJudge || len(f.lost) > 0 || len(f.busy) == 0 && f.done() {
		return false
	}
	defer stopwatch(&f.result.Times.Generation)()
	// What is made ahead cannot learn from the feedback that comes meanwhile, and most of that comes early.
	engine := f.settings.Engine
	for len(f.busy) < min(engine.Makers, f.made/(2*engine.BatchSize)) && len(f.pool.queue) == 0 && !f.done() {
		f.startMaker()
	}
	if len(f.busy) == 0 {
		next.Begin(f.Kernel, 0, f.screeningPatience(), f.Seen)
		f.addCases(next, &f.pool, min(f.batchSize, f.Cases-f.made))
		f.made += next.Len()
		return true
	}
	m := f.busy[0]
	m.working.Wait()
	f.busy, f.idle, f.made = f.busy[1:], append(f.idle, m), f.made-m.ordered+m.batch.Len()
	*next, m.batch = m.batch, *next // which keeps the memory of both
	return true
}

func (f *fuzzer) startMaker() {
	if len(f.idle) == 0 {
		m := &maker{mutator: testcase.New(f.Contract, f.random.Uint64()), random: rand.New(rand.NewPCG(f.random.Uint64(), 1))}
		m.mutator.KeepShape = f.settings.KeepShape
		f.idle = append(f.idle, m)
	}
	m, own := f.idle[0], f.pool // whose parents are only ever added to
	own.mutator = m.mutator
	own.random = m.random
	m.ordered = min(f.batchSize, f.Cases-f.made)
	f.idle = f.idle[1:]
	f.busy = append(f.busy, m)
	f.made += m.ordered
	m.batch.Begin(f.Kernel, 0, f.screeningPatience(), f.Seen)
	m.working.Go(func() { f.addCases(&m.batch, &own, m.ordered) })
}

// addCases reads nothing of the fuzzer that changes, so makers can call it.
func (f *fuzzer) addCases(batch *flight, from *pool, most int) {
	breadth := f.settings.Engine.Breadth
	for cost := uint64(0); batch.Len() < most && cost < batchWork*breadth; {
		t := trial{from.next(), from.random.Uint32()}
		f.add(batch, t)
		cost += t.Cost(f.Contract)
		if len(batch.Request()) >= batchBytes*int(breadth) || batch.ReportBytes() >= replyBytes*int(breadth) {
			break
		}
	}
}

func (f *fuzzer) add(batch *flight, t trial) {
	t.Launch(f.Contract, t.schedule, &batch.launch)
	batch.Add(&batch.launch)
	batch.cases = append(batch.cases, t)
}
