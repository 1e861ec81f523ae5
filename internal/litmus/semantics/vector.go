package semantics

import (
	"math/big"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has the LLVM dialect's vectors, which an optimiser makes of a simd loop. A vector is an aggregate,
// and an operation on it is the same one on each lane.

// lanesOf takes a vector type apart. Any other has no lanes, and is its own element.
func lanesOf(t mlir.Type) (count int, element mlir.Type) {
	shape, isVector := strings.CutPrefix(string(t), "vector<")
	if !isVector {
		return 0, t
	}
	digits, rest, _ := strings.Cut(strings.TrimSuffix(shape, ">"), "x")
	count, err := strconv.Atoi(digits)
	if err != nil || count < 1 || count > maxParts {
		unsupported("the type %s is not supported", t)
	}
	return count, mlir.Type(rest)
}

func vectorLayout(t mlir.Type) layout {
	count, element := lanesOf(t)
	l := layout{fields: []layout{layoutOf(element)}, count: count, isVector: true}
	whole := scalar(count*l.fields[0].bits, false)
	l.size = whole.size
	l.align = whole.align
	return l
}

// rejectPacked stops at a vector in memory whose lanes are not whole bytes, as those of an array would be.
func (l *layout) rejectPacked() {
	if l.isVector && uint64(l.fields[0].bits) != 8*l.fields[0].size {
		unsupported("a vector of %d-bit lanes is in memory", l.fields[0].bits)
	}
}

// isLanewise reports whether the operation gives a vector, each lane of which comes from that lane of its operands.
func isLanewise(op *mlir.Op) bool {
	name, isLLVM := strings.CutPrefix(op.Name, "llvm.")
	if !isLLVM || len(op.Results) != 1 || !strings.HasPrefix(string(op.Results[0].Type), "vector<") {
		return false
	}
	return operators[name] != nil || conversions[name] != nil && name != "bitcast" || alsoLanewise[name]
}

var alsoLanewise = byName(map[string]bool{
	"icmp fcmp select getelementptr call_intrinsic intr.fmuladd intr.fma intr.fshl intr.fshr": true,
})

// onScalars compiles an operation like another, on registers that hold lanes of those types.
func (c *compiler) onScalars(like mlir.Op, result mlir.Type, types []mlir.Type, operands []register) register {
	like.Operands = nil
	for i, r := range operands {
		like.Operands = append(like.Operands, &mlir.Value{Type: types[i]})
		c.registerOf[like.Operands[i]] = r
	}
	like.Results = []*mlir.Value{{Type: result}}
	c.operation(&like)
	return c.reg(like.Results[0])
}

func (c *compiler) lane(vector register, i int) register {
	return c.compute(func(t *thread) value { return t.get(vector).part(i) })
}

func (c *compiler) lanewise(op *mlir.Op) {
	count, result := lanesOf(op.Results[0].Type)
	var lanes []register
	for i := range count {
		var types []mlir.Type
		operands := c.regs(op.Operands)
		for j, operand := range op.Operands {
			own, element := lanesOf(operand.Type)
			types = append(types, element)
			if own > 0 {
				operands[j] = c.lane(operands[j], i)
			}
		}
		lanes = append(lanes, c.onScalars(*op, result, types, operands))
	}
	c.result(op, func(t *thread) value { return aggregate(t.all(lanes)...) })
}

// reduceLanes compiles llvm.intr.vector.reduce. One of floats has a first operand to start from.
func (c *compiler) reduceLanes(op *mlir.Op, operator string) {
	vector := op.Operands[len(op.Operands)-1]
	count, element := lanesOf(vector.Type)
	total := c.reg(op.Operands[0])
	step := mlir.Op{Name: "llvm." + operator, Properties: op.Properties, Location: op.Location}
	for i := range count {
		if i == 0 && len(op.Operands) == 1 {
			total = c.lane(c.reg(vector), 0)
			continue
		}
		total = c.onScalars(step, element, []mlir.Type{element, element}, []register{total, c.lane(c.reg(vector), i)})
	}
	c.setResults(op, total)
}

// recastLanes compiles a bitcast from or to a vector.
func (c *compiler) recastLanes(op *mlir.Op) {
	from := layoutOf(op.Operands[0].Type)
	to := layoutOf(op.Results[0].Type)
	operand := c.reg(op.Operands[0])
	source := from.innermost().format
	target := to.innermost().format
	c.result(op, func(t *thread) value {
		sources := []value{t.get(operand)}
		if from.isVector {
			sources = t.get(operand).lanes(from.count)
		}
		all := new(big.Int)
		for i, v := range sources {
			if !v.Poison && !source.isWide() {
				rejectNaN(source, v.Bits)
			}
			all.Or(all, new(big.Int).Lsh(v.unsigned(), uint(i*source.bits)))
		}
		targets := make([]value, max(1, to.count))
		for i := range targets {
			targets[i] = target.fromWide(new(big.Int).Rsh(all, uint(i*target.bits)))
			for _, v := range sources[i*target.bits/source.bits : ((i+1)*target.bits-1)/source.bits+1] {
				targets[i] = targets[i].dependingOn(v).dependingOn(v.upper())
			}
		}
		if to.isVector {
			return aggregate(targets...)
		}
		return targets[0]
	})
}

func recastsLanes(op *mlir.Op) bool {
	return op.Name == "llvm.bitcast" && strings.Contains(string(op.Operands[0].Type+op.Results[0].Type), "vector<")
}

func (v value) lanes(count int) []value {
	lanes := make([]value, count)
	for i := range lanes {
		lanes[i] = v.part(i)
	}
	return lanes
}

func (t *thread) laneIndex(index register, vector layout) int {
	if t.branchOn(index) >= uint64(vector.count) {
		unsupported("a vector's index is out of range")
	}
	return int(t.get(index).Bits)
}

func init() {
	define("llvm.extractelement", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		l := layoutOf(op.Operands[0].Type)
		c.result(op, func(t *thread) value { return t.get(r[0]).part(t.laneIndex(r[1], l)) })
	})
	define("llvm.insertelement", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		l := layoutOf(op.Operands[0].Type)
		c.result(op, func(t *thread) value {
			return inserted(t.get(r[0]), l, []int{t.laneIndex(r[2], l)}, t.get(r[1]))
		})
	})
	define("llvm.shufflevector", func(c *compiler, op *mlir.Op) {
		r := c.regs(op.Operands)
		count, _ := lanesOf(op.Operands[0].Type)
		mask := integers(op.Properties.Get("mask"))
		c.result(op, func(t *thread) value {
			lanes := make([]value, len(mask))
			for i, from := range mask {
				lanes[i] = poison
				if from >= 0 {
					lanes[i] = t.get(r[from/count]).part(from % count)
				}
			}
			return aggregate(lanes...)
		})
	})
	for name, operator := range map[string]string{
		"add": "add", "mul": "mul", "and": "and", "or": "or", "xor": "xor", "fadd": "fadd", "fmul": "fmul",
		"smax": "intr.smax", "smin": "intr.smin", "umax": "intr.umax", "umin": "intr.umin",
	} {
		define("llvm.intr.vector.reduce."+name, func(c *compiler, op *mlir.Op) { c.reduceLanes(op, operator) })
	}
}
