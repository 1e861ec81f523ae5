package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
)

// unitBlobs are the blobs of one unit on a worker. They stay in memory, so no name that was sent becomes a path.
type unitBlobs struct {
	ctx    context.Context
	queue  *queueWorker
	stored [][]byte // to go with the result
}

func (b *unitBlobs) Put(content []byte) (campaign.Blob, error) {
	if len(content) == 0 {
		return "", nil
	}
	blob := campaign.Blob(cache.Hash(content))
	own := bytes.Clone(content)
	b.stored = append(b.stored, own)
	b.queue.recent.Put(blob, own, len(own))
	return blob, nil
}

func (b *unitBlobs) Get(blob campaign.Blob) ([]byte, error) {
	if content, known := b.queue.recent.Get(blob); known || blob == "" {
		return bytes.Clone(content), nil
	}
	for _, own := range b.stored { // the coordinator does not have these yet
		if cache.Hash(own) == string(blob) {
			return bytes.Clone(own), nil
		}
	}
	var reply blobReply
	q := b.queue
	err := q.retry(b.ctx, func(ctx context.Context) error {
		msg, err := q.server.conn.RequestWithContext(ctx, q.Queue.subject(blobsTopic), []byte(blob))
		if err == nil {
			reply, err = unpack[blobReply](ctx, q.transport, msg.Header, msg.Data)
		}
		return err
	})
	if err == nil && cache.Hash(reply.Content) != string(blob) {
		err = errors.New(cmp.Or(reply.Problem, "it arrived damaged"))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the input %.12s: %w", blob, err)
	}
	q.recent.Put(blob, reply.Content, len(reply.Content))
	return bytes.Clone(reply.Content), nil
}
