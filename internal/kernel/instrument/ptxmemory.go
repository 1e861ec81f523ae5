package instrument

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// emitMemory turns ld, st, atom and red into plain IR, which is then instrumented
// like any other access. The address is the first source.
func (p *pass) emitMemory(o opcode, sources []llvm.Value) (results []llvm.Value) {
	types := o.types()
	var flags uint64
	switch {
	case o[0] == "atom" || o[0] == "red" || o.has("relaxed", "acquire", "release"):
		flags = atomicFlag
		if o.has("cta") {
			flags |= blockScopeFlag
		}
	case o.has("volatile", "cv"):
		flags = volatileFlag
	}
	if o.has("release", "acq_rel") {
		p.fence(!o.has("cta"))
	}
	if o.has("acquire", "acq_rel") {
		defer p.acquire(o)
	}
	element := p.Int(types[0].bits)
	address := p.fromBits(sources[0], p.Pointer())
	if o[0] == "atom" || o[0] == "red" {
		return []llvm.Value{p.emitAtomic(o, address, sources[1:], flags)}
	}
	count := 1 << (1 + o.first("v2", "v4", "v8"))
	for i := range count {
		at := p.b.Element(element, address, p.word(i))
		var access llvm.Value
		if o[0] == "st" {
			access = p.b.Store(p.fromBits(sources[1+i], element), at)
		} else {
			access = p.b.Load(element, at)
			results = append(results, p.extend(access, types[0]))
		}
		if flags != 0 {
			access.MakeVolatile() // which on a GPU is a relaxed atomic
		}
		p.strength[access] = flags
		if i == 0 {
			access.SetAlignment(count * types[0].bits / 8)
		}
	}
	return results
}

// extend fills a register from a value of the type.
func (p *pass) extend(value llvm.Value, t valueType) llvm.Value {
	if strings.HasPrefix(t.name, "s") {
		return p.b.Cast(llvm.SExt, value, p.i64)
	}
	return p.bits(value)
}

// acquire orders later accesses on a GPU. On the CPU every atomic read acquires.
func (p *pass) acquire(o opcode) {
	if p.purpose == ForGPU {
		p.b.VolatileAssembly(p.Void(), "fence.acq_rel."+o.scope()+";", "~{memory}")
	}
}

// scope returns the threads for which an instruction is atomic or ordered.
func (o opcode) scope() string {
	switch {
	case o.has("cta"):
		return "cta"
	case o.has("sys"):
		return "sys"
	default:
		return "gpu"
	}
}
