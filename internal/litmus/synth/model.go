// Package synth writes random OpenMP programs in Fortran and C whose output the specification defines.
//
// A program is a typed model. Evaluate runs that by OpenMP's rules, with no compiler, and rejects it if it
// breaks a restriction, races, or shows a value that is unspecified. So the generator and the reducer may try
// any edit, and keep those that it accepts.
//
//	model.go, directives.go      the model, and the grammar of directives and clauses
//	rules.go                     the restrictions that need no execution
//	evaluate.go and its helpers  the meaning: value.go, memory.go, sharing.go, team.go, loop.go, task.go
//	fortran.go, c.go, print.go   the text
//	generate.go, idioms.go       making a program
//	shrink.go, simplify.go       reducing one
//	features.go                  describing one
package synth

import (
	"iter"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/driver"
)

// A Model is one procedure that prints its results.
type Model struct {
	Language  driver.Language `json:"language"`
	Variables []Variable      `json:"variables"`
	Body      []Statement     `json:"body"`
}

// A Category is a family of intrinsic types.
type Category string

// The categories. Only C has the second, and only Fortran the last.
const (
	Integer   Category = "integer"
	Unsigned  Category = "unsigned"
	Real      Category = "real"
	Complex   Category = "complex"
	Logical   Category = "logical"
	Character Category = "character"
)

// A Type is an intrinsic one. Its kind is Fortran's: the bytes of a number or of each half, or a string's length.
type Type struct {
	Category Category `json:"category"`
	Kind     int      `json:"kind"`
}

const defaultKind = 4

var defaultInteger = Type{Category: Integer, Kind: defaultKind}

func (t Type) isIntegral() bool { return t.Category == Integer || t.Category == Unsigned }
func (t Type) isOrdered() bool  { return t.isIntegral() || t.Category == Real }
func (t Type) isNumeric() bool  { return t.isOrdered() || t.Category == Complex }

// A Dimension is one of an array's. In C it starts at zero.
type Dimension struct {
	Lower  int `json:"lower"`
	Extent int `json:"extent"`
}

func (d Dimension) upper() int { return d.Lower + d.Extent - 1 }

// A Part is a component of a derived type, or with no name all of a variable.
type Part struct {
	Name  string      `json:"name,omitempty"`
	Type  Type        `json:"type"`
	Shape []Dimension `json:"shape,omitempty"`
	// These are for a component. The first two are Fortran's, and Bits makes one of C's a bit-field.
	IsAllocatable bool `json:"allocatable,omitempty"`
	HasDefault    bool `json:"default,omitempty"`
	Bits          int  `json:"bits,omitempty"`
}

// componentDefault is the number that default initialisation gives.
const componentDefault = 7

func (p Part) size() int {
	size := 1
	for _, d := range p.Shape {
		size *= d.Extent
	}
	return size
}

// A Place is where a variable is declared. The zero Place is the procedure's stack.
type Place string

// The places. C has only the first two, with a file for the module.
const (
	Saved    Place = "saved"
	InModule Place = "module"
	InCommon Place = "common"
	Argument Place = "argument"
	InHost   Place = "host-associated"
)

func (p Place) isStatic() bool { return p == Saved || p == InModule || p == InCommon }

// A Form is how a variable gets its memory. The zero Form is by its declaration alone.
type Form string

// The forms. C has only the first two, the second as an array of variable length.
const (
	Pointer      Form = "pointer"
	Automatic    Form = "automatic"
	Allocatable  Form = "allocatable"
	AssumedShape Form = "assumed-shape"
)

// A Variable is declared by the procedure, which also gives it its memory.
type Variable struct {
	Name      string `json:"name"`
	Parts     []Part `json:"parts"`
	Place     Place  `json:"place,omitempty"`
	Form      Form   `json:"form,omitempty"`
	Attribute string `json:"attribute,omitempty"` // volatile, or Fortran's target, optional or value
	// Start is the number that its first element is set to. The others count on from there.
	Start           int  `json:"start"`
	IsUnset         bool `json:"unset,omitempty"`
	IsThreadprivate bool `json:"threadprivate,omitempty"`
}

func (v *Variable) isDerived() bool { return v.Parts[0].Name != "" }
func (v *Variable) isScalar() bool  { return !v.isDerived() && v.Parts[0].Shape == nil }

func (v *Variable) hasAllocation() bool {
	isAllocatable := func(p Part) bool { return p.IsAllocatable }
	return v.Form == Allocatable || v.Form == Pointer || slices.ContainsFunc(v.Parts, isAllocatable)
}

// offsetOf returns how many elements come before a part. Past the last part, that is all of them.
func (v *Variable) offsetOf(part int) (offset int) {
	for _, p := range v.Parts[:part] {
		offset += p.size()
	}
	return offset
}

// initialValues returns those of a part's elements.
func (v *Variable) initialValues(part int) (values []value) {
	for i := range v.Parts[part].size() {
		values = append(values, numbered(v.Parts[part].Type, v.Start+v.offsetOf(part)+i))
	}
	return values
}

// A Reference is a part of a variable, or with subscripts one element of that.
type Reference struct {
	Variable   string      `json:"variable"`
	Part       int         `json:"part,omitempty"`
	Subscripts []Subscript `json:"subscripts,omitempty"`
}

// A Subscript is a number, or a loop's index plus that.
type Subscript struct {
	Index  string `json:"index,omitempty"`
	Offset int    `json:"offset"`
}

// An Operator is a binary one. Most are spelled as in Fortran.
type Operator string

// The operators.
const (
	Add        Operator = "+"
	Subtract   Operator = "-"
	Multiply   Operator = "*"
	Divide     Operator = "/"
	BitAnd     Operator = "iand"
	BitOr      Operator = "ior"
	BitXor     Operator = "ieor"
	Min        Operator = "min"
	Max        Operator = "max"
	And        Operator = ".and."
	Or         Operator = ".or."
	Eqv        Operator = ".eqv."
	Neqv       Operator = ".neqv."
	ShiftLeft  Operator = "<<"
	ShiftRight Operator = ">>"
)

// An Expression is a reference, an operation or else a constant. None is changed once it is made.
type Expression struct {
	Reference *Reference  `json:"reference,omitempty"`
	Operator  Operator    `json:"operator,omitempty"`
	Left      *Expression `json:"left,omitempty"`
	Right     *Expression `json:"right,omitempty"`
	Type      Type        `json:"type,omitzero"`
	Real      float64     `json:"real,omitempty"`
	Imaginary float64     `json:"imaginary,omitempty"`
}

func constant(v value) *Expression {
	return &Expression{Type: v.Type, Real: real(v.number), Imaginary: imag(v.number)}
}

func integer(n int) *Expression { return constant(numbered(defaultInteger, n)) }

func nameOf(variable string) *Expression {
	return &Expression{Reference: &Reference{Variable: variable}}
}

func (e *Expression) isConstant() bool { return e.Reference == nil && e.Operator == "" }
func (e *Expression) value() value     { return value{Type: e.Type, number: complex(e.Real, e.Imaginary)} }

// A Kind is that of a statement: one of these, or a directive as Fortran spells it, such as "parallel do simd".
type Kind string

// The kinds that are no directive.
const (
	Assign     Kind = "assign" // Target = Value
	Update     Kind = "update" // Target = Target Operator Value
	Swap       Kind = "swap"   // if Target == Expected then Target = Value; only as an atomic
	Print      Kind = "print"  // Target
	Bounds     Kind = "bounds" // prints those of Target, in Fortran
	Sequential Kind = "sequential"
)

// A Capture says what an atomic leaves in Into.
type Capture string

// The captures. The last two are only of a Swap.
const (
	CaptureBefore  Capture = "before"
	CaptureAfter   Capture = "after"
	CaptureFailure Capture = "on failure"
	CaptureResult  Capture = "result"
)

// An Atomic makes a statement atomic. An assignment is a write, or a read if IsRead is set.
type Atomic struct {
	IsRead  bool    `json:"read,omitempty"`
	Capture Capture `json:"capture,omitempty"`
	Order   string  `json:"order,omitempty"`
	// Extra is a hint, a fail clause or weak, as it is written.
	Extra string `json:"extra,omitempty"`
}

// A Statement has the fields that its kind needs.
type Statement struct {
	Kind Kind `json:"kind"`

	Target     *Reference  `json:"target,omitempty"`
	Operator   Operator    `json:"operator,omitempty"`
	Value      *Expression `json:"value,omitempty"`
	IsReversed bool        `json:"reversed,omitempty"` // so that Target is the operator's right operand
	IsTerse    bool        `json:"terse,omitempty"`    // in C, such as x += 2 or v = x++
	Expected   *Expression `json:"expected,omitempty"`
	Atomic     *Atomic     `json:"atomic,omitempty"`
	Into       *Reference  `json:"into,omitempty"`

	Clauses []Clause    `json:"clauses,omitempty"`
	Loops   []Loop      `json:"loops,omitempty"` // of which two are collapsed
	Body    []Statement `json:"body,omitempty"`

	id int // by which the generator finds a construct again
}

// leaves returns the constructs that a directive combines, from the outermost.
func (s *Statement) leaves() []string { return strings.Fields(string(s.Kind)) }

func (s *Statement) has(leaf string) bool { return slices.Contains(s.leaves(), leaf) }

// clause returns the first of that name, or nil.
func (s *Statement) clause(name string) *Clause {
	if i := slices.IndexFunc(s.Clauses, func(c Clause) bool { return c.Name == name }); i >= 0 {
		return &s.Clauses[i]
	}
	return nil
}

// lists reports whether a clause of one of the names has the variable.
func (s *Statement) lists(variable string, names ...string) bool {
	return slices.ContainsFunc(s.Clauses, func(c Clause) bool {
		return c.Variable == variable && slices.Contains(names, c.Name)
	})
}

// A Clause has at most one variable.
type Clause struct {
	Name     string      `json:"name"`
	Variable string      `json:"variable,omitempty"`
	Keyword  string      `json:"keyword,omitempty"` // such as the kind of a schedule or of a dependence
	Modifier string      `json:"modifier,omitempty"`
	Value    *Expression `json:"value,omitempty"`
	// These are a reduction's. One that is declared does the same as its operator.
	Operator   Operator   `json:"operator,omitempty"`
	IsDeclared bool       `json:"declared,omitempty"`
	Section    *Dimension `json:"section,omitempty"`
	ByBlock    bool       `json:"by_block,omitempty"` // whether it names the variable's common block
}

// A Loop counts from one bound to the other. Its step is positive, whichever way it goes.
type Loop struct {
	Index  string      `json:"index"`
	From   *Expression `json:"from"`
	To     *Expression `json:"to"`
	Step   *Expression `json:"step"`
	IsDown bool        `json:"down,omitempty"`
	// Test is "<" or "!=" for one of C's that stops short of To.
	Test string `json:"test,omitempty"`
}

// Clone returns a model that can be edited.
func (m *Model) Clone() *Model {
	clone := &Model{Language: m.Language, Variables: slices.Clone(m.Variables), Body: cloneBody(m.Body)}
	for i := range clone.Variables {
		clone.Variables[i].Parts = slices.Clone(clone.Variables[i].Parts)
	}
	return clone
}

func cloneBody(body []Statement) []Statement {
	body = slices.Clone(body)
	for i := range body {
		s := &body[i]
		s.Clauses = slices.Clone(s.Clauses)
		s.Loops = slices.Clone(s.Loops)
		s.Body = cloneBody(s.Body)
		if s.Atomic != nil {
			s.Atomic = new(*s.Atomic)
		}
	}
	return body
}

func (m *Model) isFortran() bool { return m.Language == driver.Fortran }

// lowerBound returns the language's default for arrays.
func (m *Model) lowerBound() int {
	if m.isFortran() {
		return 1
	}
	return 0
}

func (m *Model) variable(name string) *Variable {
	i := slices.IndexFunc(m.Variables, func(v Variable) bool { return v.Name == name })
	require(i >= 0, "a variable is not declared")
	return &m.Variables[i]
}

func (m *Model) partOf(r *Reference) Part {
	parts := m.variable(r.Variable).Parts
	require(r.Part < len(parts), "a component is not declared")
	return parts[r.Part]
}

// elementsOf returns a reference to each element of a whole part.
func elementsOf(whole *Reference, part Part) (elements []*Reference) {
	for i := range part.size() {
		element := &Reference{Variable: whole.Variable, Part: whole.Part}
		for _, d := range part.Shape {
			element.Subscripts = append(element.Subscripts, Subscript{Offset: d.Lower + i%d.Extent})
			i /= d.Extent
		}
		elements = append(elements, element)
	}
	return elements
}

// all visits each statement of a body and all that is in it, with the statements around it from the outermost.
func all(body []Statement) iter.Seq2[*Statement, []*Statement] {
	return func(yield func(*Statement, []*Statement) bool) { visit(body, nil, yield) }
}

func visit(body []Statement, around []*Statement, yield func(*Statement, []*Statement) bool) bool {
	for i := range body {
		s := &body[i]
		if !yield(s, around) || len(s.Body) > 0 && !visit(s.Body, append(slices.Clip(around), s), yield) {
			return false
		}
	}
	return true
}

func (r *Reference) names() (names []string) {
	if r == nil {
		return nil
	}
	for _, subscript := range r.Subscripts {
		if subscript.Index != "" {
			names = append(names, subscript.Index)
		}
	}
	return append(names, r.Variable)
}

func (e *Expression) names() []string {
	if e == nil {
		return nil
	}
	return slices.Concat(e.Reference.names(), e.Left.names(), e.Right.names())
}

// controls returns the variables that a construct's loop bounds and its clauses' expressions read.
func (s *Statement) controls() (names []string) {
	for _, l := range s.Loops {
		names = slices.Concat(names, l.From.names(), l.To.names(), l.Step.names())
	}
	for _, c := range s.Clauses {
		names = append(names, c.Value.names()...)
	}
	return names
}

// names returns the variables that the statement itself mentions, but not as its loops' indices.
func (s *Statement) names() []string {
	names := slices.Concat(s.Target.names(), s.Into.names(), s.Value.names(), s.Expected.names(), s.controls())
	for _, c := range s.Clauses {
		if c.Variable != "" {
			names = append(names, c.Variable)
		}
	}
	return names
}

func (s *Statement) counts(index string) bool {
	return slices.ContainsFunc(s.Loops, func(l Loop) bool { return l.Index == index })
}

// namesIn returns, sorted, the variables that a body takes from around it.
func namesIn(body []Statement) (names []string) {
	for s, around := range all(body) {
		for _, name := range s.names() {
			isIndex := slices.ContainsFunc(around, func(outer *Statement) bool { return outer.counts(name) })
			if !isIndex && (!s.counts(name) || s.lists(name, "lastprivate", "linear")) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// isCounted reports whether a loop has the variable as its index.
func (m *Model) isCounted(variable string) bool {
	for s := range all(m.Body) {
		if s.counts(variable) {
			return true
		}
	}
	return false
}

// isLoopsOwn reports whether only its loop mentions a variable, so that C can declare it there.
func (m *Model) isLoopsOwn(variable string) bool {
	for s := range all(m.Body) {
		if slices.ContainsFunc(s.Clauses, func(c Clause) bool { return c.Variable == variable }) {
			return false
		}
	}
	return m.isCounted(variable) && !slices.Contains(namesIn(m.Body), variable)
}
