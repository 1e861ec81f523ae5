// Package shell reads and writes command lines as a POSIX shell quotes them.
package shell

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

var plain = lazy.Regexp(`^[\w@%+=:,./-]+$`)

// Join quotes the words that need it and joins them with spaces.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = word
		if !plain().MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

var (
	word  = lazy.Regexp(`(?s)(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+`)
	piece = lazy.Regexp(`(?s)'[^']*'|"(?:\\.|[^"\\])*"|\\.`)
	// Within double quotes a backslash escapes only these.
	escape = lazy.Regexp(`\\(?:(["\\$\x60])|\n)`)
)

// A continuation joins two lines, and is no part of any word.
const continuation = "\\\n"

// Split cuts a command line into words and removes their quotes. It expands nothing.
func Split(line string) []string {
	onlyContinuations := func(w string) bool { return strings.ReplaceAll(w, continuation, "") == "" }
	words := slices.DeleteFunc(word().FindAllString(line, -1), onlyContinuations)
	for i, w := range words {
		words[i] = piece().ReplaceAllStringFunc(w, func(quoted string) string {
			switch quoted[0] {
			case '\'':
				return quoted[1 : len(quoted)-1]
			case '"':
				return escape().ReplaceAllString(quoted[1:len(quoted)-1], "$1")
			default:
				return strings.TrimSuffix(quoted[1:], "\n")
			}
		})
	}
	return words
}
