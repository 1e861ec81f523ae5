package gpu

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/worker"
)

// This file tests the resident harness, which stays on the GPU and takes batches from a ring in pinned memory.

// A driverLog is what the stand-in driver has been asked.
type driverLog string

func logDriver(t *testing.T) driverLog {
	path := filepath.Join(t.TempDir(), "log")
	t.Setenv("FAKE_CUDA_LOG", path)
	return driverLog(path)
}

func (l driverLog) count(event string) int {
	text, _ := os.ReadFile(string(l)) // there is none before the first event
	return strings.Count("\n"+string(text), "\n"+event)
}

// stalling returns a kernel that only stalls the GPU if its argument is 7.
func stalling(t *testing.T, most string) (kerneltest.Fixture, *prepare.Entry) {
	gpu := kerneltest.InstallGPU(t)
	text := "args: {n: {min: 0, max: " + most + "}, out: {length: 1, role: out}}" + kerneltest.OneThread
	return gpuKernel(t, gpu, "stalls_at_seven", text, defective)
}

func TestWhatEachEngineAsksOfTheDriver(t *testing.T) {
	const runs = 200
	f, entry := stalling(t, "6")
	type usage struct{ allocatesEachCase, launchesEachCase, isResident bool }
	for engine, want := range map[string]usage{
		"relaunch": {allocatesEachCase: true, launchesEachCase: true},
		"sync":     {launchesEachCase: true},
		"ordered":  {isResident: true},
		"async":    {isResident: true},
	} {
		log := logDriver(t)
		f.Engine = engine
		got := f.Fuzz(t, entry, runs)
		allocations := log.count("allocate")
		launches := log.count("launch")
		starts := log.count("resident starts")
		used := usage{
			allocatesEachCase: allocations >= runs,
			launchesEachCase:  launches >= runs,
			isResident:        starts > 0,
		}
		if got.Cases != runs || got.Undecided > 0 || used != want {
			t.Errorf("%s: %v, with %d allocations, %d plain launches and %d resident ones",
				engine, got, allocations, launches, starts)
		}
		if ends := log.count("resident ends"); ends != starts || starts > runs/10 {
			t.Errorf("%s: the harness started %d times, and ended %d", engine, starts, ends)
		}
	}
}

// A probe sends batches straight to a device.
type probe struct {
	*testing.T
	*prepare.Entry
	*cuda.Client
	worker         *worker.Process
	iterationLimit uint64 // which also decides how long the worker waits for the GPU
}

func newProbe(t *testing.T) probe {
	_, entry := stalling(t, "1000000")
	process := worker.Self()
	t.Cleanup(process.Close)
	return probe{
		T:              t,
		Entry:          entry,
		Client:         cuda.NewClient(process, entry.GPU, true),
		worker:         process,
		iterationLimit: module.IterationLimit(module.DefaultTimeout),
	}
}

// batch has a case for each value of n.
func (p probe) batch(values ...int) *device.Batch {
	batch := &device.Batch{}
	launch := &device.Launch{}
	batch.Begin(&p.Kernel, device.Inspect, p.iterationLimit, nil)
	for _, n := range values {
		c := p.Canonical.Clone()
		c.Values[p.Contract.Slots[1].Var] = int64(n)
		c.Launch(p.Contract, 0, launch)
		batch.Add(launch)
	}
	return batch
}

// wantOutputs checks that each case came back with its own argument.
func (p probe) wantOutputs(batch *device.Batch, values ...int) {
	p.Helper()
	float := p.Contract.Buffers[0].Elem
	got := make([]int, len(values))
	for _, report := range batch.Reports {
		got[report.Index] = int(float.Real(float.Load(report.Outputs[0].Content)))
	}
	if len(batch.Reports) != len(values) || !slices.Equal(got, values) {
		p.Fatalf("%d cases came back, and they differ from the %d that were sent", len(batch.Reports), len(values))
	}
}

func (p probe) run(values ...int) {
	p.Helper()
	batch := p.batch(values...)
	must.OK(p.T, device.Run(p.Context(), p.Client, batch))
	p.wantOutputs(batch, values...)
}

func TestOnlyTheFirstPlainLaunchThatHangsTakesLong(t *testing.T) {
	const (
		cases = 8
		limit = 1 << 19
	)
	gpu := kerneltest.InstallGPU(t)
	_, entry := gpuKernel(t, gpu, "waits_for_ever", "args: {flag: {length: 1, value: 0}}"+kerneltest.OneThread, sound)
	process := worker.Self()
	defer process.Close()
	var batch device.Batch
	var launch device.Launch
	batch.Begin(&entry.Kernel, 0, limit, nil)
	entry.Canonical.Launch(entry.Contract, 0, &launch)
	for range cases {
		batch.Add(&launch)
	}
	must.OK(t, device.Run(t.Context(), cuda.NewClient(process, entry.GPU, false), &batch))
	hangs := slices.DeleteFunc(batch.Reports, func(r device.Report) bool { return r.Fault.Kind != device.Hang })
	if len(hangs) != cases || batch.Work < limit || batch.Work >= 2*limit {
		t.Errorf("got %d hangs in %d iterations, want %d in little more than %d",
			len(hangs), batch.Work, cases, limit)
	}
}

func TestAFullWindowGoesRoundTheRing(t *testing.T) {
	const (
		window  = 32
		size    = 1024
		batches = 70
	)
	log := logDriver(t)
	p := newProbe(t)
	sent := map[*device.Batch][]int{}
	for made := 0; made < batches || len(sent) > 0; {
		for ; made < batches && len(sent) < window; made++ {
			values := make([]int, size)
			for i := range values {
				values[i] = 8 + made*size + i
			}
			batch := p.batch(values...)
			sent[batch] = values
			p.Submit(t.Context(), batch)
		}
		batch, err := p.Wait()
		must.OK(t, err)
		p.wantOutputs(batch, sent[batch]...)
		delete(sent, batch)
	}
	// It only stops while pinned memory is allocated for the window.
	if starts := log.count("resident starts"); starts > window {
		t.Errorf("the harness started %d times", starts)
	}
}

func TestHarnessEndsWhenTheHostIsSilentAndThenStartsAgain(t *testing.T) {
	log := logDriver(t)
	p := newProbe(t)
	p.run(1, 2, 3)
	for log.count("resident ends") == 0 { // or else the test's own time limit ends it
		time.Sleep(50 * time.Millisecond)
	}
	p.run(4, 5)
	starts := log.count("resident starts")
	contexts := log.count("init")
	if starts < 2 || contexts != 2 {
		t.Errorf("got %d starts in %d contexts; want another start, and just the context that loaded the PTX",
			starts, contexts)
	}
}

func TestTimeoutLosesWhatIsInFlightAndRebuildsTheContext(t *testing.T) {
	p := newProbe(t)
	p.iterationLimit = 1000
	p.run(1)
	p.Submit(t.Context(), p.batch(6, 7, 8))
	p.Submit(t.Context(), p.batch(7))
	for range 2 {
		_, err := p.Wait()
		if worker.AsFailure(err) == nil || !strings.Contains(err.Error(), "no answer from the GPU") {
			t.Fatalf("got %v", err)
		}
	}
	p.run(6, 8)
}

func TestWorkerThatWasKilledCostsOneBatch(t *testing.T) {
	p := newProbe(t)
	p.run(1)
	p.worker.Stop()
	if err := device.Run(t.Context(), p.Client, p.batch(2)); worker.AsFailure(err) == nil {
		t.Fatalf("got %v", err)
	}
	p.run(2)
}

func TestInterruptDrainsWhatIsInFlight(t *testing.T) {
	p := newProbe(t)
	ctx, interrupt := context.WithCancel(t.Context())
	early := p.batch(1, 2)
	late := p.batch(3)
	p.Submit(ctx, early)
	interrupt()
	p.Submit(ctx, late)
	for range 2 {
		batch, err := p.Wait()
		if isLate := batch == late; isLate != errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
	p.wantOutputs(early, 1, 2)
}
