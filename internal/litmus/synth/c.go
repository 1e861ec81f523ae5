package synth

import (
	"fmt"
	"slices"
	"strings"
)

// A cPrinter writes a function. It reverses an array's dimensions, so that the elements are in Fortran's order.
type cPrinter struct{ *printer }

func (p cPrinter) procedure() {
	for i := range p.Variables {
		v := &p.Variables[i]
		if v.isDerived() {
			var members []string
			for _, part := range v.Parts {
				member := cType(part.Type) + " " + part.Name + p.declarator(part, "") + ";"
				if part.Bits > 0 && !strings.Contains(member, "signed") { // which a bit-field need not be by default
					member = "signed " + member
				}
				members = append(members, member)
			}
			p.line("%s { %s };", p.typeOf(v), strings.Join(members, " "))
		}
		if v.Place == InModule {
			p.declare(v)
		}
	}
	if p.suffix == "" {
		p.line("int main(void) {")
	} else { // which would be a different test if it were inlined among the others
		p.line("__attribute__((noinline)) void test%s(void) {", p.suffix)
	}
	p.indented(func() {
		if p.hasAny(isAutomatic) {
			p.line("int zero = 0;")
		}
		for i := range p.Variables {
			if v := &p.Variables[i]; v.Place != InModule && !p.isLoopsOwn(v.Name) {
				p.declare(v)
			}
		}
		for _, c := range p.declaredReductions() {
			v := p.variable(c.Variable)
			member := strings.TrimPrefix(p.reference(&Reference{Variable: v.Name}), p.name(v.Name))
			identity := fmt.Sprint(identityOf(c.Operator))
			if v.isDerived() {
				identity = "{" + identity + "}"
			}
			p.line("#pragma omp declare reduction(%s: %s: omp_out%[3]s %s= omp_in%[3]s) initializer(omp_priv = %[5]s)",
				declaredName(c), p.typeOf(v), member, c.Operator, identity)
		}
		p.body(p.Body)
	})
	p.line("}")
}

var (
	cIntegers = map[int]string{1: "char", 2: "short", 4: "int", 8: "long", 16: "__int128"}
	cFloats   = map[int]string{4: "float", 8: "double", extendedKind: "long double"}
)

func cType(t Type) string {
	switch {
	case t.Category == Logical:
		return "_Bool"
	case t.Category == Real:
		return cFloats[t.Kind]
	case t.Category == Complex:
		return cFloats[t.Kind] + " _Complex"
	case t.Category == Unsigned:
		return "unsigned " + cIntegers[t.Kind]
	case t.Kind == 1:
		return "signed char"
	}
	return cIntegers[t.Kind]
}

func (p cPrinter) typeOf(v *Variable) string {
	if v.isDerived() {
		return "struct " + v.Name + "_type" + p.suffix
	}
	return cType(v.Parts[0].Type)
}

func (p cPrinter) name(variable string) string {
	if p.variable(variable).Place == InModule {
		return variable + p.suffix
	}
	return variable
}

// declarator returns what follows the name of a part. more is added to each extent.
func (p cPrinter) declarator(part Part, more string) (text string) {
	if part.Bits > 0 {
		return fmt.Sprint(" : ", part.Bits)
	}
	for _, d := range slices.Backward(part.Shape) {
		text += fmt.Sprintf("[%d%s]", d.Extent, more)
	}
	return text
}

func (p cPrinter) declare(v *Variable) {
	var values []string
	for i := range v.Parts {
		for _, initial := range v.initialValues(i) {
			values = append(values, p.expression(constant(initial)))
		}
	}
	initialiser := " = {" + strings.Join(values, ", ") + "}"
	if v.isScalar() {
		initialiser = " = " + values[0]
	}
	head := joinPresent(" ", v.Attribute, p.typeOf(v))
	if v.Place == Saved {
		head = "static " + head
	}
	switch v.Form {
	case Pointer:
		p.line("%s *%s = (%s[])%s;", head, v.Name, p.typeOf(v), strings.TrimPrefix(initialiser, " = "))
	case Automatic:
		p.line("%s %s%s;", head, v.Name, p.declarator(v.Parts[0], " + zero"))
		for i, element := range p.elements(&Reference{Variable: v.Name}) {
			values[i] = element + " = " + values[i] + ";"
		}
		if !v.IsUnset {
			p.line("%s", strings.Join(values, " "))
		}
	default:
		if v.IsUnset {
			initialiser = ""
		}
		if !v.isDerived() {
			initialiser = p.declarator(v.Parts[0], "") + initialiser
		}
		p.line("%s %s%s;", head, p.name(v.Name), initialiser)
	}
	if v.IsThreadprivate {
		p.line("#pragma omp threadprivate(%s)", p.name(v.Name))
	}
}

// elements spells each that a reference stands for.
func (p cPrinter) elements(r *Reference) (elements []string) {
	if p.isElement(r) {
		return []string{p.reference(r)}
	}
	for _, element := range elementsOf(r, p.partOf(r)) {
		elements = append(elements, p.reference(element))
	}
	return elements
}

func (p cPrinter) listItem(c Clause) string {
	if c.Section != nil {
		return fmt.Sprintf("%s[%d:%d]", p.name(c.Variable), c.Section.Lower, c.Section.Extent)
	}
	return p.name(c.Variable)
}

var cOperators = map[Operator]string{BitAnd: "&", BitOr: "|", BitXor: "^", And: "&&", Or: "||"}

func (p cPrinter) operator(o Operator) string {
	if spelling, differs := cOperators[o]; differs {
		return spelling
	}
	return string(o)
}

func (p cPrinter) reference(r *Reference) string {
	text := joinPresent(".", p.name(r.Variable), p.partOf(r).Name)
	for _, subscript := range slices.Backward(r.Subscripts) {
		text += "[" + subscriptText(subscript.Index, subscript.Offset) + "]"
	}
	return text
}

// beyond returns the comparison under which the left operand is the result of Min or Max.
func beyond(o Operator) string {
	if o == Min {
		return "<"
	}
	return ">"
}

func (p cPrinter) expression(x *Expression) string {
	switch {
	case x.Reference != nil:
		return p.reference(x.Reference)
	case x.Operator == Min || x.Operator == Max:
		return fmt.Sprintf("%s %s %s ? %[1]s : %[3]s", p.operand(x.Left), beyond(x.Operator), p.operand(x.Right))
	case x.Operator != "":
		return fmt.Sprintf("%s %s %s", p.operand(x.Left), p.operator(x.Operator), p.operand(x.Right))
	}
	floatSuffix := map[int]string{4: "f", extendedKind: "L"}[x.Type.Kind]
	switch x.Type.Category {
	case Real:
		return decimal(x.Real) + floatSuffix
	case Complex:
		return fmt.Sprintf("__builtin_complex(%s%s, %s%[2]s)", decimal(x.Real), floatSuffix, decimal(x.Imaginary))
	}
	text := fmt.Sprint(x.value().integer())
	if x.Type.Category == Unsigned && x.Type.Kind >= defaultKind {
		text += "u"
	}
	if x.Type.Kind > defaultKind {
		text += "L"
	}
	return text
}

func (p cPrinter) body(body []Statement) {
	for i := range body {
		s := &body[i]
		switch {
		case s.Kind == Print:
			p.print(s.Target)
		case s.Atomic != nil:
			p.atomic(s)
		case s.isSimple():
			p.line("%s;", p.assignment(s))
		default:
			p.construct(s)
		}
	}
}

// print uses one call, so that the lines of two threads do not mix.
func (p cPrinter) print(r *Reference) {
	part := p.partOf(r)
	elements := p.elements(r)
	format, cast := "%d", ""
	if part.Type != defaultInteger {
		format, cast = "%ld", "(long)"
	}
	var args []string
	for _, element := range elements {
		args = append(args, cast+element)
	}
	for _, element := range elements {
		if part.Type.Category == Complex {
			args = append(args, cast+"__imag__ "+element)
		}
	}
	p.line(`printf("%s\n", %s);`, strings.TrimSpace(strings.Repeat(format+" ", len(args))), strings.Join(args, ", "))
}

// assignment spells an Assign or an Update as an expression.
func (p cPrinter) assignment(s *Statement) string {
	target := p.reference(s.Target)
	hasCompoundForm := !s.IsReversed && !slices.Contains([]Operator{Min, Max, And, Or}, s.Operator)
	switch {
	case s.Kind == Assign:
		return target + " = " + p.expression(s.Value)
	case p.increment(s) != "":
		return p.increment(s) + target
	case s.IsTerse && hasCompoundForm:
		return fmt.Sprintf("%s %s= %s", target, p.operator(s.Operator), p.expression(s.Value))
	}
	return target + " = " + p.expression(operationOf(s))
}

// increment returns "++" or "--" if the update is written so.
func (p cPrinter) increment(s *Statement) string {
	isByOne := s.Kind == Update && s.Value.isConstant() && s.Value.value().number == 1 && !s.IsReversed
	if s.IsTerse && isByOne && (s.Operator == Add || s.Operator == Subtract) && p.partOf(s.Target).Type.isOrdered() {
		return strings.Repeat(string(s.Operator), 2)
	}
	return ""
}

// comparison spells a conditional update.
func (p cPrinter) comparison(s *Statement) string {
	target := p.reference(s.Target)
	assigned := p.operand(s.Value)
	var condition string
	switch {
	case s.Kind == Swap:
		condition = target + " == " + p.operand(s.Expected)
	case s.IsReversed:
		condition = assigned + " " + beyond(s.Operator) + " " + target
	case s.Operator == Min:
		condition = target + " > " + assigned
	default:
		condition = target + " < " + assigned
	}
	switch {
	case s.Atomic.Capture == CaptureResult:
		return fmt.Sprintf("%s = %s; if (%[1]s) { %[3]s = %s; }", p.reference(s.Into), condition, target, assigned)
	case s.Atomic.Capture == CaptureFailure:
		return fmt.Sprintf("if (%s) { %s = %s; } else { %s = %[2]s; }", condition, target, assigned,
			p.reference(s.Into))
	case s.IsTerse:
		return fmt.Sprintf("%s = %s ? %s : %[1]s;", target, condition, assigned)
	}
	return fmt.Sprintf("if (%s) { %s = %s; }", condition, target, assigned)
}

func (p cPrinter) atomic(s *Statement) {
	target := p.reference(s.Target)
	compares := s.Kind == Swap || s.Operator == Min || s.Operator == Max
	var text, into string
	if compares {
		text = p.comparison(s)
	} else {
		text = p.assignment(s) + ";"
	}
	if s.Into != nil {
		into = p.reference(s.Into)
	}
	switch capture := s.Atomic.Capture; {
	case capture == CaptureBefore && !compares && p.increment(s) != "":
		text = fmt.Sprintf("%s = %s%s;", into, target, p.increment(s))
	case capture == CaptureBefore:
		text = fmt.Sprintf("{ %s = %s; %s }", into, target, text)
	case capture == CaptureAfter && !compares && s.IsTerse:
		text = into + " = " + text
	case capture == CaptureAfter:
		text = fmt.Sprintf("{ %s %s = %s; }", text, into, target)
	case capture == CaptureResult:
		text = "{ " + text + " }"
	}
	if s.Atomic.Extra != "weak" {
		p.line("#pragma omp %s", p.atomicDirective(s))
		p.line("%s", text)
		return
	}
	p.line("for (int tries = 0; tries < 1000; tries++) { // since a weak comparison may fail for no reason")
	p.line("  #pragma omp %s", p.atomicDirective(s))
	p.line("  %s", text)
	p.line("  if (%s) break;", into)
	p.line("}")
}

func (p cPrinter) construct(s *Statement) {
	if s.Kind != Sequential {
		p.line("#pragma omp %s", p.directive(s, func(Clause) bool { return true }))
	}
	if slices.Contains(standingAlone, s.Kind) {
		return
	}
	var heads []string
	for _, l := range s.Loops {
		heads = append(heads, p.loopHead(l))
	}
	p.line("%s", strings.Join(append(heads, "{"), " "))
	p.indented(func() { p.body(s.Body) })
	p.line("}")
}

func (p cPrinter) loopHead(l Loop) string {
	declared := l.Index
	if p.isLoopsOwn(l.Index) {
		declared = p.typeOf(p.variable(l.Index)) + " " + l.Index
	}
	test := l.Test
	if test == "" {
		test = "<="
	}
	sign := "+"
	if l.IsDown {
		test = strings.Replace(test, "<", ">", 1)
		sign = "-"
	}
	step := " " + sign + "= " + p.expression(l.Step)
	if l.Step.isConstant() && l.Step.Real == 1 {
		step = sign + sign
	}
	return fmt.Sprintf("for (%s = %s; %s %s %s; %[3]s%[6]s)", declared, p.expression(l.From), l.Index, test,
		p.operand(l.To), step)
}
