// This file has the messages between a coordinator and its workers, and how they travel.

package cluster

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
)

// A queueName names a stream of units and their results, and a bucket of objects.
type queueName string

const (
	queuePrefix   = "irsift_"
	advertSubject = "irsift.call"

	// A queue's subjects end in these. The first two also name its consumers.
	unitsTopic   = "units"
	resultsTopic = "results"
	blobsTopic   = "blobs"
	offersTopic  = "answers"
)

func (q queueName) subject(topic string) string { return "irsift." + string(q) + "." + topic }

// A requirement is what the units of a queue ask of a worker. Empty fields ask nothing.
type requirement struct {
	Build       string `json:"build"` // of irsift
	Machine     string `json:"machine,omitempty"`
	GPU         int    `json:"gpu,omitempty"`
	Job         string `json:"job,omitempty"` // which decides the tools that the fingerprint covers
	LLVM        string `json:"llvm,omitempty"`
	Fingerprint string `json:"fingerprint,omitempty"`
}

func (r requirement) String() string {
	parts := []string{"irsift " + r.Build}
	if r.Machine != "" {
		parts = append(parts, r.Machine)
	}
	if r.GPU > 0 {
		parts = append(parts, fmt.Sprintf("a GPU of sm_%d or newer", r.GPU))
	}
	if r.Fingerprint != "" {
		parts = append(parts, fmt.Sprintf("LLVM %s (%.12s)", r.LLVM, r.Fingerprint))
	}
	return strings.Join(parts, ", ")
}

// An advert tells all workers of a queue, and is repeated at every heartbeat. Adverts and offers
// are JSON and only ever gain fields, so that any two versions of irsift can tell that they differ.
type advert struct {
	Queue       queueName   `json:"queue"`
	Requirement requirement `json:"requirement"`
	Timeout     timeout     `json:"patience"`
	Over        bool        `json:"over,omitempty"` // whether the queue is closed
}

// An offer is a worker's reply to an advert. It has neither slots nor a mismatch
// while the worker is still inspecting its toolchains.
type offer struct {
	Worker    string `json:"worker"`
	Slots     int    `json:"slots,omitempty"`
	Mismatch  string `json:"misfit,omitempty"`  // why the worker does not meet the requirement
	LastError string `json:"trouble,omitempty"` // why it returned its last unit
}

// announce sends an advert or an offer. If it is lost, there is another at the next heartbeat.
func announce[T advert | offer](s *Server, subject string, message T) {
	text, _ := json.Marshal(message) // it holds nothing that JSON cannot
	_ = s.conn.Publish(subject, text)
}

func listen[T advert | offer](s *Server, subject string, receive func(T)) (*nats.Subscription, error) {
	return s.conn.Subscribe(subject, func(msg *nats.Msg) {
		var message T
		if json.Unmarshal(msg.Data, &message) == nil {
			receive(message)
		}
	})
}

// timeout is how long a worker or a coordinator may be silent before it is presumed dead.
// All other intervals derive from it.
type timeout time.Duration

func (t timeout) duration() time.Duration { return time.Duration(t) }

func (t timeout) times(n int) time.Duration { return time.Duration(n) * t.duration() }

// heartbeat returns the interval between signs of life.
func (t timeout) heartbeat() time.Duration { return t.duration() / 10 }

// transfer returns how long sending one large object may take.
func (t timeout) transfer() time.Duration { return t.times(15) }

// maxAttempts is how often a unit is delivered before its failure ends the campaign.
const maxAttempts = 8

// A result is a unit's output and the blobs that it stored, or why there is none.
type result struct {
	Key      string
	Output   []byte
	Blobs    [][]byte
	Problem  string
	BadInput bool
}

// A blobReply answers a worker's request for a blob.
type blobReply struct {
	Content []byte
	Problem string
}

// A payload is encoded with gob, since it passes only between equal builds of irsift.
type payload interface {
	campaign.Unit | result | blobReply
}

// A transport carries a queue's payloads: a small one in the message, and a large one in the object store,
// under its hash. An object costs several round trips, which is longer than many units take.
type transport struct {
	bucket    jetstream.ObjectStore
	maxInline int // bytes
}

const objectHeader = "Irsift-Object"

func (s *Server) transport(bucket jetstream.ObjectStore) transport {
	return transport{bucket: bucket, maxInline: min(256<<10, int(s.conn.MaxPayload()/2))}
}

func pack[T payload](ctx context.Context, t transport, subject string, value T) (*nats.Msg, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return &nats.Msg{Subject: subject}, err
	}
	if encoded.Len() <= t.maxInline {
		return &nats.Msg{Subject: subject, Data: encoded.Bytes()}, nil
	}
	hash := cache.Hash(encoded.Bytes())
	_, err := t.bucket.GetInfo(ctx, hash)
	if err != nil {
		options := &jetstream.ObjectMetaOptions{ChunkSize: uint32(t.maxInline)}
		_, err = t.bucket.Put(ctx, jetstream.ObjectMeta{Name: hash, Opts: options}, &encoded)
	}
	return &nats.Msg{Subject: subject, Header: nats.Header{objectHeader: {hash}}}, err
}

func unpack[T payload](ctx context.Context, t transport, header nats.Header, data []byte) (value T, err error) {
	if hash := header.Get(objectHeader); hash != "" {
		data, err = t.bucket.GetBytes(ctx, hash) // which checks the digest
	}
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	}
	return value, err
}

// discard frees the object of a message that is no longer needed, if it has one.
func (t transport) discard(ctx context.Context, header nats.Header) {
	if hash := header.Get(objectHeader); hash != "" {
		_ = t.bucket.Delete(ctx, hash) // at worst it goes with the queue
	}
}
