// Package frontend compiles unmodified CUDA files to IR, with clang and nvcc's flags.
//
// A kernel's file often needs host headers that this machine lacks. So a missing header
// is taken as empty, and host code that then fails is removed from a copy of the file
// (hostcode.go). If that could have changed the device code, it is an error (dependence.go).
package frontend

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

//go:embed headers
var headers embed.FS

// InstancePrefix and a position name the variable that points to each of Source.Instances.
const InstancePrefix = "irsift_instance_"

// A TranslationUnit is a compiled file.
type TranslationUnit struct {
	Output []byte // bitcode, unless it says otherwise
	// Missing has the headers that were not found, and taken as empty.
	Missing []string
	// Removals counts the pieces of host code that did not compile, and were removed.
	Removals int
	// The rest is only known of the device side.
	Dropped   []DroppedLaunch
	Templates []Template // that the source and its own headers define
	TestsArch bool       // whether the project's files mention __CUDA_ARCH__
}

// ownDir is what debug information and diagnostics call our temporary folder.
const ownDir = "<irsift>"

// HeaderDirs returns the folders whose files are not the user's.
func HeaderDirs(tools *toolchain.Toolchain, toolkit Toolkit) files.Dirs {
	cudaHeaders := cmp.Or(toolkit.Include, ownDir)
	dirs := files.Dirs{ownDir, "/usr/include/", "/usr/lib/", "/../lib/", tools.Prefix + "/", cudaHeaders + "/"}
	if toolkit.Torch.Root != "" {
		dirs = append(dirs, toolkit.Torch.include()+"/")
	}
	return dirs
}

// A Side is one of the two compilations of a CUDA file.
type Side int

// The sides.
const (
	DeviceSide Side = iota
	HostSide
)

// builtinAliases are the toolkit's headers that the built-in one stands for.
var builtinAliases = []string{
	"cuda.h", "cuda_runtime.h", "cuda_runtime_api.h", "device_launch_parameters.h",
	"device_functions.h", "vector_types.h", "vector_functions.h",
}

// A compilation is a source in a temporary folder of headers and edited copies.
type compilation struct {
	Source
	TranslationUnit
	tools      *toolchain.Toolchain
	toolkit    Toolkit
	dir        string
	headerDirs files.Dirs
	language   Language
	side       Side
	arch       arch
	edited     map[string]*editedFile
	removals   []removal
	reads      *readLog
	wrapper    string // clang's header around the toolkit's
	isWhole    bool   // whether all of the file must compile, as when it is to run
	// isLenient lets an error in device code cost only its kernels, and has missing headers looked for.
	isLenient bool
	// hasHalfOperators is set once the file has failed to compile without them, as PyTorch would compile it.
	hasHalfOperators bool
}

// Compile compiles one side of the source. Errors confined to host code do not stop it.
func Compile(
	ctx context.Context, host *toolchain.Host, toolkit Toolkit, source Source, side Side,
) (TranslationUnit, error) {
	return compileCached(ctx, host, toolkit, source, []string{fmt.Sprint(side)}, func(c *compilation) (err error) {
		c.side = side
		if side == DeviceSide {
			return c.compileDevice(ctx)
		}
		c.Output, err = c.compile(ctx, "-emit-llvm", "-c", "-g0")
		return err
	})
}

func withCompilation(
	ctx context.Context, tools *toolchain.Toolchain, toolkit Toolkit, source Source, work func(*compilation) error,
) (err error) {
	if err := CheckArch(source.Arch); err != nil {
		return errs.Inputf("%s: %w", source.Path, err)
	}
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	c := &compilation{Source: source, tools: tools, toolkit: toolkit, dir: dir, language: CUDA}
	c.reads = &readLog{all: map[string]bool{}}
	c.isLenient = toolkit.Torch.Root != ""
	c.edited = map[string]*editedFile{}
	c.arch, _ = parseArch(source.Arch)
	c.headerDirs = append(HeaderDirs(tools, toolkit), dir)
	if err := errors.Join(c.copyHeaders(), c.openMain(), c.findWrapper(ctx)); err != nil {
		return err
	}
	return work(c)
}

// deviceOutput has debug information, since the names and types of arguments reach the IR only in that.
var deviceOutput = []string{
	"-emit-llvm", "-c", "-g", "--cuda-noopt-device-debug", "-Xclang", "-debug-info-kind=standalone",
	"-ftrivial-auto-var-init=zero",
}

func (c *compilation) compileDevice(ctx context.Context) (err error) {
	if c.Output, err = c.compile(ctx, deviceOutput...); err != nil {
		return err
	}
	project, err := c.projectFiles()
	if err != nil {
		return err
	}
	if err := c.checkDeclarations(ctx); err != nil {
		return err
	}
	c.Templates = kernelTemplates(ownFiles(c.Path, project))
	c.Dropped = c.droppedLaunches(project)
	c.TestsArch = slices.ContainsFunc(project, func(f *editedFile) bool { return archMacro().Match(f.original) })
	return c.checkDependence(ctx, project)
}

var archMacro = lazy.Regexp(`__CUDA_ARCH|\bNV_(IF_|DISPATCH_)`)

// noStandardLibrary matches the error for the first standard header that ours include.
var noStandardLibrary = lazy.Regexp(`fatal error: '(cassert|climits)' file not found`)

// compile runs clang until the host code that it rejects is out of the way, and returns its output.
func (c *compilation) compile(ctx context.Context, output ...string) ([]byte, error) {
	if c.toolkit.Torch.Root != "" && len(c.reads.all) == 0 { // whose headers make even a run that fails slow
		if _, err := c.supplyHeaders(ctx, nil); err != nil {
			return nil, err
		}
	}
	for round := 0; ; {
		out, err := c.clang(ctx, output...)
		if err != nil || out.Status == 0 {
			return out.Stdout, err
		}
		if noStandardLibrary().MatchString(out.Stderr) {
			return nil, fmt.Errorf("%s finds no C++ standard library; install g++, or in a conda environment clangxx",
				c.tools.Path(toolchain.Clang))
		}
		if missing := missingHeadersIn(out.Stderr); missing != nil {
			isSupplied, err := c.supplyHeaders(ctx, missing)
			if err != nil {
				return nil, err
			}
			if isSupplied {
				continue
			}
		}
		if c.language != CUDA {
			return nil, c.failure(out.Stderr)
		}
		if c.repair(out.Stderr) {
			continue
		}
		if round >= maxRounds || c.isWhole && !c.isLenient {
			return nil, c.failure(out.Stderr)
		}
		fatal := c.removeHostCode(out.Stderr, round >= statementRounds)
		if fatal != "" {
			return nil, c.failure(fatal)
		}
		round++
	}
}

func (c *compilation) clang(ctx context.Context, output ...string) (worker.Output, error) {
	// A build may ask for dependencies itself, and clang writes only one list.
	if !slices.Contains(output, "-MM") && !slices.Contains(output, "-MMD") {
		output = append([]string{"-MD", "-MF", c.dependencyFile(), "-MT", "unit"}, output...)
	}
	flags, err := c.flags(output)
	if err != nil {
		return worker.Output{}, err
	}
	tool := worker.Tool{Args: flags, Stdin: c.Builtin, KeepStderr: 64 << 20} // every error has to be read
	out, err := c.tools.RunAs(ctx, toolchain.Clang, tool, toolchain.ToolTime)
	if worker.AsFailure(err) != nil {
		return out, errs.Inputf("%s does not compile: clang %s", c.Path, err.Error())
	}
	return out, cmp.Or(err, c.logReads())
}

func (c *compilation) copyHeaders() (err error) {
	own := "headers/toolkit"
	var aliases []string
	if c.toolkit.Root == "" {
		own = "headers/builtin"
		aliases = builtinAliases
	}
	folders := []string{own, "headers/common"}
	if c.toolkit.Torch.Root != "" {
		folders = append(folders, "headers/torch")
	}
	for _, folder := range folders {
		tree, _ := fs.Sub(headers, folder) // the name is valid
		err = errors.Join(err, os.CopyFS(c.dir, tree))
	}
	for _, alias := range aliases {
		err = errors.Join(err, os.WriteFile(filepath.Join(c.dir, alias), nil, 0o666))
	}
	return err
}

// openMain checks that the source is CUDA, and adds the instances to its copy.
func (c *compilation) openMain() error {
	// Clang says what is wrong with a path, and a pipe can be read only once.
	if c.Builtin != nil || (!isRegular(c.Path) && len(c.Instances) == 0) {
		return nil
	}
	main, err := c.file(files.Input{Path: c.Path}.Operand())
	if err != nil {
		return errs.Inputf("%w", err)
	}
	if err := checkLanguage(c.Path, main.text); err != nil {
		return err
	}
	if len(c.Instances) == 0 {
		return nil
	}
	// Taking the address of a template's instance instantiates it.
	const pointerToInstance = `extern "C" { __device__ const void *%s%d = (const void *)&%s; }` + "\n"
	main.text = append(main.text, "\n#line 1 \"manifest\"\n"...)
	for i, instance := range c.Instances {
		main.text = fmt.Appendf(main.text, pointerToInstance, InstancePrefix, i, instance)
	}
	return nil
}

func (c *compilation) findWrapper(ctx context.Context) error {
	if c.toolkit.Root == "" {
		return nil
	}
	out, err := c.tools.Run(ctx, toolchain.Clang, nil, "-print-resource-dir")
	c.wrapper = filepath.Join(strings.TrimSpace(string(out.Stdout)), "include", "__clang_cuda_runtime_wrapper.h")
	return err
}

func (c *compilation) failure(diagnostics string) error {
	const maxLines = 40
	diagnostics = strings.ReplaceAll(diagnostics, c.dir, ownDir)
	lines := strings.Split(strings.TrimSpace(diagnostics), "\n")
	text := strings.Join(lines[:min(maxLines, len(lines))], "\n")
	if len(c.Missing) > 0 {
		text += "\nThese headers were not found: " + strings.Join(c.Missing, ", ")
		text += ". Pass their folders with -I after `--`."
	}
	if c.toolkit.Root == "" {
		text += "\nNo CUDA toolkit was found, and the built-in headers have only the basics; see --cuda-path."
	}
	return errs.Inputf("%s does not compile:\n%s", c.Path, text)
}
