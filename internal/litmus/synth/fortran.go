package synth

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A fortranPrinter writes a subroutine. Arguments and host association need a second one inside that.
type fortranPrinter struct{ *printer }

// zero returns the text if the model has an automatic array, whose size must come from an argument.
func (p fortranPrinter) zero(text string) string {
	if p.hasAny(isAutomatic) {
		return text
	}
	return ""
}

func (p fortranPrinter) procedure() {
	hasModule := p.hasAny(func(v Variable) bool { return v.Place == InModule })
	if hasModule {
		p.line("module shared%s", p.suffix)
		p.indented(func() {
			p.types()
			p.declarations(InModule)
		})
		p.line("end module")
	}
	p.line("subroutine test%s%s", p.suffix, p.zero("(zero)"))
	p.indented(func() {
		if hasModule {
			p.line("use shared%s", p.suffix)
		} else {
			p.types()
		}
		if p.hasAny(isAutomatic) {
			p.line("integer :: zero")
		}
	})
	if p.hasAny(func(v Variable) bool { return v.Place == Argument || v.Place == InHost }) {
		p.host()
	} else {
		p.indented(p.ownPart)
	}
	p.line("end subroutine")
}

func (p fortranPrinter) host() {
	var dummies, actuals []string
	p.indented(func() {
		p.declarations(InHost)
		for _, v := range p.Variables {
			if v.Place != Argument {
				continue
			}
			dummies = append(dummies, v.Name)
			actuals = append(actuals, p.declareActual(v))
		}
		p.line("call inner(%s)", strings.Join(actuals, ", "))
	})
	p.line("contains")
	p.indented(func() {
		p.line("subroutine inner(%s)", strings.Join(dummies, ", "))
		p.indented(p.ownPart)
		p.line("end subroutine")
	})
}

// declareActual declares what is passed for an argument, and returns how. An assumed shape is not contiguous.
func (p fortranPrinter) declareActual(v Variable) string {
	v.Attribute = ""
	if v.Form != AssumedShape {
		p.declare(v)
		return v.Name
	}
	part := v.Parts[0]
	part.Shape = slices.Clone(part.Shape)
	part.Shape[0] = Dimension{Lower: 1, Extent: 2 * part.Shape[0].Extent}
	p.declare(Variable{Name: v.Name, Parts: []Part{part}})
	return v.Name + "(::2" + strings.Repeat(", :", len(part.Shape)-1) + ")"
}

func (p fortranPrinter) ownPart() {
	p.declarations("", Saved, InCommon, Argument)
	for _, c := range p.declaredReductions() {
		v := p.variable(c.Variable)
		component := strings.TrimPrefix(p.reference(&Reference{Variable: v.Name}), v.Name)
		identity := fmt.Sprint(identityOf(c.Operator))
		typeName := p.typeOf(v)
		if v.isDerived() {
			typeName = v.Name + "_type"
			identity = typeName + "(" + identity + ")"
		}
		combiner := fmt.Sprintf("omp_out%s = omp_out%[1]s %s omp_in%[1]s", component, c.Operator)
		p.line("!$omp declare reduction(%s: %s: %s) initializer(omp_priv = %s)",
			declaredName(c), typeName, combiner, identity)
	}
	for i := range p.Variables {
		p.initialise(&p.Variables[i])
	}
	p.body(p.Body)
}

func fortranType(t Type) string {
	if t.Kind == defaultKind && t.Category != Character {
		return string(t.Category)
	}
	return fmt.Sprintf("%s(%d)", t.Category, t.Kind)
}

func (p fortranPrinter) typeOf(v *Variable) string {
	if v.isDerived() {
		return "type(" + v.Name + "_type)"
	}
	return fortranType(v.Parts[0].Type)
}

// shapeText spells an array's dimensions as a variable of that form declares them.
func shapeText(shape []Dimension, form Form) string {
	var dimensions []string
	for _, d := range shape {
		lower := ""
		if d.Lower != 1 {
			lower = fmt.Sprint(d.Lower, ":")
		}
		switch form {
		case Allocatable, Pointer:
			dimensions = append(dimensions, ":")
		case AssumedShape:
			dimensions = append(dimensions, strings.TrimSuffix(lower, ":")+":")
		case Automatic:
			dimensions = append(dimensions, fmt.Sprint(lower, d.upper(), " + zero"))
		default:
			dimensions = append(dimensions, fmt.Sprint(lower, d.upper()))
		}
	}
	if dimensions == nil {
		return ""
	}
	return "(" + strings.Join(dimensions, ", ") + ")"
}

func (p fortranPrinter) types() {
	for _, v := range p.Variables {
		if !v.isDerived() {
			continue
		}
		p.line("type %s_type", v.Name)
		for _, part := range v.Parts {
			switch {
			case part.IsAllocatable:
				p.line("  %s, allocatable :: %s%s", fortranType(part.Type), part.Name,
					shapeText(part.Shape, Allocatable))
			case part.HasDefault:
				initial := p.expression(constant(numbered(part.Type, componentDefault)))
				p.line("  %s :: %s%s = %s", fortranType(part.Type), part.Name, shapeText(part.Shape, ""), initial)
			default:
				p.line("  %s :: %s%s", fortranType(part.Type), part.Name, shapeText(part.Shape, ""))
			}
		}
		p.line("end type")
	}
}

func (p fortranPrinter) declarations(places ...Place) {
	for _, v := range p.Variables {
		if !slices.Contains(places, v.Place) {
			continue
		}
		p.declare(v)
		if v.Place == InCommon {
			p.line("common %s %s", p.block(v.Name), v.Name)
		}
		if v.IsThreadprivate {
			p.line("!$omp threadprivate(%s)", p.listItem(Clause{Variable: v.Name, ByBlock: v.Place == InCommon}))
		}
	}
}

func (p fortranPrinter) block(variable string) string {
	return "/" + variable + "_block" + p.suffix + "/"
}

func (p fortranPrinter) declare(v Variable) {
	attributes := []string{p.typeOf(&v), v.Attribute}
	if v.Form == Allocatable || v.Form == Pointer {
		attributes = append(attributes, string(v.Form))
	}
	if v.Place == Saved {
		attributes = append(attributes, "save")
	}
	shape := ""
	if !v.isDerived() {
		shape = shapeText(v.Parts[0].Shape, v.Form)
	}
	p.line("%s :: %s%s", joinPresent(", ", attributes...), v.Name, shape)
}

func (p fortranPrinter) initialise(v *Variable) {
	if v.isDerived() && (v.Form == Allocatable || v.Form == Pointer) {
		p.line("allocate(%s)", v.Name)
	}
	for i, part := range v.Parts {
		name := p.reference(&Reference{Variable: v.Name, Part: i})
		if part.IsAllocatable || !v.isDerived() && v.hasAllocation() {
			p.line("allocate(%s%s)", name, shapeText(part.Shape, ""))
		}
		if v.IsUnset {
			continue
		}
		var values []string
		for _, initial := range v.initialValues(i) {
			values = append(values, p.expression(constant(initial)))
		}
		list := strings.Join(values, ", ")
		switch len(part.Shape) {
		case 0:
			p.line("%s = %s", name, list)
		case 1:
			p.line("%s = [%s]", name, list)
		default:
			p.line("%s = reshape([%s], shape(%[1]s))", name, list)
		}
	}
}

func (p fortranPrinter) listItem(c Clause) string {
	switch {
	case c.ByBlock:
		return p.block(c.Variable)
	case c.Section != nil:
		return fmt.Sprintf("%s(%d:%d)", c.Variable, c.Section.Lower, c.Section.upper())
	}
	return c.Variable
}

func (p fortranPrinter) operator(o Operator) string { return string(o) }

func (p fortranPrinter) reference(r *Reference) string {
	text := joinPresent("%", r.Variable, p.partOf(r).Name)
	var subscripts []string
	for _, subscript := range r.Subscripts {
		subscripts = append(subscripts, subscriptText(subscript.Index, subscript.Offset))
	}
	if subscripts == nil {
		return text
	}
	return text + "(" + strings.Join(subscripts, ", ") + ")"
}

func (p fortranPrinter) expression(x *Expression) string {
	switch {
	case x.Reference != nil:
		return p.reference(x.Reference)
	case slices.Contains([]Operator{Min, Max, BitAnd, BitOr, BitXor}, x.Operator):
		return fmt.Sprintf("%s(%s, %s)", x.Operator, p.expression(x.Left), p.expression(x.Right))
	case x.Operator != "":
		return fmt.Sprintf("%s %s %s", p.operand(x.Left), x.Operator, p.operand(x.Right))
	}
	kind := ""
	if x.Type.Kind != defaultKind {
		kind = fmt.Sprint("_", x.Type.Kind)
	}
	switch x.Type.Category {
	case Character:
		return "'" + x.value().text() + "'"
	case Logical:
		return fmt.Sprintf(".%t.%s", x.value().isTrue(), kind)
	case Complex:
		return fmt.Sprintf("(%s%s, %s%[2]s)", decimal(x.Real), kind, decimal(x.Imaginary))
	case Real:
		return decimal(x.Real) + kind
	}
	return fmt.Sprint(x.value().integer(), kind)
}

// decimal always has a point.
func decimal(x float64) string {
	if x == math.Trunc(x) {
		return fmt.Sprint(int(x), ".0")
	}
	return fmt.Sprint(x)
}

func (p fortranPrinter) body(body []Statement) {
	for i := range body {
		s := &body[i]
		switch {
		case s.Kind == Bounds:
			p.line("print *, lbound(%s), ubound(%[1]s)", p.reference(s.Target))
		case s.Kind == Print:
			p.print(s.Target)
		case s.isSimple():
			p.assignment(s)
		default:
			p.construct(s)
		}
	}
}

// print shows only integers, since compilers format other numbers as they like.
func (p fortranPrinter) print(r *Reference) {
	switch p.partOf(r).Type.Category {
	case Real:
		p.line("print *, int(%s)", p.reference(r))
	case Complex:
		p.line("print *, int(%s), int(aimag(%[1]s))", p.reference(r))
	default:
		p.line("print *, %s", p.reference(r))
	}
}

func (p fortranPrinter) assignment(s *Statement) {
	target := p.reference(s.Target)
	assigned := s.Value
	if s.Kind == Update {
		assigned = operationOf(s)
	}
	lines := []string{target + " = " + p.expression(assigned)}
	if s.Kind == Swap {
		lines = []string{fmt.Sprintf("if (%s == %s) then", target, p.operand(s.Expected)), "  " + lines[0], "end if"}
	}
	if s.Atomic != nil {
		p.line("!$omp %s", p.atomicDirective(s))
	}
	if s.Into != nil {
		capture := p.reference(s.Into) + " = " + target
		switch s.Atomic.Capture {
		case CaptureBefore:
			lines = slices.Insert(lines, 0, capture)
		case CaptureFailure:
			lines = slices.Insert(lines, 2, "else", "  "+capture)
		default:
			lines = append(lines, capture)
		}
		lines = append(lines, "!$omp end atomic")
	}
	for _, line := range lines {
		p.line("%s", line)
	}
}

func (p fortranPrinter) construct(s *Statement) {
	// Before OpenMP 5.2, these could only be on the directive at the end.
	isAtEnd := func(c Clause) bool { return c.Name == "nowait" || c.Name == "copyprivate" }
	if s.Kind != Sequential {
		p.line("!$omp %s", p.directive(s, func(c Clause) bool { return !isAtEnd(c) }))
	}
	for _, l := range s.Loops {
		step := p.expression(l.Step)
		if l.IsDown {
			step = "-" + p.operand(l.Step)
		} else if step == "1" {
			step = ""
		}
		p.line("do %s = %s", l.Index, joinPresent(", ", p.expression(l.From), p.expression(l.To), step))
		p.depth++
	}
	p.body(s.Body)
	for range s.Loops {
		p.depth--
		p.line("end do")
	}
	ending := p.clauses(s, func(c Clause) bool { return isAtEnd(c) || c.Name == "name" })
	isBlock := !s.isLoop() && s.Kind != "section" && !slices.Contains(standingAlone, s.Kind)
	if isBlock || ending != nil {
		p.line("!$omp end %s", strings.Join(append([]string{string(s.Kind)}, ending...), " "))
	}
}
