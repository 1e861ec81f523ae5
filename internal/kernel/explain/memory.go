package explain

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
)

// This file names the memory that a fault is about, as the source does.

// An object is a buffer, a variable or a local.
type object struct {
	name        string
	space       string
	elementSize int64 // zero unless it is an array
	start       int64 // the offset at which the kernel's pointer to it points
	isNested    bool  // an array of arrays
}

// object returns the object that the fault is about, if its address is in one.
func (f Problem) object() (o object, exists bool) {
	id := int(f.Fault.Object)
	if id >= abi.FirstLocal && f.Fault.Detail != 0 {
		return object{name: f.Kernel.Site(f.Fault.Detail).What, space: "local"}, true
	}
	if id > 0 && id <= len(f.Kernel.Variables) {
		v := f.Kernel.Variables[id-1]
		o = object{name: v.Name, space: v.Space.String()}
		if v.Type != nil && v.Type.Kind == abi.Array {
			o.elementSize = int64(v.Type.Elem.Size)
			o.isNested = strings.HasSuffix(v.Type.Name, "[][]")
		}
		return o, true
	}
	if b := f.Buffer; b != nil {
		return object{name: b.Name, space: b.Space, elementSize: b.ElementSize, start: b.Start}, true
	}
	return o, false
}

// elements converts bytes into elements, if they make a whole number of those.
func (o object) elements(bytes int64) (n int64, isWhole bool) {
	if o.elementSize == 0 || bytes%o.elementSize != 0 {
		return 0, false
	}
	return bytes / o.elementSize, true
}

func (f Problem) objectName() string {
	o, _ := f.object()
	return o.name
}

// address names the fault's byte: "in[32]", or "byte 6 of s".
func (f Problem) address() string {
	o, exists := f.object()
	offset := f.Fault.Offset - o.start
	index, isElement := o.elements(offset)
	isAllOfIt := offset == 0 && uint64(f.site().Size) == f.Fault.ObjectSize
	switch {
	case !exists && f.Fault.Object == 0:
		return fmt.Sprintf("address %#x", uint64(f.Fault.Offset)+abi.PointerTo(0))
	case !exists:
		return "a wild address"
	case o.elementSize == 0 && isAllOfIt:
		return o.name
	case isElement && o.isNested:
		return fmt.Sprintf("element %d of %s", index, o.name)
	case isElement:
		return fmt.Sprintf("%s[%d]", o.name, index)
	default:
		return fmt.Sprintf("byte %d of %s", offset, o.name)
	}
}

// leastHostAddress is below where Linux puts a program, and above most offsets from a null pointer.
const leastHostAddress = 1 << 40

// whyOutOfBounds ends the title of an out-of-bounds access.
func (f Problem) whyOutOfBounds() string {
	o, exists := f.object()
	size := int64(f.Fault.ObjectSize) - o.start
	length, isArray := o.elements(size)
	isInside := f.Fault.Offset >= 0 && f.Fault.Offset < size
	bytes := prose.Plural(int(size), "byte")
	switch {
	case f.isUseAfterFree():
		return "which was freed at " + f.Buffer.FreedAt
	case !exists && f.Fault.Object == 0 && uint64(f.Fault.Offset)+abi.PointerTo(0) >= leastHostAddress:
		return "in no buffer; the pointer is to the host's own memory, or was never valid"
	case !exists:
		return "in no buffer; the pointer is null, or was never valid"
	case o.space == "constant" && isInside && f.site().What != "read":
		return "in constant memory"
	case isArray:
		elements := prose.Plural(int(length), "element")
		return fmt.Sprintf("but %s has %s (%s of %s memory)", o.name, elements, bytes, o.space)
	default:
		return fmt.Sprintf("but %s has %s of %s memory", o.name, bytes, o.space)
	}
}
