package herd

import (
	"strconv"
	"strings"
)

// A parseError unwinds the parser, by a panic that Parse recovers.
type parseError struct {
	line  int
	cause string
}

// A scanner holds one token. A copy of it is a place to come back to.
type scanner struct {
	text   string
	offset int    // just past the token
	line   int    // of offset
	token  string // empty at the end of the file
	inCode bool   // within a thread's braces, where "(*" is usually C
}

func (s *scanner) fail(cause string) { panic(parseError{line: s.line, cause: cause}) }

func (s *scanner) expected(what string) {
	found := "the end of the file"
	if s.token != "" {
		found = quote(s.token)
	}
	s.fail("expected " + what + ", found " + found)
}

func quote(text string) string {
	const most = 60
	if len(text) > most {
		text = text[:most] + "..."
	}
	return strconv.Quote(text)
}

func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return c == '_' || 'a' <= c|0x20 && c|0x20 <= 'z' }

func (s *scanner) atName() bool   { return s.token != "" && isLetter(s.token[0]) }
func (s *scanner) atNumber() bool { return s.token != "" && isDigit(s.token[0]) }

// next moves on, and returns the token that it leaves.
func (s *scanner) next() string {
	s.skipSpace()
	left := s.token
	rest := s.text[s.offset:]
	s.token = rest[:tokenLength(rest)]
	s.offset += len(s.token)
	return left
}

func tokenLength(text string) (n int) {
	for n < len(text) && (isLetter(text[n]) || isDigit(text[n])) {
		n++
	}
	if n > 0 {
		return n
	}
	if len(text) < 2 {
		return len(text)
	}
	switch text[:2] {
	case "<<", ">>":
		if strings.HasPrefix(text[2:], "=") {
			return 3
		}
		return 2
	case `/\`, `\/`, "=>", "==", "!=", "<=", ">=", "&&", "||",
		"++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=":
		return 2
	}
	return 1
}

func (s *scanner) peek() string {
	ahead := *s
	ahead.next()
	return ahead.token
}

func (s *scanner) accept(token string) bool {
	if s.token != token {
		return false
	}
	s.next()
	return true
}

func (s *scanner) expect(token string) {
	if !s.accept(token) {
		s.expected(quote(token))
	}
}

func (s *scanner) name(what string) string {
	if !s.atName() || isTypeWord(s.token) {
		s.expected(what)
	}
	return s.next()
}

// number reads a literal with its sign, since the least int is out of range without it.
func (s *scanner) number() int32 {
	sign := ""
	if s.accept("-") {
		sign = "-"
	}
	if !s.atNumber() {
		s.expected("a number")
	}
	value, err := strconv.ParseInt(sign+s.token, 0, 32)
	if err != nil {
		s.fail(quote(sign+s.token) + " is not a 32-bit int")
	}
	s.next()
	return int32(value)
}

func (s *scanner) skipSpace() {
	for s.offset < len(s.text) {
		switch rest := s.text[s.offset:]; {
		case rest[0] == '\n':
			s.line++
			s.offset++
		case rest[0] == ' ' || '\t' <= rest[0] && rest[0] <= '\r':
			s.offset++
		case strings.HasPrefix(rest, "//"):
			s.skipLine()
		case strings.HasPrefix(rest, "/*"):
			s.offset += 2
			s.skipPast("*/", "comment")
		case strings.HasPrefix(rest, "(*") && s.opensComment(rest[2:]):
			s.skipNestedComment()
		default:
			return
		}
	}
}

// opensComment tells "(* text *)" from "if (*x)" and "(*x)++".
func (s *scanner) opensComment(after string) bool {
	betweenStatements := s.token == ";" || s.token == "{" || s.token == "}"
	return !s.inCode || betweenStatements && (after == "" || !isLetter(after[0]))
}

func (s *scanner) skip(count int) {
	s.line += strings.Count(s.text[s.offset:s.offset+count], "\n")
	s.offset += count
}

func (s *scanner) skipLine() {
	line, _, _ := strings.Cut(s.text[s.offset:], "\n")
	s.offset += len(line)
}

func (s *scanner) skipPast(closing, what string) {
	at := strings.Index(s.text[s.offset:], closing)
	if at < 0 {
		s.fail("this " + what + " is never closed")
	}
	s.skip(at + len(closing))
}

func (s *scanner) skipNestedComment() {
	rest := s.text[s.offset:]
	depth := 0
	for i := 0; i+1 < len(rest); i++ {
		switch rest[i : i+2] {
		case "(*":
			depth++
			i++
		case "*)":
			depth--
			i++
		}
		if depth == 0 {
			s.skip(i + 1)
			return
		}
	}
	s.fail("this comment is never closed")
}
