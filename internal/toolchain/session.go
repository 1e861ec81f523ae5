package toolchain

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/worker"
)

// A Host is a toolchain made ready for work on this machine.
type Host struct {
	*Toolchain
	Fingerprint string
	Cache       *cache.Cache
}

// NewHost fingerprints the toolchain. The cache may be nil.
func NewHost(ctx context.Context, tools *Toolchain, results *cache.Cache) (*Host, error) {
	fingerprint, err := tools.Fingerprint(ctx, results)
	return &Host{tools, fingerprint, results}, err
}

// Absent returns the host of work that was built elsewhere, by that version of LLVM, and runs no tool.
func Absent(version string) *Host {
	return &Host{Toolchain: &Toolchain{Install: &Install{Version: version}}, Fingerprint: "prebuilt"}
}

// Memo caches a result that depends only on the toolchain and on the parts.
func Memo[T any](h *Host, parts []string, compute func() (T, error)) (T, error) {
	return cache.Memo(h.Cache, h.Fingerprint+cache.Key(parts...), compute)
}

// Run runs one of the toolchain's programs.
func (t *Toolchain) Run(ctx context.Context, program Component, stdin []byte, args ...string) (worker.Output, error) {
	return t.RunIn(ctx, "", program, stdin, args...)
}

// RunIn is Run in another folder.
func (t *Toolchain) RunIn(ctx context.Context, dir string, program Component, stdin []byte, args ...string) (worker.Output, error) {
	return worker.Run(ctx, worker.Tool{
		Path: t.Path(program), Args: args, Stdin: stdin, Dir: dir,
		Env: []string{
			"SOURCE_DATE_EPOCH=0",          // __TIME__ would make the same source a new input every second
			"LLVM_DISABLE_SYMBOLIZATION=1", // symbolising a crash takes seconds
		},
	}, worker.Limits{Time: 5 * time.Minute})
}

// Compile has clang turn the user's source into what the flags ask for. Source
// that does not compile is bad input, and the error has clang's diagnostics.
func (t *Toolchain) Compile(ctx context.Context, source files.Input, language string, flags ...string) ([]byte, error) {
	operand := "-"
	if source.Builtin == nil {
		operand = source.Operand()
	}
	out, err := t.Run(ctx, Clang, source.Builtin, append(flags, "-x", language, operand, "-o", "-")...)
	switch {
	case worker.AsFailure(err) != nil:
		return nil, fault.Inputf("%s does not compile: clang %s", source.Path, err.Error())
	case err == nil && out.Status != 0:
		return nil, fault.Inputf("%s does not compile:\n%s", source.Path, strings.TrimSpace(out.Stderr))
	}
	return out.Stdout, err
}

// Pipeline returns the passes that clang runs under the flags, which libLLVM's C API cannot print.
func (t *Toolchain) Pipeline(ctx context.Context, language string, flags ...string) (pipeline.Pipeline, error) {
	text, err := t.Compile(ctx, files.Input{Path: "an empty file", Builtin: []byte{}}, language, append(flags, "-mllvm", "-print-pipeline-passes", "-S")...)
	if err != nil {
		return nil, err
	}
	return pipeline.Parse(string(text))
}

// BuildRuntime compiles one of irsift's own C files, and caches the result. The
// trees of sources are merged, so the file may include its neighbours in any of them.
func (h *Host) BuildRuntime(ctx context.Context, sources []fs.FS, main string, flags ...string) ([]byte, error) {
	// The cache is private to this build of irsift, which covers the sources' content.
	return Memo(h, append([]string{"runtime", main}, flags...), func() (built []byte, err error) {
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
		flags = append([]string{"-std=gnu17", "-O2", "-fPIC", "-Wall", "-Wextra", "-Werror", "-c", "-ffile-prefix-map=" + dir + "=."}, flags...)
		built, err = h.Compile(ctx, files.Input{Path: filepath.Join(dir, main)}, "c", flags...)
		if fault.IsInput(err) {
			return nil, fmt.Errorf("cannot build irsift's runtime; are the C library's headers (libc6-dev) installed?\n%s", err.Error())
		}
		return built, err
	})
}

// A Session is a host and the resident workers of one goroutine.
type Session struct {
	*Host
	workers map[string]*worker.Process
}

// NewSession returns a session, which the caller must close.
func (h *Host) NewSession() *Session {
	return &Session{Host: h, workers: map[string]*worker.Process{}}
}

// Worker returns the session's worker of that name, which create makes the first time.
func (s *Session) Worker(name string, create func() (*worker.Process, error)) (*worker.Process, error) {
	if s.workers[name] == nil {
		process, err := create()
		if err != nil {
			return nil, err
		}
		s.workers[name] = process
	}
	return s.workers[name], nil
}

// SelfWorker returns the session's worker of that name that serves this executable's procedures.
func (s *Session) SelfWorker(name string) *worker.Process {
	if s.workers[name] == nil {
		s.workers[name] = worker.Self()
	}
	return s.workers[name]
}

// Close ends the session's workers.
func (s *Session) Close() {
	for _, process := range s.workers {
		process.Close()
	}
}

// A Procedure is a function that runs in a worker with the toolchain's libLLVM loaded.
type Procedure[Request, Reply any] struct {
	inner worker.Procedure[libraryRequest[Request], Reply]
}

type libraryRequest[Request any] struct {
	Library string
	Request Request
}

// Define is worker.Define for a function that uses package llvm.
func Define[Request, Reply any](name string, fn func(Request) (Reply, error)) Procedure[Request, Reply] {
	return Procedure[Request, Reply]{worker.Define(name, func(r libraryRequest[Request]) (reply Reply, err error) {
		if err := llvm.Open(r.Library); err != nil {
			return reply, err
		}
		return fn(r.Request)
	})}
}

// Call runs the procedure in the session's LLVM worker, for at most the given time.
func (p Procedure[Request, Reply]) Call(ctx context.Context, s *Session, request Request, limit time.Duration) (Reply, error) {
	return p.inner.Call(ctx, s.SelfWorker("llvm"), libraryRequest[Request]{s.Path(LibLLVM), request}, worker.Limits{Time: limit})
}

var libraryVersion = Define("toolchain.version", func(bool) (string, error) { return llvm.Version(), nil })

// CheckLibrary loads libLLVM in a worker and returns the version that it reports.
func (t *Toolchain) CheckLibrary(ctx context.Context) (string, error) {
	session := (&Host{Toolchain: t}).NewSession()
	defer session.Close()
	return libraryVersion.Call(ctx, session, true, time.Minute)
}

// Parallel calls work for each index below count, on up to jobs sessions. It stops at the first error.
func (h *Host) Parallel(ctx context.Context, jobs, count int, work func(ctx context.Context, s *Session, index int) error) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(max(1, jobs), count) {
		group.Go(func() (err error) {
			session := h.NewSession()
			defer session.Close()
			for i := int(taken.Add(1)) - 1; i < count && err == nil; i = int(taken.Add(1)) - 1 {
				err = fault.Recover("loading input", func() error { return work(ctx, session, i) })
			}
			return err
		})
	}
	return group.Wait()
}
