package manifest

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// gunitRoom is the most bytes of a buffer whose domain has no max_len and that
// no constraint makes larger.
const gunitRoom = "4096"

// A gunitKernel translates one kernel of GUnit's manifest.json. Its constraints on
// lengths and elements become bounds, so that they hold by construction.
type gunitKernel struct {
	Spec
	names []string // of the arguments, by index
}

func readGUnit(path string, n node) (specs []Spec) {
	n.only("a GUnit manifest", "schema_version", "kernels", "$schema")
	if version := n.get("schema_version"); version.Value != "1" {
		failf(version.Line, "this irsift reads GUnit's schema_version 1, not %s", version.Value)
	}
	for _, kernel := range n.get("kernels").list() {
		kernel.only("a kernel", "symbol_name", "display_name", "args", "constraints", "launch_policy", "others")
		g := gunitKernel{Spec: Spec{File: path, Line: kernel.Line, Kernel: kernel.get("symbol_name").text()}}
		for _, arg := range kernel.get("args").list() {
			g.names = append(g.names, arg.get("name").Value)
		}
		for i, arg := range kernel.get("args").list() {
			g.layout(g.names[i], arg, arg.get("type_layout"))
		}
		for _, constraint := range kernel.get("constraints").list() {
			g.constraint(constraint)
		}
		for i := range g.Args {
			if size := &g.Args[i].Bytes; size.Given() && !size.Max.Given() {
				size.Max = Text{fmt.Sprintf("max(%s, %s)", gunitRoom, size.Min.Value), size.Min.Line}
			}
		}
		g.launch(kernel.get("launch_policy"))
		specs = append(specs, g.Spec)
	}
	return specs
}

func (g *gunitKernel) layout(name string, n, inside node) {
	arg := Arg{Name: Text{name, n.Line}}
	switch kind := n.get("kind"); kind.Value {
	case "scalar":
		arg.Range = gunitRange(n.get("domain"))
	case "pointer":
		g.pointer(&arg, n)
	case "opaque_val", "opaque_with_ptr":
		for _, field := range inside.get("fields").list() {
			g.layout(name+"."+field.get("name").Value, field, field)
		}
		if element := inside.get("element"); element.get("kind").Value == "scalar" || element.get("kind").Value == "opaque_val" {
			arg.Range = gunitRange(element.get("domain"))
		} else if element.given() {
			for i := range min(int(inside.get("element_count").number()), maxNodes>>8) {
				g.layout(fmt.Sprintf("%s[%d]", name, i), element, element)
			}
		}
		if !arg.Range.Given() {
			return
		}
	default:
		failf(kind.Line, "unknown kind %q; %s", kind.Value, suggest(kind.Value, []string{"scalar", "pointer", "opaque_val", "opaque_with_ptr"}))
	}
	g.Args = append(g.Args, arg)
}

func gunitRange(domain node) (r Range) {
	switch kind := domain.get("kind"); kind.Value {
	case "":
	case "int_range", "float_range":
		domain.only("a range", "kind", "min", "max", "signed", "allow_nan")
		r = Range{Min: domain.get("min").text(), Max: domain.get("max").text(), NaN: domain.get("allow_nan").boolean()}
	case "enum":
		if domain.only("an enum", "kind", "values", "allow_unknown"); domain.get("allow_unknown").boolean() {
			return Range{Min: Text{"-9223372036854775807", domain.Line}} // any value, not only the enumerators
		}
		for _, value := range domain.get("values").list() {
			r.Values = append(r.Values, value.get("value").text())
		}
	default:
		failf(kind.Line, "a number cannot have a domain of kind %q", kind.Value)
	}
	return r
}

func (g *gunitKernel) pointer(arg *Arg, n node) {
	switch role := n.get("pointer_role"); role.Value {
	case "derived_pointer":
		arg.Alias, arg.OffsetBytes = Text{g.name(n, "base"), n.Line}, Exactly(cmp.Or(n.get("offset_bytes").Value, "0"), n.Line)
		if n.get("offset_arg").given() || n.get("offset_path").given() {
			arg.OffsetBytes = Exactly(g.name(n, "offset"), n.Line)
		}
		return
	case "payload_buffer":
	default:
		failf(role.Line, "%s has the pointer_role %q, and only payload_buffer and derived_pointer can be fuzzed", arg.Name.Value, role.Value)
	}
	domain := n.get("domain")
	if domain.given() {
		domain.only("the domain of a buffer", "kind", "min_len", "max_len", "elem_size_bytes", "nullable", "pattern_hex")
	}
	arg.Role, arg.Range = Text{"inout", n.Line}, gunitRange(n.get("pointee_layout").get("domain"))
	arg.Bytes = Range{Min: Text{cmp.Or(domain.get("min_len").Value, "0"), domain.Line}, Max: domain.get("max_len").text()}
	if domain.get("nullable").boolean() {
		arg.Null = Text{"maybe", domain.Line}
	}
	var err error
	if arg.Content, err = hex.DecodeString(domain.get("pattern_hex").Value); err != nil {
		failf(domain.get("pattern_hex").Line, "pattern_hex: %v", err)
	}
}

// name returns what a constraint's PREFIX_arg and PREFIX_path refer to.
func (g *gunitKernel) name(n node, prefix string) string {
	key := func(suffix string) node { return n.get(strings.TrimPrefix(prefix+"_"+suffix, "_")) }
	index, err := strconv.Atoi(key("arg").Value)
	if err != nil || index < 0 || index >= len(g.names) {
		failf(n.Line, "expected the index of one of the %d arguments, not %q", len(g.names), key("arg").Value)
	}
	name := g.names[index]
	for _, step := range key("path").texts() {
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
	if i < 0 {
		failf(n.Line, "%s is not among the arguments", name)
	}
	return &g.Args[i]
}

func atLeast(bound *Text, expression string) {
	bound.Value = fmt.Sprintf("max(%s, %s)", cmp.Or(bound.Value, "0"), expression)
}

func (g *gunitKernel) constraint(n node) {
	require := func(format string, args ...any) {
		g.Require = append(g.Require, Text{fmt.Sprintf(format, args...), n.Line})
	}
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
		buffer, size := g.arg(n, "buffer"), "1"
		if value("unit") == "elements" {
			size = "sizeof(" + buffer.Name.Value + ")"
		}
		atLeast(&buffer.Bytes.Min, g.name(n, "scalar")+" * "+size)
	case "count_fits_buffer":
		atLeast(&g.arg(n, "buffer").Bytes.Min, g.name(n, "count")+" * "+value("elem_size_bytes"))
	case "buffer_elements_lt_scalar":
		buffer := g.arg(n, "buffer")
		buffer.Range = Range{Min: Text{"0", n.Line}, Max: Text{g.name(n, "scalar") + " - 1", n.Line}}
		if size := int(n.get("elem_size_bytes").number()); size > 0 {
			buffer.Type = Text{fmt.Sprintf("uint%d_t", 8*size), n.Line}
		}
	case "expression_compare":
		left, op, right := g.expression(n.get("lhs")), value("op"), g.expression(n.get("rhs"))
		require("%s %s %s", left, op, right)
		buffer := g.arg(n.get("repair"), "")
		if size := "bytes(" + buffer.Name.Value + ")"; right == size && (op == "<=" || op == "==") {
			atLeast(&buffer.Bytes.Min, left)
		} else if left == size && (op == ">=" || op == "==") {
			atLeast(&buffer.Bytes.Min, right)
		}
	default:
		failf(kind.Line, "unknown constraint %q", kind.Value)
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

func (g *gunitKernel) launch(policy node) {
	if policy.given() {
		policy.only("launch_policy", "grid", "block_candidates", "physical_block_max", "logical_grid", "logical_block",
			"logical_block_candidates", "target_dynamic_shared_bytes", "coverage_memory", "vconfig_reserved", "vconfig_mutation")
	}
	shapes := policy.get("logical_block_candidates").list()
	fixed := policy.get("vconfig_mutation").given() && !policy.get("vconfig_mutation").boolean()
	if logical := policy.get("logical_block"); logical.given() && (fixed || len(shapes) == 0) {
		shapes = []node{logical}
	}
	for _, key := range []string{"block_candidates", "physical_block_max"} {
		if len(shapes) == 0 {
			shapes = policy.get(key).list()
		}
	}
	for _, shape := range shapes {
		if g.Blocks = append(g.Blocks, readShape(shape)); fixed {
			break
		}
	}
	if g.Grid = readShape(policy.get("logical_grid")); g.Grid == nil {
		g.Grid = []Range{Exactly("1", policy.Line)}
	}
	g.SharedBytes = readRange(policy.get("target_dynamic_shared_bytes"))
}
