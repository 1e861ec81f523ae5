package launchers

import (
	"path/filepath"
	"runtime/debug"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/kernel/job/bench"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
)

// BenchmarkLauncher fuzzes a PyTorch launcher, and then its kernel by itself over the same sizes. Each file's manifest
// has a document for either.
func BenchmarkLauncher(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	for _, path := range must.Get(filepath.Glob("testdata/speed/*.cu"))(b) {
		b.Run(strings.TrimSuffix(filepath.Base(path), ".cu"), func(b *testing.B) {
			specs := kerneltest.ManifestBeside(b, path)
			throughLauncher := buildWith(b, path, specs[:1])
			direct := buildWith(b, path, specs[1:])
			throughLauncher.fuzz(b, 1) // which builds its kernel
			restore := must.Get(bench.UseOneCore())(b)
			defer func() { must.OK(b, restore()) }()
			for b.Loop() {
				launcherRate := throughLauncher.rate(b)
				directRate := direct.rate(b)
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(launcherRate, "launcher-cases/s")
				b.ReportMetric(directRate, "kernel-cases/s")
				b.ReportMetric(launcherRate/directRate, "launcher-over-kernel")
			}
		})
	}
}

// rate returns the cases that pass in a second.
func (b built) rate(t testing.TB) float64 {
	t.Helper()
	b.job.Runs = 200_000
	start := time.Now()
	got := b.fuzz(t, 1)
	if got.headlines != "" {
		t.Fatalf("correct code gives\n%s", got.reports)
	}
	return float64(got.Templates[0].Passed) / time.Since(start).Seconds()
}
