package checker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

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
	text := fmt.Sprintf("%s's %v %s of %s", threadName(int(a.thread)), a.order, map[Kind]string{Read: "read", Write: "write"}[a.kind], e.cellName(a.cell))
	if line := strings.TrimSuffix(a.site.prefix(), ": "); line != "" {
		text += " on " + line
	}
	return text
}

func (e *explorer) describeDeadlock() string {
	var waits []string
	for i, t := range e.threads {
		if t.state == atBarrier || t.state == running {
			waits = append(waits, fmt.Sprintf("%s%s waits for ever %s", t.next.Site.prefix(), threadName(i), map[state]string{atBarrier: "at a barrier", running: "for a lock"}[t.state]))
		}
	}
	return strings.Join(waits, "; ")
}

// An Execution is what the threads did, as far as it concerns others.
type Execution []Strand

// A Strand is one thread's steps.
type Strand struct {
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
	Strand int `json:"strand"`
	Step   int `json:"step"`
}

func (x Execution) String() string {
	var text strings.Builder
	for _, strand := range x {
		fmt.Fprintf(&text, "%s:\n", strand.Thread)
		for i, step := range strand.Steps {
			fmt.Fprintf(&text, "  %d. %s\n", i+1, step.Sentence)
		}
		if strand.More > 0 {
			fmt.Fprintf(&text, "  and %d more\n", strand.More)
		}
	}
	return text.String()
}

// narrate tells the execution thread by thread. It leaves out the cells that only one
// thread touches, and those that no thread but the first ever changes.
func (e *explorer) narrate() (execution Execution) {
	telling := map[*cell]bool{nil: true}
	for _, a := range e.events {
		if a.cell != nil && a.kind == Write && (a.thread > 0 || a.order != Plain) {
			for _, other := range a.cell.accesses {
				telling[a.cell] = telling[a.cell] || e.events[other].thread != a.thread
			}
		}
	}
	labels := map[int]string{initial: "the initial value"}
	lines := make([][]int, len(e.threads))
	for id, a := range e.events {
		if frees := a.kind == Write && a.value.Poison; telling[a.cell] && !frees && (!a.update || a.kind == Write) {
			lines[a.thread] = append(lines[a.thread], id)
			labels[id] = fmt.Sprintf("%s, step %d", threadName(int(a.thread)), len(lines[a.thread]))
		}
	}
	const most = 40 // steps of a thread
	lines = slices.DeleteFunc(lines, func(ids []int) bool { return len(ids) == 0 })
	places := map[int]*Place{}
	for strand, ids := range lines {
		for step, id := range ids[:min(most, len(ids))] {
			places[id] = &Place{strand, step}
		}
	}
	for _, ids := range lines {
		strand := Strand{Thread: threadName(int(e.events[ids[0]].thread)), More: max(0, len(ids)-most)}
		for _, id := range ids[:min(most, len(ids))] {
			step := e.tell(id, labels, places)
			step.Sentence = e.events[id].site.prefix() + cmp.Or(step.Sentence, step.Action)
			strand.Steps = append(strand.Steps, step)
		}
		execution = append(execution, strand)
	}
	return execution
}

func (e *explorer) tell(id int, labels map[int]string, places map[int]*Place) Step {
	a := &e.events[id]
	if a.kind == Fence {
		return Step{Action: fmt.Sprintf("%v fence", a.order)}
	}
	name := e.cellName(a.cell)
	value := a.value.signed(a.cell.size)
	switch {
	case a.lock:
		return Step{Action: map[bool]string{true: "locks ", false: "unlocks "}[a.update] + name}
	case a.update:
		old := &e.events[id-1]
		from := fmt.Sprintf("%v update of %s from %s", a.order, name, old.value.signed(a.cell.size))
		return Step{Action: from + " to " + value, Sentence: fmt.Sprintf("%s (%s) to %s", from, labels[old.source], value), ReadsFrom: places[old.source]}
	case a.kind == Write:
		return Step{Action: fmt.Sprintf("%v write of %s to %s", a.order, value, name)}
	}
	step := Step{Action: fmt.Sprintf("%v read of %s gives %s", a.order, name, value), ReadsFrom: places[a.source]}
	step.Sentence = fmt.Sprintf("%s (%s)", step.Action, cmp.Or(labels[a.source], "a write that is left out here"))
	if rank := e.rank(a); rank < len(a.cell.writes) && e.events[a.cell.writes[rank]].thread != a.thread {
		step.Sentence = step.Sentence + "; it misses the write of " + labels[a.cell.writes[rank]]
		step.Misses = places[a.cell.writes[rank]]
	}
	return step
}
