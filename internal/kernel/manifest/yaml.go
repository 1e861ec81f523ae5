package manifest

// This file converts the YAML library's syntax tree into nodes. It expands aliases and merge keys, and puts together
// again the expressions that YAML cuts at their commas.

import (
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/irsift/irsift/internal/files"
)

func parseDocuments(text string) (documents []node) {
	// The pieces of min(a, 1) and max(b, 1) look like one key twice, so repeats are found later.
	file, problem := files.ParseYAML(text, parser.AllowDuplicateMapKey())
	if problem != nil {
		failf(problem.Line, "%s", problem.Message)
	}
	c := converter{anchors: map[string]ast.Node{}}
	for _, document := range file.Docs {
		if n := c.convert(document.Body, 0); n.given() {
			documents = append(documents, n)
		}
	}
	return documents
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
	if problem := files.CheckYAMLSize(n.Line, depth, c.nodes); problem != nil { // now with aliases expanded
		failf(problem.Line, "%s", problem.Message)
	}
	switch from := from.(type) {
	case *ast.MappingNode:
		n.isMap = true
		c.fillMap(&n, from, depth+1)
	case *ast.SequenceNode:
		n.isList = true
		for _, value := range from.Values {
			item := c.convert(value, depth+1)
			if !item.given() {
				failf(max(n.Line, item.Line), "an item of the list is empty")
			}
			if !from.IsFlowStyle || !n.rejoin(item.Text) {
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
		n.keys = append(n.keys, key)
		n.items = append(n.items, value)
		lines[key.Value] = key.Line
	}
	for _, pair := range from.Values {
		keyToken := pair.Key.GetToken()
		key := Text{Value: keyToken.Value, Line: keyToken.Position.Line}
		value := c.convert(pair.Value, depth)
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
	last := len(n.items) - 1
	if last < 0 || !piece.Given() {
		return false
	}
	opening, closing := "(", ")"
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
