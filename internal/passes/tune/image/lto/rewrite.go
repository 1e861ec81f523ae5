package lto

// This file has small rewrites of a function's optimised IR. Each keeps its meaning, and gives the code generator
// another chance: of two equal forms, one often needs a move or a wide encoding that the other does not.

import (
	"fmt"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

// A rewrite changes the IR at an instruction, and reports whether it could.
type rewrite func(b llvm.Builder, instruction llvm.Value) bool

var rewrites = map[string]rewrite{
	"commute":     commute,
	"reassociate": reassociate,
	"sink":        sink,
	"hoist":       hoist,
	"speculate":   speculate,
	"recompute":   recompute,
	"invert":      invert,
	"freeze":      freeze,
	"block":       moveBlock,
	"phi":         movePhi,
}

// RewriteKinds returns the first words of Function.Rewrites.
func RewriteKinds() []string { return slices.Sorted(maps.Keys(rewrites)) }

// RewriteAt returns an entry of Function.Rewrites. It applies to the first instruction that it can, from that place on.
// Places count round and round the function, so any number is one.
func RewriteAt(kind string, place int) string { return fmt.Sprint(kind, " ", place) }

func applyRewrites(b llvm.Builder, fn llvm.Value, entries []string) {
	for _, entry := range entries {
		var kind string
		var place uint
		if _, err := fmt.Sscan(entry, &kind, &place); err != nil || rewrites[kind] == nil {
			continue
		}
		instructions := fn.Instructions()
		start := place % uint(len(instructions))
		for _, instruction := range slices.Concat(instructions[start:], instructions[:start]) {
			if rewrites[kind](b, instruction) {
				break
			}
		}
	}
}

var (
	// commutative operations are associative too.
	commutative = []llvm.Opcode{llvm.Add, llvm.Mul, llvm.And, llvm.Or, llvm.Xor}
	// pure ones neither touch memory nor trap, and so may run anywhere that their operands are known.
	pure = append([]llvm.Opcode{
		llvm.Sub, llvm.Shl, llvm.LShr, llvm.AShr, llvm.GEP, llvm.Trunc, llvm.ZExt, llvm.SExt, llvm.ICmp, llvm.Select,
	}, commutative...)
)

func isPure(v llvm.Value) bool { return slices.Contains(pure, v.Opcode()) }

func isPlainLoad(v llvm.Value) bool {
	return v.Opcode() == llvm.Load && !v.IsVolatile() && !v.IsAtomic()
}

// isOrdinary is false of phis, landing pads and terminators, which have their places in a block.
func isOrdinary(v llvm.Value) bool {
	return isPure(v) || slices.Contains([]llvm.Opcode{llvm.Load, llvm.Store, llvm.Call}, v.Opcode()) && !v.IsMustTail()
}

// mayPass reports whether an instruction may change places with its neighbour, if neither uses the other.
func mayPass(moved, other llvm.Value) bool {
	if isPlainLoad(moved) {
		return isPure(other) || isPlainLoad(other)
	}
	return isPure(moved) && isOrdinary(other)
}

func uses(user, value llvm.Value) bool { return slices.Contains(user.Operands(), value) }

func commute(_ llvm.Builder, v llvm.Value) bool {
	isEquality := v.Opcode() == llvm.ICmp && (v.Predicate() == llvm.Equal || v.Predicate() == llvm.NotEqual)
	if !isEquality && !slices.Contains(commutative, v.Opcode()) || v.Operand(1).Kind() == llvm.ConstantIntValue {
		return false
	}
	first := v.Operand(0)
	v.SetOperand(0, v.Operand(1))
	v.SetOperand(1, first)
	return true
}

// reassociate makes (a + b) + c into (a + c) + b, without any promise that those do not overflow.
func reassociate(b llvm.Builder, v llvm.Value) bool {
	if !slices.Contains(commutative, v.Opcode()) {
		return false
	}
	for i, inner := range v.Operands() {
		if inner.Opcode() == v.Opcode() && len(inner.Users()) == 1 {
			first := b.Before(v).Binary(v.Opcode(), inner.Operand(0), v.Operand(1-i))
			v.ReplaceWith(b.Binary(v.Opcode(), first, inner.Operand(1)))
			v.Erase()
			inner.Erase()
			return true
		}
	}
	return false
}

// sink moves an instruction as far down its block as it may go.
func sink(b llvm.Builder, v llvm.Value) bool {
	next := v.Next()
	for next != 0 && mayPass(v, next) && !uses(next, v) {
		next = next.Next()
	}
	if next == v.Next() {
		return false
	}
	b.Before(next).Move(v)
	return true
}

// hoist moves one as far up.
func hoist(b llvm.Builder, v llvm.Value) bool {
	place := v
	for place.Previous() != 0 && mayPass(v, place.Previous()) && !uses(v, place.Previous()) {
		place = place.Previous()
	}
	if place == v {
		return false
	}
	b.Before(place).Move(v)
	return true
}

// speculate moves one to the only block that leads to its own.
func speculate(b llvm.Builder, v llvm.Value) bool {
	if !isPure(v) {
		return false
	}
	isLocal := func(operand llvm.Value) bool { return operand.Opcode() != 0 && operand.Block() == v.Block() }
	sources := v.Block().Predecessors()
	if len(sources) != 1 || sources[0].Terminator().Opcode() != llvm.Br || slices.ContainsFunc(v.Operands(), isLocal) {
		return false
	}
	b.Before(sources[0].Terminator()).Move(v)
	return true
}

// recompute gives an instruction its own copy of an operand from another block.
func recompute(b llvm.Builder, v llvm.Value) bool {
	if !isOrdinary(v) {
		return false
	}
	for i, operand := range v.Operands() {
		if isPure(operand) && operand.Block() != v.Block() {
			v.SetOperand(i, b.Before(v).Clone(operand, operand.Operands()))
			if len(operand.Users()) == 0 {
				operand.Erase()
			}
			return true
		}
	}
	return false
}

// invert has a branch or a select test the opposite.
func invert(b llvm.Builder, v llvm.Value) bool {
	if v.Opcode() != llvm.Select && (v.Opcode() != llvm.Br || v.Successors() != 2) {
		return false
	}
	test := v.Operand(0)
	if test.Opcode() != llvm.ICmp || len(test.Users()) != 1 {
		return false
	}
	v.SetOperand(0, b.Before(test).Compare(test.Predicate().Inverse(), test.Operand(0), test.Operand(1)))
	test.Erase()
	first := v.Operand(1)
	v.SetOperand(1, v.Operand(2))
	v.SetOperand(2, first)
	return true
}

// freeze keeps instruction selection from combining an instruction with its users.
func freeze(b llvm.Builder, v llvm.Value) bool {
	if !isPure(v) {
		return false
	}
	frozen := b.Before(v.Next()).Freeze(v)
	v.ReplaceWith(frozen)
	frozen.SetOperand(0, v)
	return true
}

// moveBlock puts a target of a terminator next after it.
func moveBlock(_ llvm.Builder, v llvm.Value) bool {
	if v.Next() != 0 {
		return false
	}
	for _, target := range v.Block().Targets() {
		if target != v.Block() && target != v.Block().Next() {
			target.MoveAfter(v.Block())
			return true
		}
	}
	return false
}

// movePhi makes a phi the first of its block, which gives the copies for them another order.
func movePhi(b llvm.Builder, v llvm.Value) bool {
	if v.Opcode() != llvm.Phi || v.Previous() == 0 {
		return false
	}
	b.Before(v.Block().Instructions()[0]).Move(v)
	return true
}
