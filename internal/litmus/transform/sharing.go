package transform

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file is a conservative alias analysis, which tells where a transform could make a data race.

// sharing is what the threads do to memory. It errs on the side of conflict.
type sharing struct {
	atomics []*mlir.Op
	// opaque is set if a thread does something whose effects are not known here.
	opaque bool
	// accesses are by outermost parallel region, since those run one after another.
	accesses map[*mlir.Op][]access
}

// An access is one read or write by an operation inside omp.parallel.
type access struct {
	op            *mlir.Op
	allocation    *mlir.Op // nil if it could be any
	element       string   // the constant indices; empty if it could be any
	write, atomic bool
}

// An effect describes how an operation uses one of its operands as an address.
type effect struct {
	operand       int
	write, atomic bool
}

var effects = map[string][]effect{
	"memref.load":       {{operand: 0}},
	"memref.store":      {{operand: 1, write: true}},
	"memref.dealloc":    {{operand: 0, write: true}},
	"memref.atomic_rmw": {{operand: 1, write: true, atomic: true}},
	"llvm.load":         {{operand: 0}},
	"llvm.store":        {{operand: 1, write: true}},
	"llvm.atomicrmw":    {{operand: 0, write: true, atomic: true}},
	"llvm.cmpxchg":      {{operand: 0, write: true, atomic: true}},
	atomicRead:          {{operand: 0, atomic: true}, {operand: 1, write: true}},
	atomicWrite:         {{operand: 0, write: true, atomic: true}},
	atomicUpdate:        {{operand: 0, write: true, atomic: true}},
}

var allocators = []string{"memref.alloc", "memref.alloca", "llvm.alloca"}

func isAtomic(op *mlir.Op) bool {
	switch op.Name {
	case "omp.atomic.capture":
		return true
	case "llvm.load", "llvm.store":
		ordering := op.Properties.Get("ordering")
		return ordering != "" && !strings.HasPrefix(ordering, "0 ")
	}
	return slices.ContainsFunc(effects[op.Name], func(e effect) bool { return e.atomic })
}

// touchesNoSharedMemory reports whether an operation itself touches no memory that others can.
func touchesNoSharedMemory(op *mlir.Op) bool {
	switch dialect, _, _ := strings.Cut(op.Name, "."); dialect {
	case "arith", "math", "index", "cf":
		return true
	case "scf":
		return op.Name != "scf.parallel" && op.Name != "scf.forall"
	case "omp":
		// Reductions and privatisation access their operands.
		return !slices.Contains(taskMakers, op.Name) && !slices.ContainsFunc(op.Operands, func(v *mlir.Value) bool {
			return strings.HasPrefix(string(v.Type), "memref") || strings.HasPrefix(string(v.Type), "!llvm.ptr")
		})
	}
	return slices.Contains(allocators, op.Name) ||
		slices.Contains([]string{"llvm.mlir.constant", "llvm.extractvalue", "llvm.getelementptr"}, op.Name)
}

func analyseSharing(module *mlir.Op) *sharing {
	s := &sharing{accesses: map[*mlir.Op][]access{}}
	for op := range module.All() {
		region := outermostParallel(op)
		if region == nil {
			continue
		}
		if isAtomic(op) {
			s.atomics = append(s.atomics, op)
		}
		if effects[op.Name] == nil && !touchesNoSharedMemory(op) {
			s.opaque = true
		}
		for _, e := range effects[op.Name] {
			s.accesses[region] = append(s.accesses[region], newAccess(op, e))
		}
	}
	return s
}

// conflicts reports whether another thread may touch the access's cell, not both atomically.
func (s *sharing) conflicts(a access) bool {
	return s.opaque || slices.ContainsFunc(s.accesses[outermostParallel(a.op)], a.conflicts)
}

// mayOrderPlainAccesses reports whether fences and memory orders may be all that prevents a race.
func (s *sharing) mayOrderPlainAccesses() bool {
	for _, accesses := range s.accesses {
		if slices.ContainsFunc(accesses, s.conflicts) {
			return true
		}
	}
	return s.opaque
}

func outermostParallel(op *mlir.Op) (region *mlir.Op) {
	for ; op != nil; op = op.Parent() {
		if op.Name == parallel {
			region = op
		}
	}
	return region
}

func newAccess(op *mlir.Op, e effect) access {
	// Only llvm.load and llvm.store are atomic by a property and not by their name.
	a := access{op: op, write: e.write, atomic: e.atomic || len(effects[op.Name]) == 1 && isAtomic(op)}
	def := op.Operands[e.operand].Def
	for def != nil && def.Name == "llvm.getelementptr" {
		def = def.Operands[0].Def
	}
	if def != nil && slices.Contains(allocators, def.Name) {
		a.allocation = def
	}
	if !strings.HasPrefix(op.Name, "memref.") {
		return a
	}
	for _, index := range op.Operands[e.operand+1:] {
		if index.Def == nil || index.Def.Name != "arith.constant" {
			a.element = ""
			break
		}
		a.element += index.Def.Properties.Get("value") + ","
	}
	return a
}

func (a access) conflicts(b access) bool {
	if a.atomic && b.atomic || !a.write && !b.write {
		return false
	}
	if a.allocation != nil && b.allocation != nil {
		differentElements := a.element != "" && b.element != "" && a.element != b.element
		if a.allocation != b.allocation || differentElements {
			return false
		}
		// Each thread has its own copy of what is allocated in its parallel region.
		home := a.allocation.Enclosing(parallel)
		if home == a.op.Enclosing(parallel) && home == b.op.Enclosing(parallel) {
			return false
		}
	}
	return !sameThread(a.op, b.op) && !sameLock(a.op, b.op)
}

func sameThread(a, b *mlir.Op) bool {
	section := a.Enclosing("omp.section", parallel)
	if section == nil || section.Name != "omp.section" || section != b.Enclosing("omp.section", parallel) {
		return false
	}
	// In a nested region several teams run the section, and in a loop it may move between threads.
	return section.Enclosing(parallel) == outermostParallel(section) && section.Parent().Parent().Name == parallel
}

func sameLock(a, b *mlir.Op) bool {
	first := a.Enclosing(critical)
	second := b.Enclosing(critical)
	return first != nil && second != nil && first.Properties.Get("name") == second.Properties.Get("name")
}
