package gpu

import (
	"runtime/debug"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/fuzzing"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/must"
)

// BenchmarkHostCeiling runs whole campaigns on a GPU that takes no time: it measures
// making the cases, and getting them through the worker into pinned memory. No real
// GPU can go faster with this host.
func BenchmarkHostCeiling(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	gpu := kerneltest.InstallGPU(b)
	for _, name := range []string{"type_cast", "indexed_multiply", "inverse_normal_cdf"} {
		path := "../../../../examples/kernel/workloads/" + name + ".cu"
		f := kerneltest.Open(b, path, kerneltest.FromToolkit)
		f.AnyMachine = true // so that the GPU's architecture is not asked for
		selection, err := f.PrepareFor(b.Context(), f.Host, module.CUDA, kerneltest.ManifestBeside(b, path))
		must.OK(b, err)
		gpu.PassEverything(b, selection.Entries[0].GPU)
		rate := func(engine fuzz.Engine, fixed bool) float64 {
			limit := module.IterationLimit(module.DefaultTimeout)
			settings := fuzz.Settings{Engine: engine, NoMutate: fixed, IterationLimit: limit}
			job := fuzzing.Job{Selection: selection, Options: settings}
			options := campaign.Options{Dir: b.TempDir(), Time: 4 * time.Second, Jobs: 1}
			c, err := campaign.Open("kernel fuzz", nil, f.Host, options)
			must.OK(b, err)
			result, _ := job.Run(b.Context(), c) // its time is up
			must.OK(b, c.Close())
			return result.CasesPerSecond
		}
		b.Run(name, func(b *testing.B) {
			relaunch := fuzz.Engines[0]
			async := fuzz.Engines[len(fuzz.Engines)-1]
			for b.Loop() {
				fixed := rate(async, true)
				b.ReportMetric(fixed, "fixed-cases/s")
				b.ReportMetric(rate(async, false), "mutated-cases/s")
				b.ReportMetric(fixed/rate(relaunch, true), "times-relaunch")
			}
		})
	}
}
