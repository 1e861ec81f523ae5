package cluster

import (
	"context"
	"runtime"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Coordinator gives a campaign's units to the workers of a server.
type Coordinator struct {
	Server *Server
	Build  string // of irsift, which the workers must share
	// Timeout is how long a worker, or this process, may be silent before it is presumed dead.
	Timeout time.Duration
	// Wait is how long a campaign goes without a server, or a worker that fits, before it fails.
	Wait time.Duration
}

// An executor has a dispatcher for each kind of worker that the campaign's units require.
type executor struct {
	Coordinator
	host  *toolchain.Host
	blobs campaign.Blobs

	mu          sync.Mutex // a job asks for the width while its units are handed out
	dispatchers map[requirement]*dispatcher
}

// Executor returns the executor of a campaign.
func (c Coordinator) Executor(host *toolchain.Host, blobs campaign.Blobs) campaign.Executor {
	return &executor{Coordinator: c, host: host, blobs: blobs, dispatchers: map[requirement]*dispatcher{}}
}

func (e *executor) Run(ctx context.Context, units <-chan campaign.Unit, commit campaign.Commit) error {
	return campaign.RunEach(ctx, units, commit, func(unit campaign.Unit) campaign.Executor {
		r := requirement{Build: e.Build, Machine: unit.Machine, GPU: unit.GPU}
		if !unit.Prebuilt {
			r.Machine = runtime.GOARCH
			r.Job = e.host.Job
			r.LLVM = e.host.Version
			r.Fingerprint = e.host.Fingerprint
		}
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.dispatchers[r] == nil {
			e.dispatchers[r] = e.newDispatcher(r)
		}
		return e.dispatchers[r]
	})
}

func (e *executor) newDispatcher(r requirement) *dispatcher {
	return &dispatcher{
		advert: advert{Requirement: r, Timeout: timeout(e.Timeout)},
		server: e.Server,
		wait:   e.Wait,
		blobs:  e.blobs,
		pool:   pool{timeout: timeout(e.Timeout), workers: map[string]timedOffer{}},
	}
}

// Width returns the largest of the dispatchers' widths and not their sum, since one worker may serve several.
func (e *executor) Width() (width int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, d := range e.dispatchers {
		width = max(width, d.Width())
	}
	return width
}

func (e *executor) Close() {
	for _, d := range e.dispatchers {
		d.Close()
	}
}
