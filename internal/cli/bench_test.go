package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/kernel/job/bench"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/stats"
)

// resultOf runs a campaign with an empty cache, and returns its JSON.
func resultOf[Result any](b *testing.B, args ...string) (result Result) {
	b.Helper()
	r := newTrial(b, b.TempDir(), args...).start()
	r.finish()
	must.OK(b, json.Unmarshal(r.stdout.Bytes(), &result))
	return result
}

// BenchmarkEngines repeats one test case of 256 threads on one core, with every detector.
// It compares that with starting a process for each case.
func BenchmarkEngines(b *testing.B) {
	for _, path := range []string{"testdata/vector_add", "../../examples/kernel/workloads/reduction"} {
		b.Run(filepath.Base(path), func(b *testing.B) {
			for b.Loop() {
				args := []string{"kernel", "bench", path + ".cu", "--manifest", path + ".yaml"}
				engines := resultOf[bench.Result](b, append(args, "--each", "2s", "--runs", "1")...).Throughput
				async := engines[len(engines)-1]
				b.ReportMetric(async.CasesPerSecond, "cases/s")
				b.ReportMetric(async.TimesRelaunch, "times-relaunch")
			}
		})
	}
}

// BenchmarkTuning gives auto and plain hill climbing the same time on the built-in programs,
// which the portfolio has not seen.
func BenchmarkTuning(b *testing.B) {
	bytesPerMinute := func(method string) float64 {
		result := resultOf[tune.Result](b, "passes", "tune", "--method", method, "--objective", "text", "--time", "30s")
		seconds := 0.0
		for _, unit := range result.Units {
			seconds += unit.CPUSeconds
		}
		return float64(result.Baseline-result.Best) / seconds * 60
	}
	for b.Loop() {
		auto := bytesPerMinute(search.Auto)
		b.ReportMetric(auto, "bytes/CPU-minute")
		b.ReportMetric(auto/bytesPerMinute(search.HillClimb), "times-hill-climb")
	}
}

// BenchmarkImage compares the example firmware's tuned build with its plain one under -flto. It also compares
// an evaluation with what a search by hand would run for each: that plain build's link.
func BenchmarkImage(b *testing.B) {
	dir := b.TempDir()
	must.OK(b, os.CopyFS(dir, examples.Files))
	b.Chdir(filepath.Join(dir, "firmware"))
	seconds := func(command string) float64 {
		const runs = 10
		start := time.Now()
		for range runs {
			must.OK(b, exec.Command("sh", "-c", command).Run())
		}
		return time.Since(start).Seconds() / runs
	}
	const tuned = `make -sB CC="irsift cc clang-22"`
	const plain = `make -s CC=clang-22 OPT="-Oz -flto"`
	search := func(budget string) float64 {
		start := time.Now()
		resultOf[tune.Result](b, "passes", "tune", "--build", tuned, "--image", "build/firmware.elf",
			"--budget", budget, "--jobs", "1", "--output", filepath.Join(dir, budget+".json"))
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		evaluation := (search("301") - search("1")) / 300
		b.Setenv("IRSIFT_TUNING", filepath.Join(dir, "301.json"))
		b.ReportMetric(seconds(tuned)/seconds(plain+" -B"), "build-time/LTO's")
		b.ReportMetric(seconds(plain+" -W firmware.ld")/evaluation, "times-relinking")
	}
}

// BenchmarkWorkers runs campaigns on two cores: locally, and by one and two workers that have one core each.
// The coordinator and the server share those cores.
func BenchmarkWorkers(b *testing.B) {
	campaigns := deterministic(b)
	campaigns["kernel"] = append(campaigns["kernel"], "--runs", "3000000")
	campaigns["litmus"] = []string{"litmus", "hunt", "--language", "mlir", "--programs", "1536"}
	tuning := filepath.Join(b.TempDir(), "tuned.json")
	campaigns["passes"] = []string{"passes", "tune", "--budget", "40", "--output", tuning}
	for job, args := range campaigns {
		b.Run(job, func(b *testing.B) {
			seconds := func(workers int) float64 {
				cache := b.TempDir()
				more := []string{"--jobs", "2"}
				// A first run caches LLVM's fingerprint, so that no timed one pays for it.
				newTrial(b, cache, append(args, "--time", "1ms")...).start().status()
				if workers > 0 {
					server := clustertest.Start(b, "")
					for core := range workers {
						worker := startWorker(b, server.URL, cache, "taskset", "-c", fmt.Sprint(core))
						defer worker.stop(syscall.SIGTERM)
					}
					more = append(more, "--nats", server.URL)
					time.Sleep(time.Second) // for the workers to connect
				}
				start := time.Now()
				newTrial(b, cache, append(args, more...)...).start("taskset", "-c", "0,1").finish()
				return time.Since(start).Seconds()
			}
			for b.Loop() {
				local := seconds(0)
				one := seconds(1)
				two := seconds(2)
				b.ReportMetric(local, "local-s")
				b.ReportMetric(one/two, "two-over-one")
				b.ReportMetric(two/local, "nats-over-local")
			}
		})
	}
}

// BenchmarkUntunedCompile gives what `irsift cc` adds to a file that its project's tuning, of 200 others, leaves out.
// The compiler is one that does nothing, so that its own noise does not hide that.
func BenchmarkUntunedCompile(b *testing.B) {
	dir := b.TempDir()
	binary := filepath.Join(dir, "irsift")
	must.OK(b, exec.Command("go", "build", "-o", binary, "../../cmd/irsift").Run()) // a test's own starts slowly
	b.Chdir(dir)
	must.OK(b, os.Symlink(must.Get(exec.LookPath("true"))(b), "clang"))
	var tuning launcher.Tuning
	for i := range 200 {
		entry := launcher.Entry{File: filepath.Join(dir, fmt.Sprint(i, ".c"))}
		entry.Compiler = "clang"
		entry.Pipeline = strings.Repeat("function(sroa,instcombine),", 150) // as long as that of -Oz
		tuning.Units = append(tuning.Units, entry)
	}
	must.OK(b, launcher.Write(launcher.FileName, tuning))
	milliseconds := func(command ...string) float64 {
		var times []float64
		for range 300 {
			start := time.Now()
			must.OK(b, exec.Command(command[0], command[1:]...).Run())
			times = append(times, time.Since(start).Seconds()*1000)
		}
		return stats.Median(times)
	}
	compile := []string{"./clang", "-Oz", "-c", "other.c"}
	for b.Loop() {
		alone := milliseconds(compile...)
		launched := append([]string{binary, "cc"}, compile...)
		b.ReportMetric(milliseconds(launched...)-alone, "ms-added")
		b.Setenv(launcher.TuningVariable, "")
		b.ReportMetric(milliseconds(launched...)-alone, "ms-added-with-no-tuning")
		must.OK(b, os.Unsetenv(launcher.TuningVariable))
	}
}
