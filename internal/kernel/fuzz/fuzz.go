// Package fuzz is the feedback loop of one unit of work: it mutates a corpus, keeps
// the cases that do something new, and works each new failure up into a bug.
package fuzz

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/mutate"
)

// A Subject is a kernel, under its contract, on a device.
type Subject struct {
	*manifest.Contract
	Device device.Device
}

// Settings stay the same throughout a campaign.
type Settings struct {
	Engine    Engine `json:"engine"`
	NoMutate  bool   `json:"no_mutate"`
	KeepShape bool   `json:"keep_shape"`
	// Patience is the loop iterations, with no thread finishing, that make a hang.
	Patience uint64 `json:"patience"`
}

// An Entry is a case of the corpus.
type Entry struct {
	Case  []byte        `json:"case"`
	Work  uint64        `json:"work"`
	Hints []mutate.Hint `json:"hints,omitempty"`
}

// A Discovery is a case that had features not seen before.
type Discovery struct {
	Entry
	Features []uint32 `json:"features"`
}

// A Plan is one unit's share of a campaign.
type Plan struct {
	Seed   uint64
	Cases  int    // the most to run
	Work   uint64 // after which to stop sooner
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
	Discoveries []Discovery `json:"discoveries,omitempty"`
	Bugs        []Bug       `json:"bugs,omitempty"`
	Slow        []string    `json:"slow,omitempty"`
	// Reached has the edges that failing cases took, which the corpus does not show.
	Reached []int `json:"reached,omitempty"`
	// Undecided counts, by reason, the cases that could not be judged.
	Undecided map[string]int `json:"undecided,omitempty"`
	Sampled   int            `json:"sampled,omitempty"`
	// Unwritten has the out buffers that some case left partly unwritten.
	Unwritten []string `json:"unwritten,omitempty"`
}

type fuzzer struct {
	*Judge
	Plan
	pool      pool
	engine    Engine
	random    *rand.Rand
	batchSize int
	made      int
	work      uint64
	later     []trial // to judge on their own, once the device is idle
	reached   []bool
	result    Result
}

// Run carries out a plan. reference may be nil.
func Run(ctx context.Context, subject Subject, reference *Subject, settings Settings, plan Plan) (Result, error) {
	canonical, err := mutate.Canonical(subject.Contract)
	if err != nil {
		return Result{}, err
	}
	f := &fuzzer{
		Judge: NewJudge(subject, reference, settings.Patience, plan.Seed), Plan: plan, engine: settings.Engine, random: rand.New(rand.NewPCG(plan.Seed, 1)),
		batchSize: 1, reached: make([]bool, subject.Kernel.Edges), result: Result{Undecided: map[string]int{}},
	}
	f.pool = pool{mutator: f.mutator, random: f.random, noMutate: settings.NoMutate, canonical: canonical, cheap: max(4096, 2*float64(canonical.Cost(subject.Contract)))}
	f.mutator.KeepShape = settings.KeepShape
	f.Seen = append(slices.Clone(plan.Seen), make([]uint32, subject.Kernel.Features-len(plan.Seen))...)
	f.Known, f.Slow = slices.Clone(plan.Known), slices.Clone(plan.Slow)
	for _, reason := range f.pool.load(plan) {
		f.result.Undecided["a file of the corpus folder was left out: "+reason.Error()]++
	}
	for err == nil && !f.done() {
		if err = f.engine.pump(ctx, f.Device, f.fill, f.credit); err == nil {
			err = f.judgeLater(ctx)
		}
	}
	for edge, reached := range f.reached {
		if reached && f.Seen[edge] == 0 {
			f.result.Reached = append(f.result.Reached, edge)
		}
	}
	return f.result, err
}

func (f *fuzzer) done() bool { return f.made >= f.Cases || f.work >= f.Work && len(f.pool.queue) == 0 }

const (
	batchWork  = 1 << 19  // keeps feedback fresh when cases are slow
	batchBytes = 96 << 10 // a batch that outgrows the cache is slower
	maxLater   = 64
)

func (f *fuzzer) fill(flight *flight) bool {
	if f.done() || len(f.later) >= maxLater {
		return false
	}
	flight.Begin(f.Kernel, 0, f.screeningPatience(), f.Seen)
	for cost := uint64(0); flight.Len() < f.batchSize && f.made < f.Cases && cost < batchWork && len(flight.Request()) < batchBytes; f.made++ {
		t := trial{f.pool.next(), f.random.Uint32()}
		t.Launch(f.Contract, t.schedule, &f.launch)
		flight.Add(&f.launch)
		flight.cases, cost = append(flight.cases, t), cost+t.Cost(f.Contract)
	}
	return true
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

// slowReason is why a case with such a loop is undecided.
const slowReason = "a thread runs for long; bound the sizes, or raise --timeout"

func (f *fuzzer) knownSlow(key string) bool {
	return len(slices.DeleteFunc(slices.Clone(f.Slow), func(other string) bool { return other != key })) >= slowEnough
}

func (f *fuzzer) credit(flight *flight) error {
	f.result.Cases += flight.Len()
	if flight.failed {
		f.later, f.work, f.batchSize = append(f.later, flight.cases...), f.work+batchWork, 1
		return nil
	}
	f.result.Sampled += flight.Sampled
	work := flight.Work + uint64(len(flight.Request()))/64 + 64*uint64(flight.Len()+len(flight.Reports))
	f.work += work + f.engine.batchOverhead()
	f.batchSize = int(max(1, min(uint64(f.engine.BatchSize), 4*uint64(f.batchSize), batchWork*uint64(flight.Len())/work)))
	if f.compares() { // outputs cost several runs to compare, so only some cases are
		for i := f.random.IntN(16); i < flight.Len(); i += 16 {
			f.later = append(f.later, flight.cases[i])
		}
	}
	for i := range flight.Reports {
		f.creditCase(flight.cases[flight.Reports[i].Index], &flight.Reports[i])
	}
	return nil
}

func (f *fuzzer) creditCase(t trial, report *device.Report) {
	for edge := range f.reached {
		f.reached[edge] = f.reached[edge] || report.Features[edge] != 0
	}
	fault := worstOf(report)
	if reason := undecidedReasons[fault.Kind]; reason != "" {
		f.result.Undecided[reason]++
		return
	}
	if fault.Kind == device.Hang && f.knownSlow(Key(f.Contract, fault)) {
		f.result.Undecided[slowReason]++
		return
	}
	isNew := report.Fault.Kind == device.NoFault && Merge(f.Seen, report.Features)
	if isNew {
		entry := Entry{Case: t.Encode(f.Contract), Work: report.Work, Hints: f.hints(report)}
		f.pool.adopt(t.Case, entry)
		f.result.Discoveries = append(f.result.Discoveries, Discovery{entry, report.Features})
	}
	if isNew || fault.Kind != device.NoFault && !slices.Contains(f.Known, Key(f.Contract, fault)) {
		f.later = append(f.later, t)
	}
}

// Merge adds features to those seen, and reports whether any was new.
func Merge(seen, features []uint32) (isNew bool) {
	for i, classes := range features {
		isNew = isNew || classes&^seen[i] != 0
		seen[i] |= classes
	}
	return isNew
}

func (f *fuzzer) hints(report *device.Report) (hints []mutate.Hint) {
	const most = 48
	for i, operands := range report.Comparisons {
		t := f.Kernel.Comparisons[i]
		if hint := (mutate.Hint{Operands: operands, Size: t.Size, Float: t.Kind == abi.Float}); operands[0] != operands[1] && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	f.random.Shuffle(len(hints), func(i, j int) { hints[i], hints[j] = hints[j], hints[i] })
	return hints[:min(most, len(hints))]
}

// judgeLater makes the thorough checks on the cases put aside for them.
func (f *fuzzer) judgeLater(ctx context.Context) error {
	trials, before := f.later, f.spent
	f.later = nil
	for _, t := range trials {
		v, err := f.verdict(ctx, t, f.patience/screening)
		if err != nil {
			return err
		}
		for _, name := range v.unwritten {
			if !slices.Contains(f.result.Unwritten, name) {
				f.result.Unwritten = append(f.result.Unwritten, name)
			}
		}
		if v.unrivalled {
			f.result.Undecided["the reference fails on the case, so outputs were not compared"]++
		}
		key := Key(f.Contract, v.Fault)
		if v.Fault.Kind == device.NoFault || undecidedReasons[v.Fault.Kind] != "" || slices.Contains(f.Known, key) || f.knownSlow(key) {
			continue
		}
		bug, err := f.workUp(ctx, t, key)
		if err != nil {
			return err
		}
		if bug.Fault.Kind == device.NoFault {
			f.Slow, f.result.Slow = append(f.Slow, key), append(f.result.Slow, key)
			f.result.Undecided[slowReason]++
		} else {
			f.Known, f.result.Bugs = append(f.Known, key), append(f.result.Bugs, bug)
		}
	}
	f.work += f.spent - before
	return nil
}
