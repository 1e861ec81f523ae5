package link

// This file finds the files and symbols that a linker script treats specially. Once merged with others, a file no
// longer has its name, and a function may be inlined out of its section. It is enough to look at the script's words:
// one that happens to match only keeps a file as it is.

import (
	"path"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A Script has the words of a link's scripts.
type Script struct {
	Words []string
	Kept  []string // those inside KEEP
	Entry string   // the symbol at which the program starts, if a script names one
}

// scriptToken has comments first. As in a linker, one starts only where a token could, and not in `ram/*.o`.
var scriptToken = lazy.Regexp(`(?s)/\*.*?\*/|"[^"]*"|[()]|[^\s(){};,="]+`)

// add reads a script, and returns the files that it includes.
func (s *Script) add(text string) (included []string) {
	depth := 0
	keepDepth := -1
	var previous, beforePrevious string
	for _, token := range scriptToken().FindAllString(text, -1) {
		if strings.HasPrefix(token, "/*") && strings.HasSuffix(token, "*/") {
			continue
		}
		switch token {
		case "(":
			if previous == "KEEP" {
				keepDepth = depth
			}
			depth++
		case ")":
			depth--
			if depth == keepDepth {
				keepDepth = -1
			}
		default:
			word := strings.Trim(token, `"`)
			s.Words = append(s.Words, word)
			if keepDepth >= 0 {
				s.Kept = append(s.Kept, word)
			}
			if beforePrevious == "ENTRY" {
				s.Entry = word
			}
			if previous == "INCLUDE" {
				included = append(included, word)
			}
		}
		beforePrevious = previous
		previous = token
	}
	return included
}

// matches is a linker's wildcard match, in which * also covers slashes.
func matches(pattern, name string) bool {
	unslash := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	matched, _ := path.Match(unslash(strings.ReplaceAll(pattern, "[!", "[^")), unslash(name))
	return matched
}

// unknownName is a name that no script has, so a pattern that matches it is a general one.
const unknownName = "irsift~"

// namesFile returns a word that singles out a file, an archive or a member of one, or "".
func (s Script) namesFile(name string) string {
	for _, word := range s.Words {
		for pattern := range strings.SplitSeq(word, ":") { // as in *libc.a:*printf.o
			if !matches(pattern, unknownName) && (matches(pattern, name) || matches(pattern, path.Base(name))) {
				return word
			}
		}
	}
	return ""
}

// The sections of a function and of a variable under -ffunction-sections and -fdata-sections, without its name.
var (
	codePrefixes = []string{".text.", ".text.unlikely.", ".text.startup."}
	dataPrefixes = []string{".data.", ".rodata.", ".bss.", ".sdata.", ".srodata.", ".sbss.", ".data.rel.ro."}
)

// sectionMatcher returns a function that finds a word which singles out, or keeps, the section of one of some symbols.
func (s Script) sectionMatcher(prefixes []string) func(symbols []string) string {
	type candidate struct {
		word, prefix string
		keepsAll     bool
	}
	var candidates []candidate
	for _, word := range slices.Compact(slices.Sorted(slices.Values(s.Words))) {
		for _, prefix := range prefixes {
			if word+"." == prefix && slices.Contains(s.Kept, word) { // which has all of a file's, without those flags
				candidates = append(candidates, candidate{word: word, prefix: prefix, keepsAll: true})
			}
			mayMatch := strings.HasPrefix(word, prefix) || strings.ContainsAny(word, "*?[") && word != "*"
			if mayMatch && (slices.Contains(s.Kept, word) || !matches(word, prefix+unknownName)) {
				candidates = append(candidates, candidate{word: word, prefix: prefix})
			}
		}
	}
	return func(symbols []string) string {
		for _, c := range candidates {
			literal := c.word[:strings.IndexAny(c.word+"*", "*?[")]
			if !strings.HasPrefix(c.prefix, literal) && !strings.HasPrefix(literal, c.prefix) {
				continue
			}
			isNamed := func(symbol string) bool { return c.keepsAll || matches(c.word, c.prefix+symbol) }
			if slices.ContainsFunc(symbols, isNamed) {
				return c.word
			}
		}
		return ""
	}
}

// places reports whether the script has a place for sections of their own with each of the prefixes.
func (s Script) places(prefixes ...string) bool {
	if !slices.Contains(s.Words, "SECTIONS") {
		return true
	}
	for _, prefix := range prefixes {
		takes := func(word string) bool { return word != "*" && matches(word, prefix+unknownName) }
		if !slices.ContainsFunc(s.Words, takes) {
			return false
		}
	}
	return true
}

// placesData reports whether variables in sections of their own go where they would without -fdata-sections.
func (s Script) placesData() bool {
	for _, small := range []string{".sdata", ".sbss", ".srodata", ".tdata", ".tbss"} {
		if slices.Contains(s.Words, small) && !s.places(small+".") {
			return false
		}
	}
	return s.places(".data.", ".rodata.", ".bss.")
}
