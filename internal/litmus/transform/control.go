package transform

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// These transforms change control flow, or add and remove parallel regions.

// involvesTheTeam reports whether the operation starts threads, or shares work among them.
func involvesTheTeam(op *mlir.Op) bool {
	switch op.Name {
	case flush, critical, ompEnd, "omp.yield":
		return false
	case "scf.parallel":
		return true
	}
	return strings.HasPrefix(op.Name, "omp.") && !strings.HasPrefix(op.Name, "omp.atomic.")
}

func insertBothArmsIf(p *program) (edits []edit) {
	adjacent(p.threadStatements(), func(op, _ *mlir.Op) { // which leaves out terminators
		if len(op.Results) > 0 || contains(op, involvesTheTeam) {
			return
		}
		edits = append(edits, newEdit(op, op.Name+" in both arms of an scf.if", func() {
			b := builder{before: op}
			predicate := p.random.IntN(len(holdsOfEquals))
			unknown := b.opaqueNumber(p.random.IntN(3))
			condition := b.compare(predicate, unknown, b.constant(1, i64))
			branch := b.create("scf.if", condition)
			branch.AddRegion("scf.yield").InsertBefore(op.Clone())
			op.MoveBefore(branch.AddRegion("scf.yield"))
		}))
	})
	return edits
}

func isMain(function *mlir.Op) bool {
	return function != nil && function.Name == "func.func" && function.Properties.Get("sym_name") == `"main"`
}

// runsOnce reports whether the operation is in the first block of main, which no branch may return to.
func runsOnce(op *mlir.Op) bool { return isMain(op.Parent()) && op.Block == op.Block.Region.Blocks[0] }

func insertParallel(p *program) []edit {
	places := slices.DeleteFunc(p.allStatements(), func(op *mlir.Op) bool { return !runsOnce(op) })
	return insertBeforeEach(places, "a parallel region of private work", func(b builder) {
		team := b.create(parallel)
		sections := inNewRegion(team).create("omp.sections")
		list := inNewRegion(sections)
		for range 1 + p.random.IntN(3) {
			p.compute(inNewRegion(list.create("omp.section")))
		}
	})
}

// body returns the operations of a construct that has no operands and one block, but for the terminator.
func body(op *mlir.Op) (ops []*mlir.Op, simple bool) {
	if len(op.Operands) > 0 || len(op.Regions[0].Blocks) != 1 {
		return nil, false
	}
	ops = op.Regions[0].Blocks[0].Ops
	return slices.Clone(ops[:len(ops)-1]), true
}

// soleThread returns what a parallel region does, if all but its one section is private to each thread.
func (p *program) soleThread(region *mlir.Op) (ops []*mlir.Op, sole bool) {
	outer, sole := body(region)
	sections := 0
	for _, op := range outer {
		if op.Name != "omp.sections" {
			harmless := touchesNoSharedMemory(op) && len(op.Regions) == 0 && !involvesTheTeam(op) || p.isLocalStore(op)
			ops = append(ops, op)
			sole = sole && harmless
			continue
		}
		list, simple := body(op)
		sections += len(list)
		if !simple || len(list) != 1 {
			return nil, false
		}
		inner, simple := body(list[0])
		ops = append(ops, inner...)
		usesTeam := slices.ContainsFunc(inner, func(op *mlir.Op) bool { return contains(op, involvesTheTeam) })
		sole = sole && simple && !usesTeam
	}
	return ops, sole && sections == 1
}

// unrollSingleThread leaves nested regions alone: there, another thread may run the
// section, and the fences of the thread that started it would not order it.
func unrollSingleThread(p *program) (edits []edit) {
	for _, region := range p.allStatements() {
		if region.Name != parallel || !runsOnce(region) || p.sharing().opaque {
			continue
		}
		if ops, sole := p.soleThread(region); sole {
			edits = append(edits, newEdit(region, "the region of one section inlined", func() {
				for _, op := range ops {
					op.MoveBefore(region)
				}
				region.Remove()
			}))
		}
	}
	return edits
}
