package fuzzing_test

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

// An unrulyDevice finishes batches in any order, and now and then loses all that it has.
type unrulyDevice struct {
	device.Device
	random         *rand.Rand
	inFlight, lost []*device.Batch

	peak, reordered, losses, ran int
}

func (d *unrulyDevice) Submit(_ context.Context, batch *device.Batch) {
	d.inFlight = append(d.inFlight, batch)
	d.peak = max(d.peak, len(d.inFlight)+len(d.lost))
}

func (d *unrulyDevice) Wait() (*device.Batch, error) {
	if len(d.inFlight) > 1 && d.random.IntN(12) == 0 {
		d.lost = append(d.lost, d.inFlight...)
		d.inFlight = nil
		d.losses++
	}
	if len(d.lost) > 0 {
		batch := d.lost[0]
		d.lost = d.lost[1:]
		return batch, &worker.Failure{Kind: worker.Crash}
	}
	i := d.random.IntN(len(d.inFlight))
	batch := d.inFlight[i]
	d.inFlight = slices.Delete(d.inFlight, i, i+1)
	d.ran += batch.Len()
	if i > 0 {
		d.reordered++
	}
	return batch, device.Run(context.Background(), d.Device, batch)
}

func TestHostLoopCreditsEveryResultToItsCase(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const (
		path   = "../../../../examples/kernel/workloads/deep_branches.cu"
		cases  = 6000
		window = 5
	)
	f := kerneltest.Open(t, path, kerneltest.BuiltIn)
	entry := f.Entries(t, kerneltest.ManifestBeside(t, path))[0]
	session := f.Host.NewSession()
	defer session.Close()
	onCPU, err := entry.OnCPU(session)
	must.OK(t, err)
	oracle, stop := f.Oracle(t, entry)
	defer stop()
	for _, name := range []string{"ordered", "async"} {
		engine, err := fuzz.ChooseEngine(name, window)
		must.OK(t, err)
		engine.Generators = 3
		unruly := &unrulyDevice{Device: onCPU, random: rand.New(rand.NewPCG(1, 2))}
		subject := fuzz.Subject{Contract: entry.Contract, Device: onCPU, GPU: unruly}
		settings := fuzz.Settings{Engine: engine, IterationLimit: module.IterationLimit(module.DefaultTimeout)}
		plan := fuzz.Plan{Seed: 1, Cases: cases, Work: math.MaxUint64}
		result, err := subject.Fuzz(t.Context(), settings, plan)
		must.OK(t, err)
		if unruly.losses == 0 || unruly.reordered == 0 || len(result.Discoveries) < 10 {
			t.Fatalf("%s: too little happened to tell: %+v, %d discoveries", name, unruly, len(result.Discoveries))
		}
		// Besides the stream, it runs each case whose outputs are compared.
		eachRanOnce := result.Cases == cases && unruly.ran == cases+result.Compared.Cases
		allPassed := len(result.Undecided)+len(result.Bugs) == 0
		if !eachRanOnce || !allPassed || unruly.peak != window || len(unruly.inFlight) > 0 {
			t.Errorf("%s: %d cases were credited, with %v skipped, of a device with %+v",
				name, result.Cases, result.Undecided, unruly)
		}
		for _, found := range result.Discoveries {
			c, err := testcase.New(entry.Contract, 0).Decode(found.Case)
			must.OK(t, err)
			report, _, err := oracle.Inspect(t.Context(), c, 0)
			must.OK(t, err)
			if edges := entry.Kernel.Edges; !slices.Equal(report.Features[:edges], found.Features[:edges]) {
				t.Fatalf("%s: a case was credited with another's edges", name)
			}
		}
	}
}
