package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
)

// A lane is the executor of the units that have one requirement. It goes through as many queues as that takes.
type lane struct {
	call
	server *Server
	wait   time.Duration
	blobs  campaign.Blobs
	roster roster
	queue  *queue // nil until it is needed

	nextCheck           time.Time
	troubled, unstaffed time.Time // since when; zero if it is not
	lastTrouble         time.Time
	shortage            string // that was last told
}

// A serverTrouble is an error that a new queue may mend.
type serverTrouble struct{ error }

func (l *lane) Run(ctx context.Context, units <-chan campaign.Unit, commit campaign.Commit) error {
	for sent := map[string]sentUnit{}; ; {
		err := l.feed(ctx, units, sent, commit)
		if err == nil {
			return nil
		}
		l.Close() // so that no worker goes on with what nobody waits for
		trouble, mendable := errors.AsType[serverTrouble](err)
		if ctx.Err() != nil || !mendable {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err := l.endure(trouble.error); err != nil {
			return err
		}
		pause(ctx, l.Patience.pulse())
	}
}

// endure returns an error once there has been trouble with the server for too long.
func (l *lane) endure(trouble error) error {
	if l.troubled.IsZero() {
		l.troubled = time.Now()
		slog.Warn(fmt.Sprintf("unfinished work is to be sent again, after trouble with %s: %v", l.server.name, trouble))
	}
	l.lastTrouble = time.Now()
	if time.Since(l.troubled) > l.wait || l.server.conn.IsClosed() {
		return fmt.Errorf("gave up on %s: %w", l.server.name, cmp.Or(l.server.conn.LastError(), trouble))
	}
	return nil
}

// A sentUnit is in the queue, and not yet committed.
type sentUnit struct {
	campaign.Unit
	header nats.Header
}

// feed takes the units through one queue, after those that an earlier one left unfinished.
// It keeps few more there than the workers can take, however large the round.
func (l *lane) feed(ctx context.Context, units <-chan campaign.Unit, sent map[string]sentUnit, commit campaign.Commit) (err error) {
	if l.queue == nil {
		l.server.sweep(ctx)
		if l.queue, err = openQueue(ctx, l.server, l.call, l.blobs, l.roster.hear); err != nil {
			return serverTrouble{err}
		}
	}
	for _, unit := range sent {
		if err := l.send(ctx, unit.Unit, sent); err != nil {
			return err
		}
	}
	for err == nil && (units != nil || len(sent) > 0) {
		wanted := units
		if len(sent) >= 64+2*l.roster.width() {
			wanted = nil
		}
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case unit, open := <-wanted:
			if open {
				err = l.send(ctx, unit, sent)
			} else {
				units = nil
			}
		case cause := <-l.queue.broken:
			err = serverTrouble{cause}
		case msg := <-l.queue.results:
			err = l.accept(ctx, msg, sent, commit)
		case <-time.After(time.Until(l.nextCheck)):
			err = l.check(ctx, len(sent))
			l.nextCheck = time.Now().Add(l.Patience.pulse())
		}
	}
	return err
}

func (l *lane) send(ctx context.Context, unit campaign.Unit, sent map[string]sentUnit) error {
	header, err := l.queue.publish(ctx, unit)
	sent[unit.Key] = (sentUnit{unit, header})
	if err != nil {
		return serverTrouble{err}
	}
	return nil
}

// accept commits a result, unless it is a second one of its unit.
func (l *lane) accept(ctx context.Context, msg jetstream.Msg, sent map[string]sentUnit, commit campaign.Commit) error {
	ctx, cancel := context.WithTimeout(ctx, l.Patience.times(transferPatience))
	defer cancel()
	r, err := unpack[result](ctx, l.queue.post, msg.Headers(), msg.Data())
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) { // if it had not served already, the audit will tell
		return serverTrouble{err}
	}
	if unit, awaited := sent[r.Key]; awaited {
		switch {
		case r.BadInput:
			return errs.Inputf("%s", r.Problem)
		case r.Problem != "":
			return fmt.Errorf("the unit %.12s of %s failed %d times; %s", unit.Key, unit.Task, mostTries, r.Problem)
		}
		for _, content := range r.Blobs { // first, so that the store has no output without them
			if _, err := l.blobs.Put(content); err != nil {
				return err
			}
		}
		if err := commit(unit.Unit, r.Output); err != nil {
			return err
		}
		delete(sent, r.Key)
		l.queue.discard(ctx, unit.header)
	}
	l.queue.discard(ctx, msg.Headers())
	_ = msg.Ack() // if this is lost, the result comes again
	return nil
}

// check looks at the server and at the workers.
func (l *lane) check(ctx context.Context, outstanding int) error {
	if !l.server.conn.IsConnected() { // if it is only the network, the queue may yet be whole
		l.troubled = cmp.Or(l.troubled, time.Now())
		return l.endure(errors.New("it does not answer"))
	}
	if err := l.queue.audit(ctx, outstanding); err != nil {
		return serverTrouble{err}
	}
	if time.Since(l.lastTrouble) > l.Patience.times(1) {
		l.troubled = time.Time{}
	}

	shortage := l.roster.shortage()
	if shortage == "" || outstanding == 0 {
		l.unstaffed = time.Time{}
		return nil
	}
	l.unstaffed = cmp.Or(l.unstaffed, time.Now())
	switch waited := time.Since(l.unstaffed); {
	case waited < l.Patience.pulse(): // answers may be on their way
	case waited > l.wait:
		return fmt.Errorf("in %v no worker came that has %v:%s", l.wait, l.Requirement, shortage)
	case shortage != l.shortage:
		l.shortage = shortage
		slog.Warn(fmt.Sprintf("waiting up to %v for a worker that has %v:%s", l.wait, l.Requirement, shortage))
	}
	return nil
}

func (l *lane) Width() int { return l.roster.width() }

func (l *lane) Close() {
	if l.queue != nil {
		l.queue.close()
		l.queue = nil
	}
}
