package toolchain

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/worker"
)

// A Session is a host and the resident workers of one goroutine.
type Session struct {
	*Host
	workers map[string]*worker.Process
	used    []string // the names that Worker was asked for, the latest last
}

// NewSession returns a session, which the caller must close.
func (h *Host) NewSession() *Session {
	return &Session{Host: h, workers: map[string]*worker.Process{}}
}

const llvmWorker = "llvm"

// Worker returns the session's worker of that name, which create makes if there is none.
// Only the most recently used stay alive, since a project may have hundreds of kernels.
func (s *Session) Worker(name string, create func() (*worker.Process, error)) (*worker.Process, error) {
	const most = 8
	if s.workers[name] == nil {
		process, err := create()
		if err != nil {
			return nil, err
		}
		s.workers[name] = process
	}
	s.used = slices.DeleteFunc(s.used, func(other string) bool { return other == name })
	s.used = append(s.used, name)
	if len(s.used) > most {
		oldest := s.used[0]
		s.workers[oldest].Close()
		delete(s.workers, oldest)
		s.used = s.used[1:]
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

// Close ends the session's workers. The host may keep the LLVM worker for another session.
func (s *Session) Close() {
	for name, process := range s.workers {
		if name != llvmWorker || !s.spare.CompareAndSwap(nil, process) {
			process.Close()
		}
	}
	clear(s.workers)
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
	withLibrary := func(r libraryRequest[Request]) (reply Reply, err error) {
		if err := llvm.Open(r.Library); err != nil {
			return reply, err
		}
		return fn(r.Request)
	}
	return Procedure[Request, Reply]{inner: worker.Define(name, withLibrary)}
}

// Call runs the procedure in the session's LLVM worker, for at most the given time.
func (p Procedure[Request, Reply]) Call(ctx context.Context, s *Session, request Request, limit time.Duration,
) (reply Reply, err error) {
	if s.workers[llvmWorker] == nil {
		s.workers[llvmWorker] = s.spare.Swap(nil)
	}
	return p.CallIn(ctx, s, llvmWorker, request, limit)
}

// CallIn is Call in a worker of its own name, for a procedure that changes the state of LLVM for the whole process.
func (p Procedure[Request, Reply]) CallIn(
	ctx context.Context, s *Session, name string, request Request, limit time.Duration,
) (reply Reply, err error) {
	process := s.SelfWorker(name)
	library := s.Path(LibLLVM)
	if !process.Running() {
		// Load libLLVM in a call of its own, since that can take longer than a short limit.
		load := libraryRequest[bool]{Library: library, Request: true}
		if _, err := libraryVersion.inner.Call(ctx, process, load, worker.Limits{Time: time.Minute}); err != nil {
			return reply, err
		}
	}
	wrapped := libraryRequest[Request]{Library: library, Request: request}
	return p.inner.Call(ctx, process, wrapped, worker.Limits{Time: limit})
}

var libraryVersion = Define("toolchain.version", func(bool) (string, error) { return llvm.Version(), nil })

// CheckLibrary loads libLLVM in a worker and returns the version that it reports.
func (t *Toolchain) CheckLibrary(ctx context.Context) (string, error) {
	host := &Host{Toolchain: t}
	defer host.Close()
	session := host.NewSession()
	defer session.Close()
	return libraryVersion.Call(ctx, session, true, time.Minute)
}

// Parallel calls work for each index below count, on up to jobs sessions. It stops at the first error.
func (h *Host) Parallel(ctx context.Context, jobs, count int,
	work func(ctx context.Context, s *Session, index int) error,
) error {
	var taken atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	for range min(max(1, jobs), count) {
		group.Go(func() error {
			session := h.NewSession()
			defer session.Close()
			for {
				i := int(taken.Add(1)) - 1
				if i >= count {
					return nil
				}
				if err := errs.Recover("loading input", func() error { return work(ctx, session, i) }); err != nil {
					return err
				}
			}
		})
	}
	return group.Wait()
}
