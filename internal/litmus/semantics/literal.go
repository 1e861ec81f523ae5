package semantics

import (
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file reads the values of attributes, which package mlir keeps as text.

// property returns the first that the operation has of some names, which LLVM's versions give to one property.
func property(op *mlir.Op, names ...string) string {
	for _, name := range names {
		if op.Properties.Has(name) {
			return op.Properties.Get(name)
		}
	}
	return ""
}

// symbol returns the name in a reference such as @f or @"a b".
func symbol(reference string) string {
	return strings.Trim(strings.TrimPrefix(strings.TrimSpace(reference), "@"), `"`)
}

// inside takes the brackets off a list.
func inside(list string) string {
	if len(list) < 2 {
		return ""
	}
	return list[1 : len(list)-1]
}

// split cuts a list at the commas that are outside brackets and strings.
func split(list string) (items []string) {
	var depth, start int
	quoted := false
	for i, c := range list {
		switch {
		case c == '"': // which MLIR prints as \22 inside a string
			quoted = !quoted
		case quoted:
		case strings.ContainsRune("<([{", c):
			depth++
		case strings.ContainsRune(">)]}", c):
			depth--
		case c == ',' && depth == 0:
			items = append(items, strings.TrimSpace(list[start:i]))
			start = i + 1
		}
	}
	if last := strings.TrimSpace(list[start:]); last != "" {
		items = append(items, last)
	}
	return items
}

// integer reads an attribute such as "3 : i64".
func integer(attribute string) int {
	return int(word.signed(literal(attribute, word)))
}

// literal returns the bits of an attribute such as "1.5 : f32".
func literal(attribute string, l layout) uint64 {
	text, _, _ := strings.Cut(attribute, " :")
	switch text {
	case "true":
		return 1
	case "false":
		return 0
	}
	if x, err := strconv.ParseFloat(text, l.bits); err == nil && l.float {
		return l.fromFloat(x)
	}
	digits, negative := strings.CutPrefix(text, "-")
	bits, err := strconv.ParseUint(digits, 0, 64)
	if err != nil {
		unsupported("the constant %.40s is not supported", attribute)
	}
	if negative {
		bits = -bits
	}
	return l.wrap(bits)
}

// elements returns the items of "array<i32: 1, 2>" or "dense<[[1], [2]]> : tensor<...>".
func elements(attribute string) []string {
	text, _, _ := strings.Cut(attribute, ">")
	if strings.HasPrefix(text, "array<") {
		_, text, _ = strings.Cut(text, ":")
	}
	isSeparator := func(c rune) bool { return strings.ContainsRune("[], ", c) }
	return strings.FieldsFunc(strings.TrimPrefix(text, "dense<"), isSeparator)
}

func integers(attribute string) (numbers []int) {
	for _, item := range elements(attribute) {
		numbers = append(numbers, integer(item))
	}
	return numbers
}

// enumCase returns the name of an enumerated attribute's value, or "" if names has none.
func enumCase(names []string, attribute string) string {
	if i := integer(attribute); i < len(names) {
		return names[i]
	}
	return ""
}

// nameAndValue takes an entry of a dictionary apart.
func nameAndValue(entry string) (name, attribute string) {
	name, attribute, _ = strings.Cut(entry, " = ")
	return name, attribute
}
