package checker

import (
	"encoding/binary"
	"slices"
)

// Limits of one execution, and of a result.
const (
	maxEvents   = 20_000
	maxThreads  = 256
	maxOutcomes = 100_000
)

type state uint8

const (
	running state = iota
	joining
	atBarrier
	spinning
	finished
)

// A runner is a thread within one execution.
type runner struct {
	code   Thread
	shared bool // the code belongs to an execution that is set aside too
	next   Action
	state  state

	serial            int32
	before, structure clock
	fenced            clock // what its last release fence released
	unacquired        clock // what its next acquire fence will acquire

	// asleepSince, if not zero, is one more than the events that there were when it chose to wait for a newer write.
	asleepSince int

	atomicReads, plainReads int
	used                    uint64 // its plain reads whose value has mattered

	parent, team, teamSize int // team is the number of its first thread
	works, nextPiece       int // how many it has left, and where it is in the present one
}

type explorer struct {
	Options
	cancelled func() error
	memory
	threads []runner
	works   []work
	guesses []int // the reads whose source is guessed

	guessing  bool
	written   map[uint64][]uint64 // the values to guess, by address
	newValues bool

	moves   []move // a stack, like saved
	saved   []runner
	steps   int
	stopped bool
	key     []byte
	result  Result
}

// A move is one way of carrying out an action: the rank that a read reads or a write follows, or a choice.
type move int

const sleep move = -1

func (e *explorer) explore(start Thread) {
	e.rewind(mark{})
	e.threads = append(e.threads[:0], runner{code: start, shared: true, parent: -1, teamSize: 1})
	e.works = nil
	e.guesses = nil
	e.advance(0, Value{})
	e.run()
}

// operationsPerStep of a thread take about as long as one step of the search, or longer.
const operationsPerStep = 128

// advance runs a thread's code to its next action.
func (e *explorer) advance(i int, result Value) {
	t := &e.threads[i]
	if t.shared {
		t.code = t.code.Clone()
		t.shared = false
	}
	t.next = t.code.Step(result)
	t.asleepSince = 0
	e.steps += t.next.Operations / operationsPerStep
	t.used |= t.next.Control.Plain | t.next.Address.Deps.Plain | t.next.Value.Deps.Plain
}

// run explores every way in which the execution can go on.
func (e *explorer) run() {
	for e.withinLimits() {
		i := e.pick()
		if i < 0 {
			e.conclude()
			return
		}
		start := len(e.moves)
		if !e.listMoves(i) || len(e.moves) == start {
			return
		}
		for k := start; k < len(e.moves)-1; k++ {
			e.branch(func() { e.make(i, e.moves[k]) })
		}
		last := e.moves[len(e.moves)-1]
		e.moves = e.moves[:start]
		e.make(i, last)
	}
}

// branch explores what follows from a change, and then undoes it all.
func (e *explorer) branch(change func()) {
	for i := range e.threads {
		e.threads[i].shared = true
	}
	start := len(e.saved)
	memory := e.mark()
	works := e.works
	guesses := len(e.guesses)
	e.saved = append(e.saved, e.threads...)
	change()
	e.run()
	e.threads = append(e.threads[:0], e.saved[start:]...)
	e.saved = e.saved[:start]
	e.works = works
	e.guesses = e.guesses[:guesses]
	e.rewind(memory)
}

func (e *explorer) withinLimits() bool {
	switch e.steps++; {
	case e.stopped:
	case e.cancelled() != nil:
		e.stopped = true
	case e.steps > e.Budget:
		e.giveUp("it has too many executions for the budget of %d steps", e.Budget)
	case len(e.events) > maxEvents || len(e.races) > maxEvents || len(e.threads) > maxThreads:
		e.report(func() { e.giveUp("an execution has more than %d accesses or %d threads", maxEvents, maxThreads) })
	default:
		return true
	}
	return false
}

// pick returns the first thread that can go on, or -1.
func (e *explorer) pick() int {
	for i := range e.threads {
		if t := &e.threads[i]; t.state == running && (t.asleepSince == 0 || e.wakes(t)) {
			return i
		}
	}
	return -1
}

func (e *explorer) wakes(t *runner) bool {
	return slices.ContainsFunc(e.cells[t.next.Address.Bits].writes, func(id int) bool { return id+1 >= t.asleepSince })
}

// report takes note of something if the model allows the execution so far. One that
// rests on a guess may never be borne out, and what it shows is also shown without.
func (e *explorer) report(note func()) {
	if len(e.guesses) == 0 && e.allowed() && !e.findRace() {
		note()
	}
}

func (e *explorer) allowed() bool {
	g := e.graph()
	if g == nil {
		e.giveUp("an execution has more than %d atomic accesses and fences", maxGraph)
		return false
	}
	e.steps += len(g.PO) * len(g.PO) / 4
	return e.Model.Allows(g)
}

func (e *explorer) flaw(kind FlawKind, reason string) {
	e.result.Flaw = &Flaw{kind, reason, e.narrate()}
	e.stopped = true
}

// findRace reports whether the execution has a race that counts, and makes it the program's flaw.
func (e *explorer) findRace() bool {
	// These come first, since they may be what orders the accesses of the other races.
	for _, race := range e.races {
		if a, b := &e.events[race[0]], &e.events[race[1]]; a.isAtomic() && b.isAtomic() {
			e.giveUp("%san atomic on an aggregate that threads compete for is not supported", b.site.prefix())
			return true
		}
	}
	for _, race := range e.races {
		a := &e.events[race[0]]
		b := &e.events[race[1]]
		if b.kind == Read && b.order == Plain {
			a, b = b, a
		}
		reader := &e.threads[a.thread]
		if excusable := e.UnusedReads && a.kind == Read && a.order == Plain; excusable && reader.used&a.bit == 0 {
			continue
		} else if excusable && reader.plainReads > 64 {
			e.giveUp("a read races, and its thread has too many to tell whether that one is used")
			return true
		}
		e.flaw(DataRace, e.describe(a)+", and nothing orders that with "+e.describe(b))
		return true
	}
	return false
}

// conclude looks at an execution in which no thread can go on.
func (e *explorer) conclude() {
	switch {
	case e.threads[0].state == finished && len(e.guesses) > 0:
		if len(e.races) == 0 { // a guess synchronises with nothing, so these may be none
			e.bearOut(e.guesses)
		}
	case e.threads[0].state == finished:
		if len(e.races) > 0 {
			e.report(func() {})
		}
		e.accept()
	case !slices.ContainsFunc(e.threads, e.waitsByChoice):
		e.report(func() { e.flaw(Deadlock, e.describeDeadlock()) })
	default:
		if len(e.races) > 0 {
			e.report(func() {})
		}
		if e.guessing {
			e.guess()
		}
	}
}

// waitsByChoice reports whether the thread would go on in some other execution that starts like this one.
func (e *explorer) waitsByChoice(t runner) bool {
	if t.state != running || t.next.Kind != Lock {
		return t.state == running || t.state == spinning
	}
	return !e.held(e.cells[t.next.Address.Bits])
}

// accept adds the outcome of a finished execution, if it is new and the model allows it.
func (e *explorer) accept() {
	outcome := e.threads[0].next.Outcome
	e.key = keyOf(e.key[:0], outcome)
	_, known := e.result.witnesses[string(e.key)]
	if e.Model.LoadBuffering {
		e.noteValues()
	}
	if known || e.stopped || !e.allowed() {
		return
	}
	e.result.Outcomes, e.result.witnesses[string(e.key)] = append(e.result.Outcomes, slices.Clone(outcome)), nil
	if e.Explain {
		e.result.witnesses[string(e.key)] = e.narrate()
	}
	if len(e.result.Outcomes) == maxOutcomes {
		e.giveUp("it has more than %d outcomes", maxOutcomes)
	}
}

func keyOf(key []byte, outcome []int64) []byte {
	for _, value := range outcome {
		key = binary.AppendVarint(key, value)
	}
	return key
}
