package synth

// The data environment: what a name stands for inside a construct.

import (
	"fmt"
	"slices"
)

// A binding is the meaning of a name for one task. With no instance, the name may not be used.
type binding struct {
	*instance
	// isPrivate is set unless all the threads of the innermost team share it.
	isPrivate bool
	// A reduction's copies stand for its original, since they may only be updated.
	reduction *reduction
	section   *Dimension
	// pointer stands for a private copy of one, whose life may be shorter than its target's.
	pointer *instance
}

type reduction struct {
	operator   Operator
	lock       string // which stands for combining the copies
	isOpen     bool   // whether this task has a copy
	takesTasks bool   // whether those that it creates may join by in_reduction
}

// sharingOf returns a construct's clauses of data sharing, with those that are implicit.
func (e *evaluator) sharingOf(s *Statement, t *task) []Clause {
	clauses := slices.DeleteFunc(slices.Clone(s.Clauses), func(c Clause) bool {
		return !slices.Contains(sharingClauses, c.Name)
	})
	if !s.startsTeam() && s.Kind != "task" && !s.has("taskloop") {
		return clauses
	}
	for _, name := range namesIn(s.Body) {
		v := e.variable(name)
		if s.counts(name) || v.IsThreadprivate || s.lists(name, sharingClauses...) {
			continue
		}
		attribute := s.keyword("default")
		switch {
		case attribute != "":
			applies := e.isFortran() || attribute == "shared" || !v.Place.isStatic()
			require(applies, "C's default is not for a static variable")
		case !s.startsTeam() && t.names[name].isPrivate:
			require(v.Place != InHost || t.team != nil, "it is unclear whether a task shares its host's variable")
			attribute = "firstprivate"
		default:
			attribute = "shared"
		}
		clauses = append(clauses, Clause{Name: attribute, Variable: name})
	}
	return clauses
}

// privatise gives a task the copies and the reductions that the clauses ask for, and returns the copies.
// outer has the originals.
func (e *evaluator) privatise(clauses []Clause, outer map[string]binding, t *task) (copies []*instance) {
	for _, c := range clauses {
		original := outer[c.Variable]
		v := e.variable(c.Variable)
		own := binding{isPrivate: true}
		isFirstprivate := slices.ContainsFunc(clauses, func(other Clause) bool {
			return other.Variable == c.Variable && other.Name == "firstprivate"
		})
		if c.Name != "shared" && (c.Name != "private" || v.hasAllocation() && v.Form != Pointer) {
			require(original.instance != nil, "it privatises what is undefined")
			require(original.reduction == nil || isReduction(c), "it privatises a reduction's copy")
		}
		switch {
		case c.Name == "shared", c.Name == "linear", c.Name == "lastprivate" && isFirstprivate:
			continue
		case isReduction(c):
			own = e.reduce(c, original, t.now)
		case v.Form == Pointer:
			own.pointer = &instance{Variable: v}
			copies = append(copies, own.pointer)
			if isFirstprivate { // or else its association is undefined
				own.instance = original.instance
			}
		case isFirstprivate:
			own.instance = original.copied(t.now)
			copies = append(copies, own.instance)
		default:
			own.instance = newInstance(v)
			copies = append(copies, own.instance)
		}
		t.names[c.Variable] = own
	}
	return copies
}

// reduce returns the binding of a copy. The original is updated even if no copy is.
func (e *evaluator) reduce(c Clause, original binding, at segment) binding {
	r := reduction{
		operator: c.Operator, lock: fmt.Sprint("reduction ", e.reductions), isOpen: c.Name != "task_reduction",
		takesTasks: c.Name != "reduction" || c.Modifier == "task",
	}
	outer := original.reduction
	if c.Name == "in_reduction" {
		require(outer != nil && outer.takesTasks, "in_reduction has no reduction to join")
	} else {
		require(outer == nil || outer.isOpen, "it reduces into what only tasks may")
	}
	if outer != nil {
		isSameSection := c.Section == original.section ||
			c.Section != nil && original.section != nil && *c.Section == *original.section
		require(outer.operator == c.Operator && isSameSection, "nested reductions differ")
		r.lock = outer.lock
	}
	cells := original.cells
	if c.Section != nil {
		cells = cells[c.Section.Lower-original.Parts[0].Shape[0].Lower:][:c.Section.Extent]
	}
	for i := range cells {
		cell := &cells[i]
		require(cell.isDefined, "it reduces into a value that is unspecified")
		cell.isReadFirst = cell.isReadFirst || !cell.isWritten
		cell.record(at, access{writes: true, lock: r.lock, operator: c.Operator})
		// In C these make a number 0 or 1, which would show whether a copy that nothing has updated is combined.
		isLogical := c.Operator == And || c.Operator == Or
		require(!isLogical || cell.number == truth(cell.isTrue()), "a logical reduction starts from another number")
	}
	return binding{instance: original.instance, isPrivate: true, reduction: &r, section: c.Section}
}

// closeReductions takes the copies of reductions away from what would run beside their owner.
func (t *task) closeReductions() {
	for name, b := range t.names {
		if b.reduction != nil {
			t.names[name] = binding{isPrivate: b.isPrivate}
		}
	}
}

// loseThreadprivates is for what may run on any thread.
func (e *evaluator) loseThreadprivates(t *task) {
	for _, v := range e.Variables {
		if v.IsThreadprivate {
			t.names[v.Name] = binding{isPrivate: true}
		}
	}
}

func release(copies []*instance, at segment) {
	for _, in := range copies {
		in.release(at)
	}
}
