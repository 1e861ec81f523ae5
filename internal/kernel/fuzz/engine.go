package fuzz

// An engine is a policy for keeping a device busy: how large the batches are, and how many are in flight.

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/worker"
)

// An Engine is a way of feeding cases to a device.
type Engine struct {
	Name      string `json:"name"`
	alias     string // GUnit's name for it
	BatchSize int    `json:"batch_size"`
	Window    int    `json:"window"`   // batches in flight
	InOrder   bool   `json:"in_order"` // whether results wait for those of earlier batches
	Fresh     bool   `json:"fresh"`    // whether each batch sets the device up anew
	Resident  bool   `json:"resident"` // whether a GPU's harness outlives a case
	// Scale scales the work that a batch, and a unit, may hold. It is 1 for a CPU core.
	Scale      uint64 `json:"breadth"`
	Generators int    `json:"makers"` // goroutines that generate batches, besides the fuzzer's own
}

// MaxWindow is the most batches in flight.
const MaxWindow = 32

// Engines lists them, slowest first. The last is the default.
var Engines = []Engine{
	{Name: "relaunch", alias: "cufuzz", BatchSize: 1, Window: 1, InOrder: true, Fresh: true, Scale: 1},
	{Name: "sync", alias: "origin", BatchSize: 1, Window: 1, InOrder: true, Scale: 1},
	{Name: "ordered", alias: "rapid", BatchSize: 32, Window: 2, InOrder: true, Resident: true, Scale: 1},
	{Name: "async", alias: "rapid2", BatchSize: 256, Window: 2, Resident: true, Scale: 1},
}

// ChooseEngine returns the named engine. A window of zero keeps its own.
func ChooseEngine(name string, window int) (Engine, error) {
	var names []string
	for _, engine := range Engines {
		if name != engine.Name && name != engine.alias {
			names = append(names, engine.Name)
			continue
		}
		if window > 1 && !engine.Resident {
			return Engine{}, errs.Inputf("the engine %s has one case in flight, so it takes no --window-size", name)
		}
		engine.Window = cmp.Or(window, engine.Window)
		return engine, nil
	}
	return Engine{}, errs.Inputf("unknown engine %q; the engines are %s", name, strings.Join(names, ", "))
}

// OnGPU returns the engine with batches that can fill a GPU, which runs hundreds of cases at once.
func (e Engine) OnGPU() Engine {
	if e.Resident {
		e.Scale = uint64(e.BatchSize / 8)
		e.Generators = e.BatchSize / 32
		e.BatchSize *= 4
	}
	return e
}

// batchOverhead is roughly the work that a batch costs besides its cases.
func (e Engine) batchOverhead() uint64 {
	if e.Fresh {
		return 1 << 17
	}
	return 1 << 12
}

// An input is all that decides a run on the CPU: a test case, and the seed of the threads' schedule.
type input struct {
	*testcase.Case
	schedule uint32
}

// with returns another case under the same schedule.
func (in input) with(c *testcase.Case) input { return input{Case: c, schedule: in.schedule} }

// A batch is a device's batch, and the inputs in it.
type batch struct {
	device.Batch
	inputs   []input
	launch   device.Launch // only to reuse its memory
	finished bool
	failed   bool // the worker died or lost the GPU, so the batch has no results
}

func (b *batch) add(contract *manifest.Contract, in input) {
	in.Launch(contract, in.schedule, &b.launch)
	b.Add(&b.launch)
	b.inputs = append(b.inputs, in)
}

// stream keeps the device busy with the batches that next fills in, until it returns false, and gives each
// finished batch to process. After an error it only waits for the batches in flight, so none is ever left.
func (e Engine) stream(ctx context.Context, d device.Device, next func(*batch) bool, process func(*batch)) error {
	var w window
	var firstErr error
	more := true
	for {
		for more && firstErr == nil && len(w.inFlight) < e.Window {
			b := w.emptyBatch()
			more = next(b)
			if !more {
				break
			}
			if e.Fresh {
				d.Reset()
			}
			d.Submit(ctx, &b.Batch)
			w.inFlight = append(w.inFlight, b)
		}
		if len(w.inFlight) == 0 {
			return firstErr
		}
		firstErr = cmp.Or(firstErr, w.wait(d))
		for b := w.takeFinished(e.InOrder); b != nil; b = w.takeFinished(e.InOrder) {
			if firstErr == nil {
				process(b)
			}
		}
	}
}

// A window is the batches in flight, oldest first, and spare ones whose memory can be used again.
type window struct {
	inFlight, spare []*batch
}

func (w *window) emptyBatch() *batch {
	if len(w.spare) == 0 {
		return &batch{}
	}
	b := w.spare[0]
	w.spare = w.spare[1:]
	b.inputs = b.inputs[:0]
	b.finished = false
	b.failed = false
	return b
}

// wait marks one batch as finished. A worker that dies is no error, and only costs its batches.
func (w *window) wait(d device.Device) error {
	done, err := d.Wait()
	i := slices.IndexFunc(w.inFlight, func(b *batch) bool { return &b.Batch == done })
	w.inFlight[i].finished = true
	w.inFlight[i].failed = worker.AsFailure(err) != nil
	if w.inFlight[i].failed {
		return nil
	}
	return err
}

// takeFinished returns the oldest finished batch, or nil. Under inOrder it must be the oldest of all.
func (w *window) takeFinished(inOrder bool) *batch {
	i := slices.IndexFunc(w.inFlight, func(b *batch) bool { return b.finished })
	if i < 0 || inOrder && i > 0 {
		return nil
	}
	b := w.inFlight[i]
	w.inFlight = slices.Delete(w.inFlight, i, i+1)
	w.spare = append(w.spare, b)
	return b
}
