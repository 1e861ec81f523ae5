package frontend

// This file compiles the sides of a file whose launchers are to be fuzzed, each by itself. With PyTorch's headers
// that takes long, so the results are cached by the preprocessed text.

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

// DeviceBitcode compiles a CUDA file's device code, with the kernels that the named host functions instantiate.
func (f ProgramFile) DeviceBitcode(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, functions ...string,
) (bitcode []byte, err error) {
	err = f.compiling(ctx, host.Toolchain, toolkit, func(c *compilation) error {
		if err := c.keep(functions); err != nil {
			return err
		}
		bitcode, err = f.compileCached(ctx, host, c, deviceOutput, "")
		return err
	})
	return bitcode, err
}

// hostBitcode has the types and names of parameters, and every call that the source makes.
var hostBitcode = []string{
	"-emit-llvm", "-g", "-O1", "-Xclang", "-disable-llvm-passes", "-fno-discard-value-names",
	"-fdebug-compilation-dir=.", "-fno-strict-aliasing",
	// Or the members that a launcher leaves unset in a kernel's parameter would differ from call to call.
	"-ftrivial-auto-var-init=pattern",
}

// HostBitcode compiles the file's host code, which registers the image if the file is CUDA. It then has code for
// the functions that are named, even if they are static, inline or templates, and nothing calls them.
func (f ProgramFile) HostBitcode(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, image []byte, functions ...string,
) (bitcode []byte, err error) {
	err = f.compiling(ctx, host.Toolchain, toolkit, func(c *compilation) error {
		flags := slices.Concat(hostOutput, f.HostFlags, hostBitcode)
		if f.Language == CUDA {
			embedding, err := c.turnToHost(image)
			if err != nil {
				return err
			}
			flags = append(flags, embedding...)
			if err := c.keep(functions); err != nil {
				return err
			}
		}
		bitcode, err = f.compileCached(ctx, host, c, flags, cache.Hash(image))
		return err
	})
	return bitcode, err
}

// KeptPrefix and a position name the variable that points to each function that HostBitcode keeps.
const KeptPrefix = "irsift_kept_"

// keep takes the addresses of functions.
func (c *compilation) keep(functions []string) error {
	if len(functions) == 0 {
		return nil
	}
	main, err := c.file(files.Input{Path: c.Path}.Operand())
	if err != nil {
		return err
	}
	main.text = append(slices.Clone(main.text), "\n#line 1 \"--launcher\"\n"...)
	for i, name := range functions {
		main.text = fmt.Appendf(main.text, "__attribute__((used)) static auto *%s%d = &%s;\n", KeptPrefix, i, name)
	}
	return nil
}

// compileCached takes a hash of whatever else the flags make clang read.
func (f ProgramFile) compileCached(
	ctx context.Context, host *toolchain.Host, c *compilation, flags []string, otherInput string,
) ([]byte, error) {
	c.isLenient = true
	run := func(more ...string) ([]byte, error) {
		if f.Language == CUDA {
			return c.compile(ctx, slices.Concat(flags, more)...)
		}
		return c.compilePlain(ctx, f.Language, slices.Concat(flags, more))
	}
	text, err := run("-E")
	if err != nil {
		return nil, err
	}
	text = fmt.Appendf(text, "%q %q %q %q %s", flags, c.Flags, c.Switches, c.Arch, otherInput)
	key := cache.Hash(bytes.ReplaceAll(text, []byte(c.dir), []byte(ownDir)))
	return toolchain.Memo(host, []string{"kernel.side", key}, func() ([]byte, error) { return run() })
}
