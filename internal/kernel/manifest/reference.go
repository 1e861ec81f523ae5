package manifest

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
)

// BindReference returns the contract under which the reference kernel takes the
// same cases. Its parameters must be those of the subject, by position, or have
// their names.
func (c *Contract) BindReference(kernel *abi.Kernel) (_ *Contract, err error) {
	defer catch(c.Spec.File, &err)
	renamed := c.withOwnParams(kernel)
	spec := *c.Spec
	own := c.Spec.ReferenceLaunch
	spec.Args = slices.DeleteFunc(slices.Clone(spec.Args), func(a Arg) bool {
		named := func(v abi.Variable) bool { return within(a.Name.Value, v.Name) }
		return slices.ContainsFunc(c.Kernel.Variables, named) && !slices.ContainsFunc(kernel.Variables, named)
	})
	spec.Require = nil // the case has met them, under the subject's launch
	if own.Blocks != nil {
		spec.Blocks = own.Blocks
	}
	if own.Grid != nil {
		spec.Grid = own.Grid
	}
	if own.SharedBytes.Given() {
		spec.SharedBytes = own.SharedBytes
	}
	return Bind(&spec, renamed)
}

// withOwnParams returns a copy of the reference kernel whose parameters have the names and the types of the subject's.
func (c *Contract) withOwnParams(reference *abi.Kernel) *abi.Kernel {
	ours := c.Kernel.Params
	sameType := func(a, b abi.Field) bool { return SameLayout(a.Type, b.Type) }
	matchByName := true
	for _, theirs := range reference.Params {
		matches := func(own abi.Field) bool { return own.Name == theirs.Name && sameType(own, theirs) }
		matchByName = matchByName && slices.ContainsFunc(ours, matches)
	}

	renamed := *reference
	renamed.Params = slices.Clone(reference.Params)
	// The manifest's expressions are about the subject. Only the reference's own launch can use its arguments.
	renamed.TemplateArguments = map[string]int64{}
	maps.Copy(renamed.TemplateArguments, reference.TemplateArguments)
	maps.Copy(renamed.TemplateArguments, c.Kernel.TemplateArguments)
	switch {
	case matchByName:
		// What it does not take still feeds the manifest's expressions.
		for _, param := range ours {
			if indexOfField(reference.Params, param.Name) < 0 {
				param.Offset = renamed.ParamBytes
				renamed.Params = append(renamed.Params, param)
				renamed.ParamBytes += param.Type.Size
			}
		}
	case slices.EqualFunc(reference.Params, ours, sameType):
		for i := range renamed.Params {
			renamed.Params[i].Name = ours[i].Name
		}
	default:
		failf(c.Spec.Reference.Line, "the reference %s does not take the arguments of %s",
			reference.Signature(), c.Kernel.Signature())
	}
	for i, param := range renamed.Params {
		renamed.Params[i].Type = ours[indexOfField(ours, param.Name)].Type
	}
	return &renamed
}

func indexOfField(fields []abi.Field, name string) int {
	return slices.IndexFunc(fields, func(f abi.Field) bool { return f.Name == name })
}

// SameLayout reports whether a value of one type can be passed as the other.
func SameLayout(a, b *abi.Type) bool {
	if a.Kind == abi.Pointer && b.Kind == abi.Pointer {
		isVoid := func(t *abi.Type) bool { return strings.HasSuffix(t.Name, abi.Byte.Name) }
		return isVoid(a.Elem) || isVoid(b.Elem) || sameElements(a.Elem, b.Elem)
	}
	return a.Size == b.Size && (a.Kind == b.Kind || a.IsInteger() && b.IsInteger())
}

// sameElements reports whether two types start with one sort of number, as float and float4 do.
func sameElements(a, b *abi.Type) bool {
	ours, theirs := a.Numbers(), b.Numbers()
	return len(ours) == 0 || len(theirs) == 0 || SameLayout(ours[0].Type, theirs[0].Type)
}

// Counterpart returns this contract's buffer for one of another contract, or nil.
func (c *Contract) Counterpart(b *Buffer) *Buffer {
	return find(c.Buffers, func(own *Buffer) bool { return own.Name == b.Name })
}
