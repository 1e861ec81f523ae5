package instrument

// A matrix instruction puts its operands in the warp's registers, calls the hook irsift_matrix with a constant that
// describes it, and takes its results from there. matrix.h has that constant's struct.

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
)

const registerBits = 32

// A fragment is a matrix in registers. One with no layout is in shared memory.
type fragment struct {
	ptx.Layout
	element valueType
	first   int // of the warp's registers
}

// operands returns how many registers of PTX it takes, in each lane.
func (f fragment) operands() int {
	return f.Elements * f.element.bits / max(registerBits, f.element.bits)
}

// registers counts those of a double twice.
func (f fragment) registers() int { return f.Elements * f.element.bits / registerBits }

// places returns Fragment.places and Fragment.bits. If the elements are only moved, whole registers are where they can.
func (f fragment) places(onlyMoves bool) (places []int, bits int) {
	placeOf := func(lane, element int) int {
		row, column := f.At(lane, element)
		return row*f.Columns + column
	}
	bits = f.element.bits
	inRegister := max(1, registerBits/bits)
	movesRegisters := onlyMoves && (inRegister == 1 || placeOf(0, 1) == 1)
	if bits > registerBits || movesRegisters {
		for register := range f.registers() {
			for lane := range device.WarpSize {
				start := register * registerBits
				places = append(places, (placeOf(lane, start/bits)*bits+start%bits)/registerBits)
			}
		}
		return places, registerBits
	}
	for element := range f.Elements {
		for lane := range device.WarpSize {
			places = append(places, placeOf(lane, element))
		}
	}
	return places, bits
}

// A matrixOperation is the struct of that name.
type matrixOperation struct {
	kind              device.MatrixKind
	flags             device.MatrixFlags
	m, n, k, products int
	a, b, c, d        fragment
}

func (p *pass) fragmentConstant(f fragment, onlyMoves bool) llvm.Value {
	table := p.Pointer().Zero()
	bits := f.element.bits
	if f.At != nil {
		var places []int
		places, bits = f.places(onlyMoves)
		key := fmt.Sprint(places)
		if p.placeTables[key] == 0 {
			items := make([]llvm.Value, len(places))
			for i, place := range places {
				items[i] = p.Int(16).Const(uint64(place))
			}
			p.placeTables[key] = p.module.AddConstant("", p.Int(16).ConstArray(items))
		}
		table = p.placeTables[key]
	}
	return p.Struct(table, p.word(int(f.element.code)), p.word(bits), p.word(f.first), p.word(f.registers()))
}

// put passes a value in so many registers.
func (p *pass) put(first, count int, value llvm.Value) {
	for i := range count {
		p.hook("put", p.Void(), p.word(first+i), p.low(value))
		value = p.high(value)
	}
}

// callMatrix takes the operands of the fragments a, b and c, one after another.
func (p *pass) callMatrix(in instruction, o matrixOperation, operands []llvm.Value) (results []llvm.Value, ok bool) {
	if len(operands) != o.a.operands()+o.b.operands()+o.c.operands() {
		return nil, false
	}
	next := device.FirstFragmentRegister
	for _, f := range []*fragment{&o.a, &o.b, &o.c} {
		f.first = next
		for range f.operands() {
			width := f.registers() / f.operands()
			p.put(next, width, operands[0])
			operands = operands[1:]
			next += width
		}
	}
	o.d.first = device.FirstFragmentRegister
	isTransfer := o.kind == device.MatrixLoad || o.kind == device.MatrixStore
	name, size := in.name(), 0
	if in.kind == ptx.TransferTile {
		name += " " + in.opcode[1]
	}
	if isTransfer {
		size = o.n
		p.granule = min(p.granule, uint64(size))
	}
	fields := []llvm.Value{
		p.word(int(o.kind)), p.word(int(o.flags)), p.word(p.sizedSite(in.at, name, size)),
		p.word(o.m), p.word(o.n), p.word(o.k), p.word(max(1, o.products)),
	}
	for _, f := range []fragment{o.a, o.b, o.c, o.d} {
		fields = append(fields, p.fragmentConstant(f, isTransfer))
	}
	p.hook("matrix", p.Void(), p.module.AddConstant("", p.Struct(fields...)))
	take := func(i int) llvm.Value { return p.bits(p.hook("take", p.i32, p.word(o.d.first+i))) }
	for i := range o.d.operands() {
		if o.d.element.bits > registerBits {
			results = append(results, p.join(take(2*i), take(2*i+1)))
		} else {
			results = append(results, take(i))
		}
	}
	return results, true
}

var shapePattern = lazy.Regexp(`^m(\d+)n(\d+)(?:k(\d+))?$`)

func (o opcode) shape() (m, n, k int) {
	match := shapePattern().FindStringSubmatch(o[slices.IndexFunc(o, shapePattern().MatchString)])
	m, _ = strconv.Atoi(match[1])
	n, _ = strconv.Atoi(match[2])
	k, _ = strconv.Atoi(match[3])
	return m, n, k
}

// rowMajors says for each of its layouts whether that is row.
func (o opcode) rowMajors() (areRows []bool) {
	for _, part := range o {
		if part == "row" || part == "col" {
			areRows = append(areRows, part == "row")
		}
	}
	return areRows
}

// factor returns the fragment of a or b. wmma gives one of halves 16 elements, whatever its shape.
func (o opcode) factor(layout ptx.Layout, t valueType) fragment {
	if o.is("wmma") && t.code == device.F16 {
		layout = layout.Repeated(16)
	}
	return fragment{Layout: layout, element: t}
}

func (o opcode) matrixFlags() (flags device.MatrixFlags) {
	if o.has("satfinite") {
		flags |= device.MatrixSaturates
	}
	if o.has("xor") {
		flags |= device.MatrixXors
	}
	return flags
}

func (p *pass) emitMultiply(in instruction) ([]llvm.Value, bool) {
	m, n, k := in.shape()
	types := in.types()
	if len(types) == 2 { // as for a wmma of halves
		half, _ := lookUpType("f16")
		types = []valueType{types[0], half, half, types[1]}
	}
	o := matrixOperation{kind: device.MatrixMultiply, flags: in.matrixFlags(), m: m, n: n, k: k}
	o.d = fragment{Layout: ptx.LayoutOfC(m, n), element: types[0]}
	o.c = fragment{Layout: o.d.Layout, element: types[3]}
	if k == 4 && types[1].code == device.F16 {
		o.products = ptx.VoltaProducts
		a, b := ptx.VoltaLayouts(in.rowMajors()[0], in.rowMajors()[1])
		o.a, o.b = in.factor(a, types[1]), in.factor(b, types[2])
		o.c.Layout, o.d.Layout = ptx.VoltaLayoutOfC(types[3].bits), ptx.VoltaLayoutOfC(types[0].bits)
	} else {
		o.a = in.factor(ptx.LayoutOfA(m, k, types[1].bits), types[1])
		o.b = in.factor(ptx.LayoutOfB(k, n, types[2].bits), types[2])
	}
	return p.callMatrix(in, o, in.sources)
}

// transfer returns the load or the store of a fragment, whose layout is as in memory.
func transfer(f fragment, stores bool) matrixOperation {
	o := matrixOperation{kind: device.MatrixLoad, m: f.Rows, n: f.Columns * f.element.bits / 8, d: f}
	if stores {
		o.kind = device.MatrixStore
		o.a, o.d = f, fragment{}
	}
	return o
}

// emitTransferTile translates wmma.load and wmma.store. The sources are an address, any registers, and any stride.
func (p *pass) emitTransferTile(in instruction) ([]llvm.Value, bool) {
	m, n, k := in.shape()
	t := in.types()[0]
	f := fragment{Layout: ptx.LayoutOfC(m, n), element: t}
	if in.has("a") {
		f = in.factor(ptx.LayoutOfA(m, k, t.bits), t)
	} else if in.has("b") {
		f = in.factor(ptx.LayoutOfB(k, n, t.bits), t)
	}
	if !in.rowMajors()[0] {
		f.Layout = f.Transposed()
	}
	o := transfer(f, in.has("store"))
	if len(in.sources) == 0 {
		return nil, false
	}
	operands := in.sources[1:]
	stride := p.i64.Const(uint64(f.Columns))
	if len(operands) > o.a.operands() {
		stride = p.keepLow(operands[len(operands)-1], 32)
		operands = operands[:len(operands)-1]
	}
	strideBits := p.b.Binary(llvm.Mul, stride, p.i64.Const(uint64(t.bits)))
	p.put(device.PointerRegister, 2, p.pointerOf(in.opcode, in.sources[0]))
	p.put(device.StrideRegister, 1, p.b.Binary(llvm.LShr, strideBits, p.i64.Const(3)))
	return p.callMatrix(in, o, operands)
}

// emitTransferRows translates ldmatrix, stmatrix and movmatrix.
func (p *pass) emitTransferRows(in instruction) ([]llvm.Value, bool) {
	t := in.types()[0]
	if in.is("movmatrix") {
		o := matrixOperation{kind: device.MatrixMove}
		o.a = fragment{Layout: ptx.LayoutOfRows(1, false), element: t}
		o.d = fragment{Layout: ptx.LayoutOfRows(1, true), element: t}
		return p.callMatrix(in, o, in.sources)
	}
	if len(in.sources) == 0 {
		return nil, false
	}
	matrices := 1
	for !in.has("x" + strconv.Itoa(matrices)) {
		matrices++
	}
	o := transfer(fragment{Layout: ptx.LayoutOfRows(matrices, in.has("trans")), element: t}, in.is("stmatrix"))
	o.flags = device.MatrixHasRowPointers
	p.put(device.PointerRegister, 2, p.pointerOf(in.opcode, in.sources[0]))
	return p.callMatrix(in, o, in.sources[1:])
}

// emitWarpgroupMultiply translates one warp's part of wgmma.mma_async. The sources are d, a, b, whether to add to d,
// and then constants: for floats the signs of a and b, and for those of 16 bits whether each descriptor is transposed.
func (p *pass) emitWarpgroupMultiply(in instruction) ([]llvm.Value, bool) {
	const m = 16
	_, n, k := in.shape()
	types := in.types()
	o := matrixOperation{kind: device.MatrixMultiplyShared, flags: in.matrixFlags(), m: m, n: n, k: k}
	o.a.element, o.b.element = types[1], types[2]
	o.c = fragment{Layout: ptx.LayoutOfC(m, n), element: types[0]}
	o.d = o.c
	var constants []device.MatrixFlags
	if types[0].isFloat {
		constants = append(constants, device.MatrixNegates, device.MatrixNegates)
	}
	if types[1].bits == 16 {
		constants = append(constants, device.MatrixTransposesA, device.MatrixTransposesB)
	}
	if len(in.sources) < o.c.operands()+3+len(constants) {
		return nil, false
	}
	sums, rest := in.sources[:o.c.operands()], in.sources[o.c.operands():]
	var registersOfA []llvm.Value
	if len(rest) == 3+len(constants) {
		p.putDescriptor(device.DescriptorARegister, device.PointerRegister, rest[0])
		rest = rest[1:]
	} else {
		o.a.Layout = ptx.LayoutOfA(m, k, types[1].bits)
		constants = slices.DeleteFunc(constants, func(f device.MatrixFlags) bool {
			return f == device.MatrixTransposesA
		})
		if len(rest) != o.a.operands()+2+len(constants) {
			return nil, false
		}
		registersOfA, rest = rest[:o.a.operands()], rest[o.a.operands():]
	}
	p.putDescriptor(device.DescriptorBRegister, device.PointerBRegister, rest[0])
	p.put(device.AccumulatesRegister, 1, p.keepLow(rest[1], 1))
	for i, flag := range constants {
		value, isConstant := rest[2+i].Int()
		if !isConstant {
			return nil, false
		}
		if flag == device.MatrixNegates && int32(value) < 0 || flag != device.MatrixNegates && value != 0 {
			o.flags ^= flag
		}
	}
	p.hasAsyncProxy = true
	return p.callMatrix(in, o, slices.Concat(registersOfA, sums))
}

// putDescriptor also passes the tagged pointer to where it starts.
func (p *pass) putDescriptor(register, pointerRegister int, descriptor llvm.Value) {
	const addressBits, unitBits = 14, 4
	start := p.b.Binary(llvm.Shl, p.keepLow(descriptor, addressBits), p.i64.Const(unitBits))
	p.put(register, 2, descriptor)
	p.put(pointerRegister, 2, p.fromWindow(start))
}
