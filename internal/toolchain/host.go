package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/worker"
)

// A Host is a toolchain on this machine, with its fingerprint and the cache of its results.
type Host struct {
	*Toolchain
	Fingerprint string
	Cache       *cache.Cache

	// spare is the LLVM worker of a closed session, kept for the next because loading libLLVM takes 60 ms.
	spare atomic.Pointer[worker.Process]
	// runtimes has a *builtRuntime for each key, so that none is built twice, even with no cache.
	runtimes sync.Map
}

// NewHost fingerprints the toolchain. The cache may be nil.
func NewHost(ctx context.Context, tools *Toolchain, results *cache.Cache) (*Host, error) {
	fingerprint, err := tools.Fingerprint(ctx, results)
	return &Host{Toolchain: tools, Fingerprint: fingerprint, Cache: results}, err
}

// Close ends the worker that the host keeps. Its sessions must be closed first.
func (h *Host) Close() {
	if process := h.spare.Swap(nil); process != nil {
		process.Close()
	}
}

// WithoutTools returns a host with no tools, for work that the given version of LLVM built elsewhere.
func WithoutTools(version string) *Host {
	return &Host{Toolchain: &Toolchain{Install: &Install{Version: version}}, Fingerprint: "prebuilt"}
}

// Memo caches a result that depends only on the toolchain and on the parts.
func Memo[T any](h *Host, parts []string, compute func() (T, error)) (T, error) {
	return cache.Memo(h.Cache, h.Fingerprint+cache.Key(parts...), compute)
}

// Run runs one of the toolchain's programs.
func (t *Toolchain) Run(ctx context.Context, program Component, stdin []byte, args ...string) (worker.Output, error) {
	return t.RunAs(ctx, program, worker.Tool{Stdin: stdin, Args: args}, ToolTime)
}

// ToolTime is the usual limit of one run of a program.
const ToolTime = 5 * time.Minute

// ToolEnvironment is added to that of each program.
var ToolEnvironment = []string{
	"SOURCE_DATE_EPOCH=0",          // __TIME__ would make the same source a new input every second
	"LLVM_DISABLE_SYMBOLIZATION=1", // symbolising a crash takes seconds
}

// RunAs is Run with the full settings of a worker.Tool, except its path, and with a time limit.
func (t *Toolchain) RunAs(ctx context.Context, program Component, tool worker.Tool, limit time.Duration,
) (worker.Output, error) {
	tool.Path = t.Path(program)
	tool.MayBeWrapped = true
	tool.Env = append(tool.Env, ToolEnvironment...)
	return worker.Run(ctx, tool, worker.Limits{Time: limit})
}

// Compile has clang turn the user's source into what the flags ask for. Source
// that does not compile is bad input, and the error has clang's diagnostics.
func (t *Toolchain) Compile(ctx context.Context, source files.Input, language string, flags ...string,
) ([]byte, error) {
	operand := "-"
	if source.Builtin == nil {
		operand = source.Operand()
	}
	out, err := t.Run(ctx, Clang, source.Builtin, append(flags, "-x", language, operand, "-o", "-")...)
	switch {
	case worker.AsFailure(err) != nil:
		return nil, errs.Inputf("%s does not compile: clang %s", source.Path, err.Error())
	case err == nil && out.Status != 0:
		return nil, errs.Inputf("%s does not compile:\n%s", source.Path, strings.TrimSpace(out.Stderr))
	}
	return out.Stdout, err
}

// Pipeline returns the passes that clang runs under the flags, which libLLVM's C API cannot print.
func (t *Toolchain) Pipeline(ctx context.Context, language string, flags ...string) (pipeline.Pipeline, error) {
	empty := files.Input{Path: "an empty file", Builtin: []byte{}}
	text, err := t.Compile(ctx, empty, language, append(flags, "-mllvm", "-print-pipeline-passes", "-S")...)
	if err != nil {
		return nil, err
	}
	return pipeline.Parse(string(text))
}

// runtimeFlags come before the caller's flags when irsift compiles its own C or C++.
var runtimeFlags = []string{"-O2", "-fPIC", "-Wall", "-Wextra", "-Werror", "-c"}

// BuildRuntime compiles one of irsift's own C or C++ files, and caches the result. The
// trees of sources are merged, so the file may include its neighbours in any of them.
func (h *Host) BuildRuntime(ctx context.Context, sources []fs.FS, main string, flags ...string) ([]byte, error) {
	// The cache is private to this build of irsift, which covers the sources' content.
	key := append([]string{"runtime", main}, flags...)
	entry, _ := h.runtimes.LoadOrStore(cache.Key(key...), &builtRuntime{})
	runtime, _ := entry.(*builtRuntime)
	runtime.Lock()
	defer runtime.Unlock()
	if runtime.object != nil {
		return runtime.object, nil
	}
	object, err := Memo(h, key, func() ([]byte, error) { return h.compileRuntime(ctx, sources, main, flags) })
	if err == nil {
		runtime.object = object
	}
	return object, err
}

type builtRuntime struct {
	sync.Mutex
	object []byte
}

func (h *Host) compileRuntime(
	ctx context.Context, sources []fs.FS, main string, flags []string,
) (built []byte, err error) {
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	for _, tree := range sources {
		if err := os.CopyFS(dir, tree); err != nil {
			return nil, err
		}
	}
	language := "c"
	standard := "-std=gnu17"
	if filepath.Ext(main) == ".cpp" {
		language = "c++"
		standard = "-std=gnu++20"
	}
	allFlags := slices.Concat(runtimeFlags, []string{standard, "-ffile-prefix-map=" + dir + "=."}, flags)
	built, err = h.Compile(ctx, files.Input{Path: filepath.Join(dir, main)}, language, allFlags...)
	if errs.IsInput(err) { // but it is not the user's input, so the error is not wrapped
		const hint = "are the C library's headers (libc6-dev) installed?"
		return nil, fmt.Errorf("cannot build irsift's runtime; %s\n%s", hint, err.Error())
	}
	return built, err
}
