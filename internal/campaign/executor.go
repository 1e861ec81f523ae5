package campaign

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"github.com/irsift/irsift/internal/toolchain"
)

// An Executor runs units somewhere.
type Executor interface {
	// Run calls commit, from any goroutine, as each unit finishes. It returns when
	// all have, or with the cause of the first error or of ctx's end.
	Run(ctx context.Context, units []Unit, commit func(unit Unit, output []byte) error) error
	Close()
}

// A localExecutor runs units on this machine.
type localExecutor struct {
	idle     chan *Env // one per job, each with its own resident workers
	cores    *semaphore.Weighted
	capacity int
}

func newLocalExecutor(host *toolchain.Host, blobs Blobs, jobs int) *localExecutor {
	capacity := max(jobs, runtime.NumCPU())
	e := &localExecutor{idle: make(chan *Env, jobs), cores: semaphore.NewWeighted(int64(capacity)), capacity: capacity}
	for range jobs {
		e.idle <- &Env{Session: host.NewSession(), Blobs: blobs}
	}
	return e
}

// weight is the unit's share of the capacity, which exceeds the number of cores
// if the user asked for more jobs than that.
func (e *localExecutor) weight(unit Unit) int64 {
	if unit.Cores <= 1 {
		return 1
	}
	cores := runtime.NumCPU()
	return int64((min(unit.Cores, cores)*e.capacity + cores - 1) / cores)
}

func (e *localExecutor) Run(ctx context.Context, units []Unit, commit func(Unit, []byte) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(cap(e.idle))
	for _, unit := range units {
		if running.Err() != nil || e.cores.Acquire(running, e.weight(unit)) != nil {
			break
		}
		group.Go(func() error {
			defer e.cores.Release(e.weight(unit))
			env := <-e.idle
			defer func() { e.idle <- env }()
			output, err := unit.Run(running, env)
			if err != nil {
				return err
			}
			return commit(unit, output)
		})
	}
	err := group.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (e *localExecutor) Close() {
	for range cap(e.idle) {
		(<-e.idle).Close()
	}
}
