package semantics

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the objects that pointers refer to, and checks each access against its object.

// A pointer is an object's number above an offset, so it survives being made an integer.
const offsetBits = 32

// An object is an allocation, a global variable or a function.
type object struct {
	name     string
	size     uint64
	element  uint64 // the size of one, if that is known
	zeroed   bool   // beyond its contents; otherwise it is uninitialised
	contents []byte // that it starts with
	code     *function
	global   *mlir.Op // that defines it, if any

	isConstant bool
	mayBeFreed bool // in some execution
	isOnHeap   bool
	isExposed  bool // its address has been made an integer
	// pending is set for a global until its first access, which reads its initial value. It stays set if that fails.
	pending bool
}

// An origin identifies an object or a thread, whatever the order in which threads have run.
type origin struct {
	symbol        string
	maker, serial int
	size          uint64
	line          int
	storage       storage
}

// A storage is a way in which an object comes to be.
type storage uint8

const (
	uninitialised storage = iota
	zeroed
	onStack
)

// A heap numbers objects and threads, once for all executions.
type heap struct {
	objects   []*object
	pointers  map[origin]uint64
	threadIDs map[origin]int
	sites     map[int]*checker.Site // by their lines
}

func newHeap() heap {
	return heap{
		objects:   []*object{{name: "a null pointer"}},
		pointers:  map[origin]uint64{},
		threadIDs: map[origin]int{},
		sites:     map[int]*checker.Site{},
	}
}

// pointerTo returns the pointer to the object of that origin, which it creates the first time.
func (h *heap) pointerTo(from origin, create func() object) value {
	if h.pointers[from] == 0 {
		made := create()
		if made.size >= 1<<(offsetBits-1) {
			unsupported("%s has more than 2 GiB", made.name)
		}
		h.pointers[from] = uint64(len(h.objects)) << offsetBits
		h.objects = append(h.objects, &made)
	}
	return number(h.pointers[from])
}

func (h *heap) threadID(from origin) int {
	if h.threadIDs[from] == 0 {
		h.threadIDs[from] = len(h.threadIDs) + 1
	}
	return h.threadIDs[from]
}

// site leaves the object out, since the checker asks NameOf for that.
func (h *heap) site(line int, _ *object) *checker.Site {
	if h.sites[line] == nil {
		h.sites[line] = &checker.Site{Line: line}
	}
	return h.sites[line]
}

func (t *thread) NameOf(address uint64) string {
	o := t.module.objects[address>>offsetBits]
	if isArray := o.element > 0 && o.size > o.element; isArray {
		return fmt.Sprintf("%s[%d]", o.name, uint64(uint32(address))/o.element)
	}
	return o.name
}

func (t *thread) Initial(address uint64) (bits, undef uint64) {
	o := t.module.objects[address>>offsetBits]
	if o.pending { // only a lock is used without a check
		catch(func() { t.module.initialise(o) })
	}
	if !o.zeroed {
		return 0, ^uint64(0)
	}
	var bytes [8]byte
	copy(bytes[:], o.contents[min(len(o.contents), int(uint32(address))):])
	return binary.LittleEndian.Uint64(bytes[:]), 0
}

// allocate returns a pointer to new memory, which is uninitialised.
func (t *thread) allocate(size, element uint64) value {
	return t.allocateAs(uninitialised, size, element)
}

func (t *thread) allocateAs(kind storage, size, element uint64) value {
	t.created++
	return t.objectFrom(origin{maker: t.id, serial: t.created, size: size, line: t.line(), storage: kind}, element)
}

func (t *thread) objectFrom(from origin, element uint64) value {
	return t.module.pointerTo(from, func() object {
		const cost = 100 // in operations, which also limits how many there can be
		t.work += cost
		name := fmt.Sprint("allocation ", from.serial)
		if from.storage == onStack {
			name = fmt.Sprint("local variable ", from.serial)
		}
		if t.id > 0 {
			name = "a thread's " + name
		}
		if t.module.Names != nil {
			name = cmp.Or(t.module.Names(from.line), name)
		}
		return object{
			name:     name,
			size:     from.size,
			element:  element,
			zeroed:   from.storage == zeroed,
			isOnHeap: from.storage != onStack,
		}
	})
}

func (t *thread) objectAt(pointer value) *object {
	t.control.Plain |= pointer.Deps.Plain
	if pointer.Poison {
		undefined("an address is uninitialised, freed or poison")
	}
	// Rounding to the nearest finds the object that a negative offset strays from.
	id := (pointer.Bits + 1<<(offsetBits-1)) >> offsetBits
	if id >= uint64(len(t.module.objects)) {
		undefined("an address is in no allocation")
	}
	return t.module.objects[id]
}

func (t *thread) functionAt(pointer register) *function { return t.codeAt(t.get(pointer)) }

func (t *thread) codeAt(pointer value) *function {
	code := t.objectAt(pointer).code
	if code == nil {
		unsupported("it calls a function that the program does not define")
	}
	return code
}

// check stops at an access that is not within a live object, and returns its address.
func (t *thread) check(kind checker.Kind, pointer value, size uint64) uint64 {
	o := t.objectAt(pointer)
	if o.pending {
		t.module.initialise(o)
	}
	offset := pointer.Bits % (1 << offsetBits)
	switch {
	case offset > o.size || size > o.size-offset:
		undefined("an access of %d bytes at byte %d is outside %s, which has %d", size, int32(offset), o.name, o.size)
	case kind == checker.Read: // which gives poison after a free, since a compiler may speculate it
	case o.mayBeFreed && slices.Contains(t.freed, o):
		undefined("%s is written or freed after it was freed", o.name)
	case o.isConstant:
		undefined("%s is written, but is a constant", o.name)
	}
	return pointer.Bits
}

// access returns an action on memory.
func (t *thread) access(kind checker.Kind, order checker.Order, pointer value, size uint64) checker.Action {
	t.check(kind, pointer, size)
	return checker.Action{Kind: kind, Order: order, Address: pointer.Value, Size: size}
}
