package frontend

// Macros and templates leave nothing in the IR unless they are used, so what they mention is found from their text.

import (
	"bytes"

	"github.com/irsift/irsift/internal/lazy"
)

// A definition is code that is compiled only where its name is used.
type definition struct{ name, body string }

// propagate gives each definition that mentions one of the names, however indirectly, the value of that name.
func propagate[T any](byName map[string]T, definitions []definition) {
	for changed := true; changed; {
		changed = false
		for _, d := range definitions {
			value, found := firstMentioned(byName, d.body)
			_, known := byName[d.name]
			if found && !known {
				byName[d.name] = value
				changed = true
			}
		}
	}
}

// firstMentioned returns the value of the first identifier in the text that has one.
func firstMentioned[T any](byName map[string]T, text string) (value T, found bool) {
	for _, name := range identifier().FindAllString(text, -1) {
		value, found = byName[name]
		if found {
			break
		}
	}
	return value, found
}

func macroDefinitions(text []byte) (all []definition) {
	for _, line := range directiveLines(text) {
		if name, body := line.definition(); name != "" {
			all = append(all, definition{name: name, body: body})
		}
	}
	return all
}

var (
	classKeyword  = lazy.Regexp(`^\s*(?:struct|class|union)\s+(\w+)`)
	functionName  = lazy.Regexp(`\b([A-Za-z]\w*)\s*\(`)
	genericLambda = lazy.Regexp(`\bauto\s+(\w+)\s*=\s*\[[^\]]*\]\s*(?:<|\([^)]*\bauto\b)`)
)

// genericDefinitions returns the templates of functions and classes, and the generic lambdas that have names.
func genericDefinitions(code []byte) (all []definition) {
	for _, at := range templateHeader().FindAllIndex(code, -1) {
		head, body := headAndBody(code[at[1]:])
		name := classKeyword().FindSubmatch(head)
		if name == nil {
			name = functionName().FindSubmatch(head)
		}
		if name != nil && body != "" {
			all = append(all, definition{name: string(name[1]), body: body})
		}
	}
	for _, at := range genericLambda().FindAllSubmatchIndex(code, -1) {
		_, body := headAndBody(code[at[1]:])
		all = append(all, definition{name: string(code[at[2]:at[3]]), body: body})
	}
	return all
}

// headAndBody returns what comes before the first braces, and what they hold. A mere declaration has neither.
func headAndBody(code []byte) (head []byte, body string) {
	open := bytes.IndexAny(code, "{;")
	if open < 0 || code[open] == ';' {
		return nil, ""
	}
	depth := 0
	for i, char := range code[open:] {
		switch char {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return code[:open], string(code[open : open+i])
		}
	}
	return code[:open], string(code[open:])
}
