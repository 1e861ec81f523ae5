package llvm

// A JIT is an LLJIT instance: it links object files into this process, against
// the libraries that the process has loaded with RTLD_GLOBAL.
type JIT uintptr

type dylib uintptr

var orc = bind[struct {
	OrcCreateLLJIT          func(created *JIT, builder uintptr) errorRef
	OrcDisposeLLJIT         func(JIT) errorRef
	OrcLLJITGetMainJITDylib func(JIT) dylib
	OrcLLJITAddObjectFile   func(JIT, dylib, buffer) errorRef
	OrcLLJITLookup          func(j JIT, address *uintptr, name string) errorRef
}]()

// NewJIT returns an empty JIT, which the caller must dispose of.
func NewJIT() (JIT, error) {
	var jit JIT
	err := orc.OrcCreateLLJIT(&jit, 0).take()
	return jit, err
}

// Dispose unmaps the JIT's code and data.
func (j JIT) Dispose() error { return orc.OrcDisposeLLJIT(j).take() }

// AddObject adds an object file, which is linked when a lookup first needs it.
func (j JIT) AddObject(name string, object []byte) error {
	return orc.OrcLLJITAddObjectFile(j, orc.OrcLLJITGetMainJITDylib(j), newBuffer(name, object)).take()
}

// Lookup returns the address of a symbol.
func (j JIT) Lookup(name string) (uintptr, error) {
	var address uintptr
	err := orc.OrcLLJITLookup(j, &address, name).take()
	return address, err
}
