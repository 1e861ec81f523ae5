package kernel

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/must"
)

const (
	verdictRuns  = 1000
	warningsFile = "testdata/warnings.cu"
)

func TestCorrectKernelsStaySilent(t *testing.T) {
	t.Parallel()
	const path = "testdata/correct.cu"
	// The two sets of headers spell atomics, fences and shuffles differently.
	for _, with := range []headers{builtIn, fromToolkit} {
		t.Run(string(with), func(t *testing.T) {
			t.Parallel()
			f := open(t, path, with)
			subjects := f.prepare(t, manifestBeside(t, path))
			if want := len(linesWith(t, path, "__global__")); len(subjects) != want {
				t.Errorf("the manifest covers %d of %d kernels", len(subjects), want)
			}
			for _, s := range subjects {
				t.Run(s.Kernel.Name, func(t *testing.T) { f.fuzz(t, s, verdictRuns).wantSilence(t) })
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	t.Parallel()
	const (
		launch   = "\nblock: 32\ngrid: 1"
		permuted = "in: {length: 32}, out: {length: 32, role: out}"
	)
	for _, test := range []struct {
		name, kernel, manifest string
		kind, says             string
	}{
		{"writes of one value", "any_negative", "args: {in: {length: 32}, found: {length: 1, value: 0, role: inout}}" + launch, "data-race", `leaves the value as it was`},
		{"no manifest, an index", "lookup", "", "out-of-bounds", `add:\n +(slot|index): \{`},
		{"a scalar left out", "lookup", "args: {out: {length: 32, role: out}}" + launch, "out-of-bounds", `add:\n +slot: \{`},
		{"a buffer left out", "gather", "args: {" + permuted + "}" + launch, "out-of-bounds", `add:\n +index: \{min`},
		{"the block left out", "stage", "args: {out: {length: blockDim.x, role: out}}\ngrid: 1", "out-of-bounds", `add:\n +block: 48\n`},
		{"an asserted scalar left out", "halve", "args: {out: {length: 32, role: out}}" + launch, "assertion", `add:\n +require: \["size % 2 == 0"\]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			got := fuzzOne(t, test.kernel, test.manifest)
			i := slices.IndexFunc(got.Warnings, func(w campaign.Finding) bool { return w.Kind == test.kind })
			if len(got.Findings) > 0 || i < 0 {
				t.Fatalf("got %v\nwant no finding, and a warning of kind %s", got, test.kind)
			}
			if report := readText(t, got.Warnings[i].Path, "report.txt"); !regexp.MustCompile(test.says).MatchString(report) {
				t.Errorf("the report does not match %q:\n%s", test.says, report)
			}
		})
	}
}

func TestTheManifestDecidesWhoIsToBlame(t *testing.T) {
	t.Parallel()
	const rest = "out: {length: 32, role: out}}\nblock: 32\ngrid: 1"
	fuzzOne(t, "lookup", "args: {slot: {min: 0, max: 3}, "+rest).wantSilence(t)
	if got := fuzzOne(t, "lookup", "args: {slot: {min: 0, max: 4}, "+rest); len(got.Findings) != 1 || len(got.Warnings) > 0 {
		t.Errorf("got %v\nwant a finding, since the manifest allows the slot", got)
	}
}

func TestAWarningHidesNoFaultInAnotherBufferOfItsLine(t *testing.T) {
	t.Parallel()
	const rest = ", in: {length: 32}, out: {length: 32, role: out}}\nblock: 32\ngrid: 1"
	for by, findings := range map[int]int{1000: 0, 200000: 1} {
		got := fuzzOne(t, "shift", fmt.Sprintf("args: {by: {min: 0, max: %d}", by)+rest)
		if len(got.Findings) != findings || len(got.Findings)+len(got.Warnings) != 1 {
			t.Errorf("up to %d: got %v", by, got)
		}
	}
}

func TestWhatNoPreconditionExcusesIsFoundWithNoManifest(t *testing.T) {
	t.Parallel()
	got, want := fuzzOne(t, "one_past", ""), linesWith(t, warningsFile, "// always outside")[0]
	if len(got.Findings) != 1 || filepath.Base(got.Findings[0].Blame) != want || !got.Drafted {
		t.Errorf("got %v\nwant one finding at %s, under a draft", got, want)
	}
}

// fuzzOne fuzzes one kernel of warningsFile, under a draft if the manifest is empty.
func fuzzOne(t *testing.T, kernel, text string) outcome {
	t.Helper()
	f := open(t, warningsFile, builtIn)
	f.Kernel = kernel
	var specs []manifest.Spec
	if text != "" {
		specs = parseManifest(t, text)
	}
	return f.fuzz(t, f.prepare(t, specs)[0], verdictRuns)
}

func TestRefusalsNameTheFeatureAndItsLine(t *testing.T) {
	t.Parallel()
	type refusal struct{ names, line string }
	const path = "testdata/refused.cu"
	common := map[string]refusal{
		"allocates":        {`malloc`, "malloc("},
		"unknown_ptx":      {`pmevent`, "pmevent"},
		"through_a_helper": {`ldmatrix`, "ldmatrix"},
	}
	withToolkit := map[string]refusal{
		"samples_a_texture": {`tex`, "tex2D<"},
		"syncs_the_grid":    {`cooperative launch`, "this_grid().sync"},
	}
	maps.Copy(withToolkit, common)
	for with, refusals := range map[headers]map[string]refusal{builtIn: common, fromToolkit: withToolkit} {
		t.Run(string(with), func(t *testing.T) {
			t.Parallel()
			f := open(t, path, with)
			selection, err := f.List(t.Context(), f.host)
			must.OK(t, err)
			refused := 0
			for _, s := range selection.Subjects {
				got := s.Kernel.Refusal
				want, isRefused := refusals[s.Kernel.Name]
				if !isRefused {
					if got != "" {
						t.Errorf("%s is refused: %s", s.Kernel.Name, got)
					}
					continue
				}
				refused++
				if line := linesWith(t, path, want.line)[0]; !strings.Contains(got, want.names) || !strings.Contains(got, line+")") {
					t.Errorf("%s: got the refusal %q, want one that names %s and %s", s.Kernel.Name, got, want.names, line)
				}
			}
			if refused != len(refusals) {
				t.Errorf("got %d of the %d kernels to refuse", refused, len(refusals))
			}
		})
	}
}
