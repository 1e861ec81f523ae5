// This file reads YAML with goccy/go-yaml, and gives every mistake a line number.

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
	maxValues   = 1 << 18 // the limit on size once aliases are expanded
)

// A Mistake is what is wrong at a line of a YAML file.
type Mistake struct {
	Line    int
	Message string
}

func mistakef(line int, format string, args ...any) *Mistake {
	return &Mistake{Line: line, Message: fmt.Sprintf(format, args...)}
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
		line := file.Docs[1].Body.GetToken().Position.Line
		mistake = mistakef(line, "a second document starts here, and there may be only one")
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
	text = strings.TrimPrefix(text, byteOrderMark)
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = strings.ReplaceAll(text, "\t", " ") // JSON may be indented with tabs, and YAML may not
	}
	tokens := dropEmptyDocuments(lexer.Tokenize(text))
	if mistake := checkDepth(tokens); mistake != nil {
		return nil, mistake
	}
	file, err := parser.Parse(tokens, 0, options...)
	mistake := locate(err)
	if mistake != nil {
		mistake.Message += syntaxAdvice(text, mistake.Line)
	}
	return file, mistake
}

// locate turns an error of the YAML library into a Mistake.
func locate(err error) *Mistake {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[yaml.Error](err); ok && located.GetToken() != nil {
		return &Mistake{Line: located.GetToken().Position.Line, Message: located.GetMessage()}
	}
	return &Mistake{Line: 1, Message: err.Error()}
}

// dropEmptyDocuments removes comments and repeated "---", because the parser silently stops at an empty document.
func dropEmptyDocuments(tokens token.Tokens) (kept token.Tokens) {
	afterHeader := false
	for _, t := range tokens {
		isHeader := t.Type == token.DocumentHeaderType
		if t.Type == token.CommentType || isHeader && afterHeader {
			continue
		}
		kept = append(kept, t)
		afterHeader = isHeader
	}
	return kept
}

func syntaxAdvice(text string, line int) string {
	lines := strings.Split(text, "\n")
	source := lines[max(0, min(line, len(lines))-1)]
	switch {
	case strings.HasPrefix(strings.TrimLeft(source, " "), "\t"):
		return "; indent with spaces, not tabs"
	case strings.ContainsAny(source, "[?!"):
		return "; an expression with [ ], ?: or a leading ! needs quotes"
	}
	return ""
}

// checkDepth works on tokens, because the parser's time is quadratic in the depth.
func checkDepth(tokens token.Tokens) *Mistake {
	var indents []int // the column of each open block
	brackets := 0
	for i, t := range tokens {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets = max(0, brackets-1)
		case token.SequenceEntryType, token.MappingKeyType, token.MappingValueType:
			if brackets > 0 {
				continue
			}
			column := t.Position.Column
			if t.Type == token.MappingValueType && i > 0 {
				column = tokens[i-1].Position.Column // of the key
			}
			indents = slices.DeleteFunc(indents, func(open int) bool { return open >= column })
			indents = append(indents, column)
		}
		if brackets+len(indents) > maxDepth {
			return tooDeep(t.Position.Line)
		}
	}
	return nil
}

func tooDeep(line int) *Mistake { return mistakef(line, "nested more than %d deep", maxDepth) }

// CheckYAMLSize applies the limits for a reader that expands aliases, which can make a file larger and deeper.
// It takes the present depth, and the number of values so far.
func CheckYAMLSize(line, depth, values int) *Mistake {
	if depth > maxDepth {
		return tooDeep(line)
	}
	if values > maxValues {
		return mistakef(line, "more than %d values", maxValues)
	}
	return nil
}
