package gpu

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/job/replay"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/must"
)

// The emulated GPU is slow, so these campaigns are short.
const (
	gpuRuns = 500
	// quietRuns is for kernels that the CPU's tests have cleared, where only the harness is in question.
	quietRuns = 150
)

func TestCorrectKernelsStaySilentOnTheGPU(t *testing.T) {
	const path = "../../testdata/correct.cu"
	gpu := kerneltest.InstallGPU(t)
	for _, spec := range kerneltest.ManifestBeside(t, path) {
		t.Run(spec.Kernel.Value, func(t *testing.T) {
			t.Parallel()
			// The emulator's own race check knows nothing of the plain read that seeds a compare-and-swap loop.
			quirks := cudatest.Quirks{Racy: spec.Kernel.Value == "cas_loop"}
			f, entries := kerneltest.Open(t, path, kerneltest.BuiltIn).Emulate(t, gpu, []manifest.Spec{spec}, quirks)
			got := f.Fuzz(t, kerneltest.WithoutCPU(entries[0]), quietRuns)
			got.WantSilence(t)
			if strings.Contains(got.String(), "did not happen again") {
				t.Errorf("got %v\nwant no case to fail at first", got)
			}
		})
	}
}

// What the emulated GPU is like.
var (
	sound     = cudatest.Quirks{}
	defective = cudatest.Quirks{Defective: true}
)

// gpuKernel returns one kernel of gpu.cu on the emulated GPU.
func gpuKernel(
	t *testing.T, gpu cudatest.GPU, name, text string, quirks cudatest.Quirks,
) (kerneltest.Fixture, *prepare.Entry) {
	t.Helper()
	specs := kerneltest.ParseManifest(t, "kernel: "+name+"\n"+text)
	f, entries := kerneltest.Open(t, "testdata/gpu.cu", kerneltest.BuiltIn).Emulate(t, gpu, specs, quirks)
	return f, entries[0]
}

func TestWhatCannotBeVirtualisedGetsPlainLaunches(t *testing.T) {
	gpu := kerneltest.InstallGPU(t)
	for _, test := range []struct {
		kernel, manifest string
		want             device.PlainReason
	}{
		{
			kernel: "pass_back",
			manifest: "args: {ready: {length: gridDim.x, value: 0, role: inout}, " +
				"out: {length: gridDim.x, role: out}}\nblock: 1\ngrid: {min: 1, max: 8}",
			want: device.BlocksWait,
		},
		{
			kernel:   "last_element",
			manifest: "args: {n: [1, 3000000], in: {length: n}, out: {length: 1, role: out}}" + kerneltest.OneThread,
			want:     device.LargeCase,
		},
		{
			kernel: "spin_beside_shuffle",
			manifest: "args: {flag: {length: 1, value: 0, role: inout}, out: {length: 32, role: out}}\n" +
				"block: 32\ngrid: 1",
		},
	} {
		t.Run(test.kernel, func(t *testing.T) {
			t.Parallel()
			f, entry := gpuKernel(t, gpu, test.kernel, test.manifest, sound)
			got := f.Fuzz(t, kerneltest.WithoutCPU(entry), 40)
			got.WantSilence(t)
			var want []device.PlainReason
			if test.want != "" {
				want = append(want, test.want)
			}
			if got.Undecided > 0 || !slices.Equal(slices.Collect(maps.Keys(got.PlainLaunches)), want) {
				t.Errorf("got %v, and the plain launches %v\nwant them only for %q", got, got.PlainLaunches, test.want)
			}
		})
	}
}

func TestRecursionOnTheGPU(t *testing.T) {
	const manifest = "args: {depth: {min: 0, max: %d}, in: {length: %d}, out: {length: 1, role: out}}" +
		kerneltest.OneThread
	gpu := kerneltest.InstallGPU(t)
	f, entry := gpuKernel(t, gpu, "recurse", fmt.Sprintf(manifest, 20, 21), sound)
	got := f.Fuzz(t, entry, gpuRuns)
	got.WantSilence(t)
	if got.Undecided > 0 || got.Compared.Cases == 0 || got.Compared.Differing > 0 {
		t.Errorf("got %v, %+v", got, got.Compared)
	}
	withManifest := func(depth, length int) *prepare.Entry {
		return f.Entry(t, "kernel: recurse\n"+fmt.Sprintf(manifest, depth, length))
	}
	got = f.Fuzz(t, kerneltest.WithoutCPU(withManifest(20, 20)), gpuRuns)
	if len(got.Findings) != 1 || got.Findings[0].Kind != "out-of-bounds" {
		t.Errorf("got %v\nwant the read beyond the end", got)
	}
	got = f.Fuzz(t, kerneltest.WithoutCPU(withManifest(60, 61)), gpuRuns)
	if len(got.Findings) > 0 || !strings.Contains(got.String(), "recurses too deeply") {
		t.Errorf("got %v\nwant the deep cases skipped", got)
	}
}

func TestWhatOnlyTheGPUShows(t *testing.T) {
	gpu := kerneltest.InstallGPU(t)
	const args = "args: {n: {min: 0, max: 7}, out: {length: 8, value: 0, role: inout}}" + kerneltest.OneThread
	f, entry := gpuKernel(t, gpu, "logarithm", args, defective)
	got := f.Fuzz(t, entry, 50)
	got.WantSilence(t)
	if got.Compared.Differing == 0 || !strings.Contains(got.Compared.Example, "on the CPU, but 1024 on the GPU") {
		t.Errorf("without same_output, got %+v\nwant the difference counted", got.Compared)
	}
	for kernel, want := range map[string]string{
		"logarithm":    "on the CPU, but 1024 on the GPU",
		"by_logarithm": "out[1024], but out has 8 elements",
	} {
		text := args + "\nsame_output: true"
		f, entry := gpuKernel(t, gpu, kernel, text, defective)
		got := f.Fuzz(t, entry, 50)
		says := func(words string) bool { return strings.Contains(got.Findings[0].Title, words) }
		if len(got.Findings) != 1 || !says(want) || !says("on the GPU") {
			t.Fatalf("got %v\nwant a finding with %q", got, want)
		}
		record, err := replay.ReadRecord(got.Findings[0].Path)
		must.OK(t, err)
		failure, err := record.Replay(t.Context(), f.Host, f.Request)
		if err != nil || failure == nil || failure.Report().ID() != got.Findings[0].ID {
			t.Errorf("the replay gives %v, %v", failure, err)
		}
		f, entry = gpuKernel(t, gpu, kernel, text, sound)
		f.Fuzz(t, entry, 50).WantSilence(t)
	}
}

func TestDeviceFaultIsTracedToItsCase(t *testing.T) {
	gpu := kerneltest.InstallGPU(t)
	const text = "args: {n: {min: 0, max: 1000}, out: {length: 1, role: out}}" + kerneltest.OneThread
	f, entry := gpuKernel(t, gpu, "faults_at_seven", text, defective)
	got := f.Fuzz(t, entry, 300)
	fewFailed := got.Undecided > 0 && got.Undecided <= 100
	if got.Cases != 300 || !fewFailed || len(got.Findings) > 0 || len(got.Warnings) != 1 {
		t.Fatalf("got %v\nwant every case run, and one warning", got)
	}
	report := kerneltest.ReadText(t, got.Warnings[0].Path, "report.txt")
	if !strings.Contains(report, "CUDA_ERROR_ILLEGAL_INSTRUCTION") || !strings.Contains(report, "n = 7\n") {
		t.Errorf("the report does not name the error and the case:\n%s", report)
	}
}
