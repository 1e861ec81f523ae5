package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// This file describes an execution in words, as the witness of an outcome or of a flaw.

// prefix returns "line N: ", or "" if the line is not known.
func (s *Site) prefix() string {
	if s == nil || s.Line == 0 {
		return ""
	}
	return fmt.Sprintf("line %d: ", s.Line)
}

func threadName(i int) string {
	if i == 0 {
		return "the main thread"
	}
	return fmt.Sprint("thread ", i-1)
}

func (e *explorer) cellName(c *cell) string {
	for _, id := range c.accesses {
		if site := e.events[id].site; site != nil && site.Cell != "" {
			return site.Cell
		}
	}
	return fmt.Sprintf("the cell at %#x", c.address)
}

func (v Value) signed(size uint64) string {
	if v.Poison {
		return "an undefined value"
	}
	spare := 64 - 8*size
	return fmt.Sprint(int64(v.Bits<<spare) >> spare)
}

// describe names an access within a sentence.
func (e *explorer) describe(a *event) string {
	verb := "read"
	if a.kind == Write {
		verb = "write"
	}
	text := fmt.Sprintf("%s's %v %s of %s", threadName(int(a.thread)), a.order, verb, e.cellName(a.cell))
	if line := strings.TrimSuffix(a.site.prefix(), ": "); line != "" {
		text += " on " + line
	}
	return text
}

func (e *explorer) describeDeadlock() string {
	var waits []string
	for i, t := range e.threads {
		var where string
		switch t.state {
		case atBarrier:
			where = "at a barrier"
		case running:
			where = "for a lock"
		default:
			continue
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

// sharedCells leaves out the cells that only one thread touches, and those that only
// the main thread's plain writes change.
func (e *explorer) sharedCells() map[*cell]bool {
	shared := map[*cell]bool{}
	for _, a := range e.events {
		if a.kind != Write || a.thread == 0 && a.order == Plain {
			continue
		}
		for _, other := range a.cell.accesses {
			if e.events[other].thread != a.thread {
				shared[a.cell] = true
			}
		}
	}
	return shared
}

// shownEvents returns the ids of the events that a witness shows, for each thread that has some.
func (e *explorer) shownEvents() [][]int {
	shared := e.sharedCells()
	shown := make([][]int, len(e.threads))
	for id, a := range e.events {
		frees := a.kind == Write && a.value.Poison
		startsUpdate := a.update && a.kind == Read // its write shows both halves
		if a.kind == Fence || shared[a.cell] && !frees && !startsUpdate {
			shown[a.thread] = append(shown[a.thread], id)
		}
	}
	return slices.DeleteFunc(shown, func(ids []int) bool { return len(ids) == 0 })
}

// witness describes the execution so far, thread by thread.
func (e *explorer) witness() (execution Execution) {
	const maxSteps = 40 // of a thread
	shown := e.shownEvents()
	labels := map[int]string{initial: "the initial value"}
	places := map[int]*Place{}
	for trace, ids := range shown {
		for step, id := range ids {
			labels[id] = fmt.Sprintf("%s, step %d", threadName(int(e.events[id].thread)), step+1)
			if step < maxSteps {
				places[id] = &Place{Trace: trace, Step: step}
			}
		}
	}
	for _, ids := range shown {
		trace := Trace{Thread: threadName(int(e.events[ids[0]].thread)), More: max(0, len(ids)-maxSteps)}
		for _, id := range ids[:min(maxSteps, len(ids))] {
			step := e.stepOf(id, labels, places)
			step.Sentence = e.events[id].site.prefix() + cmp.Or(step.Sentence, step.Action)
			trace.Steps = append(trace.Steps, step)
		}
		execution = append(execution, trace)
	}
	return execution
}

// stepOf describes one event. It refers to others by their labels and places.
func (e *explorer) stepOf(id int, labels map[int]string, places map[int]*Place) Step {
	a := &e.events[id]
	if a.kind == Fence {
		return Step{Action: fmt.Sprintf("%v fence", a.order)}
	}
	name := e.cellName(a.cell)
	value := a.value.signed(a.cell.size)
	switch {
	case a.lock && a.update:
		return Step{Action: "locks " + name}
	case a.lock:
		return Step{Action: "unlocks " + name}
	case a.update:
		old := &e.events[id-1]
		from := fmt.Sprintf("%v update of %s from %s", a.order, name, old.value.signed(a.cell.size))
		return Step{
			Action:    from + " to " + value,
			Sentence:  fmt.Sprintf("%s (%s) to %s", from, labels[old.source], value),
			ReadsFrom: places[old.source],
		}
	case a.kind == Write:
		return Step{Action: fmt.Sprintf("%v write of %s to %s", a.order, value, name)}
	}
	step := Step{Action: fmt.Sprintf("%v read of %s gives %s", a.order, name, value), ReadsFrom: places[a.source]}
	step.Sentence = fmt.Sprintf("%s (%s)", step.Action, cmp.Or(labels[a.source], "a write that is left out here"))
	if later := a.cell.writes[e.rank(a):]; len(later) > 0 && e.events[later[0]].thread != a.thread {
		step.Sentence += "; it misses the write of " + labels[later[0]]
		step.Misses = places[later[0]]
	}
	return step
}
