// Package mlir parses, edits and prints MLIR's generic form.
//
// The structure of operations is the same in every dialect and LLVM version.
// Types and attributes are not, so they stay text.
package mlir

import (
	"iter"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/lazy"
)

// A Type is a type as MLIR prints it.
type Type string

// A Value is a result of an operation or an argument of a block.
type Value struct {
	Type Type
	Def  *Op // nil for a block argument
}

// An Op is an operation.
type Op struct {
	Name       string
	Operands   []*Value
	Results    []*Value
	Successors []*Block
	Properties Attributes
	Regions    []*Region
	Attributes Attributes
	Location   string // such as loc("a.mlir":3:10), or empty
	Block      *Block // nil for the root
}

// A Region is a list of blocks.
type Region struct {
	Blocks []*Block
	Op     *Op
}

// A Block is a list of operations.
type Block struct {
	Args   []*Value
	Ops    []*Op
	Region *Region
}

// An Attribute is one entry of a dictionary. A unit attribute has no value.
type Attribute struct{ Name, Value string }

// Attributes is a dictionary that keeps its order.
type Attributes []Attribute

// Get returns the named attribute's value, or "".
func (as Attributes) Get(name string) string {
	if i := as.index(name); i >= 0 {
		return as[i].Value
	}
	return ""
}

// Has reports whether the attribute is there, as one with no value may be.
func (as Attributes) Has(name string) bool { return as.index(name) >= 0 }

// Set adds or replaces an attribute.
func (as *Attributes) Set(name, value string) {
	if i := as.index(name); i >= 0 {
		(*as)[i].Value = value
	} else {
		*as = append(*as, Attribute{Name: name, Value: value})
	}
}

// Delete removes the attributes whose names match.
func (as *Attributes) Delete(matches func(name string) bool) {
	*as = slices.DeleteFunc(*as, func(a Attribute) bool { return matches(a.Name) })
}

func (as Attributes) index(name string) int {
	return slices.IndexFunc(as, func(a Attribute) bool { return a.Name == name })
}

// NewOp returns an operation that is in no block yet.
func NewOp(name string, operands []*Value, results ...Type) *Op {
	op := &Op{Name: name, Operands: operands}
	for _, result := range results {
		op.Results = append(op.Results, &Value{Type: result, Def: op})
	}
	return op
}

// Parent returns the operation whose region holds this one, or nil.
func (op *Op) Parent() *Op {
	if op.Block == nil {
		return nil
	}
	return op.Block.Region.Op
}

// Enclosing returns the nearest operation around this one that has one of the names, or nil.
func (op *Op) Enclosing(names ...string) *Op {
	parent := op.Parent()
	for parent != nil && !slices.Contains(names, parent.Name) {
		parent = parent.Parent()
	}
	return parent
}

// All visits the operation and then everything in it, in textual order.
func (op *Op) All() iter.Seq[*Op] {
	return func(yield func(*Op) bool) { op.walk(yield) }
}

func (op *Op) walk(yield func(*Op) bool) bool {
	if !yield(op) {
		return false
	}
	for _, region := range op.Regions {
		for _, block := range region.Blocks {
			for _, inner := range slices.Clone(block.Ops) { // the visitor may edit the block
				if !inner.walk(yield) {
					return false
				}
			}
		}
	}
	return true
}

// InsertBefore puts a new operation before this one, at the same source location.
func (op *Op) InsertBefore(added *Op) { op.insert(0, added) }

// InsertAfter puts a new operation after this one, at the same source location.
func (op *Op) InsertAfter(added *Op) { op.insert(1, added) }

func (op *Op) insert(offset int, added *Op) {
	added.Block = op.Block
	added.Location = op.Location
	op.Block.Ops = slices.Insert(op.Block.Ops, slices.Index(op.Block.Ops, op)+offset, added)
}

// Remove takes the operation out of its block.
func (op *Op) Remove() {
	i := slices.Index(op.Block.Ops, op)
	op.Block.Ops = slices.Delete(op.Block.Ops, i, i+1)
	op.Block = nil
}

var lineAndColumn = lazy.Regexp(`":(\d+):\d+`)

// Line returns the operation's line in its source file, or zero.
func (op *Op) Line() (line int) {
	if match := lineAndColumn().FindStringSubmatch(op.Location); match != nil {
		line, _ = strconv.Atoi(match[1]) // an absurd line stays zero
	}
	return line
}

// AddRegion gives the operation a region of one block, and returns the block's
// terminator, before which its other operations go.
func (op *Op) AddRegion(terminator string, args ...Type) *Op {
	block := &Block{Region: &Region{Op: op}}
	for _, arg := range args {
		block.Args = append(block.Args, &Value{Type: arg})
	}
	block.Ops = []*Op{{Name: terminator, Location: op.Location, Block: block}}
	block.Region.Blocks = []*Block{block}
	op.Regions = append(op.Regions, block.Region)
	return block.Ops[0]
}

// MoveBefore puts the operation before another, and keeps its source location.
func (op *Op) MoveBefore(other *Op) {
	location := op.Location
	op.Remove()
	other.InsertBefore(op)
	op.Location = location
}
