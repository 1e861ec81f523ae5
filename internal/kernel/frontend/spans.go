package frontend

// This file finds the bounds of statements and declarations from brackets and semicolons alone,
// since the code in question does not compile.

import (
	"bytes"
	"unicode/utf8"

	"github.com/irsift/irsift/internal/lazy"
)

// directive marks, in the result of codeOnly, the bytes of preprocessor lines.
const directive = '#'

// nonCode matches comments, raw strings, strings, characters and preprocessor lines.
var nonCode = lazy.Regexp(`//(?:\\\r?\n|[^\n])*|(?s:/\*.*?\*/)|` +
	`R"\((?s:.*?)\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'|` +
	`(?m:^\x{feff}?[ \t]*#(?:\\\r?\n|(?s:/\*.*?\*/)|[^\n])*)`)

// codeOnly returns C++ with its comments, literals and preprocessor lines masked. Offsets stay the same.
func codeOnly(text []byte) []byte {
	return nonCode().ReplaceAllFunc(text, func(match []byte) []byte {
		return bytes.Repeat([]byte{maskFor(match[0])}, len(match))
	})
}

// maskFor returns the byte that masks a match of nonCode, given its first byte.
func maskFor(first byte) byte {
	switch first {
	case '/':
		return ' '
	case 'R', '"', '\'':
		return '_'
	default:
		return directive
	}
}

// A span is a statement, or at depth zero a declaration.
type span struct{ start, end, depth int }

var (
	namespaceHead = lazy.Regexp(`^(inline\s+)?namespace\b[\s\w:]*$|^extern\s+_+\s*$`)
	accessLabel   = lazy.Regexp(`^(public|protected|private)\s*$`)
)

// spansAround returns the spans that hold the offset, innermost first. It knows
// only brackets and semicolons; when that misleads it, the next round goes wider.
func spansAround(code []byte, offset int) (around []span) {
	// A level is a pair of braces that is open. Its start is that of its current span, or -1 between spans.
	type level struct{ start, parentheses, depth int }
	levels := []level{{start: -1}}
	end := func(at int) {
		top := &levels[len(levels)-1]
		if top.start >= 0 && top.start <= offset && offset < at {
			around = append(around, span{start: top.start, end: at, depth: top.depth})
		}
		top.start = -1
	}
	for i, char := range code {
		top := &levels[len(levels)-1]
		if top.start < 0 && canStartSpan(char) {
			top.start = i
		}
		switch char {
		case '(':
			top.parentheses++
		case ')':
			top.parentheses--
		case ':':
			// What follows may be device code, which needs the label.
			if accessLabel().Match(code[top.start:i]) {
				top.start = -1
			}
		case ';':
			if top.parentheses <= 0 {
				end(i + 1)
			}
		case '{':
			inner := level{start: -1, depth: top.depth + 1}
			if top.depth == 0 && namespaceHead().Match(code[top.start:i]) {
				inner.depth = 0
				top.start = -1
			}
			levels = append(levels, inner)
		case '}':
			if len(levels) == 1 {
				return nil
			}
			levels = levels[:len(levels)-1]
			if levels[len(levels)-1].parentheses <= 0 && !continuesStatement(code[i+1:]) {
				end(i + 1)
			}
		}
	}
	return around
}

// canStartSpan is false of the bytes of a byte-order mark, among others.
func canStartSpan(char byte) bool {
	return char > ' ' && char < utf8.RuneSelf && char != directive && char != '}'
}

// continuesStatement reports whether the code after a closing brace belongs to the same statement.
func continuesStatement(code []byte) bool {
	code = bytes.TrimLeft(code, " \t\r\n")
	if len(code) == 0 {
		return false
	}
	return bytes.ContainsAny(code[:1], ";,).(") || bytes.HasPrefix(code, []byte("else"))
}
