package prepare

// This file builds the kernels of a whole program, as it comes to launch them.

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/toolchain"
)

// A DeviceCode is that of one file of a program, or of all its relocatable files.
type DeviceCode struct {
	instrument.LinkedProgram
	file    File
	dir     string
	firstID int // of its variables
}

// LoadDeviceCode links the images. Their variables are numbered from an id on.
func LoadDeviceCode(
	ctx context.Context, session *toolchain.Session, images []host.Image, firstID int,
) (code *DeviceCode, err error) {
	first := images[0]
	code = &DeviceCode{file: File{Source: first.Source, toolkit: first.Toolkit}, dir: first.Dir, firstID: firstID}
	code.file.input, err = Request{Toolkit: first.Toolkit}.libraries(ctx, session.Host)
	if err != nil {
		return nil, err
	}
	var modules [][]byte
	for _, image := range images {
		modules = append(modules, image.Bitcode)
	}
	code.LinkedProgram, err = instrument.LinkProgram(ctx, session, modules, firstID)
	code.file.setBitcode(code.Bitcode)
	if err == nil && firstID+len(code.Variables) > host.FirstAllocation {
		err = errs.Inputf("the program has more than %d variables on the device",
			host.FirstAllocation-host.FirstVariable)
	}
	return code, err
}

// Hash is of all that its kernels are built from.
func (c *DeviceCode) Hash() string { return c.file.hash }

// Reply answers LoadModule, as runtime/modules.cpp of package host reads it. The modules get numbers from the first on.
func (c *DeviceCode) Reply(firstModule int) (reply host.Reply) {
	for i := range c.Symbols {
		reply.AddNumbers(firstModule + i)
	}
	ids := map[string]int{}
	reply.AddNumbers(len(c.Variables))
	for i, v := range c.Variables {
		ids[v.Symbol] = c.firstID + i
		reply.AddNumbers(c.firstID+i, v.Size)
		reply.AddBytes(v.Content)
	}
	for _, symbols := range c.Symbols {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(symbols)), func(name string) bool {
			return ids[symbols[name]] == 0
		})
		reply.AddNumbers(len(names))
		for _, name := range names {
			reply.AddBytes([]byte(name))
			reply.AddNumbers(ids[symbols[name]])
		}
	}
	return reply
}

// IsLibrarys reports whether a kernel is one of the toolkit's own, as CUB's are.
func (c *DeviceCode) IsLibrarys(kernel abi.Kernel) bool { return c.file.isToolkits(kernel) }

// Find returns the kernel that host code knows by the symbol. The two sides may differ in its return type, if an
// enable_if there depends on __CUDA_ARCH__.
func (c *DeviceCode) Find(symbol string) (k abi.Kernel, exists bool) {
	i := slices.IndexFunc(c.Kernels, func(k abi.Kernel) bool { return k.Symbol == symbol })
	if i >= 0 {
		return c.Kernels[i], true
	}
	name := demangle.Filter(symbol, demangle.NoParams)
	alike := slices.DeleteFunc(slices.Clone(c.Kernels), func(k abi.Kernel) bool {
		return demangle.Filter(k.Symbol, demangle.NoParams) != name
	})
	if len(alike) == 1 && strings.Contains(symbol, "enable_if") {
		return alike[0], true
	}
	return abi.Kernel{Name: name, Symbol: symbol, MaxThreads: 1024}, false
}

// Build returns a kernel's library. If the kernel is unsupported, its Err says so, and it has no library.
func (c *DeviceCode) Build(ctx context.Context, session *toolchain.Session, symbol string) (cpu.Build, error) {
	kernel, exists := c.Find(symbol)
	if !exists {
		kernel.UnsupportedReason = "it has no device code, as when its launch is under a test of __CUDA_ARCH__"
		return cpu.Build{Kernel: kernel}, nil
	}
	key := []string{"kernel.library", c.file.hash, kernel.Symbol}
	built, err := toolchain.Memo(session.Host, key, func() (cpu.Build, error) {
		built, err := cpu.CompileLibrary(ctx, session, c.file.input, kernel.Symbol)
		err = unsupportedIfCrashed(err, "CPU")
		if unsupported := abi.AsUnsupported(err); unsupported != nil { // the cache keeps that too
			return cpu.Build{Kernel: kernel.WithError(unsupported)}, nil
		}
		return built, err
	})
	c.relocate(&built.Kernel)
	return built, err
}

// Path returns a file of the device code as seen from the working folder, which need not be the build's.
func (c *DeviceCode) Path(file string) string {
	return files.Near(files.Resolve(c.dir, file))
}

func (c *DeviceCode) relocate(kernel *abi.Kernel) {
	paths := map[string]string{}
	relocate := func(file *string) {
		if paths[*file] == "" {
			paths[*file] = c.Path(*file)
		}
		*file = paths[*file]
	}
	relocate(&kernel.File)
	for i := range kernel.Lines {
		relocate(&kernel.Lines[i].File)
	}
	for i := range kernel.Sites {
		frames := slices.Clone(kernel.Sites[i].Frames)
		for j := range frames {
			relocate(&frames[j].File)
		}
		kernel.Sites[i].Frames = frames
	}
}
