// Package ptx lists the PTX instructions that irsift implements, as a table of syntax
// patterns like those of the PTX manual. A kernel that uses any other is unsupported.
package ptx

import (
	"slices"
	"strings"
)

// A Form is one line of an instruction's syntax, much as the PTX manual writes it. Spaces
// separate the slots, "|" separates the choices for a slot, and a slot in braces may be left out.
type Form struct {
	Names     string
	Modifiers string // in any order
	Types     string // in this order
	Sources   int    // operands that are read, not counting what a vector or a cache hint adds
}

var vectorLengths = map[string]int{"v2": 2, "v4": 4, "v8": 8}

// Implements reports whether an instruction, such as {"add", "rn", "f32"} with two
// sources, has one of the forms.
func Implements(opcode []string, sources int) bool {
	if slices.Contains(opcode, "L2::cache_hint") {
		sources--
	}
	for modifier, elements := range vectorLengths {
		if opcode[0] == "st" && slices.Contains(opcode, modifier) {
			sources -= elements - 1
		}
	}
	matches := func(f Form) bool { return f.Sources == sources && f.matches(opcode) }
	return slices.ContainsFunc(Arithmetic, matches) || slices.ContainsFunc(others, matches)
}

func (f Form) matches(opcode []string) bool {
	if !takes(f.Names, opcode[0]) {
		return false
	}
	modifiers := strings.Fields(f.Modifiers)
	types := strings.Fields(f.Types)
	for _, part := range opcode[1:] {
		if len(types) > 0 && takes(types[0], part) {
			types = types[1:]
			continue
		}
		i := slices.IndexFunc(modifiers, func(slot string) bool { return takes(slot, part) })
		if i < 0 {
			return false
		}
		modifiers = slices.Delete(modifiers, i, i+1)
	}
	return len(types) == 0 && !slices.ContainsFunc(modifiers, isRequired)
}

func choices(slot string) []string { return strings.Split(strings.Trim(slot, "{}"), "|") }
func takes(slot, part string) bool { return slices.Contains(choices(slot), part) }
func isRequired(slot string) bool  { return !strings.HasPrefix(slot, "{") }

// Opcodes returns every instruction of the form, such as "add.rn.f32".
func (f Form) Opcodes() []string {
	opcodes := choices(f.Names)
	for slot := range strings.FieldsSeq(f.Modifiers + " " + f.Types) {
		var longer []string
		for _, opcode := range opcodes {
			if !isRequired(slot) {
				longer = append(longer, opcode)
			}
			for _, choice := range choices(slot) {
				longer = append(longer, opcode+"."+choice)
			}
		}
		opcodes = longer
	}
	return opcodes
}
