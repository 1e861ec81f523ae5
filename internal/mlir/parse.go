package mlir

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// Limits of what Parse accepts.
const (
	MaxDepth   = 200     // of regions
	maxResults = 1 << 12 // of one operation
)

// Parse reads one operation, usually a module, as printed by
// `mlir-opt --mlir-print-op-generic --mlir-print-local-scope`.
func Parse(text string) (*Op, error) {
	p := parser{scanner: scanner{text: text}}
	p.enter()
	root := p.op()
	p.leave()
	if p.rest() != "" {
		p.failf("expected the end of the file")
	}
	if p.err != nil {
		return nil, p.err
	}
	return root, nil
}

type parser struct {
	scanner
	scopes []*scope
}

// A scope holds the names of one region.
type scope struct {
	values map[string]*Value
	// forwardUses has the operands that use a name before its definition, as one in an
	// earlier block may.
	forwardUses map[string][]**Value
	blocks      map[string]*Block
}

func (p *parser) scope() *scope { return p.scopes[len(p.scopes)-1] }

func (p *parser) enter() {
	if len(p.scopes) > MaxDepth {
		p.failf("regions are nested more than %d deep", MaxDepth)
	}
	p.scopes = append(p.scopes, &scope{
		values:      map[string]*Value{},
		forwardUses: map[string][]**Value{},
		blocks:      map[string]*Block{},
	})
}

func (p *parser) leave() {
	inner := p.scope()
	p.scopes = p.scopes[:len(p.scopes)-1]
	for _, name := range slices.Sorted(maps.Keys(inner.blocks)) {
		if inner.blocks[name].Region == nil {
			p.failf("block ^%s is not defined", name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(inner.forwardUses)) {
		if len(p.scopes) == 0 {
			p.failf("value %%%s is not defined", strings.TrimSuffix(name, "#0"))
			return
		}
		p.scope().forwardUses[name] = append(p.scope().forwardUses[name], inner.forwardUses[name]...)
	}
}

func (p *parser) define(name string, value *Value) {
	s := p.scope()
	if s.values[name] != nil {
		p.failf("value %%%s is defined twice", strings.TrimSuffix(name, "#0"))
	}
	s.values[name] = value
	for _, operand := range s.forwardUses[name] {
		*operand = value
	}
	delete(s.forwardUses, name)
}

func (p *parser) resolve(name string, operand **Value) {
	for _, s := range slices.Backward(p.scopes) {
		if *operand = s.values[name]; *operand != nil {
			return
		}
	}
	p.scope().forwardUses[name] = append(p.scope().forwardUses[name], operand)
}

func (p *parser) op() *Op {
	results := p.resultNames()
	op := &Op{Name: strings.Trim(p.quoted(), `"`)}
	p.operands(op)
	if p.accept("[") {
		p.list("]", func() { op.Successors = append(op.Successors, p.blockName()) })
	}
	if p.accept("<") {
		op.Properties = p.attributes()
		p.expect(">")
	}
	if p.accept("(") {
		p.list(")", func() { op.Regions = append(op.Regions, p.region(op)) })
	}
	if p.sees("{") {
		op.Attributes = p.attributes()
	}
	p.expect(":")
	operandTypes := p.types()
	p.expect("->")
	resultTypes := p.types()
	op.Location = p.location()
	if len(operandTypes) != len(op.Operands) || len(resultTypes) != len(results) {
		p.failf("the type of %s does not match its operands and results", op.Name)
		return op
	}
	for i, name := range results {
		op.Results = append(op.Results, &Value{Type: resultTypes[i], Def: op})
		p.define(name, op.Results[i])
	}
	return op
}

// resultNames reads "%a, %b:2 =" as a#0, b#0 and b#1.
func (p *parser) resultNames() (names []string) {
	if !p.sees("%") {
		return nil
	}
	p.list("=", func() {
		p.expect("%")
		name := p.word()
		count := 1
		if p.accept(":") {
			count, _ = strconv.Atoi(p.word()) // anything else gives zero, which fails below
		}
		if count < 1 || count > maxResults-len(names) {
			p.failf("an operation must have from 1 to %d results", maxResults)
			return
		}
		for i := range count {
			names = append(names, name+"#"+strconv.Itoa(i))
		}
	})
	return names
}

func (p *parser) operands(op *Op) {
	var names []string
	p.expect("(")
	p.list(")", func() {
		p.expect("%")
		name := p.word()
		index := "0"
		if p.accept("#") {
			index = p.word()
		}
		names = append(names, name+"#"+index)
	})
	op.Operands = make([]*Value, len(names))
	for i, name := range names {
		p.resolve(name, &op.Operands[i])
	}
}

func (p *parser) types() (types []Type) {
	if !p.accept("(") {
		return []Type{Type(p.balanced(" \t\r\n"))}
	}
	p.list(")", func() { types = append(types, Type(p.balanced(","))) })
	return types
}

func (p *parser) location() string {
	if !p.sees("loc(") {
		return ""
	}
	return p.balanced(", \t\r\n")
}

func (p *parser) attributes() (attributes Attributes) {
	p.expect("{")
	p.list("}", func() {
		var a Attribute
		if p.sees(`"`) {
			a.Name = p.quoted()
		} else {
			a.Name = p.word()
		}
		if p.accept("=") {
			a.Value = p.balanced(",")
		}
		attributes = append(attributes, a)
	})
	return attributes
}

func (p *parser) blockName() *Block {
	p.expect("^")
	name := p.word()
	blocks := p.scope().blocks
	if blocks[name] == nil {
		blocks[name] = &Block{}
	}
	return blocks[name]
}

func (p *parser) region(owner *Op) *Region {
	region := &Region{Op: owner}
	p.expect("{")
	p.enter()
	defer p.leave()
	for p.err == nil && !p.accept("}") {
		block := &Block{} // the entry block may have no label
		if p.sees("^") {
			block = p.blockHeader()
		}
		block.Region = region
		region.Blocks = append(region.Blocks, block)
		for p.err == nil && !p.sees("^") && !p.sees("}") {
			op := p.op()
			op.Block = block
			block.Ops = append(block.Ops, op)
		}
	}
	return region
}

func (p *parser) blockHeader() *Block {
	block := p.blockName()
	if block.Region != nil {
		p.failf("a block is defined twice")
	}
	if p.accept("(") {
		p.list(")", func() {
			p.expect("%")
			name := p.word()
			p.expect(":")
			arg := &Value{Type: Type(p.balanced(","))}
			p.location()
			block.Args = append(block.Args, arg)
			p.define(name+"#0", arg)
		})
	}
	p.expect(":")
	return block
}
