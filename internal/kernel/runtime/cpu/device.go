package cpu

import (
	"context"
	"time"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/worker"
)

// A Process runs batches in one resident process, in the order of their submission.
type Process struct {
	process *worker.Process
	queue   []*submission
}

type submission struct {
	batch *device.Batch
	err   error
	done  chan struct{}
}

// NewProcess returns the device of a process that runs a target's executable.
func NewProcess(process *worker.Process) *Process { return &Process{process: process} }

// The runtime counts a case's work and stops it itself. This only catches a
// runtime that has gone wrong, and is far beyond the slowest loop iteration.
const timePerIteration = 5 * time.Microsecond

// Submit implements device.Device.
func (d *Process) Submit(ctx context.Context, batch *device.Batch) {
	s := &submission{batch: batch, done: make(chan struct{})}
	var previous *submission
	if len(d.queue) > 0 {
		previous = d.queue[len(d.queue)-1]
	}
	d.queue = append(d.queue, s)
	go func() {
		defer close(s.done)
		if previous != nil {
			<-previous.done
		}
		limit := time.Minute + time.Duration(uint64(batch.Len())*batch.IterationLimit())*timePerIteration
		var reply []byte
		start := time.Now()
		reply, s.err = d.process.Call(ctx, batch.Request(), worker.Limits{Time: limit})
		if s.err == nil {
			s.err = batch.Finish(reply)
			batch.Transfer = time.Since(start) - batch.Execution
		}
	}()
}

// Wait implements device.Device.
func (d *Process) Wait() (*device.Batch, error) {
	oldest := d.queue[0]
	d.queue = d.queue[1:]
	<-oldest.done
	return oldest.batch, oldest.err
}

// Reset implements device.Device: the next batch gets a new process.
func (d *Process) Reset() { d.process.Stop() }
