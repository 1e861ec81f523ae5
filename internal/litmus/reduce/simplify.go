package reduce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// These rules make a program no shorter, but simpler.

// elementOf returns the type of a vector's lanes. Any other type is its own.
func elementOf(t mlir.Type) mlir.Type {
	if shape, isVector := strings.CutPrefix(string(t), "vector<"); isVector {
		_, element, _ := strings.Cut(strings.TrimSuffix(shape, ">"), "x")
		return mlir.Type(element)
	}
	return t
}

// simpleLiterals returns zero and one, as MLIR prints them, if the type has them.
func simpleLiterals(t mlir.Type) (literals []string) {
	switch {
	case elementOf(t) != t:
		for _, lane := range simpleLiterals(elementOf(t)) {
			literal, _, _ := strings.Cut(lane, " :")
			literals = append(literals, "dense<"+literal+"> : "+string(t))
		}
		return literals
	case t == "i1":
		return []string{"false", "true"}
	case strings.HasPrefix(string(t), "i"):
		return []string{"0 : " + string(t), "1 : " + string(t)}
	case strings.HasPrefix(string(t), "f"):
		return []string{"0.000000e+00 : " + string(t), "1.000000e+00 : " + string(t)}
	}
	return nil
}

// simplifyConstant makes a constant zero, or else one.
func simplifyConstant(op *mlir.Op) (changes []change) {
	if op.Name != "arith.constant" {
		return nil
	}
	for _, literal := range simpleLiterals(op.Results[0].Type) {
		if op.Properties.Get("value") == literal {
			break
		}
		changes = append(changes, func() { op.Properties.Set("value", literal) })
	}
	return changes
}

// simplifyOperator makes an addition of any arithmetic, or else a subtraction, which does not commute.
func simplifyOperator(op *mlir.Op) (changes []change) {
	if !isArithmetic(op) {
		return nil
	}
	suffix := string(elementOf(op.Results[0].Type)[:1])
	for _, name := range []string{"arith.add" + suffix, "arith.sub" + suffix} {
		if op.Name == name {
			break
		}
		changes = append(changes, func() {
			op.Name = name
			op.Properties = nil
		})
	}
	return changes
}

// simplifyUpdate makes an atomic write of an update, with any value from outside that it uses.
func simplifyUpdate(op *mlir.Op) (changes []change) {
	if op.Name != "omp.atomic.update" {
		return nil
	}
	body := op.Regions[0].Blocks[0]
	for _, inner := range body.Ops {
		for _, v := range inner.Operands {
			isOuter := v != body.Args[0] && !slices.Contains(body.Ops, v.Def)
			if isOuter && v.Type == body.Args[0].Type {
				changes = append(changes, func() {
					op.Name = "omp.atomic.write"
					op.Operands = append(op.Operands, v)
					op.Regions = nil
					op.Properties.Delete(func(name string) bool { return name == "atomic_control" })
				})
			}
		}
	}
	return changes
}

// simplifyCombiner makes a sum of a reduction of scf.parallel.
func simplifyCombiner(op *mlir.Op) (changes []change) {
	if op.Name != "scf.reduce" {
		return nil
	}
	for i, region := range op.Regions {
		body := region.Blocks[0]
		t := op.Operands[i].Type
		sum := mlir.NewOp("arith.add"+string(elementOf(t)[:1]), slices.Clone(body.Args), t)
		if body.Ops[0].Name == sum.Name || simpleLiterals(t) == nil {
			continue
		}
		// A sum of ones shows any iteration that is lost, whatever the values were.
		changes = append(changes, func() {
			end := body.Ops[len(body.Ops)-1]
			one := mlir.NewOp("arith.constant", nil, t)
			body.Ops = []*mlir.Op{end}
			end.Operands = slices.Clone(sum.Results)
			end.InsertBefore(sum)
			one.Properties.Set("value", simpleLiterals(t)[1])
			addBefore(op, one)
			op.Operands[i] = one.Results[0]
		})
	}
	return changes
}

// addBefore gives each new operation a location of its own, as label would have.
func addBefore(op *mlir.Op, added ...*mlir.Op) {
	for i, one := range added {
		op.InsertBefore(one)
		one.Location = strings.Replace(op.Location, ":1)", fmt.Sprintf(":%d)", 2+i), 1)
	}
}

// simplifyAccess makes loads and stores of an atomic read or write.
func simplifyAccess(op *mlir.Op) []change {
	isAccess := op.Name == "omp.atomic.read" || op.Name == "omp.atomic.write"
	return changeIf(isAccess && isPointer(op.Operands[0]), func() {
		to := op.Operands[0]
		value := op.Operands[1]
		if op.Name == "omp.atomic.read" {
			load := mlir.NewOp("llvm.load", op.Operands[:1], mlir.Type(op.Properties.Get("element_type")))
			addBefore(op, load)
			value = load.Results[0]
			to = op.Operands[1]
		}
		op.Name = "llvm.store"
		op.Operands = []*mlir.Value{value, to}
		op.Properties = nil
	})
}

// simplifyOperandOrder puts a region's argument on the left.
func simplifyOperandOrder(op *mlir.Op) []change {
	isArgument := func(i int) bool { return slices.Contains(op.Block.Args, op.Operands[i]) }
	return changeIf(isArithmetic(op) && !isArgument(0) && isArgument(1), func() { slices.Reverse(op.Operands) })
}

func isArithmetic(op *mlir.Op) bool {
	isBinary := len(op.Operands) == 2 && len(op.Results) == 1
	return isBinary && strings.HasPrefix(op.Name, "arith.") && !strings.HasPrefix(op.Name, "arith.cmp")
}

// simplifyBounds has a loop count up from zero to a small number. One bound at a time would often empty it.
func simplifyBounds(op *mlir.Op) (changes []change) {
	small := []string{"0", "1", "2", "3"}
	isUnusual := func(bound *mlir.Value) bool { return !slices.Contains(small, literalOf(bound)) }
	if op.Name != "omp.loop_nest" || len(op.Operands) != 3 || !slices.ContainsFunc(op.Operands, isUnusual) {
		return nil
	}
	outermost := op // of its wrappers, which may have nothing else in them
	for isWrapper(outermost.Parent()) {
		outermost = outermost.Parent()
	}
	for _, bounds := range [][]string{{"0", "1", "1"}, {"0", "2", "1"}, {"0", "3", "1"}} {
		changes = append(changes, func() {
			var constants []*mlir.Op
			for i, literal := range bounds {
				constant := mlir.NewOp("arith.constant", nil, op.Operands[i].Type)
				constant.Properties.Set("value", literal+" : "+string(op.Operands[i].Type))
				constants = append(constants, constant)
				op.Operands[i] = constant.Results[0]
			}
			addBefore(outermost, constants...)
		})
	}
	return changes
}
