package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file decides where the checker can skip the choice of a team and of a schedule, which saves many executions.

// withThreadPerPiece compiles the body with a thread for each piece of work, or without.
func (c *compiler) withThreadPerPiece(threadPerPiece bool, body func()) {
	outer := c.threadPerPiece
	defer func() { c.threadPerPiece = outer }()
	c.threadPerPiece = threadPerPiece
	body()
}

// allowsThreadPerPiece reports whether nothing in a parallel region can tell which thread does what:
// it is only worksharing, with barriers in between and no memory of a thread's own. Then
// a thread for each piece of work covers every team and every way of sharing out.
func (c *compiler) allowsThreadPerPiece(parallel *mlir.Op) bool {
	blocks := parallel.Regions[0].Blocks
	if c.queriesRuntime || len(blocks) != 1 || len(blocks[0].Args) > 0 || len(parallel.Operands) > 0 {
		return false
	}
	for op := range parallel.Enclosing("builtin.module").All() { // since the region may call what has one
		if op.Name == "omp.threadprivate" {
			return false
		}
	}
	return !slices.ContainsFunc(blocks[0].Ops, func(op *mlir.Op) bool {
		switch op.Name {
		case "omp.sections", "omp.wsloop", "omp.single":
			return !c.isBlindToThreads(op)
		default:
			return op.Name != "omp.barrier" && (!isPure(op) || len(op.Regions) > 0)
		}
	})
}

// isBlindToThreads reports whether nothing in a worksharing construct's clauses tells its threads apart.
func (c *compiler) isBlindToThreads(construct *mlir.Op) bool {
	of := c.clausesOf(construct)
	hasOwnMemory := len(of.privates)+len(of.linears)+len(of.copyprivates) > 0
	isComposite := wrappedOp(construct).Name == "omp.simd"
	if hasOwnMemory || isComposite || of.chunk != nil || isOrdered(construct) {
		return false
	}
	return waits(construct) && ignoresCopyCount(construct, of.reductions)
}

// ignoresCopyCount reports whether a construct's reductions give the same result however many private copies there are.
func ignoresCopyCount(construct *mlir.Op, reductions []reduction) bool {
	users := map[*mlir.Value][]*mlir.Op{}
	regions := []*mlir.Region{construct.Regions[0]}
	for op := range construct.All() {
		for _, operand := range op.Operands {
			users[operand] = append(users[operand], op)
		}
		if op.Name == "omp.section" && op.Parent() == construct {
			regions = append(regions, op.Regions[0])
		}
	}
	for i, r := range reductions {
		combiner := r.operation()
		if combiner == "" {
			return false
		}
		for _, region := range regions {
			args := region.Blocks[0].Args
			if i < len(args) && !onlyAccumulates(args[i], combiner, users) {
				return false
			}
		}
	}
	return true
}

// operation returns the name of the combiner, if that is one operation on integers and the
// copies start as its identity. Otherwise it returns "".
func (r reduction) operation() string {
	block := r.combiner.Blocks[0]
	initialiser := r.initialiser.Blocks[0].Ops
	_, name, _ := strings.Cut(block.Ops[0].Name, ".")
	if r.float || !r.isOfNumber() || operators[name] == nil {
		return ""
	}
	isOneOperation := func(ops []*mlir.Op) bool {
		return len(ops) == 2 && slices.Equal(ops[1].Operands, ops[0].Results)
	}
	combinesArguments := isOneOperation(block.Ops) && slices.Equal(block.Ops[0].Operands, block.Args)
	startsConstant := isOneOperation(initialiser) && strings.HasSuffix(initialiser[0].Name, ".constant")
	if !combinesArguments || !startsConstant {
		return ""
	}
	initial := number(literal(initialiser[0].Properties.Get("value"), r.layout))
	least := uint64(1) << (r.bits - 1)
	for _, bits := range []uint64{1, least, least - 1, r.wrap(^uint64(0)), 0} {
		x := number(bits).Value
		keeps := false
		stopped := catch(func() { keeps = operators[name].apply(r.layout, r.layout, initial.Value, x) == x })
		if stopped != nil || !keeps {
			return ""
		}
	}
	return block.Ops[0].Name
}

// onlyAccumulates reports whether all that is done with a copy is to load it, combine it with
// something and store it back.
func onlyAccumulates(own *mlir.Value, combiner string, users map[*mlir.Value][]*mlir.Op) bool {
	passesTo := func(op *mlir.Op, name string) *mlir.Op {
		if next := users[op.Results[0]]; len(next) == 1 && next[0].Name == name {
			return next[0]
		}
		return nil
	}
	accounted := map[*mlir.Op]bool{}
	for _, load := range users[own] {
		if load.Name != "llvm.load" || passesTo(load, combiner) == nil {
			continue
		}
		store := passesTo(passesTo(load, combiner), "llvm.store")
		if store != nil && store.Operands[1] == own && !accounted[store] {
			accounted[load] = true
			accounted[store] = true
		}
	}
	return len(accounted) == len(users[own])
}
