// Package prose puts counts and lists into words.
package prose

import (
	"fmt"
	"strings"
)

// Plural returns a count with its noun.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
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
