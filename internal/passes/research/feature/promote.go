package feature

// This file is mem2reg on the copy of the IR: it places phis at iterated dominance frontiers, pruned by liveness.

import (
	"cmp"
	"slices"

	"github.com/irsift/irsift/internal/llvm"
)

// A slot is an alloca that is only loaded and stored, and so could be a register.
type slot struct {
	address       *value
	loads, stores []*value
}

func (v *value) usesSlot() bool { return v.slot != nil || v.isAccess() && v.last().slot != nil }

func findSlots(f *function) (slots []*slot) {
	for _, v := range f.blocks[0].instructions {
		if v.opcode != llvm.Alloca || !allMatch(v.users, func(user *value) bool { return user.accesses(v) }) {
			continue
		}
		v.slot = &slot{address: v}
		for _, user := range v.users {
			if user.opcode == llvm.Load {
				v.slot.loads = append(v.slot.loads, user)
			} else {
				v.slot.stores = append(v.slot.stores, user)
			}
		}
		slots = append(slots, v.slot)
	}
	return slots
}

// accesses reports whether the instruction plainly loads or stores at the address, and does not let it escape.
func (v *value) accesses(address *value) bool {
	return v.isAccess() && !v.volatile && v.last() == address && (v.opcode == llvm.Load || v.operands[0] != address)
}

// phiBlocks returns the blocks where different stores to the slot meet, while it is live.
func (s *slot) phiBlocks(frontiers map[*block][]*block) (joins []*block) {
	var loadsFirst []*block // those that load the slot before they store to it
	var storeFrontiers []*block
	writes := map[*block]bool{}
	seen := map[*block]bool{}
	for _, access := range s.address.users { // within a block, in the order that they run
		b := access.block
		if access.opcode == llvm.Store {
			writes[b] = true
			storeFrontiers = append(storeFrontiers, frontiers[b]...)
		} else if !seen[b] {
			loadsFirst = append(loadsFirst, b)
		}
		seen[b] = true
	}
	live := closure(loadsFirst, func(b *block) []*block {
		return slices.DeleteFunc(slices.Clone(b.predecessors), func(from *block) bool { return writes[from] })
	})
	for b := range closure(storeFrontiers, func(b *block) []*block { return frontiers[b] }) {
		if live[b] {
			joins = append(joins, b)
		}
	}
	return joins
}

// forwardSlots changes the copy so that what a load from a slot gives comes straight
// from its store, or from a phi of several. The stores stay.
func forwardSlots(f *function) {
	type place struct {
		*block
		*slot
	}
	contents := map[place]*value{} // of a slot, as far as its block has been walked
	phis := map[*value]*slot{}
	frontiers := dominanceFrontiers(f)
	for _, s := range f.slots {
		if len(s.stores) < 2 {
			continue
		}
		for _, b := range s.phiBlocks(frontiers) {
			phi := &value{kind: llvm.InstructionValue, opcode: llvm.Phi, block: b, incoming: b.predecessors}
			b.instructions = slices.Insert(b.instructions, 0, phi)
			contents[place{block: b, slot: s}] = phi
			phis[phi] = s
		}
	}
	undefined := &value{kind: llvm.ConstantExprValue}
	content := func(b *block, s *slot) *value {
		for ; b != nil; b = b.dominator {
			if v := contents[place{block: b, slot: s}]; v != nil {
				return v
			}
		}
		return undefined
	}
	loaded := map[*value]*value{}
	for v := range f.instructions {
		if v.opcode == llvm.Load && v.usesSlot() {
			loaded[v] = content(v.block, v.last().slot)
		} else if v.opcode == llvm.Store && v.usesSlot() {
			contents[place{block: v.block, slot: v.last().slot}] = cmp.Or(loaded[v.operands[0]], v.operands[0])
		}
	}
	for phi, s := range phis {
		for _, from := range phi.incoming {
			phi.operands = append(phi.operands, content(from, s))
		}
	}
	for v := range f.instructions {
		for i, operand := range v.operands {
			v.operands[i] = cmp.Or(loaded[operand], operand)
		}
	}
	f.remove(func(v *value) bool { return loaded[v] != nil })
}

// dropSlots removes the allocas and the stores that forwardSlots leaves.
func dropSlots(f *function) {
	f.remove((*value).usesSlot)
	f.slots = nil
}

func (f *function) remove(unwanted func(*value) bool) {
	for _, b := range f.blocks {
		b.instructions = slices.DeleteFunc(b.instructions, unwanted)
	}
	f.rebuildUses()
}
