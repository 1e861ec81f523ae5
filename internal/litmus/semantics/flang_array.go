package semantics

import (
	"math/big"
	"slices"

	"github.com/irsift/irsift/internal/litmus/semantics/printing"
)

// This file models the allocation, association and assignment of Flang's runtime.

// The values of STAT=.
const (
	statNotAllocated = 11
	statAllocated    = 12
)

// rt starts the names of the runtime's functions.
const rt = "_FortranA"

func init() {
	defineAllocation()
	defineAssignment()
	defineInquiries()
}

func defineAllocation() {
	defineProcedure(rt+"AllocatableSetBounds "+rt+"PointerSetBounds", 4, func(t *thread, args []register) {
		d := t.descriptorOf(args[0])
		if d.base.Bits != 0 && d.attribute == allocatableAttribute {
			return // and the allocation fails
		}
		lower := int64(t.branchOn(args[2]))
		d.dimensions[t.dimensionOf(d, t.intOf(args[1]))] = bounded(lower, int64(t.branchOn(args[3]))-lower+1)
		t.update(d)
	})
	defineProcedure(rt+"AllocatableApplyMold "+rt+"PointerApplyMold", 3, func(t *thread, args []register) {
		d := t.descriptorOf(args[0])
		mold := t.descriptorOf(args[1])
		if d.derivedType != mold.derivedType {
			unsupported("an allocation takes a dynamic type from its mold")
		}
		if d.base.Bits == 0 || d.attribute == pointerAttribute {
			d.elementSize = mold.elementSize
			copy(d.dimensions, mold.dimensions)
			t.update(d)
		}
	})
	defineProcedure(rt+"AllocatableInitCharacterForAllocate", 3, func(t *thread, args []register) {
		if d := t.descriptorOf(args[0]); d.base.Bits == 0 {
			d.elementSize = uint64(max(0, int64(t.branchOn(args[1])))) * t.branchOn(args[2])
			t.update(d)
		}
	})
	defineFunction(rt+"AllocatableAllocate", 3, func(t *thread, args []register) value {
		return t.allocateObject(t.descriptorOf(args[0]), args[2])
	})
	defineFunction(rt+"PointerAllocate", 2, func(t *thread, args []register) value {
		return t.allocateObject(t.descriptorOf(args[0]), args[1])
	})
	const withSource = rt + "AllocatableAllocateSource " + rt + "PointerAllocateSource"
	defineFunction(withSource, 3, func(t *thread, args []register) value {
		stat := t.allocateObject(t.descriptorOf(args[0]), args[2])
		if stat.Bits == 0 {
			t.assignElements(t.descriptorOf(args[0]), t.descriptorOf(args[1]))
		}
		return stat
	})
	defineFunction(rt+"AllocatableDeallocate "+rt+"PointerDeallocate", 2, func(t *thread, args []register) value {
		d := t.descriptorOf(args[0])
		if d.base.Bits == 0 {
			return t.failure(statNotAllocated, args[1], "it deallocates what is not allocated")
		}
		t.release(d)
		return number(0)
	})
	defineProcedure(rt+"Initialize", 1, func(t *thread, args []register) {
		t.initialiseObject(t.descriptorOf(args[0]))
	})
	defineProcedure(rt+"InitializeClone", 2, func(t *thread, args []register) {
		t.cloneAllocations(t.descriptorOf(args[0]), t.descriptorOf(args[1]))
	})
	defineProcedure(rt+"Destroy "+rt+"DestroyWithoutFinalization", 1, func(t *thread, args []register) {
		t.destroy(t.descriptorOf(args[0]))
	})
}

func defineAssignment() {
	defineProcedure(rt+"Assign "+rt+"AssignTemporary", 2, func(t *thread, args []register) {
		t.assignObject(t.descriptorOf(args[0]), t.descriptorOf(args[1]))
	})
	defineProcedure(rt+"AssignExplicitLengthCharacter", 2, func(t *thread, args []register) {
		to := t.descriptorOf(args[0])
		t.assignWithLength(to, t.descriptorOf(args[1]), to.elementSize)
	})
	defineProcedure(rt+"CopyInAssign", 2, func(t *thread, args []register) {
		variable := t.descriptorOf(args[1])
		temporary := variable
		temporary.at = t.get(args[0])
		temporary.attribute = allocatableAttribute
		t.establish(temporary)
		t.copyElements(t.allocateElements(temporary), variable)
	})
	defineProcedure(rt+"CopyOutAssign", 2, func(t *thread, args []register) {
		temporary := t.descriptorOf(args[1])
		if t.branchOn(args[0]) != 0 {
			t.copyElements(t.descriptorOf(args[0]), temporary)
		}
		t.free(temporary.base)
	})
	defineProcedure(rt+"ShallowCopyDirect", 2, func(t *thread, args []register) {
		t.copyElements(t.descriptorOf(args[0]), t.descriptorOf(args[1]))
	})
}

func defineInquiries() {
	defineFunction(rt+"PointerIsAssociatedWith", 2, func(t *thread, args []register) value {
		pointer := t.descriptorOf(args[0])
		if t.branchOn(args[1]) == 0 {
			return boolean(pointer.base.Bits != 0)
		}
		target := t.descriptorOf(args[1])
		isSame := func(a, b dimension) bool { return a.extent == b.extent && (a.extent == 1 || a.stride == b.stride) }
		hasStorage := target.base.Bits != 0 && target.elementSize > 0 && target.count() > 0
		hasSameElements := slices.EqualFunc(pointer.dimensions, target.dimensions, isSame)
		return boolean(hasStorage && pointer.base == target.base && hasSameElements)
	})
	defineFunction(rt+"IsContiguous", 1, func(t *thread, args []register) value {
		d := t.descriptorOf(args[0])
		isPacked := func(a, b dimension) bool { return a.extent == 1 || a.stride == b.stride }
		return boolean(d.count() == 0 || slices.EqualFunc(d.dimensions, d.packed(), isPacked))
	})
	defineFunction(rt+"Size", 1, func(t *thread, args []register) value {
		return number(t.descriptorOf(args[0]).count())
	})
	for name, bound := range map[string]func(dimension) int64{
		"Lbound": func(d dimension) int64 { return d.lower },
		"Ubound": func(d dimension) int64 { return d.lower + d.extent - 1 },
		"Shape":  func(d dimension) int64 { return d.extent },
	} {
		defineProcedure(rt+name, 3, func(t *thread, args []register) {
			kind := min(t.branchOn(args[2]), 2*word.size)
			l := scalar(int(8*kind), false)
			for i, d := range t.descriptorOf(args[1]).dimensions {
				answer := big.NewInt(bound(bounded(d.lower, d.extent)))
				t.writeAs(t.get(args[0]).plus(uint64(i)*kind), &l, l.fromWide(answer))
			}
		})
	}
	defineRoutine(rt+"ReportFatalUserError", 0, func(*compiler, libraryCall) {
		undefined("Flang's runtime reports an error of the program")
	})
}

// bounded returns a dimension as Fortran reports it: an empty one starts at one.
func bounded(lower, extent int64) dimension {
	if extent <= 0 {
		return dimension{lower: 1}
	}
	return dimension{lower: lower, extent: extent}
}

func (t *thread) dimensionOf(d descriptor, index int) int {
	if index < 0 || index >= len(d.dimensions) {
		undefined("an array of rank %d has no dimension %d", len(d.dimensions), index+1)
	}
	return index
}

// failure returns a STAT= value. Without that specifier, the program is in error.
func (t *thread) failure(stat uint64, hasStat register, reason string) value {
	if t.branchOn(hasStat) == 0 {
		undefined("%s", reason)
	}
	return number(stat)
}

// allocateElements gives a descriptor new memory for its bounds.
func (t *thread) allocateElements(d descriptor) descriptor {
	d.dimensions = d.packed()
	d.base = t.allocate(d.count()*min(d.elementSize, 1<<offsetBits), d.elementSize)
	t.update(d)
	return d
}

func (t *thread) allocateObject(d descriptor, hasStat register) (stat value) {
	if d.base.Bits != 0 && d.attribute == allocatableAttribute {
		return t.failure(statAllocated, hasStat, "it allocates what is already allocated")
	}
	t.initialiseObject(t.allocateElements(d))
	return number(0)
}

func (t *thread) release(d descriptor) {
	t.destroy(d)
	t.free(d.base)
	t.write(d.at.plus(baseField), word.size, value{})
}

func haveSameShape(a, b descriptor) bool {
	return slices.EqualFunc(a.dimensions, b.dimensions, func(x, y dimension) bool { return x.extent == y.extent })
}

func (t *thread) assignObject(to, from descriptor) { t.assignWithLength(to, from, from.elementSize) }

// assignWithLength allocates an allocatable anew, with elements of that size, unless it has those and the right shape.
func (t *thread) assignWithLength(to, from descriptor, elementSize uint64) {
	if from.base.Bits == 0 && from.count() > 0 {
		undefined("it assigns what is not allocated")
	}
	isScalar := len(from.dimensions) == 0
	fits := to.base.Bits != 0 && to.elementSize == elementSize && (isScalar || haveSameShape(to, from))
	if to.attribute != allocatableAttribute || fits {
		t.assignElements(to, from)
		return
	}
	old := to
	if !isScalar {
		to.dimensions = from.dimensions
	} else if to.base.Bits == 0 && len(to.dimensions) > 0 {
		undefined("it assigns a scalar to an array that is not allocated")
	}
	to.elementSize = elementSize
	to = t.allocateElements(to)
	t.initialiseObject(to)
	t.assignElements(to, from)
	t.destroy(old)
	t.free(old.base)
}

// assignElements is an intrinsic assignment to what is allocated.
func (t *thread) assignElements(to, from descriptor) {
	isItself := to.base == from.base && slices.Equal(to.dimensions, from.dimensions)
	switch {
	case to.derivedType != from.derivedType || to.typeCode != from.typeCode:
		unsupported("an assignment by Flang's runtime changes a type")
	case len(from.dimensions) > 0 && to.count() != from.count():
		undefined("it assigns an array of %d elements to one of %d", from.count(), to.count())
	case to.count() == 0 || isItself && to.elementSize == from.elementSize:
		return
	}
	if t.objectAt(to.base) == t.objectAt(from.base) {
		from = t.temporaryOf(from)
		defer t.fill(from.base, from.count()*from.elementSize, undef)
	}
	components := t.allocatableComponents(to)
	if len(components) == 0 {
		t.copyElements(to, from)
		return
	}
	for i := range to.count() {
		t.assignDerived(to.element(i), from.element(i), to.elementSize, components)
	}
}

// temporaryOf returns a shallow copy.
func (t *thread) temporaryOf(d descriptor) descriptor {
	temporary := d
	temporary.dimensions = d.packed()
	temporary.base = t.allocate(d.count()*d.elementSize, d.elementSize)
	t.copyElements(temporary, d)
	return temporary
}

// copyElements copies bytes. It cuts strings, or pads them with blanks.
func (t *thread) copyElements(to, from descriptor) {
	common := min(to.elementSize, from.elementSize)
	if to.elementSize != from.elementSize {
		if category, _ := to.elementType(); category != printing.Character {
			unsupported("an assignment by Flang's runtime changes the size of an element")
		}
	}
	for i := range to.count() {
		t.copyBytes(to.element(i), from.element(i), common)
		t.fill(to.element(i).plus(common), to.elementSize-common, number(' '))
	}
}
