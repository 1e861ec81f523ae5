// Package hostcode finds the launchers in the IR of host code, and makes them callable.
//
//	hostcode.go   prepares one file's module
//	signature.go  describes a function's parameters, as package manifest takes them
//	thunk.go      adds a function that calls it with arguments that lie in memory
//	graph.go      follows calls across files, to tell which functions launch which kernels
package hostcode

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Module is the host code of one file.
type Module struct {
	Bitcode   []byte     // with the thunks
	Functions []Function // that the user has written, outside classes
	// Uses has the functions that each function calls or takes the address of, by symbols that are unique in a program.
	Uses map[string][]string
	// Kernels has the symbol of each kernel, by that of the stub that launches it.
	Kernels map[string]string
	Strings []string // the literals that a std::string is compared with
}

type request struct {
	Bitcode    []byte
	Number     int
	HeaderDirs files.Dirs
}

// Prepare takes a file's unoptimised bitcode, and its number among the files of the program.
func Prepare(
	ctx context.Context, session *toolchain.Session, bitcode []byte, number int, headerDirs files.Dirs,
) (Module, error) {
	return prepare.Call(ctx, session, request{Bitcode: bitcode, Number: number, HeaderDirs: headerDirs}, 10*time.Minute)
}

var prepare = toolchain.Define("hostcode.prepare", func(r request) (prepared Module, err error) {
	err = llvm.WithModule(r.Bitcode, false, func(module llvm.Module) error {
		p := preparer{request: r, module: module}
		prepared = p.run()
		return module.Verify()
	})
	return prepared, err
})

type preparer struct {
	request
	module llvm.Module
}

// redirected has the driver's functions that take the place of the C library's.
var redirected = map[string]string{
	"exit": "irsift_exit", "_exit": "irsift_exit", "_Exit": "irsift_exit", "quick_exit": "irsift_exit",
	"abort": "irsift_exit", "__assert_fail": "irsift_exit", "memcmp": "irsift_memcmp",
}

func (p preparer) run() Module {
	m := Module{Uses: map[string][]string{}, Kernels: p.kernels(), Strings: p.comparedStrings()}
	for _, fn := range p.module.Functions() {
		if strings.HasPrefix(fn.Name(), "llvm.") {
			continue
		}
		for _, user := range functionsUsing(fn, map[llvm.Value]bool{}) {
			m.Uses[p.symbolOf(user)] = append(m.Uses[p.symbolOf(user)], p.symbolOf(fn))
		}
		if !fn.IsDeclaration() {
			p.module.Context().AddAttribute(fn, "optforfuzzing") // or several checks would share one branch
		}
	}
	for _, fn := range p.module.Functions() {
		if info := p.module.Context().Subprogram(fn); p.isUsers(fn, info) {
			m.Functions = append(m.Functions, p.describe(fn, info))
		}
	}
	for name, own := range redirected {
		if fn := p.module.Function(name); fn != 0 && fn.IsDeclaration() {
			fn.ReplaceWith(p.module.Declare(own, fn.ValueType()))
		}
	}
	if main := p.module.Function("main"); main != 0 && !main.IsDeclaration() {
		main.Internalise()
	}
	m.Bitcode = p.module.Bitcode()
	return m
}

func (p preparer) symbolOf(fn llvm.Value) string {
	if fn.IsLocal() {
		return fmt.Sprint(fn.Name(), ".", p.Number)
	}
	return fn.Name()
}

// madeByTools matches the functions that clang makes, and those of PyTorch's macros.
var madeByTools = lazy.Regexp(`^(main$|operator|__|_GLOBAL_|irsift_|(STABLE_)?TORCH_LIBRARY|$)`)

func (p preparer) isUsers(fn llvm.Value, info llvm.Node) bool {
	if !fn.HasCode() || !info.Exists() || p.HeaderDirs.Has(info.File()) || madeByTools().MatchString(info.Name()) {
		return false
	}
	isMember := slices.ContainsFunc(fn.Params(), func(param llvm.Value) bool { return param.Name() == "this" })
	return !isMember && !strings.Contains(fn.Name(), "__device_stub__")
}

// functionsUsing looks through constants and variables, such as a table of kernels.
func functionsUsing(v llvm.Value, seen map[llvm.Value]bool) (functions []llvm.Value) {
	for _, user := range v.Users() {
		isInstruction := user.Kind() == llvm.InstructionValue
		if isInstruction {
			user = user.Block().Function()
		}
		switch {
		case seen[user]:
		case user.Kind() == llvm.FunctionValue:
			seen[user] = true
			functions = append(functions, user)
		default:
			seen[user] = true
			functions = append(functions, functionsUsing(user, seen)...)
		}
	}
	return functions
}

// kernels reads the calls with which the file registers them.
func (p preparer) kernels() map[string]string {
	kernels := map[string]string{}
	if register := p.module.Function("__cudaRegisterFunction"); register != 0 {
		for _, call := range register.Users() {
			args := call.Args()
			kernels[p.symbolOf(args[1])] = args[2].Initializer().Text()
		}
	}
	return kernels
}

// comparesString matches == and != of a std::string and a C string, and its compare. It also matches the making
// of an entry of a map from a literal.
var comparesString = lazy.Regexp(`^_ZSt(eq|ne)Ic.*basic_string|basic_string.*7compareEPKc$|` +
	`^_ZNSt4pairIKNSt7__cxx1112basic_string.*C[12]IRA\d+_`)

func (p preparer) comparedStrings() (literals []string) {
	for _, fn := range p.module.Functions() {
		if !comparesString().MatchString(fn.Name()) {
			continue
		}
		for _, call := range fn.Users() {
			for _, operand := range call.Operands() {
				if operand.Kind() == llvm.GlobalVariableValue && !operand.IsDeclaration() {
					literals = append(literals, operand.Initializer().Text())
				}
			}
		}
	}
	return literals
}
