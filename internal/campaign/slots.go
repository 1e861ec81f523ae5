package campaign

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/irsift/irsift/internal/toolchain"
)

// Slots share this machine among units, by semaphores. They also pool sessions,
// so that resident workers live on from one unit to the next.
type Slots struct {
	Count int // how many units may run at once

	gpu, jobs, cores *semaphore.Weighted
	coreTokens       int // the size of cores: the number of CPUs, or of jobs if that is larger

	mu   sync.Mutex
	idle map[poolKey][]*toolchain.Session
}

// A poolKey keeps GPU units' sessions apart, or every session would in time open a context on the GPU.
type poolKey struct {
	host *toolchain.Host
	gpu  bool
}

// NewSlots returns room for that many units at once.
func NewSlots(count int) *Slots {
	coreTokens := max(count, runtime.NumCPU())
	return &Slots{
		Count:      count,
		gpu:        semaphore.NewWeighted(1),
		jobs:       semaphore.NewWeighted(int64(count)),
		cores:      semaphore.NewWeighted(int64(coreTokens)),
		coreTokens: coreTokens,
		idle:       map[poolKey][]*toolchain.Session{},
	}
}

// A claim is an amount of one semaphore.
type claim struct {
	of     *semaphore.Weighted
	amount int64
}

// claims returns what a unit must acquire, always in the same order so that units cannot deadlock.
func (s *Slots) claims(demand Demand) (claims []claim) {
	if demand.GPU > 0 {
		claims = append(claims, claim{of: s.gpu, amount: 1})
	}
	tokens := 1
	if demand.Cores > 1 {
		cpus := runtime.NumCPU()
		wanted := min(demand.Cores, cpus)
		tokens = (wanted*s.coreTokens + cpus - 1) / cpus // its share of the machine, rounded up
	}
	return append(claims, claim{of: s.jobs, amount: 1}, claim{of: s.cores, amount: int64(tokens)})
}

func releaseAll(claims []claim) {
	for _, c := range claims {
		c.of.Release(c.amount)
	}
}

// Take waits, first come first served, for what a unit demands. The caller must release it.
func (s *Slots) Take(ctx context.Context, host *toolchain.Host, demand Demand,
) (session *toolchain.Session, release func(), err error) {
	claims := s.claims(demand)
	for i, c := range claims {
		if err := c.of.Acquire(ctx, c.amount); err != nil {
			releaseAll(claims[:i])
			return nil, nil, err
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	key := poolKey{host: host, gpu: demand.GPU > 0}
	if last := len(s.idle[key]) - 1; last >= 0 {
		session = s.idle[key][last]
		s.idle[key] = s.idle[key][:last]
	} else {
		session = host.NewSession()
	}
	release = func() {
		s.mu.Lock()
		s.idle[key] = append(s.idle[key], session)
		s.mu.Unlock()
		releaseAll(claims)
	}
	return session, release, nil
}

// CloseSessions ends the resident workers of a host whose units have all been released.
func (s *Slots) CloseSessions(host *toolchain.Host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, key := range []poolKey{{host: host}, {host: host, gpu: true}} {
		for _, session := range s.idle[key] {
			session.Close()
		}
		delete(s.idle, key)
	}
}
