// Package prose puts counts and lists into words.
package prose

import (
	"fmt"
	"slices"
	"strings"
)

// Plural returns a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	if strings.HasSuffix(noun, "ch") {
		noun += "e"
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Join is strings.Join for anything that prints.
func Join[T any](items []T, separator string) string {
	printed := make([]string, len(items))
	for i, item := range items {
		printed[i] = fmt.Sprint(item)
	}
	return strings.Join(printed, separator)
}

// Headline shortens a message to its first line, and adds the first error of any compiler diagnostics in it.
func Headline(message string) string {
	lines := strings.Split(message, "\n")
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, "error: ") }); i > 0 {
		return lines[0] + " " + lines[i]
	}
	return lines[0]
}
