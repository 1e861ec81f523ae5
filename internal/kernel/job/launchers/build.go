package launchers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// A build is the compiled files, and once it is linked, their driver.
type build struct {
	Request
	launcher.Code
	host     *toolchain.Host
	compiled []*compiledFile // those that could be
	skipped  []campaign.Skip
	program  hostcode.Program
	modules  []deviceModule // by number
	stacks   hosted.Symbolizer
	// scratch is a folder for the link, and for the executable that call stacks are read from.
	scratch string
}

type compiledFile struct {
	frontend.ProgramFile
	hostCode   hostcode.Module
	kept       []string // the functions that only a name on the command line or in a manifest gives code
	deviceCode []byte   // bitcode
	object     []byte
}

// A deviceModule is the device code of one file.
type deviceModule struct {
	path    string
	code    *prepare.DeviceCode
	symbols map[string]string // by the names that the host's code has
}

// compile compiles the host code, and keeps the functions of those names. A file that fails is skipped, unless all do.
func (r Request) compile(ctx context.Context, tools *toolchain.Host, names []string) (*build, error) {
	b := &build{Request: r, host: tools, stacks: hosted.Symbolizer{}}
	b.HeaderDirs = hosted.HeaderDirs(tools.Toolchain, r.Toolkit)
	var inputs []files.Input
	for _, file := range r.Files {
		inputs = append(inputs, files.Input{Path: file.Path})
	}
	if r.Toolkit.Torch.Root != "" {
		slog.Info(fmt.Sprintf("compiling %s with %v, which is slow only the first time",
			prose.Plural(len(inputs), "file"), r.Toolkit.Torch))
	}
	compileOne := func(ctx context.Context, session *toolchain.Session, input files.Input) (*compiledFile, error) {
		return b.compileHostSide(ctx, session, slices.Index(r.paths(), input.Path), names)
	}
	loaded, err := campaign.Load(ctx, tools, r.Jobs, inputs, compileOne)
	var modules []hostcode.Module
	for _, file := range loaded.Usable {
		b.compiled = append(b.compiled, file.Value)
		modules = append(modules, file.Value.hostCode)
	}
	b.skipped = loaded.Unusable
	b.program = hostcode.Join(modules)
	return b, err
}

func (r Request) paths() (paths []string) {
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

func (b *build) compileHostSide(
	ctx context.Context, session *toolchain.Session, number int, names []string,
) (*compiledFile, error) {
	file := &compiledFile{ProgramFile: b.Files[number]}
	compile := func(kept ...string) error {
		bitcode, err := file.HostBitcode(ctx, b.host, b.Toolkit, host.Placeholder(file.Source), kept...)
		if err != nil {
			return err
		}
		file.kept = kept
		key := []string{"kernel.hostcode", cache.Hash(bitcode), fmt.Sprint(number, b.HeaderDirs)}
		file.hostCode, err = toolchain.Memo(b.host, key, func() (hostcode.Module, error) {
			return hostcode.Prepare(ctx, session, bitcode, number, b.HeaderDirs)
		})
		return err
	}
	if err := compile(); err != nil {
		return nil, err
	}
	// Clang makes no code for a static function or a template that nothing calls.
	missing := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		template, _, _ := strings.Cut(name, "<")
		unqualified := template[strings.LastIndex(template, ":")+1:]
		return name == "" || len(named(file.hostCode.Functions, name)) > 0 ||
			!bytes.Contains(textOf(file.Path), []byte(unqualified))
	})
	if len(missing) == 0 {
		return file, nil
	}
	if err := compile(missing...); err != nil && !errs.IsInput(err) { // or else the name is reported as unknown
		return nil, err
	}
	for i, f := range file.hostCode.Functions {
		for _, name := range missing {
			template, _, isInstance := strings.Cut(name, "<")
			if isInstance && f.Matches(template) && f.IsKept {
				file.hostCode.Functions[i].Requested = name
			}
		}
	}
	return file, nil
}

func named(functions []hostcode.Function, name string) []hostcode.Function {
	return slices.DeleteFunc(slices.Clone(functions), func(f hostcode.Function) bool { return !f.Matches(name) })
}

// coverageFlags give the driver the host's edges and comparisons.
var coverageFlags = append([]string{
	"-c", "-fPIC", "-O1", "-ffp-contract=off", "-fsanitize-coverage=trace-pc-guard,trace-cmp,no-prune",
}, frontend.WholeStacks...)

// compileRest compiles all that the link needs at once, the slowest first.
func (b *build) compileRest(ctx context.Context) error {
	var steps []func(context.Context) error
	for _, file := range b.compiled {
		if file.Language == frontend.CUDA {
			steps = append(steps, func(ctx context.Context) (err error) {
				file.deviceCode, err = file.DeviceBitcode(ctx, b.host, b.Toolkit, file.kept...)
				return err
			})
		}
	}
	for _, buildRuntime := range host.DriverParts(b.Toolkit) {
		steps = append(steps, func(ctx context.Context) error {
			_, err := buildRuntime(ctx, b.host, b.Toolkit)
			return err
		})
	}
	for _, file := range b.compiled {
		steps = append(steps, func(ctx context.Context) (err error) {
			bitcode := files.Input{Path: file.Path, Builtin: file.hostCode.Bitcode}
			file.object, err = toolchain.Memo(b.host, []string{"kernel.object", cache.Hash(bitcode.Builtin)},
				func() ([]byte, error) { return b.host.Compile(ctx, bitcode, "ir", coverageFlags...) })
			return err
		})
	}
	return b.host.Parallel(ctx, b.Jobs, len(steps), func(ctx context.Context, _ *toolchain.Session, i int) error {
		return steps[i](ctx)
	})
}

// link makes the driver. The caller must close the build.
func (b *build) link(ctx context.Context) (err error) {
	if err := b.compileRest(ctx); err != nil {
		return err
	}
	if b.scratch, err = os.MkdirTemp("", "irsift-"); err != nil {
		return err
	}
	var objects []string
	for i, file := range b.compiled {
		objects = append(objects, filepath.Join(b.scratch, fmt.Sprint(i), filepath.Base(file.Path)+".o"))
		if err := files.Write(objects[i], file.object); err != nil {
			return err
		}
	}
	if err := host.LinkDriver(ctx, b.host, b.Toolkit, objects, b.executablePath()); err != nil {
		return err
	}
	if b.Executable, err = os.ReadFile(b.executablePath()); err != nil {
		return err
	}
	b.Hash = cache.Hash(b.Executable)
	return b.loadDeviceCode(ctx)
}

func (b *build) executablePath() string { return filepath.Join(b.scratch, "driver") }

func (b *build) close() error {
	if b.scratch == "" {
		return nil
	}
	return os.RemoveAll(b.scratch)
}

// loadDeviceCode links the relocatable files with one another, as the driver will ask for them.
func (b *build) loadDeviceCode(ctx context.Context) error {
	var groups [][]host.Image
	var relocatable []host.Image
	dir := files.Canonical(".")
	for _, file := range b.compiled {
		image := host.Image{Bitcode: file.deviceCode, Source: file.Source, Dir: dir, Toolkit: b.Toolkit}
		switch {
		case file.deviceCode == nil:
		case file.IsRelocatable():
			relocatable = append(relocatable, image)
		default:
			groups = append(groups, []host.Image{image})
		}
	}
	if relocatable != nil {
		groups = append(groups, relocatable)
	}
	session := b.host.NewSession()
	defer session.Close()
	b.Modules = map[string][]byte{}
	b.Built = map[host.KernelName][]byte{}
	for _, images := range groups {
		code, err := prepare.LoadDeviceCode(ctx, session, images, host.FirstVariable+len(b.Variables))
		if err != nil {
			return err
		}
		reply := code.Reply(len(b.modules))
		b.Modules[images[0].Source.Path] = reply.Content()
		b.Variables = append(b.Variables, code.Variables...)
		for i, symbols := range code.Symbols {
			b.modules = append(b.modules, deviceModule{path: images[i].Source.Path, code: code, symbols: symbols})
		}
	}
	return nil
}

// describe returns a kernel that may not be built yet.
func (b *build) describe(name host.KernelName) (k abi.Kernel, exists bool) {
	if name.Module < 0 || name.Module >= len(b.modules) {
		return k, false
	}
	m := b.modules[name.Module]
	k, hasCode := m.code.Find(cmp.Or(m.symbols[name.Symbol], name.Symbol))
	if hasCode {
		k.File = m.code.Path(k.File)
	}
	return k, true
}

// buildKernels adds them to the code, in order.
func (b *build) buildKernels(ctx context.Context, names ...host.KernelName) error {
	built := make([]cpu.Build, len(names))
	err := b.host.Parallel(ctx, b.Jobs, len(names), func(ctx context.Context, s *toolchain.Session, i int) (err error) {
		k, exists := b.describe(names[i])
		if !exists {
			return errors.New("the driver has asked for a kernel of no file, so its memory may be corrupt")
		}
		slog.Debug("building a kernel", "name", k.Name)
		built[i], err = b.modules[names[i].Module].code.Build(ctx, s, k.Symbol)
		return err
	})
	if err != nil {
		return err
	}
	for i, name := range names {
		k := built[i].Kernel
		b.Kernels = append(b.Kernels, hosted.NewKernel(k, b.modules[name.Module].code.IsLibrarys(k)))
		reply := host.KernelReply(len(b.Kernels), built[i])
		b.Built[name] = reply.Content()
	}
	return nil
}

// newDriver returns one that builds any kernel that it lacks, so no other may run meanwhile.
func (b *build) newDriver(session *toolchain.Session) (*launcher.Driver, error) {
	driver, err := launcher.NewDriver(session, &b.Code, nil)
	driver.Build = func(ctx context.Context, name host.KernelName) error { return b.buildKernels(ctx, name) }
	return driver, err
}

// frames returns those of the user's files. The driver runs from memory, and libraries have none of them.
func (b *build) frames(ctx context.Context, o *host.Operation) []abi.Frame {
	var stack []host.Address
	for _, address := range o.Stack {
		if strings.HasPrefix(address.File, "/memfd:") {
			stack = append(stack, host.Address{File: b.executablePath(), Offset: address.Offset})
		}
	}
	return b.stacks.Frames(ctx, stack, b.HeaderDirs)
}
