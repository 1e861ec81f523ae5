package feature

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

func (v *value) copiesMemory() bool {
	return v.callee() != nil && strings.HasPrefix(v.callee().name, "llvm.mem")
}

// memory has counts of allocas, and of the accesses that passes could remove.
type memory struct {
	Slots, SlotLoads, SlotStores float64
	LoadsOfSingleStores          float64
	SingleStoreSlots             float64
	InOneBlock                   float64 // slots and their accesses
	NeverLoaded                  float64
	SplittableUses               float64 // of other allocas, at constant offsets
	EscapingAllocas              float64
	VolatileAccesses             float64
	GlobalAccesses               float64
	Copies                       float64 // memcpy, memmove and memset
	OverwrittenStores            float64
}

func (c *memory) add(f *function) {
	for _, s := range f.slots {
		accesses := s.address.users
		size := float64(1 + len(accesses))
		if len(s.stores) == 1 {
			c.SingleStoreSlots++
			c.LoadsOfSingleStores += float64(len(s.loads))
		}
		c.Slots++
		c.SlotLoads += float64(len(s.loads))
		c.SlotStores += float64(len(s.stores))
		c.NeverLoaded += size * count(len(s.loads) == 0)
		inOneBlock := allMatch(accesses, func(v *value) bool { return v.block == accesses[0].block })
		c.InOneBlock += size * count(inOneBlock)
	}
	for _, b := range f.blocks {
		unread := map[*value]bool{}
		for _, v := range b.instructions {
			c.addInstruction(v, unread)
		}
	}
}

func (c *memory) addInstruction(v *value, unread map[*value]bool) {
	switch {
	case v.opcode == llvm.Alloca && v.slot == nil:
		uses, splittable := fixedUses(v)
		c.SplittableUses += count(splittable) * float64(uses)
		c.EscapingAllocas += count(!splittable)
	case v.isAccess():
		c.VolatileAccesses += count(v.volatile)
		c.GlobalAccesses += count(v.last().isConstant())
		c.OverwrittenStores += count(v.opcode == llvm.Store && unread[v.last()] && !v.volatile)
		unread[v.last()] = v.opcode == llvm.Store
	case v.isCall():
		c.Copies += count(v.copiesMemory())
		clear(unread)
	}
}

// fixedUses counts an address and the instructions that use it, if they all do at constant offsets.
func fixedUses(address *value) (uses int, fixed bool) {
	for _, user := range address.users {
		switch {
		case user.accesses(address) || user.copiesMemory():
			uses++
		case user.opcode == llvm.GEP && allMatch(user.operands[1:], (*value).isConstant):
			inner, fixed := fixedUses(user)
			uses += inner
			if !fixed {
				return 0, false
			}
		default:
			return 0, false
		}
	}
	return uses + 1, true
}
