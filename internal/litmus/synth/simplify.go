package synth

// The reducer's edits that keep a statement or a variable, and make it plainer.
// One that changes nothing is passed over.

import (
	"slices"
)

func isSubsequence(few, many []string) bool {
	for _, leaf := range many {
		if len(few) > 0 && few[0] == leaf {
			few = few[1:]
		}
	}
	return len(few) == 0
}

// plainLoops are what any other loop may be exchanged for.
var plainLoops = []Kind{"parallel do", "simd", "taskloop", "parallel do simd"}

// become makes a construct another, and drops what that cannot have.
func (s *Statement) become(kind Kind) {
	s.Kind = kind
	allowed := s.allowedClauses()
	s.Clauses = slices.DeleteFunc(s.Clauses, func(c Clause) bool { return !slices.Contains(allowed, c.Name) })
	if !s.isLoop() {
		splice(true)(&Statement{Loops: s.Loops, Body: s.Body})
		s.Loops = nil
	}
	for i := range s.Body {
		if s.Body[i].Kind == "section" && !s.has("sections") {
			s.Body[i].Kind = spliced
		}
	}
	if s.Kind == "parallel" && s.clause("num_threads") == nil {
		s.Clauses = append(s.Clauses, Clause{Name: "num_threads", Value: integer(1)})
	}
}

func simplerDirectives(s *Statement, exchanges bool) (changes []func(*Statement)) {
	become := func(kind Kind) { changes = append(changes, func(s *Statement) { s.become(kind) }) }
	for _, kind := range directives {
		if other := (&Statement{Kind: kind}); kind != s.Kind && isSubsequence(other.leaves(), s.leaves()) {
			become(kind)
		}
	}
	if s.isLoop() && s.Kind != Sequential {
		become(Sequential)
	}
	if exchanges && s.Kind != "parallel" && s.Kind != Sequential {
		become("parallel")
		for _, kind := range plainLoops {
			if kind == s.Kind || !s.isLoop() {
				break
			}
			become(kind)
		}
	}
	if s.Kind == "parallel" && len(s.Body) == 1 && !s.Body[0].isSimple() {
		changes = append(changes, func(s *Statement) {
			inner := s.Body[0]
			inner.Kind = "parallel " + inner.Kind
			inner.Clauses = slices.Concat(s.Clauses, inner.Clauses)
			*s = inner
		})
	}
	return changes
}

func simplerClauses(s *Statement, exchanges bool) (changes []func(*Statement)) {
	for i, c := range s.Clauses {
		change := func(change func(*Clause)) {
			changes = append(changes, func(s *Statement) { change(&s.Clauses[i]) })
		}
		changes = append(changes, func(s *Statement) { s.Clauses = slices.Delete(s.Clauses, i, i+1) })
		change(func(c *Clause) { c.Modifier = "" })
		change(func(c *Clause) { c.Section = nil })
		change(func(c *Clause) { c.IsDeclared = false })
		change(func(c *Clause) { c.ByBlock = false })
		for _, keyword := range plainer(keywords[c.Name], c.Keyword, exchanges) {
			change(func(c *Clause) { c.Keyword = keyword })
		}
		if exchanges && c.Variable != "" && !isReduction(c) {
			for _, name := range plainer([]string{"private", "firstprivate", "lastprivate", c.Name}, c.Name, true) {
				change(func(c *Clause) { *c = Clause{Name: name, Variable: c.Variable} })
			}
		}
		for _, operator := range plainer(reductionOperators, c.Operator, exchanges) {
			changes = append(changes, func(s *Statement) { s.reduceBy(c.Variable, operator) })
		}
		if c.Value == nil {
			continue
		}
		if c.Keyword != "" {
			change(func(c *Clause) { c.Value = nil })
		}
		if c.Name == "linear" {
			changes = append(changes, func(s *Statement) { s.stepByOne(i) })
			continue
		}
		if c.Name == "if" && s.has("parallel") && exchanges {
			change(func(c *Clause) { *c = Clause{Name: "num_threads", Value: integer(1)} })
			change(func(c *Clause) { *c = Clause{Name: "num_threads", Value: integer(2)} })
		}
		if isPlain := c.Value.isConstant() && c.Value.Type == defaultInteger && c.Value.Real == 2; !isPlain {
			change(func(c *Clause) { c.Value = integer(2) })
		}
	}
	return changes
}

// stepByOne takes the step from a linear clause, and from the updates that make it.
func (s *Statement) stepByOne(clause int) {
	s.Clauses[clause].Value = nil
	for inner := range all(s.Body) {
		if inner.Kind == Update && inner.Target.Variable == s.Clauses[clause].Variable {
			inner.Value = integer(1)
		}
	}
}

// reduceBy changes the operator of a reduction, and of all that takes part in it.
func (s *Statement) reduceBy(variable string, operator Operator) {
	whole := []Statement{*s}
	for inner := range all(whole) {
		if inner.Kind == Update && inner.Target.Variable == variable {
			inner.Operator = operator
		}
		for i := range inner.Clauses {
			if c := &inner.Clauses[i]; c.Variable == variable && isReduction(*c) {
				c.Operator = operator
			}
		}
	}
}

func simplerLoops(s *Statement) (changes []func(*Statement)) {
	for i, l := range s.Loops {
		rewriteBody := func(s *Statement, w rewriting) {
			for inner := range all(s.Body) {
				inner.rewrite(w)
			}
		}
		if len(s.Loops) > 1 {
			changes = append(changes, func(s *Statement) {
				s.Loops = slices.Delete(s.Loops, i, i+1)
				s.rewrite(fixIndex(l))
				rewriteBody(s, fixIndex(l))
			})
		}
		low := min(l.From.Real, l.To.Real)
		isPlain := l.From.isConstant() && l.To.isConstant() && l.Step.isConstant() && l.Step.Real == 1 && !l.IsDown &&
			l.From.Real == 1 && l.Test == ""
		for _, last := range []int{2, 4, 7, 1, 0} {
			if isPlain && (float64(last) >= l.To.Real || last < 2) {
				break
			}
			changes = append(changes, func(s *Statement) {
				s.Loops[i] = Loop{Index: l.Index, From: integer(1), To: integer(last), Step: integer(1)}
				shift := func(subscript *Subscript) { subscript.Offset += int(low) - 1 }
				rewriteBody(s, rewriting{reference: shifting(l.Index, shift)})
			})
		}
		changes = append(changes,
			func(s *Statement) { s.Loops[i].Step = integer(1) },
			func(s *Statement) { s.Loops[i].Test = "" },
			func(s *Statement) { s.Loops[i].From, s.Loops[i].To = plainConstant(l.From), plainConstant(l.To) },
			func(s *Statement) { s.Loops[i].Step = plainConstant(l.Step) })
		if l.IsDown {
			changes = append(changes, func(s *Statement) {
				s.Loops[i] = Loop{Index: l.Index, From: l.To, To: l.From, Step: l.Step, Test: l.Test}
			})
		}
	}
	return changes
}

func plainConstant(x *Expression) *Expression {
	if x.isConstant() {
		return integer(int(x.Real))
	}
	return x
}

// allOperators are in the order in which the reducer prefers them.
var allOperators = slices.Concat([]Operator{Add, Subtract}, reductionOperators[1:],
	[]Operator{Divide, ShiftLeft, ShiftRight})

func (m *Model) simplerStatements(s *Statement, exchanges bool) (changes []func(*Statement)) {
	if s.Value == nil {
		return []func(*Statement){func(s *Statement) { s.Kind = Print }}
	}
	changes = []func(*Statement){
		func(s *Statement) { s.IsReversed = false },
		func(s *Statement) { s.IsTerse = false },
		func(s *Statement) { s.Atomic, s.Into = nil, nil },
	}
	for _, operator := range plainer(allOperators, s.Operator, exchanges) {
		changes = append(changes, func(s *Statement) { s.Operator = operator })
	}
	t := m.partOf(s.Target).Type
	operands := []*Expression{s.Value.Left, s.Value.Right}
	if !s.Value.isConstant() || s.Value.Type != t {
		operands = append(operands, constant(numbered(t, 2)), constant(numbered(t, 1)), constant(numbered(t, 9)))
	}
	if s.Value.isConstant() && s.Value.value().size() > 9 {
		operands = append(operands, constant(numbered(s.Value.Type, 2)))
	}
	for _, operand := range operands {
		if operand != nil {
			changes = append(changes, func(s *Statement) { s.Value = operand })
		}
	}
	if s.Expected != nil {
		initial := constant(m.variable(s.Target.Variable).initialValues(s.Target.Part)[0])
		changes = append(changes, func(s *Statement) { s.Expected = initial })
	}
	if s.Atomic != nil {
		changes = append(changes, simplerAtomics(s.Atomic, exchanges)...)
	}
	return changes
}

func simplerAtomics(a *Atomic, exchanges bool) []func(*Statement) {
	changes := []func(*Statement){
		func(s *Statement) { s.Atomic.Capture, s.Into = "", nil },
		func(s *Statement) { s.Atomic.Order = "" },
		func(s *Statement) { s.Atomic.Extra = "" },
	}
	for _, capture := range plainer(captures, a.Capture, exchanges) {
		changes = append(changes, func(s *Statement) { s.Atomic.Capture = capture })
	}
	if exchanges {
		for _, order := range plainer(memoryOrders, a.Order, true) {
			changes = append(changes, func(s *Statement) { s.Atomic.Order = order })
		}
		changes = append(changes, func(s *Statement) {
			if s.Kind != Update {
				*s = Statement{Kind: Update, Operator: Add, Target: s.Target, Value: s.Value, Atomic: s.Atomic,
					Into: s.Into}
			}
		})
	}
	return changes
}

func (m *Model) simplerVariables(original *Variable, exchanges bool) (edits []edit) {
	name := original.Name
	change := func(change func(v *Variable)) { edits = append(edits, func(m *Model) { change(m.variable(name)) }) }
	if original.isScalar() && !original.IsUnset {
		initial := constant(original.initialValues(0)[0])
		edits = append(edits, func(m *Model) { m.rewrite(rewriting{leaf: replacing(name, initial)}) })
	}
	change(func(v *Variable) { v.Attribute = "" })
	change(func(v *Variable) { v.IsThreadprivate = false })
	for _, form := range plainer([]Form{"", Allocatable, Pointer, Automatic, AssumedShape}, original.Form, exchanges) {
		change(func(v *Variable) { v.Form = form })
	}
	for _, place := range plainer([]Place{"", Saved, InModule, InCommon, Argument, InHost}, original.Place, exchanges) {
		change(func(v *Variable) { v.Place = place })
	}
	for i, part := range original.Parts {
		edits = append(edits, m.simplerParts(original, i)...)
		for _, t := range m.plainerTypes(part.Type, exchanges) {
			edits = append(edits, func(m *Model) { m.retype(part.Type, t) })
			change(func(v *Variable) { v.Parts[i].Type = t })
		}
	}
	first := original.Parts[0]
	// What matters may be only its size.
	if exchanges && (original.isDerived() || first.Type != defaultInteger || len(first.Shape) > 1) {
		plainArray := Part{Type: defaultInteger, Shape: []Dimension{{Lower: m.lowerBound(), Extent: 8}}}
		change(func(v *Variable) { v.Parts = []Part{plainArray} })
	}
	if original.Start != 1 {
		change(func(v *Variable) { v.Start = 1 })
	}
	if m.isFortran() { // where it saves a line
		change(func(v *Variable) { v.IsUnset = true })
	}
	return edits
}

func (m *Model) plainerTypes(t Type, exchanges bool) (types []Type) {
	categories := []Category{Integer, Unsigned, Real, Complex, Logical, Character}
	for _, category := range plainer(categories, t.Category, exchanges) {
		types = append(types, Type{Category: category, Kind: defaultKind})
		if t.Kind != defaultKind {
			types = append(types, Type{Category: category, Kind: t.Kind})
		}
	}
	for _, kind := range plainer(m.kindsOf(t.Category), t.Kind, exchanges) {
		types = append(types, Type{Category: t.Category, Kind: kind})
	}
	return slices.DeleteFunc(types, func(t Type) bool { return !slices.Contains(m.kindsOf(t.Category), t.Kind) })
}

// retype changes every variable and constant of a type. Where the new one lacks an operator, that becomes addition.
func (m *Model) retype(from, to Type) {
	for _, v := range m.Variables {
		for i := range v.Parts {
			if v.Parts[i].Type == from {
				v.Parts[i].Type = to
			}
		}
	}
	m.rewrite(rewriting{leaf: func(x *Expression) *Expression {
		if x.isConstant() && x.Type == from {
			return constant(numbered(to, int(x.Real)))
		}
		return x
	}})
	for s := range all(m.Body) {
		if s.Kind == Update && m.partOf(s.Target).Type == to && !m.accepts(s.Operator, to, to) {
			s.Operator = Add
		}
		for i := range s.Clauses {
			if c := &s.Clauses[i]; isReduction(*c) && m.variable(c.Variable).Parts[0].Type == to &&
				!m.accepts(c.Operator, to, to) {
				c.Operator = Add
			}
		}
	}
}

func (m *Model) simplerParts(original *Variable, number int) (edits []edit) {
	name := original.Name
	part := original.Parts[number]
	// change edits the part, and each reference to it.
	change := func(ofPart func(*Part), ofReference func(*Reference)) {
		edits = append(edits, func(m *Model) {
			ofPart(&m.variable(name).Parts[number])
			m.rewrite(rewriting{reference: func(r Reference) Reference {
				if r.Variable == name && r.Part == number && r.Subscripts != nil {
					ofReference(&r)
				}
				return r
			}})
		})
	}
	if len(original.Parts) > 1 {
		edits = append(edits, func(m *Model) { m.keepOnly(name, number) })
	} else if original.isDerived() {
		edits = append(edits, func(m *Model) {
			v := m.variable(name)
			v.Parts[0] = Part{Type: part.Type, Shape: part.Shape}
		})
	}
	change(func(p *Part) { p.IsAllocatable, p.HasDefault, p.Bits = false, false, 0 }, func(*Reference) {})
	if part.Shape == nil {
		return edits
	}
	change(func(p *Part) { p.Shape = nil }, func(r *Reference) { r.Subscripts = nil })
	change(func(p *Part) { p.Shape = p.Shape[:1] }, func(r *Reference) { r.Subscripts = r.Subscripts[:1] })
	for i, d := range part.Shape {
		reshape := func(to Dimension) func(*Part) {
			return func(p *Part) { p.Shape = slices.Replace(slices.Clone(p.Shape), i, i+1, to) }
		}
		rebased := Dimension{Lower: m.lowerBound(), Extent: d.Extent}
		change(reshape(rebased), func(r *Reference) { r.Subscripts[i].Offset += rebased.Lower - d.Lower })
		change(reshape(Dimension{Lower: d.Lower, Extent: 2}), func(*Reference) {})
	}
	return edits
}

// keepOnly drops the other components of a variable, and the statements that assign or print them.
func (m *Model) keepOnly(name string, number int) {
	v := m.variable(name)
	v.Start += v.offsetOf(number)
	v.Parts = v.Parts[number : number+1]
	for s := range all(m.Body) {
		if s.isSimple() && s.Target.Variable == name && s.Target.Part != number {
			s.Kind = spliced
		}
	}
	m.Body = flatten(m.Body)
	m.rewrite(rewriting{reference: func(r Reference) Reference {
		if r.Variable == name {
			r.Part = 0
		}
		return r
	}})
}
