package synth

// Loops, and the other constructs whose pieces of work may run in any order on threads that are not known.

import "slices"

const maxIterations = 16

// indexValues returns those that a loop's index takes, and the one that it ends with.
func (e *evaluator) indexValues(l Loop, t *task) (values []value, final value) {
	index := e.variable(l.Index).Parts[0]
	isUnsigned := false // as C then makes the arithmetic
	asIndex := func(v value) int {
		isUnsigned = isUnsigned || v.Category == Unsigned
		require(v.isIntegral(), "a loop's bound is not an integer")
		return v.convert(index).integer()
	}
	bound := func(x *Expression) int {
		v := e.compute(x, t)
		isAllowed := e.isFortran() || v.Type == index.Type || v.Type == defaultInteger
		require(isAllowed, "OpenMP wants a bound of the index's type")
		return asIndex(v)
	}
	at := bound(l.From)
	last := bound(l.To)
	step := asIndex(e.compute(l.Step, t))
	require(step > 0 && (l.Test != "!=" || step == 1 && l.Step.isConstant()), "a loop has a bad step")
	// OpenMP leaves it open what happens if counting the iterations overflows.
	require(index.Type.fits(complex(float64(max(at-last, last-at)+step), 0), 0), "a loop's count may overflow")
	direction := 1
	if l.IsDown {
		direction = -1
	}
	require(l.Test != "!=" || (last-at)*direction >= 0, "a loop does not end")
	require(!isUnsigned || min(at, last) >= 0, "a negative index meets an unsigned bound")
	if l.Test != "" {
		last -= direction
	}
	for ; (last-at)*direction >= 0; at += step * direction {
		values = append(values, numbered(index.Type, at))
		require(len(values) <= maxIterations, "a loop is too long")
	}
	require(!isUnsigned || at >= 0, "a negative index meets an unsigned bound")
	return values, numbered(index.Type, at).convert(index)
}

// bindScalar gives a task a new copy of a scalar.
func (e *evaluator) bindScalar(t *task, name string, v value) *instance {
	own := newInstance(e.variable(name))
	own.cells[0].set(v)
	t.names[name] = binding{instance: own, isPrivate: true}
	return own
}

func (e *evaluator) sequentialLoop(s *Statement, threads []*task) {
	l := s.Loops[0]
	var values []value
	for _, t := range threads {
		e.checkSettings(s, t)
		values, _ = e.indexValues(l, t) // which are the same for all, since nothing writes the bounds
	}
	for _, v := range values {
		var copies []*instance
		for _, t := range threads {
			copies = append(copies, e.bindScalar(t, l.Index, v))
		}
		e.run(s.Body, threads)
		release(copies, e.after(endsOf(threads)...))
	}
	for _, t := range threads {
		t.names[l.Index] = binding{isPrivate: true}
	}
}

// A piece is one iteration, with the value of each index, or a section.
type piece struct {
	indices []value
	body    []Statement
}

// work is the pieces of one construct, as it is being run.
type work struct {
	*evaluator
	s       *Statement
	outer   *task // which has the originals
	inner   *task // which has the copies
	clauses []Clause
	copies  []*instance // each of which serves all the pieces
	pieces  []piece
	finals  []value // of the indices, if they are specified

	linearStarts map[string]value
	lastWritten  map[string]value // of conditional lastprivate variables
}

// newWork reads the originals at the task's present point.
func (e *evaluator) newWork(s *Statement, t *task) *work {
	w := &work{
		evaluator: e, s: s, outer: t, inner: t.part(t.now), clauses: e.sharingOf(s, t),
		linearStarts: map[string]value{}, lastWritten: map[string]value{},
	}
	switch {
	case s.isLoop():
		w.listIterations()
	case s.Kind == "sections":
		for _, section := range s.Body {
			w.pieces = append(w.pieces, piece{body: section.Body})
		}
	default:
		w.pieces = []piece{{body: s.Body}}
	}
	if s.has("simd") || s.has("taskloop") {
		w.inner.closeReductions()
	}
	if s.has("simd") || s.has("taskloop") || s.clause("order") != nil {
		e.loseThreadprivates(w.inner)
	}
	w.clauses = slices.DeleteFunc(w.clauses, func(c Clause) bool { return s.counts(c.Variable) })
	w.copies = e.privatise(w.clauses, t.names, w.inner)
	for _, c := range w.clauses {
		isBoth := c.Name == "lastprivate" && s.lists(c.Variable, "firstprivate")
		require(!isBoth || !s.has("simd"), "firstprivate does not reach the copies of simd lanes")
		if c.Name == "linear" {
			w.linearStarts[c.Variable] = e.compute(nameOf(c.Variable), t)
		}
	}
	return w
}

func (w *work) listIterations() {
	outerValues, outerFinal := w.indexValues(w.s.Loops[0], w.outer)
	w.finals = []value{outerFinal}
	innerAt := func(i value) (values []value, final value) {
		inside := w.outer.part(w.outer.now)
		w.bindScalar(inside, w.s.Loops[0].Index, i)
		return w.indexValues(w.s.Loops[1], inside)
	}
	if len(outerValues) == 0 && len(w.s.Loops) > 1 {
		innerAt(outerFinal) // since the iterations of all collapsed loops are counted first
	}
	for _, i := range outerValues {
		if len(w.s.Loops) == 1 {
			w.pieces = append(w.pieces, piece{indices: []value{i}, body: w.s.Body})
			continue
		}
		innerValues, innerFinal := innerAt(i)
		require(len(innerValues) > 0 || !w.s.isTriangular(), "a row of a triangular loop is empty")
		w.finals = []value{outerFinal, innerFinal}
		for _, j := range innerValues {
			w.pieces = append(w.pieces, piece{indices: []value{i, j}, body: w.s.Body})
		}
	}
	require(len(w.pieces) <= maxIterations, "a loop nest is too long")
}

// isTriangular reports whether a bound of the inner loop is the outer one's index.
func (s *Statement) isTriangular() bool {
	return len(s.Loops) > 1 && slices.Contains(s.controls(), s.Loops[0].Index)
}

// run returns the end of each piece.
func (w *work) run() (ends []segment) {
	last := w.outer.now
	turn := last
	var linears []*instance
	for number, p := range w.pieces {
		if number > 0 {
			w.handOver()
		}
		t := w.inner.part(w.after(w.outer.now))
		t.turn = &turn
		var own []*instance
		for depth, v := range p.indices {
			own = append(own, w.bindScalar(t, w.s.Loops[depth].Index, v))
		}
		linears = w.bindLinears(t, number)
		w.evaluator.run(p.body, []*task{t})
		release(slices.Concat(own, linears, w.copies), t.now)
		w.notePiece(t, number)
		last = t.now
		ends = append(ends, last)
	}
	// Nothing but the end of the construct orders copying out.
	last = w.after(last)
	w.copyOut(last, linears)
	if len(w.pieces) > 1 {
		w.handOver()
	}
	return append(ends, last)
}

func (w *work) handOver() {
	for _, in := range w.copies {
		in.nextPiece()
	}
}

// linearAt returns the value of a linear variable at the start of an iteration.
func (w *work) linearAt(c Clause, iteration int) value {
	start := w.linearStarts[c.Variable]
	step := 1
	if c.Value != nil {
		step = w.compute(c.Value, w.outer).integer()
	}
	require(step >= 0 || start.Category != Unsigned, "a step would wrap around")
	return numbered(start.Type, start.integer()+iteration*step).convert(Part{Type: start.Type})
}

func (w *work) bindLinears(t *task, iteration int) (copies []*instance) {
	for _, c := range w.clauses {
		if c.Name == "linear" {
			copies = append(copies, w.bindScalar(t, c.Variable, w.linearAt(c, iteration)))
		}
	}
	return copies
}

// notePiece looks at what one has left in its copies.
func (w *work) notePiece(t *task, number int) {
	for _, c := range w.clauses {
		if c.Name != "linear" && c.Modifier != "conditional" {
			continue
		}
		own := t.names[c.Variable].cells[0]
		if c.Name == "linear" {
			require(own.isDefined && own.value == w.linearAt(c, number+1), "an iteration does not make the linear step")
		} else if own.isWritten {
			require(own.isDefined, "it keeps a value that is unspecified")
			w.lastWritten[c.Variable] = own.value
		}
	}
}

// copyOut updates the originals of lastprivate and linear variables.
func (w *work) copyOut(at segment, linears []*instance) {
	for _, c := range w.clauses {
		original := w.outer.names[c.Variable].instance
		last, isWritten := w.lastWritten[c.Variable]
		switch {
		case c.Name != "lastprivate" && c.Name != "linear":
		case len(w.pieces) == 0 || c.Modifier == "conditional" && !isWritten:
			original.spoil(at)
		case c.Modifier == "conditional":
			original.cells[0].write(at, last)
		case c.Name == "linear":
			original.assign(at, linears[0])
			linears = linears[1:]
		default:
			original.assign(at, w.inner.names[c.Variable].instance)
		}
	}
	for depth, l := range w.s.Loops {
		isKept := w.s.lists(l.Index, "lastprivate")
		// The index of simd or loop is copied out too, unless its loop declares it or it is made private.
		isImplied := (w.s.has("simd") || w.s.has("loop")) && (w.isFortran() || !w.isLoopsOwn(l.Index))
		if !isKept && !isImplied {
			continue
		}
		original := w.outer.names[l.Index].instance
		require(original != nil, "an index is copied out to nothing")
		if isKept && len(w.pieces) > 0 {
			original.cells[0].write(at, w.finals[depth])
		} else {
			original.spoil(at)
		}
	}
}

func (e *evaluator) simd(s *Statement, t *task) {
	e.checkSettings(s, t)
	e.reductions++
	t.now = e.after(e.newWork(s, t).run()...)
}
