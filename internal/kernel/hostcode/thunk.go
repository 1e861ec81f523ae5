package hostcode

// Clang has already lowered a function's parameters by the platform's ABI, and says how in the names that it gives
// them: a small struct x becomes x.coerce, or x.coerce0 and x.coerce1, and any other is passed by its address.

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// A loweredParam is a parameter of the source, and those of the IR that it has become.
type loweredParam struct {
	name        string
	parts       []llvm.Value
	isByAddress bool
}

func returnsInMemory(fn llvm.Value) bool {
	params := fn.Params()
	return len(params) > 0 && params[0].Name() == "agg.result"
}

// lower pairs the parameters, and reports whether they have all found a partner.
func lower(fn llvm.Value, types []llvm.Node) (lowered []loweredParam, matches bool) {
	params := fn.Params()
	if returnsInMemory(fn) {
		params = params[1:]
	}
	for _, node := range types {
		if len(params) == 0 || !node.Exists() {
			return nil, false
		}
		name, suffix, isCoerced := strings.Cut(params[0].Name(), ".coerce")
		count := 1
		if suffix == "0" && len(params) > 1 {
			count = 2
		}
		node = underlying(node)
		isPointer := params[0].Type() == fn.Type()
		isByAddress := isReference(node) || isClass(node) && isPointer && !isCoerced
		lowered = append(lowered, loweredParam{name: name, parts: params[:count], isByAddress: isByAddress})
		params = params[count:]
	}
	return lowered, len(params) == 0
}

// addThunk adds void name(void **arguments, void *result).
func (p preparer) addThunk(name string, fn llvm.Value, params []loweredParam) {
	context := p.module.Context()
	pointer := context.Pointer()
	thunk := p.module.Declare(name, llvm.FunctionType(context.Void(), pointer, pointer))
	if fn.Linkage() != llvm.ExternalLinkage && !fn.IsLocal() { // several files may have it
		thunk.SetLinkage(llvm.WeakODRLinkage)
	}
	addresses, result := thunk.Params()[0], thunk.Params()[1]
	b := context.NewBuilder().AtEnd(context.AddBlock(thunk))
	defer b.Dispose()
	word := func(base llvm.Value, i int) llvm.Value {
		return b.Element(pointer, base, context.Int(64).Const(uint64(i)))
	}

	var args []llvm.Value
	if returnsInMemory(fn) {
		args = append(args, result)
	}
	for i, param := range params {
		address := b.Load(pointer, word(addresses, i))
		if param.isByAddress {
			args = append(args, address)
			continue
		}
		for j, part := range param.parts {
			args = append(args, b.Load(part.Type(), word(address, j)))
		}
	}
	// Inlining would need the attributes of the parameters at the call, which code generation takes from the callee.
	context.AddAttribute(thunk, "noinline")
	context.AddAttribute(thunk, "optnone")
	fn.RemoveAttributes(llvm.OnFunction, "alwaysinline")
	context.AddAttribute(fn, "noinline")
	if returned := b.Call(fn, args...); returned.Type().Kind() != llvm.VoidKind {
		b.Store(returned, result)
	}
	b.Return(thunk)
}
