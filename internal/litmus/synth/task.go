package synth

// Explicit tasks. The model runs each when it is made, which a program that has no race cannot tell.

import "slices"

// A child is a task as its siblings and its parent see it.
type child struct {
	end         segment
	dependences []dependence
}

type dependence struct {
	on     *instance
	writes bool
}

func dependencesOf(s *Statement, t *task) (dependences []dependence) {
	for _, c := range s.Clauses {
		if c.Name == "depend" {
			b := t.names[c.Variable]
			require(b.instance != nil && b.reduction == nil, "a task depends on what is undefined")
			dependences = append(dependences, dependence{on: b.instance, writes: c.Keyword != "in"})
		}
	}
	return dependences
}

// predecessors returns the ends of the children that something with those dependences waits for.
func (t *task) predecessors(dependences []dependence) (ends []segment) {
	conflicts := func(a dependence) bool {
		return slices.ContainsFunc(dependences, func(b dependence) bool {
			return a.on == b.on && (a.writes || b.writes)
		})
	}
	for _, c := range t.children {
		if slices.ContainsFunc(c.dependences, conflicts) {
			ends = append(ends, c.end)
		}
	}
	return ends
}

func (e *evaluator) explicitTask(s *Statement, parent *task) {
	e.checkSettings(s, parent)
	dependences := dependencesOf(s, parent)
	t := parent.part(parent.now)
	t.closeReductions()
	e.loseThreadprivates(t)
	t.isFinal = t.isFinal || e.setting(s, "final", parent, 0) != 0
	clauses := e.sharingOf(s, parent)
	copies := e.privatise(clauses, parent.names, t)
	t.now = e.after(append(parent.predecessors(dependences), parent.now)...)
	e.run(s.Body, []*task{t})
	release(copies, t.now)
	parent.shareUntil(clauses, t.now)
	parent.children = append(parent.children, child{end: t.now, dependences: dependences})
	e.taskEnds = append(e.taskEnds, t.now)
	if parent.isFinal || e.setting(s, "if", parent, 1) == 0 { // so it is not deferred
		parent.now = e.after(t.now)
	} else {
		parent.now = e.after(parent.now)
	}
}

// shareUntil notes that what a child shares must live until its end, even if it never touches it.
func (t *task) shareUntil(clauses []Clause, end segment) {
	for _, c := range clauses {
		b := t.names[c.Variable]
		for _, in := range []*instance{b.instance, b.pointer} {
			if c.Name == "shared" && in != nil {
				in.sharers = append(in.sharers, end)
			}
		}
	}
}

func (e *evaluator) taskwait(s *Statement, t *task) {
	ends := t.predecessors(dependencesOf(s, t))
	if len(s.Clauses) == 0 {
		for _, c := range t.children {
			ends = append(ends, c.end)
		}
	}
	t.now = e.after(append(ends, t.now)...)
}

func (e *evaluator) taskgroup(s *Statement, t *task) {
	first := len(e.taskEnds)
	outer := t.part(t.now).names
	e.reductions++
	e.privatise(e.sharingOf(s, t), outer, t)
	e.run(s.Body, []*task{t})
	for _, c := range s.Clauses {
		t.names[c.Variable] = outer[c.Variable]
	}
	t.now = e.after(slices.Concat(e.taskEnds[first:], []segment{t.now})...)
}

func (e *evaluator) taskloop(s *Statement, t *task) {
	e.checkSettings(s, t)
	first := len(e.taskEnds)
	e.reductions++
	w := e.newWork(s, t)
	for _, c := range w.clauses {
		if c.Name == "reduction" {
			w.inner.names[c.Variable].reduction.takesTasks = true
		}
	}
	for _, end := range w.run() {
		t.shareUntil(w.clauses, end)
		t.children = append(t.children, child{end: end})
		e.taskEnds = append(e.taskEnds, end)
	}
	if s.clause("nogroup") == nil {
		t.now = e.after(slices.Concat(e.taskEnds[first:], []segment{t.now})...)
	} else {
		t.now = e.after(t.now)
	}
}
