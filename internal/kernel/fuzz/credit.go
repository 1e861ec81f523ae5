package fuzz

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

func (f *fuzzer) credit(flight *flight) error {
	if flight.failed {
		f.lost = append(f.lost, flight.cases...)
		f.batchSize = 1
		return nil
	}
	result := &f.result
	engine := f.settings.Engine
	defer stopwatch(&result.Times.Feedback)()
	result.Cases += flight.Len()
	result.Sampled += flight.Sampled
	result.Finished += flight.Len() // until a report says otherwise
	result.Times.Transfer += flight.Transfer
	result.Times.Execution += flight.Execution
	for reason, count := range flight.Plain {
		result.Plain[reason] += count
		f.work += uint64(count) * engine.batchOverhead() * engine.Breadth // each has the whole GPU
	}
	work := flight.Work + uint64(len(flight.Request()))/64 + 64*uint64(flight.Len()+len(flight.Reports))
	f.work += work + engine.batchOverhead()
	f.batchSize = int(max(1, min(uint64(engine.BatchSize), 4*uint64(f.batchSize), batchWork*engine.Breadth*uint64(flight.Len())/work)))
	if f.compares() { // outputs cost several runs to compare, so only some cases are
		// On a GPU the gaps widen only gradually, so that a short campaign compares some too.
		gap := func(i int) int { return min(16*int(engine.Breadth), 16+(result.Cases-flight.Len()+i)/8) }
		for i := f.random.IntN(gap(0)); i < flight.Len(); i += gap(i) {
			f.later = append(f.later, deferred{trial: flight.cases[i]})
		}
	}
	for i := range flight.Reports {
		f.creditCase(flight.cases[flight.Reports[i].Index], &flight.Reports[i], result.Cases-flight.Len())
	}
	return nil
}

func (f *fuzzer) creditCase(t trial, report *device.Report, casesBefore int) {
	// A case that stops has entered blocks whose lines did not all run.
	if report.Fault.LetsFinish() {
		for edge := range f.reached {
			f.reached[edge] = f.reached[edge] || report.Features[edge] != 0
		}
	} else {
		f.result.Finished--
	}
	fault := worstOf(report)
	if reason := undecidedReasons[fault.Kind]; reason != "" {
		f.result.Undecided[reason]++
		if f.GPU != nil && (fault.Kind == device.TooMuchMemory || fault.Kind == device.TooMuchStack) {
			f.suspect(t, fault) // the CPU has room for more
		}
		return
	}
	if fault.Kind == device.Hang && f.knownSlow(Key(f.Contract, fault)) {
		f.result.Undecided[slowReason]++
		return
	}
	worthKeeping := !f.settings.IgnoreSIMT || f.addsBeyondSIMT(report.Features)
	if report.Fault.Kind == device.NoFault && Merge(f.Seen, report.Features) {
		entry := Entry{Case: t.Encode(f.Contract), Work: report.Work, Hints: f.hints(report)}
		if worthKeeping {
			f.pool.adopt(t.Case, entry)
		}
		f.result.Discoveries = append(f.result.Discoveries, Discovery{entry, report.Features, casesBefore + report.Index + 1})
		f.later = append(f.later, deferred{trial: t})
	} else if fault.Kind != device.NoFault {
		f.suspect(t, fault)
	}
}

// suspect puts a failing case aside for the judge. The judge may see another fault
// in it than a GPU does, so that this one is never known: then a few are enough.
func (f *fuzzer) suspect(t trial, fault device.Fault) {
	const most = 16
	if key := Key(f.Contract, fault); f.suspected[key] < most && !f.knows(fault) {
		f.suspected[key]++
		// The other kinds have been counted as undecided.
		failed := fault.Kind != device.WorkerFailure && undecidedReasons[fault.Kind] == ""
		f.later = append(f.later, deferred{trial: t, failed: failed, urgent: fault.Kind == device.Hang && f.GPU != nil})
	}
}

func (f *fuzzer) knows(fault device.Fault) bool {
	return slices.Contains(f.Known, Key(f.Contract, fault)) || slices.Contains(f.Known, f.scope(fault))
}

// A deferred case waits for the thorough checks.
type deferred struct {
	trial
	failed bool // in its batch
	// urgent is set for a hang on a GPU, where each further one costs a second until it is confirmed.
	urgent bool
}

// Merge adds features to those seen, and reports whether any was new.
func Merge(seen, features []uint32) (isNew bool) {
	for i, classes := range features {
		isNew = isNew || classes&^seen[i] != 0
		seen[i] |= classes
	}
	return isNew
}

// Union returns the names that are in either list, sorted.
func Union(a, b []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

func (f *fuzzer) addsBeyondSIMT(features []uint32) bool {
	comparisons := f.Kernel.Features - len(f.Kernel.Comparisons)
	for i, classes := range features {
		if (i < f.Kernel.Edges || i >= comparisons) && classes&^f.Seen[i] != 0 {
			return true
		}
	}
	return false
}

func hintsOf(kernel *abi.Kernel, comparisons [][2]uint64) (hints []testcase.Hint) {
	for i, operands := range comparisons {
		t := kernel.Comparisons[i]
		if hint := (testcase.Hint{Operands: operands, Size: t.Size, Float: t.Kind == abi.Float}); operands[0] != operands[1] && !slices.Contains(hints, hint) {
			hints = append(hints, hint)
		}
	}
	return hints
}

func (f *fuzzer) hints(report *device.Report) []testcase.Hint {
	const most = 48
	hints := hintsOf(f.Kernel, report.Comparisons)
	f.random.Shuffle(len(hints), func(i, j int) { hints[i], hints[j] = hints[j], hints[i] })
	return hints[:min(most, len(hints))]
}

// judgeLater makes the thorough checks on the cases put aside for them.
func (f *fuzzer) judgeLater(ctx context.Context) error {
	defer stopwatch(&f.result.Times.Feedback)()
	trials, before := f.later, f.spent
	f.later = nil
	for _, t := range trials {
		v, err := f.verdict(ctx, t.trial, f.patience/screening)
		if err == nil {
			err = f.act(ctx, t.trial, v)
		}
		if err != nil {
			return err
		} else if t.failed && v.Fault.Kind == device.NoFault {
			f.result.Undecided[fleetingReason]++
		}
	}
	f.work += (f.spent - before) * f.settings.Engine.Breadth
	return nil
}

// act notes what the verdict says, and works up a failure that is new.
func (f *fuzzer) act(ctx context.Context, t trial, v Verdict) error {
	f.result.Unwritten = Union(f.result.Unwritten, v.unwritten)
	f.result.Uncompared = Union(f.result.Uncompared, v.uncompared)
	compared, err := f.excuseRounding(ctx, t, v.compared)
	if err != nil {
		return err
	}
	f.result.Compared.Add(compared)
	if v.unrivalled {
		f.result.Undecided["the reference fails on the case, so outputs were not compared"]++
	}
	key := Key(f.Contract, v.Fault)
	if v.Fault.Kind == device.NoFault || undecidedReasons[v.Fault.Kind] != "" || f.knows(v.Fault) || f.knownSlow(key) {
		return nil
	}
	switch bug, err := f.workUp(ctx, t, v); {
	case err != nil:
		return err
	case bug.Fault.Kind != device.NoFault:
		f.Known = append(f.Known, bug.Key)
		f.result.Bugs = append(f.result.Bugs, bug)
	case v.Fault.Kind == device.Hang:
		f.Slow, f.result.Slow = append(f.Slow, key), append(f.result.Slow, key)
		f.result.Undecided[slowReason]++
	default:
		f.result.Undecided[fleetingReason]++
	}
	return nil
}
