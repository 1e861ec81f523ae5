package synth

// A clause shows a defect only if the program relies on it. So each variable comes with a clause, the
// statements that one would write under that, and whichever prints of it have a defined result.

import "slices"

var allCategories = []Category{Integer, Integer, Integer, Unsigned, Real, Real, Complex, Logical, Character}

func (g *generator) shape() (shape []Dimension) {
	for range pick(g, 1, 1, 1, 2) {
		d := Dimension{Extent: 2 + g.random.IntN(2)}
		if g.isFortran() {
			d.Lower = pick(g, 1, 1, 0, 3, -2)
		}
		shape = append(shape, d)
	}
	return shape
}

// newVariable returns any that the language has, of the categories.
func (g *generator) newVariable(categories ...Category) Variable {
	for {
		v := Variable{Parts: []Part{{Type: g.typeOf(slices.Clone(categories)...)}}}
		v.Start = pick(g, 1, 2, 3, 5, 6, 12, -3, -6, large(v.Parts[0].Type))
		if g.oneIn(3) {
			v.Parts[0].Shape = g.shape()
		}
		if g.oneIn(6) {
			v.Parts = g.components(v.Parts[0])
		}
		v.Place = rarely(g, 3, Saved, InModule, InCommon, Argument, Argument, InHost)
		v.Form = rarely(g, 3, Allocatable, Allocatable, Pointer, Pointer, Automatic, AssumedShape)
		v.Attribute = rarely(g, 8, "volatile", "target", "optional", "value")
		alone := Model{Language: g.Language, Variables: []Variable{v}}
		if _, invalid := alone.Evaluate(); invalid == nil {
			return v
		}
	}
}

func (g *generator) components(first Part) []Part {
	parts := []Part{first}
	if g.oneIn(2) {
		parts = append(parts, Part{Type: g.typeOf(slices.Clone(allCategories)...)})
		g.random.Shuffle(len(parts), func(i, j int) { parts[i], parts[j] = parts[j], parts[i] })
	}
	for i := range parts {
		part := &parts[i]
		part.Name = "pq"[i:][:1]
		switch {
		case g.oneIn(2):
		case !g.isFortran():
			part.Bits = pick(g, 5, 7, 11, 20, 33)
		case g.oneIn(3):
			part.HasDefault = true
		default:
			part.IsAllocatable = true
		}
	}
	return parts
}

// whole returns a reference to any part of a variable.
func (g *generator) whole(name string) *Reference {
	return &Reference{Variable: name, Part: g.random.IntN(len(g.variable(name).Parts))}
}

// element returns any one of a variable.
func (g *generator) element(name string) *Reference {
	r := g.whole(name)
	for _, d := range g.partOf(r).Shape {
		r.Subscripts = append(r.Subscripts, Subscript{Offset: d.Lower + g.random.IntN(d.Extent)})
	}
	return r
}

// target returns what a statement may assign of a variable.
func (g *generator) target(name string) *Reference {
	if g.isFortran() && g.oneIn(2) {
		return g.whole(name)
	}
	return g.element(name)
}

// indicesAt returns those of the loops around a site.
func (g *generator) indicesAt(site int) (indices []string) {
	for _, s := range g.nest(site) {
		for _, l := range s.Loops {
			indices = append(indices, l.Index)
		}
	}
	return indices
}

// operandFor returns an expression that can most likely meet a value of the type.
func (g *generator) operandFor(t Type, site int) *Expression {
	small := pick(g, 1, 2, 3, 4, 7, 9, -1, -2, large(t))
	indices := g.indicesAt(site)
	other := t
	if t.isNumeric() && g.oneIn(4) {
		other = g.typeOf(Integer, Unsigned, Real, Real, Complex)
	} else if t.Category == Logical && g.oneIn(3) {
		other = g.typeOf(Logical)
	}
	switch {
	case t.isNumeric() && indices != nil && g.oneIn(2):
		return nameOf(pick(g, indices...))
	case g.oneIn(6):
		return nameOf(g.declare(Variable{Parts: []Part{{Type: other}}, Start: small}, "de"))
	case t.isNumeric() && g.oneIn(8):
		operator := pick(g, Add, Subtract, Multiply, Max)
		return &Expression{Operator: operator, Left: g.operandFor(t, site), Right: g.operandFor(t, site)}
	case other.Category == Real && g.oneIn(2):
		return &Expression{Type: other, Real: float64(small) + 0.5}
	}
	return constant(numbered(other, small))
}

var updateOperators = slices.Concat(reductionOperators,
	[]Operator{Add, Subtract, Subtract, Divide, ShiftLeft, ShiftRight})

// operatorFor returns one of the choices that takes the type, if any does.
func (g *generator) operatorFor(t Type, choices []Operator) Operator {
	fitting := slices.DeleteFunc(slices.Clone(choices), func(o Operator) bool { return !g.accepts(o, t, t) })
	if len(fitting) == 0 {
		return Add
	}
	return pick(g, fitting...)
}

func (g *generator) assignment(target *Reference, site int) Statement {
	return Statement{Kind: Assign, Target: target, Value: g.operandFor(g.partOf(target).Type, site)}
}

func (g *generator) update(target *Reference, site int) Statement {
	s := g.assignment(target, site)
	s.Kind = Update
	s.Operator = g.operatorFor(g.partOf(target).Type, updateOperators)
	s.IsReversed = g.oneIn(4)
	s.IsTerse = !g.isFortran() && g.oneIn(2)
	return s
}

// assignAll gives each element of a variable a value.
func (g *generator) assignAll(name string, site int) (statements []Statement) {
	for i, part := range g.variable(name).Parts {
		targets := []*Reference{{Variable: name, Part: i}}
		if !g.isFortran() {
			targets = elementsOf(targets[0], part)
		}
		for _, target := range targets {
			statements = append(statements, g.assignment(target, site))
		}
	}
	return statements
}

// show prints each part of a variable at the end of a body, if that has one result.
func (g *generator) show(name string, site int) (isShown bool) {
	for i, part := range g.variable(name).Parts {
		r := &Reference{Variable: name, Part: i}
		if part.Shape != nil && g.oneIn(2) {
			g.try(func() { g.add(site, Statement{Kind: Bounds, Target: r}) })
		}
		isShown = g.try(func() { g.add(site, Statement{Kind: Print, Target: r}) }) || isShown
	}
	return isShown
}

// observe makes a variable's value at the end of a site's body part of the output, by a print or a shared array.
func (g *generator) observe(name string, site int) {
	if g.oneIn(2) && g.show(name, site) {
		return
	}
	var result string
	isKept := g.try(func() {
		observed := g.element(name)
		part := Part{Type: g.partOf(observed).Type}
		target := &Reference{}
		indices := g.indicesAt(site)
		for _, index := range indices[max(0, len(indices)-2):] {
			values := g.ranges[index]
			d := Dimension{Lower: g.lowerBound(), Extent: values.Extent}
			part.Shape = append(part.Shape, d)
			target.Subscripts = append(target.Subscripts, Subscript{Index: index, Offset: d.Lower - values.Lower})
		}
		result = g.declare(Variable{Parts: []Part{part}}, "rs")
		target.Variable = result
		g.add(site, Statement{Kind: Assign, Target: target, Value: &Expression{Reference: observed}})
		for _, s := range g.nest(site) {
			if s.Kind == "task" || s.has("taskloop") || s.clause("default") != nil {
				s.Clauses = append(s.Clauses, Clause{Name: "shared", Variable: result})
			}
		}
	})
	if isKept {
		g.show(result, 0)
	} else {
		g.show(name, site)
	}
}

// An idiom is one variable under one clause, which may be none.
type idiom struct {
	*generator
	site   int // where it is used
	home   int // the position of the construct that has the clause, in the site's nest
	clause Clause
}

func (g *generator) addIdiom() bool {
	d := idiom{generator: g, site: g.anySite()}
	nest := g.nest(d.site)
	if nest == nil || nest[len(nest)-1].has("sections") {
		return false
	}
	d.home = max(g.random.IntN(len(nest)), g.random.IntN(len(nest)))
	isSetting := func(name string) bool { return !slices.Contains(listClauses, name) }
	names := slices.DeleteFunc(nest[d.home].allowedClauses(), isSetting)
	for _, common := range []string{"reduction", "lastprivate", "copyprivate", "copyprivate", "depend"} {
		if slices.Contains(names, common) {
			names = append(names, common)
		}
	}
	if d.home == len(nest)-1 && slices.Contains(nest[d.home].allowedClauses(), "ordered") {
		names = append(names, "ordered")
	}
	d.clause.Name = pick(g, append(names, "", "")...)
	if d.clause.Name == "lastprivate" && nest[d.home].isLoop() && g.oneIn(4) {
		return d.keepIndex()
	}
	// Trying again with the same clause keeps those that are seldom valid from being rare.
	const tries = 16
	for range tries {
		if attempt := d; g.try(attempt.begin) {
			attempt.finish()
			return true
		}
	}
	return false
}

// keepIndex makes the index of a loop lastprivate.
func (d *idiom) keepIndex() bool {
	isKept := d.try(func() {
		s := d.nest(d.site)[d.home]
		d.clause.Variable = pick(d.generator, s.Loops...).Index
		s.Clauses = append(s.Clauses, d.clause)
	})
	return isKept && d.show(d.clause.Variable, 0)
}

// begin declares the variable, and adds its clauses and the statements that they need.
func (d *idiom) begin() {
	c := &d.clause
	v := d.newVariable(allCategories...)
	switch {
	case c.Name == "linear":
		for !v.isScalar() {
			v = d.newVariable(Integer, Unsigned)
		}
		if !d.oneIn(4) {
			c.Value = d.count(pick(d.generator, 1, 2, 3, -2))
		}
	case c.Name == "copyin" || (c.Name == "" || c.Name == "copyprivate") && d.oneIn(4):
		v.IsThreadprivate = true
		v.Place = pick(d.generator, Saved, InModule, InCommon)
	case isReduction(*c):
		d.chooseReduction(&v)
	case c.Name == "lastprivate":
		c.Modifier = rarely(d.generator, 6, "conditional")
	case c.Name == "depend":
		c.Keyword = pick(d.generator, keywords["depend"]...)
	}
	c.Variable = d.declare(v, "abcfgh")
	c.ByBlock = v.Place == InCommon && d.oneIn(2)
	d.addClauses()
	d.add(d.site, d.uses()...)
}

func (d *idiom) chooseReduction(v *Variable) {
	c := &d.clause
	part := v.Parts[0]
	c.Operator = d.operatorFor(part.Type, append([]Operator{Add}, reductionOperators...))
	c.IsDeclared = v.isDerived() || d.oneIn(12)
	if c.Name == "reduction" {
		c.Modifier = rarely(d.generator, 10, "task")
	}
	if len(part.Shape) == 1 && !v.isDerived() && (d.oneIn(3) || v.Form == Pointer && !d.isFortran()) {
		skipped := d.random.IntN(2)
		c.Section = &Dimension{Lower: part.Shape[0].Lower + skipped,
			Extent: part.Shape[0].Extent - max(skipped, d.random.IntN(2))}
	}
}

// addClauses gives the home its clause, and the other constructs of the nest one that may go with that.
func (d *idiom) addClauses() {
	c := d.clause
	for depth, s := range d.nest(d.site) {
		var names []string
		switch {
		case depth == d.home:
			names = d.namesAtHome()
		case isReduction(c):
			if joined, joins := d.joinReduction(s, depth); joins {
				s.Clauses = append(s.Clauses, joined)
			}
		case c.Name == "copyprivate" && depth == d.home-1 && !d.variable(c.Variable).IsThreadprivate:
			names = []string{pick(d.generator, "private", "firstprivate")}
		case d.oneIn(4):
			names = []string{pick(d.generator, "firstprivate", "firstprivate", "shared", "shared", "lastprivate",
				"private")}
		}
		for _, name := range names {
			added := Clause{Name: name, Variable: c.Variable}
			if name == c.Name && depth == d.home {
				added = c
			}
			if slices.Contains(s.allowedClauses(), name) {
				s.Clauses = append(s.Clauses, added)
			}
		}
	}
}

func (d *idiom) namesAtHome() []string {
	switch name := d.clause.Name; {
	case name == "allocate" || name == "lastprivate" && d.oneIn(3):
		return []string{"firstprivate", name}
	case name == "depend":
		return []string{"shared", name}
	case name == "ordered":
		return nil
	default:
		return []string{name}
	}
}

// joinReduction returns the clause by which another construct of the nest takes part in the reduction.
func (d *idiom) joinReduction(s *Statement, depth int) (c Clause, joins bool) {
	c = d.clause
	allowed := s.allowedClauses()
	c.Name = "reduction"
	c.Modifier = ""
	switch {
	case s.Kind == "taskgroup":
		c.Name = "task_reduction"
	case s.Kind == "task" || s.has("taskloop") && !s.startsTeam() && d.oneIn(2):
		c.Name = "in_reduction"
	case depth < d.home && d.clause.Name == "in_reduction" && !s.has("taskloop"):
		c.Modifier = "task"
	}
	return c, slices.Contains(allowed, c.Name) && !d.oneIn(3)
}

// uses returns the statements without which the clause would be idle, or invalid.
func (d *idiom) uses() []Statement {
	c := d.clause
	switch {
	case c.Name == "private" || c.Name == "lastprivate" || c.Name == "copyprivate":
		return d.assignAll(c.Variable, d.site)
	case c.Name == "linear":
		step := c.Value
		if step == nil {
			step = integer(1)
		}
		return []Statement{{Kind: Update, Target: &Reference{Variable: c.Variable}, Operator: Add, Value: step}}
	case isReduction(c):
		s := d.update(d.target(c.Variable), d.site)
		s.Operator = c.Operator
		return []Statement{s}
	case c.Name == "firstprivate" || c.Name == "copyin" || c.Name == "allocate":
		return nil
	}
	s := d.update(d.target(c.Variable), d.site)
	switch {
	case c.Name == "ordered":
		loop := d.nest(d.site)[d.home]
		if loop.clause("ordered") == nil {
			loop.Clauses = append(loop.Clauses, Clause{Name: "ordered"})
		}
		s = Statement{Kind: "ordered", Body: []Statement{s, {Kind: Print, Target: s.Target}}}
	case d.oneIn(3):
		s.Atomic = &Atomic{}
	case d.oneIn(4):
		s = Statement{Kind: "critical", Clauses: rarely(d.generator, 2, []Clause{d.setting("name")}),
			Body: []Statement{s}}
	case c.Name == "" && d.oneIn(4):
		return nil
	}
	return []Statement{s}
}

// finish observes the variable wherever that is valid, from the site outwards.
func (d *idiom) finish() {
	name := d.clause.Variable
	if !isReduction(d.clause) {
		d.observe(name, d.site)
	}
	if d.oneIn(2) && d.try(func() { d.add(d.site, d.update(d.target(name), d.site)) }) {
		d.observe(name, d.site)
	}
	nest := d.nest(d.site)
	if d.clause.Name == "depend" && d.home > 0 {
		d.addDependent(nest[d.home-1].id)
	}
	for _, s := range slices.Backward(nest[:len(nest)-1]) {
		if d.oneIn(2) || d.clause.Name == "copyprivate" {
			d.show(name, s.id)
		}
	}
	d.show(name, 0)
}

// addDependent puts a task that depends on the variable before a body's wait for tasks.
func (d *idiom) addDependent(site int) {
	name := d.clause.Variable
	d.try(func() {
		depend := Clause{Name: "depend", Variable: name, Keyword: pick(d.generator, keywords["depend"]...)}
		task := Statement{Kind: "task", Clauses: []Clause{{Name: "shared", Variable: name}, depend}}
		task.Body = []Statement{pick(d.generator, d.update(d.target(name), site),
			Statement{Kind: Print, Target: d.whole(name)})}
		if d.oneIn(4) {
			task = Statement{Kind: "taskwait", Clauses: []Clause{depend}}
		}
		body := d.bodyOf(site)
		first := slices.IndexFunc(*body, func(s Statement) bool { return s.lists(name, "depend") })
		*body = slices.Insert(*body, first+1, task)
	})
}

// These are the choices of an Atomic's fields, the plainest first.
var (
	captures     = []Capture{CaptureBefore, CaptureAfter, CaptureFailure, CaptureResult}
	memoryOrders = []string{"relaxed", "seq_cst", "release", "acquire", "acq_rel"}
)

// addAtomic adds any form of one, on a variable of its own. Most forms are defined only where no other thread competes.
func (g *generator) addAtomic() bool {
	site := rarely(g, 2, g.anySite())
	var shown []string
	isKept := g.try(func() {
		categories := slices.DeleteFunc(slices.Clone(allCategories), func(c Category) bool { return c == Character })
		name := g.declare(g.newVariable(categories...), "xyz")
		shown = []string{name}
		s := g.update(g.element(name), site)
		t := g.partOf(s.Target).Type
		s.Atomic = &Atomic{Order: rarely(g, 2, memoryOrders...), Extra: rarely(g, 12, "hint(1)", "hint(2)")}
		other := func() *Reference {
			v := Variable{Parts: []Part{{Type: t}}}
			if g.oneIn(3) {
				v = g.newVariable(categories...)
			}
			shown = append(shown, g.declare(v, "vw"))
			return g.element(shown[1])
		}
		g.chooseAtomicForm(&s, other)
		g.add(site, s)
	})
	for _, name := range shown {
		if isKept {
			g.show(name, 0)
		}
	}
	return isKept
}

// chooseAtomicForm starts from an update. other makes the variable that is read or captured into.
func (g *generator) chooseAtomicForm(s *Statement, other func() *Reference) {
	mayCapture := captures[:2]
	switch g.random.IntN(8) {
	case 0:
		*s = Statement{Kind: Assign, Value: &Expression{Reference: s.Target}, Target: other(), Atomic: s.Atomic}
		s.Atomic.IsRead = true
		return
	case 1:
		*s = Statement{Kind: Assign, Target: s.Target, Value: s.Value, Atomic: s.Atomic}
	case 2, 3:
		v := g.variable(s.Target.Variable)
		s.Kind = Swap
		s.Operator = ""
		s.IsReversed = false
		s.Expected = constant(pick(g, v.initialValues(s.Target.Part)...))
		if g.oneIn(3) {
			s.Expected = g.operandFor(s.Expected.Type, 0)
		}
		s.Atomic.Extra = rarely(g, 3, "weak", "weak", "fail(relaxed)", "fail(seq_cst)", "fail(acquire)")
		mayCapture = captures
	}
	if s.Atomic.Extra == "weak" {
		mayCapture = []Capture{CaptureResult}
	}
	if g.oneIn(2) || s.Atomic.Extra == "weak" {
		s.Atomic.Capture = pick(g, mayCapture...)
		s.Into = other()
	}
}
