package instrument

// Each __device__, __shared__ and __constant__ variable becomes a tagged pointer to an
// object, which the runtime allocates from a table in the module.

import (
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
)

// NVPTX's address spaces.
const (
	sharedSpace   = 3
	constantSpace = 4
)

const (
	maxVariables        = 2048
	maxSharedBytes      = 64 << 10  // of static shared memory; CUDA allows 48 KiB
	maxBlockSharedBytes = 228 << 10 // which Triton may use
)

// tagVariables replaces each global variable by a tagged pointer, and defines the table.
func (p *pass) tagVariables() {
	const sharedPadding = 16   // the most that aligning a variable can add
	var originals []llvm.Value // of p.kernel.Variables
	sharedBytes := 0
	dynamicSharedID := 0 // all extern __shared__ arrays are one piece of memory
	for _, global := range p.module.Globals() {
		v := p.describeVariable(global)
		isChanged := v.Space == abi.Global && !global.IsDeclaration() && !isOnlyRead(global)
		if p.InProgram && isChanged && v.Name != gridWorkspace {
			line := firstLine(p.kernel)
			p.obstacles.note(unsupportedAt(line, "it may change %s, which holds a pointer to code", v.Name))
		}
		id := dynamicSharedID
		if v.Space != abi.DynamicShared || dynamicSharedID == 0 {
			p.kernel.Variables = append(p.kernel.Variables, v)
			originals = append(originals, global)
			id = len(originals)
		}
		if v.Space == abi.Shared || v.Space == abi.DynamicShared {
			p.addToWindow(id, global.Alignment())
		}
		switch v.Space {
		case abi.DynamicShared:
			dynamicSharedID = id
		case abi.Shared:
			sharedBytes += v.Size + sharedPadding
		}
		if !global.IsDeclaration() {
			p.literals[id] = global.Initializer().Text()
		}
		global.ReplaceWith(p.Address(abi.PointerTo(id), global.Type()))
	}
	hasTooMuch := sharedBytes > maxSharedBytes && !p.isTriton || sharedBytes > maxBlockSharedBytes
	if len(originals) > maxVariables || hasTooMuch {
		panic(unsupportedf("it has more than %d variables or %d KiB of static shared memory",
			maxVariables, maxSharedBytes>>10))
	}
	p.layOutWindow()
	// Only now do the initialisers hold tagged pointers to one another.
	p.defineVariableTable(originals)
}

// defineVariableTable defines irsift_variables, whose entries are the Variable of hooks.h.
func (p *pass) defineVariableTable(originals []llvm.Value) {
	var entries []llvm.Value
	for i, global := range originals {
		v := p.kernel.Variables[i]
		initial := p.Pointer().Zero()
		if v.Space == abi.Global || v.Space == abi.Constant {
			content := global.ValueType().Zero()
			if !global.IsDeclaration() {
				content = global.Initializer()
			}
			initial = p.module.AddConstant("", content)
			initial.SetAlignment(max(global.Alignment(), paramAlignment))
		}
		entries = append(entries, p.Struct(initial, p.i64.Const(uint64(v.Size)), p.i64.Const(uint64(v.Space))))
	}
	entryType := p.Struct(p.Pointer().Zero(), p.i64.Zero(), p.i64.Zero()).Type()
	p.module.AddConstant(hookPrefix+"variables", entryType.ConstArray(entries))
}

func (p *pass) describeVariable(global llvm.Value) abi.Variable {
	name, typeInfo := p.Variable(global)
	v := abi.Variable{Name: name, Size: int(p.module.SizeOf(global.ValueType()))}
	if name == "" {
		v.Name = demangled(global.Name())
	}
	space := global.Type().AddressSpace()
	switch {
	case space == sharedSpace && global.IsDeclaration():
		v.Space = abi.DynamicShared
		v.Size = 0
	case space == sharedSpace:
		v.Space = abi.Shared
	case space == constantSpace || global.IsReadOnly():
		v.Space = abi.Constant
	}
	// threadIdx and its siblings are weak declarations, whose address is never read.
	if global.IsDeclaration() && space != sharedSpace && global.Linkage() != llvm.ExternalWeakLinkage {
		p.obstacles.note(unsupportedAt(firstLine(p.kernel), "it uses %s, which is defined in another file", v.Name))
	}
	if !typeInfo.Exists() {
		return v
	}
	t, err := TypeOf(typeInfo)
	v.Type = t
	v.Settable = name != "" && space != sharedSpace && global.IsExternallyInitialized()
	v.Unset = v.Settable && global.Initializer().IsZero()
	if err != nil && v.Unset {
		p.obstacles.note(unsupportedAt(firstLine(p.kernel), "variable %s %v", v.Name, err))
	}
	v.Settable = v.Settable && err == nil
	v.OnlyRead = space == constantSpace || isOnlyRead(global)
	return v
}

// isOnlyRead reports whether nothing is done with a pointer but to load, or copy, from it.
func isOnlyRead(pointer llvm.Value) bool {
	for _, user := range pointer.Users() {
		switch {
		case user.Operator() == llvm.GEP || user.Operator() == llvm.AddrSpaceCast:
			if !isOnlyRead(user) {
				return false
			}
		case user.Opcode() == llvm.Load:
		case isCopy(calleeOf(user)) && user.Operand(0) != pointer:
		default:
			return false
		}
	}
	return true
}

// literal returns the text of the string constant that a pointer is the start of.
func (p *pass) literal(pointer llvm.Value) string {
	pointer = root(pointer)
	if pointer.Operator() != llvm.IntToPtr {
		return ""
	}
	address, _ := pointer.Operand(0).Int()
	return p.literals[abi.ObjectAt(uint64(address))]
}
