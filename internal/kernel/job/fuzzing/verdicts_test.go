package fuzzing_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

const (
	verdictRuns  = 1000
	warningsFile = "testdata/warnings.cu"
)

func TestCorrectKernelsStaySilent(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const path = "../../testdata/correct.cu"
	// The two sets of headers spell atomics, fences and shuffles differently.
	for _, with := range []kerneltest.Headers{kerneltest.BuiltIn, kerneltest.FromToolkit} {
		t.Run(string(with), func(t *testing.T) {
			t.Parallel()
			f := kerneltest.Open(t, path, with)
			entries := f.Entries(t, kerneltest.ManifestBeside(t, path))
			if want := len(kerneltest.LinesWith(t, path, "__global__")); len(entries) != want {
				t.Errorf("the manifest covers %d of %d kernels", len(entries), want)
			}
			for _, entry := range entries {
				t.Run(entry.Kernel.Name, func(t *testing.T) { f.Fuzz(t, entry, verdictRuns).WantSilence(t) })
			}
		})
	}
}

func TestWarnings(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const (
		launch   = "\nblock: 32\ngrid: 1"
		permuted = "in: {length: 32}, out: {length: 32, role: out}"
	)
	for _, test := range []struct {
		name, kernel, manifest string
		kind, says             string
	}{
		{
			name: "writes of one value", kernel: "any_negative",
			manifest: "args: {in: {length: 32}, found: {length: 1, value: 0, role: inout}}" + launch,
			kind:     "data-race", says: `leaves the value as it was`,
		},
		{
			name: "no manifest, an index", kernel: "lookup",
			kind: "out-of-bounds", says: `add:\n +(slot|index): \{`,
		},
		{
			name: "a scalar left out", kernel: "lookup",
			manifest: "args: {out: {length: 32, role: out}}" + launch,
			kind:     "out-of-bounds", says: `add:\n +slot: \{`,
		},
		{
			name: "a buffer left out", kernel: "gather",
			manifest: "args: {" + permuted + "}" + launch,
			kind:     "out-of-bounds", says: `add:\n +index: \{min`,
		},
		{
			name: "the block left out", kernel: "stage",
			manifest: "args: {out: {length: blockDim.x, role: out}}\ngrid: 1",
			kind:     "out-of-bounds", says: `add:\n +block: 48\n`,
		},
		{
			name: "an asserted scalar left out", kernel: "halve",
			manifest: "args: {out: {length: 32, role: out}}" + launch,
			kind:     "assertion", says: `add:\n +require: \["size % 2 == 0"\]`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Parallel()
			got := fuzzOne(t, test.kernel, test.manifest)
			i := slices.IndexFunc(got.Warnings, func(w campaign.Finding) bool { return w.Kind == test.kind })
			if len(got.Findings) > 0 || i < 0 {
				t.Fatalf("got %v\nwant no finding, and a warning of kind %s", got, test.kind)
			}
			report := kerneltest.ReadText(t, got.Warnings[i].Path, "report.txt")
			if !regexp.MustCompile(test.says).MatchString(report) {
				t.Errorf("the report does not match %q:\n%s", test.says, report)
			}
		})
	}
}

func TestTheManifestDecidesWhoIsToBlame(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const rest = "out: {length: 32, role: out}}\nblock: 32\ngrid: 1"
	fuzzOne(t, "lookup", "args: {slot: {min: 0, max: 3}, "+rest).WantSilence(t)
	got := fuzzOne(t, "lookup", "args: {slot: {min: 0, max: 4}, "+rest)
	if len(got.Findings) != 1 || len(got.Warnings) > 0 {
		t.Errorf("got %v\nwant a finding, since the manifest allows the slot", got)
	}
}

func TestAWarningHidesNoFaultInAnotherBufferOfItsLine(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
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
	got := fuzzOne(t, "one_past", "")
	want := kerneltest.LinesWith(t, warningsFile, "// always outside")[0]
	if len(got.Findings) != 1 || filepath.Base(got.Findings[0].Blame) != want || !got.Drafted {
		t.Errorf("got %v\nwant one finding at %s, under a draft", got, want)
	}
}

// fuzzOne fuzzes one kernel of warningsFile, under a draft if the manifest is empty.
func fuzzOne(t *testing.T, kernel, text string) kerneltest.Outcome {
	t.Helper()
	f := kerneltest.Open(t, warningsFile, kerneltest.BuiltIn)
	f.Kernel = kernel
	return f.Fuzz(t, f.Entry(t, text), verdictRuns)
}
