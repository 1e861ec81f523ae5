package cluster

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Worker offers this machine to every campaign on a server.
type Worker struct {
	Name  string // unique among the workers
	Build string // of irsift
	Slots *campaign.Slots
	GPU   int // its compute capability; zero for none
	// Toolchains returns those that can do a job. It is called for each queue, since LLVM may have been rebuilt.
	Toolchains func(ctx context.Context, job string) []*toolchain.Toolchain
	Cache      *cache.Cache
	// Idle, if set, ends the worker once no campaign has had a use for it for that long.
	Idle time.Duration
}

// Serve works until ctx ends, and then gives its units back. It returns how many it finished.
func (w *Worker) Serve(ctx context.Context, server *Server) (finished int, err error) {
	ctx, stop := context.WithCancel(ctx)
	adverts := make(chan advert)
	ended := make(chan *queueWorker)
	serving := map[queueName]*queueWorker{}
	var cleanups sync.WaitGroup
	defer func() {
		stop()
		for range serving {
			finished += int((<-ended).finished.Load())
		}
		cleanups.Wait()
		_ = server.conn.FlushTimeout(time.Second) // at worst the units come back by themselves
	}()
	subscription, err := listen(server, advertSubject, func(ad advert) {
		select {
		case adverts <- ad:
		case <-ctx.Done():
		}
	})
	if err != nil {
		return 0, err
	}
	defer subscription.Unsubscribe() //nolint:errcheck // the connection may be closed

	var idle <-chan time.Time
	resetIdle := func() {
		if w.Idle > 0 {
			idle = time.After(w.Idle)
		}
	}
	resetIdle()
	for {
		select {
		case <-ctx.Done():
			return finished, nil
		case <-idle:
			if !slices.ContainsFunc(slices.Collect(maps.Values(serving)), (*queueWorker).fits) {
				return finished, nil
			}
			resetIdle()
		case <-server.closed:
			return finished, fmt.Errorf("%s has shut this worker out: %w", server.name, server.conn.LastError())
		case q := <-ended:
			delete(serving, q.Queue)
			finished += int(q.finished.Load())
			if q.fits() {
				resetIdle()
			}
			cleanups.Go(func() { server.removeOrphans(ctx) }) // its coordinator may have been killed
		case ad := <-adverts:
			if serving[ad.Queue] == nil && !ad.Over && ad.Timeout.heartbeat() > 0 {
				serving[ad.Queue] = startQueueWorker(ctx, w, server, ad, ended)
			}
			if q := serving[ad.Queue]; q != nil {
				q.onAdvert(ad)
			}
		}
	}
}

// fit returns the host for a queue's units. The error completes a sentence about the worker.
func (w *Worker) fit(ctx context.Context, r requirement) (*toolchain.Host, error) {
	switch {
	case r.Build != w.Build:
		return nil, fmt.Errorf("runs irsift %s", w.Build)
	case r.Machine != "" && r.Machine != runtime.GOARCH:
		return nil, fmt.Errorf("is an %s machine", runtime.GOARCH)
	case r.GPU > 0 && w.GPU == 0:
		return nil, errors.New("has no GPU")
	case r.GPU > w.GPU:
		return nil, fmt.Errorf("has a GPU of sm_%d", w.GPU)
	case r.Fingerprint == "":
		return toolchain.WithoutTools(""), nil
	}
	var others []string
	for _, tools := range w.Toolchains(ctx, r.Job) {
		if tools.Version != r.LLVM {
			others = append(others, "LLVM "+tools.Version)
			continue
		}
		host, err := toolchain.NewHost(ctx, tools, w.Cache)
		if err != nil {
			return nil, fmt.Errorf("cannot read its LLVM: %w", err)
		}
		if host.Fingerprint == r.Fingerprint {
			return host, nil
		}
		others = append(others, fmt.Sprintf("another build of LLVM %s (%.12s)", tools.Version, host.Fingerprint))
	}
	if len(others) == 0 {
		return nil, fmt.Errorf("has no LLVM that can run %s", r.Job)
	}
	return nil, fmt.Errorf("has %s", strings.Join(others, " and "))
}
