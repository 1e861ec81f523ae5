package frontend

import (
	"bytes"
	"regexp"
)

// directive marks, in the result of codeOnly, the bytes of preprocessor lines.
const directive = '#'

var notCode = regexp.MustCompile(`//(?:\\\r?\n|[^\n])*|(?s:/\*.*?\*/)|R"\((?s:.*?)\)"|"(?:\\.|[^"\\\n])*"|'(?:\\.[^'\n]*|[^'\\\n])'|` +
	`(?m:^\x{feff}?[ \t]*#(?:\\\r?\n|(?s:/\*.*?\*/)|[^\n])*)`)

// codeOnly returns C++ with its comments, literals and preprocessor lines painted over.
func codeOnly(text []byte) []byte {
	return notCode.ReplaceAllFunc(text, func(match []byte) []byte {
		return bytes.Repeat([]byte{paintFor(match[0])}, len(match))
	})
}

// paintFor returns the paint for a match of notCode, given its first byte.
func paintFor(first byte) byte {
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
	transparent = regexp.MustCompile(`^(inline\s+)?namespace\b[\s\w:]*$|^extern\s+_+\s*$`)
	accessLabel = regexp.MustCompile(`^(public|protected|private)\s*$`)
)

// spansAround returns the spans that hold the offset, innermost first. It knows
// only brackets and semicolons; when that misleads it, the next round goes wider.
func spansAround(code []byte, offset int) (around []span) {
	type level struct{ start, parentheses, depth int }
	levels := []level{{start: -1}}
	end := func(at int) {
		top := &levels[len(levels)-1]
		if top.start >= 0 && top.start <= offset && offset < at {
			around = append(around, span{top.start, at, top.depth})
		}
		top.start = -1
	}
	for i, char := range code {
		top := &levels[len(levels)-1]
		if top.start < 0 && char > ' ' && char != directive && char != '}' && char < 0x80 {
			top.start = i
		}
		switch char {
		case '(':
			top.parentheses++
		case ')':
			top.parentheses--
		case ':':
			// What follows may be device code, which needs the label.
			if accessLabel.Match(code[top.start:i]) {
				top.start = -1
			}
		case ';':
			if top.parentheses <= 0 {
				end(i + 1)
			}
		case '{':
			inner := level{start: -1, depth: top.depth + 1}
			if top.depth == 0 && transparent.Match(code[top.start:i]) {
				inner.depth = 0
				top.start = -1
			}
			levels = append(levels, inner)
		case '}':
			if len(levels) == 1 {
				return nil
			}
			levels = levels[:len(levels)-1]
			rest := bytes.TrimLeft(code[i+1:], " \t\r\n")
			continues := len(rest) > 0 && bytes.IndexByte([]byte(";,).("), rest[0]) >= 0 || bytes.HasPrefix(rest, []byte("else"))
			if levels[len(levels)-1].parentheses <= 0 && !continues {
				end(i + 1)
			}
		}
	}
	return around
}
