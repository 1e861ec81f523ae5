// Package pipeline parses and prints pass pipelines. LLVM's `-passes=` and MLIR's
// `--pass-pipeline` share one shape, and differ in the brackets around options.
package pipeline

import (
	"fmt"
	"strings"
)

// MaxDepth is the deepest nesting of pass managers.
const MaxDepth = 64

// A Pipeline is a sequence of passes.
type Pipeline []Pass

// A Pass is one element of a pipeline: a pass, or an adaptor around a pipeline.
type Pass struct {
	Name    string
	Options string   // with their brackets: "<O2>" or "{top-down=true}"
	Nested  Pipeline // nil unless this is an adaptor
}

// Parse reads a pipeline.
func Parse(text string) (Pipeline, error) {
	p := parser{text: text}
	passes, err := p.pipeline(0)
	if err == nil && p.at < len(text) {
		err = p.errorf("unexpected %q", text[p.at])
	}
	return passes, err
}

func (p Pipeline) String() string {
	passes := make([]string, len(p))
	for i, pass := range p {
		passes[i] = pass.String()
	}
	return strings.Join(passes, ",")
}

func (p Pass) String() string {
	if p.Nested == nil {
		return p.Name + p.Options
	}
	return p.Name + p.Options + "(" + p.Nested.String() + ")"
}

// Leaves returns the passes that are not adaptors, in the order that they run.
func (p Pipeline) Leaves() (leaves []Pass) {
	for _, pass := range p {
		if pass.Nested == nil {
			leaves = append(leaves, pass)
		}
		leaves = append(leaves, pass.Nested.Leaves()...)
	}
	return leaves
}

// Prefix returns the pipeline up to and including its nth leaf.
func (p Pipeline) Prefix(n int) Pipeline { return p.Keep(func(leaf int) bool { return leaf < n }) }

// Keep returns the pipeline with only some of its leaves, which count from zero, and the adaptors around those.
func (p Pipeline) Keep(wanted func(leaf int) bool) Pipeline {
	kept := Pipeline{}
	first := 0 // the number of the present pass's first leaf
	for _, pass := range p {
		leaves := len(Pipeline{pass}.Leaves())
		if pass.Nested != nil {
			pass.Nested = pass.Nested.Keep(func(leaf int) bool { return wanted(first + leaf) })
		}
		if len(pass.Nested) > 0 || pass.Nested == nil && wanted(first) {
			kept = append(kept, pass)
		}
		first += leaves
	}
	return kept
}

// Last returns the last leaf, or the zero Pass.
func (p Pipeline) Last() (last Pass) {
	if leaves := p.Leaves(); len(leaves) > 0 {
		last = leaves[len(leaves)-1]
	}
	return last
}

// ShortestPrefix bisects for a pass that gives the pipeline a property, and returns the prefix that ends with it,
// or else the whole pipeline. A later pass may take the property away again, so it need not be the first such pass.
func (p Pipeline) ShortestPrefix(holds func(Pipeline) (bool, error)) (Pipeline, error) {
	without := -1
	with := len(p.Leaves()) + 1
	for with-without > 1 {
		middle := (without + with) / 2
		has, err := holds(p.Prefix(middle))
		if err != nil {
			return nil, err
		}
		if has {
			with = middle
		} else {
			without = middle
		}
	}
	return p.Prefix(with), nil
}

// Reduce drops the passes that a property does not need. Like delta debugging, it tries ever shorter spans.
func (p Pipeline) Reduce(holds func(Pipeline) (bool, error)) (Pipeline, error) {
	for span := max(1, len(p.Leaves())/2); span > 0; span /= 2 {
		for end := len(p.Leaves()); end > 0; end -= span {
			fewer := p.Keep(func(leaf int) bool { return leaf < end-span || leaf >= end })
			still, err := holds(fewer)
			if err != nil {
				return nil, err
			}
			if still {
				p = fewer
			}
		}
	}
	return p, nil
}

// MarshalText makes a pipeline one string in JSON.
func (p Pipeline) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText is Parse.
func (p *Pipeline) UnmarshalText(text []byte) (err error) {
	*p, err = Parse(string(text))
	return err
}

type parser struct {
	text string
	at   int
}

func (p *parser) errorf(format string, args ...any) error {
	return fmt.Errorf("column %d: %s", p.at+1, fmt.Sprintf(format, args...))
}

const spaces = " \t\r\n"

func (p *parser) peek() byte {
	p.at = len(p.text) - len(strings.TrimLeft(p.text[p.at:], spaces))
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}

func (p *parser) pipeline(depth int) (Pipeline, error) {
	if depth > MaxDepth {
		return nil, p.errorf("nested more than %d deep", MaxDepth)
	}
	passes := Pipeline{}
	if next := p.peek(); next == 0 || next == ')' {
		return passes, nil
	}
	for {
		pass, err := p.pass(depth)
		if err != nil {
			return nil, err
		}
		passes = append(passes, pass)
		if p.peek() != ',' {
			return passes, nil
		}
		p.at++
	}
}

func (p *parser) pass(depth int) (pass Pass, err error) {
	p.peek()
	start := p.at
	for p.at < len(p.text) && !strings.ContainsRune("<>{}(),\x00"+spaces, rune(p.text[p.at])) {
		p.at++
	}
	pass.Name = p.text[start:p.at]
	if pass.Name == "" {
		return pass, p.errorf("expected the name of a pass")
	}
	pass.Options, err = p.options()
	if err != nil || p.peek() != '(' {
		return pass, err
	}
	p.at++
	if pass.Nested, err = p.pipeline(depth + 1); err != nil {
		return pass, err
	}
	if p.peek() != ')' {
		return pass, p.errorf("expected ) to close %s(", pass.Name)
	}
	p.at++
	return pass, nil
}

func (p *parser) options() (string, error) {
	opening := p.peek()
	closing, ok := map[byte]byte{'<': '>', '{': '}'}[opening]
	if !ok {
		return "", nil
	}
	start := p.at
	for depth := 0; p.at < len(p.text); p.at++ {
		switch p.text[p.at] {
		case opening:
			depth++
		case closing:
			depth--
			if depth == 0 {
				p.at++
				return p.text[start:p.at], nil
			}
		}
	}
	return "", p.errorf("expected %c to close the options", closing)
}
