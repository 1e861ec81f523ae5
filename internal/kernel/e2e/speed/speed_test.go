package speed

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/bench"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
)

// The three sides take turns, so that a change in the machine's speed touches them alike.
const (
	turns    = 5
	turnTime = 200 * time.Millisecond
)

// BenchmarkThreadSanitizer reports runs for each second of CPU time on one core, and how many
// times faster the kernel is than its C under ThreadSanitizer.
func BenchmarkThreadSanitizer(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400)) // as the command does
	var ratios []float64
	for _, path := range workloadPaths(b) {
		b.Run(filepath.Base(path), func(b *testing.B) {
			ratios = append(ratios, openWorkload(b, path).compare(b))
		})
	}
	if len(ratios) == 0 {
		return
	}
	b.Run("all", func(b *testing.B) {
		product := 1.0
		for _, ratio := range ratios {
			product *= ratio
		}
		b.ReportMetric(0, "ns/op") // which leaves it out
		b.ReportMetric(math.Pow(product, 1/float64(len(ratios))), "geometric-mean")
		b.ReportMetric(slices.Min(ratios), "least")
	})
}

// BenchmarkTensorCores compares two products of the same size with the scalar tiled one, on one core.
func BenchmarkTensorCores(b *testing.B) {
	defer debug.SetGCPercent(debug.SetGCPercent(400))
	workloads := []workload{
		openWorkload(b, "testdata/kernels/gemm"),
		openWorkload(b, "testdata/tensor_gemm"),
		openWorkload(b, "testdata/tensor_gemm", "-DASYNC"),
	}
	restore := must.Get(bench.UseOneCore())(b)
	defer func() { must.OK(b, restore()) }()
	session := workloads[0].fixture.Host.NewSession()
	defer session.Close()
	rates := make([][]float64, len(workloads))
	for b.Loop() {
		for i, w := range workloads {
			seen := make([]uint32, w.Kernel.Features)
			w.kernelRate(b, session, seen)
			for range turns {
				rates[i] = append(rates[i], w.kernelRate(b, session, seen))
			}
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(rates[0]), "scalar-runs/s")
	b.ReportMetric(median(rates[1])/median(rates[0]), "mma-over-scalar")
	b.ReportMetric(median(rates[2])/median(rates[0]), "async-mma-over-scalar")
}

// compare reports the medians of the turns, and returns that of the ratio.
func (w workload) compare(b *testing.B) float64 {
	b.Helper()
	plain := w.compileC(b)
	sanitised := w.compileC(b, "-fsanitize=thread")
	restore, err := bench.UseOneCore()
	must.OK(b, err)
	defer func() { must.OK(b, restore()) }()
	session := w.fixture.Host.NewSession()
	defer session.Close()
	seen := make([]uint32, w.Kernel.Features)
	w.kernelRate(b, session, seen) // starts the worker, and fills the corpus

	var plainRates, sanitisedRates, kernelRates, ratios []float64
	for b.Loop() {
		for range turns {
			plainRates = append(plainRates, w.cRate(b, plain))
			sanitisedRate := w.cRate(b, sanitised)
			kernelRate := w.kernelRate(b, session, seen)
			sanitisedRates = append(sanitisedRates, sanitisedRate)
			kernelRates = append(kernelRates, kernelRate)
			ratios = append(ratios, kernelRate/sanitisedRate)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(plainRates), "plain-runs/s")
	b.ReportMetric(median(sanitisedRates), "tsan-runs/s")
	b.ReportMetric(median(kernelRates), "irsift-runs/s")
	b.ReportMetric(median(ratios), "times-tsan")
	return median(ratios)
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func (w workload) cRate(b *testing.B, executable string) float64 {
	b.Helper()
	rate, err := strconv.ParseFloat(string(w.runC(b, executable, fmt.Sprint(turnTime.Seconds()))), 64)
	must.OK(b, err)
	return rate
}

// kernelRate has the fuzzer repeat the canonical case, and counts the time of both the fuzzer and its worker.
// It adds the features that it finds to those seen.
func (w workload) kernelRate(b *testing.B, session *toolchain.Session, seen []uint32) float64 {
	b.Helper()
	engine, err := fuzz.ChooseEngine(w.fixture.Engine, 0)
	must.OK(b, err)
	limit := module.IterationLimit(module.DefaultTimeout)
	settings := fuzz.Settings{Engine: engine, NoMutate: true, IterationLimit: limit}
	plan := fuzz.Plan{Cases: math.MaxInt, Work: math.MaxUint64, Time: turnTime, Seen: seen}
	before := cpuTime(b)
	result, err := w.Fuzz(b.Context(), session, settings, plan)
	spent := cpuTime(b) - before
	must.OK(b, err)
	if result.Finished < result.Cases || result.Sampled > 0 || len(result.Bugs) > 0 {
		b.Fatalf("of %d cases, %d finished and %d were sampled, and there are %d bugs; want only whole, clean runs",
			result.Cases, result.Finished, result.Sampled, len(result.Bugs))
	}
	for _, discovery := range result.Discoveries {
		fuzz.Merge(seen, discovery.Features)
	}
	return float64(result.Cases) / spent.Seconds()
}

// cpuTime returns what this process and its living children have used. getrusage counts only those that have ended.
func cpuTime(b *testing.B) (total time.Duration) {
	b.Helper()
	processes := []string{strconv.Itoa(os.Getpid())}
	lists, err := filepath.Glob("/proc/self/task/*/children")
	must.OK(b, err)
	for _, list := range lists {
		children, err := os.ReadFile(list)
		must.OK(b, err)
		processes = append(processes, strings.Fields(string(children))...)
	}
	if len(lists) == 0 {
		b.Fatal("this Linux does not list a process's children in /proc")
	}
	for _, process := range processes {
		id, err := strconv.Atoi(process)
		must.OK(b, err)
		var used unix.Timespec
		must.OK(b, unix.ClockGettime(int32(^id<<3|2), &used)) // the clock that clock_getcpuclockid gives
		total += time.Duration(used.Nano())
	}
	return total
}
