package instrument

// Shared memory has addresses of its own, which fit in 32 bits. Pointers to it stay tagged, even in
// its address space. Only where a kernel asks for such an address as an integer, or uses one, is it
// converted. For that, each shared variable has a place in a window, with a gap on either side.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// A windowSlot is the place of a shared variable.
type windowSlot struct {
	object    int
	alignment int // as declared
	address   int
	from      int // the lowest address that is nearer to it than to the variable before
}

// shift returns what is added to an address in the slot to make it a tagged pointer.
func (s windowSlot) shift() uint64 { return abi.PointerTo(s.object) - uint64(s.address) }

// addToWindow gives a shared variable a slot. Each extern __shared__ array may ask more of the one that they share.
func (p *pass) addToWindow(object, alignment int) {
	i := slices.IndexFunc(p.window, func(s windowSlot) bool { return s.object == object })
	if i < 0 {
		p.window = append(p.window, windowSlot{object: object, alignment: alignment})
		return
	}
	p.window[i].alignment = max(p.window[i].alignment, alignment)
}

// layOutWindow gives each slot its address. Dynamic shared memory comes last, since its size is not known.
func (p *pass) layOutWindow() {
	const (
		// The matrix descriptors of Hopper hold 18 bits of an address, and a block has at most 227 KiB.
		spare = 1<<18 - 227<<10
		// This is also where Hopper starts, and the most alignment that a swizzle needs.
		widestGap    = 1024
		narrowestGap = 16
	)
	variableOf := func(s windowSlot) abi.Variable { return p.kernel.Variables[s.object-1] }
	slices.SortStableFunc(p.window, func(a, b windowSlot) int {
		return cmp.Compare(variableOf(a).Space, variableOf(b).Space)
	})
	// Aligning a variable may double its gap.
	affordable := uint(spare / 2 / (len(p.window) + 1))
	gap := min(max(1<<bits.Len(affordable)>>1, narrowestGap), widestGap)
	end := 0
	for i := range p.window {
		slot := &p.window[i]
		alignment := max(slot.alignment, gap)
		if i == 0 || variableOf(*slot).Space == abi.DynamicShared {
			alignment = max(alignment, widestGap)
		}
		slot.address = (end + gap + alignment - 1) / alignment * alignment
		slot.from = (end + slot.address) / 2
		end = slot.address + variableOf(*slot).Size
	}
}

// toWindow converts a tagged pointer into a shared address. Both are i64. A pointer to other memory stays as it is.
func (p *pass) toWindow(pointer llvm.Value) llvm.Value {
	object := p.b.Binary(llvm.LShr, pointer, p.i64.Const(abi.IDShift))
	shift := p.i64.Zero()
	for _, slot := range p.window {
		isInSlot := p.b.Compare(llvm.Equal, object, p.i64.Const(uint64(slot.object)))
		shift = p.b.Select(isInSlot, p.i64.Const(slot.shift()), shift)
	}
	return p.unchecked(p.b.Binary(llvm.Sub, pointer, shift))
}

// fromWindow is the inverse of toWindow. An address between two variables is taken to have strayed from the nearer.
// A tagged pointer stays as it is, since a GPU also accepts a generic address, and ignores its upper half.
func (p *pass) fromWindow(address llvm.Value) llvm.Value {
	if len(p.window) == 0 {
		return address
	}
	signed := p.b.Cast(llvm.SExt, p.unchecked(p.low(address)), p.i64)
	shift := p.i64.Const(p.window[0].shift())
	for _, slot := range p.window[1:] {
		isBefore := p.b.Compare(llvm.SignedLess, signed, p.i64.Const(uint64(slot.from)))
		shift = p.b.Select(isBefore, shift, p.i64.Const(slot.shift()))
	}
	pointer := p.unchecked(p.b.Binary(llvm.Add, p.unchecked(signed), shift))

	const reach = 1 << (abi.IDShift - 2) // either side of zero, where no tagged pointer is
	distance := p.b.Binary(llvm.Add, address, p.i64.Const(reach))
	isInWindow := p.b.Compare(llvm.UnsignedLess, distance, p.i64.Const(2*reach))
	return p.b.Select(isInWindow, pointer, address)
}

// fromClusterWindow is fromWindow for an address that may have a block's rank, which the pointer keeps.
func (p *pass) fromClusterWindow(address llvm.Value) llvm.Value {
	const rankBits = 0xff << device.RankShift
	rank := p.b.Binary(llvm.And, address, p.i64.Const(rankBits))
	// An address below the window has all those bits set.
	rank = p.b.Select(p.b.Compare(llvm.Equal, rank, p.i64.Const(rankBits)), p.i64.Zero(), rank)
	return p.unchecked(p.b.Binary(llvm.Add, p.fromWindow(p.b.Binary(llvm.Xor, address, rank)), rank))
}

func isSharedPointer(v llvm.Value) bool {
	return v.Type().Kind() == llvm.PointerKind && v.Type().AddressSpace() == sharedSpace
}

// convertSharedCasts rewrites the casts between shared pointers and integers, which is how clang spells cvta.
func (p *pass) convertSharedCasts(fn llvm.Value) {
	for _, v := range fn.Instructions() {
		p.b.Before(v)
		for cast := p.constantSharedCast(v); cast != 0; cast = p.constantSharedCast(v) {
			cast.ReplaceWith(p.convertSharedCast(cast))
		}
		if isSharedCast(v) {
			v.ReplaceWith(p.convertSharedCast(v))
			v.Erase()
		}
	}
}

func isSharedCast(v llvm.Value) bool {
	operator := v.Operator()
	return operator == llvm.PtrToInt && isSharedPointer(v.Operand(0)) || operator == llvm.IntToPtr && isSharedPointer(v)
}

// constantSharedCast returns the innermost such cast, of a known value, among the constants that v is made of.
func (p *pass) constantSharedCast(v llvm.Value) llvm.Value {
	for _, operand := range v.Operands() {
		if operand.Kind() != llvm.ConstantExprValue {
			continue
		}
		if cast := p.constantSharedCast(operand); cast != 0 {
			return cast
		}
		if isSharedCast(operand) && p.knownBits(operand.Operand(0)) != 0 {
			return operand
		}
	}
	return 0
}

// knownBits returns an integer or a pointer as a plain i64 constant, or else zero.
func (p *pass) knownBits(v llvm.Value) llvm.Value {
	if v.Kind() == llvm.ConstantIntValue {
		return p.bits(v)
	}
	start := root(v)
	if start.Operator() != llvm.IntToPtr {
		return 0
	}
	address, isConstant := start.Operand(0).Int()
	offset, isKnown := p.constantOffset(v)
	if !isConstant || !isKnown {
		return 0
	}
	return p.i64.Const(uint64(address + offset))
}

// convertSharedCast returns what replaces a cast. If its operand has known bits, that is a constant.
func (p *pass) convertSharedCast(cast llvm.Value) llvm.Value {
	operand := p.knownBits(cast.Operand(0))
	if cast.Operator() == llvm.PtrToInt {
		if operand == 0 {
			operand = p.bits(p.b.Cast(llvm.AddrSpaceCast, cast.Operand(0), p.Pointer()))
		}
		return p.fromBits(p.toWindow(operand), cast.Type())
	}
	if operand == 0 {
		operand = p.bits(cast.Operand(0))
	}
	return p.b.Cast(llvm.AddrSpaceCast, p.fromBits(p.fromWindow(operand), p.Pointer()), cast.Type())
}
