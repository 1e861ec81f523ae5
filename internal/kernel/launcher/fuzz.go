package launcher

import (
	"context"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/prose"
)

// A Plan is what to fuzz from, and how much. Fuzzing changes none of it.
type Plan struct {
	Seed   uint64
	Cases  int
	Work   uint64 // in loop iterations
	Corpus []Entry
	Seeds  []*testcase.Case
	Seen   []host.Feature
	Known  Known
	// IdleDryCalls is how many calls without kernels there have been since the last discovery.
	IdleDryCalls int
}

// Known is what earlier triage has shown, by the keys of failures.
type Known struct {
	Settled map[string]bool // that it is a bug, or harmless
	Triages map[string]int
	Needs   map[string][]Need
}

// Clone returns a copy that can be changed.
func (k Known) Clone() Known {
	clone := Known{Settled: map[string]bool{}, Triages: map[string]int{}, Needs: map[string][]Need{}}
	maps.Copy(clone.Settled, k.Settled)
	maps.Copy(clone.Triages, k.Triages)
	maps.Copy(clone.Needs, k.Needs)
	return clone
}

// Add takes in a bug, and reports whether that shows anything new.
func (k Known) Add(bug Bug) bool {
	if !k.isNew(bug.Key, bug.Needs) {
		return false
	}
	k.Settled[bug.Key] = len(bug.Needs) == 0
	k.Needs[bug.Key] = slices.Concat(k.Needs[bug.Key], bug.Needs)
	return true
}

func (k Known) isNew(key string, needs []Need) bool {
	isUnknown := func(need Need) bool { return !slices.ContainsFunc(k.Needs[key], need.IsLike) }
	return !k.Settled[key] && (len(needs) == 0 || slices.ContainsFunc(needs, isUnknown))
}

// A Result is what fuzzing has found.
type Result struct {
	Cases     int            `json:"cases"`
	Passed    int            `json:"passed"`
	Rejected  int            `json:"rejected"`
	Sampled   int            `json:"sampled"`
	DryCalls  int            `json:"dry_calls"`
	Undecided map[string]int `json:"undecided"` // by reason
	// Launched counts the cases that passed, under the first instance that each launched of a template.
	Launched    map[int]int    `json:"launched"`
	Discoveries []Discovery    `json:"discoveries"`
	Bugs        []Bug          `json:"bugs"`
	Triages     map[string]int `json:"triages"`
	Lacks       []Lack         `json:"lacks"`
}

// A Discovery is a case with new features.
type Discovery struct {
	Entry
	Encoded  []byte         `json:"case"`
	Features []host.Feature `json:"features"`
}

// A Lack is a kernel that is not built yet, and a case that launches it.
type Lack struct {
	host.KernelName
	Case []byte `json:"case"`
}

type fuzzer struct {
	*caller
	Result
	corpus corpus
	known  Known
	// attempts counts the cases, and those that were put off for lack of a kernel.
	attempts int
	// These are parts of the caller's work.
	triageWork, extremeWork, dryWork uint64
}

// Fuzz runs the plan. The driver must have been told what that has seen.
func (l *Launcher) Fuzz(ctx context.Context, driver *Driver, plan Plan) (Result, error) {
	f := &fuzzer{caller: l.newCaller(driver, plan.Seed), known: plan.Known.Clone()}
	f.Result = Result{Undecided: map[string]int{}, Launched: map[int]int{}, Triages: map[string]int{}}
	f.corpus = corpus{mutator: f.mutator, random: rand.New(rand.NewPCG(plan.Seed, 1)), canonical: l.Canonical}
	f.corpus.queue = plan.Seeds
	for _, entry := range plan.Corpus {
		f.corpus.add(entry)
	}
	// Kernels are built between units, and until one is, every call that is accepted ends at its launch.
	isWaiting := func() bool { return len(f.Lacks) > 0 && len(f.corpus.passed) == 0 && f.Cases == f.Rejected }
	for f.Cases < plan.Cases && (f.work < plan.Work && !isWaiting() || f.attempts < len(plan.Seeds)) {
		if err := f.runDry(ctx, plan.IdleDryCalls); err != nil {
			return f.Result, err
		}
		attempts, calls := f.nextBatch(min(f.batchSize(), plan.Cases-f.Cases))
		outcomes, err := f.run(ctx, calls...)
		if err != nil {
			return f.Result, err
		}
		for i, outcome := range outcomes {
			if err := f.take(ctx, attempts[i], outcome); err != nil {
				return f.Result, err
			}
		}
	}
	return f.Result, nil
}

// Seeds returns the cases to start from.
func (l *Launcher) Seeds() []*testcase.Case {
	return testcase.NewCallMutator(l.Contract, 0).Seeds(l.Canonical)
}

// batchSize is large for cheap calls, to save switching between processes, and else small, to learn soon from each.
func (f *fuzzer) batchSize() int {
	const batchWork, least, most = 1 << 20, 32, 256
	if f.attempts == 0 {
		return least
	}
	return int(max(least, min(most, batchWork*uint64(f.attempts)/max(1, f.work))))
}

func newBatch(size int) ([]attempt, []host.Call) {
	return make([]attempt, 0, size), make([]host.Call, 0, size)
}

// runDry calls the launcher without its kernels, for a share of the time that those take. Such a call is no test case,
// but becomes one if it takes a new way through the host code.
func (f *fuzzer) runDry(ctx context.Context, idleCalls int) error {
	const size, cheapCall = 64, 4 * callWork
	share := uint64(4 + idleCalls/1024) // which dwindles once the host's code is explored
	for f.dryWork*share+uint64(f.attempts)*cheapCall < f.work {
		attempts, calls := newBatch(size)
		for range size {
			next := f.corpus.next(true)
			if call := f.encode(next.Input, host.SkipKernels); !isTooLarge(call) {
				attempts = append(attempts, next)
				calls = append(calls, call)
			}
		}
		before := f.work
		outcomes, err := f.run(ctx, calls...)
		if err != nil {
			return err
		}
		f.DryCalls += len(calls)
		f.dryWork += max(callWork, f.work-before)
		for i, outcome := range outcomes {
			f.takeDry(attempts[i], outcome)
		}
	}
	return nil
}

func (f *fuzzer) takeDry(tried attempt, outcome host.Outcome) {
	entry := f.mayDiscover(tried.Case, outcome)
	isNew := len(outcome.Features) > 0
	f.noteLack(tried.Case, outcome)
	switch {
	case outcome.Ending == host.CallRejected:
		f.corpus.mayRepair(tried, entry, nil, isNew)
	case isNew && outcome.Ending != host.CallLacksKernel:
		f.corpus.enqueue(tried.Case)
	}
}

// mayDiscover keeps a case if it has new features.
func (f *fuzzer) mayDiscover(tc *testcase.Case, outcome host.Outcome) Entry {
	entry := Entry{Case: tc, Ending: outcome.Ending, Work: outcome.Work, HostEdges: outcome.HostEdges}
	entry.Hints = hintsOf(outcome)
	if len(outcome.Features) > 0 {
		var names []string
		for _, number := range f.firstInstances(outcome) {
			names = append(names, f.driver.Kernels.At(number).Template().Name)
		}
		slices.Sort(names)
		entry.Templates = strings.Join(names, " ")
		f.corpus.add(entry)
		f.driver.seen = append(f.driver.seen, outcome.Features...)
		found := Discovery{Entry: entry, Encoded: tc.Encode(f.Contract), Features: outcome.Features}
		f.Discoveries = append(f.Discoveries, found)
	}
	return entry
}

func (f *fuzzer) nextBatch(size int) (attempts []attempt, calls []host.Call) {
	const extremeShare = 12
	attempts, calls = newBatch(size)
	add := func(next attempt) {
		if call := f.encode(next.Input, 0); !isTooLarge(call) || len(calls) == 0 && !next.isExtreme {
			attempts = append(attempts, next)
			calls = append(calls, call)
		}
	}
	if f.extremeWork*extremeShare < f.work {
		f.extremeWork += 16 * callWork // to make one
		if next, exists := f.corpus.extreme(); exists {
			add(next)
		}
	}
	for range size - len(calls) {
		add(f.corpus.next(false))
	}
	return attempts, calls
}

func hintsOf(outcome host.Outcome) []testcase.Hint {
	hints := make([]testcase.Hint, len(outcome.Comparisons))
	for i, operands := range outcome.Comparisons {
		hints[i] = testcase.Hint{Operands: [2]uint64{uint64(operands[0]), uint64(operands[1])}, Size: 8}
	}
	return hints
}

func (f *fuzzer) take(ctx context.Context, tried attempt, outcome host.Outcome) error {
	f.attempts++
	if outcome.Ending != host.CallLacksKernel {
		f.Cases++
	}
	v := f.judge(tried.Case, outcome)
	entry := f.mayDiscover(tried.Case, v.Outcome)
	isNew := len(v.Features) > 0
	if tried.isExtreme {
		f.extremeWork += v.Work
	}
	f.count(v)
	switch misfit := slices.IndexFunc(v.failures, Failure.mayBeMisfit); {
	case v.misplaced != nil:
		if moved := f.onHost(tried.Case, v.misplaced); moved != nil {
			f.corpus.enqueue(moved)
		}
	case v.Ending == host.CallRejected:
		f.corpus.mayRepair(tried, entry, nil, isNew)
	case misfit >= 0:
		f.corpus.mayRepair(tried, entry, v.failures[misfit].buffer, isNew)
	case v.hasPassed() && f.isWorthChecking(v):
		var err error
		if v, err = f.check(ctx, tried.Input); err != nil {
			return err
		}
	}
	if v.undecided != "" {
		f.Undecided[v.undecided]++
	}
	f.noteLack(tried.Case, v.Outcome)
	for _, failure := range v.failures {
		if err := f.mayTriage(ctx, tried.Input, failure); err != nil {
			return err
		}
	}
	return nil
}

func (c *caller) onHost(tc *testcase.Case, b *manifest.Buffer) *testcase.Case {
	return c.mutator.With(tc, func(values []int64) { values[b.OnHost] = 1 })
}

// isWorthChecking picks the cases that get the slow checks too.
func (f *fuzzer) isWorthChecking(v verdict) bool {
	period := 32
	if f.checksOutputs() {
		period = 3
	}
	return !v.WasSampled && (len(v.Features) > 0 || f.corpus.random.IntN(period) == 0)
}

func (f *fuzzer) count(v verdict) {
	if v.WasSampled {
		f.Sampled++
	}
	if v.Ending == host.CallRejected {
		f.Rejected++
	}
	if !v.hasPassed() {
		return
	}
	f.Passed++
	for _, number := range f.firstInstances(v.Outcome) {
		f.Launched[number]++
	}
}

// firstInstances returns the number of one kernel for each template that a call has launched.
func (f *fuzzer) firstInstances(outcome host.Outcome) (numbers []int) {
	var templates []abi.Template
	for _, number := range outcome.Kernels {
		if k := f.driver.Kernels.At(number); k != nil && !slices.Contains(templates, k.Template()) {
			templates = append(templates, k.Template())
			numbers = append(numbers, number)
		}
	}
	return numbers
}

func (f *fuzzer) noteLack(tc *testcase.Case, outcome host.Outcome) {
	isNoted := func(lack Lack) bool { return lack.KernelName == outcome.Lacked }
	if outcome.Ending == host.CallLacksKernel && !slices.ContainsFunc(f.Lacks, isNoted) {
		f.Lacks = append(f.Lacks, Lack{KernelName: outcome.Lacked, Case: tc.Encode(f.Contract)})
	}
}

// LastRejection says why the launcher rejects the case that has got the furthest, or returns "".
func (l *Launcher) LastRejection(ctx context.Context, driver *Driver, corpus []Entry) (string, error) {
	if len(corpus) == 0 {
		return "", nil
	}
	furthest := slices.MaxFunc(corpus, func(a, b Entry) int { return a.HostEdges - b.HostEdges })
	v, err := l.newCaller(driver, 0).check(ctx, Input{Case: furthest.Case})
	return prose.Headline(v.Rejection), err
}
