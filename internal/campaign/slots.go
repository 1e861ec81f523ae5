package campaign

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/irsift/irsift/internal/toolchain"
)

// Slots share this machine among units, and keep their resident workers from one to the next.
type Slots struct {
	Count int // of units at once

	gpu, jobs, cores *semaphore.Weighted
	capacity         int // of cores; more than there are, if more jobs were asked for

	mu   sync.Mutex
	idle map[use][]*toolchain.Session
}

// Units for the GPU have a session of their own, since each would open a context on it.
type use struct {
	host *toolchain.Host
	gpu  bool
}

// NewSlots returns room for that many units at once.
func NewSlots(count int) *Slots {
	capacity := max(count, runtime.NumCPU())
	return &Slots{
		Count: count, capacity: capacity, idle: map[use][]*toolchain.Session{},
		gpu: semaphore.NewWeighted(1), jobs: semaphore.NewWeighted(int64(count)), cores: semaphore.NewWeighted(int64(capacity)),
	}
}

// Take waits, in turn, for what a unit demands. The caller must release it.
func (s *Slots) Take(ctx context.Context, host *toolchain.Host, demand Demand) (session *toolchain.Session, release func(), err error) {
	type share struct {
		of     *semaphore.Weighted
		amount int
	}
	shares := []share{{s.jobs, 1}, {s.cores, 1}}
	if cores := runtime.NumCPU(); demand.Cores > 1 {
		shares[1].amount = (min(demand.Cores, cores)*s.capacity + cores - 1) / cores
	}
	if demand.GPU > 0 {
		shares = append([]share{{s.gpu, 1}}, shares...)
	}
	giveBack := func(shares []share) {
		for _, held := range shares {
			held.of.Release(int64(held.amount))
		}
	}
	for i, wanted := range shares {
		if err := wanted.of.Acquire(ctx, int64(wanted.amount)); err != nil {
			giveBack(shares[:i])
			return nil, nil, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	u := use{host, demand.GPU > 0}
	if last := len(s.idle[u]) - 1; last >= 0 {
		session = s.idle[u][last]
		s.idle[u] = s.idle[u][:last]
	} else {
		session = host.NewSession()
	}
	return session, func() {
		s.mu.Lock()
		s.idle[u] = append(s.idle[u], session)
		s.mu.Unlock()
		giveBack(shares)
	}, nil
}

// Dismiss ends the resident workers of a host whose units have all been released.
func (s *Slots) Dismiss(host *toolchain.Host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, u := range []use{{host, false}, {host, true}} {
		for _, session := range s.idle[u] {
			session.Close()
		}
		delete(s.idle, u)
	}
}
