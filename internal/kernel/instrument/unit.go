package instrument

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

//go:embed library
var librarySources embed.FS

// BuildLimit bounds the time that LLVM may take over one kernel.
const BuildLimit = 10 * time.Minute

// A Unit is a compiled CUDA file, and what its kernels are instrumented with.
type Unit struct {
	Bitcode []byte
	// Library is our part of libdevice, which may call the C library. Libdevice is a
	// toolkit's, or nil.
	Library, Libdevice []byte
	// HeaderDirs hold files whose lines mean nothing to the user.
	HeaderDirs files.Dirs
}

// BuildLibrary returns a Unit's Library.
func BuildLibrary(ctx context.Context, host *toolchain.Host) ([]byte, error) {
	return host.BuildRuntime(ctx, []fs.FS{librarySources}, "library/libdevice.c", "-emit-llvm", "-fno-math-errno")
}

type checkRequest struct {
	Unit   Unit
	Symbol string
}

var check = toolchain.Define("kernel.check", func(r checkRequest) (abi.Kernel, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	_, kernel, err := r.Unit.Kernel(context, r.Symbol, ForCPU)
	return kernel, err
})

// Check instruments a kernel, which tells whether it is refused, and builds nothing.
func (u Unit) Check(ctx context.Context, session *toolchain.Session, symbol string) (abi.Kernel, error) {
	return check.Call(ctx, session, checkRequest{u, symbol}, BuildLimit)
}
