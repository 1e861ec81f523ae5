package mlir

import (
	"fmt"
	"strings"
)

// A scanner reads tokens. After its first error it reads nothing more, so the
// parser's loops end by themselves and need no checks of their own.
type scanner struct {
	text string
	at   int
	err  error
}

func (s *scanner) failf(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", 1+strings.Count(s.text[:s.at], "\n"), fmt.Sprintf(format, args...))
		s.at = len(s.text)
	}
}

// rest skips spaces and comments, and returns what follows them.
func (s *scanner) rest() string {
	for {
		rest := strings.TrimLeft(s.text[s.at:], " \t\r\n")
		s.at = len(s.text) - len(rest)
		if !strings.HasPrefix(rest, "//") {
			return rest
		}
		comment, _, _ := strings.Cut(rest, "\n")
		s.at += len(comment)
	}
}

func (s *scanner) sees(token string) bool { return strings.HasPrefix(s.rest(), token) }

func (s *scanner) accept(token string) bool {
	found := s.sees(token)
	if found {
		s.at += len(token)
	}
	return found
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.failf("expected %s", token)
	}
}

// list reads comma-separated items up to and including the closing token.
func (s *scanner) list(closing string, item func()) {
	if s.accept(closing) {
		return
	}
	for item(); s.accept(","); {
		item()
	}
	s.expect(closing)
}

// word reads an identifier or a number.
func (s *scanner) word() string {
	rest := s.rest()
	end := strings.IndexFunc(rest, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("_$.", r)
	})
	if end < 0 {
		end = len(rest)
	}
	if end == 0 {
		s.failf("expected a name")
		return ""
	}
	s.at += end
	return rest[:end]
}

// quoted reads a string literal, and returns it with its quotes.
func (s *scanner) quoted() string {
	s.expect(`"`)
	for start := s.at - 1; s.at < len(s.text); s.at++ {
		if s.text[s.at] == '"' {
			s.at++
			return s.text[start:s.at]
		}
		if s.text[s.at] == '\\' && s.at+1 < len(s.text) {
			s.at++
		}
	}
	s.failf("a string is not closed")
	return `""`
}

// balanced reads a type or attribute as text: everything up to a closing bracket
// that it did not open or, outside brackets, a location or one of the stops.
func (s *scanner) balanced(stops string) string {
	s.rest()
	start := s.at
	depth := 0
	for s.at < len(s.text) {
		rest := s.text[s.at:]
		closes := strings.IndexByte(")]}>", rest[0]) >= 0
		switch {
		case depth == 0 && (closes || strings.IndexByte(stops, rest[0]) >= 0 || strings.HasPrefix(rest, " loc(")):
			return s.nonEmpty(start)
		case rest[0] == '"':
			s.quoted()
			continue
		case strings.HasPrefix(rest, "->"), strings.HasPrefix(rest, ">= "), strings.HasPrefix(rest, "<= "):
			s.at++ // arrows and the comparisons of affine sets are not brackets
		case closes:
			depth--
		case strings.IndexByte("([{<", rest[0]) >= 0:
			depth++
		}
		s.at++
	}
	if depth > 0 {
		s.failf("a bracket is not closed")
	}
	return s.nonEmpty(start)
}

func (s *scanner) nonEmpty(start int) string {
	text := strings.TrimSpace(s.text[start:s.at])
	if text == "" {
		s.failf("expected a type or an attribute")
	}
	return text
}
