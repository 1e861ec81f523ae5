package campaign

import (
	"cmp"
	"context"
	"iter"

	"golang.org/x/sync/errgroup"

	"github.com/irsift/irsift/internal/toolchain"
)

// A Commit records a unit's output. Any goroutine may call it.
type Commit func(unit Unit, output []byte) error

// An Executor runs units somewhere.
type Executor interface {
	// Run commits each unit once, as it finishes. It returns once the channel is closed
	// and all its units are committed, or at the first error, or when ctx ends.
	Run(ctx context.Context, units <-chan Unit, commit Commit) error
	// Width returns how many units it can now run at once.
	Width() int
	Close()
}

// A localExecutor runs units on this machine.
type localExecutor struct {
	host  *toolchain.Host
	blobs Blobs
	slots *Slots
}

func (e localExecutor) Run(ctx context.Context, units <-chan Unit, commit Commit) error {
	group, running := errgroup.WithContext(ctx)
	for unit := range receive(running, units) {
		session, release, err := e.slots.Take(running, e.host, unit.Demand)
		if err != nil {
			break
		}
		group.Go(func() error {
			defer release()
			output, err := unit.Run(running, &Env{Session: session, Blobs: e.blobs})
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

func (e localExecutor) Width() int { return e.slots.Count }

func (e localExecutor) Close() { e.slots.CloseSessions(e.host) }

// A splitExecutor runs units on other machines, except those that need this one.
type splitExecutor struct{ local, remote Executor }

func (e splitExecutor) Run(ctx context.Context, units <-chan Unit, commit Commit) error {
	return RunEach(ctx, units, commit, func(unit Unit) Executor {
		if unit.Local {
			return e.local
		}
		return e.remote
	})
}

func (e splitExecutor) Width() int { return max(1, e.remote.Width()) }

func (e splitExecutor) Close() {
	e.remote.Close()
	e.local.Close()
}

// RunEach routes each unit to the executor that choose returns. The executors run concurrently.
func RunEach(ctx context.Context, units <-chan Unit, commit Commit, choose func(Unit) Executor) error {
	group, running := errgroup.WithContext(ctx)
	inputs := map[Executor]chan<- Unit{}
	for unit := range receive(running, units) {
		executor := choose(unit)
		if inputs[executor] == nil {
			sender, input := unbounded[Unit]()
			inputs[executor] = sender
			group.Go(func() error {
				defer func() { go drain(input) }()
				return executor.Run(running, input, commit)
			})
		}
		inputs[executor] <- unit
	}
	for _, input := range inputs {
		close(input)
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// receive yields the units as they come, until the channel is closed or ctx ends.
func receive(ctx context.Context, units <-chan Unit) iter.Seq[Unit] {
	return func(yield func(Unit) bool) {
		for {
			select {
			case <-ctx.Done():
				return
			case unit, open := <-units:
				if !open || !yield(unit) {
					return
				}
			}
		}
	}
}
