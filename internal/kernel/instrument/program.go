package instrument

// In a whole program, a __device__ or __constant__ variable outlives a launch, and kernels and the host share it.
// So it leaves the module before any kernel is instrumented, and becomes one of the program's allocations.

import (
	"bytes"
	"context"
	"debug/elf"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// A LinkedProgram is the device code of one file, or of several that were compiled as relocatable.
type LinkedProgram struct {
	Bitcode   []byte
	Kernels   []abi.Kernel // only described
	Variables []ProgramVariable
	// Symbols has, for each file, what its kernels and variables are now called, by the names that its host code has.
	Symbols []map[string]string
}

// A ProgramVariable is one that the program's runtime keeps.
type ProgramVariable struct {
	abi.Variable
	Symbol  string
	Content []byte // empty if it is all zeros
}

type linkRequest struct {
	Modules [][]byte
	FirstID int
}

// LinkProgram links the modules. The variables are numbered from an id on.
func LinkProgram(
	ctx context.Context, session *toolchain.Session, modules [][]byte, firstID int,
) (LinkedProgram, error) {
	key := []string{"kernel.program", strconv.Itoa(firstID)}
	for _, bitcode := range modules {
		key = append(key, cache.Hash(bitcode))
	}
	return toolchain.Memo(session.Host, key, func() (LinkedProgram, error) {
		return linkProgram.Call(ctx, session, linkRequest{Modules: modules, FirstID: firstID}, BuildLimit)
	})
}

var linkProgram = toolchain.Define("kernel.program", func(r linkRequest) (linked LinkedProgram, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	var whole llvm.Module
	for i, bitcode := range r.Modules {
		module, err := context.Parse("device code", bitcode)
		if err != nil {
			return linked, err
		}
		linked.Symbols = append(linked.Symbols, nameSymbols(module, i))
		if i == 0 {
			whole = module
		} else if err := whole.Link(module); err != nil {
			return linked, errs.Inputf("the device code does not link: %w", err)
		}
	}
	linked.Kernels = Describe(whole)
	linked.Variables, err = takeVariables(whole, r.FirstID)
	linked.Bitcode = whole.Bitcode()
	return linked, err
})

// uniqueSuffix is what clang appends to a static kernel or variable of relocatable code.
var uniqueSuffix = lazy.Regexp(`__(intern|static)__[0-9a-f_]+$`)

// nameSymbols gives the static kernels and variables of a module names that no other has.
func nameSymbols(module llvm.Module, number int) map[string]string {
	names := map[string]string{}
	isKernel := func(fn llvm.Value) bool { return fn.CallConv() == llvm.PTXKernel }
	kernels := slices.DeleteFunc(module.Functions(), func(fn llvm.Value) bool { return !isKernel(fn) })
	for _, symbol := range slices.Concat(kernels, module.Globals()) {
		name := uniqueSuffix().ReplaceAllString(symbol.Name(), "")
		isStatic := name != symbol.Name() || symbol.Linkage() == llvm.InternalLinkage
		if isStatic && number > 0 {
			symbol.SetName(fmt.Sprint(name, ".", number))
			symbol.SetLinkage(llvm.ExternalLinkage) // or linking would drop it, if only the host uses it
		}
		names[name] = symbol.Name()
	}
	return names
}

// takeVariables replaces the variables by tagged pointers.
func takeVariables(module llvm.Module, firstID int) (variables []ProgramVariable, err error) {
	context := module.Context()
	for _, global := range module.Globals() {
		if global.Linkage() == llvm.AppendingLinkage && global.Name() != annotationList {
			global.Delete() // the lists that keep every variable alive
		}
	}
	taken := slices.DeleteFunc(module.Globals(), staysWithKernels)
	for i, global := range taken {
		v := ProgramVariable{Symbol: global.Name()}
		name, typeInfo := context.Variable(global)
		v.Name = name
		if name == "" {
			v.Name = global.Name()
		}
		v.Size = int(module.SizeOf(global.ValueType()))
		if global.Type().AddressSpace() == constantSpace || global.IsReadOnly() {
			v.Space = abi.Constant
		}
		v.Type, _ = TypeOf(typeInfo) // which only names its elements
		variables = append(variables, v)
		global.ReplaceWith(context.Address(abi.PointerTo(firstID+i), global.Type()))
	}
	// Only now do the initialisers hold tagged pointers to one another.
	contents, err := bytesOfInitialisers(context, taken)
	for i, global := range taken {
		variables[i].Content = contents[strconv.Itoa(i)]
		global.Delete()
	}
	return variables, err
}

// staysWithKernels reports whether each kernel can have its own copy of a variable, or must.
func staysWithKernels(global llvm.Value) bool {
	if global.IsDeclaration() || global.Type().AddressSpace() == sharedSpace || global.Section() == "llvm.metadata" {
		return true
	}
	isPlainConstant := global.IsReadOnly() && !global.IsExternallyInitialized()
	return isPlainConstant && (isOnlyRead(global) || isOnlyMessage(global)) || refersToCode(global)
}

// isOnlyMessage reports whether a string goes only to functions that cannot keep it.
func isOnlyMessage(text llvm.Value) bool {
	return !slices.ContainsFunc(text.Users(), func(user llvm.Value) bool {
		if user.Operator() == llvm.GEP || user.Operator() == llvm.AddrSpaceCast {
			return !isOnlyMessage(user)
		}
		name := calleeOf(user)
		return name != "vprintf" && name != doesNotCompile &&
			!strings.Contains(name, "__assert") && !strings.Contains(name, "reflect")
	})
}

func refersToCode(global llvm.Value) bool {
	reached := llvm.Reachable([]llvm.Value{global}, func(v llvm.Value) []llvm.Value {
		if v.Kind() == llvm.FunctionValue {
			return nil
		}
		return v.Operands()
	})
	for v := range reached {
		if v.Kind() == llvm.FunctionValue {
			return true
		}
	}
	return false
}

// bytesOfInitialisers has LLVM lay out those that are not zero. It returns them by their positions.
func bytesOfInitialisers(context llvm.Context, globals []llvm.Value) (map[string][]byte, error) {
	machine, err := llvm.NewHostMachine(0)
	if err != nil {
		return nil, err
	}
	defer machine.Dispose()
	module, err := context.Parse("initialisers", []byte("\n"))
	if err != nil {
		return nil, err
	}
	module.Retarget(machine)
	for i, global := range globals {
		if !global.Initializer().IsZero() {
			module.AddConstant(fmt.Sprint("v", i), global.Initializer()).SetSection(strconv.Itoa(i))
		}
	}
	object, err := machine.Emit(module)
	if err != nil {
		return nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	contents := map[string][]byte{}
	for _, section := range file.Sections {
		contents[section.Name], _ = section.Data() // LLVM has just written it
	}
	return contents, nil
}
