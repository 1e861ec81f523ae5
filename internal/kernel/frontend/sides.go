package frontend

// This file compiles the sides of a file whose launchers are to be fuzzed, each by itself.

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

// DeviceBitcode compiles a CUDA file's device code, with the kernels that the named host functions instantiate.
func (f ProgramFile) DeviceBitcode(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, functions ...string,
) ([]byte, error) {
	step := wholeSide{Side: DeviceSide, Flags: deviceOutput, Kept: functions, IsLenient: true}
	return f.compile(ctx, host, toolkit, step)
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
) ([]byte, error) {
	flags := slices.Concat(hostOutput, f.HostFlags, hostBitcode)
	step := wholeSide{Side: HostSide, Flags: flags, Image: image, Kept: functions, IsLenient: true}
	return f.compile(ctx, host, toolkit, step)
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
