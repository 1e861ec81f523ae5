package mlir

import "slices"

// Clone returns a deep copy that is in no block, and uses the same values from outside.
func (op *Op) Clone() *Op {
	c := cloner{values: map[*Value]*Value{}, blocks: map[*Block]*Block{}}
	clone := c.op(op)
	// A use may come before its definition in the text, so uses are mapped last.
	for inner := range clone.All() {
		replace(inner.Operands, c.values)
		replace(inner.Successors, c.blocks)
	}
	return clone
}

func replace[T comparable](items []T, copies map[T]T) {
	for i, item := range items {
		if copied, found := copies[item]; found {
			items[i] = copied
		}
	}
}

type cloner struct {
	values map[*Value]*Value
	blocks map[*Block]*Block
}

func (c cloner) op(op *Op) *Op {
	clone := &Op{
		Name: op.Name, Operands: slices.Clone(op.Operands), Successors: slices.Clone(op.Successors),
		Properties: slices.Clone(op.Properties), Attributes: slices.Clone(op.Attributes), Location: op.Location,
	}
	clone.Results = c.define(op.Results, clone)
	for _, region := range op.Regions {
		copied := &Region{Op: clone}
		for _, block := range region.Blocks {
			copied.Blocks = append(copied.Blocks, c.block(block, copied))
		}
		clone.Regions = append(clone.Regions, copied)
	}
	return clone
}

func (c cloner) block(block *Block, in *Region) *Block {
	clone := &Block{Args: c.define(block.Args, nil), Region: in}
	c.blocks[block] = clone
	for _, op := range block.Ops {
		copied := c.op(op)
		copied.Block = clone
		clone.Ops = append(clone.Ops, copied)
	}
	return clone
}

func (c cloner) define(values []*Value, by *Op) (copies []*Value) {
	for _, v := range values {
		c.values[v] = &Value{Type: v.Type, Def: by}
		copies = append(copies, c.values[v])
	}
	return copies
}
