package fuzz

// This file fills batches with mutants, on several goroutines if the engine asks for that.

import (
	"math/rand/v2"
	"sync"

	"github.com/irsift/irsift/internal/kernel/testcase"
)

// The limits of a batch. They are multiplied by the engine's scale.
const (
	maxBatchWork    = 1 << 19   // keeps feedback fresh when cases are slow
	maxRequestBytes = 192 << 10 // a batch that outgrows the cache is slower
	maxReplyBytes   = 1 << 20
)

// A generator fills batches ahead, on a goroutine of its own, since one core cannot keep up with a GPU.
type generator struct {
	mutator *testcase.Mutator
	random  *rand.Rand
	asked   int // cases, of which the batch may have room for fewer
	batch   batch
	working sync.WaitGroup
}

// nextBatch fills in the batch, or returns false if the stream of batches is to pause or end.
func (f *fuzzer) nextBatch(next *batch) bool {
	if f.mustTriage() || len(f.lost) > 0 || len(f.busy) == 0 && f.done() {
		return false
	}
	defer stopwatch(&f.result.Times.Generation)()
	// What is generated ahead cannot learn from the feedback that comes meanwhile, and most of that comes early.
	engine := f.settings.Engine
	wanted := func() int { return min(engine.Generators, f.generated/(2*engine.BatchSize)) }
	for len(f.busy) < wanted() && len(f.corpus.queue) == 0 && !f.done() {
		f.startGenerator()
	}
	if len(f.busy) == 0 {
		next.Begin(f.Kernel, 0, f.batchLimit(), f.Seen)
		f.fill(next, &f.corpus, min(f.batchSize, f.Cases-f.generated))
		f.generated += next.Len()
		return true
	}
	g := f.busy[0]
	g.working.Wait()
	f.busy = f.busy[1:]
	f.idle = append(f.idle, g)
	f.generated -= g.asked - g.batch.Len()
	*next, g.batch = g.batch, *next // a swap keeps the memory of both
	return true
}

func (f *fuzzer) startGenerator() {
	if len(f.idle) == 0 {
		mutator := testcase.New(f.Contract, f.random.Uint64())
		mutator.KeepShape = f.settings.KeepShape
		random := rand.New(rand.NewPCG(f.random.Uint64(), 1))
		f.idle = append(f.idle, &generator{mutator: mutator, random: random})
	}
	g := f.idle[0]
	f.idle = f.idle[1:]
	f.busy = append(f.busy, g)

	snapshot := f.corpus // a shallow copy is enough, since parents are only ever appended
	snapshot.mutator = g.mutator
	snapshot.random = g.random
	g.asked = min(f.batchSize, f.Cases-f.generated)
	f.generated += g.asked
	g.batch.Begin(f.Kernel, 0, f.batchLimit(), f.Seen)
	g.working.Go(func() { f.fill(&g.batch, &snapshot, g.asked) })
}

// fill adds up to most cases. It reads nothing of the fuzzer that changes, so generators can call it.
func (f *fuzzer) fill(b *batch, from *corpus, most int) {
	scale := f.settings.Engine.Scale
	var cost uint64
	for b.Len() < most && cost < maxBatchWork*scale {
		c := from.next()
		b.add(f.Contract, input{Case: c, schedule: from.random.Uint32()})
		cost += c.Cost(f.Contract)
		if len(b.Request()) >= maxRequestBytes*int(scale) || b.ReportBytes() >= maxReplyBytes*int(scale) {
			break
		}
	}
}
