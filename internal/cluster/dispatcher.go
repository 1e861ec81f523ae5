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

// A dispatcher is the executor of the units that have one requirement. If its queue fails, it opens another.
type dispatcher struct {
	advert
	server *Server
	wait   time.Duration
	blobs  campaign.Blobs
	pool   pool
	queue  *queue // nil until it is needed

	nextCheck    time.Time
	failingSince time.Time // zero while the server works
	lastFailure  time.Time
	idleSince    time.Time // zero unless units are waiting with no worker to take them
	lastShortage string    // as last logged
}

// A serverError is an error that a new queue may cure.
type serverError struct{ error }

func (d *dispatcher) Run(ctx context.Context, units <-chan campaign.Unit, commit campaign.Commit) error {
	sent := sentUnits{}
	for {
		err := d.feed(ctx, units, sent, commit)
		if err == nil {
			return nil
		}
		d.Close() // which stops the workers' units
		failure, curable := errors.AsType[serverError](err)
		if ctx.Err() != nil || !curable {
			return cmp.Or(context.Cause(ctx), err)
		}
		if err := d.tolerate(failure.error); err != nil {
			return err
		}
		pause(ctx, d.Timeout.heartbeat())
	}
}

// tolerate records a failure of the server, and returns an error once failures have lasted too long.
func (d *dispatcher) tolerate(cause error) error {
	if d.failingSince.IsZero() {
		d.failingSince = time.Now()
		slog.Warn(fmt.Sprintf("unfinished work is to be sent again, after trouble with %s: %v", d.server.name, cause))
	}
	d.lastFailure = time.Now()
	if time.Since(d.failingSince) > d.wait || d.server.conn.IsClosed() {
		return fmt.Errorf("gave up on %s: %w", d.server.name, cmp.Or(d.server.conn.LastError(), cause))
	}
	return nil
}

// A sentUnit is in the queue, and not yet committed.
type sentUnit struct {
	campaign.Unit
	header nats.Header
}

// sentUnits holds them by key.
type sentUnits map[string]sentUnit

// feed runs the units through one queue, starting with those that an earlier queue left unfinished.
// However large the round, it keeps only a few more units in the queue than the workers can take.
func (d *dispatcher) feed(ctx context.Context, units <-chan campaign.Unit, sent sentUnits, commit campaign.Commit,
) (err error) {
	if d.queue == nil {
		d.server.removeOrphans(ctx)
		if d.queue, err = openQueue(ctx, d.server, d.advert, d.blobs, d.pool.record); err != nil {
			return serverError{err}
		}
	}
	for _, unit := range sent {
		if err := d.send(ctx, unit.Unit, sent); err != nil {
			return err
		}
	}
	for err == nil && (units != nil || len(sent) > 0) {
		wanted := units
		if len(sent) >= 64+2*d.pool.width() {
			wanted = nil
		}
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case unit, open := <-wanted:
			if open {
				err = d.send(ctx, unit, sent)
			} else {
				units = nil
			}
		case cause := <-d.queue.broken:
			err = serverError{cause}
		case msg := <-d.queue.results:
			err = d.accept(ctx, msg, sent, commit)
		case <-time.After(time.Until(d.nextCheck)):
			err = d.check(ctx, len(sent))
			d.nextCheck = time.Now().Add(d.Timeout.heartbeat())
		}
	}
	return err
}

func (d *dispatcher) send(ctx context.Context, unit campaign.Unit, sent sentUnits) error {
	header, err := d.queue.publish(ctx, unit)
	sent[unit.Key] = sentUnit{Unit: unit, header: header}
	if err != nil {
		return serverError{err}
	}
	return nil
}

// accept commits a result, unless it is a duplicate.
func (d *dispatcher) accept(ctx context.Context, msg jetstream.Msg, sent sentUnits, commit campaign.Commit) error {
	ctx, cancel := context.WithTimeout(ctx, d.Timeout.transfer())
	defer cancel()
	r, err := unpack[result](ctx, d.queue.transport, msg.Headers(), msg.Data())
	// A duplicate's object has been deleted. If a needed one is missing, verify will notice.
	if err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
		return serverError{err}
	}
	if unit, awaited := sent[r.Key]; awaited {
		switch {
		case r.BadInput:
			return errs.Inputf("%s", r.Problem)
		case r.Problem != "":
			return fmt.Errorf("the unit %.12s of %s failed %d times; %s", unit.Key, unit.Task, maxAttempts, r.Problem)
		}
		for _, content := range r.Blobs { // first, so that the store has no output without them
			if _, err := d.blobs.Put(content); err != nil {
				return err
			}
		}
		if err := commit(unit.Unit, r.Output); err != nil {
			return err
		}
		delete(sent, r.Key)
		d.queue.discard(ctx, unit.header)
	}
	d.queue.discard(ctx, msg.Headers())
	_ = msg.Ack() // if this is lost, the result comes again
	return nil
}

// check runs at each heartbeat. It fails if the server, or any suitable worker, has been missing for too long.
func (d *dispatcher) check(ctx context.Context, outstanding int) error {
	if !d.server.conn.IsConnected() { // if only the network failed, the queue may still be intact
		d.failingSince = cmp.Or(d.failingSince, time.Now())
		return d.tolerate(errors.New("it does not answer"))
	}
	if err := d.queue.verify(ctx, outstanding); err != nil {
		return serverError{err}
	}
	if time.Since(d.lastFailure) > d.Timeout.duration() {
		d.failingSince = time.Time{}
	}

	shortage := d.pool.shortage()
	if shortage == "" || outstanding == 0 {
		d.idleSince = time.Time{}
		return nil
	}
	d.idleSince = cmp.Or(d.idleSince, time.Now())
	waited := time.Since(d.idleSince)
	switch {
	case waited < d.Timeout.heartbeat(): // offers may be on their way
	case waited > d.wait:
		return fmt.Errorf("in %v no worker came that has %v:%s", d.wait, d.Requirement, shortage)
	case shortage != d.lastShortage:
		d.lastShortage = shortage
		slog.Warn(fmt.Sprintf("waiting up to %v for a worker that has %v:%s", d.wait, d.Requirement, shortage))
	}
	return nil
}

func (d *dispatcher) Width() int { return d.pool.width() }

func (d *dispatcher) Close() {
	if d.queue != nil {
		d.queue.close()
		d.queue = nil
	}
}
