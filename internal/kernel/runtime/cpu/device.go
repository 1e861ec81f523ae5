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

// timePerIteration sets the timeout of a batch, and is far beyond the slowest loop iteration.
// The runtime stops a long case itself, so the timeout only catches a runtime that has gone wrong.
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
		s.err = d.run(ctx, batch)
	}()
}

func (d *Process) run(ctx context.Context, batch *device.Batch) error {
	iterations := uint64(batch.Len()) * batch.IterationLimit()
	timeout := time.Minute + time.Duration(iterations)*timePerIteration
	start := time.Now()
	reply, err := d.process.Call(ctx, batch.Request(), worker.Limits{Time: timeout})
	if err != nil {
		return err
	}
	err = batch.Finish(reply)
	batch.Transfer = time.Since(start) - batch.Execution
	return err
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
