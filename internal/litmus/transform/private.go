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
	return insertBeforeEach(p.placesForAtomics(), "a compare-and-swap of a private cell", func(b builder) {
		const monotonic = "2 : i64"
		same := b.constant(p.random.IntN(2), i64) // so it may succeed or fail
		swap := b.value("llvm.cmpxchg", "!llvm.struct<(i64, i1)>", b.privateCell(0), same, same)
		with(swap, "success_ordering", monotonic)
		with(swap, "failure_ordering", monotonic)
	})
}

func insertAtomicWrite(p *program) []edit {
	return insertBeforeEach(p.placesForAtomics(), "an atomic write to a private cell", func(b builder) {
		b.create(atomicWrite, b.privateCell(0), b.constant(0, i64))
	})
}

// compute adds a few operations that are defined for all operands.
func (p *program) compute(b builder) {
	unknown := b.opaqueNumber(p.random.IntN(1000))
	known := b.constant(p.random.IntN(1000)-500, i64)
	values := []*mlir.Value{unknown, known}
	for range 1 + p.random.IntN(5) {
		name := pick(p, "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxui")
		last := values[len(values)-1]
		values = append(values, b.value("arith."+name, i64, last, pick(p, values...)))
	}
	b.keep(values[len(values)-1])
}

func insertRandomArith(p *program) []edit {
	return insertBeforeEach(p.outsideSpins(), "private arithmetic", p.compute)
}

func insertRandomMemref(p *program) []edit {
	return insertBeforeEach(p.outsideSpins(), "stores and loads of a private memref", func(b builder) {
		const length = 8
		array := b.threadStart().allocate("memref<8xi64>", i64)
		carried := b.constant(p.random.IntN(1000), i64)
		var written []*mlir.Value
		for range 1 + p.random.IntN(4) {
			at := b.constant(p.random.IntN(length), index)
			b.create("memref.store", carried, array, at)
			written = append(written, at)
			carried = b.value("memref.load", i64, array, pick(p, written...))
		}
		b.keep(carried)
	})
}

func insertJitter(p *program) (edits []edit) {
	delay := func(before *mlir.Op) {
		b := builder{before: before}
		from := b.constant(0, index)
		to := b.constant(1+p.random.IntN(16), index)
		loop := b.create("scf.for", from, to, b.constant(1, index))
		body := builder{before: loop.AddRegion("scf.yield", index)}
		body.keep(body.constant(0, i64))
	}
	adjacent(p.outsideSpins(), func(op, next *mlir.Op) {
		if isAtomic(op) || op.Name == critical {
			edits = append(edits, newEdit(op, "delays around "+op.Name, func() {
				delay(op)
				delay(next)
			}))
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
	for _, op := range p.allStatements() {
		if p.isLocalStore(op) {
			edits = append(edits, newEdit(op, op.Name+" done twice", func() { op.InsertAfter(op.Clone()) }))
		}
	}
	return edits
}

// ownLock is the name of the criticals that insertCritical adds. They hold no other lock
// and wait for nothing, so they cannot deadlock.
const ownLock = "irsift_local"

// addCritical adds one that takes ownLock, and returns the builder for its region.
func (p *program) addCritical(b builder) builder {
	const name = `"` + ownLock + `"`
	if !contains(p.module, func(op *mlir.Op) bool { return op.Properties.Get("sym_name") == name }) {
		moduleStart := builder{before: p.module.Regions[0].Blocks[0].Ops[0]}
		moduleStart.create("omp.critical.declare").Properties.Set("sym_name", name)
	}
	region := b.create(critical)
	region.Properties.Set("name", "@"+ownLock)
	return inNewRegion(region)
}

func insertCritical(p *program) []edit {
	places := slices.DeleteFunc(p.outsideSpins(), func(op *mlir.Op) bool {
		held := op.Enclosing(critical)
		return held != nil && held.Properties.Get("name") == "@"+ownLock
	})
	edits := insertBeforeEach(places, "a critical of private arithmetic", func(b builder) {
		p.compute(p.addCritical(b))
	})
	for _, op := range places {
		if p.isLocalStore(op) {
			edits = append(edits, newEdit(op, "a critical around "+op.Name, func() {
				op.MoveBefore(p.addCritical(builder{before: op}).before)
			}))
		}
	}
	return edits
}
