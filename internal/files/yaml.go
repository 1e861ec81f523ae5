package files

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/irsift/irsift/internal/errs"
)

// Limits of a YAML file.
const (
	maxYAMLSize = 4 << 20
	maxDepth    = 64
	maxEntries  = 8192 // of one map or list
	maxValues   = 1 << 18
)

// A Mistake is what is wrong at a line of a YAML file.
type Mistake struct {
	Line    int
	Message string
}

func mistakef(line int, format string, args ...any) *Mistake {
	return &Mistake{line, fmt.Sprintf(format, args...)}
}

// ReadYAML reads a file of one document. A key that the value has no field for is an error.
func ReadYAML[T any](input Input, into *T) error {
	text, err := input.Read()
	if err != nil {
		return err
	}
	file, mistake := ParseYAML(string(text))
	switch {
	case mistake != nil:
	case len(file.Docs) == 0 || file.Docs[0].Body == nil:
		mistake = mistakef(1, "the file is empty")
	case len(file.Docs) > 1 && file.Docs[1].Body != nil:
		mistake = mistakef(file.Docs[1].Body.GetToken().Position.Line, "a second document starts here, and there may be only one")
	default:
		mistake = locate(yaml.NodeToValue(file.Docs[0].Body, into, yaml.Strict()))
	}
	if mistake != nil {
		return errs.Inputf("%s:%d: %s", input.Path, mistake.Line, mistake.Message)
	}
	return nil
}

// ParseYAML parses YAML, or JSON, that is within the limits.
func ParseYAML(text string, options ...parser.Option) (*ast.File, *Mistake) {
	if len(text) > maxYAMLSize {
		return nil, mistakef(1, "larger than the limit of %d MiB", maxYAMLSize>>20)
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = strings.ReplaceAll(text, "\t", " ") // JSON may be indented with tabs, and YAML may not
	}
	// Even the lexer takes seconds over megabytes of punctuation.
	if mistake := CheckYAMLSize(1, 0, strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ",")); mistake != nil {
		return nil, mistake
	}
	tokens := dropEmptyDocuments(lexer.Tokenize(text))
	if mistake := checkLimits(tokens); mistake != nil {
		return nil, mistake
	}
	file, err := parser.Parse(tokens, 0, options...)
	mistake := locate(err)
	if mistake != nil {
		mistake.Message += syntaxAdvice(text, mistake.Line)
	}
	return file, mistake
}

func locate(err error) *Mistake {
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return &Mistake{located.GetToken().Position.Line, located.GetMessage()}
	} else if err != nil {
		return &Mistake{1, err.Error()}
	}
	return nil
}

// dropEmptyDocuments is needed because the parser silently stops at the first.
func dropEmptyDocuments(tokens token.Tokens) (kept token.Tokens) {
	for _, t := range tokens {
		repeated := t.Type == token.DocumentHeaderType && len(kept) > 0 && kept[len(kept)-1].Type == token.DocumentHeaderType
		if t.Type != token.CommentType && !repeated {
			kept = append(kept, t)
		}
	}
	return kept
}

func syntaxAdvice(text string, line int) string {
	lines := strings.Split(text, "\n")
	switch source := lines[max(0, min(line, len(lines))-1)]; {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsAny(source, "[?!"):
		return "; an expression with [ ], ?: or a leading ! needs quotes"
	}
	return ""
}

// checkLimits comes before the parser, which is quadratic in depth and in a map's entries.
func checkLimits(tokens token.Tokens) *Mistake {
	type level struct{ column, entries int }
	var indents []level
	brackets := 0
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			column := t.Position.Column
			if t.Type == token.MappingValueType && i > 0 {
				column = tokens[i-1].Position.Column
			}
			if brackets > 0 {
				continue
			}
			indents = slices.DeleteFunc(indents, func(l level) bool { return l.column > column })
			if len(indents) == 0 || indents[len(indents)-1].column < column {
				indents = append(indents, level{column, 0})
			}
			indents[len(indents)-1].entries++
			if indents[len(indents)-1].entries > maxEntries {
				return mistakef(t.Position.Line, "more than %d entries in one map or list", maxEntries)
			}
		}
		if mistake := CheckYAMLSize(t.Position.Line, brackets+len(indents), i/4); mistake != nil {
			return mistake
		}
	}
	return nil
}

// CheckYAMLSize reports a depth, or a number of values so far, that is past the limits.
func CheckYAMLSize(line, depth, values int) *Mistake {
	if depth > maxDepth {
		return mistakef(line, "nested more than %d deep", maxDepth)
	} else if values > maxValues {
		return mistakef(line, "more than %d values", maxValues)
	}
	return nil
}
