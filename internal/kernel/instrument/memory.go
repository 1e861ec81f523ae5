package instrument

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// How an access uses memory, as in hooks.h.
const (
	reads  = 1
	writes = 2
	floats = 4 // a store of a float or a double
)

// The flags that a site's number carries, as in hooks.h.
const (
	atomicFlag     = 1 << 15
	volatileFlag   = 1 << 16
	blockScopeFlag = 1 << 17
)

const maxGranule = 16

// An access is one operand through which an instruction touches memory.
type access struct {
	instruction llvm.Value
	operand     int
	use         int
	size        llvm.Value // an integer
	alignment   int
}

func (a access) pointer() llvm.Value { return a.instruction.Operand(a.operand) }

func isCopy(name string) bool {
	return strings.HasPrefix(name, "llvm.memcpy") || strings.HasPrefix(name, "llvm.memmove")
}

// accessesOf returns an instruction's accesses, its read first.
func (p *pass) accessesOf(instruction llvm.Value) (accesses []access) {
	add := func(operand, use int, t llvm.Type, alignment int) {
		accesses = append(accesses, access{instruction, operand, use, p.i64.Const(p.module.StoreSizeOf(t)), alignment})
	}
	switch instruction.Opcode() {
	case llvm.Load:
		add(0, reads, instruction.Type(), instruction.Alignment())
	case llvm.Store:
		add(1, writes, instruction.Operand(0).Type(), instruction.Alignment())
	case llvm.AtomicRMW, llvm.AtomicCmpXchg:
		t := instruction.Operand(1).Type()
		add(0, reads|writes, t, int(p.module.StoreSizeOf(t)))
	case llvm.Call:
		name := instruction.CalleeName()
		if isCopy(name) {
			accesses = append(accesses, access{instruction, 1, reads, instruction.Operand(2), instruction.ParamAlignment(1)})
		}
		if isCopy(name) || strings.HasPrefix(name, "llvm.memset") {
			accesses = append(accesses, access{instruction, 0, writes, instruction.Operand(2), instruction.ParamAlignment(0)})
		}
		for i := range instruction.Args() {
			if t := instruction.ByValue(i); t != 0 {
				add(i, reads, t, 1)
			}
		}
	}
	return accesses
}

// checkAccesses routes each access through the runtime, which returns the real address.
func (p *pass) checkAccesses(fn llvm.Value) {
	instructions := fn.Instructions()
	// The read that opens a compare-and-swap loop is plain in NVIDIA's own examples,
	// and harmless, because the swap validates it.
	swapped := map[llvm.Value]bool{}
	for _, instruction := range instructions {
		if instruction.Opcode() == llvm.AtomicCmpXchg {
			swapped[withoutCasts(instruction.Operand(0))] = true
		}
	}
	for _, instruction := range instructions {
		if instruction.Opcode() == llvm.Load && swapped[withoutCasts(instruction.Operand(0))] {
			p.strength[instruction] |= atomicFlag
		}
	}
	for _, instruction := range instructions {
		accesses := p.accessesOf(instruction)
		addresses := make([]llvm.Value, len(accesses))
		alignment := maxGranule // to which the runtimes align every object
		for i, a := range accesses {
			addresses[i] = p.check(fn, a, addresses[0])
			alignment = min(alignment, a.alignment)
		}
		p.b.Before(instruction)
		switch name := calleeOf(instruction); {
		case isCopy(name): // rebuilt, because these intrinsics are overloaded on address spaces
			p.b.Copy(addresses[1], addresses[0], instruction.Operand(2), alignment)
			instruction.Erase()
		case strings.HasPrefix(name, "llvm.memset"):
			p.b.Fill(addresses[0], instruction.Operand(1), instruction.Operand(2), alignment)
			instruction.Erase()
		default:
			for i, a := range accesses {
				instruction.SetOperand(a.operand, addresses[i])
			}
		}
	}
}

func withoutCasts(v llvm.Value) llvm.Value {
	for slices.Contains([]llvm.Opcode{llvm.IntToPtr, llvm.PtrToInt, llvm.AddrSpaceCast}, v.Operator()) {
		v = v.Operand(0)
	}
	return v
}

func calleeOf(instruction llvm.Value) string {
	if instruction.Opcode() != llvm.Call {
		return ""
	}
	return instruction.CalleeName()
}

// check returns the real address of an access. source is that of a copy's read.
func (p *pass) check(fn llvm.Value, a access, source llvm.Value) llvm.Value {
	base := root(a.pointer())
	if base.Kind() == llvm.ArgumentValue && fn.Name() == Entry {
		return a.pointer() // the parameters, which keep their real address
	}
	size, sized := a.size.Int()
	if base.Opcode() != llvm.Alloca {
		p.granule = min(p.granule, uint64(a.alignment), uint64(max(1, size&-size)))
	}
	flags, what := p.flagsOf(a)
	site := p.word(p.site(a.instruction, what, uint64(size)) | int(flags))
	index := p.originOf(a.pointer())
	stored := a.instruction.Operand(0)
	isStore := a.instruction.Opcode() == llvm.Store
	isCall := a.instruction.Opcode() == llvm.Call

	// The runtime compares a racing write's value with what is there.
	var spill llvm.Value
	if isStore && !p.fitsBits(stored.Type()) {
		spill = p.b.Before(fn.Blocks()[0].Body()).Alloca(stored.Type())
	}
	p.b.Before(a.instruction)
	args := func(size, value llvm.Value) []llvm.Value {
		return []llvm.Value{p.bits(a.pointer()), size, p.word(a.alignment), p.word(a.use), site, p.word(p.accessFeature()), index.wrap, index.overflow, value}
	}
	switch {
	case spill != 0:
		p.b.Store(stored, spill)
		source = spill
	case isStore:
		if stored.Type().IsFloat() && size >= 4 {
			a.use |= floats
		}
		return p.hook("access", p.Pointer(), args(p.word(int(size)), p.bits(stored))...)
	case !isCall:
		return p.hook("access", p.Pointer(), args(p.word(int(size)), p.i64.Zero())...)
	case a.use == reads:
		source = p.Pointer().Zero()
	case source == 0 && sized && a.instruction.Operand(1).IsZero():
		source = p.module.AddConstant("", p.Int(8).Array(uint64(size)).Zero())
	case source == 0:
		source = p.Pointer().Zero()
	}
	return p.hook("access_range", p.Pointer(), args(p.bits(a.size), source)...)
}

func (p *pass) flagsOf(a access) (flags uint64, what string) {
	flags = p.strength[a.instruction]
	what = map[int]string{reads: "read", writes: "write", reads | writes: "update"}[a.use]
	if a.instruction.IsAtomic() {
		flags |= atomicFlag
		if strings.Contains(a.instruction.String(), `syncscope("block")`) {
			flags |= blockScopeFlag
		}
	} else if flags == 0 && a.instruction.Opcode() != llvm.Call && a.instruction.IsVolatile() {
		flags |= volatileFlag
	}
	switch {
	case flags&blockScopeFlag != 0:
		what = "block-scoped atomic " + what
	case flags&atomicFlag != 0:
		what = "atomic " + what
	case flags&volatileFlag != 0:
		what = "volatile " + what
	}
	return flags, what
}
