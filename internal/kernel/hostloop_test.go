package kernel

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/worker"
)

// An unrulyDevice finishes batches in any order, and now and then loses all that it has.
type unrulyDevice struct {
	device.Device
	random       *rand.Rand
	flying, lost []*device.Batch

	peak, reordered, losses, ran int
}

func (d *unrulyDevice) Submit(_ context.Context, batch *device.Batch) {
	d.flying = append(d.flying, batch)
	d.peak = max(d.peak, len(d.flying)+len(d.lost))
}

func (d *unrulyDevice) Wait() (*device.Batch, error) {
	if len(d.flying) > 1 && d.random.IntN(12) == 0 {
		d.lost = append(d.lost, d.flying...)
		d.flying = nil
		d.losses += 1
	}
	if len(d.lost) > 0 {
		batch := d.lost[0]
		d.lost = d.lost[1:]
		return batch, &worker.Failure{Kind: worker.Crash}
	}
	i := d.random.IntN(len(d.flying))
	batch := d.flying[i]
	d.flying, d.reordered, d.ran = slices.Delete(d.flying, i, i+1), d.reordered+min(i, 1), d.ran+batch.Len()
	return batch, device.Run(context.Background(), d.Device, batch)
}

func TestHostLoopCreditsEveryResultToItsCase(t *testing.T) {
	t.Parallel()
	const path, cases, window = "../../examples/kernel/workloads/deep_branches.cu", 6000, 5
	f := open(t, path, builtIn)
	s := f.prepare(t, manifestBeside(t, path))[0]
	session := f.host.NewSession()
	defer session.Close()
	rig, err := s.setup(CPU).open(session, true)
	must.OK(t, err)
	for _, name := range []string{"ordered", "async"} {
		engine, err := fuzz.ChooseEngine(name, window)
		must.OK(t, err)
		engine.Makers = 3
		unruly := &unrulyDevice{Device: rig.subject.Device, random: rand.New(rand.NewPCG(1, 2))}
		subject := fuzz.Subject{Contract: s.Contract, Device: rig.subject.Device, GPU: unruly}
		result, err := fuzz.Run(t.Context(), subject, nil, fuzz.Settings{Engine: engine, IterationLimit: IterationLimit(DefaultTimeout)}, fuzz.Plan{Seed: 1, Cases: cases, Work: math.MaxUint64})
		must.OK(t, err)
		if unruly.losses == 0 || unruly.reordered == 0 || len(result.Discoveries) < 10 {
			t.Fatalf("%s: too little happened to tell: %+v, %d discoveries", name, unruly, len(result.Discoveries))
		}
		// Besides the stream, it runs each case whose outputs are compared.
		if result.Cases != cases || unruly.ran != cases+result.Compared.Cases || len(result.Undecided)+len(result.Bugs) > 0 || unruly.peak != window || len(unruly.flying) > 0 {
			t.Errorf("%s: %d cases were credited, with %v skipped, of a device with %+v", name, result.Cases, result.Undecided, unruly)
		}
		for _, found := range result.Discoveries {
			c, err := testcase.New(s.Contract, 0).Decode(found.Case)
			must.OK(t, err)
			report, _, err := rig.judge(IterationLimit(DefaultTimeout)).Inspect(t.Context(), c, 0)
			must.OK(t, err)
			if edges := s.Kernel.Edges; !slices.Equal(report.Features[:edges], found.Features[:edges]) {
				t.Fatalf("%s: a case was credited with another's edges", name)
			}
		}
	}
}
