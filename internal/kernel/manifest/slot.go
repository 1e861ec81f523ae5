package manifest

// This file cuts a kernel's parameters and variables into slots, and finds the manifest's entry for each.

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

const maxSlots = 4096

// declareSlots lists what a case fills: the parameters, the variables that the
// manifest names, and those that are useless until the host sets them.
func (b *binder) declareSlots() {
	described := flattenArgs(b.Spec.Args)
	var names []string
	var slots []Slot
	for _, param := range b.Kernel.Params {
		for _, field := range split(param, described) {
			slots = append(slots, Slot{Field: field})
		}
	}
	for i, v := range b.Kernel.Variables {
		if !v.Settable || v.Type == nil {
			continue
		}
		named := slices.ContainsFunc(b.Spec.Args, func(a Arg) bool { return within(a.Name.Value, v.Name) })
		names = append(names, v.Name)
		needsHost := v.Unset && (v.Space == abi.Constant || v.Type.HasPointer())
		if named || needsHost || slices.Contains(b.extra, v) {
			for _, field := range split(abi.Field{Name: v.Name, Type: v.Type}, described) {
				slots = append(slots, Slot{Field: field, Home: i + 1})
			}
		}
	}
	if len(slots) > maxSlots {
		failf(b.Spec.Line, "%s has more than %d numbers and pointers in its arguments", b.Kernel.Name, maxSlots)
	}
	for _, slot := range slots {
		names = append(names, slot.Name)
	}
	for _, arg := range b.Spec.Args {
		b.takeArg(arg, names, slots)
	}
	for _, slot := range slots {
		maps.Copy(b.constants, slot.Type.Enum)
		if slot.Type.Elem == nil {
			slot.Var = b.declare(slot.Name)
		} else {
			slot.Buffer = b.declareBuffer(slot, b.args[slot.Name])
			for _, part := range slot.Buffer.Parts {
				maps.Copy(b.constants, part.Type.Enum)
			}
		}
		b.Slots = append(b.Slots, slot)
	}
	for _, slot := range slots {
		delete(b.constants, slot.Name)
	}
}

// AssumedVariables returns the variables that no case sets, though something outside the kernel probably does.
// With a manifest of the user's, those are the ones that would otherwise be zero for ever.
func (c *Contract) AssumedVariables() (variables []abi.Variable) {
	for i, v := range c.Kernel.Variables {
		if !v.Settable || v.Type == nil || slices.ContainsFunc(c.Slots, func(s Slot) bool { return s.Home == i+1 }) {
			continue
		}
		if v.Unset && v.OnlyRead || c.Spec.Guessed && (v.Unset || v.Type.Kind != abi.Array) {
			variables = append(variables, v)
		}
	}
	return variables
}

// split cuts a value into slots. An array stays whole, unless it holds pointers or
// the manifest describes its elements one by one.
func split(value abi.Field, described []Arg) (fields []abi.Field) {
	for _, f := range value.Flatten((*abi.Type).HasPointer) {
		isElement := func(a Arg) bool { return strings.HasPrefix(a.Name.Value, f.Name+"[") }
		isSmallArray := f.Type.Kind == abi.Array && f.Type.Size <= maxSlots*f.Type.Elem.Size
		if !isSmallArray || !slices.ContainsFunc(described, isElement) {
			fields = append(fields, f)
			continue
		}
		for _, element := range f.Flatten(func(array *abi.Type) bool { return array == f.Type }) {
			fields = append(fields, split(element, described)...)
		}
	}
	return fields
}

// flattenArgs returns each entry followed by its fields, under their whole paths.
func flattenArgs(args []Arg) (flat []Arg) {
	for _, arg := range args {
		flat = append(flat, arg)
		for _, field := range flattenArgs(arg.Fields) {
			field.Name.Value = arg.Name.Value + "." + field.Name.Value
			flat = append(flat, field)
		}
	}
	return flat
}

// within reports whether a path is that of an object or of a member of it.
func within(path, object string) bool {
	rest, ok := strings.CutPrefix(path, object)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// takeArg files an entry under its slot. The fields of a struct are slots of their own.
func (b *binder) takeArg(arg Arg, names []string, slots []Slot) {
	name := arg.Name
	firstMember := slices.IndexFunc(slots, func(s Slot) bool { return within(s.Name, name.Value) })
	switch {
	case slices.ContainsFunc(slots, func(s Slot) bool { return s.Name == name.Value }):
		if _, twice := b.args[name.Value]; twice {
			failf(name.Line, "%s is described twice", name.Value)
		}
		b.args[name.Value] = arg
	case firstMember < 0:
		failf(name.Line, "%s has no argument or variable %q; %s",
			b.Kernel.Name, name.Value, errs.Suggest(name.Value, names))
	case len(arg.Fields) == 0 || arg.Range.Given() || arg.describesBuffer():
		failf(name.Line, "describe the members of %s one by one, such as %s", name.Value, slots[firstMember].Name)
	default:
		for _, field := range arg.Fields {
			field.Name.Value = name.Value + "." + field.Name.Value
			b.takeArg(field, names, slots)
		}
	}
}
