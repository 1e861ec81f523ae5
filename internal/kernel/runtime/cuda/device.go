// Package cuda runs instrumented kernels on an NVIDIA GPU.
//
// A worker holds the driver's context. It puts each batch in pinned host memory,
// where a resident harness reads the cases and writes what became of them, so that a
// stream of batches needs no copy and no launch.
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
	setUpLimit = 10 * time.Minute // the driver's compiler can be slow
	// grace is how long an interrupted call may go on, so that what is in flight drains.
	grace = 2 * time.Second
)

// call ends a worker that is of no more use, so that the next call makes a new context.
func (p procedure[Request, Reply]) call(ctx context.Context, in *worker.Process, request Request, limit time.Duration) (Reply, error) {
	lenient, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	defer cancel(nil)
	defer context.AfterFunc(ctx, func() { time.AfterFunc(grace, func() { cancel(context.Cause(ctx)) }) })()
	a, err := p.Call(lenient, in, request, worker.Limits{Time: limit})
	if a.Lost != "" {
		in.Stop()
		err = &worker.Failure{Kind: worker.Crash, Reason: a.Lost}
	}
	return a.Reply, err
}

// Probe describes the first GPU that the worker's driver sees, or says why there is none.
func Probe(ctx context.Context, process *worker.Process) (Info, error) {
	info, err := probe.call(ctx, process, true, setUpLimit)
	if worker.AsFailure(err) != nil {
		err = fmt.Errorf("in opening the GPU, the NVIDIA driver %s", err.Error())
	}
	return info, err
}

// A Client runs one kernel. Clients may share a worker if they take turns, each
// with nothing in flight while another has.
type Client struct {
	process  *worker.Process
	module   Module
	key      string
	resident bool

	loaded, fresh bool
	submitted     int
	flying        []*inFlight
}

type inFlight struct {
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

// Load has the driver compile the kernel, and returns its complaint if it cannot.
func (d *Client) Load(ctx context.Context) (refusal string, err error) {
	refusal, err = load.call(ctx, d.process, loadRequest{d.key, d.module}, setUpLimit)
	if failure := worker.AsFailure(err); failure != nil {
		return "compiling its PTX, the driver " + failure.Error(), nil
	}
	return refusal, err
}

// Submit implements device.Device.
func (d *Client) Submit(ctx context.Context, batch *device.Batch) {
	d.submitted++
	f := &inFlight{ctx: ctx, id: d.submitted, batch: batch, err: context.Cause(ctx)}
	d.flying = append(d.flying, f)
	if f.err == nil {
		d.loseAll(d.send(f))
	}
}

func (d *Client) send(f *inFlight) (err error) {
	s := submission{
		ID: f.id, Program: d.key, Spans: f.batch.Spans(), IterationLimit: f.batch.IterationLimit(), Limit: d.waitLimit(),
		Forget: !d.loaded, Resident: d.resident, Fresh: d.fresh,
	}
	if !d.loaded {
		if refusal, err := d.Load(f.ctx); err != nil {
			return err
		} else if refusal != "" {
			return fmt.Errorf("a kernel that the GPU took before is now refused: %s", refusal)
		}
	}
	d.loaded = true
	d.fresh = false
	start := time.Now()
	s.Request, err = d.process.Attach(f.batch.Request())
	if err == nil {
		_, err = submit.call(f.ctx, d.process, s, d.callLimit())
	}
	f.batch.Transfer = time.Since(start)
	return err
}

// waitLimit only catches a harness or a GPU that has gone wrong, since the harness
// counts a case's work and stops it itself. One thread may do eight times the patience.
func (d *Client) waitLimit() time.Duration {
	const least, perIteration = 5 * time.Second, 2 * time.Microsecond
	limit := least
	for _, f := range d.flying {
		limit = max(limit, least+8*time.Duration(f.batch.IterationLimit())*perIteration)
	}
	return limit
}

// callLimit only catches a driver that has gone wrong. Plain launches wait once for each case.
func (d *Client) callLimit() time.Duration {
	waits := 2
	for _, f := range d.flying {
		waits = max(waits, 2+f.batch.Len())
	}
	return time.Minute + time.Duration(waits)*d.waitLimit()
}

// loseAll, after an error, gives it to every batch in flight, and ends the worker that had them.
func (d *Client) loseAll(err error) {
	if err == nil {
		return
	}
	slog.Debug("giving up the GPU's context", "batches", len(d.flying), "error", err)
	d.process.Stop()
	d.loaded = false
	for _, f := range d.flying {
		if f.err == nil {
			f.err = err
		}
	}
}

// Wait implements device.Device.
func (d *Client) Wait() (*device.Batch, error) {
	i := slices.IndexFunc(d.flying, func(f *inFlight) bool { return f.err != nil })
	if i < 0 {
		i = d.receive()
	}
	f := d.flying[i]
	d.flying = slices.Delete(d.flying, i, i+1)
	return f.batch, f.err
}

// receive returns the position of a batch that has now finished, or is lost.
func (d *Client) receive() int {
	start := time.Now()
	l, err := collect.call(d.flying[0].ctx, d.process, true, d.callLimit())
	d.loseAll(err)
	if err != nil {
		return 0
	}
	i := slices.IndexFunc(d.flying, func(f *inFlight) bool { return f.id == l.ID })
	batch := d.flying[i].batch
	d.flying[i].err = batch.Decode(l.Totals, l.Reports)
	for _, index := range l.Unfit {
		batch.GiveUp(index, device.TooMuchMemory)
	}
	batch.Plain, batch.Transfer = l.Plain, batch.Transfer+time.Since(start)-l.Waited
	return i
}

// Reset implements device.Device: the next batch frees the device memory that it had to allocate.
func (d *Client) Reset() { d.fresh = true }

// Rest ends the resident harness, which would otherwise poll until it gives the host up.
func (d *Client) Rest(ctx context.Context) {
	if d.loaded && d.resident {
		_, err := halt.call(ctx, d.process, true, d.callLimit())
		d.loseAll(err)
	}
}
