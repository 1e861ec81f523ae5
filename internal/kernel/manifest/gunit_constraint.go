package manifest

// This file translates GUnit's constraints into bounds and requirements.

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// name returns what PREFIX_arg and PREFIX_path refer to. Inside a struct, a path
// alone starts from the argument that holds it.
func (g *gunitKernel) name(n node, prefix string) string {
	key := func(suffix string) node { return n.get(strings.TrimPrefix(prefix+"_"+suffix, "_")) }
	name := g.holder
	if key("arg").given() || !key("path").given() || name == "" {
		arg := key("arg")
		index, err := strconv.Atoi(arg.Value)
		if err != nil || index < 0 || index >= len(g.names) {
			failf(arg.Line, "expected the index of one of the %d arguments, not %q", len(g.names), arg.Value)
		}
		name = g.names[index]
	}
	for _, step := range texts(key("path").list()) {
		if _, err := strconv.Atoi(step.Value); err == nil {
			name += "[" + step.Value + "]"
		} else {
			name += "." + step.Value
		}
	}
	return name
}

func (g *gunitKernel) arg(n node, prefix string) *Arg {
	name := g.name(n, prefix)
	i := slices.IndexFunc(g.Args, func(a Arg) bool { return a.Name.Value == name })
	if _, isPointer := g.elementSizes[name]; !isPointer {
		failf(n.Line, "%s is not a pointer among the arguments", name)
	}
	return &g.Args[i]
}

// tighten makes a bound the min or the max of itself and an expression.
func tighten(bound *Text, function, expression string, line int) {
	if bound.Given() {
		expression = fmt.Sprintf("%s(%s, %s)", function, bound.Value, expression)
	}
	*bound = Text{Value: expression, Line: line}
}

func (g *gunitKernel) require(n node, format string, args ...any) {
	g.Require = append(g.Require, n.at(fmt.Sprintf(format, args...)))
}

func (g *gunitKernel) constraint(n node) {
	require := func(format string, args ...any) { g.require(n, format, args...) }
	value := func(key string) string { return n.get(key).text().Value }
	switch kind := n.get("kind"); kind.Value {
	case "scalar_le_logical_block_dim":
		require("%s <= blockDim.%s", g.name(n, "scalar"), value("dimension"))
	case "scalar_eq_logical_block_dim":
		require("%s == blockDim.%s", g.name(n, "scalar"), value("dimension"))
	case "scalar_compare_const":
		require("%s %s %s", g.name(n, "scalar"), value("op"), value("value"))
	case "scalar_compare_scalar":
		require("%s %s %s", g.name(n, "lhs"), value("op"), g.name(n, "rhs"))
	case "scalar_product_le_const":
		require("%s * %s <= %s", g.name(n, "lhs"), g.name(n, "rhs"), value("value"))
	case "scalar_le_buffer_len":
		buffer := g.arg(n, "buffer")
		size := "1"
		if value("unit") == "elements" {
			size = cmp.Or(g.elementSizes[buffer.Name.Value], "sizeof("+buffer.Name.Value+")")
		}
		tighten(&buffer.Bytes.Min, "max", g.name(n, "scalar")+" * "+size, n.Line)
	case "count_fits_buffer":
		tighten(&g.arg(n, "buffer").Bytes.Min, "max", g.name(n, "count")+" * "+value("elem_size_bytes"), n.Line)
	case "buffer_elements_lt_scalar":
		buffer := g.arg(n, "buffer")
		tighten(&buffer.Range.Min, "max", "0", n.Line)
		tighten(&buffer.Range.Max, "min", g.name(n, "scalar")+" - 1", n.Line)
		if size := int(n.get("elem_size_bytes").number()); size > 0 {
			buffer.Type = n.at(fmt.Sprintf("uint%d_t", 8*size))
		}
	case "expression_compare":
		g.compare(n)
	default:
		failf(kind.Line, "unknown constraint %q", kind.Value)
	}
}

// compare requires a comparison. One with a buffer's size alone on a side also bounds that size.
func (g *gunitKernel) compare(n node) {
	left := g.expression(n.get("lhs"))
	op := n.get("op").text().Value
	right := g.expression(n.get("rhs"))
	g.require(n, "%s %s %s", left, op, right)
	buffer := g.arg(n.get("repair"), "")
	size := "bytes(" + buffer.Name.Value + ")"
	if left == size {
		left, right = right, left
		op = strings.NewReplacer("<", ">", ">", "<").Replace(op)
	}
	if right != size || strings.Contains(left, size) {
		return
	}
	switch op {
	case "<":
		tighten(&buffer.Bytes.Min, "max", left+" + 1", n.Line)
	case "<=":
		tighten(&buffer.Bytes.Min, "max", left, n.Line)
	case "==":
		tighten(&buffer.Bytes.Min, "max", left, n.Line)
		tighten(&buffer.Bytes.Max, "min", left, n.Line)
	}
}

func (g *gunitKernel) expression(n node) string {
	switch n.get("kind").Value {
	case "arg_value":
		return g.name(n, "")
	case "payload_len":
		return "bytes(" + g.name(n, "") + ")"
	case "const":
		return n.get("value").text().Value
	case "binary":
		return fmt.Sprintf("(%s %s %s)", g.expression(n.get("lhs")), n.get("op").Value, g.expression(n.get("rhs")))
	}
	failf(n.Line, "unknown expression %q", n.get("kind").Value)
	return ""
}
