package measure

import (
	"cmp"
	"context"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Request asks for each of some pipelines to be run on its own copy of a program.
type Request struct {
	Bitcode   []byte
	Pipelines []string // the empty one leaves the program as it is
	Want      Want
	Limit     time.Duration // of one pipeline; zero for TimeLimit
}

// Apply returns a state for each pipeline. If LLVM crashes or hangs, the pipelines
// are run again one at a time, so that only the guilty ones have a Failure.
func Apply(ctx context.Context, session *toolchain.Session, r Request) ([]State, error) {
	states, err := applyInWorker.Call(ctx, session, r, cmp.Or(r.Limit, TimeLimit(r.Bitcode)))
	failure := worker.AsFailure(err)
	if failure == nil {
		return states, err
	}
	if len(r.Pipelines) == 1 {
		return []State{{Failure: failure}}, nil
	}
	for _, pipeline := range r.Pipelines {
		single := r
		single.Pipelines = []string{pipeline}
		state, err := Apply(ctx, session, single)
		if err != nil {
			return nil, err
		}
		states = append(states, state...)
	}
	return states, nil
}

// ApplyOne is Apply for one pipeline.
func ApplyOne(
	ctx context.Context, session *toolchain.Session, bitcode []byte, pipeline string, want Want,
) (State, error) {
	states, err := Apply(ctx, session, Request{Bitcode: bitcode, Pipelines: []string{pipeline}, Want: want})
	if err != nil {
		return State{}, err
	}
	return states[0], nil
}

var applyInWorker = toolchain.Define("passes.apply", func(r Request) ([]State, error) {
	states := make([]State, len(r.Pipelines))
	for i, pipeline := range r.Pipelines {
		start := ThreadTime()
		err := withModule(r.Bitcode, pipeline, r.Want.Nameless, func(module llvm.Module) (err error) {
			states[i], err = stateOf(module, r.Want)
			return err
		})
		if err != nil {
			return states, err
		}
		states[i].CPU = ThreadTime() - start
	}
	return states, nil
})

// ThreadTime returns the CPU time of the calling thread, to which the goroutine must be locked.
func ThreadTime() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &now) // every Linux has this clock
	return time.Duration(now.Nano())
}

// TimeLimit is about a hundred times what all the default passes need.
func TimeLimit(ir []byte) time.Duration {
	return time.Minute + time.Duration(len(ir))*200*time.Microsecond
}
