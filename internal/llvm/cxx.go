package llvm

// This file has the few calls of LLVM's C++ API that irsift makes, since the C API has nothing like them. They are
// found by their mangled names, so a version in which a signature has changed gives an error and not a crash.

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/ebitengine/purego"
)

// expectedMachine is an Expected<unique_ptr<TargetMachine>>. It is padded, so that it is returned through memory.
type expectedMachine struct {
	Machine TargetMachine
	Flags   uint64 // the lowest bit is set for an error
	_, _    uint64
}

var cxx struct {
	resetOptions  func()
	registerFlags func(this *uint64)
	createMachine func(triple string, length int, level int32) expectedMachine
	setGate       func(Context, *gateObject)
}

var bindCXX = sync.OnceValue(func() error {
	for _, err := range []error{
		bindMangled(&cxx.resetOptions, "_ZN4llvm2cl25ResetAllOptionOccurrencesEv"),
		bindMangled(&cxx.registerFlags, "_ZN4llvm7codegen20RegisterCodeGenFlagsC1Ev"),
		bindMangled(&cxx.createMachine,
			"_ZN4llvm7codegen28createTargetMachineForTripleENS_9StringRefENS_15CodeGenOptLevelE"),
		bindMangled(&cxx.setGate, "_ZN4llvm11LLVMContext14setOptPassGateERNS_11OptPassGateE"),
	} {
		if err != nil {
			return err
		}
	}
	cxx.registerFlags(new(uint64))
	return nil
})

func bindMangled[Function any](fn *Function, name string) error {
	address, err := purego.Dlsym(library, name)
	if err != nil {
		return fmt.Errorf("%s does not export %s", loaded, name)
	}
	purego.RegisterFunc(fn, address)
	return nil
}

// ReplaceOptions gives all command-line options their defaults, and then sets these. They may be any of llc's.
// The exception is -regalloc, which LLVM reads only once in the life of a process.
func ReplaceOptions(options ...string) error {
	if err := bindCXX(); err != nil {
		return err
	}
	cxx.resetOptions()
	SetOptions(append([]string{preserveUseLists}, options...)...)
	return nil
}

// NewMachineFromOptions returns the machine that llc would make of the options that ReplaceOptions has set, such as
// -mcpu and -function-sections. The caller must dispose of it.
func NewMachineFromOptions(triple string) (TargetMachine, error) {
	const defaultLevel = 2
	if err := bindCXX(); err != nil {
		return 0, err
	}
	result := cxx.createMachine(triple, len(triple), defaultLevel)
	if result.Flags&1 != 0 {
		return 0, errorRef(result.Machine).take()
	}
	return result.Machine, nil
}

// A Gate is asked before each optional pass whether that is to run. It is what -opt-bisect-limit is built on.
// The unit is a description of what the pass is about to work on, such as "function (main)".
type Gate func(pass, unit string) bool

// A gateObject is laid out as an OptPassGate is: a pointer to its virtual functions.
type gateObject struct{ methods *gateMethods }

type gateMethods struct {
	_, _                     uintptr // the destructors, which LLVM never calls
	shouldRunPass, isEnabled uintptr
}

// activeGate is one for the process, since callbacks cannot be freed.
var activeGate Gate

var nativeGate = sync.OnceValue(func() *gateObject {
	shouldRun := func(_ uintptr, pass *byte, passLength int, unit *byte, unitLength int) bool {
		return activeGate == nil || activeGate(sized(pass, passLength), sized(unit, unitLength))
	}
	gate := &gateObject{methods: &gateMethods{
		shouldRunPass: purego.NewCallback(shouldRun),
		isEnabled:     symbol("IsMultithreaded"), // which just returns true, and far sooner than a callback
	}}
	gatePinner.Pin(gate)
	gatePinner.Pin(gate.methods)
	return gate
})

var gatePinner runtime.Pinner

// WithGate calls run, during which the gate decides on the passes of the context, in both pass managers.
func (c Context) WithGate(gate Gate, run func() error) error {
	if err := bindCXX(); err != nil {
		return err
	}
	cxx.setGate(c, nativeGate())
	activeGate = gate
	defer func() { activeGate = nil }()
	return run()
}
