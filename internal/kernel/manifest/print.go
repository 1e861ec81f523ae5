package manifest

// This file prints parts of a manifest as YAML, in the flow style that people write.

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// YAMLLines prints an amendment, as Spec.Amended takes it, for a person to paste into the contract's manifest.
func (c *Contract) YAMLLines(by Spec) (lines []string) {
	for _, arg := range by.Args {
		section := "args"
		for _, v := range c.Kernel.Variables {
			if v.Settable && within(arg.Name.Value, v.Name) {
				section = "variables"
			}
		}
		if slices.ContainsFunc(c.Spec.Lets, arg.hasNameOf) {
			section = "let"
		}
		lines = append(lines, fmt.Sprintf("%s  # under %s", arg.yaml(), section))
	}
	if by.Blocks != nil {
		block := shapeYAML(by.Blocks[0])
		if len(by.Blocks[0]) > 1 {
			block = "[" + block + "]" // or it would be a choice of sizes
		}
		lines = append(lines, "block: "+block)
	}
	if by.Grid != nil {
		lines = append(lines, "grid: "+shapeYAML(by.Grid))
	}
	if by.Require != nil {
		lines = append(lines, "require: "+listYAML(by.Require))
	}
	if by.Tolerance != nil {
		lines = append(lines, fmt.Sprint("tolerance: ", by.Tolerance.Absolute))
	}
	return lines
}

func (a Arg) yaml() string { return a.Name.yaml() + ": " + a.valueYAML() }

// valueYAML leaves out fixed contents, of which an entry does not keep the file.
func (a Arg) valueYAML() string {
	if a.Null.Value == "always" && !a.Range.Given() {
		return "null"
	}
	var keys []string
	add := func(key, value string) {
		if value != "" {
			keys = append(keys, key+": "+value)
		}
	}
	add("length", a.Length.yaml())
	if a.Shape != nil {
		add("shape", rangesYAML(a.Shape))
	}
	add("strides", a.Strides.yaml())
	add("bytes", a.Bytes.yaml())
	add("offset", a.Offset.yaml())
	add("offset_bytes", a.OffsetBytes.yaml())
	add("type", a.Type.yaml())
	add("role", a.Role.yaml())
	add("alias", a.Alias.yaml())
	add("may_alias", a.MayAlias.yaml())
	if a.Null.Given() {
		add("nullable", "true")
	}
	if a.Except.Given() {
		add("unique", "{except: "+a.Except.yaml()+"}")
	} else if a.Order != "" {
		add(string(a.Order), "true")
	}
	if a.Finite {
		add("finite", "true")
	}
	if t := a.Tolerance; t != nil {
		add("tolerance", fmt.Sprintf("{absolute: %v, relative: %v}", t.Absolute, t.Relative))
	}
	var fields []string
	for _, field := range a.Fields {
		fields = append(fields, field.yaml())
	}
	if fields != nil {
		add("fields", "{"+strings.Join(fields, ", ")+"}")
	}
	if a.Each != nil {
		add("each", a.Each.valueYAML())
	}
	if keys == nil && len(a.Range.Values) > 1 && !a.Range.NaN {
		return listYAML(a.Range.Values)
	}
	return "{" + strings.Join(append(keys, a.Range.keys()...), ", ") + "}"
}

func (r Range) keys() (keys []string) {
	if r.Min.Given() {
		keys = append(keys, "min: "+r.Min.yaml())
	}
	if r.Max.Given() {
		keys = append(keys, "max: "+r.Max.yaml())
	}
	if len(r.Values) > 0 {
		keys = append(keys, "values: "+listYAML(r.Values))
	}
	if r.NaN {
		keys = append(keys, "nan: true")
	}
	return keys
}

func (r Range) yaml() string {
	switch {
	case !r.Given():
		return ""
	case len(r.Values) == 1:
		return r.Values[0].yaml()
	default:
		return "{" + strings.Join(r.keys(), ", ") + "}"
	}
}

func shapeYAML(shape []Range) string {
	if len(shape) == 1 {
		return shape[0].yaml()
	}
	return rangesYAML(shape)
}

func rangesYAML(shape []Range) string {
	var axes []string
	for _, axis := range shape {
		axes = append(axes, axis.yaml())
	}
	return "[" + strings.Join(axes, ", ") + "]"
}

func listYAML(texts []Text) string {
	var items []string
	for _, text := range texts {
		items = append(items, text.yaml())
	}
	return "[" + strings.Join(items, ", ") + "]"
}

var plainYAML = lazy.Regexp(`^(-?\w[\w.() */+-]*)?$`)

func (t Text) yaml() string {
	if plainYAML().MatchString(t.Value) && !strings.EqualFold(t.Value, "null") {
		return t.Value
	}
	return strconv.Quote(t.Value)
}
