package fuzz

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/worker"
)

// A stackDevice finishes its newest batch first, and fails the nth that it finishes.
type stackDevice struct {
	inFlight               []*device.Batch
	peak, finished, resets int
	failAt                 int
	failure                error
}

func (d *stackDevice) Submit(_ context.Context, batch *device.Batch) {
	d.inFlight = append(d.inFlight, batch)
	d.peak = max(d.peak, len(d.inFlight))
}

func (d *stackDevice) Wait() (*device.Batch, error) {
	newest := d.inFlight[len(d.inFlight)-1]
	d.inFlight = d.inFlight[:len(d.inFlight)-1]
	d.finished++
	if d.finished == d.failAt {
		return newest, d.failure
	}
	return newest, nil
}

func (d *stackDevice) Reset() { d.resets++ }

// streamSix sends batches 0 to 5, and returns those processed, in order, and those that failed.
func streamSix(t *testing.T, name string, d *stackDevice) (processed, failed []uint32, err error) {
	t.Helper()
	engine, err := ChooseEngine(name, 0)
	must.OK(t, err)
	if engine.Resident {
		engine.Window = 3
	}
	made := uint32(0)
	next := func(b *batch) bool {
		b.inputs = append(b.inputs, input{schedule: made})
		made++
		return made <= 6
	}
	process := func(b *batch) {
		processed = append(processed, b.inputs[0].schedule)
		if b.failed {
			failed = append(failed, b.inputs[0].schedule)
		}
	}
	err = engine.stream(t.Context(), d, next, process)
	if len(d.inFlight) > 0 {
		t.Errorf("%d batches were left in flight", len(d.inFlight))
	}
	return processed, failed, err
}

func TestEnginesOnADeviceThatReorders(t *testing.T) {
	for name, want := range map[string]struct {
		order        []uint32
		peak, resets int
	}{
		"relaunch": {order: []uint32{0, 1, 2, 3, 4, 5}, peak: 1, resets: 6},
		"origin":   {order: []uint32{0, 1, 2, 3, 4, 5}, peak: 1, resets: 0},
		"ordered":  {order: []uint32{0, 1, 2, 3, 4, 5}, peak: 3, resets: 0},
		"async":    {order: []uint32{2, 3, 4, 5, 1, 0}, peak: 3, resets: 0},
	} {
		d := &stackDevice{}
		order, _, err := streamSix(t, name, d)
		if err != nil || !slices.Equal(order, want.order) || d.peak != want.peak || d.resets != want.resets {
			t.Errorf("%s: processed %v with %d in flight and %d resets, %v; want %+v",
				name, order, d.peak, d.resets, err, want)
		}
	}
}

func TestWorkerFailureCostsOneBatch(t *testing.T) {
	d := &stackDevice{failAt: 2, failure: &worker.Failure{Kind: worker.Crash}}
	processed, failed, err := streamSix(t, "async", d)
	if err != nil || len(processed) != 6 || !slices.Equal(failed, []uint32{3}) {
		t.Errorf("processed %v, of which %v failed, %v", processed, failed, err)
	}
}

func TestErrorEndsTheStreamAfterDraining(t *testing.T) {
	processed, _, err := streamSix(t, "async", &stackDevice{failAt: 2, failure: context.Canceled})
	if !errors.Is(err, context.Canceled) || !slices.Equal(processed, []uint32{2}) {
		t.Errorf("processed %v, %v", processed, err)
	}
}
