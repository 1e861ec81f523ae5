package semantics

// This file has what Flang's runtime does with derived types, from the tables that describe them. It knows those of
// LLVM 22, for types without length parameters, finalisers or defined assignment.

// Offsets in a derivedtype of the module __fortran_type_info. Each is that of a descriptor.
const (
	lengthParametersOfType  = 184
	componentsOfType        = 232
	procedurePointersOfType = 296
	specialBindingsOfType   = 360
)

// Offsets in a component.
const (
	genreOfComponent          = 24
	categoryOfComponent       = 25
	kindOfComponent           = 26
	rankOfComponent           = 27
	offsetOfComponent         = 32
	lengthOfComponent         = 48
	typeOfComponent           = 56
	boundsOfComponent         = 160
	initialisationOfComponent = 248
	componentSize             = 256

	sizeOfType = 88
)

// The genres of a component.
const (
	dataComponent        = 1
	pointerComponent     = 2
	allocatableComponent = 3
)

// A component is one of a derived type. Its descriptor has no address, and bounds only if it is data.
type component struct {
	descriptor
	genre          uint64
	offset         uint64
	initialisation value
}

func (t *thread) componentsOf(derivedType value) (components []component) {
	if derivedType.Bits == 0 {
		return nil
	}
	table := t.descriptorAt(derivedType.plus(componentsOfType))
	isPlain := table.elementSize == componentSize
	for _, list := range []uint64{lengthParametersOfType, procedurePointersOfType, specialBindingsOfType} {
		isPlain = isPlain && t.field(derivedType, list, word.size) == 0
	}
	if !isPlain {
		unsupported("Flang's runtime is given a derived type with more than plain components")
	}
	for entry := range table.elements() {
		components = append(components, t.componentAt(entry))
	}
	return components
}

func (t *thread) componentAt(entry value) component {
	c := component{
		genre:          t.field(entry, genreOfComponent, 1),
		offset:         t.field(entry, offsetOfComponent, word.size),
		initialisation: number(t.field(entry, initialisationOfComponent, word.size)),
	}
	c.derivedType = number(t.field(entry, typeOfComponent, word.size))
	c.dimensions = make([]dimension, t.field(entry, rankOfComponent, 1))
	t.setElementType(&c, entry)
	switch c.genre {
	case dataComponent:
		const valueSize, numberOfValue = 16, 8
		bounds := number(t.field(entry, boundsOfComponent, word.size))
		for i := range c.dimensions {
			bound := func(which int) int64 {
				return int64(t.field(bounds, uint64((2*i+which)*valueSize+numberOfValue), word.size))
			}
			c.dimensions[i] = bounded(bound(0), bound(1)-bound(0)+1)
		}
		c.dimensions = c.packed()
	case pointerComponent:
		c.attribute = pointerAttribute
	case allocatableComponent:
		c.attribute = allocatableAttribute
	default:
		unsupported("Flang's runtime is given a component of the genre %d", c.genre)
	}
	return c
}

func (t *thread) setElementType(c *component, entry value) {
	const integer, floating, complexNumber, character, logical, derived = 0, 2, 3, 4, 5, 6
	const cfiStruct = 42
	kind := t.field(entry, kindOfComponent, 1)
	steps, isUsual := map[uint64]uint64{1: 0, 2: 1, 4: 2, 8: 3, 16: 4}[kind]
	c.elementSize = kind
	switch category := t.field(entry, categoryOfComponent, 1); {
	case category == derived && c.derivedType.Bits != 0:
		c.typeCode = cfiStruct
		c.elementSize = t.field(c.derivedType, sizeOfType, word.size)
	case category == integer && isUsual:
		c.typeCode = cfiInt8 + steps
	case category == logical && kind == 1:
		c.typeCode = cfiBool
	case category == logical && isUsual && kind <= 8:
		c.typeCode = cfiLeast8 + steps
	case category == floating && (kind == 4 || kind == 8):
		c.typeCode = cfiFloat + steps - 2
	case category == complexNumber && (kind == 4 || kind == 8):
		c.typeCode = cfiFloatComplex + steps - 2
		c.elementSize = 2 * kind
	case category == character && kind == 1:
		c.typeCode = cfiChar
		c.elementSize = t.field(entry, lengthOfComponent, word.size)
	default:
		unsupported("Flang's runtime is given a component of the category %d and the kind %d", category, kind)
	}
}

// in returns the descriptor of a data component of an object.
func (c component) in(object value) descriptor {
	c.base = object.plus(c.offset)
	return c.descriptor
}

// initialiseObject gives each element its type's default initialisation.
func (t *thread) initialiseObject(d descriptor) {
	for _, c := range t.componentsOf(d.derivedType) {
		for element := range d.elements() {
			t.initialiseComponent(c, element)
		}
	}
}

func (t *thread) initialiseComponent(c component, object value) {
	c.at = object.plus(c.offset)
	switch {
	case c.initialisation.Bits != 0 && c.genre == dataComponent:
		t.copyBytes(c.at, c.initialisation, c.count()*c.elementSize)
	case c.initialisation.Bits != 0:
		t.copyBytes(c.at, c.initialisation, c.size())
	case c.genre == dataComponent:
		t.initialiseObject(c.in(object))
	default:
		t.establish(c.descriptor)
	}
}

// allocatableComponents returns the offsets of the descriptors of allocatables within an element, at any depth.
func (t *thread) allocatableComponents(d descriptor) (offsets []uint64) {
	for _, c := range t.componentsOf(d.derivedType) {
		switch c.genre {
		case allocatableComponent:
			offsets = append(offsets, c.offset)
		case dataComponent:
			for _, inner := range t.allocatableComponents(c.descriptor) {
				for i := range c.count() {
					offsets = append(offsets, c.offset+i*c.elementSize+inner)
				}
			}
		}
	}
	return offsets
}

// eachAllocated visits those of an object's allocatable components that are, with the index of their element.
func (t *thread) eachAllocated(d descriptor, visit func(allocated descriptor, element, offset uint64)) {
	if d.base.Bits == 0 {
		return
	}
	for _, offset := range t.allocatableComponents(d) {
		for i := range d.count() {
			if at := d.element(i).plus(offset); t.field(at, baseField, word.size) != 0 {
				visit(t.descriptorAt(at), i, offset)
			}
		}
	}
}

func (t *thread) destroy(d descriptor) {
	t.eachAllocated(d, func(allocated descriptor, _, _ uint64) { t.release(allocated) })
}

// cloneAllocations allocates a private copy's components as the original's are.
func (t *thread) cloneAllocations(clone, original descriptor) {
	t.eachAllocated(original, func(allocated descriptor, element, offset uint64) {
		own := allocated
		own.at = clone.element(element).plus(offset)
		t.copyBytes(own.at, allocated.at, allocated.size())
		own = t.allocateElements(own)
		t.initialiseObject(own)
		t.cloneAllocations(own, allocated)
	})
}

// assignDerived copies an object, with copies of what its allocatable components hold.
func (t *thread) assignDerived(to, from value, size uint64, allocatables []uint64) {
	var old []descriptor
	for _, offset := range allocatables {
		if t.field(to, offset, word.size) != 0 {
			old = append(old, t.descriptorAt(to.plus(offset)))
		}
	}
	t.copyBytes(to, from, size)
	for _, offset := range allocatables {
		if t.field(to, offset, word.size) != 0 {
			source := t.descriptorAt(to.plus(offset))
			own := t.allocateElements(source)
			t.initialiseObject(own)
			t.assignElements(own, source)
		}
	}
	for _, d := range old {
		t.destroy(d)
		t.free(d.base)
	}
}
