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
	flying                 []*device.Batch
	peak, finished, resets int
	failAt                 int
	failure                error
}

func (d *stackDevice) Submit(_ context.Context, batch *device.Batch) {
	d.flying = append(d.flying, batch)
	d.peak = max(d.peak, len(d.flying))
}

func (d *stackDevice) Wait() (*device.Batch, error) {
	newest := d.flying[len(d.flying)-1]
	d.flying = d.flying[:len(d.flying)-1]
	d.finished++
	if d.finished == d.failAt {
		return newest, d.failure
	}
	return newest, nil
}

func (d *stackDevice) Reset() { d.resets++ }

// pumpSix sends batches 0 to 5, and returns those credited, in order, and those that failed.
func pumpSix(t *testing.T, name string, d *stackDevice) (credited, failed []uint32, err error) {
	t.Helper()
	engine, err := ChooseEngine(name, map[string]int{"ordered": 3, "async": 3}[name])
	must.OK(t, err)
	made := uint32(0)
	err = engine.pump(t.Context(), d, func(f *flight) bool {
		f.cases = append(f.cases, trial{schedule: made})
		made += 1
		return made <= 6
	}, func(f *flight) error {
		credited = append(credited, f.cases[0].schedule)
		if f.failed {
			failed = append(failed, f.cases[0].schedule)
		}
		return nil
	})
	if len(d.flying) > 0 {
		t.Errorf("%d batches were left in flight", len(d.flying))
	}
	return credited, failed, err
}

func TestEnginesOnADeviceThatReorders(t *testing.T) {
	for name, want := range map[string]struct {
		order        []uint32
		peak, resets int
	}{
		"relaunch": {[]uint32{0, 1, 2, 3, 4, 5}, 1, 6},
		"origin":   {[]uint32{0, 1, 2, 3, 4, 5}, 1, 0},
		"ordered":  {[]uint32{0, 1, 2, 3, 4, 5}, 3, 0},
		"async":    {[]uint32{2, 3, 4, 5, 1, 0}, 3, 0},
	} {
		d := &stackDevice{}
		order, _, err := pumpSix(t, name, d)
		if err != nil || !slices.Equal(order, want.order) || d.peak != want.peak || d.resets != want.resets {
			t.Errorf("%s: credited %v with %d in flight and %d resets, %v; want %+v", name, order, d.peak, d.resets, err, want)
		}
	}
}

func TestWorkerFailureCostsOneBatch(t *testing.T) {
	credited, failed, err := pumpSix(t, "async", &stackDevice{failAt: 2, failure: &worker.Failure{Kind: worker.Crash}})
	if err != nil || len(credited) != 6 || !slices.Equal(failed, []uint32{3}) {
		t.Errorf("credited %v, of which %v failed, %v", credited, failed, err)
	}
}

func TestErrorEndsThePumpAfterDraining(t *testing.T) {
	credited, _, err := pumpSix(t, "async", &stackDevice{failAt: 2, failure: context.Canceled})
	if !errors.Is(err, context.Canceled) || !slices.Equal(credited, []uint32{2}) {
		t.Errorf("credited %v, %v", credited, err)
	}
}
