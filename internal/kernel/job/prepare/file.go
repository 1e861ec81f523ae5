package prepare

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
	"sync"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/draft"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/target"
	"github.com/irsift/irsift/internal/kernel/triton"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// This file compiles CUDA files to bitcode, and finds the kernels in them.

// A File is a compiled CUDA file, or what a built target has of one.
type File struct {
	frontend.Source
	Kernels []abi.Kernel
	hash    string // of all that its modules are built from

	// A built target has only this: its kernels, by symbol.
	prebuilt map[string]target.Kernel

	toolkit        frontend.Toolkit
	compiled       frontend.TranslationUnit
	input          instrument.Input
	withPTX        bool
	libraryKernels int // how many of the toolkit's own it instantiates, which are not among Kernels
	hostSide       *hostSide
}

// hostSide is what a file's host code says. It is compiled once, when the first draft needs it.
type hostSide struct {
	once  sync.Once
	sites map[string][]draft.LaunchSite // by kernel symbol
	err   error
}

// compile compiles the request's files, and instantiates any templates among the names.
func (r Request) compile(ctx context.Context, host *toolchain.Host, names []string) (campaign.Inputs[*File], error) {
	if r.Target != nil {
		return filesOf(r.Target), nil
	}
	libraries, err := r.libraries(ctx, host)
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
	compileOne := func(ctx context.Context, session *toolchain.Session, input files.Input) (*File, error) {
		file := &File{
			Source:   sources[input.Path],
			toolkit:  r.Toolkit,
			input:    libraries,
			withPTX:  r.WithPTX,
			hostSide: &hostSide{},
		}
		if triton.IsPython(file.Path) {
			return file, file.compileTriton(ctx, session)
		}
		err := file.compile(ctx, session)
		if file.lacksTorch(err) {
			err = file.compileWithTorch(ctx, session, err)
		}
		if err != nil {
			return nil, err
		}
		if file.compiled.Removals > 0 {
			slog.Info(fmt.Sprintf("%s: some host code does not compile, and was left out", file.Path))
		}
		file, err = file.instantiate(ctx, session, names, len(inputs) == 1)
		if err == nil && r.OnlyLibdevice {
			file.hash = cache.Key(file.hash, "only libdevice")
		}
		return file, err
	}
	return campaign.Load(ctx, host, r.Jobs, inputs, compileOne)
}

// libraries returns the part of the instrumenter's input that all files share.
func (r Request) libraries(ctx context.Context, host *toolchain.Host) (input instrument.Input, err error) {
	input.HeaderDirs = frontend.HeaderDirs(host.Toolchain, r.Toolkit)
	if input.Library, err = instrument.BuildLibrary(ctx, host); err != nil {
		return input, err
	}
	if r.Toolkit.Libdevice != "" {
		input.Libdevice, err = os.ReadFile(r.Toolkit.Libdevice)
	}
	if r.OnlyLibdevice {
		input.Library = input.Libdevice
	}
	return input, err
}

// filesOf returns a built target's files as if they had just been compiled.
func filesOf(t *target.Target) (inputs campaign.Inputs[*File]) {
	for _, built := range t.Files {
		file := &File{Source: built.Source, hash: built.Digest(), prebuilt: map[string]target.Kernel{}}
		file.hostSide = &hostSide{}
		for _, k := range built.Kernels {
			file.Kernels = append(file.Kernels, k.Kernel)
			file.prebuilt[k.Kernel.Symbol] = k
		}
		inputs.Add(files.Input{Path: file.Path}, file)
	}
	return inputs
}

// compile compiles the device code, and sets Kernels.
func (f *File) compile(ctx context.Context, session *toolchain.Session) (err error) {
	f.compiled, err = frontend.Compile(ctx, session.Host, f.toolkit, f.Source, frontend.DeviceSide)
	if err != nil {
		return err
	}
	f.setBitcode(f.compiled.Output)

	kernels, err := toolchain.Memo(session.Host, []string{"kernel.describe", f.hash}, func() ([]abi.Kernel, error) {
		return describe.Call(ctx, session, f.input.Bitcode, 5*time.Minute)
	})
	if worker.AsFailure(err) != nil {
		return errs.Inputf("%s cannot be read: LLVM %s", f.Path, err.Error())
	}
	f.Kernels = nil
	f.libraryKernels = 0
	for _, k := range kernels {
		if number, err := strconv.Atoi(k.Requested); err == nil {
			k.Requested = f.Instances[number]
		}
		isAskedFor := k.Requested != ""
		switch {
		case !isAskedFor && isCUBsEmptyKernel(k):
			// Including CUB is enough to instantiate it, so it is not worth a mention.
		case !isAskedFor && f.isToolkits(k):
			f.libraryKernels++
		default:
			f.Kernels = append(f.Kernels, k)
		}
	}
	return err
}

// lacksTorch reports whether taking PyTorch's headers as empty has cost the file all its kernels.
func (f *File) lacksTorch(compileErr error) bool {
	isEmptied := errs.IsInput(compileErr) || compileErr == nil && len(f.Kernels) == 0 && len(f.compiled.Dropped) > 0
	return isEmptied && f.toolkit.Root != "" && slices.ContainsFunc(f.compiled.Missing, frontend.IsTorchHeader)
}

// compileWithTorch is far slower than to do without. If there is no PyTorch, the first error stands.
func (f *File) compileWithTorch(ctx context.Context, session *toolchain.Session, first error) (err error) {
	f.toolkit.Torch, err = frontend.FindTorch(ctx, "")
	if err != nil || f.toolkit.Torch.Root == "" {
		return cmp.Or(err, first)
	}
	slog.Info(fmt.Sprintf("%s: its kernels need PyTorch's headers, so compiling it with %v", f.Path, f.toolkit.Torch))
	f.input.HeaderDirs = frontend.HeaderDirs(session.Toolchain, f.toolkit)
	return f.compile(ctx, session)
}

func (f *File) setBitcode(bitcode []byte) {
	f.input.Bitcode = bitcode
	contents := []string{cache.Hash(bitcode), cache.Hash(f.input.Libdevice)}
	f.hash = cache.Key(slices.Concat([]string(f.input.HeaderDirs), contents)...)
}

// describe lists the kernels in bitcode. One that the frontend instantiated on
// request has its index among the source's Instances in Requested.
var describe = toolchain.Define("kernel.describe", func(bitcode []byte) ([]abi.Kernel, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	parsed, err := context.Parse("kernels", bitcode)
	if err != nil {
		return nil, err
	}
	kernels := instrument.Describe(parsed)
	for _, global := range parsed.Globals() {
		number, isInstance := strings.CutPrefix(global.Name(), frontend.InstancePrefix)
		if !isInstance {
			continue
		}
		for i := range kernels {
			if global.Initializer().Name() == kernels[i].Symbol {
				kernels[i].Requested = number
			}
		}
	}
	return kernels, nil
})

func isCUBsEmptyKernel(k abi.Kernel) bool {
	return k.Matches("EmptyKernel") && strings.Contains(k.File, "cub/")
}

func (f *File) isToolkits(k abi.Kernel) bool {
	return f.toolkit.Root != "" && strings.HasPrefix(k.File, f.toolkit.Include+"/")
}

// instantiate returns the file with the instances of templates among the names. Of
// several files, each takes those whose template it mentions, if they compile there.
func (f *File) instantiate(ctx context.Context, session *toolchain.Session, names []string, alone bool) (*File, error) {
	instances := slices.Clone(f.Instances)
	for _, name := range names {
		template, _, isInstance := strings.Cut(name, "<")
		if !isInstance || slices.Contains(instances, name) || hasKernel(f.Kernels, name) {
			continue
		}
		unqualified := template[strings.LastIndex(template, ":")+1:]
		if alone || f.mentions(strings.TrimSpace(unqualified)) {
			instances = append(instances, name)
		}
	}
	if len(instances) == len(f.Instances) {
		return f, nil
	}
	extended := *f
	extended.Instances = instances
	err := extended.compile(ctx, session)
	if errs.IsInput(err) && !alone {
		return f, nil
	}
	return &extended, err
}

func (f *File) mentions(word string) bool {
	text, _ := files.Input{Path: f.Path, Builtin: f.Builtin}.Read() // it has just compiled, so it can be read
	inHeader := slices.ContainsFunc(f.compiled.Templates, func(t frontend.Template) bool { return t.Name == word })
	return inHeader || bytes.Contains(text, []byte(word))
}

// launchSites returns the launches in the file's host code by kernel symbol, or none if that does not compile.
func (f *File) launchSites(ctx context.Context, session *toolchain.Session) (map[string][]draft.LaunchSite, error) {
	f.hostSide.once.Do(func() { f.hostSide.sites, f.hostSide.err = f.readLaunchSites(ctx, session) })
	return f.hostSide.sites, f.hostSide.err
}

func (f *File) readLaunchSites(ctx context.Context, session *toolchain.Session) (map[string][]draft.LaunchSite, error) {
	if triton.IsPython(f.Path) {
		sites := map[string][]draft.LaunchSite{}
		for _, v := range f.Variants {
			block := [3]draft.Expression{draft.Expression(strconv.Itoa(v.Threads())), "1", "1"}
			args := make([]draft.Expression, len(v.Kernel("").Params))
			sites[v.Symbol] = []draft.LaunchSite{{Block: block, Args: args}}
		}
		return sites, nil
	}
	compiled, err := frontend.Compile(ctx, session.Host, f.toolkit, f.Source, frontend.HostSide)
	if errs.IsInput(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var symbols []string
	for _, k := range f.Kernels {
		symbols = append(symbols, k.Symbol)
	}
	return draft.LaunchSites(ctx, session, compiled.Output, symbols)
}

func indexOfKernel(kernels []abi.Kernel, name string) int {
	return slices.IndexFunc(kernels, func(k abi.Kernel) bool { return k.Matches(name) })
}

func hasKernel(kernels []abi.Kernel, name string) bool { return indexOfKernel(kernels, name) >= 0 }
