package fuzz

import (
	"context"
	"math/rand/v2"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// Where no manifest of the user's speaks, irsift guesses, and a failure may only show that it guessed wrongly.
// So it probes: it runs the failing case again with other values for its guesses. The kernel is to blame only if
// it fails with plain values too, no probe gets safely past the line, and no guess steers the bad address.

// A prober probes one failure.
type prober struct {
	*Oracle
	failing  trial
	fault    device.Fault
	compared []float64 // the numbers that the failing case compared
	guesses  []guess
	err      error // the first of a device, after which nothing runs
}

// An outcome is what a case shows about the failure. Each clears the kernel more than the one before.
type outcome int

const (
	unclear  outcome = iota // it stopped before the line, or could not run
	fails                   // in the same way
	avoids                  // it finished, and did not come to the line
	goesPast                // it came to the line, and then had another fault
	passes                  // it came to the line, and finished
)

// suspectGuesses returns the guesses that may have caused a failure, the likeliest first, or none if the
// kernel is to blame. They are those of the prober that it returns.
func (j *Oracle) suspectGuesses(ctx context.Context, t trial, fault device.Fault) (*prober, []guess, error) {
	if fault.Kind == device.WorkerFailure {
		return nil, nil, nil
	}
	p, err := j.newProber(ctx, t, fault, nil)
	if err != nil {
		return nil, nil, err
	}
	suspects := p.suspects(ctx, true)
	// A case cannot keep a variable's initialiser and set it too, so these are probed apart.
	if variables := j.AssumedVariables(); len(suspects) == 0 && p.err == nil && len(variables) > 0 {
		if p, err = j.newProber(ctx, t, fault, variables); err != nil {
			return nil, nil, err
		}
		suspects = p.suspects(ctx, false)
	}
	return p, suspects, p.err
}

func (j *Oracle) newProber(ctx context.Context, t trial, fault device.Fault, variables []abi.Variable) (*prober, error) {
	contract, err := j.Widened(variables)
	if err != nil {
		return nil, err
	}
	judge, err := j.under(contract)
	if err != nil {
		return nil, err
	}
	p := &prober{Oracle: judge, failing: trial{judge.mutator.Repaired(j.Contract, t.Case), t.schedule}, fault: fault}
	if p.failing.Case == nil {
		return p, nil
	}
	p.guesses = guessesOf(contract)
	if len(p.guesses) > 0 {
		_, v := p.try(ctx, make(probe, len(p.guesses)))
		p.compared = numbersFrom(hintsOf(p.Kernel, v.operands))
	}
	return p, nil
}

// under returns a judge of the same kernel under another contract.
func (j *Oracle) under(contract *manifest.Contract) (_ *Oracle, err error) {
	subject := j.Subject
	subject.Contract = contract
	var reference *Subject
	if j.reference != nil {
		reference = &Subject{Device: j.reference.Device}
		reference.Contract, err = contract.BindReference(j.reference.Kernel)
	}
	return NewOracle(subject, reference, j.patience, 0), err
}

// suspects returns the guesses that the failure may come from. If it must be confirmed, that is all of them
// when plain values do not fail.
func (p *prober) suspects(ctx context.Context, mustConfirm bool) []guess {
	if len(p.guesses) == 0 {
		return nil
	}
	clearing, avoiding := p.varyEach(ctx)
	if direct := p.directSuspects(); len(direct)+len(clearing) > 0 {
		return slices.Concat(direct, clearing)
	}
	witness, confirmed := p.varyAll(ctx)
	doubtful := mustConfirm && !confirmed || p.mayAskOfGuesses(ctx)
	if witness == nil && (!doubtful || len(avoiding) == 0) {
		witness = p.search(ctx)
	}
	switch {
	case witness != nil:
		return p.neededIn(ctx, witness)
	case doubtful && len(avoiding) > 0:
		return avoiding
	case doubtful:
		return p.guesses
	default:
		return nil
	}
}

// mayAskOfGuesses reports whether the failure is an assertion that may be about what irsift guessed. With no
// manifest, any may. With one, that which always fails is: nobody writes a kernel that can only trap.
func (p *prober) mayAskOfGuesses(ctx context.Context) bool {
	if p.fault.Kind != device.Assertion {
		return false
	}
	if p.Spec.Guessed {
		return true
	}
	for got := range p.fuzzBriefly(ctx, p.Spec) {
		if got != fails {
			return false
		}
	}
	return true
}

// directSuspects returns the guesses that the fault itself names.
func (p *prober) directSuspects() (suspects []guess) {
	assertion := p.Kernel.Site(p.fault.Actor.Site).Assertion
	for _, g := range p.guesses {
		word := g.name
		inIt := g.slot.Buffer != nil && g.slot.Buffer.Object != 0 && g.slot.Buffer.Object == int(p.fault.Object)
		switch g.kind {
		case contentsGuess:
			if inIt && p.fault.Kind == device.UninitializedRead {
				suspects = append(suspects, g)
			}
		case blockGuess, gridGuess:
			word = g.name + "Dim"
		case pointerGuess:
			// However long it was made, it might be longer. An index that has wrapped around is another matter.
			if inIt && p.fault.Kind == device.OutOfBounds && p.fault.Cause == 0 {
				suspects = append(suspects, g)
			}
		}
		if regexp.MustCompile(`(^|\W)` + regexp.QuoteMeta(word) + `($|\W)`).MatchString(assertion) {
			suspects = append(suspects, g)
		}
	}
	return suspects
}

// varyEach changes one guess at a time. It returns those that get the case past the line or steer the
// bad address, and those that keep the case from the line.
func (p *prober) varyEach(ctx context.Context) (clearing, avoiding []guess) {
	const effort = 1 << 23 // for each
	none := make(probe, len(p.guesses))
	var steering []guess
	for i, g := range p.guesses {
		best := unclear
		faults := []device.Fault{p.fault}
		limit := p.spent + effort
		for _, s := range p.settings(g, p.compared) {
			if best == passes || p.spent > limit {
				break
			}
			got, v := p.try(ctx, none.with(i, s))
			if got == fails {
				faults = append(faults, v.Fault)
			} else if got != goesPast { // an odd value may stop another thread first
				best = max(best, got)
			}
		}
		switch {
		case best == passes:
			clearing = append(clearing, g)
		case g.kind <= contentsGuess && p.roams(faults):
			steering = append(steering, g)
		case best == avoids:
			avoiding = append(avoiding, g)
		}
	}
	return slices.Concat(clearing, steering), avoiding
}

// roams reports whether the bad address of one thread differs among the faults by more than the size of its
// object. Then some value that was not tried may well bring it inside. That is how a number made into a pointer shows.
func (p *prober) roams(faults []device.Fault) bool {
	if p.fault.Kind != device.OutOfBounds {
		return false
	}
	// An index that grows with the length is no nearer to being right.
	excess := func(f device.Fault) int64 { return min(f.Offset, 0) + max(f.Offset-int64(f.ObjectSize), 0) }
	first := faults[0]
	return slices.ContainsFunc(faults, func(f device.Fault) bool {
		moved := uint64(max(excess(f)-excess(first), excess(first)-excess(f)))
		return f.Actor == first.Actor && (f.Object != first.Object || moved > max(f.ObjectSize, first.ObjectSize))
	})
}

// varyAll gives all the guesses typical values. It returns a probe that gets past the line, if there is one,
// and whether a plain one fails.
func (p *prober) varyAll(ctx context.Context) (witness probe, confirmed bool) {
	for _, s := range p.styles() {
		pr := p.inStyle(s)
		got, v := p.try(ctx, pr)
		// Zeros and large sizes stop correct kernels, and in any thread.
		allOnes := s.number == 1 && s.fill(0) == 1
		if got == passes || got == goesPast && (v.Fault.Kind < device.DivisionByZero || allOnes) {
			return pr, confirmed
		}
		confirmed = confirmed || got == fails && s.isPlain()
	}
	if p.fault.Kind == device.Hang { // so far a loop that is only long has looked like one that never ends
		pr := p.inStyle(style{number: 1, fill: constant(1)})
		if got, _ := p.tryFor(ctx, pr, p.patience); got == passes {
			return pr, confirmed
		}
	}
	return nil, confirmed
}

// search looks for a probe that passes among those in which the guesses differ from one another.
// Like the fuzzer it builds on whatever does something new, and so gets through one check after another.
func (p *prober) search(ctx context.Context) probe {
	const tries, effort = 600, 1 << 25
	type parent struct {
		probe
		compared []float64
	}
	parents := []parent{{make(probe, len(p.guesses)), p.compared}}
	for _, number := range []float64{-1, 2} {
		parents = append(parents, parent{p.inStyle(style{number: number, fill: counting}), p.compared})
	}
	random := rand.New(rand.NewPCG(0, 0)) // so that a replay decides alike
	seen := make([]uint32, p.Kernel.Features)
	limit := p.spent + effort
	for try := 0; try < tries && p.spent < limit; try++ {
		from := parents[max(random.IntN(len(parents)), random.IntN(len(parents)))]
		pr := from.probe
		for range 1 + random.IntN(3) {
			i := random.IntN(len(pr))
			pr = pr.with(i, pick(random, p.settings(p.guesses[i], from.compared)))
		}
		got, v := p.try(ctx, pr)
		if got == passes {
			return pr
		}
		if got == fails && Merge(seen, v.features) {
			parents = append(parents, parent{pr, numbersFrom(hintsOf(p.Kernel, v.operands))})
		}
	}
	return nil
}

// neededIn returns the guesses that a probe must change to get past the line.
func (p *prober) neededIn(ctx context.Context, witness probe) (needed []guess) {
	want, _ := p.try(ctx, witness)
	// Last to first, so that what is kept is what is blamed first.
	for i, g := range slices.Backward(p.guesses) {
		if got, _ := p.try(ctx, witness.with(i, setting{})); got >= max(want, goesPast) {
			witness = witness.with(i, setting{})
		} else {
			needed = slices.Insert(needed, 0, g)
		}
	}
	if len(needed) == 0 {
		return p.guesses
	}
	return needed
}

func (p *prober) try(ctx context.Context, pr probe) (outcome, Verdict) {
	return p.tryFor(ctx, pr, p.patience/probing)
}

// probing is how much less patient a probe is than the verdict on a hang.
const probing = 8 * screening

func (p *prober) tryFor(ctx context.Context, pr probe, patience uint64) (outcome, Verdict) {
	c := p.caseOf(pr)
	if c == nil || p.err != nil {
		return unclear, Verdict{}
	}
	var v Verdict
	v, p.err = p.verdict(ctx, trial{c, p.failing.schedule}, patience)
	return p.outcomeOf(v), v
}

func (p *prober) outcomeOf(v Verdict) outcome {
	fault, site := v.Fault, p.Kernel.Site(p.fault.Actor.Site)
	reached := v.features != nil && v.features[site.Edge] != 0
	// A write that is read meanwhile does not stop racing because it happens to store what was there.
	hiddenRace := p.fault.Kind == device.DataRace && fault.Kind == device.SameValueRace &&
		fault.Object == p.fault.Object && p.Kernel.Site(fault.Other.Site).What == "read"
	// For a failed assertion or two barriers, not getting there is passing.
	mustNotReach := p.fault.Kind == device.Assertion || p.fault.Kind == device.BarrierDivergence
	switch {
	case hiddenRace || Key(p.Contract, fault) == Key(p.Contract, p.fault):
		return fails
	case p.fault.Kind == device.DataRace && fault.Kind == device.SameValueRace && fault.Object == p.fault.Object:
		return goesPast // callers may pass equal values, but whatever parts the writes is the better cure
	case fault.LetsFinish() && (reached || mustNotReach):
		return passes
	case fault.LetsFinish():
		return avoids
	case !reached || p.comesFirst(fault.Actor.Site, p.fault.Actor.Site):
		return unclear
	default:
		return goesPast
	}
}

// comesFirst reports whether a site is another, or before it in one basic block.
func (p *prober) comesFirst(first, second uint32) bool {
	lines := func(number uint32) (outermostFirst []int) {
		for _, frame := range slices.Backward(p.Kernel.Site(number).Frames) {
			outermostFirst = append(outermostFirst, frame.Line)
		}
		return append(outermostFirst, int(number))
	}
	sameBlock := first != 0 && p.Kernel.Site(first).Edge == p.Kernel.Site(second).Edge
	return sameBlock && slices.Compare(lines(first), lines(second)) <= 0
}
