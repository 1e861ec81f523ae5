package campaign

import (
	"context"

	"golang.org/x/sync/errgroup"

	"github.com/irsift/irsift/internal/toolchain"
)

// A Commit records a unit's output. Any goroutine may call it.
type Commit func(unit Unit, output []byte) error

// An Executor runs units somewhere.
type Executor interface {
	// Run commits each unit once, as it finishes. It returns when all have,
	// or with the cause of the first error or of ctx's end.
	Run(ctx context.Context, units []Unit, commit Commit) error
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

func (e localExecutor) Run(ctx context.Context, units []Unit, commit Commit) error {
	group, running := errgroup.WithContext(ctx)
	for _, unit := range units {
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

func (e splitExecutor) Run(ctx context.Context, units []Unit, commit Commit) error {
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
func RunEach(ctx context.Context, units []Unit, commit Commit, choose func(Unit) Executor) error {
	shares := map[Executor][]Unit{}
	for _, unit := range units {
		executor := choose(unit)
		shares[executor] = append(shares[executor], unit)
	}
	group, ctx := errgroup.WithContext(ctx)
	for executor, share := range shares {
		group.Go(func() error { return executor.Run(ctx, share, commit) })
	}
	return group.Wait()
}
