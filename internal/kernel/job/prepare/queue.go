package prepare

import (
	"context"
	"errors"
	"time"

	"github.com/irsift/irsift/internal/campaign"
)

// A Queue builds a selection's pending kernels while a campaign fuzzes the others. It gives them out in order.
type Queue struct {
	selection *Selection
	campaign  *campaign.Campaign
	pending   []pendingEntry
	stop      context.CancelFunc
	ended     chan struct{}
	err       error // of the builds, once they have ended
}

type pendingEntry struct {
	*Entry
	setting string // the name of its manifest's
	built   chan Entry
}

// NewQueue starts to build, for at most that long unless it is zero. The caller must close the queue.
func (s *Selection) NewQueue(ctx context.Context, c *campaign.Campaign, limit time.Duration) *Queue {
	q := &Queue{selection: s, campaign: c, ended: make(chan struct{})}
	var entries []*Entry
	for i, setting := range s.manifestSettings() {
		if entry := s.Entries[i]; entry.isPending {
			q.pending = append(q.pending, pendingEntry{Entry: entry, setting: setting.Name, built: make(chan Entry, 1)})
			entries = append(entries, new(*entry))
		}
	}
	if limit > 0 {
		ctx, q.stop = context.WithTimeoutCause(ctx, limit, campaign.ErrTimeUp)
	} else {
		ctx, q.stop = context.WithCancel(ctx)
	}
	all := q.pending
	go func() {
		defer close(q.ended)
		q.err = buildEntries(ctx, c.Host, c.Jobs, entries, func(i int, built Entry) { all[i].built <- built })
		if errors.Is(context.Cause(ctx), campaign.ErrTimeUp) {
			q.err = nil
		}
	}()
	return q
}

// Len returns how many kernels are still to come.
func (q *Queue) Len() int { return len(q.pending) }

// Next waits for a kernel, and adds it to the campaign with any that follow it at once. It returns those that can run.
func (q *Queue) Next(ctx context.Context) (runnable []*Entry, err error) {
	var ready []*Entry
	for ; len(q.pending) > 0; q.pending = q.pending[1:] {
		next := q.pending[0]
		if ready != nil && len(next.built) == 0 {
			break
		}
		built, isBuilt := q.await(next)
		if !isBuilt && q.err != nil {
			return nil, q.err
		}
		if isBuilt {
			*next.Entry = built
			ready = append(ready, next.Entry)
			if err := q.campaign.Settle(next.manifestSetting(next.setting)); err != nil {
				return nil, err
			}
		}
	}
	if err := q.selection.setBackend(supportedOf(ready)); err != nil {
		return nil, err
	}
	return q.selection.admit(ctx, q.campaign, supportedOf(ready))
}

func (q *Queue) await(p pendingEntry) (built Entry, isBuilt bool) {
	select {
	case built = <-p.built:
		return built, true
	case <-q.ended:
		if len(p.built) == 0 {
			return built, false
		}
		return <-p.built, true
	}
}

// Close stops the builds.
func (q *Queue) Close() {
	q.stop()
	<-q.ended
}
