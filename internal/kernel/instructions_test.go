package kernel

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
)

// remarks returns the comments that end lines of code.
func remarks(t *testing.T, path string) (all []string) {
	t.Helper()
	for _, match := range regexp.MustCompile(`(?m)\S // (\S+)$`).FindAllStringSubmatch(readText(t, path), -1) {
		all = append(all, match[1])
	}
	return all
}

func TestNoInstructionRunsWithoutItsModifier(t *testing.T) {
	t.Parallel()
	const path = "testdata/modifiers.cu"
	list := func(flags ...string) []*Subject {
		f := open(t, path, builtIn, flags...)
		f.Sources[0].Arch = "sm_90"
		selection, err := f.List(t.Context(), f.host)
		must.OK(t, err)
		return selection.Subjects
	}
	plain := list()
	modified := list("-DMODIFIED")
	names := remarks(t, path)
	if len(plain) != len(names) || len(modified) != len(names) {
		t.Fatalf("got %d and %d kernels, want %d", len(plain), len(modified), len(names))
	}
	for i, name := range names {
		must.OK(t, plain[i].Refused())
		if got := modified[i].Kernel.Refusal; !strings.Contains(got, " "+name+" (") {
			t.Errorf("%s: got the refusal %q, want one that names %s", modified[i].Kernel.Name, got, name)
		}
	}
}

// kernelPTX returns the file's one kernel as a GPU gets it, without the harness around it.
func kernelPTX(t *testing.T, path string, with headers) string {
	t.Helper()
	f := open(t, path, with)
	f.Sources[0].Arch = "sm_90"
	f.withPTX = true
	module := f.prepare(t, parseManifest(t, "block: 1"))[0].GPU
	assemble(t, module.PTX)
	return regexp.MustCompile(`(?s)\.func irsift_thread\(.*?\n}\n`).FindString(string(module.PTX))
}

func TestAtomicsAreRelaxedAndScopedOnTheGPU(t *testing.T) {
	t.Parallel()
	const path = "testdata/atomics.cu"
	for _, with := range []headers{builtIn, fromToolkit} {
		text := kernelPTX(t, path, with)
		got := regexp.MustCompile(`atom\.relaxed\S+`).FindAllString(text, -1)
		want := remarks(t, path)
		if len(want) == 0 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
			t.Errorf("with %s, got %v\nwant %v", with, got, want)
		}
		if fence := regexp.MustCompile(`(fence|membar)\.\S+`).FindString(text); fence != "" {
			t.Errorf("with %s, the kernel has %s", with, fence)
		}
	}
}

func TestValuesAreTheManuals(t *testing.T) {
	t.Parallel()
	f := open(t, "testdata/manual.cu", fromToolkit)
	f.Sources[0].Arch = "sm_90"
	specs := parseManifest(t, "args: {global: {length: 1, role: out}, z: 0}"+oneThread)
	f.fuzz(t, f.prepare(t, specs)[0], 4).wantSilence(t)
}
