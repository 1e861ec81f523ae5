package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
)

// Limits of a manifest.
const (
	maxSize  = 4 << 20
	maxDepth = 64
	maxNodes = 1 << 20 // with aliases expanded
)

// A node is a value of YAML or JSON that remembers its line. The zero node is absent.
type node struct {
	Text
	isList, isMap bool
	items         []node
	keys          []Text // of a map's items
}

func (n node) given() bool { return n.Given() || n.isList || n.isMap }

func parseDocuments(text string) (documents []node) {
	if len(text) > maxSize {
		failf(1, "larger than the limit of %d MiB for a manifest", maxSize>>20)
	}
	text = strings.ReplaceAll(text, "\r\n", "\n")
	// The parser recurses, and is quadratic in the depth of brackets.
	for depth, line, i := 0, 1, 0; i < len(text); i++ {
		depth += strings.Count("[{", text[i:i+1]) - strings.Count("]}", text[i:i+1])
		if line += strings.Count("\n", text[i:i+1]); depth > maxDepth {
			failf(line, "nested more than %d deep", maxDepth)
		}
	}
	file, err := parser.ParseBytes([]byte(text), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok && syntax.GetToken() != nil {
		failf(syntax.GetToken().Position.Line, "%s", syntax.GetMessage())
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

type converter struct {
	anchors map[string]ast.Node
	nodes   int
}

func (c *converter) convert(from ast.Node, depth int) (n node) {
	if from == nil || from.GetToken() == nil {
		return n
	}
	n.Line = from.GetToken().Position.Line
	if c.nodes++; depth > maxDepth || c.nodes > maxNodes {
		failf(n.Line, "nested more than %d deep, or has more than %d values", maxDepth, maxNodes)
	}
	switch from := from.(type) {
	case *ast.MappingNode:
		n.isMap = true
		for _, pair := range from.Values {
			key, value := Text{pair.Key.GetToken().Value, pair.Key.GetToken().Position.Line}, c.convert(pair.Value, depth+1)
			if pair.Key.IsMergeKey() {
				n.keys, n.items = append(n.keys, value.keys...), append(n.items, value.items...)
			} else {
				n.keys, n.items = append(n.keys, key), append(n.items, value)
			}
		}
	case *ast.SequenceNode:
		n.isList = true
		for _, item := range from.Values {
			n.items = append(n.items, c.convert(item, depth+1))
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
		if from.GetToken().Value == "null" && strings.Contains(from.GetToken().Origin, "null") {
			n.Value = "null"
		}
	case *ast.CommentGroupNode, *ast.DirectiveNode:
	default:
		n.Value = from.GetToken().Value
	}
	return n
}

// only checks that the node is a map with no other keys.
func (n node) only(what string, keys ...string) node {
	if !n.isMap {
		failf(n.Line, "%s must be a map with keys such as %s", what, strings.Join(keys[:min(3, len(keys))], ", "))
	}
	for _, key := range n.keys {
		if !slices.Contains(keys, key.Value) {
			failf(key.Line, "unknown key %q in %s; %s", key.Value, what, suggest(key.Value, keys))
		}
	}
	return n
}

// get returns the value of a map's key. The last one wins, as after a merge.
func (n node) get(key string) node {
	for i, k := range slices.Backward(n.keys) {
		if k.Value == key {
			return n.items[i]
		}
	}
	return node{Text: Text{Line: n.Line}}
}

func (n node) text() Text {
	if n.isList || n.isMap {
		failf(n.Line, "expected a word, a number or an expression")
	}
	return n.Text
}

// list returns a list's items, or a single value as a list of one.
func (n node) list() []node {
	if n.isList || !n.given() {
		return n.items
	}
	return []node{n}
}

// texts is list for expressions. In brackets YAML cuts min(a, b) at its comma, so
// pieces are joined until their parentheses match.
func (n node) texts() (texts []Text) {
	for _, item := range n.rejoined() {
		texts = append(texts, item.text())
	}
	return texts
}

func (n node) rejoined() (items []node) {
	for _, item := range n.list() {
		if last := len(items) - 1; last >= 0 && isOpen(items[last].Value) {
			items[last].Value += ", " + item.text().Value
		} else {
			items = append(items, item)
		}
	}
	return items
}

func isOpen(expression string) bool {
	return strings.Count(expression, "(") > strings.Count(expression, ")")
}

// rejoinedMap does the same within braces, where the pieces become keys with no value.
func (n node) rejoinedMap() node {
	joined := node{Text: n.Text, isMap: n.isMap, isList: n.isList}
	for i, key := range n.keys {
		if last := len(joined.items) - 1; last >= 0 && isOpen(joined.items[last].Value) {
			joined.items[last].Value += ", " + key.Value
		} else {
			joined.keys, joined.items = append(joined.keys, key), append(joined.items, n.items[i])
		}
	}
	return joined
}

func (n node) boolean() bool {
	switch strings.ToLower(n.text().Value) {
	case "true", "yes", "on":
		return true
	case "false", "no", "off", "":
		return false
	}
	failf(n.Line, "expected true or false, not %q", n.Value)
	return false
}

func (n node) number() float64 {
	value, err := strconv.ParseFloat(cmp.Or(n.text().Value, "0"), 64)
	if err != nil || !(value >= 0) {
		failf(n.Line, "expected a number that is not negative, not %q", n.Value)
	}
	return value
}

// suggest names the choice that a word is a slip for, or else all of them.
func suggest(word string, choices []string) string {
	for _, choice := range choices {
		if isSlip(strings.ToLower(word), strings.ToLower(choice)) {
			return "did you mean " + strconv.Quote(choice) + "?"
		}
	}
	if len(choices) == 0 {
		return "there is none to choose from"
	}
	return "the choices are " + strings.Join(choices[:min(len(choices), 30)], ", ")
}

// isSlip reports whether two words differ in at most two neighbouring letters.
func isSlip(a, b string) bool {
	shortest := min(len(a), len(b))
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) <= min(2, shortest/2)
}
