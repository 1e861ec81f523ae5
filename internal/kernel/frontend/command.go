package frontend

// The command line on which clang compiles a CUDA file as nvcc would.

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/prose"
)

// flags returns clang's command line, and writes the edited files that it names.
func (c *compilation) flags(output []string) ([]string, error) {
	if c.language != CUDA {
		return c.plainFlags(output), nil
	}
	flags := []string{
		"-std=gnu++17", "-w", "-ferror-limit=0", "-Wno-c++11-narrowing", "-Wno-register", "-Wno-address-of-temporary",
		"-nocudainc", "-nocudalib", "-Xclang", "-target-sdk-version=12.8",
		"-isystem", c.dir, "-idirafter", c.stubPath(""), "-include", "irsift_cuda.h",
		"-ffile-prefix-map=" + c.dir + "=" + ownDir,
	}
	if c.toolkit.Root != "" {
		flags = append(flags, "-isystem", c.toolkit.Include, "-isystem", filepath.Join(c.toolkit.Include, "cccl"))
		// Clang's wrapper includes "cuda.h" and others. It is made to seem to lie in the toolkit's
		// folder, so that it gets the toolkit's headers, and not a project's of the same name.
		wrapper := filepath.Join(c.toolkit.Include, "irsift_wrapper.h")
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", wrapper+";"+c.wrapper)
		flags = append(flags, `-DIRSIFT_WRAPPER="`+wrapper+`"`)
	}
	// Ours come after the user's, because the last one wins.
	flags = slices.Concat(flags, c.nvccFlags(), c.torchFlags(), c.Flags, c.arch.flags(), output)
	flags = append(flags, "-fuse-cuid=none", "-fno-color-diagnostics", "-o", "-")
	if c.side == DeviceSide || !c.isWhole {
		// -O2 without passes gives IR that can be inlined, and nvcc does not use the types of accesses for aliasing.
		flags = append(flags,
			"-O2", "-Xclang", "-disable-llvm-passes", "-fno-strict-aliasing", "-fno-discard-value-names",
			"-fno-strict-float-cast-overflow", // or clang folds (int)INFINITY to poison, where a GPU saturates
			"-fdebug-compilation-dir=.")
	}
	if c.side == HostSide {
		flags = append(flags, "--cuda-host-only")
	} else {
		flags = append(flags, "--cuda-device-only")
	}
	for _, file := range c.editedInOrder() {
		if bytes.Equal(file.text, file.original) {
			continue
		}
		edited := filepath.Join(c.dir, "edited", fmt.Sprint(file.number))
		if err := files.Write(edited, file.text); err != nil {
			return nil, err
		}
		flags = append(flags, "-Xclang", "-remap-file", "-Xclang", file.path+";"+edited)
	}
	if c.Builtin != nil {
		return append(flags, "-x", "cuda", "-"), nil
	}
	return append(flags, "-x", "cuda", files.Input{Path: c.Path}.Operand()), nil
}

var lenientC = strings.Fields(`-Wno-implicit-function-declaration -Wno-implicit-int -Wno-int-conversion
	-Wno-incompatible-pointer-types -Wno-return-mismatch`)

// plainFlags are for C or C++, which nvcc leaves to the host's compiler.
func (c *compilation) plainFlags(output []string) []string {
	flags := []string{
		"-w", "-isystem", c.toolkit.Include, "-isystem", filepath.Join(c.toolkit.Include, "cccl"), "-isystem", c.dir,
		"-Wno-c++11-narrowing", "-Wno-register", "-ffile-prefix-map=" + c.dir + "=" + ownDir,
	}
	for _, name := range c.Switches {
		if strings.HasPrefix(switchFlags[name], "-D") {
			flags = append(flags, switchFlags[name])
		}
	}
	isOthersStandard := func(flag string) bool {
		return strings.HasPrefix(flag, "-std=") && strings.Contains(flag, "++") != (c.language == CXX)
	}
	own := slices.DeleteFunc(slices.Concat(c.torchFlags(), c.Flags), isOthersStandard)
	operands := []string{"-x", string(c.language), files.Input{Path: c.Path}.Operand(), "-o", "-"}
	return slices.Concat(flags, lenientC, own, output, operands)
}

// nvccFlags returns the flags that make clang define and do what nvcc would.
func (c *compilation) nvccFlags() (flags []string) {
	for _, name := range c.Switches {
		if flag := switchFlags[name]; flag != "" {
			flags = append(flags, flag)
		}
	}
	if c.NotNVCC {
		return flags
	}
	if c.side == DeviceSide {
		flags = append(flags, c.arch.deviceMacros()...)
	}
	numbers := []int{10 * c.arch.capability}
	for _, name := range c.Archs {
		if other, known := parseArch(name); known {
			numbers = append(numbers, 10*other.capability)
		}
	}
	slices.Sort(numbers)
	version := c.toolkit.version()
	return append(flags,
		"-D__CUDA_ARCH_LIST__="+prose.Join(slices.Compact(numbers), ","),
		fmt.Sprint("-DIRSIFT_CUDA_MAJOR=", version/1000),
		fmt.Sprint("-DIRSIFT_CUDA_MINOR=", version%1000/10))
}
