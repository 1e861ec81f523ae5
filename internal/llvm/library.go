// Package llvm binds the calls of LLVM's C API that irsift uses, with purego.
//
// LLVM aborts on errors and can crash on valid input, so only workers call Open.
// Handles are plain addresses: zero is LLVM's null, and the context that made a
// handle frees it.
package llvm

import (
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"unsafe"

	"github.com/ebitengine/purego"
)

var (
	loaded  string // the path of the library
	library uintptr
	tables  []reflect.Value
)

// bind declares a table of C functions for Open to fill in: a field F is LLVMF.
func bind[Table any]() *Table {
	table := new(Table)
	tables = append(tables, reflect.ValueOf(table).Elem())
	return table
}

// Open loads the libLLVM at path. A process can hold only one, because each
// registers the same command-line options.
func Open(path string) error {
	if loaded == path {
		return nil
	}
	if loaded != "" {
		return fmt.Errorf("cannot load %s beside %s", path, loaded)
	}
	var err error
	library, err = purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err != nil {
		return fmt.Errorf("cannot load libLLVM: %w", err)
	}
	if symbol("ContextCreate") == 0 {
		return fmt.Errorf("%s does not export LLVM's C API", path)
	}
	for _, table := range tables {
		for field, fn := range table.Fields() {
			if address := symbol(field.Name); address != 0 {
				purego.RegisterFunc(fn.Addr().Interface(), address)
				continue
			}
			// A job that never makes this call still works on this version.
			fn.Set(reflect.MakeFunc(field.Type, func([]reflect.Value) []reflect.Value {
				panic(path + " has no LLVM" + field.Name)
			}))
		}
	}
	bindHotCalls()
	registerTargets()
	SetOptions(preserveUseLists)
	loaded = path
	return nil
}

// A few passes depend on the order of use lists, which opt keeps in bitcode. Older
// versions, 19 among them, ignore this option and offer no other way.
const preserveUseLists = "-preserve-bc-uselistorder"

// SetOptions sets command-line options of LLVM for the whole process.
func SetOptions(options ...string) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	var argv []*byte
	for _, arg := range append([]string{"irsift"}, options...) {
		text := []byte(arg + "\x00")
		pinner.Pin(&text[0])
		argv = append(argv, &text[0])
	}
	support.ParseCommandLineOptions(int32(len(argv)), argv, "")
}

func symbol(name string) uintptr {
	address, _ := purego.Dlsym(library, "LLVM"+name) // zero if there is none
	return address
}

// registerTargets does the work of LLVMInitializeAllTargets and its siblings,
// which are inline functions and so not in the library.
func registerTargets() {
	const names = `AArch64 AMDGPU ARM AVR BPF Hexagon Lanai LoongArch M68k Mips MSP430 NVPTX PowerPC RISCV
		Sparc SystemZ VE WebAssembly X86 XCore Xtensa`
	for target := range strings.FieldsSeq(names) {
		for _, part := range []string{"TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"} {
			if initialize := symbol("Initialize" + target + part); initialize != 0 {
				purego.SyscallN(initialize)
			}
		}
	}
}

type (
	message  *byte   // a C string that the caller must free
	errorRef uintptr // null on success
	buffer   uintptr
)

var support = bind[struct {
	GetVersion                            func(major, minor, patch *uint32)
	ParseCommandLineOptions               func(argc int32, argv []*byte, overview string)
	DisposeMessage                        func(message)
	GetErrorMessage                       func(errorRef) message
	DisposeErrorMessage                   func(message)
	CreateMemoryBufferWithMemoryRangeCopy func(data []byte, size int, name string) buffer
	GetBufferStart                        func(buffer) *byte
	GetBufferSize                         func(buffer) int
	DisposeMemoryBuffer                   func(buffer)
}]()

// Version returns the version of the loaded library, such as "22.1.8".
func Version() string {
	var major, minor, patch uint32
	support.GetVersion(&major, &minor, &patch)
	return fmt.Sprintf("%d.%d.%d", major, minor, patch)
}

func goString(text *byte) string {
	length := 0
	for text != nil && *(*byte)(unsafe.Add(unsafe.Pointer(text), length)) != 0 {
		length++
	}
	return sized(text, length)
}

// sized copies a C string whose length is known.
func sized(text *byte, length int) string {
	return string(unsafe.Slice(text, length))
}

// takeMessage copies a message, and frees it.
func takeMessage(m message) string {
	defer support.DisposeMessage(m)
	return goString(m)
}

func messageError(m message) error {
	return errors.New(strings.TrimSpace(takeMessage(m)))
}

// take converts the error, and frees it.
func (e errorRef) take() error {
	if e == 0 {
		return nil
	}
	text := support.GetErrorMessage(e)
	defer support.DisposeErrorMessage(text)
	return errors.New(goString(text))
}

func newBuffer(name string, data []byte) buffer {
	return support.CreateMemoryBufferWithMemoryRangeCopy(data, len(data), name)
}

// take copies the content, and frees the buffer.
func (b buffer) take() []byte {
	defer support.DisposeMemoryBuffer(b)
	return append([]byte(nil), unsafe.Slice(support.GetBufferStart(b), support.GetBufferSize(b))...)
}

// list collects a linked list, so that callers may change it as they go.
func list[Node ~uintptr](first Node, next func(Node) Node) []Node {
	var nodes []Node
	for node := first; node != 0; node = next(node) {
		nodes = append(nodes, node)
	}
	return nodes
}
