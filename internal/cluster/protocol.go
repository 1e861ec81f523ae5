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
	queuePrefix = "irsift_"
	callSubject = "irsift.call"

	// A queue's subjects end in these, and the first two name its consumers too.
	unitsTopic, resultsTopic, blobsTopic, answersTopic = "units", "results", "blobs", "answers"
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

// A call goes to all workers, at every pulse of a queue's life. Calls and answers
// are JSON and only ever gain fields, so that any two versions can tell that they differ.
type call struct {
	Queue       queueName   `json:"queue"`
	Requirement requirement `json:"requirement"`
	Patience    patience    `json:"patience"`
	Over        bool        `json:"over,omitempty"`
}

// An answer with neither slots nor a misfit comes from a worker that is still looking at its toolchains.
type answer struct {
	Worker  string `json:"worker"`
	Slots   int    `json:"slots,omitempty"`
	Misfit  string `json:"misfit,omitempty"`
	Trouble string `json:"trouble,omitempty"` // with its last unit
}

// announce sends a call or an answer. If it is lost, there is another at the next pulse.
func announce[T call | answer](s *Server, subject string, message T) {
	text, _ := json.Marshal(message) // it holds nothing that JSON cannot
	_ = s.conn.Publish(subject, text)
}

func listen[T call | answer](s *Server, subject string, hear func(T)) (*nats.Subscription, error) {
	return s.conn.Subscribe(subject, func(msg *nats.Msg) {
		var message T
		if json.Unmarshal(msg.Data, &message) == nil {
			hear(message)
		}
	})
}

// patience is how long a worker or a coordinator may be silent before it is taken for dead.
type patience time.Duration

func (p patience) pulse() time.Duration { return time.Duration(p) / 10 }

func (p patience) times(n int) time.Duration { return time.Duration(n) * time.Duration(p) }

// mostTries is how often a unit is given out before it is reported.
const mostTries = 8

// A result is a unit's output and the blobs that it stored, or why there is none.
type result struct {
	Key      string
	Output   []byte
	Blobs    [][]byte
	Problem  string
	BadInput bool
}

// A fetched blob answers a worker that asked for it.
type fetched struct {
	Content []byte
	Problem string
}

// A cargo passes between equal builds of irsift.
type cargo interface {
	campaign.Unit | result | fetched
}

// A post carries a queue's cargo: in the message if it is small, and else as an object named by its hash.
// An object costs several round trips, which would outlast many a unit.
type post struct {
	bucket jetstream.ObjectStore
	inline int
}

const objectHeader = "Irsift-Object"

func (s *Server) post(bucket jetstream.ObjectStore) post {
	return post{bucket, min(256<<10, int(s.conn.MaxPayload()/2))}
}

func pack[T cargo](ctx context.Context, p post, subject string, value T) (*nats.Msg, error) {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil || encoded.Len() <= p.inline {
		return &nats.Msg{Subject: subject, Data: encoded.Bytes()}, err
	}
	hash := cache.Hash(encoded.Bytes())
	_, err := p.bucket.GetInfo(ctx, hash)
	if err != nil {
		_, err = p.bucket.Put(ctx, jetstream.ObjectMeta{Name: hash, Opts: &jetstream.ObjectMetaOptions{ChunkSize: uint32(p.inline)}}, &encoded)
	}
	return &nats.Msg{Subject: subject, Header: nats.Header{objectHeader: {hash}}}, err
}

func unpack[T cargo](ctx context.Context, p post, header nats.Header, data []byte) (value T, err error) {
	if hash := header.Get(objectHeader); hash != "" {
		data, err = p.bucket.GetBytes(ctx, hash) // which checks the digest
	}
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(data)).Decode(&value)
	}
	return value, err
}

// discard frees the object of a message that has served, if it has one.
func (p post) discard(ctx context.Context, header nats.Header) {
	if hash := header.Get(objectHeader); hash != "" {
		_ = p.bucket.Delete(ctx, hash) // at worst it goes with the queue
	}
}
