package synth

// What the two languages share of a model's text: the directives, and the layout of a file.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/driver"
)

// A syntax is what differs between the languages.
type syntax interface {
	expression(x *Expression) string
	// listItem spells the variable of a clause.
	listItem(c Clause) string
	operator(o Operator) string
	// procedure writes all but the main program.
	procedure()
}

// A printer writes one model.
type printer struct {
	*Model
	syntax
	text   *strings.Builder
	depth  int
	suffix string // which makes its global names its own, among other models in one file
}

func newPrinter(m *Model, text *strings.Builder, suffix string) *printer {
	p := &printer{Model: m, text: text, suffix: suffix}
	p.syntax = cPrinter{p}
	if m.isFortran() {
		p.syntax = fortranPrinter{p}
	}
	return p
}

func (p *printer) line(format string, args ...any) {
	p.text.WriteString(strings.Repeat("  ", p.depth))
	fmt.Fprintf(p.text, format, args...)
	p.text.WriteByte('\n')
}

func (p *printer) indented(write func()) {
	p.depth++
	write()
	p.depth--
}

// Program returns the model as a program of its own, which states what it must print.
func (m *Model) Program(output string) driver.Program {
	var text strings.Builder
	p := newPrinter(m, &text, "")
	if m.isFortran() {
		p.line("%s", strings.TrimSpace("! expect: "+output))
		p.procedure()
		p.line("call test%s\nend", fortranPrinter{p}.zero("(0)"))
	} else {
		p.line("%s\n#include <stdio.h>", strings.TrimSpace("// expect: "+output))
		p.procedure()
	}
	return driver.Program{Name: "reproducer" + m.Language.Extension(), Text: text.String()}
}

// Batch returns a program that has several models of one language, since a compiler takes longer to start than
// to compile one. It runs the one whose index it reads. firstLines has where each begins.
func Batch(models []*Model) (program string, firstLines []int) {
	var text, cases strings.Builder
	isFortran := models[0].isFortran()
	if !isFortran {
		text.WriteString("#include <stdio.h>\n")
	}
	for i, m := range models {
		firstLines = append(firstLines, strings.Count(text.String(), "\n")+1)
		p := newPrinter(m, &text, fmt.Sprint("_", i))
		p.procedure()
		if isFortran {
			fmt.Fprintf(&cases, "if (chosen == %[1]d) call test_%[1]d%s\n", i, fortranPrinter{p}.zero("(0)"))
		} else {
			fmt.Fprintf(&cases, "  if (chosen == %[1]d) test_%[1]d();\n", i)
		}
	}
	if isFortran {
		fmt.Fprintf(&text, "integer :: chosen\nread *, chosen\n%send\n", &cases)
	} else {
		fmt.Fprintf(&text, "int main(void) {\n  int chosen;\n  if (scanf(\"%%d\", &chosen) != 1) return 1;\n%s}\n",
			&cases)
	}
	return text.String(), firstLines
}

// directive spells a construct with those of its clauses that are wanted.
func (p *printer) directive(s *Statement, wanted func(Clause) bool) string {
	words := []string{string(s.Kind)}
	if !p.isFortran() {
		words[0] = strings.Replace(words[0], "do", "for", 1)
	}
	if len(s.Loops) > 1 {
		words = append(words, fmt.Sprintf("collapse(%d)", len(s.Loops)))
	}
	return strings.Join(append(words, p.clauses(s, wanted)...), " ")
}

func (p *printer) clauses(s *Statement, wanted func(Clause) bool) (words []string) {
	for _, c := range s.Clauses {
		if wanted(c) {
			words = append(words, p.clause(c))
		}
	}
	return words
}

func (p *printer) clause(c Clause) string {
	var inside string
	if c.Value != nil {
		inside = p.expression(c.Value)
	}
	switch {
	case c.Name == "name":
		return "(" + c.Keyword + ")"
	case isReduction(c):
		operator := p.operator(c.Operator)
		if c.IsDeclared {
			operator = declaredName(c)
		}
		inside = joinPresent(", ", c.Modifier, operator+": "+p.listItem(c))
		return c.Name + "(" + inside + ")"
	case c.Name == "depend":
		inside = c.Keyword + ": " + p.listItem(c)
	case c.Variable != "":
		inside = joinPresent(": ", p.listItem(c), inside)
	default:
		inside = joinPresent(", ", c.Keyword, inside)
	}
	if inside == "" {
		return c.Name
	}
	return c.Name + "(" + joinPresent(": ", c.Modifier, inside) + ")"
}

// joinPresent leaves out the parts that are empty.
func joinPresent(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func declaredName(c Clause) string {
	if c.Operator == Add {
		return "sum_" + c.Variable
	}
	return "product_" + c.Variable
}

// declaredReductions returns a clause for each that needs a declaration.
func (m *Model) declaredReductions() (clauses []Clause) {
	for s := range all(m.Body) {
		for _, c := range s.Clauses {
			isSame := func(other Clause) bool { return declaredName(other) == declaredName(c) }
			if c.IsDeclared && !slices.ContainsFunc(clauses, isSame) {
				clauses = append(clauses, c)
			}
		}
	}
	return clauses
}

func identityOf(o Operator) int {
	if o == Multiply {
		return 1
	}
	return 0
}

// atomicDirective spells one without its sentinel.
func (p *printer) atomicDirective(s *Statement) string {
	a := s.Atomic
	form := "update"
	switch {
	case s.Kind == Swap || !p.isFortran() && (s.Operator == Min || s.Operator == Max):
		form = "compare"
	case a.Capture != "":
		form = ""
	case a.IsRead:
		form = "read"
	case s.Kind == Assign:
		form = "write"
	}
	if a.Capture != "" {
		form = joinPresent(" ", form, "capture")
	}
	return joinPresent(" ", "atomic", form, a.Order, a.Extra)
}

// operand is expression for a place in which an operation or a sign needs brackets.
func (p *printer) operand(x *Expression) string {
	text := p.expression(x)
	if x.Operator != "" || strings.HasPrefix(text, "-") {
		return "(" + text + ")"
	}
	return text
}

func subscriptText(index string, offset int) string {
	switch {
	case index == "":
		return fmt.Sprint(offset)
	case offset == 0:
		return index
	case offset < 0:
		return fmt.Sprintf("%s - %d", index, -offset)
	}
	return fmt.Sprintf("%s + %d", index, offset)
}

func (m *Model) hasAny(is func(Variable) bool) bool { return slices.ContainsFunc(m.Variables, is) }

func isAutomatic(v Variable) bool { return v.Form == Automatic }

// operationOf returns the expression that an update assigns.
func operationOf(s *Statement) *Expression {
	x := &Expression{Operator: s.Operator, Left: &Expression{Reference: s.Target}, Right: s.Value}
	if s.IsReversed {
		x.Left, x.Right = x.Right, x.Left
	}
	return x
}
