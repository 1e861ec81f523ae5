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
	// Run commits each unit once, as it finishes. It returns when there are no more
	// and all have, or with the cause of the first error or of ctx's end.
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
	for unit := range until(running, units) {
		session, release, err := e.slots.Take(running, e.host, unit.Demand)
		if err != nil {
			break
		}
		group.Go(func() error {
			defer release()
			output, err := unit.Run(running, &Env{session, e.blobs})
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

func (e localExecutor) Close() { e.slots.Dismiss(e.host) }

// A splitExecutor sends away the units that can leave this machine.
type splitExecutor struct{ home, away Executor }

func (e splitExecutor) Run(ctx context.Context, units <-chan Unit, commit Commit) error {
	return RunEach(ctx, units, commit, func(unit Unit) Executor {
		if unit.Home {
			return e.home
		}
		return e.away
	})
}

func (e splitExecutor) Width() int { return max(1, e.away.Width()) }

func (e splitExecutor) Close() {
	e.away.Close()
	e.home.Close()
}

// RunEach runs each unit on the executor that is chosen for it, all of them side by side.
func RunEach(ctx context.Context, units <-chan Unit, commit Commit, choose func(Unit) Executor) error {
	group, running := errgroup.WithContext(ctx)
	shares := map[Executor]chan<- Unit{}
	for unit := range until(running, units) {
		executor := choose(unit)
		if shares[executor] == nil {
			in, share := unbounded[Unit]()
			shares[executor] = in
			group.Go(func() error {
				defer func() { go drain(share) }()
				return executor.Run(running, share, commit)
			})
		}
		shares[executor] <- unit
	}
	for _, share := range shares {
		close(share)
	}
	return cmp.Or(group.Wait(), context.Cause(ctx))
}

// until yields the units as they come, until ctx ends.
func until(ctx context.Context, units <-chan Unit) iter.Seq[Unit] {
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
