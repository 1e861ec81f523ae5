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

// A shift is a worker's service of one queue. It lasts as long as the calls do.
type shift struct {
	call
	post
	worker   *Worker
	server   *Server
	end      context.CancelFunc
	silence  *time.Timer
	host     *toolchain.Host
	recent   cache.Recent[campaign.Blob, []byte]
	finished atomic.Int64

	mu       sync.Mutex
	answer   answer
	failures int // in a row
	rested   time.Time
}

func startShift(ctx context.Context, w *Worker, server *Server, c call, ended chan<- *shift) *shift {
	ctx, end := context.WithCancel(ctx)
	s := &shift{call: c, worker: w, server: server, end: end, silence: time.AfterFunc(c.Patience.times(1), end), answer: answer{Worker: w.Name}}
	go func() {
		if s.qualify(ctx) {
			slog.Info("working for a campaign that needs " + c.Requirement.String())
			s.work(ctx)
			w.Slots.Dismiss(s.host)
			slog.Info(fmt.Sprintf("its queue has ended; units finished here: %d", s.finished.Load()))
		}
		ended <- s
	}()
	return s
}

func (s *shift) hear(c call) {
	if c.Over {
		s.end()
	} else {
		s.silence.Reset(s.Patience.times(1))
		s.tell(func(*answer) {})
	}
}

// tell changes what the worker says of itself, and sends it.
func (s *shift) tell(change func(*answer)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.answer)
	announce(s.server, s.Queue.subject(answersTopic), s.answer)
}

func (s *shift) fits() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.answer.Slots > 0
}

// qualify waits until the worker fits the queue, as it may once its LLVM has been updated.
func (s *shift) qualify(ctx context.Context) bool {
	for told := false; ; told = true {
		var err error
		s.host, err = s.worker.fit(ctx, s.Requirement)
		if ctx.Err() != nil {
			return false
		} else if err == nil {
			break
		}
		if !told {
			slog.Info(fmt.Sprintf("a campaign needs %v, and this worker %v", s.Requirement, err))
		}
		s.tell(func(a *answer) { a.Misfit = err.Error() })
		if !pause(ctx, s.Patience.times(3)) {
			return false
		}
	}
	s.tell(func(a *answer) {
		a.Misfit = ""
		a.Slots = s.worker.Slots.Count
		if s.Requirement.GPU > 0 {
			a.Slots = 1
		}
	})
	return true
}

// work takes a unit whenever there is room for one, so that none waits here while another worker idles.
func (s *shift) work(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	var units jetstream.Consumer
	for ctx.Err() == nil {
		var err error
		if units == nil {
			units, err = s.join(ctx)
		}
		var msg jetstream.Msg
		if err == nil {
			msg, err = s.next(ctx, units)
		}
		if err == nil {
			started := make(chan struct{})
			running.Go(func() { s.handle(ctx, msg, sync.OnceFunc(func() { close(started) })) })
			<-started
		} else if !errors.Is(err, nats.ErrTimeout) && !errors.Is(err, context.DeadlineExceeded) {
			slog.Debug("cannot take a unit: " + err.Error())
			pause(ctx, s.Patience.pulse())
		}
	}
}

func (s *shift) join(ctx context.Context) (jetstream.Consumer, error) {
	bucket, err := s.server.js.ObjectStore(ctx, string(s.Queue))
	if err != nil {
		return nil, err
	}
	s.post = s.server.post(bucket)
	return s.server.js.Consumer(ctx, string(s.Queue), unitsTopic)
}

func (s *shift) next(ctx context.Context, units jetstream.Consumer) (jetstream.Msg, error) {
	_, release, err := s.worker.Slots.Take(ctx, s.host, campaign.Demand{GPU: s.Requirement.GPU})
	if err != nil {
		return nil, err
	}
	release() // the unit may be long in coming, and other campaigns have a use for the room
	s.mu.Lock()
	rest := time.Until(s.rested)
	s.mu.Unlock()
	if rest > 0 {
		pause(ctx, rest)
	}
	ctx, cancel := context.WithTimeout(ctx, s.Patience.times(1))
	defer cancel()
	return units.Next(jetstream.FetchContext(ctx))
}

// handle answers a unit with its result, or gives it back. It calls started once the unit has its room.
func (s *shift) handle(ctx context.Context, msg jetstream.Msg, started func()) {
	defer started()
	beating, stop := context.WithCancel(ctx)
	defer stop()
	go every(beating, s.Patience.pulse(), func() { _ = msg.InProgress() }) // if too many are lost, it runs twice

	r, err := s.attempt(ctx, msg, started)
	if err == nil {
		err = s.persist(ctx, func(ctx context.Context) error {
			reply, err := pack(ctx, s.post, s.Queue.subject(resultsTopic), r)
			if err == nil {
				_, err = s.server.js.PublishMsg(ctx, reply)
			}
			return err
		})
	}
	stop()
	if err == nil {
		s.finished.Add(1)
		s.mend()
		_ = msg.Ack() // if this is lost, it runs twice
		return
	}
	if ctx.Err() == nil {
		s.suffer(err)
	}
	_ = msg.Nak() // if this is lost, it comes back by itself
}

// attempt returns an error if the unit should be tried again. What tested code did is in the output, and no error.
func (s *shift) attempt(ctx context.Context, msg jetstream.Msg, started func()) (result, error) {
	var unit campaign.Unit
	delivery, err := msg.Metadata()
	if err == nil {
		err = s.persist(ctx, func(ctx context.Context) (err error) {
			unit, err = unpack[campaign.Unit](ctx, s.post, msg.Headers(), msg.Data())
			return err
		})
	}
	if err != nil {
		return result{}, err
	}
	r := result{Key: unit.Key}
	if delivery.NumDelivered > mostTries {
		r.Problem = "the last worker that took it died, or could not deliver its result"
		return r, nil
	}
	session, release, err := s.worker.Slots.Take(ctx, s.host, unit.Demand)
	if err != nil {
		return r, err
	}
	defer release()
	started()
	blobs := &unitBlobs{ctx: ctx, shift: s}
	r.Output, err = unit.Run(ctx, &campaign.Env{Session: session, Blobs: blobs})
	switch {
	case ctx.Err() != nil:
		return r, ctx.Err()
	case err == nil:
		r.Blobs = blobs.stored
	case errs.IsInput(err):
		r.Problem = err.Error()
		r.BadInput = true
	case delivery.NumDelivered == mostTries:
		r.Problem = fmt.Sprintf("on %s: %v", s.worker.Name, err)
	default:
		return r, err
	}
	return r, nil
}

// persist repeats an exchange with the server through a short outage.
func (s *shift) persist(ctx context.Context, exchange func(context.Context) error) error {
	for deadline := time.Now().Add(s.Patience.times(1)); ; {
		limited, cancel := context.WithTimeout(ctx, s.Patience.times(transferPatience))
		err := exchange(limited)
		cancel()
		if err == nil || time.Now().After(deadline) || !pause(ctx, s.Patience.pulse()) {
			return err
		}
	}
}

// suffer makes the worker rest, for twice as long each time. One that fails at once would else use up a unit's tries before another could take it.
func (s *shift) suffer(err error) {
	slog.Warn("giving a unit back: " + err.Error())
	s.tell(func(a *answer) {
		a.Trouble = err.Error()
		if time.Now().After(s.rested) {
			s.rested = time.Now().Add(s.Patience.pulse() / 4 << s.failures)
			s.failures = min(s.failures+1, 9)
		}
	})
}

func (s *shift) mend() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures = 0
	s.answer.Trouble = ""
}
