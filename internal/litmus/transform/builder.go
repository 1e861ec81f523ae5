package transform

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

const (
	i1      mlir.Type = "i1"
	i64     mlir.Type = "i64"
	index   mlir.Type = "index"
	pointer mlir.Type = "!llvm.ptr"
)

// A builder adds operations before one that is there, as MLIR's OpBuilder does. They leave
// out every property that has a default, since those differ between LLVM versions.
type builder struct{ before *mlir.Op }

// inNewRegion adds a region to an OpenMP operation, and returns the builder for it.
func inNewRegion(op *mlir.Op) builder { return builder{before: op.AddRegion(ompEnd)} }

// add takes the types of the results, if any.
func (b builder) add(name string, operands []*mlir.Value, results ...mlir.Type) *mlir.Op {
	op := mlir.NewOp(name, operands, results...)
	b.before.InsertBefore(op)
	return op
}

// create adds an operation without results.
func (b builder) create(name string, operands ...*mlir.Value) *mlir.Op { return b.add(name, operands) }

// value adds an operation with one result, and returns that.
func (b builder) value(name string, result mlir.Type, operands ...*mlir.Value) *mlir.Value {
	return b.add(name, operands, result).Results[0]
}

// with sets a property of the operation that makes the value.
func with(v *mlir.Value, property, setting string) *mlir.Value {
	v.Def.Properties.Set(property, setting)
	return v
}

func (b builder) constant(n int, t mlir.Type) *mlir.Value {
	return with(b.value("arith.constant", t), "value", fmt.Sprintf("%d : %s", n, t))
}

// compare takes the number of one of arith.cmpi's predicates.
func (b builder) compare(predicate int, x, y *mlir.Value) *mlir.Value {
	return with(b.value("arith.cmpi", i1, x, y), "predicate", fmt.Sprintf("%d : i64", predicate))
}

// allocate makes a cell for an element, whose address has the given type.
func (b builder) allocate(address, element mlir.Type) *mlir.Value {
	if strings.HasPrefix(string(address), "memref") {
		return b.value("memref.alloca", address)
	}
	return with(b.value("llvm.alloca", address, b.constant(1, i64)), "elem_type", string(element))
}

// threadStart is where a thread's own cells go. Further in, a loop could allocate without end.
func (b builder) threadStart() builder {
	return builder{before: b.before.Enclosing(parallel).Regions[0].Blocks[0].Ops[0]}
}

// privateCell returns the address of an i64 that only this thread knows.
func (b builder) privateCell(initial int) *mlir.Value {
	start := b.threadStart()
	cell := start.allocate(pointer, i64)
	start.create("llvm.store", start.constant(initial, i64), cell)
	return cell
}

// keep stores the value in a private cell, in a way that no compiler may drop.
func (b builder) keep(v *mlir.Value) {
	b.create("llvm.store", v, b.privateCell(0)).Properties.Set(volatile, "")
}

// opaqueNumber returns n in a way that no compiler may foresee.
func (b builder) opaqueNumber(n int) *mlir.Value {
	return with(b.value("llvm.load", i64, b.privateCell(n)), volatile, "")
}

const volatile = "volatile_"
