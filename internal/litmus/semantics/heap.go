package semantics

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file has the objects that pointers refer to, and checks each access against its object.

// A pointer is an object's number above an offset, so it survives being made an integer.
const offsetBits = 32

// An object is an allocation, a global variable or a function.
type object struct {
	name    string
	size    uint64
	element uint64   // the size of one, if that is known
	initial []uint64 // the elements; one stands for all, and none for poison
	unknown bool     // it has an initial value that the checker cannot read
	code    *function
	global  *mlir.Op // that defines it, if any
}

// An origin identifies an object or a thread, whatever the order in which threads have run.
type origin struct {
	symbol        string
	maker, serial int
	size          uint64
	line          int
	zeroed        bool
}

// A heap numbers objects and threads, once for all executions.
type heap struct {
	objects   []*object
	pointers  map[origin]uint64
	threadIDs map[origin]int
	sites     map[place]*checker.Site
}

// A place is the key of a checker.Site.
type place struct {
	line   int
	object *object
	index  uint64
}

func newHeap() heap {
	return heap{
		objects:   []*object{{name: "a null pointer"}},
		pointers:  map[origin]uint64{},
		threadIDs: map[origin]int{},
		sites:     map[place]*checker.Site{},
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

func (h *heap) site(line int, of *object) *checker.Site {
	return h.siteAt(place{line: line, object: of})
}

func (h *heap) siteAt(p place) *checker.Site {
	if h.sites[p] == nil {
		site := &checker.Site{Line: p.line}
		if o := p.object; o != nil {
			site.Cell = o.name
			if isArray := o.element > 0 && o.size > o.element; isArray {
				site.Cell = fmt.Sprintf("%s[%d]", o.name, p.index)
			}
		}
		h.sites[p] = site
	}
	return h.sites[p]
}

// allocate returns a pointer to new memory.
func (t *thread) allocate(size, element uint64, initial ...uint64) value {
	t.created++
	from := origin{maker: t.id, serial: t.created, size: size, line: t.line(), zeroed: initial != nil}
	return t.module.pointerTo(from, func() object {
		name := fmt.Sprint("allocation ", t.created)
		if t.id > 0 {
			name = "a thread's " + name
		}
		if t.module.Names != nil {
			name = cmp.Or(t.module.Names(t.line()), name)
		}
		return object{name: name, size: size, element: element, initial: initial}
	})
}

// global returns the pointer to a variable or a function.
func (m *Module) global(name string) value {
	return m.pointerTo(origin{symbol: name}, func() object {
		o := object{name: "@" + name, code: m.functions[name]}
		op := m.symbols[name]
		if op != nil && strings.HasSuffix(op.Name, ".global") {
			o.global = op
			o.unknown = catch(func() { o.initialise(op) }) != nil
		}
		return o
	})
}

// initialise gives a global variable its size and its initial value.
func (o *object) initialise(global *mlir.Op) {
	var element layout
	if global.Name == "memref.global" {
		var dimensions []int
		dimensions, element = shapeOf(mlir.Type(global.Properties.Get("type")))
		o.size = element.size
		for _, count := range dimensions {
			o.size *= uint64(count)
		}
	} else {
		whole := layoutOf(mlir.Type(global.Properties.Get("global_type")))
		o.size = whole.size
		element = whole.innermost()
	}
	o.element = element.size
	start := soleInitialiser(global)
	given := global.Properties.Get("value") + global.Properties.Get("initial_value")
	switch {
	case strings.HasPrefix(given, `dense<"0x`): // as MLIR prints more than 100 elements
		bytes, _ := hex.DecodeString(strings.Split(given, `"`)[1][len("0x"):])
		if uint64(element.bits) != 8*element.size {
			unsupported("packed elements are not supported")
		}
		for item := range slices.Chunk(bytes, int(element.size)) {
			padded := slices.Concat(item, make([]byte, word.size))
			o.initial = append(o.initial, binary.LittleEndian.Uint64(padded))
		}
	case strings.HasPrefix(given, "dense<"):
		for _, item := range elements(given) {
			o.initial = append(o.initial, literal(item, element))
		}
	case given == "#llvm.zero" || start == "llvm.mlir.zero":
		o.initial = []uint64{0}
	case start == "llvm.mlir.undef" || start == "llvm.mlir.poison":
	case !global.Properties.Has("initial_value") || given != "": // or else it is uninitialised
		o.initial = []uint64{literal(given, element)}
	}
}

// soleInitialiser returns the name of the operation that makes a global's value, if there is only one.
func soleInitialiser(global *mlir.Op) string {
	if ops := slices.Collect(global.All()); len(ops) == 3 { // the global, that operation, and llvm.return
		return ops[1].Name
	}
	return ""
}

func (t *thread) objectAt(pointer value) *object {
	t.control = t.control.With(checker.Deps{Plain: pointer.Deps.Plain})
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

func (t *thread) functionAt(pointer register) *function {
	code := t.objectAt(t.get(pointer)).code
	if code == nil {
		unsupported("it calls a function that the program does not define")
	}
	return code
}

// access returns an action on memory, with what the cell holds before any write.
func (t *thread) access(kind checker.Kind, order checker.Order, pointer value, size uint64) checker.Action {
	o := t.objectAt(pointer)
	offset := pointer.Bits % (1 << offsetBits)
	if offset > o.size || size > o.size-offset {
		undefined("an access of %d bytes at byte %d is outside %s, which has %d", size, int32(offset), o.name, o.size)
	}
	// A read gives poison instead, since a compiler may speculate it.
	if kind != checker.Read && slices.Contains(t.freed, o) {
		undefined("%s is written or freed after it was freed", o.name)
	}
	index := offset / max(1, o.element)
	site := t.module.siteAt(place{line: t.line(), object: o, index: index})
	a := checker.Action{Kind: kind, Order: order, Address: pointer.Value, Size: size, Site: site}
	if order == piecewise {
		a.Order = checker.Plain
		a.Piecewise = true
	}
	switch {
	case kind != checker.Read && kind != checker.Update:
	case o.unknown:
		unsupported("the initial value of %s is not supported", o.name)
	case len(o.initial) == 0:
		a.Value.Poison = true
	case size == o.element && offset%size == 0:
		a.Value.Bits = o.initial[index%uint64(len(o.initial))]
	case slices.Max(o.initial) > 0:
		unsupported("%s is read in pieces of another size than its elements'", o.name)
	}
	return a
}
