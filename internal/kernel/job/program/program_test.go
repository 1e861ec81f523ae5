package program

import (
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func build(t testing.TB, path string, flags ...string) *Job {
	t.Helper()
	toolchaintest.SkipIfQuick(t)
	job := &Job{Program: must.Get(Input{Operands: []string{path}, CompilerFlags: flags}.Program())(t)}
	job.IterationLimit = module.IterationLimit(time.Second / 4)
	must.OK(t, job.Build(t.Context(), kerneltest.Host(t), 1))
	t.Cleanup(func() { must.OK(t, job.Close()) })
	return job
}

type outcome struct {
	findings   []hosted.Finding
	headlines  string // a line for each finding
	output     string
	incomplete string
	status     int
}

func runOnce(t testing.TB, job *Job, jobs int, limit time.Duration, args ...string) (o outcome) {
	t.Helper()
	r := job.newRun(kerneltest.Host(t), 1, jobs)
	defer r.session.Close()
	r.Args = args
	r.report = func(f hosted.Finding) error {
		for _, earlier := range o.findings {
			if earlier.ID() == f.ID() && earlier.Warning == f.Warning {
				return nil
			}
		}
		o.findings = append(o.findings, f)
		if f.Warning {
			o.headlines += "warning "
		}
		o.headlines += f.Kind + ": " + f.Title + "\n"
		return nil
	}
	var output strings.Builder
	ending := must.Get(r.execute(t.Context(), job.path, &output, limit))(t)
	o.output = output.String()
	o.incomplete = r.whyIncomplete(ending)
	o.status = ending.status
	return o
}

func (o outcome) wantClean(t testing.TB) {
	t.Helper()
	if o.headlines != "" || o.status != 0 {
		t.Errorf("a correct program gives status %d (%s) and\n%s%s", o.status, o.incomplete, o.headlines, o.output)
	}
}

// wantOnly takes a pattern for the one finding.
func (o outcome) wantOnly(t *testing.T, pattern string) {
	t.Helper()
	if len(o.findings) != 1 || !regexp.MustCompile("^"+pattern).MatchString(o.headlines) {
		t.Fatalf("want only %s, but got (%s)\n%s%s", pattern, o.incomplete, o.headlines, o.output)
	}
}

func TestEachExampleHasItsBugAndItsFixHasNone(t *testing.T) {
	statedKind := regexp.MustCompile(`^// Bug: ([a-z-]+)\. `)
	paths := must.Get(filepath.Glob("../../../../examples/kernel/programs/*.cu"))(t)
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			got := runOnce(t, build(t, path), 2, 0)
			got.wantOnly(t, statedKind.FindStringSubmatch(kerneltest.ReadText(t, path))[1]+":")
			f := got.findings[0]
			if !strings.Contains(f.Blame, filepath.Base(path)) || !strings.Contains(f.Details, " in main\n") {
				t.Errorf("it blames %s, or lacks the host's call stack:\n%s", f.Blame, f.Details)
			}
			runOnce(t, build(t, path, "-DFIXED"), 2, 0).wantClean(t)
		})
	}
}

var scenarios = map[string]string{
	"overrun_managed":             `out-of-bounds: store: write of 4 bytes at out\[63\], .*252 bytes of managed memory`,
	"overrun_variable":            `out-of-bounds: look_up: read of 4 bytes at table\[8\]`,
	"overrun_copy":                `out-of-bounds: cudaMemcpyToSymbol writes 36 bytes from byte 0 of table, .* 32`,
	"copy_freed":                  `use-after-free: cudaMemcpy reads the device memory from .*, which was freed at`,
	"host_uses_freed":             `use-after-free: the host uses byte 0 of the pinned memory`,
	"free_in_other_stream":        `data-race: cudaFreeAsync in stream 2 .* does not wait for`,
	"overlapping_slices":          `data-race: increment in stream 2 writes byte 252 .* increment in stream 1`,
	"interleaved_slices":          `data-race: store in stream 2 writes byte 8 `,
	"overwritten_input":           `data-race: cudaMemsetAsync in stream 2 writes .* copy in stream 1, which reads`,
	"non_blocking_stream":         `data-race: increment in stream 1 .* cudaMemset in the default stream`,
	"atomics_in_two_streams":      `data-race: increment in stream 2 .* count in stream 1`,
	"event_recorded_early":        `data-race: increment in stream 2 `,
	"other_half_of_pinned":        `data-race: the host uses byte 65532 of the pinned .* cudaMemcpyAsync, which writes`,
	"missing_warp_barrier":        `data-race: rotate_rows: `,
	"missing_barrier":             `data-race: reverse: .* tile`,
	"race_between_far_blocks":     `data-race: far_apart: write of out\[0\] races`,
	"garbage_in_a_large_grid":     `uninitialized-read: late_garbage: tile\[63\] is read before anything writes it`,
	"unwritten_tail":              `uninitialized-read: increment: data\[63\] is read before anything writes it`,
	"unwritten_result":            `warning uninitialized-read: cudaMemcpy copies byte 4 `,
	"launch_bounds":               `invalid-launch: bounded does not run, .* __launch_bounds__ of 64`,
	"shared_memory_not_requested": `invalid-launch: reverse .* 65536 bytes of dynamic shared .* may have 49152`,
	"wrong_direction":             `warning api-error: cudaMemcpy returns cudaErrorInvalidValue, since the destination`,
	"division":                    `warning division-by-zero: divide: `,
	"failed_assertion":            `assertion: insist: assert\(value > 0\) fails`,
	"endless_loop":                `hang: spin: `,
	"null_pointer":                `host-crash: the host's code crashes with SIGSEGV`,
	"leak":                        `warning leak: cudaMalloc allocates 20 bytes of device memory`,
}

func TestScenarios(t *testing.T) {
	t.Parallel()
	job := build(t, "testdata/scenarios.cu")
	for name, want := range scenarios {
		t.Run(name, func(t *testing.T) {
			alone := runOnce(t, job, 1, 0, name)
			alone.wantOnly(t, want)
			if split := runOnce(t, job, 4, 0, name); split.headlines != alone.headlines {
				t.Errorf("with four jobs it finds\n%s", split.headlines)
			}
			fixed := runOnce(t, job, 4, 0, name, "fixed")
			fixed.wantClean(t)
			if alone.output != fixed.output {
				t.Errorf("it prints %q, and %q once fixed", alone.output, fixed.output)
			}
		})
	}
	for name, want := range map[string]string{
		"library":        `it calls cublasCreate_v2 at testdata/scenarios.cu:\d+, and so needs cuBLAS`,
		"graph":          `it calls cudaGraphCreate at .*, which is unsupported`,
		"waits_for_host": `spin, launched at .* may be waiting for the host`,
	} {
		t.Run(name, func(t *testing.T) {
			got := runOnce(t, job, 1, 0, name)
			if got.headlines != "" || !regexp.MustCompile(want).MatchString(got.incomplete) {
				t.Errorf("it ends with %q, and finds\n%s", got.incomplete, got.headlines)
			}
		})
	}
	runOnce(t, job, 1, 0, "long_kernel").wantClean(t)
	got := runOnce(t, job, 1, 2*time.Second, "host_loop")
	if !strings.HasPrefix(got.incomplete, "--time ran out in the host's code") {
		t.Errorf("a loop of the host ends with %q", got.incomplete)
	}
}

func TestTheAPIDoesWhatItSays(t *testing.T) {
	t.Parallel()
	job := build(t, "testdata/api.cu", "-arch=sm_90", "-std=c++20")
	for _, jobs := range []int{1, 3} {
		got := runOnce(t, job, jobs, 0)
		got.wantClean(t)
		if got.output != "launched\nkept by thread 0\nkept by thread 1\n" {
			t.Errorf("it prints %q", got.output)
		}
	}
}

func TestThrustRunsAndIsChecked(t *testing.T) {
	t.Parallel()
	job := build(t, "testdata/algorithms.cu")
	job.IterationLimit = module.IterationLimit(DefaultTimeout)
	runOnce(t, job, 2, 0).wantClean(t)
	got := runOnce(t, job, 2, 0, "overrun")
	got.wantOnly(t, "out-of-bounds: .*write of 4 bytes at byte 119996 ")
	if !strings.HasPrefix(got.findings[0].Blame, "testdata/algorithms.cu:") {
		t.Errorf("it blames %s, and not the call of the algorithm", got.findings[0].Blame)
	}
}

// BenchmarkLargeGrid runs a program with one job and with a job for each core, which must find the same bug in it.
func BenchmarkLargeGrid(b *testing.B) {
	job := build(b, "testdata/large_grid.cu")
	job.IterationLimit = module.IterationLimit(DefaultTimeout)
	cores := runtime.NumCPU()
	alone := runOnce(b, job, 1, 0, "overrun").headlines
	if together := runOnce(b, job, cores, 0, "overrun").headlines; alone == "" || together != alone {
		b.Fatalf("one job finds\n%sand %d find\n%s", alone, cores, together)
	}
	seconds := func(jobs int) float64 {
		start := time.Now()
		runOnce(b, job, jobs, 0).wantClean(b)
		return time.Since(start).Seconds()
	}
	for b.Loop() {
		one := seconds(1)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(one, "one-job-s")
		b.ReportMetric(float64(cores), "cores")
		b.ReportMetric(one/seconds(cores), "times-one-job")
	}
}
