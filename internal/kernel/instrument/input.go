package instrument

import (
	"cmp"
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

// An Input is a compiled CUDA file, and the libraries that its kernels may call.
type Input struct {
	Bitcode []byte
	// Library is our own part of libdevice, which may call the C library.
	Library []byte
	// Libdevice is a toolkit's, or nil.
	Libdevice []byte
	// HeaderDirs hold files whose lines mean nothing to the user.
	HeaderDirs files.Dirs
	// InProgram is set if host code launches the kernels, and Bitcode comes from LinkProgram.
	InProgram bool
}

// BuildLibrary returns an Input's Library.
func BuildLibrary(ctx context.Context, host *toolchain.Host) ([]byte, error) {
	return host.BuildRuntime(ctx, []fs.FS{librarySources}, "library/libdevice.c", "-emit-llvm", "-fno-math-errno")
}

type checkRequest struct {
	Input  Input
	Symbol string
}

var check = toolchain.Define("kernel.check", func(r checkRequest) (abi.Kernel, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	_, kernel, err := r.Input.Kernel(context, r.Symbol, ForCPU)
	return kernel, err
})

// Check instruments a kernel and builds nothing. If the kernel is unsupported, the error is an abi.UnsupportedError.
func (in Input) Check(ctx context.Context, session *toolchain.Session, symbol string) (abi.Kernel, error) {
	kernel, err := check.Call(ctx, session, checkRequest{Input: in, Symbol: symbol}, BuildLimit)
	return kernel, cmp.Or(err, kernel.Err())
}
