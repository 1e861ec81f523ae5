package errs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Suggest names the choices that a word is nearest to, or else all of them.
func Suggest(word string, choices []string) string {
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	word = strings.ToLower(word)
	const maxNear, maxListed = 4, 30
	var typos, containing []string
	for _, choice := range choices {
		if lower := strings.ToLower(choice); isTypo(word, lower) {
			typos = append(typos, strconv.Quote(choice))
		} else if len(word) >= 3 && strings.Contains(lower, word) {
			containing = append(containing, strconv.Quote(choice))
		}
	}
	slices.SortStableFunc(containing, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	if near := slices.Concat(typos, containing); len(near) > 0 {
		return "did you mean " + strings.Join(near[:min(len(near), maxNear)], " or ") + "?"
	}
	return "the choices are " + strings.Join(choices[:min(len(choices), maxListed)], ", ")
}

// isTypo reports whether two words differ in at most two neighbouring letters.
func isTypo(a, b string) bool {
	shortest := min(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(2, shortest/2)
}
