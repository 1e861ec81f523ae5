package frontend

// A small parser of preprocessor lines, which gives a file's tree of #if, #elif and #else.

import (
	"bytes"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A directiveLine is a line of the preprocessor's, with its continuations.
type directiveLine struct {
	name, rest string // "ifdef" and "DEBUG", with no comments
	start, end int
}

var (
	directiveParts = lazy.Regexp(`(?s)#\s*(\w*)\s*(.*?)\s*$`)
	notTokens      = lazy.Regexp(`(?s)\\\r?\n|/\*.*?\*/|//.*`)
	identifier     = lazy.Regexp(`\b[A-Za-z_]\w*`)
)

func directiveLines(text []byte) (lines []directiveLine) {
	for _, at := range nonCode().FindAllIndex(text, -1) {
		if maskFor(text[at[0]]) != directive {
			continue
		}
		line := text[at[0]:at[1]]
		parts := directiveParts().FindSubmatch(notTokens().ReplaceAll(line, []byte(" ")))
		start := at[0] + bytes.IndexByte(line, '#')
		lines = append(lines, directiveLine{name: string(parts[1]), rest: string(parts[2]), start: start, end: at[1]})
	}
	return lines
}

// definition returns the name and the rest of a #define, or nothing for another directive.
func (d directiveLine) definition() (name, body string) {
	if d.name != "define" {
		return "", ""
	}
	name = identifier().FindString(d.rest)
	return name, strings.TrimPrefix(d.rest, name)
}

// A conditional is an #if with its other branches.
type conditional struct {
	branches []*branch // the last is an #else, even if the text has none
	isGuard  bool      // of a header against being included twice
}

type branch struct {
	directiveLine
	terms  []*term // of its condition
	nested []*conditional
}

// A term is a part of a condition between the && and || that lie outside all parentheses.
type term struct {
	text     string
	operator string // that follows it
}

// parseConditionals returns the outermost conditionals of a file.
func parseConditionals(text []byte) []*conditional {
	file := &branch{}
	var open []*conditional
	lines := directiveLines(text)
	code := codeOnly(text)
	for i, line := range lines {
		switch {
		case slices.Contains([]string{"if", "ifdef", "ifndef"}, line.name):
			around := file
			if len(open) > 0 {
				around = open[len(open)-1].lastBranch()
			}
			opened := &conditional{branches: []*branch{newBranch(line)}, isGuard: opensGuard(lines, i, code)}
			around.nested = append(around.nested, opened)
			open = append(open, opened)
		case len(open) == 0: // clang reports a stray #else or #endif
		case line.name == "else" || strings.HasPrefix(line.name, "elif"):
			top := open[len(open)-1]
			top.branches = append(top.branches, newBranch(line))
			top.isGuard = false
		case line.name == "endif":
			top := open[len(open)-1]
			if top.lastBranch().name != "else" {
				top.branches = append(top.branches, &branch{})
			}
			open = open[:len(open)-1]
		}
	}
	return file.nested
}

func (c *conditional) lastBranch() *branch { return c.branches[len(c.branches)-1] }

// opensGuard tells "#ifndef X, #define X" before a header's content from the same before a setting's default.
func opensGuard(lines []directiveLine, i int, code []byte) bool {
	if i+2 >= len(lines) {
		return false
	}
	name, body := lines[i+1].definition()
	condition := strings.NewReplacer(" ", "", "\t", "", "(", "", ")", "").Replace(lines[i].name + lines[i].rest)
	testsName := condition == "ifndef"+name || condition == "if!defined"+name
	if name == "" || !testsName {
		return false
	}
	isBlank := func(from, to int) bool { return len(bytes.Trim(code[from:to], " \t\r\n#")) == 0 }
	if lines[i+2].name == "endif" && isBlank(lines[i+1].end, lines[i+2].start) {
		return false
	}
	return body == "" || (strings.TrimSpace(body) == "1" && guardName().MatchString(name))
}

var guardName = lazy.Regexp(`(?i)_(h|hh|hpp|hxx|cuh|cu|inl|included|defined|guard)_*$`)

func newBranch(line directiveLine) *branch {
	b := &branch{directiveLine: line}
	condition := line.rest
	switch line.name {
	case "else":
		return b
	case "ifdef", "elifdef":
		condition = "defined(" + identifier().FindString(condition) + ")"
	case "ifndef", "elifndef":
		condition = "!defined(" + identifier().FindString(condition) + ")"
	}
	b.terms = splitTerms(condition)
	return b
}

func splitTerms(condition string) (terms []*term) {
	if strings.Contains(condition, "?") { // which binds more loosely than && and ||
		return []*term{{text: condition}}
	}
	depth := 0
	start := 0
	for i := range len(condition) {
		switch pair := condition[i:min(i+2, len(condition))]; {
		case pair[0] == '(':
			depth++
		case pair[0] == ')':
			depth--
		case depth == 0 && (pair == "&&" || pair == "||") && i >= start:
			terms = append(terms, &term{text: condition[start:i], operator: pair})
			start = i + 2
		}
	}
	return append(terms, &term{text: condition[start:]})
}

// with returns the edit that puts a value in the place of some of the branch's terms.
func (b *branch) with(value string, replaced func(*term) bool) edit {
	text := "#if "
	if strings.HasPrefix(b.name, "elif") {
		text = "#elif "
	}
	for _, t := range b.terms {
		if replaced(t) {
			text += value + t.operator
		} else {
			text += t.text + t.operator
		}
	}
	return edit{start: b.start, end: b.end, text: text}
}

// eachConditional visits the conditionals, and all that are inside them.
func eachConditional(conditionals []*conditional, visit func(*conditional)) {
	for _, c := range conditionals {
		visit(c)
		for _, b := range c.branches {
			eachConditional(b.nested, visit)
		}
	}
}

func (c *conditional) terms() (terms []*term) {
	for _, b := range c.branches {
		terms = append(terms, b.terms...)
	}
	return terms
}
