// Package kernel fuzzes unmodified CUDA kernels. The resident harness, the engines,
// launch shapes as part of a case and SIMT feedback follow GUnit.
package kernel

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/draft"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// Needs is what the job asks of a toolchain.
var Needs = toolchain.Needs{
	Job: "kernel", Oldest: 22, Newest: 23,
	Own: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM},
}

// Extensions are those of the files that the job finds in a folder.
var Extensions = []string{".cu"}

// A Request says which kernels to work on.
type Request struct {
	Sources []frontend.Source
	Toolkit frontend.Toolkit
	Target  *Target // in place of the sources
	Kernel  string  // a name, or empty for all
	Jobs    int
	// AnyMachine is set if the kernels may run where they are not prepared, so that this machine's devices say nothing.
	AnyMachine bool

	withPTX bool
	gpuArch string // of the GPU that the kernels are to run on, if any
}

// A File is a compiled CUDA file, or what a target has of one.
type File struct {
	frontend.Source
	Kernels []abi.Kernel
	unit    instrument.Unit
	withPTX bool
	built   map[string]builtKernel // by symbol, in place of the unit
	hash    string                 // of all that its kernels are built from

	compiled       frontend.TranslationUnit
	libraryKernels int // that it instantiates of the toolkit's, and that are not among Kernels
}

var describe = toolchain.Define("kernel.describe", func(bitcode []byte) ([]abi.Kernel, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("kernels", bitcode)
	if err != nil {
		return nil, err
	}
	kernels := instrument.Describe(module)
	for _, global := range module.Globals() {
		number, isInstance := strings.CutPrefix(global.Name(), frontend.InstancePrefix)
		for i := range kernels {
			if isInstance && global.Initializer().Name() == kernels[i].Symbol {
				kernels[i].Requested = number
			}
		}
	}
	return kernels, nil
})

// compile compiles the request's files, instantiating any templates among the names.
func (r Request) compile(ctx context.Context, host *toolchain.Host, names []string) (campaign.Inputs[*File], error) {
	if r.Target != nil {
		return r.Target.inputs(), nil
	}
	library, err := instrument.BuildLibrary(ctx, host)
	unit := instrument.Unit{Library: library, HeaderDirs: frontend.HeaderDirs(host.Toolchain, r.Toolkit)}
	if err == nil && r.Toolkit.Libdevice != "" {
		unit.Libdevice, err = os.ReadFile(r.Toolkit.Libdevice)
	}
	if err != nil {
		return campaign.Inputs[*File]{}, err
	}
	sources := map[string]frontend.Source{}
	var inputs []files.Input
	for _, source := range r.Sources {
		source.Arch = cmp.Or(source.Arch, frontend.ArchFor(r.gpuArch), frontend.DefaultArch)
		sources[source.Path] = source
		inputs = append(inputs, files.Input{Path: source.Path})
	}
	return campaign.Load(ctx, host, r.Jobs, inputs, func(ctx context.Context, session *toolchain.Session, input files.Input) (*File, error) {
		file := &File{Source: sources[input.Path], unit: unit, withPTX: r.withPTX}
		if err := file.compile(ctx, session, r.Toolkit); err != nil {
			return nil, err
		}
		if file.compiled.SetAside > 0 {
			slog.Info(fmt.Sprintf("%s: some host code does not compile, and was left out", file.Path))
		}
		return file.instantiate(ctx, session, r.Toolkit, names, len(inputs) == 1)
	})
}

// instantiate returns the file with the instances of templates among the names. Of
// several files, each takes those whose template it mentions, if it can.
func (f *File) instantiate(ctx context.Context, session *toolchain.Session, toolkit frontend.Toolkit, names []string, alone bool) (*File, error) {
	extended := *f
	for _, name := range names {
		template, _, isInstance := strings.Cut(name, "<")
		known := slices.Contains(extended.Instances, name) || hasKernel(f.Kernels, name)
		if isInstance && !known && (alone || f.mentions(template[strings.LastIndex(template, ":")+1:])) {
			extended.Instances = append(slices.Clone(extended.Instances), name)
		}
	}
	if len(extended.Instances) == len(f.Instances) {
		return f, nil
	}
	err := extended.compile(ctx, session, toolkit)
	if errs.IsInput(err) && !alone {
		return f, nil
	}
	return &extended, err
}

func (f *File) mentions(word string) bool {
	word = strings.TrimSpace(word)
	text, _ := files.Input{Path: f.Path, Builtin: f.Builtin}.Read() // it has just compiled
	inHeader := slices.ContainsFunc(f.compiled.Templates, func(t frontend.Template) bool { return t.Name == word })
	return inHeader || bytes.Contains(text, []byte(word))
}

func (f *File) compile(ctx context.Context, session *toolchain.Session, toolkit frontend.Toolkit) error {
	unit, err := frontend.Compile(ctx, session.Toolchain, toolkit, f.Source, frontend.DeviceSide)
	if err != nil {
		return err
	}
	f.compiled = unit
	f.unit.Bitcode = unit.Bitcode
	f.hash = cache.Key(append(slices.Clone(f.unit.HeaderDirs), cache.Hash(unit.Bitcode), cache.Hash(f.unit.Libdevice))...)
	f.Kernels, err = describe.Call(ctx, session, unit.Bitcode, 5*time.Minute)
	if worker.AsFailure(err) != nil {
		return errs.Inputf("%s cannot be read: LLVM %s", f.Path, err.Error())
	}
	for i := range f.Kernels {
		if number, err := strconv.Atoi(f.Kernels[i].Requested); err == nil {
			f.Kernels[i].Requested = f.Instances[number]
		}
	}
	// Including CUB is enough to instantiate this one.
	f.Kernels = slices.DeleteFunc(f.Kernels, func(k abi.Kernel) bool { return k.Requested == "" && isCUBsEmptyKernel(k) })
	count := len(f.Kernels)
	f.Kernels = slices.DeleteFunc(f.Kernels, func(k abi.Kernel) bool {
		return k.Requested == "" && toolkit.Root != "" && strings.HasPrefix(k.File, toolkit.Include+"/")
	})
	f.libraryKernels = count - len(f.Kernels)
	return err
}

func isCUBsEmptyKernel(k abi.Kernel) bool {
	return k.Matches("EmptyKernel") && strings.Contains(k.File, "cub/")
}

// launches returns the file's launch sites, if its host code can be compiled.
func (f *File) launches(ctx context.Context, session *toolchain.Session, toolkit frontend.Toolkit) (map[string][]draft.Launch, error) {
	unit, err := frontend.Compile(ctx, session.Toolchain, toolkit, f.Source, frontend.HostSide)
	if errs.IsInput(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var symbols []string
	for _, kernel := range f.Kernels {
		symbols = append(symbols, kernel.Symbol)
	}
	return draft.Launches(ctx, session, unit.Bitcode, symbols)
}
