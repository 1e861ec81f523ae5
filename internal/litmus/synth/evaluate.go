package synth

// The meaning of a model, and of its simple statements.

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// An InvalidError says why OpenMP or the language does not define what a model prints.
type InvalidError string

func (e InvalidError) Error() string { return string(e) }

// require ends an evaluation, at any depth, unless the condition holds.
func require(holds bool, otherwise InvalidError) {
	if !holds {
		panic(otherwise)
	}
}

// Evaluate returns the one output that a correct compiler gives the model, as driver.Words has it.
// The error is an InvalidError.
func (m *Model) Evaluate() (output string, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case InvalidError:
			err = cause
		default:
			panic(cause)
		}
	}()
	m.checkRules()
	e := &evaluator{Model: m, executed: map[*Statement]bool{}}
	initial := &task{now: e.after(), names: map[string]binding{}}
	for i := range m.Variables {
		v := &m.Variables[i]
		initial.names[v.Name] = binding{instance: declare(v), isPrivate: !v.Place.isStatic() || v.IsThreadprivate}
	}
	e.run(m.Body, []*task{initial})
	for _, end := range e.taskEnds {
		require(initial.now.follows(end.id), "a task outlives the procedure")
	}
	for s, around := range all(m.Body) {
		isRun := e.executed[s] || s.Kind == "section" && e.executed[around[len(around)-1]]
		require(isRun || m.isPlainlyValid(s), "a statement is never executed, and so is not checked")
	}
	return strings.Join(e.printed, " "), nil
}

// isPlainlyValid reports whether a statement compiles, whatever values it would meet.
func (m *Model) isPlainlyValid(s *Statement) bool {
	if !s.isSimple() || s.Atomic != nil || s.Value == nil || m.variable(s.Target.Variable).IsThreadprivate {
		return false
	}
	t := m.partOf(s.Target).Type
	isSafe := slices.Contains(reductionOperators, s.Operator) && m.accepts(s.Operator, t, t)
	return s.Value.isConstant() && s.Value.Type == t && t.fits(s.Value.value().number, 0) &&
		(s.Kind == Assign || isSafe)
}

func declare(v *Variable) *instance {
	in := newInstance(v)
	for i, part := range v.Parts {
		for k, initial := range v.initialValues(i) {
			if !v.IsUnset {
				in.cells[v.offsetOf(i)+k].set(initial.convert(part))
			}
		}
	}
	return in
}

type evaluator struct {
	*Model
	executed   map[*Statement]bool
	segments   int
	reductions int
	printed    []string
	output     cell      // whose accesses are the prints
	taskEnds   []segment // of every explicit task so far
	lastTeam   []*task   // of the last outermost parallel region, whose threadprivate copies may persist
}

// A task is an implicit or an explicit one, or a piece of work that some thread of a team takes.
type task struct {
	now   segment
	names map[string]binding
	team  *team // nil outside all parallel regions
	// critical is the lock that it holds.
	critical string
	// turn is the end of the last ordered region of the loop that it is an iteration of.
	turn *segment

	isFinal  bool
	children []child
}

// part returns what runs beside the task, from some point on, with the same variables.
func (t *task) part(from segment) *task {
	return &task{now: from, names: maps.Clone(t.names), team: t.team, isFinal: t.isFinal}
}

// run executes a body on all the threads of a team at once, or on one task.
func (e *evaluator) run(body []Statement, threads []*task) {
	for i := range body {
		s := &body[i]
		e.executed[s] = true
		switch {
		case s.Kind == "barrier":
			e.barrier(threads)
		case slices.Contains(worksharing, s.Kind):
			e.workshare(s, threads)
		case s.runsInOrder():
			e.sequentialLoop(s, threads)
		case s.leaves()[0] == "masked":
			e.masked(s, threads)
		default:
			for _, t := range threads {
				e.statement(s, t)
			}
		}
	}
}

func (e *evaluator) statement(s *Statement, t *task) {
	switch {
	case s.Kind == Print || s.Kind == Bounds:
		e.print(s, t)
	case s.isSimple():
		e.assignment(s, t)
	case s.startsTeam():
		e.parallel(s, t)
	case s.Kind == "simd":
		e.simd(s, t)
	case s.has("taskloop"):
		e.taskloop(s, t)
	case s.Kind == "task":
		e.explicitTask(s, t)
	case s.Kind == "taskwait":
		e.taskwait(s, t)
	case s.Kind == "taskgroup":
		e.taskgroup(s, t)
	case s.Kind == "critical":
		t.critical = "critical " + s.keyword("name")
		e.run(s.Body, []*task{t})
		t.critical = ""
	case s.Kind == "ordered":
		t.now = e.after(t.now, *t.turn)
		e.run(s.Body, []*task{t})
		*t.turn = t.now
		t.now = e.after(t.now)
	default:
		require(s.Kind == "flush" || s.Kind == "taskyield", "a directive is out of place")
	}
}

// keyword returns that of a clause, or "" if there is no such clause.
func (s *Statement) keyword(clause string) string {
	if c := s.clause(clause); c != nil {
		return c.Keyword
	}
	return ""
}

// cellsOf returns those that a reference stands for.
func (e *evaluator) cellsOf(r *Reference, t *task) []cell {
	b := t.names[r.Variable]
	part := e.partOf(r)
	require(b.instance != nil, "it uses a pointer or an allocation that is undefined")
	first := b.offsetOf(r.Part)
	if r.Subscripts == nil {
		require(b.section == nil, "it uses an array outside the section that is reduced")
		return b.cells[first : first+part.size()]
	}
	require(len(r.Subscripts) == len(part.Shape), "an array has another rank")
	stride := 1
	for i, subscript := range r.Subscripts {
		at := subscript.Offset
		if subscript.Index != "" {
			index := e.compute(nameOf(subscript.Index), t)
			at = e.apply(Add, index, numbered(defaultInteger, max(0, at))).integer() + min(0, at)
		}
		d := part.Shape[i]
		require(at >= d.Lower && at <= d.upper(), "a subscript is out of bounds")
		require(b.section == nil || at >= b.section.Lower && at <= b.section.upper(), "it leaves a reduction's section")
		first += (at - d.Lower) * stride
		stride *= d.Extent
	}
	return b.cells[first : first+1]
}

// plainCellsOf is cellsOf for any use but the update of a reduction.
func (e *evaluator) plainCellsOf(r *Reference, t *task) []cell {
	require(t.names[r.Variable].reduction == nil, "it observes or overwrites a reduction's copy")
	return e.cellsOf(r, t)
}

func (e *evaluator) compute(x *Expression, t *task) value {
	switch {
	case x.Reference != nil:
		require(len(x.Reference.Subscripts) == len(e.partOf(x.Reference).Shape), "an operand is an array")
		return e.plainCellsOf(x.Reference, t)[0].read(t.now)
	case x.Operator != "":
		return e.apply(x.Operator, e.compute(x.Left, t), e.compute(x.Right, t))
	}
	require(x.Type.fits(x.value().number, 0), "a constant does not fit its type")
	return x.value()
}

// assignment executes an Assign, an Update or a Swap.
func (e *evaluator) assignment(s *Statement, t *task) {
	operand := e.compute(s.Value, t)
	part := e.partOf(s.Target)
	capture := func(when Capture) {
		if s.Atomic != nil && s.Atomic.Capture == when {
			captured := e.compute(&Expression{Reference: s.Target}, t)
			e.plainCellsOf(s.Into, t)[0].write(t.now, captured.convert(e.partOf(s.Into)))
		}
	}
	capture(CaptureBefore)
	switch s.Kind {
	case Assign:
		cells := e.plainCellsOf(s.Target, t)
		for i := range cells {
			cells[i].write(t.now, operand.convert(part))
		}
	case Update:
		cells := e.cellsOf(s.Target, t)
		for i := range cells {
			e.update(s, &cells[i], operand, t)
		}
	default:
		if !e.swap(s, operand, t) {
			capture(CaptureFailure)
		}
	}
	capture(CaptureAfter)
}

func (e *evaluator) swap(s *Statement, desired value, t *task) (isEqual bool) {
	c := &e.plainCellsOf(s.Target, t)[0]
	next := c.read(t.now)
	expected := e.compute(s.Expected, t)
	// Floats are compared by their bits, and a zero may have either sign.
	require(next.isOrdered() && expected.isOrdered() && (next.isIntegral() || next.number != 0), "it cannot compare")
	isEqual = e.apply(Min, next, expected) == e.apply(Max, next, expected)
	if isEqual {
		next = desired.convert(e.partOf(s.Target))
	}
	c.write(t.now, next)
	if s.Atomic.Capture == CaptureResult {
		require(e.partOf(s.Into).Type.isIntegral(), "the result of a comparison is not an integer")
		result := value{Type: defaultInteger, number: truth(isEqual)}
		e.plainCellsOf(s.Into, t)[0].write(t.now, result.convert(e.partOf(s.Into)))
	}
	return isEqual
}

func (e *evaluator) update(s *Statement, c *cell, operand value, t *task) {
	part := e.partOf(s.Target)
	a := access{writes: true, lock: t.critical, operator: commutingAs(s, part.Type, operand)}
	if s.Atomic != nil {
		a.lock = "atomic"
	}
	if r := t.names[s.Target.Variable].reduction; r != nil {
		require(r.isOpen && r.operator == a.operator, "a reduction's copy is updated in another way")
		require(operand.Type == part.Type || r.operator == Add || r.operator == Multiply, "it converts an identity")
		require(s.Operator != Subtract || part.Type.Category != Unsigned, "an unsigned copy would wrap around")
		a.lock = r.lock
	}
	require(c.isDefined, "it updates a value that is unspecified")
	c.isReadFirst = c.isReadFirst || !c.isWritten
	c.record(t.now, a)
	left, right := c.value, operand
	if s.IsReversed {
		left, right = right, left
	}
	bound := c.bound
	c.set(e.apply(s.Operator, left, right).convert(part))
	if a.lock == "" {
		return
	}
	// Integers wrap around, but to convert a negative float to an unsigned type is undefined.
	mayBeNegative := s.Operator == Subtract || real(operand.number) < 0
	require(part.Type.Category != Unsigned || operand.isIntegral() || !mayBeNegative, "another order would be negative")
	switch a.operator {
	case Add:
		c.bound = bound + operand.size()
	case Multiply:
		c.bound = max(1, bound) * max(1, operand.size())
	}
	fits := func(t Type, bits int) bool { return t.fits(complex(c.bound, 0), bits) }
	require(fits(part.Type, part.Bits) && fits(commonType(left, right), 0), "another order of updates would overflow")
}

const maxPrintedText = 64

// print allows concurrent prints only of one text, so that there is one output.
func (e *evaluator) print(s *Statement, t *task) {
	cells := e.plainCellsOf(s.Target, t)
	var first, second []string
	if s.Kind == Bounds {
		for _, d := range e.partOf(s.Target).Shape {
			first = append(first, fmt.Sprint(d.Lower))
			second = append(second, fmt.Sprint(d.upper()))
		}
		cells = nil
	}
	for i := range cells {
		v := cells[i].read(t.now)
		switch {
		case v.Category == Logical && e.isFortran():
			first = append(first, "FT"[v.integer():][:1])
		case v.Category == Character:
			first = append(first, v.text())
		default:
			first = append(first, fmt.Sprint(v.integer()))
		}
		if v.Category == Complex {
			second = append(second, fmt.Sprint(int(imag(v.number))))
		}
	}
	line := strings.Join(append(first, second...), " ")
	if e.partOf(s.Target).Type.Category == Character && s.Kind == Print { // which a list does not separate
		line = strings.Join(first, "")
		require(len(line) <= maxPrintedText, "a compiler may break so long a text into lines")
	}
	e.output.record(t.now, access{writes: true, lock: "the output", operator: Operator(line)})
	e.printed = append(e.printed, line)
}
