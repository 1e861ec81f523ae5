package feature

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
		if v.opcode != llvm.Alloca || slices.ContainsFunc(v.users, func(user *value) bool { return !user.accesses(v) }) {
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

// accesses reports whether the instruction plainly loads or stores at the address, and lets it go nowhere.
func (v *value) accesses(address *value) bool {
	return v.isAccess() && !v.volatile && v.last() == address && (v.opcode == llvm.Load || v.operands[0] != address)
}

// joins returns the blocks where different stores to the slot meet, while it is live.
func (s *slot) joins(frontiers map[*block][]*block) (joins []*block) {
	var exposed, ends []*block
	writes := map[*block]bool{}
	seen := map[*block]bool{}
	for _, access := range s.address.users { // within a block, in the order that they run
		if b := access.block; access.opcode == llvm.Store {
			writes[b], ends = true, append(ends, frontiers[b]...)
		} else if !seen[b] {
			exposed = append(exposed, b)
		}
		seen[access.block] = true
	}
	live := closure(exposed, func(b *block) []*block {
		return slices.DeleteFunc(slices.Clone(b.predecessors), func(from *block) bool { return writes[from] })
	})
	for b := range closure(ends, func(b *block) []*block { return frontiers[b] }) {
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
	ends := frontiers(f)
	for _, s := range f.slots {
		if len(s.stores) < 2 {
			continue
		}
		for _, b := range s.joins(ends) {
			phi := &value{kind: llvm.InstructionValue, opcode: llvm.Phi, block: b, incoming: b.predecessors}
			b.instructions = slices.Insert(b.instructions, 0, phi)
			contents[place{b, s}] = phi
			phis[phi] = s
		}
	}
	undefined := &value{kind: llvm.ConstantExprValue}
	content := func(b *block, s *slot) *value {
		for ; b != nil; b = b.dominator {
			if v := contents[place{b, s}]; v != nil {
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
			contents[place{v.block, v.last().slot}] = cmp.Or(loaded[v.operands[0]], v.operands[0])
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

// dropSlots finishes what forwardSlots began.
func dropSlots(f *function) {
	f.remove((*value).usesSlot)
	f.slots = nil
}

func (f *function) remove(unwanted func(*value) bool) {
	for _, b := range f.blocks {
		b.instructions = slices.DeleteFunc(b.instructions, unwanted)
	}
	f.link()
}
