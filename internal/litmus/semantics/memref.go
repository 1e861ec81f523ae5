package semantics

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the memref dialect. A memref is the descriptor that it is lowered to.

// The parts of a memref's descriptor.
const (
	allocatedPart = iota
	alignedPart
	offsetPart
	sizesPart
	stridesPart
)

// newDescriptor returns the descriptor of a plain memref. given has its dynamic sizes.
func newDescriptor(t *thread, dimensions []int, given []register, allocate func(count uint64) value) value {
	sizes := make([]value, len(dimensions))
	strides := make([]value, len(dimensions))
	count := uint64(1)
	for d := len(dimensions) - 1; d >= 0; d-- {
		sizes[d] = number(uint64(dimensions[d]))
		if dimensions[d] == dynamic {
			last := len(given) - 1
			sizes[d] = number(t.branchOn(given[last]))
			given = given[:last]
		}
		strides[d] = number(count)
		count = min(count*min(sizes[d].Bits, math.MaxInt32), math.MaxInt32)
	}
	pointer := allocate(count)
	return aggregate(pointer, pointer, number(0), aggregate(sizes...), aggregate(strides...))
}

// address returns the pointer to an element of a memref, by default its first. A pointer stays as it is.
func (c *compiler) address(of *mlir.Value, indices ...*mlir.Value) register {
	if !isMemref(of.Type) {
		return c.reg(of)
	}
	_, element := shapeOf(of.Type)
	descriptor := c.reg(of)
	r := c.regs(indices)
	return c.compute(func(t *thread) value {
		d := t.get(descriptor)
		pointer := d.part(alignedPart).offsetBy(d.part(offsetPart), element.size)
		for i, index := range t.all(r) {
			if size := d.part(sizesPart).part(i); !index.Poison && index.Bits >= size.Bits {
				undefined("the index %d is outside a dimension of %d", int64(index.Bits), size.Bits)
			}
			pointer = pointer.offsetBy(index, d.part(stridesPart).part(i).Bits*element.size)
		}
		return pointer
	})
}

func (c *compiler) partOf(descriptor *mlir.Value, part int) register {
	r := c.reg(descriptor)
	return c.compute(func(t *thread) value { return t.get(r).part(part) })
}

// memrefUpdates lists arith's kinds of atomic update, which LLVM 22 put in alphabetical order.
func memrefUpdates(major int) []string {
	if major < 22 {
		return strings.Fields(`addf addi xchg maximumf maxsi maxui minimumf minsi minui mulf muli ori andi
			maxnumf minnumf`)
	}
	return strings.Fields(`addf addi andi xchg maximumf maxnumf maxsi maxui minimumf minnumf minsi minui mulf muli
		ori xori`)
}

func init() {
	define("memref.alloc memref.alloca", func(c *compiler, op *mlir.Op) {
		if strings.Contains(string(op.Results[0].Type), ",") {
			unsupported("a memref with a layout or a memory space is not supported")
		}
		dimensions, element := shapeOf(op.Results[0].Type)
		given := c.regs(op.Operands)
		c.result(op, func(t *thread) value {
			allocate := func(count uint64) value { return t.allocate(count*element.size, element.size) }
			return newDescriptor(t, dimensions, given, allocate)
		})
	})
	define("memref.get_global", func(c *compiler, op *mlir.Op) {
		dimensions, _ := shapeOf(op.Results[0].Type)
		name := symbol(op.Properties.Get("name"))
		c.result(op, func(t *thread) value {
			return newDescriptor(t, dimensions, nil, func(uint64) value { return t.module.global(name) })
		})
	})
	define("memref.dealloc", func(c *compiler, op *mlir.Op) { c.free(c.partOf(op.Operands[0], allocatedPart)) })
	define("memref.extract_aligned_pointer_as_index", func(c *compiler, op *mlir.Op) {
		c.setResults(op, c.partOf(op.Operands[0], alignedPart))
	})
	define("memref.dim", func(c *compiler, op *mlir.Op) {
		dimensions, _ := shapeOf(op.Operands[0].Type)
		sizes := c.partOf(op.Operands[0], sizesPart)
		which := c.reg(op.Operands[1])
		c.result(op, func(t *thread) value {
			if t.branchOn(which) >= uint64(len(dimensions)) {
				undefined("memref.dim asks for a dimension that is not there")
			}
			return t.get(sizes).part(int(t.get(which).Bits))
		})
	})
	// Between passes, these join a memref to its descriptor, and an index to an i64.
	define("memref.cast builtin.unrealized_conversion_cast", func(c *compiler, op *mlir.Op) {
		if len(op.Operands) != len(op.Results) || strings.Contains(string(op.Results[0].Type), "*") {
			unsupported("this %s is not supported", op.Name)
		}
		c.setResults(op, c.regs(op.Operands)...)
	})
	define("memref.load", func(c *compiler, op *mlir.Op) {
		address := c.address(op.Operands[0], op.Operands[1:]...)
		c.setResults(op, c.load(address, layoutOf(op.Results[0].Type), checker.Plain))
	})
	define("memref.store", func(c *compiler, op *mlir.Op) {
		address := c.address(op.Operands[1], op.Operands[2:]...)
		c.store(address, c.reg(op.Operands[0]), layoutOf(op.Operands[0].Type), checker.Plain)
	})
	// These two state no order, and MLIR has always lowered them as acq_rel.
	define("memref.atomic_rmw", func(c *compiler, op *mlir.Op) {
		l := layoutOf(op.Results[0].Type)
		changed := changeBy(enumCase(memrefUpdates(c.Major), op.Properties.Get("kind")), l, c.reg(op.Operands[0]))
		address := c.address(op.Operands[1], op.Operands[2:]...)
		old, _ := c.update(address, l, checker.AcqRel, checker.AcqRel, changed)
		c.setResults(op, old)
	})
	define("memref.generic_atomic_rmw", func(c *compiler, op *mlir.Op) {
		address := c.address(op.Operands[0], op.Operands[1:]...)
		l := layoutOf(op.Results[0].Type)
		old, _ := c.update(address, l, checker.AcqRel, checker.AcqRel, c.changeIn(op.Regions[0]))
		c.setResults(op, old)
	})
}
