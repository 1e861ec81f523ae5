package transform

import (
	"slices"

	"github.com/irsift/irsift/internal/mlir"
)

// Work on memory that no other thread knows changes timing and code generation, but no outcome.

// placesForAtomics returns where one more relaxed atomic orders nothing. RC11 orders two
// seq_cst accesses through weaker ones only if an access to another cell lies between, so
// in a program that has both kinds even a private one can rule out an outcome.
func (p *program) placesForAtomics() []*mlir.Op {
	s := p.sharing()
	if slices.ContainsFunc(s.atomics, p.hasSeqCst) && !p.allSeqCst() {
		return nil
	}
	return p.outsideSpins()
}

func insertAtomicCAS(p *program) []edit {
	return before(p.placesForAtomics(), "a compare-and-swap of a private cell", func(c cursor) {
		const monotonic = "2 : i64"
		same := c.constant(p.random.IntN(2), i64) // so it may succeed or fail
		swap := c.value("llvm.cmpxchg", "!llvm.struct<(i64, i1)>", c.privateCell(0), same, same)
		with(with(swap, "success_ordering", monotonic), "failure_ordering", monotonic)
	})
}

func insertAtomicWrite(p *program) []edit {
	return before(p.placesForAtomics(), "an atomic write to a private cell", func(c cursor) {
		c.do(atomicWrite, c.privateCell(0), c.constant(0, i64))
	})
}

// compute adds a few operations that are defined for all operands.
func (p *program) compute(c cursor) {
	values := []*mlir.Value{c.opaqueNumber(p.random.IntN(1000)), c.constant(p.random.IntN(1000)-500, i64)}
	for range 1 + p.random.IntN(5) {
		name := pick(p, "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui")
		values = append(values, c.value("arith."+name, i64, values[len(values)-1], pick(p, values...)))
	}
	c.keep(values[len(values)-1])
}

func insertRandomArith(p *program) []edit {
	return before(p.outsideSpins(), "private arithmetic", p.compute)
}

func insertRandomMemref(p *program) []edit {
	return before(p.outsideSpins(), "stores and loads of a private memref", func(c cursor) {
		const length = 8
		array := c.threadStart().allocate("memref<8xi64>", i64)
		carried := c.constant(p.random.IntN(1000), i64)
		var written []*mlir.Value
		for range 1 + p.random.IntN(4) {
			at := c.constant(p.random.IntN(length), index)
			c.do("memref.store", carried, array, at)
			written = append(written, at)
			carried = c.value("memref.load", i64, array, pick(p, written...))
		}
		c.keep(carried)
	})
}

func insertJitter(p *program) (edits []edit) {
	delay := func(before *mlir.Op) {
		c := cursor{before}
		loop := c.do("scf.for", c.constant(0, index), c.constant(1+p.random.IntN(16), index), c.constant(1, index))
		body := cursor{loop.AddRegion("scf.yield", index)}
		body.keep(body.constant(0, i64))
	}
	adjacent(p.outsideSpins(), func(op, next *mlir.Op) {
		if isAtomic(op) || op.Name == critical {
			edits = append(edits, edit{op, "delays around " + op.Name, func() { delay(op); delay(next) }})
		}
	})
	return edits
}

// isLocalStore reports whether the operation is a plain store to a cell that no other thread touches meanwhile.
func (p *program) isLocalStore(op *mlir.Op) bool {
	if op.Name != "llvm.store" && op.Name != "memref.store" || isAtomic(op) {
		return false
	}
	if op.Enclosing(parallel) == nil {
		return isMain(op.Enclosing("func.func")) // threads may call any other function
	}
	return !p.sharing().conflicts(newAccess(op, effects[op.Name][0]))
}

func duplicateLocalStore(p *program) (edits []edit) {
	for _, op := range p.everywhere() {
		if p.isLocalStore(op) {
			edits = append(edits, edit{op, op.Name + " done twice", func() { op.InsertAfter(op.Clone()) }})
		}
	}
	return edits
}

// ownLock is the name of the criticals that insertCritical adds. They hold no other lock
// and wait for nothing, so they cannot deadlock.
const ownLock = "irsift_local"

func insertCritical(p *program) []edit {
	lock := func(c cursor) cursor {
		if !contains(p.module, func(op *mlir.Op) bool { return op.Properties.Get("sym_name") == `"`+ownLock+`"` }) {
			cursor{p.module.Regions[0].Blocks[0].Ops[0]}.do("omp.critical.declare").Properties.Set("sym_name", `"`+ownLock+`"`)
		}
		region := c.do(critical)
		region.Properties.Set("name", "@"+ownLock)
		return cursor{region.AddRegion(ompEnd)}
	}
	places := slices.DeleteFunc(p.outsideSpins(), func(op *mlir.Op) bool {
		held := op.Enclosing(critical)
		return held != nil && held.Properties.Get("name") == "@"+ownLock
	})
	edits := before(places, "a critical of private arithmetic", func(c cursor) { p.compute(lock(c)) })
	for _, op := range places {
		if p.isLocalStore(op) {
			edits = append(edits, edit{op, "a critical around " + op.Name, func() { op.MoveBefore(lock(cursor{op}).before) }})
		}
	}
	return edits
}
