package cluster

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/campaign"
)

// A queue is a coordinator's end of a stream and a bucket.
type queue struct {
	call
	post
	server   *Server
	serverID string // which changes when the server restarts
	js       jetstream.JetStream
	stream   jetstream.Stream
	results  chan jetstream.Msg
	broken   chan error

	stop          context.CancelFunc
	subscriptions []*nats.Subscription
	background    sync.WaitGroup
}

// openQueue calls for workers, and serves them blobs, until the queue is closed.
func openQueue(ctx context.Context, server *Server, c call, blobs campaign.Blobs, hear func(answer)) (_ *queue, err error) {
	c.Queue = queueName(queuePrefix + rand.Text())
	q := &queue{call: c, server: server, serverID: server.conn.ConnectedServerId(), results: make(chan jetstream.Msg), broken: make(chan error, 1)}
	life, stop := context.WithCancel(context.WithoutCancel(ctx)) // it outlasts the round that opens it
	q.stop = stop
	defer func() {
		if err != nil {
			q.close()
		}
	}()

	// This comes first, since to a sweep it is the sign of life.
	wanted := make(chan *nats.Msg, 1<<14)
	forBlobs, blobsErr := server.conn.ChanSubscribe(c.Queue.subject(blobsTopic), wanted)
	forAnswers, answersErr := listen(server, c.Queue.subject(answersTopic), hear)
	q.subscriptions = []*nats.Subscription{forBlobs, forAnswers}
	if err := errors.Join(blobsErr, answersErr); err != nil {
		return nil, err
	}
	results, err := q.create(ctx)
	if err != nil {
		return nil, err
	}
	consuming, err := results.Consume(func(msg jetstream.Msg) {
		select {
		case q.results <- msg:
		case <-life.Done():
		}
	}, jetstream.PullMaxMessages(64), jetstream.PullExpiry(max(time.Second, q.Patience.times(1))))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(life, consuming.Stop)
	announce(server, callSubject, c)
	q.background.Go(func() { every(life, c.Patience.pulse(), func() { announce(server, callSubject, c) }) })
	q.background.Go(func() { q.serveBlobs(life, wanted, blobs) })
	return q, nil
}

// create makes the stream, its consumers and the bucket, and returns the consumer of results.
func (q *queue) create(ctx context.Context) (results jetstream.Consumer, err error) {
	ctx, cancel := context.WithTimeout(ctx, max(q.Patience.times(1), 5*time.Second))
	defer cancel()
	q.js, err = jetstream.New(q.server.conn, jetstream.WithPublishAsyncMaxPending(1<<20), jetstream.WithPublishAsyncTimeout(q.Patience.times(3)),
		jetstream.WithPublishAsyncErrHandler(func(_ jetstream.JetStream, _ *nats.Msg, err error) {
			select {
			case q.broken <- err:
			default:
			}
		}))
	if err != nil {
		return nil, err
	}
	q.stream, err = q.js.CreateStream(ctx, jetstream.StreamConfig{
		Name: string(q.Queue), Subjects: []string{q.Queue.subject(unitsTopic), q.Queue.subject(resultsTopic)}, Retention: jetstream.WorkQueuePolicy,
	})
	for _, topic := range []string{unitsTopic, resultsTopic} {
		if err == nil {
			results, err = q.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{Durable: topic, FilterSubject: q.Queue.subject(topic), AckWait: q.Patience.times(1), MaxAckPending: -1})
		}
	}
	if err != nil {
		return nil, err
	}
	bucket, err := q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: string(q.Queue)})
	q.post = q.server.post(bucket)
	return results, err
}

// serveBlobs sends workers what they ask for, so that nothing travels that no unit reads.
func (q *queue) serveBlobs(life context.Context, wanted <-chan *nats.Msg, blobs campaign.Blobs) {
	for {
		select {
		case <-life.Done():
			return
		case request := <-wanted:
			ctx, cancel := context.WithTimeout(life, q.Patience.times(transferPatience))
			content, err := blobs.Get(campaign.Blob(request.Data))
			var reply *nats.Msg
			if err == nil {
				reply, err = pack(ctx, q.post, request.Reply, fetched{Content: content})
			}
			if err != nil {
				reply, _ = pack(ctx, q.post, request.Reply, fetched{Problem: err.Error()}) // which is small
			}
			_ = q.server.conn.PublishMsg(reply) // the worker asks again
			cancel()
		}
	}
}

// transferPatience is how many times the patience one object may take.
const transferPatience = 15

// publish returns the header of the unit's message. A failure may also come later, on q.broken.
func (q *queue) publish(ctx context.Context, unit campaign.Unit) (nats.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, q.Patience.times(transferPatience))
	defer cancel()
	msg, err := pack(ctx, q.post, q.Queue.subject(unitsTopic), unit)
	if err == nil {
		_, err = q.js.PublishMsgAsync(msg)
	}
	return msg.Header, err
}

// audit makes sure that nothing is lost. A unit stays in the stream until its result is there, and that until it is committed.
func (q *queue) audit(ctx context.Context, outstanding int) error {
	if q.server.conn.ConnectedServerId() != q.serverID {
		return errors.New("it has restarted") // perhaps with only a part of what it had
	}
	settled := q.js.PublishAsyncPending() == 0
	ctx, cancel := context.WithTimeout(ctx, q.Patience.times(1))
	defer cancel()
	info, err := q.stream.Info(ctx)
	if err == nil && (info.State.Consumers < 2 || settled && info.State.Msgs < uint64(outstanding)) {
		return errors.New("it has lost some of the work")
	}
	return err
}

// close stops the workers' units, and deletes what the server has of the queue.
func (q *queue) close() {
	q.stop()
	q.background.Wait()
	for _, subscription := range q.subscriptions {
		_ = subscription.Unsubscribe() // it may never have been made
	}
	if q.js != nil {
		q.js.CleanupPublisher()
	}
	q.server.remove(context.Background(), q.Queue)
}

// remove leaves what it cannot delete to a later sweep. The stream goes last, since sweeps look for that.
func (s *Server) remove(ctx context.Context, name queueName) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	announce(s, callSubject, call{Queue: name, Over: true})
	err := s.js.DeleteObjectStore(ctx, string(name))
	if err == nil || errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		err = s.js.DeleteStream(ctx, string(name))
	}
	if err != nil {
		slog.Debug(fmt.Sprintf("cannot delete %s: %v", name, err))
	}
}

// sweep removes the queues whose coordinators are gone. One that was only cut off opens another.
func (s *Server) sweep(ctx context.Context) {
	var names []queueName
	for name := range s.js.StreamNames(ctx, jetstream.WithStreamListSubject(queueName("*").subject(unitsTopic))).Name() {
		if strings.HasPrefix(name, queuePrefix) {
			names = append(names, queueName(name))
		}
	}
	var probes sync.WaitGroup
	for _, name := range names {
		probes.Go(func() {
			if _, err := s.conn.Request(name.subject(blobsTopic), nil, time.Second); errors.Is(err, nats.ErrNoResponders) {
				s.remove(ctx, name)
			}
		})
	}
	probes.Wait()
}
