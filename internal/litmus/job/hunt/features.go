package hunt

// A program's features are a coarse signature of it. They go into findings' ids, so their wording must not change.

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
)

// featuresOf lists what a compiler could get wrong in a program: constructs, their nesting, their
// clauses and the shapes of their regions. Most types and values stay out, since reduction keeps
// whichever it was given. It leaves out the operations that are also in untouched, which may be nil.
func featuresOf(module, untouched *mlir.Op) (features []string) {
	features = []string{anyProgram}
	kept := map[string]bool{}
	if untouched != nil {
		for op := range untouched.All() {
			kept[op.Name+op.Location] = true
		}
	}
	for op := range module.All() {
		// A region that gives a value is part of its operation.
		whole := cmp.Or(op.Enclosing(valueRegionOps...), op)
		if kept[whole.Name+whole.Location] {
			continue
		}
		if telling := tellingFeatures(op); telling != nil {
			return slices.Sorted(slices.Values(append(telling, anyProgram)))
		}
		features = append(features, featuresOfOp(op, module)...)
	}
	slices.Sort(features)
	return slices.Compact(features)
}

// tellingFeatures returns those of an operation that goes wrong in many ways, as whatever is beside it decides.
// They then stand for the whole program.
func tellingFeatures(op *mlir.Op) []string {
	switch {
	case interruptsLinearLoop(op):
		return []string{"a construct in a loop with a linear clause"}
	case op.Name == "omp.atomic.update" && transform.IsOnAggregate(op):
		return []string{op.Name, op.Name + " of an aggregate"}
	}
	return nil
}

var (
	// valueRegionOps have a region that computes a value.
	valueRegionOps = []string{"omp.atomic.update", "scf.reduce"}
	// structuralOps are parts of other constructs.
	structuralOps = []string{"omp.terminator", "omp.yield", "omp.section", "scf.yield"}
	// incidentalProperties say nothing of a cause.
	incidentalProperties = []string{"element_type", "collapse_num_loops", "atomic_control"}
)

func featuresOfOp(op, module *mlir.Op) (features []string) {
	if op.Enclosing("omp.simd") != nil && (isAtomic(op) || op.Enclosing(valueRegionOps...) != nil) {
		return nil // some atomic must stay, for such a loop to have an effect
	}
	if around := op.Enclosing(valueRegionOps...); around != nil {
		// Dead code has too many spellings to say anything.
		if len(op.Operands) == 0 || hasDeadCode(around) {
			return nil
		}
		return []string{around.Name + " with " + shape(op)}
	}
	if !isConstruct(op) {
		return nil
	}
	return featuresOfConstruct(op, module)
}

func featuresOfConstruct(op, module *mlir.Op) (features []string) {
	if !isIncidental(op, module) {
		features = []string{op.Name}
	}
	if transform.IsOnAggregate(op) {
		features = append(features, op.Name+" of an aggregate")
	} else if op.Name == "omp.atomic.update" && hasDeadCode(op) {
		features = append(features, op.Name+" with dead code")
	}
	if outer := op.Enclosing(op.Name, "omp.atomic.capture"); outer != nil {
		features = append(features, op.Name+" in "+outer.Name)
	}
	for _, a := range op.Properties {
		switch {
		case op.Properties.Has(linear) && asksForChunks(a):
			features = append(features, op.Name+" with a linear clause and a dynamic schedule")
		case a.Name == mlir.SegmentSizes:
			for i, group := range op.Segments() {
				if len(group) > 0 {
					features = append(features, op.Name+" with clause "+strconv.Itoa(i))
				}
			}
		case strings.HasPrefix(a.Name, "schedule_"):
			features = append(features, op.Name+" with "+a.Value)
		case !slices.Contains(incidentalProperties, a.Name) && !strings.HasPrefix(a.Name, "hint"):
			features = append(features, op.Name+" with "+a.Name)
		}
	}
	if hasHugeBound(op, module) {
		features = append(features, op.Name+hugeBound)
	}
	return features
}

// isIncidental reports whether a construct, but for its clauses, says nothing of a cause.
func isIncidental(op, module *mlir.Op) bool {
	switch op.Name {
	case "omp.simd": // which counts its iterations as a worksharing loop does
		return hasHugeBound(op.Regions[0].Blocks[0].Ops[0], module)
	case "omp.parallel": // which only makes a race of what is otherwise a taskloop's wrong value
		return slices.ContainsFunc(slices.Collect(op.All()), isTaskloop)
	}
	return false
}

func isAtomic(op *mlir.Op) bool { return strings.Contains(op.Name, "atomic") }

func isTaskloop(op *mlir.Op) bool { return op.Name == "omp.taskloop" }

const linear = "linear_var_types"

func interruptsLinearLoop(op *mlir.Op) bool {
	loop := op.Enclosing("omp.loop_nest")
	isNested := isConstruct(op) && len(op.Regions) > 0 && !isAtomic(op)
	return isNested && loop != nil && loop.Parent().Properties.Has(linear)
}

// asksForChunks reports whether a clause has threads ask libomp for each chunk. All such find the last iteration alike.
func asksForChunks(a mlir.Attribute) bool {
	return a.Name == "ordered" || a.Name == "schedule_kind" && !strings.Contains(a.Value, "static")
}

func hasHugeBound(op, module *mlir.Op) bool {
	if op.Name != "omp.loop_nest" && op.Name != "scf.parallel" {
		return false
	}
	// Each induction variable has two bounds and a step.
	bounds := op.Operands[:3*len(op.Regions[0].Blocks[0].Args)]
	return slices.ContainsFunc(bounds, func(v *mlir.Value) bool { return isHuge(v, module) })
}

const (
	hugeBound = " with a huge bound"
	// anyProgram is the feature that all have, so that a wrong result is never without one.
	anyProgram = "a program"
)

func isConstruct(op *mlir.Op) bool {
	if op.Properties.Has("sym_name") || slices.Contains(structuralOps, op.Name) {
		return false
	}
	return strings.HasPrefix(op.Name, "omp.") || strings.HasPrefix(op.Name, "scf.") ||
		isAtomic(op) || op.Name == "llvm.fence"
}

func hasDeadCode(around *mlir.Op) bool {
	unused := map[*mlir.Value]bool{}
	for op := range around.All() {
		for _, v := range op.Operands {
			delete(unused, v)
		}
		for _, v := range op.Results {
			unused[v] = true
		}
	}
	return len(unused) > 0
}

// shape names an operation of a region, and which of its operands are the region's arguments.
func shape(op *mlir.Op) string {
	var operands []string
	for _, v := range op.Operands {
		if slices.Contains(op.Block.Args, v) {
			operands = append(operands, "argument")
		} else {
			operands = append(operands, "value")
		}
	}
	name := op.Name
	if strings.HasPrefix(name, "arith.add") || strings.HasPrefix(name, "arith.sub") {
		name = name[:len("arith.add")] // of integers or floats
	}
	return name + "(" + strings.Join(operands, ", ") + ")"
}

// isHuge reports whether the value may be a constant from the outer half of its type's range.
func isHuge(v *mlir.Value, module *mlir.Op) bool {
	if v.Def == nil {
		return false
	}
	if v.Def.Name == "llvm.load" {
		for op := range module.All() {
			if op.Name == "llvm.store" && op.Operands[1] == v.Def.Operands[0] {
				v = op.Operands[0]
				break
			}
		}
	}
	if v.Def == nil || v.Def.Name != "arith.constant" {
		return false
	}
	literal, _, _ := strings.Cut(v.Def.Properties.Get("value"), " ")
	typeName := strings.Replace(string(v.Type), "index", "i64", 1)
	bits, err := strconv.Atoi(typeName[1:])
	number, isInteger := new(big.Int).SetString(literal, 10)
	return err == nil && isInteger && number.BitLen() >= bits-1
}
