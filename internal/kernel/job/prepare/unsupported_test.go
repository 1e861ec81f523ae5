package prepare_test

import (
	"maps"
	"regexp"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
)

func list(t *testing.T, f kerneltest.Fixture) []prepare.ListedKernel {
	t.Helper()
	selection, err := f.List(t.Context(), f.Host)
	must.OK(t, err)
	return selection.ListResult().Kernels
}

func TestAnUnsupportedKernelNamesTheFeatureAndItsLine(t *testing.T) {
	t.Parallel()
	type cause struct{ feature, onLineWith string }
	const path = "testdata/unsupported.cu"
	common := map[string]cause{
		"allocates":         {feature: "malloc", onLineWith: "malloc("},
		"has_two_obstacles": {feature: "malloc", onLineWith: "discard"},
		"unknown_ptx":       {feature: "pmevent", onLineWith: "pmevent"},
		"through_a_helper":  {feature: "discard", onLineWith: "discard"},
	}
	withToolkit := map[string]cause{
		"samples_a_texture": {feature: "texture", onLineWith: "tex2D<"},
	}
	maps.Copy(withToolkit, common)
	for headers, causes := range map[kerneltest.Headers]map[string]cause{
		kerneltest.BuiltIn:     common,
		kerneltest.FromToolkit: withToolkit,
	} {
		t.Run(string(headers), func(t *testing.T) {
			t.Parallel()
			found := 0
			for _, k := range list(t, kerneltest.Open(t, path, headers)) {
				want, isUnsupported := causes[k.Name]
				if !isUnsupported {
					if !k.Supported {
						t.Errorf("%s is unsupported: %s", k.Name, k.Reason)
					}
					continue
				}
				found++
				line := kerneltest.LinesWith(t, path, want.onLineWith)[0]
				if !strings.Contains(k.Reason, want.feature) || !strings.Contains(k.Reason, line+")") {
					t.Errorf("%s: got %q, want a reason that names %s and %s",
						k.Name, k.Reason, want.feature, line)
				}
			}
			if found != len(causes) {
				t.Errorf("got %d of the %d unsupported kernels", found, len(causes))
			}
		})
	}
}

func TestNoInstructionRunsWithoutItsModifier(t *testing.T) {
	t.Parallel()
	const path = "testdata/modifiers.cu"
	listWith := func(flags ...string) []prepare.ListedKernel {
		f := kerneltest.Open(t, path, kerneltest.BuiltIn, flags...)
		f.Sources[0].Arch = "sm_90"
		return list(t, f)
	}
	plain := listWith()
	modified := listWith("-DMODIFIED")
	names := kerneltest.Remarks(t, path)
	if len(plain) != len(names) || len(modified) != len(names) {
		t.Fatalf("got %d and %d kernels, want %d", len(plain), len(modified), len(names))
	}
	for i, name := range names {
		if !plain[i].Supported {
			t.Errorf("%s is unsupported: %s", plain[i].Name, plain[i].Reason)
		}
		if got := modified[i].Reason; !regexp.MustCompile(" " + name + "[ ,]").MatchString(got) {
			t.Errorf("%s: got the reason %q, want one that names %s", modified[i].Name, got, name)
		}
	}
}
