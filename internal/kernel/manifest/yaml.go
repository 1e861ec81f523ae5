package manifest

import (
	"errors"
	"slices"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits of a manifest.
const (
	maxSize    = 4 << 20
	maxDepth   = 64
	maxEntries = 2 * maxSlots // of one map
	maxNodes   = 1 << 18      // with aliases expanded
)

func parseDocuments(text string) (documents []node) {
	if len(text) > maxSize {
		failf(1, "larger than the limit of %d MiB for a manifest", maxSize>>20)
	}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	if strings.HasPrefix(strings.TrimSpace(text), "{") {
		text = strings.ReplaceAll(text, "\t", " ") // JSON may be indented with tabs, and YAML may not
	}
	// Even the lexer takes seconds over megabytes of punctuation.
	checkSize(1, 0, strings.Count(text, "[")+strings.Count(text, "{")+strings.Count(text, ","))
	tokens := dropEmptyDocuments(lexer.Tokenize(text))
	checkLimits(tokens)
	// The pieces of min(a, 1) and max(b, 1) look like one key twice, so repeats are found later.
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey())
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		line := syntax.GetToken().Position.Line
		failf(line, "%s%s", syntax.GetMessage(), syntaxAdvice(text, line))
	} else if err != nil {
		failf(1, "%v", err)
	}
	c := converter{anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if n := c.convert(document.Body, 0); n.given() {
			documents = append(documents, n)
		}
	}
	return documents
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
func checkLimits(tokens token.Tokens) {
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
			if indents[len(indents)-1].entries++; indents[len(indents)-1].entries > maxEntries {
				failf(t.Position.Line, "more than %d entries in one map or list", maxEntries)
			}
		}
		checkSize(t.Position.Line, brackets+len(indents), i/4)
	}
}

func checkSize(line, depth, values int) {
	if depth > maxDepth {
		failf(line, "nested more than %d deep", maxDepth)
	} else if values > maxNodes {
		failf(line, "more than %d values", maxNodes)
	}
}

type converter struct {
	anchors map[string]ast.Node
	nodes   int
}

func (c *converter) convert(from ast.Node, depth int) (n node) {
	if from == nil || from.GetToken() == nil {
		return n
	}
	n.Line = from.GetToken().Position.Line
	c.nodes++
	checkSize(n.Line, depth, c.nodes)
	switch from := from.(type) {
	case *ast.MappingNode:
		n.isMap = true
		c.fillMap(&n, from, depth+1)
	case *ast.SequenceNode:
		n.isList = true
		for _, value := range from.Values {
			if item := c.convert(value, depth+1); !item.given() {
				failf(max(n.Line, item.Line), "an item of the list is empty")
			} else if !from.IsFlowStyle || !n.rejoin(item.Text) {
				n.items = append(n.items, item)
			}
		}
	case *ast.AnchorNode:
		c.anchors[from.Name.GetToken().Value] = from.Value
		return c.convert(from.Value, depth+1)
	case *ast.AliasNode:
		target := c.anchors[from.Value.GetToken().Value]
		if target == nil {
			failf(n.Line, "there is no anchor %s", from.Value.GetToken().Value)
		}
		return c.convert(target, depth+1)
	case *ast.TagNode:
		failf(n.Line, "put quotes around an expression that starts with !")
	case *ast.LiteralNode:
		n.Value = strings.TrimSpace(from.Value.Value)
	case *ast.NullNode:
		if from.GetToken().Type != token.ImplicitNullType {
			n.Value = "null"
		}
	case *ast.DirectiveNode:
	default:
		n.Value = from.GetToken().Value
	}
	return n
}

func (c *converter) fillMap(n *node, from *ast.MappingNode, depth int) {
	var merged []node
	lines := map[string]int{}
	add := func(key Text, value node) {
		n.keys, n.items, lines[key.Value] = append(n.keys, key), append(n.items, value), key.Line
	}
	for _, pair := range from.Values {
		key, value := Text{pair.Key.GetToken().Value, pair.Key.GetToken().Position.Line}, c.convert(pair.Value, depth)
		switch {
		case pair.Key.IsMergeKey():
			merged = append(merged, value.list()...)
		case from.IsFlowStyle && !value.given() && n.rejoin(key):
		case lines[key.Value] != 0:
			failf(key.Line, "%s is already given at line %d", key.Value, lines[key.Value])
		default:
			add(key, value)
		}
	}
	for _, other := range merged {
		if !other.isMap {
			failf(other.Line, "only a map can be merged with <<")
		}
		for i, key := range other.keys {
			if lines[key.Value] == 0 {
				add(key, other.items[i])
			}
		}
	}
}

// rejoin adds a piece to the last item if that is unfinished. Within brackets and
// braces, YAML cuts min(a, b) and scan<float, 256> at their commas.
func (n *node) rejoin(piece Text) bool {
	last, opening, closing := len(n.items)-1, "(", ")"
	if last < 0 || !piece.Given() || len(n.items[last].Value) > maxExpression {
		return false
	}
	if n.isMap && n.keys[last].Value == "kernel" {
		opening, closing = "<", ">"
	}
	text := &n.items[last].Value
	unfinished := strings.Count(*text, opening) > strings.Count(*text, closing)
	if unfinished {
		*text += ", " + piece.Value
	}
	return unfinished
}
