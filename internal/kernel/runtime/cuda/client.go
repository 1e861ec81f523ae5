// Package cuda runs instrumented kernels on an NVIDIA GPU.
//
// A Client, in the fuzzer's process, sends batches to a worker process that holds the driver's context
// (procedures.go). The worker puts each batch in pinned host memory (batch.go). There a persistent kernel, the
// resident harness, reads the cases and writes their outcomes, so that a stream of batches needs no copy and no
// launch (resident.go). A case that the resident harness cannot run gets a launch of its own (plain.go).
package cuda

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/worker"
)

// Info describes a GPU.
type Info struct {
	Name            string `json:"name"`
	Capability      int    `json:"compute_capability"` // 90 for sm_90
	Multiprocessors int    `json:"multiprocessors"`
	Driver          string `json:"driver"`   // the version of CUDA that it supports
	Watchdog        bool   `json:"watchdog"` // whether it limits how long a kernel runs
}

// Arch returns the GPU's architecture.
func (i Info) Arch() string { return fmt.Sprint("sm_", i.Capability) }

func (i Info) String() string { return fmt.Sprintf("%s (%s, CUDA %s)", i.Name, i.Arch(), i.Driver) }

const (
	setUpTimeout = 10 * time.Minute // the driver's compiler can be slow
	// gracePeriod is how long an interrupted call may go on, so that the batches in flight can finish.
	gracePeriod = 2 * time.Second
)

// Probe describes the first GPU that the worker's driver sees, or says why there is none.
func Probe(ctx context.Context, process *worker.Process) (Info, error) {
	info, err := probe.call(ctx, process, true, setUpTimeout)
	if worker.AsFailure(err) != nil {
		err = fmt.Errorf("in opening the GPU, the NVIDIA driver %s", err.Error())
	}
	return info, err
}

// A Client runs one kernel. Clients may share a worker if only one of them has batches in flight at a time.
type Client struct {
	process  *worker.Process
	module   Module
	key      string // of the module, in the worker
	resident bool

	loaded    bool // whether the worker has the module
	fresh     bool // whether Reset was called since the last batch
	submitted int
	inFlight  []*pendingBatch
}

// A pendingBatch has been submitted, and Wait has yet to return it.
type pendingBatch struct {
	ctx   context.Context
	id    int
	batch *device.Batch
	err   error // if it is lost
}

// NewClient returns the device of a worker made by worker.Self. Unless it is
// resident, every case gets a plain launch.
func NewClient(process *worker.Process, module Module, resident bool) *Client {
	return &Client{process: process, module: module, key: cache.Hash(module.PTX), resident: resident}
}

// Load has the driver compile the kernel, and returns the driver's message if it cannot.
func (d *Client) Load(ctx context.Context) (unsupported string, err error) {
	unsupported, err = load.call(ctx, d.process, loadRequest{Key: d.key, Module: d.module}, setUpTimeout)
	if failure := worker.AsFailure(err); failure != nil {
		return "compiling its PTX, the driver " + failure.Error(), nil
	}
	return unsupported, err
}

// Submit implements device.Device.
func (d *Client) Submit(ctx context.Context, batch *device.Batch) {
	d.submitted++
	pending := &pendingBatch{ctx: ctx, id: d.submitted, batch: batch, err: context.Cause(ctx)}
	d.inFlight = append(d.inFlight, pending)
	if pending.err != nil {
		return
	}
	if err := d.send(pending); err != nil {
		d.failAll(err)
	}
}

func (d *Client) send(pending *pendingBatch) (err error) {
	s := submission{
		ID:             pending.id,
		Module:         d.key,
		Spans:          pending.batch.Spans(),
		IterationLimit: pending.batch.IterationLimit(),
		WaitTimeout:    d.waitTimeout(),
		ResetCoverage:  !d.loaded,
		Resident:       d.resident,
		Fresh:          d.fresh,
	}
	if !d.loaded {
		unsupported, err := d.Load(pending.ctx)
		if err != nil {
			return err
		}
		if unsupported != "" {
			return fmt.Errorf("the driver compiled a kernel before, but now cannot: %s", unsupported)
		}
	}
	d.loaded = true
	d.fresh = false
	start := time.Now()
	s.Request, err = d.process.Attach(pending.batch.Request())
	if err == nil {
		_, err = submit.call(pending.ctx, d.process, s, d.callTimeout())
	}
	pending.batch.Transfer = time.Since(start)
	return err
}

// waitTimeout bounds one wait for the GPU. The harness stops a long case itself, so this only catches
// a harness or a GPU that has gone wrong.
func (d *Client) waitTimeout() time.Duration {
	const (
		least        = 5 * time.Second
		perIteration = 2 * time.Microsecond
	)
	var iterations uint64
	for _, pending := range d.inFlight {
		iterations = max(iterations, device.WorkLimitFactor*pending.batch.IterationLimit())
	}
	return least + time.Duration(iterations)*perIteration
}

// callTimeout only catches a driver that has gone wrong. Plain launches wait once for each case.
func (d *Client) callTimeout() time.Duration {
	waits := 2
	for _, pending := range d.inFlight {
		waits = max(waits, 2+pending.batch.Len())
	}
	return time.Minute + time.Duration(waits)*d.waitTimeout()
}

// failAll gives the error to every batch in flight, and ends the worker that had them.
func (d *Client) failAll(err error) {
	slog.Debug("giving up the GPU's context", "batches", len(d.inFlight), "error", err)
	d.process.Stop()
	d.loaded = false
	for _, pending := range d.inFlight {
		if pending.err == nil {
			pending.err = err
		}
	}
}

// Wait implements device.Device.
func (d *Client) Wait() (*device.Batch, error) {
	i := slices.IndexFunc(d.inFlight, func(pending *pendingBatch) bool { return pending.err != nil })
	if i < 0 {
		i = d.receive()
	}
	done := d.inFlight[i]
	d.inFlight = slices.Delete(d.inFlight, i, i+1)
	return done.batch, done.err
}

// receive returns the position of a batch that has now finished, or is lost.
func (d *Client) receive() int {
	start := time.Now()
	result, err := collect.call(d.inFlight[0].ctx, d.process, true, d.callTimeout())
	if err != nil {
		d.failAll(err)
		return 0
	}
	i := slices.IndexFunc(d.inFlight, func(pending *pendingBatch) bool { return pending.id == result.ID })
	batch := d.inFlight[i].batch
	d.inFlight[i].err = batch.Decode(result.Totals, result.Reports)
	for _, index := range result.OutOfMemory {
		batch.ReportNotRun(index, device.TooMuchMemory)
	}
	batch.Plain = result.Plain
	batch.Transfer += time.Since(start) - result.Waited
	return i
}

// Reset implements device.Device: the next batch frees the device memory that it had to allocate.
func (d *Client) Reset() { d.fresh = true }

// StopHarness ends the resident harness, which would otherwise poll until its heartbeat times out.
func (d *Client) StopHarness(ctx context.Context) {
	if !d.loaded || !d.resident {
		return
	}
	if _, err := halt.call(ctx, d.process, true, d.callTimeout()); err != nil {
		d.failAll(err)
	}
}
