package ptx

// The parser of inline PTX. It knows the syntax of statements and operands, and no instruction.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A Statement is an instruction or a label.
type Statement struct {
	Label    string
	Guard    *Operand
	Opcode   []string // such as {"add", "rn", "f32"}
	Operands []Operand
}

// An Operand is a register, a number, or an expression of those.
type Operand struct {
	Kind OperandKind
	// Text is the name, the digits or the operator.
	Text  string
	Parts []Operand
}

// An OperandKind says how an operand is written.
type OperandKind int

// The kinds of operand.
const (
	Name OperandKind = iota
	Number
	Unary
	Binary // which as a destination, with the operator |, is a pair of registers
	Vector
	Address
)

// A Program is one piece of inline PTX.
type Program struct {
	Statements []Statement
	// Registers has those that it declares, and Predicates those of them that are.
	Registers, Predicates []string
}

const (
	// Beyond these, a piece is refused.
	maxNesting   = 64
	maxRegisters = 1 << 12
)

var token = lazy.Regexp(`\s+|//[^\n]*|(?s:/\*.*?\*/)|"[^"]*"|\d+\.?\d*[eE][-+]\d+|(?:[\w$%.]|::)+|<<|>>|(?s:.)`)

// operators has the binary ones, from those that bind the least.
var operators = [][]string{{"|"}, {"^"}, {"&"}, {"<<", ">>"}, {"+", "-"}, {"*", "/"}}

type parser struct {
	Program
	tokens  []string
	scopes  [][]string // the registers of each brace that is open
	nesting int
	err     error
}

// Parse reads the text of an asm statement, in which the arguments are named $0, $1 and so on.
func Parse(text string) (Program, error) {
	p := &parser{scopes: make([][]string, 1)}
	for _, t := range token().FindAllString(text, -1) {
		if strings.TrimSpace(t) != "" && !strings.HasPrefix(t, "//") && !strings.HasPrefix(t, "/*") {
			p.tokens = append(p.tokens, t)
		}
	}
	for len(p.tokens) > 0 {
		p.statement()
	}
	return p.Program, p.err
}

// fail keeps the first error, and ends the parse.
func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err = fmt.Errorf(format, args...)
	}
	p.tokens = nil
}

func (p *parser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *parser) next() string {
	t := p.peek()
	if t != "" {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) accept(t string) bool { return p.peek() == t && p.next() == t }

func (p *parser) unexpected(wanted string) {
	if p.peek() == "" {
		p.fail("it ends where %s is due", wanted)
	} else {
		p.fail("it has %q where %s is due", p.peek(), wanted)
	}
}

func (p *parser) expect(t string) {
	if !p.accept(t) {
		p.unexpected(fmt.Sprintf("%q", t))
	}
}

var wordStart = lazy.Regexp(`^[\w$%.]`)

func (p *parser) word() string {
	if !wordStart().MatchString(p.peek()) {
		p.unexpected("a name or a number")
	}
	return p.next()
}

// statement lets braces go unmatched, since a scope may span several asm statements.
func (p *parser) statement() {
	switch {
	case p.accept(";"):
	case p.accept("{"):
		p.scopes = append(p.scopes, nil)
	case p.accept("}"):
		p.scopes = p.scopes[:max(1, len(p.scopes)-1)]
	case p.accept(".pragma"):
		p.next()
	case p.peek() == ".reg" || strings.HasPrefix(p.peek(), ".reg."):
		p.declaration()
	case strings.HasPrefix(p.peek(), "."):
		p.fail("it has the directive %s", p.peek())
	case len(p.tokens) > 1 && p.tokens[1] == ":":
		p.label()
	default:
		p.instruction()
	}
}

func (p *parser) label() {
	name := p.word()
	p.next()
	if slices.ContainsFunc(p.Statements, func(s Statement) bool { return s.Label == name }) {
		p.fail("it has the label %s twice", name)
	}
	p.Statements = append(p.Statements, Statement{Label: name})
}

// declaration reads such as `.reg .b32 a, b<4>`.
func (p *parser) declaration() {
	var directives string
	for strings.HasPrefix(p.peek(), ".") {
		directives += p.next()
	}
	if strings.HasSuffix(directives, ".pred") {
		before := len(p.Registers)
		defer func() { p.Predicates = append(p.Predicates, p.Registers[before:]...) }()
	}
	for more := true; more; more = p.accept(",") {
		name := p.word()
		if !p.accept("<") {
			p.declare(name)
			continue
		}
		count, isNumber := Integer(p.word())
		if !isNumber {
			p.fail("the count of %s is no number", name)
		}
		p.expect(">")
		for i := uint64(0); i < count && p.err == nil; i++ {
			p.declare(fmt.Sprint(name, i))
		}
	}
}

func (p *parser) declare(name string) {
	if slices.ContainsFunc(p.scopes, func(scope []string) bool { return slices.Contains(scope, name) }) {
		p.fail("its register %s hides another", name)
	}
	if len(p.Registers) == maxRegisters {
		p.fail("it has more than %d registers", maxRegisters)
	}
	p.scopes[len(p.scopes)-1] = append(p.scopes[len(p.scopes)-1], name)
	p.Registers = append(p.Registers, name)
}

func (p *parser) instruction() {
	var s Statement
	if p.accept("@") {
		s.Guard = new(p.term())
	}
	name := p.word()
	for strings.HasPrefix(p.peek(), ".") { // since spaces may come between modifiers
		name += p.next()
	}
	s.Opcode = strings.Split(name, ".")
	if p.peek() != ";" && p.peek() != "" {
		s.Operands = p.list()
	}
	if p.peek() != "" && p.peek() != "}" {
		p.expect(";")
	}
	p.Statements = append(p.Statements, s)
}

func (p *parser) list() (operands []Operand) {
	for more := true; more; more = p.accept(",") {
		operands = append(operands, p.expression(0))
	}
	return operands
}

func (p *parser) expression(level int) Operand {
	if level == len(operators) {
		return p.term()
	}
	left := p.expression(level + 1)
	for terms := 1; slices.Contains(operators[level], p.peek()); terms++ {
		if terms == maxNesting {
			p.fail("it has an expression of more than %d terms", maxNesting)
		}
		left = Operand{Kind: Binary, Text: p.next(), Parts: []Operand{left, p.expression(level + 1)}}
	}
	return left
}

func (p *parser) term() (o Operand) {
	p.nesting++
	defer func() { p.nesting-- }()
	if p.nesting > maxNesting {
		p.fail("it nests more than %d deep", maxNesting)
	}
	switch {
	case p.accept("("):
		o = p.expression(0)
		p.expect(")")
	case p.accept("{"):
		o = Operand{Kind: Vector, Parts: p.list()}
		p.expect("}")
	case p.accept("["):
		o = Operand{Kind: Address, Parts: p.list()}
		p.expect("]")
	case slices.Contains([]string{"!", "~", "-", "+"}, p.peek()):
		o = Operand{Kind: Unary, Text: p.next()}
		o.Parts = []Operand{p.term()}
	default:
		o.Text = p.word()
		if o.Text != "" && o.Text[0] >= '0' && o.Text[0] <= '9' {
			o.Kind = Number
		}
	}
	return o
}

// Members returns the operands inside a vector or an address, at any depth, or else the operand itself.
func (o Operand) Members() (members []Operand) {
	if o.Kind != Vector && o.Kind != Address {
		return []Operand{o}
	}
	for _, part := range o.Parts {
		members = append(members, part.Members()...)
	}
	return members
}

// Destinations returns the registers of a, {a, b} or a|b. It returns none for anything else.
func (o Operand) Destinations() (names []string) {
	parts := o.Parts
	if o.Kind == Name {
		parts = []Operand{o}
	} else if o.Kind != Vector && o.Text != "|" {
		return nil
	}
	for _, part := range parts {
		if part.Kind != Name {
			return nil
		}
		names = append(names, part.Text)
	}
	return names
}
