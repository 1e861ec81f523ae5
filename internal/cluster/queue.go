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

// A queue is the coordinator's end of one work-queue stream and its object store.
type queue struct {
	advert
	transport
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

// openQueue creates a queue. Until that is closed, it advertises it to workers and serves them blobs.
func openQueue(ctx context.Context, server *Server, ad advert, blobs campaign.Blobs, onOffer func(offer),
) (_ *queue, err error) {
	ad.Queue = queueName(queuePrefix + rand.Text())
	q := &queue{
		advert:   ad,
		server:   server,
		serverID: server.conn.ConnectedServerId(),
		results:  make(chan jetstream.Msg),
		broken:   make(chan error, 1),
	}
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx)) // it outlasts the round that opens it
	q.stop = stop
	defer func() {
		if err != nil {
			q.close()
		}
	}()

	// Subscribe before creating the stream, or removeOrphans could take it for abandoned.
	requests := make(chan *nats.Msg, 1<<14)
	forBlobs, blobsErr := server.conn.ChanSubscribe(ad.Queue.subject(blobsTopic), requests)
	forOffers, offersErr := listen(server, ad.Queue.subject(offersTopic), onOffer)
	q.subscriptions = []*nats.Subscription{forBlobs, forOffers}
	if err := errors.Join(blobsErr, offersErr); err != nil {
		return nil, err
	}
	results, err := q.create(ctx)
	if err != nil {
		return nil, err
	}
	consuming, err := results.Consume(func(msg jetstream.Msg) {
		select {
		case q.results <- msg:
		case <-lifetime.Done():
		}
	}, jetstream.PullMaxMessages(64), jetstream.PullExpiry(max(time.Second, q.Timeout.duration())))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(lifetime, consuming.Stop)
	advertise := func() { announce(server, advertSubject, ad) }
	advertise()
	q.background.Go(func() { every(lifetime, ad.Timeout.heartbeat(), advertise) })
	q.background.Go(func() { q.serveBlobs(lifetime, requests, blobs) })
	return q, nil
}

// create makes the stream, its consumers and the bucket, and returns the consumer of results.
func (q *queue) create(ctx context.Context) (results jetstream.Consumer, err error) {
	ctx, cancel := context.WithTimeout(ctx, max(q.Timeout.duration(), 5*time.Second))
	defer cancel()
	onPublishError := func(_ jetstream.JetStream, _ *nats.Msg, err error) {
		select {
		case q.broken <- err:
		default: // one error is enough
		}
	}
	q.js, err = jetstream.New(q.server.conn,
		jetstream.WithPublishAsyncMaxPending(1<<20),
		jetstream.WithPublishAsyncTimeout(q.Timeout.times(3)),
		jetstream.WithPublishAsyncErrHandler(onPublishError))
	if err != nil {
		return nil, err
	}
	q.stream, err = q.js.CreateStream(ctx, jetstream.StreamConfig{
		Name:      string(q.Queue),
		Subjects:  []string{q.Queue.subject(unitsTopic), q.Queue.subject(resultsTopic)},
		Retention: jetstream.WorkQueuePolicy,
	})
	if err != nil {
		return nil, err
	}
	if _, err := q.createConsumer(ctx, unitsTopic); err != nil {
		return nil, err
	}
	if results, err = q.createConsumer(ctx, resultsTopic); err != nil {
		return nil, err
	}
	bucket, err := q.js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: string(q.Queue)})
	q.transport = q.server.transport(bucket)
	return results, err
}

func (q *queue) createConsumer(ctx context.Context, topic string) (jetstream.Consumer, error) {
	return q.stream.CreateConsumer(ctx, jetstream.ConsumerConfig{
		Durable:       topic,
		FilterSubject: q.Queue.subject(topic),
		AckWait:       q.Timeout.duration(),
		MaxAckPending: -1,
	})
}

// serveBlobs sends workers what they ask for, so that nothing travels that no unit reads.
func (q *queue) serveBlobs(lifetime context.Context, requests <-chan *nats.Msg, blobs campaign.Blobs) {
	for {
		select {
		case <-lifetime.Done():
			return
		case request := <-requests:
			ctx, cancel := context.WithTimeout(lifetime, q.Timeout.transfer())
			content, err := blobs.Get(campaign.Blob(request.Data))
			var reply *nats.Msg
			if err == nil {
				reply, err = pack(ctx, q.transport, request.Reply, blobReply{Content: content})
			}
			if err != nil {
				reply, _ = pack(ctx, q.transport, request.Reply, blobReply{Problem: err.Error()}) // always inline
			}
			_ = q.server.conn.PublishMsg(reply) // the worker asks again
			cancel()
		}
	}
}

// publish returns the header of the unit's message. A failure may also come later, on q.broken.
func (q *queue) publish(ctx context.Context, unit campaign.Unit) (nats.Header, error) {
	ctx, cancel := context.WithTimeout(ctx, q.Timeout.transfer())
	defer cancel()
	msg, err := pack(ctx, q.transport, q.Queue.subject(unitsTopic), unit)
	if err == nil {
		_, err = q.js.PublishMsgAsync(msg)
	}
	return msg.Header, err
}

// verify checks that the server has lost nothing. A unit stays in the stream until its result is there, and
// the result stays until it is committed. So the stream holds at least one message for each outstanding unit.
func (q *queue) verify(ctx context.Context, outstanding int) error {
	if q.server.conn.ConnectedServerId() != q.serverID {
		return errors.New("it has restarted") // perhaps with only a part of what it had
	}
	allPublished := q.js.PublishAsyncPending() == 0
	ctx, cancel := context.WithTimeout(ctx, q.Timeout.duration())
	defer cancel()
	info, err := q.stream.Info(ctx)
	if err != nil {
		return err
	}
	lostConsumer := info.State.Consumers < 2
	lostMessages := allPublished && info.State.Msgs < uint64(outstanding)
	if lostConsumer || lostMessages {
		return errors.New("it has lost some of the work")
	}
	return nil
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

// remove deletes a queue from the server. The stream goes last, so that removeOrphans can finish after a failure.
func (s *Server) remove(ctx context.Context, name queueName) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	announce(s, advertSubject, advert{Queue: name, Over: true})
	err := s.js.DeleteObjectStore(ctx, string(name))
	if err == nil || errors.Is(err, jetstream.ErrBucketNotFound) || errors.Is(err, jetstream.ErrStreamNotFound) {
		err = s.js.DeleteStream(ctx, string(name))
	}
	if err != nil {
		slog.Debug(fmt.Sprintf("cannot delete %s: %v", name, err))
	}
}

// removeOrphans removes the queues whose coordinators are gone. One that was only disconnected opens another.
func (s *Server) removeOrphans(ctx context.Context) {
	var names []queueName
	withUnits := jetstream.WithStreamListSubject(queueName("*").subject(unitsTopic))
	for name := range s.js.StreamNames(ctx, withUnits).Name() {
		if strings.HasPrefix(name, queuePrefix) {
			names = append(names, queueName(name))
		}
	}
	var probes sync.WaitGroup
	for _, name := range names {
		probes.Go(func() {
			_, err := s.conn.Request(name.subject(blobsTopic), nil, time.Second)
			if errors.Is(err, nats.ErrNoResponders) {
				s.remove(ctx, name)
			}
		})
	}
	probes.Wait()
}
