package manifest

import (
	"slices"

	"github.com/irsift/irsift/internal/errs"
)

// defineParts gives each number of a buffer's elements its domain.
func (b *binder) defineParts(buffer *Buffer, arg Arg) {
	fields := flattenArgs(arg.Fields)
	checkFields(buffer, fields)
	for i := range buffer.Parts {
		part := &buffer.Parts[i]
		r := arg.Range
		closest := ""
		for _, field := range fields {
			name := field.Name.Value
			if within(part.Name, name) && len(name) > len(closest) && (field.Range.Given() || len(field.Fields) == 0) {
				r = field.Range
				closest = name
			}
		}
		part.Domain = b.domain(part.Type, r)
	}
	if size := buffer.Elem.Size; size <= 64 {
		buffer.Padding = 1<<size - 1
		for _, part := range buffer.Parts {
			buffer.Padding &^= (1<<part.Type.Size - 1) << part.Offset
		}
	}
	switch {
	case buffer.Out && (arg.restricted() || buffer.Content != nil):
		failf(buffer.Line, "%s starts unwritten, so it has no contents to describe; use role: inout", buffer.Name)
	case buffer.Content != nil && arg.restricted():
		failf(buffer.Line, "%s has fixed contents, so they cannot also have bounds", buffer.Name)
	case buffer.Order != "":
		defineOrder(buffer, arg.Range)
	}
}

func checkFields(buffer *Buffer, fields []Arg) {
	var names []string
	for _, part := range buffer.Parts {
		if part.Name != "" {
			names = append(names, part.Name)
		}
	}
	for _, field := range fields {
		if !slices.ContainsFunc(names, func(name string) bool { return within(name, field.Name.Value) }) {
			failf(field.Name.Line, "%s has no member %q; %s", buffer.Elem.Name, field.Name.Value, errs.Suggest(field.Name.Value, names))
		}
		if field.ofBuffer() {
			failf(field.Name.Line, "%s is in each element of %s, so it takes only min, max and values", field.Name.Value, buffer.Name)
		}
	}
}

func defineOrder(buffer *Buffer, r Range) {
	if len(buffer.Parts) != 1 || buffer.Parts[0].Type.Size != buffer.Elem.Size {
		failf(buffer.Line, "%s cannot be %s: its elements are not plain numbers", buffer.Name, buffer.Order)
	}
	switch d := &buffer.Parts[0].Domain; {
	case buffer.Order != Sorted && (!d.Type.IsInteger() || len(d.Values) > 0):
		failf(buffer.Line, "%s cannot be %s: that needs integers from min to max", buffer.Name, buffer.Order)
	case buffer.Order == Offsets && !r.Max.Given():
		failf(buffer.Line, "%s holds offsets, so it needs a max, which its last element equals", buffer.Name)
	case buffer.Order == Offsets && d.Min == nil:
		d.Min = &Expr{Eval: constant(0)}
	}
}
