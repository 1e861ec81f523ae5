package reduce

// A source file that irsift did not write is reduced as text, as C-Vise begins by doing.

import (
	"slices"
	"strings"
)

// Lines removes lines from a text for as long as it still fails. Those that are kept must stay.
func Lines(text string, isKept func(line string) bool, fails func(text string) (bool, error)) (string, error) {
	lines := slices.Collect(strings.Lines(text))
	tried := map[string]bool{text: true}
	var err error
	// remove tries to do without the lines that an index is true of.
	remove := func(isRemoved func(i int) bool) (isGone bool) {
		var fewer []string
		for i, line := range lines {
			if !isRemoved(i) || isKept(line) {
				fewer = append(fewer, line)
			}
		}
		candidate := strings.Join(fewer, "")
		if err == nil && !tried[candidate] {
			tried[candidate] = true
			if isGone, err = fails(candidate); isGone {
				lines = fewer
			}
		}
		return isGone
	}
	for before := len(lines) + 1; len(lines) < before; {
		before = len(lines)
		for span := len(lines) / 2; span > 1; span /= 2 {
			for end := len(lines); end > 0; end -= span {
				remove(func(i int) bool { return i >= end-span && i < end })
			}
		}
		// Going backwards meets a use before its declaration.
		for first := len(lines) - 1; first >= 0; first-- {
			last := closerOf(lines, first)
			if remove(func(i int) bool { return i == first }) || last == 0 {
				continue
			}
			if !remove(func(i int) bool { return i >= first && i <= last }) {
				remove(func(i int) bool { return i == first || i == last })
			}
		}
	}
	return strings.Join(lines, ""), err
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// closerOf returns the line that seems to end what another begins, or zero.
func closerOf(lines []string, first int) int {
	isDirective := func(line string) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), "!$omp")
	}
	for i := first + 1; i < len(lines); i++ {
		words := strings.TrimSpace(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(lines[i])), "!$omp"))
		closes := strings.HasPrefix(words, "}") || strings.HasPrefix(words, "end")
		if closes && indentOf(lines[i]) <= indentOf(lines[first]) &&
			isDirective(lines[i]) == isDirective(lines[first]) {
			return i
		}
	}
	return 0
}
