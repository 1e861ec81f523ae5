package manifest

// This file compiles an expression, in C's syntax, into a closure over the values of a case.

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/lazy"
)

// maxExpression, in bytes, also bounds the depth of the compiler's recursion.
const maxExpression = 8 << 10

// An Expr is an integer expression over a contract's variables. True is 1.
type Expr struct {
	Text
	Eval evaluator
	Uses []int // variables
	// Parts are the subexpressions, whose values are good guesses at a solution.
	Parts []evaluator

	isBits bool // of a float or a huge unsigned number, which no bounds apply to
}

var lexeme = lazy.Regexp(`\d[\w.]*|[A-Za-z_]\w*(?:::\w+|\.\w+|\[\d*\])*|\*\*|&&|\|\||<<|>>|[<>=!]=|\S`)

// levels has the binary operators in C's order, the loosest first.
var levels = [][]string{
	{"||"}, {"&&"}, {"|"}, {"&"}, {"==", "!="}, orderings, {"<<", ">>"}, {"+", "-"}, {"*", "/", "%"},
}

var orderings = []string{"<", "<=", ">", ">="}

// A compiler reads one expression by recursive descent.
type compiler struct {
	names *binder
	*Expr
	rest []string
}

// compile parses the text, and binds its names.
func (b *binder) compile(text Text) *Expr {
	if len(text.Value) > maxExpression {
		failf(text.Line, "an expression is longer than the limit of %d KiB", maxExpression>>10)
	}
	c := compiler{names: b, Expr: &Expr{Text: text}, rest: lexeme().FindAllString(text.Value, -1)}
	c.Eval = c.conditional()
	if len(c.rest) > 0 {
		c.expected("an operator")
	}
	return c.Expr
}

func (c *compiler) expected(what string) {
	found := "its end"
	if len(c.rest) > 0 {
		found = strconv.Quote(c.rest[0])
	}
	failf(c.Line, "cannot read the expression %q: expected %s at %s", c.Value, what, found)
}

// take consumes and returns the next lexeme if it is one of these.
func (c *compiler) take(wanted ...string) (found string) {
	if len(c.rest) > 0 && slices.Contains(wanted, c.rest[0]) {
		found = c.rest[0]
		c.rest = c.rest[1:]
	}
	return found
}

func (c *compiler) expect(wanted string) {
	if c.take(wanted) == "" {
		c.expected(strconv.Quote(wanted))
	}
}

func (c *compiler) combine(operator string, left, right evaluator) evaluator {
	c.Parts = append(c.Parts, left, right)
	return apply(operator, left, right)
}

func (c *compiler) conditional() evaluator {
	condition := c.binary(0)
	if c.take("?") == "" {
		return condition
	}
	then := c.conditional()
	c.expect(":")
	return choose(condition, then, c.conditional())
}

func (c *compiler) binary(level int) evaluator {
	if level == len(levels) {
		return c.unary()
	}
	result := c.binary(level + 1)
	var middle evaluator // of a < b < c, which means what it does in mathematics
	for operator := c.take(levels[level]...); operator != ""; operator = c.take(levels[level]...) {
		right := c.binary(level + 1)
		if middle != nil {
			result = apply("&&", result, c.combine(operator, middle, right))
		} else {
			result = c.combine(operator, result, right)
		}
		if slices.Contains(orderings, operator) {
			middle = right
		}
	}
	return result
}

func (c *compiler) unary() evaluator {
	if operator := c.take("-", "+", "!"); operator != "" {
		// -x is 0 - x, and !x is 0 == x.
		return c.combine(strings.Replace(operator, "!", "==", 1), constant(0), c.unary())
	}
	base := c.operand()
	if c.take("**") != "" {
		return c.combine("**", base, c.unary())
	}
	return base
}

var wordStart = lazy.Regexp(`^\w`)

// word consumes a number or a name.
func (c *compiler) word() string {
	if len(c.rest) == 0 || !wordStart().MatchString(c.rest[0]) {
		c.expected("a number or a name")
	}
	return c.take(c.rest[0])
}

func (c *compiler) operand() evaluator {
	if c.take("(") != "" {
		inner := c.conditional()
		c.expect(")")
		return inner
	}
	word := c.word()
	if word[0] <= '9' {
		return constant(parseInteger(Text{Value: word, Line: c.Line}))
	}
	if c.take("(") != "" {
		result := c.call(word)
		c.expect(")")
		return result
	}
	unqualified := word[strings.LastIndex(word, ":")+1:] // an enumerator may have its scope
	if value, ok := c.names.constants[unqualified]; ok {
		return constant(value)
	}
	return c.load(c.names.variable(Text{Value: word, Line: c.Line}))
}

func (c *compiler) load(v int) evaluator {
	c.Uses = append(c.Uses, v)
	c.names.usedAt[v] = c.Line
	return func(values []int64) int64 { return values[v] }
}

var functions = []string{"ceil_div", "min", "max", "len", "bytes", "sizeof"}

// call reads a function's arguments.
func (c *compiler) call(function string) evaluator {
	switch function {
	case "ceil_div", "min", "max":
		first := c.conditional()
		c.expect(",")
		result := c.combine(function, first, c.conditional())
		for function != "ceil_div" && c.take(",") != "" {
			result = c.combine(function, result, c.conditional())
		}
		return result
	case "len", "bytes", "sizeof":
		return c.measure(function, c.word())
	}
	failf(c.Line, "unknown function %q; %s", function, errs.Suggest(function, functions))
	return nil
}

// measure compiles len, bytes or sizeof.
func (c *compiler) measure(function, name string) evaluator {
	if t := elementTypes[name]; t != nil && function == "sizeof" {
		return constant(int64(t.Size))
	}
	buffer := c.names.buffer(Text{Value: name, Line: c.Line})
	size := constant(int64(buffer.Elem.Size))
	switch function {
	case "len":
		return c.load(buffer.Length)
	case "bytes":
		return c.combine("*", c.load(buffer.Length), size)
	default:
		return size
	}
}

func parseInteger(number Text) int64 {
	if value, err := strconv.ParseInt(strings.TrimRight(number.Value, "uUlL"), 0, 64); err == nil {
		return value
	}
	value, err := strconv.ParseFloat(number.Value, 64) // such as 1e6
	if err != nil || value != math.Trunc(value) || value >= 0x1p63 {
		failf(number.Line, "%s is not an integer below 2**63", number.Value)
	}
	return int64(value)
}
