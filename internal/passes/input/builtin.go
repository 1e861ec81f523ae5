package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irsift/irsift/examples"
)

// An Example describes a built-in program.
type Example struct {
	Name        string `json:"name"`
	Category    string `json:"category"`
	Description string `json:"description"`
}

// Examples returns the built-in programs, by category. Each one opens with the line "// Category: description".
func Examples() (all []Example) {
	for _, file := range examples.Of("passes", ".c") {
		firstLine, _, _ := strings.Cut(string(file.Builtin), "\n")
		category, description, _ := strings.Cut(strings.TrimPrefix(firstLine, "// "), ": ")
		all = append(all, Example{
			Name:        strings.TrimSuffix(file.Path, ".c"),
			Category:    strings.ToLower(category),
			Description: description,
		})
	}
	slices.SortStableFunc(all, func(x, y Example) int { return cmp.Compare(x.Category, y.Category) })
	return all
}
