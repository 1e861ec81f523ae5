package instrument

// A kernel sees only tagged pointers, which name an object and an offset. Before each
// access, a hook checks the bounds, the alignment and races, and returns the real address.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// maxGranule is also the alignment that the runtimes give every object, and the most that an access needs.
// A type may claim more and not have it, as CUB's temporary storage does, and a GPU does not mind.
const maxGranule = 16

// An access is one operand through which an instruction touches memory.
type access struct {
	instruction llvm.Value
	operand     int
	use         device.AccessFlags
	size        llvm.Value // an integer
	alignment   int
}

func (a access) pointer() llvm.Value { return a.instruction.Operand(a.operand) }

func isCopy(name string) bool {
	return strings.HasPrefix(name, "llvm.memcpy") || strings.HasPrefix(name, "llvm.memmove")
}

func isFill(name string) bool { return strings.HasPrefix(name, "llvm.memset") }

// accessesOf returns an instruction's accesses, its read first.
func (p *pass) accessesOf(v llvm.Value) (accesses []access) {
	add := func(operand int, use device.AccessFlags, size llvm.Value, alignment int) {
		a := access{instruction: v, operand: operand, use: use, size: size, alignment: min(alignment, maxGranule)}
		accesses = append(accesses, a)
	}
	sizeOf := func(t llvm.Type) llvm.Value { return p.i64.Const(p.module.StoreSizeOf(t)) }
	switch v.Opcode() {
	case llvm.Load:
		add(0, device.AccessReads, sizeOf(v.Type()), v.Alignment())
	case llvm.Store:
		add(1, device.AccessWrites, sizeOf(v.Operand(0).Type()), v.Alignment())
	case llvm.AtomicRMW, llvm.AtomicCmpXchg:
		t := v.Operand(1).Type()
		add(0, device.AccessReads|device.AccessWrites, sizeOf(t), int(p.module.StoreSizeOf(t)))
	case llvm.Call:
		name := v.CalleeName()
		if isCopy(name) {
			add(1, device.AccessReads, v.Operand(2), v.ParamAlignment(1))
		}
		if isCopy(name) || isFill(name) {
			add(0, device.AccessWrites, v.Operand(2), v.ParamAlignment(0))
		}
		for i := range v.Args() {
			if t := v.ByValue(i); t != 0 {
				add(i, device.AccessReads, sizeOf(t), 1)
			}
		}
	}
	return accesses
}

// checkAccesses routes each access of a function through the runtime.
func (p *pass) checkAccesses(fn llvm.Value) {
	instructions := fn.Instructions()
	p.markReadsBeforeSwaps(instructions)
	fetches := p.followStrongAccesses(fn, instructions)
	for _, instruction := range instructions {
		accesses := p.accessesOf(instruction)
		addresses := make([]llvm.Value, len(accesses))
		alignment := maxGranule
		for i, a := range accesses {
			if fetches[instruction] {
				a.use |= device.AccessFetches
			}
			addresses[i] = p.checkAccess(fn, a, addresses[0])
			alignment = min(alignment, a.alignment)
		}
		p.b.Before(instruction)
		// A copy or a fill is built anew, because those intrinsics are overloaded on address spaces.
		switch name := calleeOf(instruction); {
		case isCopy(name):
			p.b.Copy(addresses[1], addresses[0], instruction.Operand(2), alignment)
			instruction.Erase()
		case isFill(name):
			p.b.Fill(addresses[0], instruction.Operand(1), instruction.Operand(2), alignment)
			instruction.Erase()
		default:
			for i, a := range accesses {
				instruction.SetOperand(a.operand, addresses[i])
			}
			if opcode := instruction.Opcode(); opcode == llvm.Load || opcode == llvm.Store {
				instruction.SetAlignment(alignment)
			}
		}
	}
}

// markReadsBeforeSwaps counts the read that opens a compare-and-swap loop as atomic. It is
// plain in NVIDIA's own examples, and harmless, because the swap validates it.
func (p *pass) markReadsBeforeSwaps(instructions []llvm.Value) {
	addressOf := func(access llvm.Value) llvm.Value {
		pointer := withoutCasts(access.Operand(0))
		return cmp.Or(p.knownBits(pointer), pointer) // since a constant has several spellings
	}
	swapped := map[llvm.Value]bool{}
	for _, instruction := range instructions {
		if instruction.Opcode() == llvm.AtomicCmpXchg {
			swapped[addressOf(instruction)] = true
		}
	}
	for _, instruction := range instructions {
		if instruction.Opcode() == llvm.Load && swapped[addressOf(instruction)] {
			p.siteFlags[instruction] |= device.SiteAtomic
		}
	}
}

func withoutCasts(v llvm.Value) llvm.Value {
	for slices.Contains([]llvm.Opcode{llvm.IntToPtr, llvm.PtrToInt, llvm.AddrSpaceCast}, v.Operator()) {
		v = v.Operand(0)
	}
	return v
}

// checkAccess returns the real address of an access. For the write of a copy, source is that of its read.
func (p *pass) checkAccess(fn llvm.Value, a access, source llvm.Value) llvm.Value {
	base := root(a.pointer())
	if base.Kind() == llvm.ArgumentValue && fn.Name() == Entry {
		return a.pointer() // the parameters, which keep their real address
	}
	size, _ := a.size.Int() // zero unless it is constant
	if base.Opcode() != llvm.Alloca {
		powerOfTwo := max(1, size&-size) // the greatest that divides the size
		p.granule = min(p.granule, uint64(a.alignment), uint64(powerOfTwo))
	}
	flags := p.siteFlagsOf(a.instruction)
	site := p.sizedSite(a.instruction, accessNoun(a.use, flags), int(size))
	overflows := p.overflowsBehind(a.pointer())

	// A write also passes what it writes, since a race in which the value stays the same is less serious.
	hook := "access"
	sizeArg := p.word(int(size))
	written := p.i64.Zero()
	p.b.Before(a.instruction)
	switch stored := a.instruction.Operand(0); {
	case a.instruction.Opcode() == llvm.Call:
		hook = "access_range"
		written = p.rangeWritten(a, source)
		sizeArg = p.bits(a.size)
	case a.instruction.Opcode() == llvm.AtomicCmpXchg && size <= 8:
		a.use |= device.AccessSwaps
		written = p.bits(a.instruction.Operand(1))
	case a.instruction.Opcode() != llvm.Store:
	case p.fitsBits(stored.Type()):
		if stored.Type().IsFloat() && size >= 4 {
			a.use |= device.AccessFloats
		}
		written = p.bits(stored)
	default:
		hook = "access_range"
		written = p.b.Before(fn.Blocks()[0].Body()).Alloca(stored.Type())
		p.b.Before(a.instruction).Store(stored, written)
		sizeArg = a.size
	}
	return p.hook(hook, p.Pointer(), p.bits(a.pointer()), sizeArg, p.word(a.alignment), p.word(int(a.use)),
		p.word(site|int(flags)), p.word(p.accessFeature()), overflows.wrap, overflows.overflow, written)
}

// rangeWritten returns the address of the bytes that a copy or a fill writes, or null if there is none.
func (p *pass) rangeWritten(a access, source llvm.Value) llvm.Value {
	size, isConstant := a.size.Int()
	switch {
	case a.use == device.AccessReads:
		return p.Pointer().Zero()
	case source != 0:
		return source
	case isConstant && a.instruction.Operand(1).IsZero():
		return p.module.AddConstant("", p.Int(8).Array(uint64(size)).Zero())
	default:
		return p.Pointer().Zero()
	}
}

func (p *pass) siteFlagsOf(instruction llvm.Value) device.SiteFlags {
	flags := p.siteFlags[instruction]
	switch {
	case instruction.IsAtomic() && hasBlockScope(instruction):
		return flags | device.SiteAtomic | device.SiteBlockScope
	case instruction.IsAtomic():
		return flags | device.SiteAtomic
	case flags == 0 && instruction.Opcode() != llvm.Call && instruction.IsVolatile():
		return device.SiteVolatile
	default:
		return flags
	}
}

// accessNoun returns what a finding calls an access.
func accessNoun(use device.AccessFlags, flags device.SiteFlags) string {
	noun := "update"
	switch use &^ device.AccessFetches {
	case device.AccessReads:
		noun = "read"
	case device.AccessWrites:
		noun = "write"
	}
	switch {
	case flags&device.SiteBlockScope != 0:
		return "block-scoped atomic " + noun
	case flags&device.SiteVolatile != 0:
		return "volatile " + noun
	case flags&device.SiteAtomic != 0:
		return "atomic " + noun
	default:
		return noun
	}
}
