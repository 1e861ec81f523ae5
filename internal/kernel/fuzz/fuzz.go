// Package fuzz is the feedback loop of one unit of work: it mutates a corpus, keeps
// the cases that do something new, and works each new failure up into a bug.
package fuzz

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A Subject is a kernel, under its contract, on a device.
type Subject struct {
	*manifest.Contract
	Device device.Device
	// GPU, if set, runs the stream of cases, and Device only judges those of interest.
	GPU device.Device
}

// Settings stay the same throughout a campaign.
type Settings struct {
	Engine    Engine `json:"engine"`
	NoMutate  bool   `json:"no_mutate"`
	KeepShape bool   `json:"keep_shape"`
	// IgnoreSIMT keeps no case for the sake of how its warps access memory.
	IgnoreSIMT bool `json:"ignore_simt"`
	// IterationLimit is the loop iterations, with no thread finishing, that make a hang.
	IterationLimit uint64 `json:"patience"`
}

// An Entry is a case of the corpus.
type Entry struct {
	Case  []byte          `json:"case"`
	Work  uint64          `json:"work"`
	Hints []testcase.Hint `json:"hints,omitempty"`
}

// A Discovery is a case that had features not seen before.
type Discovery struct {
	Entry
	Features []uint32 `json:"features"`
	After    int      `json:"-"` // the cases credited by then
}

// A Plan is one unit's share of a campaign.
type Plan struct {
	Seed   uint64
	Cases  int           // the most to run
	Work   uint64        // after which to stop sooner
	Time   time.Duration // likewise, unless it is zero
	Corpus []Entry
	Seeds  [][]byte // stored cases to run first
	Seen   []uint32
	// Known has the keys of the bugs found so far, and Slow those of loops that
	// seemed to hang and did not, once for each time.
	Known, Slow []string
}

// A Result is what a unit found.
type Result struct {
	Cases       int         `json:"cases"`
	Finished    int         `json:"finished"` // the cases that ran to their end
	Discoveries []Discovery `json:"discoveries,omitempty"`
	Bugs        []Bug       `json:"bugs,omitempty"`
	Slow        []string    `json:"slow,omitempty"`
	// Reached has the edges that only such finished cases took as the corpus does not keep.
	Reached []int `json:"reached,omitempty"`
	// Undecided counts, by reason, the cases that could not be judged.
	Undecided map[string]int `json:"undecided,omitempty"`
	// LeftOut counts, by reason, the seeds that did not run.
	LeftOut map[string]int `json:"left_out,omitempty"`
	Sampled int            `json:"sampled,omitempty"`
	// Unwritten has the out buffers that some case left partly unwritten.
	Unwritten []string `json:"unwritten,omitempty"`
	// Uncompared has the outputs that were too large to compare in some case.
	Uncompared []string                   `json:"uncompared,omitempty"`
	Plain      map[device.PlainReason]int `json:"plain,omitempty"`
	Compared   Comparison                 `json:"compared,omitzero"`
	Times      Times                      `json:"-"`
}

// Times are what each part of the loop took. Parts may overlap.
type Times struct{ Generation, Transfer, Execution, Feedback time.Duration }

func stopwatch(total *time.Duration) (stop func()) {
	start := time.Now()
	return func() { *total += time.Since(start) }
}

type fuzzer struct {
	*Oracle
	Plan
	pool       pool
	settings   Settings
	stream     device.Device
	random     *rand.Rand
	began      time.Time
	batchSize  int
	made       int
	work       uint64
	busy, idle []*maker
	lost       []trial        // in batches that failed
	later      []deferred     // to judge on their own, once the device is idle
	suspected  map[string]int // how many have been put there, by the key of their fault
	reached    []bool
	result     Result
}

// Run carries out a plan. reference may be nil.
func Run(ctx context.Context, subject Subject, reference *Subject, settings Settings, plan Plan) (Result, error) {
	canonical, err := testcase.Canonical(subject.Contract)
	if err != nil {
		return Result{}, err
	}
	f := &fuzzer{
		Oracle: NewOracle(subject, reference, settings.IterationLimit, plan.Seed), Plan: plan, settings: settings, random: rand.New(rand.NewPCG(plan.Seed, 1)),
		began: time.Now(), batchSize: 1, reached: make([]bool, subject.Kernel.Edges),
		stream: cmp.Or(subject.GPU, subject.Device), suspected: map[string]int{},
		result: Result{Undecided: map[string]int{}, LeftOut: map[string]int{}, Plain: map[device.PlainReason]int{}},
	}
	f.pool = newPool(f.mutator, f.random, canonical)
	f.pool.noMutate = settings.NoMutate
	f.mutator.KeepShape = settings.KeepShape
	f.Seen = append(slices.Clone(plan.Seen), make([]uint32, subject.Kernel.Features-len(plan.Seen))...)
	f.Known, f.Slow = slices.Clone(plan.Known), slices.Clone(plan.Slow)
	rejected := f.pool.load(plan)
	for _, reason := range rejected {
		f.result.LeftOut[reason.Error()]++
	}
	for err == nil && (len(f.busy) > 0 || !f.done()) {
		err = settings.Engine.pump(ctx, f.stream, f.fill, f.credit)
		if err == nil {
			err = f.retrace(ctx)
		}
		if err == nil {
			err = f.judgeLater(ctx)
		}
	}
	if left := min(len(f.pool.queue), len(plan.Seeds)-len(rejected)); left > 0 { // seeds come last in the queue
		f.result.LeftOut["--runs leaves no room for it"] = left
	}
	for edge, reached := range f.reached {
		if reached && f.Seen[edge] == 0 {
			f.result.Reached = append(f.result.Reached, edge)
		}
	}
	return f.result, err
}

func (f *fuzzer) done() bool {
	return f.made >= f.Cases || f.work >= f.Work && len(f.pool.queue) == 0 || f.Time > 0 && f.made > 0 && time.Since(f.began) > f.Time
}

// retrace runs each case of the failed batches alone. The innocent are credited as
// usual, and those that fail again are left for the judge.
func (f *fuzzer) retrace(ctx context.Context) error {
	alone := f.settings.Engine
	alone.Window = 1
	return alone.pump(ctx, f.stream, func(flight *flight) bool {
		if len(f.lost) == 0 {
			return false
		}
		flight.Begin(f.Kernel, 0, f.screeningPatience(), f.Seen)
		f.add(flight, f.lost[0])
		f.lost = f.lost[1:]
		return true
	}, func(flight *flight) error {
		if !flight.failed {
			return f.credit(flight)
		}
		f.result.Cases += 1
		f.work += batchWork
		f.result.Undecided[failedReason]++
		f.suspect(flight.cases[0], device.Fault{Kind: device.WorkerFailure})
		return nil
	})
}

// screeningPatience falls once a hang is known, or meeting it again would take all the time.
func (f *fuzzer) screeningPatience() uint64 {
	if slices.ContainsFunc(f.Known, isHang) {
		return min(f.patience/screening, 4*f.pool.longest)
	}
	return f.patience / screening
}

// slowEnough is how often a loop must turn out only slow before it is left alone.
const slowEnough = 3

// Why a case is undecided, besides what a device says.
const (
	slowReason     = "a thread runs for long; bound the sizes, or raise --timeout"
	failedReason   = "the case brings down the worker that runs it"
	fleetingReason = "a failure did not happen again"
)

func (f *fuzzer) knownSlow(key string) bool {
	return len(slices.DeleteFunc(slices.Clone(f.Slow), func(other string) bool { return other != key })) >= slowEnough
}
