package kernel

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/frontend"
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

// emulate returns the fixture on the emulated GPU, and its kernels, whose PTX must assemble.
func (f fixture) emulate(t *testing.T, gpu cudatest.GPU, specs []manifest.Spec, quirks cudatest.Quirks) (fixture, []*Subject) {
	t.Helper()
	f.Sources = []frontend.Source{f.Sources[0]}
	f.Sources[0].Arch = frontend.DefaultArch // which the CPU's tests have built already
	session := f.host.NewSession()
	defer session.Close()
	for _, s := range f.prepare(t, specs) {
		for _, p := range []*Program{&s.Program, s.Reference} {
			if p != nil {
				build, err := s.File.CompileForGPU(t.Context(), session, p.Kernel)
				must.OK(t, err)
				gpu.Emulate(t, build, quirks)
				assemble(t, build.PTX)
			}
		}
	}
	f.device = CUDA
	return f, f.prepare(t, specs)
}

func assemble(t *testing.T, ptx []byte) {
	t.Helper()
	ptxas := exec.CommandContext(t.Context(), filepath.Join(cudatest.Toolkit(t).Root, "bin", "ptxas"), "-arch=sm_90", "-o", filepath.Join(t.TempDir(), "cubin"), "/dev/stdin")
	ptxas.Stdin = strings.NewReader(string(ptx))
	if said, err := ptxas.CombinedOutput(); err != nil || len(ptx) == 0 {
		t.Fatalf("ptxas: %v\n%s", err, said)
	}
}

// withoutCPU returns the subject as a target for the GPU alone has it.
func withoutCPU(s *Subject) *Subject {
	alone := *s
	alone.Executable = nil
	if s.Reference != nil {
		alone.Reference = &Program{Kernel: s.Reference.Kernel, GPU: s.Reference.GPU}
	}
	return &alone
}

func TestPTXAssembles(t *testing.T) {
	t.Parallel()
	paths, err := filepath.Glob("../../examples/kernel/workloads/*.cu")
	must.OK(t, err)
	if len(paths) != 12 {
		t.Errorf("there are %d workloads", len(paths))
	}
	for _, path := range append(paths, "testdata/spellings.cu") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			f := open(t, path, fromToolkit)
			f.Sources[0].Arch = "sm_90"
			f.withPTX = true
			if !slices.Contains(paths, path) {
				assemble(t, f.prepare(t, parseManifest(t, "block: 1"))[0].GPU.PTX)
				return
			}
			s := f.prepare(t, manifestBeside(t, path))[0]
			assemble(t, s.GPU.PTX)
			if got := f.fuzz(t, s, gpuRuns); len(got.Findings)+len(got.Warnings) > 0 || got.Undecided > gpuRuns/100 {
				t.Errorf("got %v\nwant a workload to be correct", got)
			}
		})
	}
}

// needsCPU matches the reports that only the CPU's checks can give.
var needsCPU = regexp.MustCompile(`// Bug: (data-race|uninitialized-read|barrier-divergence)|__global__ void shuffle_sum`)

func TestExamplesOnTheGPU(t *testing.T) {
	gpu := cudatest.Install(t, sharedHost(t))
	// Emulating a kernel takes seconds, so each kind of bug gets one. The GPU check has them all.
	ofKind := map[string]int{}
	for _, path := range examplePaths(t) {
		ofKind[kindOf(t, path)]++
		if ofKind[kindOf(t, path)] > 1 {
			continue
		}
		t.Run(exampleName(path), func(t *testing.T) {
			t.Parallel()
			specs := manifestBeside(t, path)
			fixed, subjects := open(t, path, headersOf(t, path), "-DFIXED").emulate(t, gpu, specs, cudatest.Quirks{})
			got := fixed.fuzz(t, subjects[0], quietRuns)
			got.wantSilence(t)
			if got.Compared.Cases == 0 || got.Compared.Differing > 0 {
				t.Errorf("the outputs on the two devices: %+v", got.Compared)
			}

			buggy, subjects := open(t, path, headersOf(t, path)).emulate(t, gpu, specs, cudatest.Quirks{Racy: true})
			// The overflow takes a buffer of gigabytes, which the emulated GPU hands on to the CPU.
			if !needsCPU.MatchString(readText(t, path)) && kindOf(t, path) != "integer-overflow" {
				subjects[0] = withoutCPU(subjects[0])
			}
			if kindOf(t, path) == "hang" {
				buggy.timeout /= 16
			}
			buggy.fuzz(t, subjects[0], gpuRuns).wantBug(t, path)
		})
	}
}

func TestCorrectKernelsStaySilentOnTheGPU(t *testing.T) {
	const path = "testdata/correct.cu"
	gpu := cudatest.Install(t, sharedHost(t))
	for _, spec := range manifestBeside(t, path) {
		t.Run(spec.Kernel.Value, func(t *testing.T) {
			t.Parallel()
			// The emulator's own race check knows nothing of the plain read that seeds a compare-and-swap loop.
			quirks := cudatest.Quirks{Racy: spec.Kernel.Value == "cas_loop"}
			f, subjects := open(t, path, builtIn).emulate(t, gpu, []manifest.Spec{spec}, quirks)
			got := f.fuzz(t, withoutCPU(subjects[0]), quietRuns)
			got.wantSilence(t)
			if strings.Contains(got.String(), "did not happen again") {
				t.Errorf("got %v\nwant no case to fail at first", got)
			}
		})
	}
}

func TestOutputsOnTheGPU(t *testing.T) {
	gpu := cudatest.Install(t, sharedHost(t))
	// The harness has no part in the arithmetic of one thread.
	for _, c := range slices.Concat(blockComputations(), warpComputations()) {
		t.Run(c.kernel, func(t *testing.T) {
			t.Parallel()
			f, subjects := open(t, "testdata/outputs/basics.cu", builtIn).emulate(t, gpu, parseManifest(t, c.manifest()), cudatest.Quirks{})
			for _, f.engine = range []string{"async", "sync"} {
				c.check(t, f, withoutCPU(subjects[0]))
			}
		})
	}
}

// gpuKernel returns one kernel of gpu.cu on the emulated GPU.
func gpuKernel(t *testing.T, gpu cudatest.GPU, name, text string, quirks cudatest.Quirks) (fixture, *Subject) {
	t.Helper()
	f, subjects := open(t, "testdata/gpu.cu", builtIn).emulate(t, gpu, parseManifest(t, fmt.Sprintf("kernel: %s\n%s", name, text)), quirks)
	return f, subjects[0]
}

const oneThread = "\nblock: 1\ngrid: 1"

func TestWhatCannotBeVirtualisedGetsPlainLaunches(t *testing.T) {
	gpu := cudatest.Install(t, sharedHost(t))
	for _, test := range []struct {
		kernel, manifest string
		want             device.PlainReason
	}{
		{"pass_back", "args: {ready: {length: gridDim.x, value: 0, role: inout}, out: {length: gridDim.x, role: out}}\nblock: 1\ngrid: {min: 1, max: 8}", device.BlocksWait},
		{"last_element", "args: {n: [1, 3000000], in: {length: n}, out: {length: 1, role: out}}" + oneThread, device.LargeCase},
		{"spin_beside_shuffle", "args: {flag: {length: 1, value: 0, role: inout}, out: {length: 32, role: out}}\nblock: 32\ngrid: 1", ""},
	} {
		t.Run(test.kernel, func(t *testing.T) {
			t.Parallel()
			f, s := gpuKernel(t, gpu, test.kernel, test.manifest, cudatest.Quirks{})
			got := f.fuzz(t, withoutCPU(s), 40)
			got.wantSilence(t)
			if plain := got.PlainLaunches; got.Undecided > 0 || (plain[test.want] > 0) != (test.want != "") || len(plain) > min(1, len(test.want)) {
				t.Errorf("got %v, and the plain launches %v\nwant them only for %q", got, plain, test.want)
			}
		})
	}
}

func TestRecursionOnTheGPU(t *testing.T) {
	const manifest = "args: {depth: {min: 0, max: %d}, in: {length: %d}, out: {length: 1, role: out}}" + oneThread
	gpu := cudatest.Install(t, sharedHost(t))
	f, s := gpuKernel(t, gpu, "recurse", fmt.Sprintf(manifest, 20, 21), cudatest.Quirks{})
	got := f.fuzz(t, s, gpuRuns)
	got.wantSilence(t)
	if got.Undecided > 0 || got.Compared.Cases == 0 || got.Compared.Differing > 0 {
		t.Errorf("got %v, %+v", got, got.Compared)
	}
	withManifest := func(depth, length int) *Subject {
		return f.prepare(t, parseManifest(t, "kernel: recurse\n"+fmt.Sprintf(manifest, depth, length)))[0]
	}
	got = f.fuzz(t, withoutCPU(withManifest(20, 20)), gpuRuns)
	if len(got.Findings) != 1 || got.Findings[0].Kind != "out-of-bounds" {
		t.Errorf("got %v\nwant the read beyond the end", got)
	}
	got = f.fuzz(t, withoutCPU(withManifest(60, 61)), gpuRuns)
	if len(got.Findings) > 0 || !strings.Contains(got.String(), "recurses too deeply") {
		t.Errorf("got %v\nwant the deep cases skipped", got)
	}
}

func TestWhatOnlyTheGPUShows(t *testing.T) {
	gpu := cudatest.Install(t, sharedHost(t))
	const args = "args: {n: {min: 0, max: 7}, out: {length: 8, value: 0, role: inout}}" + oneThread
	f, s := gpuKernel(t, gpu, "logarithm", args, cudatest.Quirks{Defective: true})
	got := f.fuzz(t, s, 50)
	got.wantSilence(t)
	if got.Compared.Differing == 0 || !strings.Contains(got.Compared.Example, "on the CPU, but 1024 on the GPU") {
		t.Errorf("without same_output, got %+v\nwant the difference counted", got.Compared)
	}
	for kernel, want := range map[string]string{"logarithm": "on the CPU, but 1024 on the GPU", "by_logarithm": "out[1024], but out has 8 elements"} {
		text := args + "\nsame_output: true"
		f, s := gpuKernel(t, gpu, kernel, text, cudatest.Quirks{Defective: true})
		got := f.fuzz(t, s, 50)
		if len(got.Findings) != 1 || !strings.Contains(got.Findings[0].Title, want) || !strings.Contains(got.Findings[0].Title, "on the GPU") {
			t.Fatalf("got %v\nwant a finding with %q", got, want)
		}
		record, err := ReadRecord(got.Findings[0].Path)
		must.OK(t, err)
		if failure, err := record.Replay(t.Context(), f.host, f.Request); err != nil || failure == nil || failure.Report().ID() != got.Findings[0].ID {
			t.Errorf("the replay gives %v, %v", failure, err)
		}
		f, s = gpuKernel(t, gpu, kernel, text, cudatest.Quirks{})
		f.fuzz(t, s, 50).wantSilence(t)
	}
}

func TestDeviceFaultIsTracedToItsCase(t *testing.T) {
	gpu := cudatest.Install(t, sharedHost(t))
	f, s := gpuKernel(t, gpu, "faults_at_seven", "args: {n: {min: 0, max: 1000}, out: {length: 1, role: out}}"+oneThread, cudatest.Quirks{Defective: true})
	got := f.fuzz(t, s, 300)
	if got.Cases != 300 || got.Undecided == 0 || got.Undecided > 100 || len(got.Findings) > 0 || len(got.Warnings) != 1 {
		t.Fatalf("got %v\nwant every case run, and one warning", got)
	}
	if report := readText(t, got.Warnings[0].Path, "report.txt"); !strings.Contains(report, "CUDA_ERROR_ILLEGAL_INSTRUCTION") || !strings.Contains(report, "n = 7\n") {
		t.Errorf("the report does not name the error and the case:\n%s", report)
	}
}
