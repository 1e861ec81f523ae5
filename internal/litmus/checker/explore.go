package checker

import (
	"encoding/binary"
	"slices"
)

// This file is the depth-first search over executions. It backtracks by undoing events, and
// clones a thread's code only when a saved state still refers to it.

// Limits of one execution, and of a result.
const (
	maxEvents   = 20_000
	maxThreads  = 256
	maxOutcomes = 100_000
)

type status uint8

const (
	running status = iota
	joining        // waits for the team that it spawned
	atBarrier
	spinning
	finished
)

// A threadState is a thread within one execution.
type threadState struct {
	code   Thread
	shared bool // a saved state refers to the code too, so it must be cloned before it runs
	next   Action
	state  status

	serial     int32 // the number of its last event
	before     clock // what happens before its next event
	teamSync   clock // the part of that which teams and barriers order
	fenced     clock // what its last release fence released
	unacquired clock // what its next acquire fence will acquire

	// asleepSince is zero while the thread is awake. When it chooses to wait for a newer
	// write, it is set to one more than the number of events.
	asleepSince int

	atomicReads, plainReads int
	used                    uint64 // its plain reads whose value has mattered

	parent   int
	team     int // the number of its team's first thread
	teamSize int

	worksharesDone int // how many worksharing constructs it has left
	nextPiece      int // where it is in the current one
}

// An explorer is the state of one search.
type explorer struct {
	Options
	cancelled func() error
	memory
	threads    []threadState
	workshares []workshare
	guesses    []int // the reads whose source is guessed

	guessing  bool
	written   map[uint64][]uint64 // the values to guess, by address
	newValues bool

	moves   []move        // a stack of the moves that are still to be tried
	saved   []threadState // a stack of the threads to go back to
	steps   int           // counted against the budget
	stopped bool
	key     []byte // a buffer for keyOf
	result  Result
}

// A move is one way of carrying out an action: the rank that a read reads or a write follows, or a choice.
type move int

const sleep move = -1

// explore searches all the executions of the program.
func (e *explorer) explore(start Thread) {
	e.rewind(mark{})
	e.threads = append(e.threads[:0], threadState{code: start, shared: true, parent: -1, teamSize: 1})
	e.workshares = nil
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
			e.branch(func() { e.perform(i, e.moves[k]) })
		}
		last := e.moves[len(e.moves)-1]
		e.moves = e.moves[:start]
		e.perform(i, last)
	}
}

// branch explores what follows from a change, and then undoes it all.
func (e *explorer) branch(change func()) {
	for i := range e.threads {
		e.threads[i].shared = true
	}
	start := len(e.saved)
	before := e.mark()
	workshares := e.workshares
	guesses := len(e.guesses)
	e.saved = append(e.saved, e.threads...)
	change()
	e.run()
	e.threads = append(e.threads[:0], e.saved[start:]...)
	e.saved = e.saved[:start]
	e.workshares = workshares
	e.guesses = e.guesses[:guesses]
	e.rewind(before)
}

// withinLimits counts a step, and reports whether the execution may go on.
func (e *explorer) withinLimits() bool {
	e.steps++
	switch {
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
		if t := &e.threads[i]; t.state == running && (t.asleepSince == 0 || e.hasNewerWrite(t)) {
			return i
		}
	}
	return -1
}

// hasNewerWrite reports whether a sleeping thread's cell has been written since it fell asleep.
func (e *explorer) hasNewerWrite(t *threadState) bool {
	writes := e.cells[t.next.Address.Bits].writes
	return slices.ContainsFunc(writes, func(id int) bool { return id+1 >= t.asleepSince })
}

// report calls note if the model allows the execution so far, and it has no race. An execution with
// a guess is passed over: the guess may never be justified, and what it shows is also shown without.
func (e *explorer) report(note func()) {
	if len(e.guesses) == 0 && e.allowed() && !e.findRace() {
		note()
	}
}

// reportRaces makes a race the program's flaw, if the model allows the execution so far.
func (e *explorer) reportRaces() {
	if len(e.races) > 0 {
		e.report(func() {})
	}
}

// allowed reports whether the model allows the execution so far.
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
	e.result.Flaw = &Flaw{Kind: kind, Reason: reason, Witness: e.witness()}
	e.stopped = true
}

// findRace reports whether the execution has a race that counts, and makes it the program's flaw.
func (e *explorer) findRace() bool {
	// These come first, since they may be what orders the accesses of the other races.
	for _, race := range e.races {
		a := &e.events[race[0]]
		b := &e.events[race[1]]
		if a.isAtomic() && b.isAtomic() {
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
		mayRace := e.UnusedReads && a.kind == Read && a.order == Plain
		if mayRace && reader.used&a.bit == 0 {
			continue
		}
		if mayRace && reader.plainReads > 64 { // several reads then share each bit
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
			e.justify(e.guesses)
		}
	case e.threads[0].state == finished:
		e.reportRaces()
		e.accept()
	case !slices.ContainsFunc(e.threads, e.waitsByChoice):
		e.report(func() { e.flaw(Deadlock, e.describeDeadlock()) })
	default:
		e.reportRaces()
		if e.guessing {
			e.guess()
		}
	}
}

// waitsByChoice reports whether the thread would go on in some other execution that starts like this one.
func (e *explorer) waitsByChoice(t threadState) bool {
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
	e.result.Outcomes = append(e.result.Outcomes, slices.Clone(outcome))
	var witness Execution
	if e.Explain {
		witness = e.witness()
	}
	e.result.witnesses[string(e.key)] = witness
	if len(e.result.Outcomes) == maxOutcomes {
		e.giveUp("it has more than %d outcomes", maxOutcomes)
	}
}

// keyOf appends an encoding of the outcome to key.
func keyOf(key []byte, outcome []int64) []byte {
	for _, value := range outcome {
		key = binary.AppendVarint(key, value)
	}
	return key
}
