package host

// This file links a program with the runtime.

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/toolchain"
)

var (
	undefinedSymbol = lazy.Regexp("undefined (?:reference to `|symbol: )([\\w.$]+)")
	runtimeFunction = lazy.Regexp(`^(__)?cuda[A-Z]`)
	// perThread ends the names that --default-stream per-thread gives to the runtime's functions.
	perThread = lazy.Regexp(`_pt(sz|ds)$`)
	// moduleID ends the name of the function that registers a relocatable module.
	moduleID = lazy.Regexp(`__nv_[0-9a-f]+$`)
)

// libraries has NVIDIA's by how the names of their functions begin.
var libraries = map[string]string{
	"cu": "the driver API", "cublas": "cuBLAS", "cufft": "cuFFT", "curand": "cuRAND's library", "cusparse": "cuSPARSE",
	"cusolver": "cuSOLVER", "cudnn": "cuDNN", "cutensor": "cuTENSOR", "cufile": "cuFile", "nccl": "NCCL",
	"npp": "NPP", "nppi": "NPP", "npps": "NPP", "nvjpeg": "nvJPEG", "nvrtc": "NVRTC", "nvtx": "NVTX's library",
	"nvml": "NVML", "nvJitLink": "nvJitLink",
}

// LibraryOf returns the library of NVIDIA's that has a function, or "" if that is the runtime or none.
func LibraryOf(function string) string {
	for prefix, library := range libraries {
		if rest, found := strings.CutPrefix(function, prefix); found && rest != "" && unicode.IsUpper(rune(rest[0])) {
			return library
		}
	}
	return ""
}

// A link is a program's, with what it has turned out to need so far.
type link struct {
	runtimes [][]byte // objects
	// suppliesAll is set if any function may be missing, as in the files of a project that were not named.
	suppliesAll bool
	supplied    []string // the functions that the linker has lacked
	unsupported []string // functions that stop the run if they are called
	aliases     []string // flags of the linker, for functions that the runtime has by another name
}

// Link writes an executable. The inputs are objects, libraries and flags, as clang takes them.
func Link(ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit, inputs []string, output string) error {
	runtime, err := BuildRuntime(ctx, host, toolkit)
	if err != nil {
		return err
	}
	return link{runtimes: [][]byte{runtime}}.run(ctx, host, inputs, output)
}

// LinkDriver is Link for the driver of launchers. A call of a function that no input defines ends that test case.
func LinkDriver(
	ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit, inputs []string, output string,
) error {
	l := link{suppliesAll: true}
	for _, build := range DriverParts(toolkit) {
		object, err := build(ctx, host, toolkit)
		if err != nil {
			return err
		}
		l.runtimes = append(l.runtimes, object)
	}
	inputs = append(slices.Clone(inputs), "-Wl,--no-demangle")
	if toolkit.Torch.Root != "" {
		inputs = append(inputs, toolkit.Torch.LinkFlags()...)
	}
	if lld := host.LLD(); lld != "" { // which reads libtorch several times as fast
		inputs = append(inputs, "--ld-path="+lld, "-Wl,--error-limit=0")
	}
	return l.run(ctx, host, inputs, output)
}

func (l link) run(ctx context.Context, host *toolchain.Host, inputs []string, output string) (err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	// The runtime comes first, so that its globals are constructed before the program's.
	first := []string{"--driver-mode=g++"}
	for i, runtime := range l.runtimes {
		path := filepath.Join(dir, fmt.Sprintf("runtime%d.o", i))
		if err := os.WriteFile(path, runtime, 0o666); err != nil {
			return err
		}
		first = append(first, path)
	}
	gluePath := filepath.Join(dir, "glue.c")
	for {
		if err := l.writeGlue(gluePath); err != nil {
			return err
		}
		args := slices.Concat(first, []string{"-x", "c", gluePath, "-x", "none"}, inputs,
			l.aliases, []string{"-rdynamic", "-pthread", "-ldl", "-o", output})
		out, err := host.Run(ctx, toolchain.Clang, nil, args...)
		if err != nil || out.Status == 0 {
			return err
		}
		if !l.learn(out.Stderr) {
			return errs.Inputf("the program does not link:\n%s", strings.TrimSpace(out.Stderr))
		}
	}
}

// LinkLibrary writes a shared library, which takes the runtime from the executable that loads it.
func LinkLibrary(ctx context.Context, host *toolchain.Host, inputs []string, output string) error {
	args := slices.Concat([]string{"--driver-mode=g++", "-shared"}, inputs, []string{"-o", output})
	out, err := host.Run(ctx, toolchain.Clang, nil, args...)
	if err == nil && out.Status != 0 {
		return errs.Inputf("the library does not link:\n%s", strings.TrimSpace(out.Stderr))
	}
	return err
}

// learn reports whether the linker lacked any function that can be supplied.
func (l *link) learn(diagnostics string) (isNew bool) {
	for _, match := range undefinedSymbol().FindAllStringSubmatch(diagnostics, -1) {
		name := match[1]
		canSupply := l.suppliesAll || runtimeFunction().MatchString(name) || LibraryOf(name) != ""
		if slices.Contains(l.supplied, name) || !canSupply {
			continue
		}
		isNew = true
		l.supplied = append(l.supplied, name)
		plain := moduleID().ReplaceAllString(perThread().ReplaceAllString(name, ""), "")
		if plain != name {
			l.aliases = append(l.aliases, fmt.Sprintf("-Wl,--defsym=%s=%s", name, plain))
		}
		if !slices.Contains(l.unsupported, plain) {
			l.unsupported = append(l.unsupported, plain)
		}
	}
	return isNew
}

// writeGlue writes the C for what differs between programs. Its functions are weak, since the runtime may have one.
func (l *link) writeGlue(path string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var glue strings.Builder
	glue.WriteString("#include <stdbool.h>\nconst char irsift_executable[] = {")
	for _, b := range []byte(self) {
		fmt.Fprintf(&glue, "%d, ", int8(b))
	}
	fmt.Fprintf(&glue, "0};\nconst bool irsift_has_stream_per_thread = %t;\n",
		slices.ContainsFunc(l.supplied, perThread().MatchString))
	glue.WriteString("void irsift_unsupported_call(const char *);\n")
	for i, name := range l.unsupported {
		fmt.Fprintf(&glue, "__attribute__((weak)) void missing%d(void) __asm__(%q);\n", i, name)
		fmt.Fprintf(&glue, "void missing%d(void) { irsift_unsupported_call(%q); }\n",
			i, demangle.Filter(name, demangle.NoParams))
	}
	return os.WriteFile(path, []byte(glue.String()), 0o666)
}
