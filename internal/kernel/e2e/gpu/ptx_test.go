package gpu

import (
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// kernelPTX returns the file's one kernel as a GPU gets it, without the harness around it.
func kernelPTX(t *testing.T, path string, with kerneltest.Headers) string {
	t.Helper()
	f := kerneltest.Open(t, path, with)
	f.Sources[0].Arch = "sm_90"
	f.WithPTX = true
	code := f.Entry(t, "block: 1").GPU.PTX
	kerneltest.Assemble(t, code)
	return regexp.MustCompile(`(?s)\.func irsift_thread\(.*?\n}\n`).FindString(string(code))
}

func TestAtomicsAreRelaxedAndScopedOnTheGPU(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const path = "testdata/atomics.cu"
	for _, with := range []kerneltest.Headers{kerneltest.BuiltIn, kerneltest.FromToolkit} {
		text := kernelPTX(t, path, with)
		got := regexp.MustCompile(`atom\.relaxed\S+`).FindAllString(text, -1)
		want := kerneltest.Remarks(t, path)
		if len(want) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("with %s, got %v\nwant %v", with, got, want)
		}
		if fence := regexp.MustCompile(`(fence|membar)\.\S+`).FindString(text); fence != "" {
			t.Errorf("with %s, the kernel has %s", with, fence)
		}
	}
}

func TestPTXAssembles(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	paths, err := filepath.Glob("../../../../examples/kernel/workloads/*.cu")
	must.OK(t, err)
	if len(paths) != 12 {
		t.Errorf("there are %d workloads", len(paths))
	}
	for _, path := range append(paths, "testdata/spellings.cu") {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			f := kerneltest.Open(t, path, kerneltest.FromToolkit)
			f.Sources[0].Arch = "sm_90"
			f.WithPTX = true
			if !slices.Contains(paths, path) {
				kerneltest.Assemble(t, f.Entry(t, "block: 1").GPU.PTX)
				return
			}
			entry := f.Entries(t, kerneltest.ManifestBeside(t, path))[0]
			kerneltest.Assemble(t, entry.GPU.PTX)
			got := f.Fuzz(t, entry, gpuRuns)
			if len(got.Findings)+len(got.Warnings) > 0 || got.Undecided > gpuRuns/100 {
				t.Errorf("got %v\nwant a workload to be correct", got)
			}
		})
	}
}
