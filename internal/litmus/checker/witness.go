package checker

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// This file describes an execution in words, as the witness of an outcome or of a flaw.

// An access is a step of the execution so far, as a witness needs it.
type access struct {
	kind          Kind
	order         Order
	thread        int32
	address, size uint64
	value         Value
	line          int
	event         int // its id, or noEvent
}

const noEvent = -1

// logsPlain reports whether the execution is still short enough for a witness to show its plain accesses.
func (m *Memory) logsPlain() bool { return len(m.trace) < 2000 }

func (m *Memory) log(a access) {
	a.thread = m.thread
	m.trace = append(m.trace, a)
}

func (s *Site) line() int {
	if s == nil {
		return 0
	}
	return s.Line
}

func (s *Site) prefix() string { return prefix(s.line()) }

// prefix returns "line N: ", or "" if the line is not known.
func prefix(line int) string {
	if line == 0 {
		return ""
	}
	return fmt.Sprintf("line %d: ", line)
}

func threadName(i int) string {
	if i == 0 {
		return "the main thread"
	}
	return fmt.Sprint("thread ", i-1)
}

func (e *explorer) cellName(address uint64) string {
	name := e.names[address]
	if e.memory.program != nil {
		name = e.memory.program.NameOf(address)
	}
	return cmp.Or(name, fmt.Sprintf("the cell at %#x", address))
}

func (v Value) signed(size uint64) string {
	if v.Poison {
		return "an undefined value"
	}
	spare := 64 - 8*size
	return fmt.Sprint(int64(v.Bits<<spare) >> spare)
}

// describe names one of a race's accesses within a sentence.
func (e *explorer) describe(r *race, a record) string {
	verb := "read"
	if a.class.writes() {
		verb = "write"
	}
	if a.class >= accumulation {
		a.order = Relaxed
	}
	name := e.cellName(r.address + uint64(bits.TrailingZeros8(r.earlier.bytes&r.later.bytes)))
	text := fmt.Sprintf("%s's %v %s of %s", threadName(int(a.thread)), a.order, verb, name)
	if a.line != 0 {
		text += fmt.Sprint(" on line ", a.line)
	}
	return text
}

func (e *explorer) describeDeadlock() string {
	var waits []string
	for i, t := range e.threads {
		var where string
		switch {
		case t.state == atBarrier:
			where = "at a barrier"
		case t.state != running:
			continue
		case t.next.Kind == Await:
			where = "for a task"
		case t.next.Kind == Wait:
			where = "for its turn"
		default:
			where = "for a lock"
		}
		waits = append(waits, fmt.Sprintf("%s%s waits for ever %s", t.next.Site.prefix(), threadName(i), where))
	}
	return strings.Join(waits, "; ")
}

// An Execution is what the threads did, as far as it concerns others.
type Execution []Trace

// A Trace is one thread's steps.
type Trace struct {
	Thread string `json:"thread"`
	Steps  []Step `json:"steps"`
	More   int    `json:"more,omitempty"` // steps that are left out
}

// A Step is one access or fence.
type Step struct {
	Action    string `json:"action"`
	Sentence  string `json:"sentence"` // which also has its line, and says the rest in words
	ReadsFrom *Place `json:"reads_from,omitempty"`
	Misses    *Place `json:"misses,omitempty"` // the write that comes next after the one read
}

// A Place is that of a step in an execution.
type Place struct {
	Trace int `json:"strand"` // the index of its thread's trace
	Step  int `json:"step"`
}

func (x Execution) String() string {
	var text strings.Builder
	for _, trace := range x {
		fmt.Fprintf(&text, "%s:\n", trace.Thread)
		for i, step := range trace.Steps {
			fmt.Fprintf(&text, "  %d. %s\n", i+1, step.Sentence)
		}
		if trace.More > 0 {
			fmt.Fprintf(&text, "  and %d more\n", trace.More)
		}
	}
	return text.String()
}

// A narrator describes one execution. It refers to accesses by their indices in the trace.
type narrator struct {
	*explorer
	trace   []access
	ofEvent map[int]int
	labels  map[int]string
	places  map[int]*Place
}

// What a read's source is, if not an access of the trace.
const (
	initialValue = -1
	leftOut      = -2
)

func (a *access) overlaps(other *access) bool {
	return a.address < other.address+other.size && other.address < a.address+a.size
}

// sharedBytes leaves out those that only one thread touches, and those that only the main thread's plain writes change.
func (n *narrator) sharedBytes() map[uint64]bool {
	first := map[uint64]int32{}
	several := map[uint64]bool{}
	for _, a := range n.trace {
		for address := a.address; address < a.address+a.size; address++ {
			if thread, known := first[address]; !known {
				first[address] = a.thread
			} else if thread != a.thread {
				several[address] = true
			}
		}
	}
	shared := map[uint64]bool{}
	for _, a := range n.trace {
		if a.kind == Write && (a.thread != 0 || a.order != Plain) {
			for address := a.address; address < a.address+a.size; address++ {
				shared[address] = several[address]
			}
		}
	}
	return shared
}

// shown returns the accesses that a witness shows, for each thread that has some.
func (n *narrator) shown() [][]int {
	shared := n.sharedBytes()
	var shown [][]int
	for i, a := range n.trace {
		startsUpdate := a.event != noEvent && a.kind == Read && n.events[a.event].update // its write shows both halves
		if a.kind == Fence || (shared[a.address] || shared[a.address+a.size-1]) && !startsUpdate {
			shown = grown(shown, uint64(a.thread))
			shown[a.thread] = append(shown[a.thread], i)
		}
	}
	return slices.DeleteFunc(shown, func(accesses []int) bool { return len(accesses) == 0 })
}

// witness describes the execution so far, thread by thread.
func (e *explorer) witness() (execution Execution) {
	const maxSteps = 40 // of a thread
	n := &narrator{
		explorer: e,
		trace:    e.memory.trace,
		ofEvent:  map[int]int{},
		labels:   map[int]string{initialValue: "the initial value"},
		places:   map[int]*Place{},
	}
	for i, a := range n.trace {
		n.ofEvent[a.event] = i
	}
	shown := n.shown()
	for trace, accesses := range shown {
		for step, i := range accesses {
			n.labels[i] = fmt.Sprintf("%s, step %d", threadName(int(n.trace[i].thread)), step+1)
			if step < maxSteps {
				n.places[i] = &Place{Trace: trace, Step: step}
			}
		}
	}
	for _, accesses := range shown {
		trace := Trace{Thread: threadName(int(n.trace[accesses[0]].thread)), More: max(0, len(accesses)-maxSteps)}
		for _, i := range accesses[:min(maxSteps, len(accesses))] {
			step := n.stepOf(i)
			step.Sentence = prefix(n.trace[i].line) + cmp.Or(step.Sentence, step.Action)
			trace.Steps = append(trace.Steps, step)
		}
		execution = append(execution, trace)
	}
	return execution
}

// sourceOf returns the write that a read takes its value from.
func (n *narrator) sourceOf(i int) int {
	read := &n.trace[i]
	if read.event != noEvent {
		source := n.events[read.event].source
		if source == guessed {
			return leftOut
		}
		if n.events[source].order != Plain {
			return n.ofEvent[source]
		}
	}
	for j := i - 1; j >= 0; j-- {
		write := &n.trace[j]
		if write.kind == Write && write.overlaps(read) && (read.event == noEvent || write.event == noEvent) {
			return j
		}
	}
	if !n.memory.logsPlain() {
		return leftOut
	}
	return initialValue
}

// missedBy returns the write of another thread that comes next after the one that a read takes, or leftOut.
func (n *narrator) missedBy(i int) int {
	read := &n.trace[i]
	missed := leftOut
	if read.event == noEvent {
		overwrites := func(a access) bool { return a.kind == Write && a.overlaps(read) }
		if j := slices.IndexFunc(n.trace[i:], overwrites); j >= 0 {
			missed = i + j
		}
	} else if r := &n.events[read.event]; n.rank(r) < len(r.cell.writes) {
		if j, isAtomic := n.ofEvent[r.cell.writes[n.rank(r)]]; isAtomic {
			missed = j
		}
	}
	if missed == leftOut || n.trace[missed].thread == read.thread {
		return leftOut
	}
	return missed
}

func (n *narrator) label(i int) string { return cmp.Or(n.labels[i], "a write that is left out here") }

// stepOf describes one access. It refers to others by their labels and places.
func (n *narrator) stepOf(i int) Step {
	a := &n.trace[i]
	if a.kind == Fence {
		return Step{Action: fmt.Sprintf("%v fence", a.order)}
	}
	name := n.cellName(a.address)
	value := a.value.signed(a.size)
	isLock := a.event != noEvent && n.events[a.event].lock
	isUpdate := a.event != noEvent && n.events[a.event].update
	switch {
	case isLock && isUpdate:
		return Step{Action: "locks " + name}
	case isLock:
		return Step{Action: "unlocks " + name}
	case isUpdate:
		source := n.sourceOf(i - 1)
		from := fmt.Sprintf("%v update of %s from %s", a.order, name, n.trace[i-1].value.signed(a.size))
		return Step{
			Action:    from + " to " + value,
			Sentence:  fmt.Sprintf("%s (%s) to %s", from, n.label(source), value),
			ReadsFrom: n.places[source],
		}
	case a.kind == Write && a.order != Plain && a.event == noEvent:
		return Step{Action: fmt.Sprintf("%v update of %s to %s", a.order, name, value)}
	case a.kind == Write:
		return Step{Action: fmt.Sprintf("%v write of %s to %s", a.order, value, name)}
	}
	source := n.sourceOf(i)
	step := Step{Action: fmt.Sprintf("%v read of %s gives %s", a.order, name, value), ReadsFrom: n.places[source]}
	step.Sentence = fmt.Sprintf("%s (%s)", step.Action, n.label(source))
	if missed := n.missedBy(i); missed != leftOut {
		step.Sentence += "; it misses the write of " + n.label(missed)
		step.Misses = n.places[missed]
	}
	return step
}
