package manifest

// This file translates the manifest.json of GUnit, another kernel fuzzer, into Specs.

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// gunitDefaultMaxBytes is the most bytes of a buffer whose domain has no max_len and that
// no constraint makes larger.
const gunitDefaultMaxBytes = "4096"

// A gunitKernel translates one kernel of GUnit's manifest.json. Its constraints on
// lengths and elements become bounds, so that they hold by construction.
type gunitKernel struct {
	Spec
	names        []string          // of the arguments, by index
	holder       string            // the argument whose layout is being read
	elementSizes map[string]string // for each pointer; empty if it is that of its type
}

func readGUnit(path string, n node) (specs []Spec) {
	n.only("a GUnit manifest", "schema_version", "kernels", "$schema")
	if version := n.get("schema_version"); version.Value != "1" {
		failf(version.Line, "this irsift reads GUnit's schema_version 1, not %s", version.Value)
	}
	for _, kernel := range n.get("kernels").list() {
		specs = append(specs, readGUnitKernel(path, kernel))
	}
	return specs
}

func readGUnitKernel(path string, kernel node) Spec {
	kernel.only("a kernel", "symbol_name", "display_name", "args", "constraints", "launch_policy", "others")
	g := gunitKernel{
		Spec:         Spec{File: path, Line: kernel.Line, Kernel: kernel.get("symbol_name").text()},
		elementSizes: map[string]string{},
	}
	if !g.Kernel.Given() {
		failf(kernel.Line, "a kernel needs a symbol_name")
	}
	args := kernel.get("args").list()
	for i, arg := range args {
		g.names = append(g.names, cmp.Or(arg.get("name").Value, fmt.Sprint("arg", i)))
	}
	for i, arg := range args {
		g.holder = g.names[i]
		g.layout(g.holder, arg)
	}
	g.holder = ""
	for _, constraint := range kernel.get("constraints").list() {
		g.constraint(constraint)
	}
	for i := range g.Args {
		size := &g.Args[i].Bytes
		if size.Given() && !size.Max.Given() {
			greatest := fmt.Sprintf("max(%s, %s)", gunitDefaultMaxBytes, size.Min.Value)
			size.Max = Text{Value: greatest, Line: size.Min.Line}
		}
	}
	g.launch(kernel.get("launch_policy"))
	return g.Spec
}

// inside returns what holds a node's fields or element.
func inside(n node) node {
	if layout := n.get("type_layout"); layout.given() {
		return layout
	}
	return n
}

func memberPath(name string, field node) string {
	return strings.Trim(name+"."+field.get("name").Value, ".") // either may be anonymous
}

// layout adds the entries for an argument, or for a member of one.
func (g *gunitKernel) layout(name string, n node) {
	arg := Arg{Name: n.at(name)}
	switch kind := n.get("kind"); kind.Value {
	case "scalar":
		arg.Range = gunitRange(n.get("domain"))
	case "pointer":
		g.pointer(&arg, n)
	case "opaque_val":
		g.Args = append(g.Args, describedMembers(name, n)...)
		return
	case "opaque_with_ptr":
		for _, field := range inside(n).get("fields").list() {
			g.layout(memberPath(name, field), field)
		}
		if element := inside(n).get("element"); element.given() {
			for i := range int(inside(n).get("element_count").number()) {
				g.layout(fmt.Sprintf("%s[%d]", name, i), element)
			}
		}
		return
	default:
		kinds := []string{"scalar", "pointer", "opaque_val", "opaque_with_ptr"}
		failf(kind.Line, "unknown kind %q; %s", kind.Value, errs.Suggest(kind.Value, kinds))
	}
	g.Args = append(g.Args, arg)
}

// describedMembers returns entries for the parts of a value that have a domain. The
// others are left out, since GUnit opens types that are whole here, such as __half.
func describedMembers(name string, n node) (args []Arg) {
	for _, field := range inside(n).get("fields").list() {
		args = append(args, describedMembers(memberPath(name, field), field)...)
	}
	arg := Arg{Name: n.at(name)}
	if element := inside(n).get("element"); element.given() {
		describeElements(&arg, element)
	} else if n.get("kind").Value == "scalar" {
		arg.Range = gunitRange(n.get("domain"))
	}
	if arg.describesElements() {
		args = append(args, arg)
	}
	return args
}

func describeElements(arg *Arg, element node) {
	for _, member := range describedMembers("", element) {
		if member.Name.Given() {
			arg.Fields = append(arg.Fields, member)
		} else {
			arg.Range = member.Range
			arg.Fields = member.Fields
		}
	}
}

func gunitRange(domain node) (r Range) {
	switch kind := domain.get("kind"); kind.Value {
	case "":
	case "int_range", "float_range":
		domain.only("a range", "kind", "min", "max", "signed", "allow_nan")
		r = Range{Min: domain.get("min").text(), Max: domain.get("max").text(), NaN: domain.get("allow_nan").boolean()}
		if kind.Value == "float_range" && !r.Given() && !r.NaN {
			return anyButNaN(domain.Line)
		}
	case "enum":
		domain.only("an enum", "kind", "values", "allow_unknown")
		if domain.get("allow_unknown").boolean() {
			return Range{Min: domain.at("-9223372036854775807")} // any value, not only the enumerators
		}
		for _, value := range domain.get("values").choices() {
			r.Values = append(r.Values, value.get("value").text())
		}
	default:
		failf(kind.Line, "a number cannot have a domain of kind %q", kind.Value)
	}
	return r
}

func (g *gunitKernel) pointer(arg *Arg, n node) {
	domain := n.get("domain")
	pointee := n.get("pointee_layout")
	g.elementSizes[arg.Name.Value] = domain.get("elem_size_bytes").Value
	switch role := n.get("pointer_role"); role.Value {
	case "derived_pointer":
		arg.Alias = n.at(g.name(n, "base"))
		arg.OffsetBytes = Exactly(cmp.Or(n.get("offset_bytes").Value, "0"), n.Line)
		if n.get("offset_arg").given() || n.get("offset_path").given() {
			arg.OffsetBytes = Exactly(g.name(n, "offset"), n.Line)
			// GUnit's decoder rejects an offset that would misalign the pointer.
			g.require(n, "%s %% %s == 0", g.name(n, "offset"), cmp.Or(pointee.get("align_bytes").Value, "1"))
		}
		return
	case "payload_buffer":
	default:
		failf(role.Line, "%s has the pointer_role %q, and only payload_buffer and derived_pointer can be fuzzed",
			arg.Name.Value, role.Value)
	}
	if domain.given() {
		domain.only("the domain of a buffer",
			"kind", "min_len", "max_len", "elem_size_bytes", "nullable", "pattern_hex")
	}
	arg.Role = n.at("inout")
	describeElements(arg, pointee)
	if size := domain.get("elem_size_bytes"); size.given() && size.Value != pointee.get("size_bytes").Value {
		g.require(size, "bytes(%s) %% %s == 0", arg.Name.Value, size.Value)
	}
	arg.Bytes = Range{Min: domain.at(cmp.Or(domain.get("min_len").Value, "0")), Max: domain.get("max_len").text()}
	if domain.get("nullable").boolean() {
		arg.Null = domain.at("maybe")
	}
	pattern := domain.get("pattern_hex")
	content, err := hex.DecodeString(pattern.Value)
	if err != nil {
		failf(pattern.Line, "pattern_hex: %v", err)
	}
	arg.Content = content
}

func (g *gunitKernel) launch(policy node) {
	if policy.given() {
		policy.only("launch_policy", "grid", "block_candidates", "physical_block_max",
			"logical_grid", "logical_block", "logical_block_candidates", "target_dynamic_shared_bytes",
			"coverage_memory", "vconfig_reserved", "vconfig_mutation")
	}
	shapes := policy.get("logical_block_candidates").list()
	fixed := policy.get("vconfig_mutation").given() && !policy.get("vconfig_mutation").boolean()
	if logical := policy.get("logical_block"); logical.given() && (fixed || len(shapes) == 0) {
		shapes = []node{logical}
	}
	if len(shapes) == 0 {
		shapes = physicalBlocks(policy)
	}
	for _, shape := range shapes {
		g.Blocks = append(g.Blocks, readShape(shape))
		if fixed {
			break
		}
	}
	g.Grid = readShape(policy.get("logical_grid"))
	if g.Grid == nil {
		g.Grid = []Range{Exactly("1", policy.Line)}
	}
	g.SharedBytes = readRange(policy.get("target_dynamic_shared_bytes"))
}

// physicalBlocks returns the candidates that the policy allows, the largest first as GUnit prefers it.
func physicalBlocks(policy node) []node {
	most := policy.get("physical_block_max")
	candidates := policy.get("block_candidates")
	if !candidates.given() {
		return most.list()
	}
	tooLarge := func(n node) bool { return most.given() && n.number() > most.number() }
	blocks := slices.DeleteFunc(slices.Clone(candidates.list()), tooLarge)
	if len(blocks) == 0 {
		failf(candidates.Line, "none of block_candidates is within physical_block_max")
	}
	slices.SortFunc(blocks, func(a, b node) int { return cmp.Compare(b.number(), a.number()) })
	return blocks
}
