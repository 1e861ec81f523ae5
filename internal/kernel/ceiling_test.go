package kernel

import (
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// BenchmarkHostCeiling runs whole campaigns on a GPU that takes no time: it measures
// making the cases, and getting them through the worker into pinned memory. No real
// GPU can go faster with this host.
func BenchmarkHostCeiling(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	host := toolchaintest.Session(b, Needs, toolchain.Reference).Host
	gpu := cudatest.Install(b, host)
	for _, name := range []string{"type_cast", "indexed_multiply", "inverse_normal_cdf"} {
		path := "../../examples/kernel/workloads/" + name + ".cu"
		request := Request{Sources: []frontend.Source{{Path: path}}, Toolkit: cudatest.Toolkit(b), withPTX: true}
		specs, err := manifest.Read(strings.TrimSuffix(path, "cu") + "yaml")
		must.OK(b, err)
		selection, err := request.Prepare(b.Context(), host, specs)
		must.OK(b, err)
		selection.Device = CUDA
		gpu.PassEverything(b, selection.Subjects[0].GPU)
		rate := func(engine fuzz.Engine, fixed bool) float64 {
			job := FuzzJob{Selection: selection, Options: fuzz.Settings{Engine: engine, NoMutate: fixed, IterationLimit: IterationLimit(DefaultTimeout)}}
			c, err := campaign.Open("kernel fuzz", nil, host, campaign.Options{Dir: b.TempDir(), Time: 4 * time.Second, Jobs: 1})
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
