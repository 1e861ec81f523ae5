package manifest

import (
	"fmt"
	"math"
	"math/bits"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
)

// Undefined is the value of an expression that overflows or divides by zero.
const Undefined = math.MinInt64

type evaluator func(values []int64) int64

// An Expr is an integer expression over a contract's variables. True is 1.
type Expr struct {
	Text
	Eval evaluator
	Uses []int // variables
	// Parts are the subexpressions, whose values are good guesses at a solution.
	Parts []evaluator
}

func constant(value int64) evaluator { return func([]int64) int64 { return value } }

const path = `[A-Za-z_]\w*(?:\.\w+|\[\d+\])*`

var (
	// Names are replaced before parsing, since `in` is both an operator of the
	// expression language and the commonest name of a buffer.
	term = regexp.MustCompile(`\b(\d\w*(?:\.\d*)?)|\b(len|bytes|sizeof)\(\s*(` + path + `)\s*\)|\b(` + path + `)(\s*\()?`)
)

// compile parses the text, and binds its names.
func (b *binder) compile(text Text) *Expr {
	e := &Expr{Text: text}
	var leaves []evaluator
	source := term.ReplaceAllStringFunc(text.Value, func(found string) string {
		match := term.FindStringSubmatch(found)
		if match[5] != "" {
			return found // a function
		}
		leaves = append(leaves, b.leaf(e, match[1], match[2], match[3]+match[4]))
		return fmt.Sprint("v", len(leaves)-1)
	})
	tree, err := parser.Parse(source)
	if err != nil {
		reason, _, _ := strings.Cut(err.Error(), " (1:")
		failf(text.Line, "cannot read the expression %q: %s", text.Value, reason)
	}
	e.Eval = e.translate(tree.Node, leaves)
	return e
}

func (b *binder) leaf(e *Expr, number, function, name string) evaluator {
	if number != "" {
		value, err := strconv.ParseUint(strings.TrimRight(number, "uUlL"), 0, 64)
		if real, realErr := strconv.ParseFloat(number, 64); err != nil && realErr == nil && real == math.Trunc(real) && real < 0x1p63 {
			value, err = uint64(real), nil // such as 1e6
		}
		if err != nil {
			failf(e.Line, "%s is not an integer", number)
		}
		return constant(int64(min(value, math.MaxInt64)))
	}
	if value, ok := b.constants[name]; ok && function == "" {
		return constant(value)
	}
	scale := int64(1)
	if function != "" {
		buffer := b.buffer(Text{name, e.Line})
		if function == "sizeof" {
			return constant(int64(buffer.Elem.Size))
		} else if function == "bytes" {
			scale = int64(buffer.Elem.Size)
		}
		name = b.Vars[buffer.Length].Name
	}
	v := b.variable(Text{name, e.Line})
	e.Uses = append(e.Uses, v)
	if scale == 1 {
		return func(values []int64) int64 { return values[v] }
	}
	return func(values []int64) int64 { return multiply(values[v], scale) }
}

func truth(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func multiply(x, y int64) int64 {
	if high, low := bits.Mul64(uint64(max(x, -x)), uint64(max(y, -y))); high != 0 || low > math.MaxInt64 {
		return Undefined
	}
	return x * y
}

func add(x, y int64) int64 {
	if sum := x + y; (sum > x) == (y > 0) {
		return sum
	}
	return Undefined
}

func dividing(divide func(x, y int64) int64) func(x, y int64) int64 {
	return func(x, y int64) int64 {
		if y == 0 {
			return Undefined
		}
		return divide(x, y)
	}
}

func power(base, exponent int64) int64 {
	result := int64(1)
	for range min(exponent, 64) {
		if result = multiply(result, base); result == Undefined {
			break
		}
	}
	return result
}

var operators = map[string]func(x, y int64) int64{
	"+":        add,
	"-":        func(x, y int64) int64 { return add(x, -y) },
	"*":        multiply,
	"**":       power,
	"/":        dividing(func(x, y int64) int64 { return x / y }),
	"%":        dividing(func(x, y int64) int64 { return x % y }),
	"ceil_div": dividing(func(x, y int64) int64 { return x/y + truth(x%y != 0 && (x < 0) == (y < 0)) }),
	"min":      func(x, y int64) int64 { return min(x, y) },
	"max":      func(x, y int64) int64 { return max(x, y) },
	"==":       func(x, y int64) int64 { return truth(x == y) },
	"!=":       func(x, y int64) int64 { return truth(x != y) },
	"<":        func(x, y int64) int64 { return truth(x < y) },
	"<=":       func(x, y int64) int64 { return truth(x <= y) },
	">":        func(x, y int64) int64 { return truth(x > y) },
	">=":       func(x, y int64) int64 { return truth(x >= y) },
}

func choose(condition, then, otherwise evaluator) evaluator {
	return func(values []int64) int64 {
		switch condition(values) {
		case Undefined:
			return Undefined
		case 0:
			return otherwise(values)
		default:
			return then(values)
		}
	}
}

func (e *Expr) apply(name string, operands ...evaluator) evaluator {
	operator := operators[name]
	switch {
	case name == "&&":
		return choose(operands[0], operands[1], constant(0))
	case name == "||":
		return choose(operands[0], constant(1), operands[1])
	case operator == nil || len(operands) < 2 || len(operands) > 2 && name == "ceil_div":
		failf(e.Line, "%q uses %s wrongly; there are + - * / %% **, comparisons, && || ! ?:, ceil_div, min, max, len and bytes", e.Value, name)
	case len(operands) > 2:
		return e.apply(name, operands[0], e.apply(name, operands[1:]...))
	}
	left, right := operands[0], operands[1]
	return func(values []int64) int64 {
		x, y := left(values), right(values)
		if x == Undefined || y == Undefined {
			return Undefined
		}
		return operator(x, y)
	}
}

func (e *Expr) translate(node ast.Node, leaves []evaluator) (result evaluator) {
	all := func(nodes ...ast.Node) (operands []evaluator) {
		for _, node := range nodes {
			operands = append(operands, e.translate(node, leaves))
		}
		e.Parts = slices.Concat(e.Parts, operands)
		return operands
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		if index, err := strconv.Atoi(n.Value[1:]); err == nil && index < len(leaves) {
			return leaves[index]
		}
	case *ast.BinaryNode:
		return e.apply(n.Operator, all(n.Left, n.Right)...)
	case *ast.UnaryNode:
		return e.apply(strings.Replace(n.Operator, "!", "==", 1), constant(0), all(n.Node)[0])
	case *ast.BuiltinNode:
		return e.apply(n.Name, all(n.Arguments...)...)
	case *ast.CallNode:
		return e.apply(n.Callee.String(), all(n.Arguments...)...)
	case *ast.ConditionalNode:
		operands := all(n.Cond, n.Exp1, n.Exp2)
		return choose(operands[0], operands[1], operands[2])
	}
	failf(e.Line, "%q is no integer expression", e.Value)
	return nil
}
