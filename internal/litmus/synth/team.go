package synth

// Parallel regions, and what their threads do together.

import (
	"slices"
	"strings"
)

// A team is the threads of a parallel region.
type team struct {
	synchronised segment   // by its last barrier
	pieces       []segment // the ends of the work that was shared out since then
	firstTask    int       // the first of evaluator.taskEnds that can be its own
}

// outerClauses belong to the outer part of a combined construct.
var outerClauses = strings.Fields("num_threads num_teams copyin proc_bind default if shared")

// split makes a combined construct two, the one inside the other. A league behaves as a team that shares out a loop.
func split(s *Statement) *Statement {
	if s.Kind == "parallel" {
		return s
	}
	inner := *s
	inner.Kind = Kind(strings.Join(s.leaves()[1:], " "))
	if s.has("teams") || s.has("loop") {
		inner.Kind = "do"
		if s.has("simd") {
			inner.Kind = "do simd"
		}
	}
	outer := &Statement{Kind: "parallel"}
	inner.Clauses = nil
	for _, c := range s.Clauses {
		isOuter := slices.Contains(outerClauses, c.Name) ||
			!slices.Contains(inner.allowedClauses(), c.Name) && c.Variable != ""
		if isOuter {
			outer.Clauses = append(outer.Clauses, c)
			continue
		}
		inner.Clauses = append(inner.Clauses, c)
		if slices.Contains(sharingClauses, c.Name) {
			outer.Clauses = append(outer.Clauses, Clause{Name: "shared", Variable: c.Variable})
		}
	}
	outer.Body = []Statement{inner}
	return outer
}

// setting returns the value of a clause, or the default if there is none.
func (e *evaluator) setting(s *Statement, clause string, t *task, otherwise int) int {
	if c := s.clause(clause); c != nil && c.Value != nil {
		return e.compute(c.Value, t).integer()
	}
	return otherwise
}

// checkSettings evaluates the expressions of a construct's clauses.
func (e *evaluator) checkSettings(s *Statement, t *task) {
	const largest = 8
	for _, c := range s.Clauses {
		if c.Value == nil {
			continue
		}
		v := e.compute(c.Value, t)
		if c.Name == "if" || c.Name == "final" {
			require(v.Category == Logical || !e.isFortran() && v.isIntegral(), "a condition is not logical")
			continue
		}
		mayBeLow := c.Name == "linear" || (c.Name == "priority" || c.Name == "filter") && v.integer() == 0
		require(v.isIntegral() && v.integer() <= largest && (v.integer() > 0 || mayBeLow), "a clause is out of range")
	}
}

func (e *evaluator) parallel(combined *Statement, t *task) {
	e.checkSettings(combined, t)
	s := split(combined)
	const someThreads = 2 // where the result does not depend on how many
	size := e.setting(s, "num_threads", t, someThreads)
	if e.setting(s, "if", t, 1) == 0 {
		size = 1
	}
	isFixed := t.team == nil && s.clause("num_threads") != nil || size == 1 && !combined.has("teams")
	require(isFixed || combined.Kind != "parallel" && s.Body[0].clause("filter") == nil, "its team's size is open")
	clauses := e.sharingOf(s, t)
	e.reductions++
	crew := &team{synchronised: e.after(t.now), firstTask: len(e.taskEnds)}
	var threads []*task
	var copies []*instance
	for number := range size {
		thread := t.part(e.after(crew.synchronised))
		thread.team = crew
		thread.isFinal = false
		thread.closeReductions()
		for name, b := range thread.names {
			b.isPrivate = false
			thread.names[name] = b
		}
		if t.team != nil || combined.has("teams") {
			e.loseThreadprivates(thread)
		} else {
			e.giveThreadprivates(s, t, thread, number, isFixed && len(e.lastTeam) == size)
		}
		copies = append(copies, e.privatise(clauses, t.names, thread)...)
		threads = append(threads, thread)
	}
	if t.team == nil {
		e.lastTeam = nil
		if isFixed {
			e.lastTeam = threads
		}
	}
	e.run(s.Body, threads)
	release(copies, e.after(append(endsOf(threads), crew.pieces...)...))
	e.barrier(threads)
	t.now = e.after(crew.synchronised)
}

// giveThreadprivates binds a thread's own copies, which keep their values between two teams of one size.
func (e *evaluator) giveThreadprivates(s *Statement, primary, thread *task, number int, persists bool) {
	for i := range e.Variables {
		v := &e.Variables[i]
		if !v.IsThreadprivate {
			continue
		}
		original := primary.names[v.Name].instance
		own := binding{isPrivate: true}
		switch {
		case number == 0 || original == nil:
			own.instance = original
		case s.lists(v.Name, "copyin"):
			own.instance = original.copied(primary.now)
		case persists:
			own.instance = e.lastTeam[number].names[v.Name].instance
		case !v.hasAllocation():
			own.instance = &instance{Variable: v, cells: make([]cell, len(original.cells))}
		}
		thread.names[v.Name] = own
	}
}

func endsOf(tasks []*task) (ends []segment) {
	for _, t := range tasks {
		ends = append(ends, t.now)
	}
	return ends
}

func (e *evaluator) barrier(threads []*task) {
	crew := threads[0].team
	crew.synchronised = e.after(slices.Concat(endsOf(threads), crew.pieces, e.taskEnds[crew.firstTask:])...)
	crew.pieces = nil
	for _, t := range threads {
		t.now = e.after(crew.synchronised)
	}
}

func (e *evaluator) masked(s *Statement, threads []*task) {
	for number, t := range threads {
		e.checkSettings(s, t)
		if number != e.setting(s, "filter", t, 0) {
			continue
		}
		if s.has("taskloop") {
			e.taskloop(s, t)
		} else {
			e.run(s.Body, []*task{t})
		}
	}
}

// workshare runs each piece of work on some thread, which may be any.
func (e *evaluator) workshare(s *Statement, threads []*task) {
	for _, c := range s.Clauses {
		needsShared := slices.Contains(sharingClauses, c.Name) && c.Name != "private"
		require(!needsShared || !threads[0].names[c.Variable].isPrivate, "a worksharing clause has a private variable")
		require(c.Name != "copyprivate" || threads[0].names[c.Variable].isPrivate, "copyprivate has a shared variable")
	}
	e.reductions++
	if s.Kind == "scope" {
		e.scope(s, threads)
	} else {
		e.shareOut(s, threads)
	}
	if s.clause("nowait") == nil {
		e.barrier(threads)
	}
}

func (e *evaluator) scope(s *Statement, threads []*task) {
	var inner []*task
	var copies []*instance
	for _, t := range threads {
		own := t.part(t.now)
		copies = append(copies, e.privatise(e.sharingOf(s, t), t.names, own)...)
		inner = append(inner, own)
	}
	e.run(s.Body, inner)
	release(copies, e.after(endsOf(inner)...))
	for i, t := range threads {
		t.now = inner[i].now
	}
}

func (e *evaluator) shareOut(s *Statement, threads []*task) {
	crew := threads[0].team
	anyone := threads[0].part(e.after(crew.synchronised))
	views := mergeCopies(anyone, threads)
	if s.Kind == "workshare" { // which leaves the use of a private variable unspecified
		for name, b := range anyone.names {
			if b.isPrivate {
				anyone.names[name] = binding{}
			}
		}
	}
	e.checkSettings(s, anyone)
	w := e.newWork(s, anyone)
	w.copies = append(w.copies, views...)
	crew.pieces = slices.Concat(crew.pieces, w.run(), []segment{anyone.now})
	for _, view := range views {
		for _, t := range threads {
			own := t.names[view.Name].instance
			if s.lists(view.Name, "copyprivate") {
				own.assign(t.now, view)
			} else {
				own.follow(view, t.now)
			}
		}
	}
	for _, c := range s.Clauses {
		isView := func(view *instance) bool { return view.Name == c.Variable }
		require(c.Name != "copyprivate" || slices.ContainsFunc(views, isView), "copyprivate has no copies to work on")
	}
}

// mergeCopies gives a task that stands for any thread a view of each variable that the threads have their own of.
// It has the values on which they all agree.
func mergeCopies(anyone *task, threads []*task) (views []*instance) {
	for name, first := range anyone.names {
		if !first.isPrivate || first.reduction != nil || first.instance == nil {
			continue
		}
		if slices.ContainsFunc(threads, func(t *task) bool { return t.names[name].instance == nil }) {
			anyone.names[name] = binding{isPrivate: true}
			continue
		}
		if first.Form == Pointer && threads[len(threads)-1].names[name].instance == first.instance {
			continue // only the pointer is private
		}
		view := &instance{Variable: first.Variable, cells: make([]cell, len(first.cells))}
		for i, c := range first.cells {
			differs := func(t *task) bool {
				other := t.names[name].cells[i]
				return !other.isDefined || other.value != c.value
			}
			if !slices.ContainsFunc(threads, differs) {
				view.cells[i].set(c.value)
			}
		}
		anyone.names[name] = binding{instance: view, isPrivate: true}
		views = append(views, view)
	}
	return views
}

// follow does to a thread's copy what pieces of work may have done to it, by way of a view.
func (in *instance) follow(view *instance, at segment) {
	for i, c := range view.cells {
		if c.isWritten || c.wasWritten {
			in.cells[i].spoil(at)
		} else if c.isReadFirst || c.wasReadFirst {
			in.cells[i].read(at)
		}
	}
}
