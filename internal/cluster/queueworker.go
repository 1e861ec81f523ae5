package cluster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/toolchain"
)

// A queueWorker is the part of a worker that serves one queue. It ends when the queue's adverts stop.
type queueWorker struct {
	advert
	transport
	worker   *Worker
	server   *Server
	end      context.CancelFunc
	silence  *time.Timer // calls end, unless an advert comes first
	host     *toolchain.Host
	recent   cache.Recent[campaign.Blob, []byte]
	finished atomic.Int64

	mu           sync.Mutex
	offer        offer
	failures     int // in a row
	backOffUntil time.Time
}

// startQueueWorker serves the queue in the background, and sends itself on ended when it is done.
func startQueueWorker(ctx context.Context, w *Worker, server *Server, ad advert, ended chan<- *queueWorker,
) *queueWorker {
	ctx, end := context.WithCancel(ctx)
	q := &queueWorker{
		advert:  ad,
		worker:  w,
		server:  server,
		end:     end,
		silence: time.AfterFunc(ad.Timeout.duration(), end),
		offer:   offer{Worker: w.Name},
	}
	go func() {
		if q.awaitMatch(ctx) {
			slog.Info("working for a campaign that needs " + ad.Requirement.String())
			q.work(ctx)
			w.Slots.CloseSessions(q.host)
			slog.Info(fmt.Sprintf("its queue has ended; units finished here: %d", q.finished.Load()))
		}
		ended <- q
	}()
	return q
}

func (q *queueWorker) onAdvert(ad advert) {
	if ad.Over {
		q.end()
	} else {
		q.silence.Reset(q.Timeout.duration())
		q.sendOffer(func(*offer) {})
	}
}

// sendOffer changes the worker's offer, and sends it.
func (q *queueWorker) sendOffer(change func(*offer)) {
	q.mu.Lock()
	defer q.mu.Unlock()
	change(&q.offer)
	announce(q.server, q.Queue.subject(offersTopic), q.offer)
}

func (q *queueWorker) fits() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.offer.Slots > 0
}

// awaitMatch waits until the worker fits the queue, as it may once its LLVM has been updated.
func (q *queueWorker) awaitMatch(ctx context.Context) bool {
	for logged := false; ; logged = true {
		var err error
		q.host, err = q.worker.fit(ctx, q.Requirement)
		if ctx.Err() != nil {
			return false
		}
		if err == nil {
			break
		}
		if !logged {
			slog.Info(fmt.Sprintf("a campaign needs %v, and this worker %v", q.Requirement, err))
		}
		q.sendOffer(func(o *offer) { o.Mismatch = err.Error() })
		if !pause(ctx, q.Timeout.times(3)) {
			return false
		}
	}
	q.sendOffer(func(o *offer) {
		o.Mismatch = ""
		o.Slots = q.worker.Slots.Count
		if q.Requirement.GPU > 0 {
			o.Slots = 1
		}
	})
	return true
}

// work pulls a unit only when there is room for it, so that none waits here while another worker idles.
func (q *queueWorker) work(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var units jetstream.Consumer
	pull := func() (_ jetstream.Msg, err error) {
		if units == nil {
			if units, err = q.join(ctx); err != nil {
				return nil, err
			}
		}
		return q.next(ctx, units)
	}
	for ctx.Err() == nil {
		msg, err := pull()
		switch {
		case err == nil:
			started := make(chan struct{})
			markStarted := sync.OnceFunc(func() { close(started) })
			running.Go(func() { q.handle(ctx, msg, markStarted) })
			<-started
		case errors.Is(err, nats.ErrTimeout), errors.Is(err, context.DeadlineExceeded): // the queue is empty
		default:
			slog.Debug("cannot take a unit: " + err.Error())
			pause(ctx, q.Timeout.heartbeat())
		}
	}
}

// join opens the queue's object store, and returns the consumer of its units.
func (q *queueWorker) join(ctx context.Context) (jetstream.Consumer, error) {
	bucket, err := q.server.js.ObjectStore(ctx, string(q.Queue))
	if err != nil {
		return nil, err
	}
	q.transport = q.server.transport(bucket)
	return q.server.js.Consumer(ctx, string(q.Queue), unitsTopic)
}

// next waits for a free slot and for any back-off, and then fetches one unit.
func (q *queueWorker) next(ctx context.Context, units jetstream.Consumer) (jetstream.Msg, error) {
	_, release, err := q.worker.Slots.Take(ctx, q.host, campaign.Demand{GPU: q.Requirement.GPU})
	if err != nil {
		return nil, err
	}
	release() // the queue may be empty, and other campaigns can use the slot meanwhile
	q.mu.Lock()
	delay := time.Until(q.backOffUntil)
	q.mu.Unlock()
	if delay > 0 {
		pause(ctx, delay)
	}
	ctx, cancel := context.WithTimeout(ctx, q.Timeout.duration())
	defer cancel()
	return units.Next(jetstream.FetchContext(ctx))
}

// handle publishes a unit's result, or returns the unit to the queue. It calls started once the unit has a slot.
func (q *queueWorker) handle(ctx context.Context, msg jetstream.Msg, started func()) {
	defer started()
	heartbeats, stop := context.WithCancel(ctx)
	defer stop()
	// If too many heartbeats are lost, the unit runs twice.
	go every(heartbeats, q.Timeout.heartbeat(), func() { _ = msg.InProgress() })

	r, err := q.attempt(ctx, msg, started)
	if err == nil {
		err = q.retry(ctx, func(ctx context.Context) error {
			reply, err := pack(ctx, q.transport, q.Queue.subject(resultsTopic), r)
			if err == nil {
				_, err = q.server.js.PublishMsg(ctx, reply)
			}
			return err
		})
	}
	stop()
	if err == nil {
		q.finished.Add(1)
		q.resetBackOff()
		_ = msg.Ack() // if this is lost, it runs twice
		return
	}
	if ctx.Err() == nil {
		q.backOff(err)
	}
	_ = msg.Nak() // if this is lost, it comes back by itself
}

// attempt runs a unit, and returns an error if it should be tried again.
// A failure of the tested code is part of the output, and not an error.
func (q *queueWorker) attempt(ctx context.Context, msg jetstream.Msg, started func()) (result, error) {
	var unit campaign.Unit
	delivery, err := msg.Metadata()
	if err == nil {
		err = q.retry(ctx, func(ctx context.Context) (err error) {
			unit, err = unpack[campaign.Unit](ctx, q.transport, msg.Headers(), msg.Data())
			return err
		})
	}
	if err != nil {
		return result{}, err
	}
	r := result{Key: unit.Key}
	if delivery.NumDelivered > maxAttempts {
		r.Problem = "the last worker that took it died, or could not deliver its result"
		return r, nil
	}
	session, release, err := q.worker.Slots.Take(ctx, q.host, unit.Demand)
	if err != nil {
		return r, err
	}
	defer release()
	started()
	blobs := &unitBlobs{ctx: ctx, queue: q}
	r.Output, err = unit.Run(ctx, &campaign.Env{Session: session, Blobs: blobs})
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err == nil:
		r.Blobs = blobs.stored
	case errs.IsInput(err):
		r.Problem = err.Error()
		r.BadInput = true
	case delivery.NumDelivered == maxAttempts:
		r.Problem = fmt.Sprintf("on %s: %v", q.worker.Name, err)
	default:
		return r, err
	}
	return r, nil
}

// retry repeats an exchange with the server through a short outage.
func (q *queueWorker) retry(ctx context.Context, exchange func(context.Context) error) error {
	deadline := time.Now().Add(q.Timeout.duration())
	for {
		limited, cancel := context.WithTimeout(ctx, q.Timeout.transfer())
		err := exchange(limited)
		cancel()
		if err == nil || time.Now().After(deadline) || !pause(ctx, q.Timeout.heartbeat()) {
			return err
		}
	}
}

// backOff delays the worker's next unit, twice as long after each failure. Otherwise
// a worker that fails at once would use up a unit's attempts before another could take it.
func (q *queueWorker) backOff(err error) {
	slog.Warn("giving a unit back: " + err.Error())
	q.sendOffer(func(o *offer) {
		o.LastError = err.Error()
		if time.Now().After(q.backOffUntil) {
			delay := (q.Timeout.heartbeat() / 4) << q.failures
			q.backOffUntil = time.Now().Add(delay)
			q.failures = min(q.failures+1, 9)
		}
	})
}

func (q *queueWorker) resetBackOff() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.failures = 0
	q.offer.LastError = ""
}
