package instrument

// PTX's ld, st, atom and red become plain IR, which is then instrumented like any other access.

import (
	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

// emitMemory translates an access. The address is the first source.
// On a GPU the access is relaxed, and fences around it give it its order.
func (p *pass) emitMemory(o opcode, sources []llvm.Value) (results []llvm.Value) {
	if p.purpose == ForGPU && o.order().Releases {
		p.fence(llvm.Order{Releases: true}, o.has("cta"))
	}
	address := p.fromBits(sources[0], p.Pointer())
	switch {
	case o.is("atom", "red"):
		for i := range ptx.VectorLength(o) { // each element of which is atomic by itself
			element := p.b.Element(p.Int(o.types()[0].bits), address, p.word(i))
			if i == 0 {
				element = address
			}
			results = append(results, p.emitAtomic(o, element, sources[1+i:]))
		}
	case o.siteFlags() != 0:
		results = p.emitStrongAccess(o, address, sources[1:])
	default:
		results = p.emitLoadOrStore(o, address, sources[1:])
	}
	if p.purpose == ForGPU && o.order().Acquires {
		p.fence(llvm.Order{Acquires: true}, o.has("cta"))
	}
	return results
}

// order returns that of an access or a fence. A fence that names none has both halves.
func (o opcode) order() llvm.Order {
	both := o.has("acq_rel") || o.is("membar", "fence") && !o.has("acquire", "release")
	return llvm.Order{Acquires: both || o.has("acquire"), Releases: both || o.has("release")}
}

// describeAccess gives the IR of an access what the instruction says of its order and scope.
func (p *pass) describeAccess(access llvm.Value, o opcode) {
	p.siteFlags[access] = o.siteFlags()
	if p.purpose == ForCPU && o.order() != (llvm.Order{}) {
		access.SetOrder(o.order())
	}
}

// emitLoadOrStore makes one access for each element of a vector. The first has the alignment of the whole.
func (p *pass) emitLoadOrStore(o opcode, address llvm.Value, stored []llvm.Value) (loaded []llvm.Value) {
	t := o.types()[0]
	element := p.Int(t.bits)
	count := ptx.VectorLength(o)
	for i := range count {
		at := p.b.Element(element, address, p.word(i))
		var access llvm.Value
		if o.is("st") {
			access = p.b.Store(p.fromBits(stored[i], element), at)
		} else {
			access = p.b.Load(element, at)
			loaded = append(loaded, p.extend(access, t))
		}
		if i == 0 {
			access.SetAlignment(count * t.bits / 8)
		}
	}
	return loaded
}

// emitStrongAccess makes one access of a whole vector. PTX does not promise that, but GPUs do it,
// and CUB's scans rely on it to keep a value together with its flag.
func (p *pass) emitStrongAccess(o opcode, address llvm.Value, stored []llvm.Value) (loaded []llvm.Value) {
	t := o.types()[0]
	element := p.Int(t.bits)
	count := ptx.VectorLength(o)
	whole := p.Int(count * t.bits)
	shiftOf := func(i int) llvm.Value { return whole.Const(uint64(i * t.bits)) }
	var access llvm.Value
	if o.is("st") {
		value := whole.Zero()
		for i := range count {
			part := p.b.Cast(llvm.ZExt, p.fromBits(stored[i], element), whole)
			value = p.b.Binary(llvm.Or, value, p.b.Binary(llvm.Shl, part, shiftOf(i)))
		}
		access = p.b.Store(value, address)
	} else {
		access = p.b.Load(whole, address)
		for i := range count {
			part := p.b.Cast(llvm.Trunc, p.b.Binary(llvm.LShr, access, shiftOf(i)), element)
			loaded = append(loaded, p.extend(part, t))
		}
	}
	access.SetAlignment(count * t.bits / 8)
	access.MakeVolatile() // which on a GPU is a relaxed atomic
	p.describeAccess(access, o)
	return loaded
}

func (o opcode) siteFlags() device.SiteFlags {
	isAtomic := o.is("atom", "red") || o.has("relaxed", "acquire", "release")
	switch {
	case isAtomic && o.has("cta"):
		return device.SiteAtomic | device.SiteBlockScope
	case isAtomic:
		return device.SiteAtomic
	case o.has("volatile", "cv"):
		return device.SiteVolatile
	default:
		return 0
	}
}

// emitFence translates membar and fence.
func (p *pass) emitFence(o opcode) {
	if o.has("proxy") {
		p.hook("proxy_fence", p.Void())
	} else {
		p.fence(o.order(), o.has("cta"))
	}
}
