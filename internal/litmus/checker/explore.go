package checker

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// This file is the depth-first search over executions. It backtracks by undoing events and writes, and
// clones a thread's code only when a saved state still refers to it.

// Limits of one execution, and of a result.
const (
	maxEvents   = 200_000
	maxThreads  = 2_500
	maxChoices  = 100_000 // bounds what is kept in order to go back to them
	maxOutcomes = 100_000
)

type status uint8

const (
	running status = iota
	joining        // waits for the team that it spawned
	atBarrier
	spinning
	finished
	exited
)

// A threadState is a thread within one execution.
type threadState struct {
	code   Thread
	shared bool // a saved state refers to the code too, so it must be cloned before it runs
	next   *Action
	cell   *cell // that it accesses next, once prepare has found it
	state  status

	serial     int32 // the number of its last event or segment
	before     clock // what happens before its next event
	teamSync   clock // the part of that which teams, tasks and barriers order
	fenced     clock // what its last release fence released
	unacquired clock // what its next acquire fence will acquire

	// asleepSince is zero while the thread is awake. When it chooses to wait for a newer
	// write, it is set to one more than the number of events.
	asleepSince int
	atomicReads int

	parent   int // that spawned or started it
	team     int // the number of its team's first thread
	teamSize int
	taskState

	worksharesDone int // how many worksharing constructs it has left
	nextPiece      int // where it is in the current one
}

// An explorer goes through the executions of a program once.
type explorer struct {
	*search
	strategy
	eventLog
	memory  Memory
	threads []threadState
	names   map[uint64]string // of the cells of a program that is not Direct
	position

	moves  []move        // a stack of the moves that are still to be tried
	saved  []threadState // a stack of the threads to go back to
	clones []*clone
	depth  int
	key    []byte // a buffer for keyOf
}

type clone struct {
	code Thread
	next Action
}

// A position is the rest of an execution's state. Its lists are only appended to, or else replaced.
type position struct {
	workshares  []workshare
	guesses     []int // the reads whose source is guessed
	path        []turn
	reached     map[uint64]bool // see isRepeat
	clonesInUse int
	doubt       string
	racesLooked int // how many there were at the last pause
}

// A move is one way of carrying out an action: the rank that a read reads or a write follows, or a choice.
type move int

const sleep move = -1

// A turn is a move that a thread has made.
type turn struct {
	thread int
	move   move
}

func newExplorer(s *search, by strategy) *explorer {
	e := &explorer{search: s, strategy: by, eventLog: eventLog{cells: map[location]*cell{}}}
	e.memory.records = make([]record, 1, 64)
	e.memory.keepsReads = by.keepsReads
	e.memory.ordered = by.ordered
	return e
}

// begin runs the first thread to its first action.
func (e *explorer) begin() {
	code := e.start.Clone()
	if direct, ok := code.(Direct); ok {
		direct.Attach(&e.memory)
		e.memory.program = direct
	} else {
		e.names = map[uint64]string{}
	}
	e.threads = []threadState{{code: code, next: &Action{}, parent: -1, teamSize: 1}}
	e.advance(0, Value{})
}

// explore searches all the executions of the program.
func (e *explorer) explore() {
	e.begin()
	e.run()
}

// restart ends the search, which begins again with a changed strategy.
func (e *explorer) restart(change func(*strategy)) {
	next := e.strategy
	change(&next)
	e.next = &next
	e.stopped = true
}

// operationsPerStep of a thread take about as long as one step of the search, or longer.
const operationsPerStep = 128

// advance runs a thread's code to its next action.
func (e *explorer) advance(i int, result Value) {
	t := &e.threads[i]
	if t.shared {
		e.unshare(t)
	}
	e.enterSegment(i)
	next := t.next
	*next = t.code.Step(result)
	t.asleepSince = 0
	e.steps += next.Operations / operationsPerStep
	e.memory.used |= next.Control.Plain | next.Address.Deps.Plain | next.Value.Deps.Plain
	e.doubt = cmp.Or(e.doubt, next.Doubt)
	e.result.Incomplete = cmp.Or(e.result.Incomplete, next.Sampled)
}

// unshare gives a thread its own code and action. It takes the storage of those that an earlier branch made,
// since to allocate them would take most of the time of a search.
func (e *explorer) unshare(t *threadState) {
	if e.clonesInUse == len(e.clones) {
		e.clones = append(e.clones, &clone{})
	}
	own := e.clones[e.clonesInUse]
	e.clonesInUse++
	e.steps++
	if direct, ok := t.code.(Direct); ok && own.code != nil {
		own.code = direct.CloneOver(own.code)
	} else {
		own.code = t.code.Clone()
	}
	t.code = own.code
	t.next = &own.next
	t.shared = false
}

// enterSegment tells memory that the accesses which follow are the thread's.
func (e *explorer) enterSegment(i int) {
	t := &e.threads[i]
	t.serial++
	e.memory.segment = segment{thread: int32(i), serial: t.serial, before: t.before, id: e.memory.id + 1}
	e.memory.commutes = e.accumulates && !e.fenced // a fence would let an update synchronise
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
			if !e.stopped {
				e.branch(func() { e.perform(i, e.moves[k]) })
			}
		}
		last := e.moves[len(e.moves)-1]
		e.moves = e.moves[:start]
		if !e.stopped {
			e.perform(i, last)
		}
	}
}

// branch explores what follows from a change, and then undoes it all.
func (e *explorer) branch(change func()) {
	for i := range e.threads {
		e.threads[i].shared = true
	}
	start := len(e.saved)
	contents := e.memory.mark()
	events := len(e.events)
	tally := e.tally
	position := e.position
	e.saved = append(e.saved, e.threads...)
	e.depth++
	change()
	e.run()
	e.depth--
	e.threads = append(e.threads[:0], e.saved[start:]...)
	e.saved = e.saved[:start]
	e.position = position
	e.tally = tally
	e.truncate(events)
	e.memory.rewind(contents)
}

// withinLimits counts a step, and reports whether the execution may go on.
func (e *explorer) withinLimits() bool {
	e.steps += 1 + len(e.threads)/32
	switch {
	case e.stopped:
	case e.cancelled() != nil:
		e.stopped = true
	case e.memory.needsOrder != 0:
		e.restart(func(s *strategy) {
			const maxRestarts = 4
			s.ordered = append(s.ordered, e.memory.needsOrder)
			s.accumulates = len(s.ordered) < maxRestarts
		})
	case e.memory.mixesSizes:
		e.giveUp("threads compete for a cell with atomic accesses of different sizes")
	case e.memory.full:
		e.giveUp("it uses more than %d MiB of memory", maxPages*pageSize>>20)
	case e.steps > e.Budget:
		e.reportRaces()
		e.giveUp("it has too many executions, or too long a one, for the budget of %d steps", e.Budget)
	case len(e.events) > maxEvents || len(e.threads) > maxThreads:
		e.report(func() {
			e.giveUp("an execution has more than %d atomic accesses or %d threads", maxEvents, maxThreads)
		})
	case max(e.depth*10, len(e.saved)/4, e.clonesInUse) > maxChoices:
		e.report(func() { e.giveUp("an execution has too many choices") })
	default:
		return true
	}
	return false
}

// pick returns the first thread that can go on, or -1.
func (e *explorer) pick() int {
	for i := range e.threads {
		if e.canGoOn(&e.threads[i]) {
			return i
		}
	}
	return -1
}

func (e *explorer) canGoOn(t *threadState) bool {
	switch {
	case t.state != running:
		return false
	case t.next.Kind == Await:
		return e.haveFinished(t.next)
	case t.next.Kind == Wait:
		return e.memory.word(t.next.Address.Bits).get(t.next.Address.Bits, t.next.Size).Bits != 0
	case t.asleepSince == 0:
		return true
	}
	for _, id := range slices.Backward(t.cell.accesses) {
		if id+1 < t.asleepSince {
			break
		}
		if e.events[id].kind == Write { // since it fell asleep
			return true
		}
	}
	return false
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
	if len(e.memory.races) > 0 {
		e.report(func() {})
	}
}

// allowed reports whether the model allows the execution so far.
func (e *explorer) allowed() bool {
	if e.isPlainlyAllowed() {
		return true
	}
	g := e.graph()
	if g == nil {
		e.giveUp("an execution has more than %d atomic accesses and fences", maxGraph)
		return false
	}
	e.steps += len(g.PO) * len(g.PO) / 4
	return e.Model.Allows(g)
}

// isPlainlyAllowed reports whether the execution needs no graph: every model allows one in which threads take turns.
func (e *explorer) isPlainlyAllowed() bool {
	return len(e.guesses) == 0 && (!e.reordered || e.Model.IsLanguage && !e.seqCst)
}

func (e *explorer) flaw(kind FlawKind, reason string) {
	e.result.Flaw = &Flaw{Kind: kind, Reason: reason, Witness: e.witness()}
	e.stopped = true
}

// conclude looks at an execution in which no thread can go on.
func (e *explorer) conclude() {
	ends := e.threads[0].state == finished || slices.ContainsFunc(e.threads, hasExited)
	switch {
	case ends && len(e.guesses) > 0:
		if len(e.memory.races) == 0 { // a guess synchronises with nothing, so these may be none
			e.justify(e.guesses)
		}
	case ends:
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

func hasExited(t threadState) bool { return t.state == exited }

// waitsByChoice reports whether the thread would go on in some other execution that starts like this one.
func (e *explorer) waitsByChoice(t threadState) bool {
	switch {
	case t.state != running:
		return t.state == spinning
	case t.next.Kind == Lock:
		return !e.held(t.cell)
	}
	return t.next.Kind != Wait && t.next.Kind != Await
}

// accept adds the outcomes of a finished execution. Of several threads that exit, any may be the first.
func (e *explorer) accept() {
	if e.Model.LoadBuffering {
		e.noteValues()
	}
	for i := range e.threads {
		if t := &e.threads[i]; t.state == exited || i == 0 && t.state == finished {
			e.addOutcome(t.next.Outcome)
		}
	}
}

// addOutcome adds one that is new, if the model allows the execution.
func (e *explorer) addOutcome(outcome []int64) {
	e.steps += len(outcome) / operationsPerStep
	e.key = keyOf(e.key[:0], outcome)
	_, known := e.result.witnesses[string(e.key)]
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
