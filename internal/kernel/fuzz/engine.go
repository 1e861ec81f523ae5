package fuzz

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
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
	// Breadth is how many times the work of a CPU core a batch, and a unit, may hold.
	Breadth uint64 `json:"breadth"`
	Makers  int    `json:"makers"` // goroutines that make batches besides the fuzzer
}

// MaxWindow is the most batches in flight.
const MaxWindow = 32

// Engines lists them, slowest first. The last is the default.
var Engines = []Engine{
	{Name: "relaunch", alias: "cufuzz", BatchSize: 1, Window: 1, InOrder: true, Fresh: true, Breadth: 1},
	{Name: "sync", alias: "origin", BatchSize: 1, Window: 1, InOrder: true, Breadth: 1},
	{Name: "ordered", alias: "rapid", BatchSize: 32, Window: 2, InOrder: true, Resident: true, Breadth: 1},
	{Name: "async", alias: "rapid2", BatchSize: 256, Window: 2, Resident: true, Breadth: 1},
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
		e.BatchSize, e.Breadth, e.Makers = 4*e.BatchSize, uint64(e.BatchSize/8), e.BatchSize/32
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

// A flight is a batch and the cases in it.
type flight struct {
	device.Batch
	cases  []trial
	launch device.Launch // only for its memory
	landed bool
	failed bool // the worker died or lost the GPU, so the batch has no results
}

// A trial is a case under one schedule.
type trial struct {
	*testcase.Case
	schedule uint32
}

// pump keeps the device busy with what fill makes, until it makes nothing, and
// gives each batch's results to credit. Whatever ends it, nothing is left in flight.
func (e Engine) pump(ctx context.Context, d device.Device, fill func(*flight) bool, credit func(*flight) error) (err error) {
	var flying, spare []*flight
	for more := true; ; {
		for more && err == nil && len(flying) < e.Window {
			f := &flight{}
			if len(spare) > 0 {
				f = spare[0]
				spare = spare[1:]
			}
			f.cases = f.cases[:0]
			f.landed = false
			f.failed = false
			if !fill(f) {
				more = false
				break
			}
			if e.Fresh {
				d.Reset()
			}
			d.Submit(ctx, &f.Batch)
			flying = append(flying, f)
		}
		if len(flying) == 0 {
			return err
		}
		batch, waitErr := d.Wait()
		done := flying[slices.IndexFunc(flying, func(f *flight) bool { return &f.Batch == batch })]
		done.landed, done.failed = true, worker.AsFailure(waitErr) != nil
		if err == nil && !done.failed {
			err = waitErr
		}
		for i := 0; i < len(flying) && (flying[i].landed || !e.InOrder); {
			f := flying[i]
			if !f.landed {
				i++
				continue
			}
			flying = slices.Delete(flying, i, i+1)
			spare = append(spare, f)
			if err == nil {
				err = credit(f)
			}
		}
	}
}
