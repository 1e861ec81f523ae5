package detectors

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// A verdict is what must come of a scenario. The zero value is silence.
type verdict struct {
	kind    string
	title   string // a regular expression
	remark  string // that ends the line which is blamed, if that matters
	warning bool
}

// checkScenarios runs one case of each scenario, with every check. The manifest has a %d for its number.
func checkScenarios(t *testing.T, file string, headers kerneltest.Headers, manifest string, verdicts []verdict) {
	t.Helper()
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	fixture := kerneltest.Open(t, filepath.Join("testdata", file), headers)
	checkEach(t, fixture, fixture.Entry(t, fmt.Sprintf(manifest, 0)), manifest, verdicts)
}

func checkEach(t *testing.T, fixture kerneltest.Fixture, entry *prepare.Entry, manifest string, verdicts []verdict) {
	t.Helper()
	for scenario, want := range verdicts {
		t.Run(fmt.Sprint(scenario), func(t *testing.T) {
			entry.Spec = &kerneltest.ParseManifest(t, fmt.Sprintf(manifest, scenario))[0]
			must.OK(t, entry.Bind())
			checkVerdict(t, fixture.Sources[0].Path, runCanonical(t, fixture, entry), want)
		})
	}
}

func runCanonical(t *testing.T, fixture kerneltest.Fixture, entry *prepare.Entry) explain.Failure {
	t.Helper()
	oracle, stop := fixture.Oracle(t, entry)
	defer stop()
	canonical := must.Get(testcase.Canonical(entry.Contract))(t)
	got, c, err := oracle.Replay(t.Context(), canonical.Encode(entry.Contract), 0)
	must.OK(t, err)
	return explain.NewFailure(entry.Contract, got, c)
}

func checkVerdict(t *testing.T, path string, got explain.Failure, want verdict) {
	t.Helper()
	if got.Fault.Kind == device.NoFault {
		if want.kind != "" {
			t.Errorf("got silence, want %+v", want)
		}
		return
	}
	report := got.Report()
	isRight := report.Kind == want.kind && report.Warning == want.warning &&
		regexp.MustCompile(want.title).MatchString(report.Title)
	if want.remark != "" {
		lines := kerneltest.LinesWith(t, path, "; // "+want.remark)
		isRight = isRight && slices.Contains(lines, filepath.Base(report.Blame))
	}
	if !isRight {
		t.Errorf("got %s at %s: %s\nwant %+v", report.Kind, report.Blame, report.Title, want)
	}
}

const sharedManifest = "args: {scenario: %d}\nblock: 32\ngrid: 1\nshared_bytes: 128"

var sharedVerdicts = []verdict{
	3: {kind: "out-of-bounds", title: `first\[32\]`},
	4: {kind: "out-of-bounds", title: `second\[-1\]`},
	5: {kind: "out-of-bounds", title: `byte 128 of dynamic`},
	6: {kind: "misaligned", title: `byte 2 of second`},
	7: {kind: "data-race", title: `second\[\d+\]`},
}

func TestSharedAddresses(t *testing.T) {
	checkScenarios(t, "shared.cu", kerneltest.BuiltIn, sharedManifest, sharedVerdicts)
}

func TestSharedAddressesOnTheGPU(t *testing.T) {
	gpu := kerneltest.InstallGPU(t)
	specs := kerneltest.ParseManifest(t, fmt.Sprintf(sharedManifest, 0))
	fixture := kerneltest.Open(t, "testdata/shared.cu", kerneltest.BuiltIn)
	fixture, entries := fixture.Emulate(t, gpu, specs, cudatest.Quirks{})
	withoutTheRace := sharedVerdicts[:len(sharedVerdicts)-1]
	checkEach(t, fixture, kerneltest.WithoutCPU(entries[0]), sharedManifest, withoutTheRace)
}

func TestUnsignedWraps(t *testing.T) {
	const manifest = `
args:
  scenario: %d
  table: {length: 6000000000}
  starts: {length: 1, values: [4000000000]}
  out: {length: 1}
  big: 2147483700
  zero: 0
  step_back: 4294967295
  minus_one: -1` + kerneltest.OneThread
	const kind = "integer-overflow"
	checkScenarios(t, "wrap.cu", kerneltest.BuiltIn, manifest, []verdict{
		2: {kind: kind, title: `unsigned multiplication .* table\[104\]`, remark: "product"},
		3: {kind: kind, title: `unsigned addition .* table\[52\]`, remark: "sum"},
		4: {kind: kind, title: `unsigned addition .* table\[5032704\]`, remark: "loaded"},
		5: {kind: kind, title: `unsigned shift`, remark: "shift"},
		6: {kind: kind, title: `unsigned addition .* table\[0\]`, remark: "loop"},
	})
}

func TestUnsetLocals(t *testing.T) {
	const manifest = "args: {scenario: %d, in: {length: 4}, out: {length: 256, role: out}, zero: 0}\nblock: 32\ngrid: 1"
	const kind = "uninitialized-read"
	checkScenarios(t, "unset.cu", kerneltest.BuiltIn, manifest, []verdict{
		2: {kind: kind, title: `picked .* reaches an output`, remark: "inlined"},
		3: {kind: kind, title: `sums .* reaches an output`, remark: "array"},
		4: {kind: kind, title: `index .* reaches an address`, remark: "index"},
		5: {kind: kind, title: `stale`, remark: "iteration"},
		6: {kind: kind, title: `counter`, remark: "constructor"},
		7: {kind: kind, title: `padded is stored`, remark: "member", warning: true},
		8: {kind: kind, title: `slot`, remark: "slot"},
		9: {kind: "data-race"},
	})
}

const hugeGrid = "\nblock: 256\ngrid: 1000000"

func TestUnwrittenMemoryInASampledGrid(t *testing.T) {
	const manifest = `
kernel: sampled
args: {scenario: %d, out: {length: 256000000, role: out}, total: {length: 1, role: out}}` + hugeGrid
	checkScenarios(t, "sampled.cu", kerneltest.BuiltIn, manifest, []verdict{
		1: {kind: "uninitialized-read", title: `out\[\d+\]`, remark: "sum"},
		2: {kind: "uninitialized-read", title: `total\[0\]`, remark: "atomic"},
	})
}

func TestABlockThatIsNotRunMayOverwriteGarbage(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	const path = "testdata/sampled.cu"
	const manifest = `
kernel: sampled_with_fence
args: {total: {length: 1, role: out}, finished: {length: 1, values: [0]}}` + hugeGrid
	fixture := kerneltest.Open(t, path, kerneltest.BuiltIn)
	checkVerdict(t, path, runCanonical(t, fixture, fixture.Entry(t, manifest)), verdict{})
}

func TestRestrict(t *testing.T) {
	const manifest = `
args:
  scenario: %d
  promised: {length: 64}
  plain: {alias: promised}
  other: {alias: promised}
  view.data: {alias: promised}
block: 32
grid: 1`
	const kind = "restrict-alias"
	checkScenarios(t, "restrict.cu", kerneltest.BuiltIn, manifest, []verdict{
		4: {kind: kind, title: `write through plain follows the read .* through promised`, warning: true},
		5: {kind: kind, title: `read through view.data follows the write .* promised is __restrict__`},
		6: {kind: kind, title: `write through promised follows the write .* through plain`},
	})
}

func TestFiniteOutputs(t *testing.T) {
	const manifest = `
args:
  scenario: %d
  in: 100
  mask: {values: [-.inf]}
  out: {length: 32, role: out, finite: true}
  halves: {length: 32, role: out, finite: true}
  records: {length: 32, role: out, finite: true}
  sparse: {length: 100000000, role: out, finite: true}
  unchecked: {length: 32, role: out}
block: 32
grid: 1`
	const kind = "non-finite"
	checkScenarios(t, "finite.cu", kerneltest.FromToolkit, manifest, []verdict{
		1: {kind: kind, title: `out\[0\] is left with an infinity, which the division`, remark: "division"},
		2: {kind: kind, title: `a NaN, which the subtraction .* from an infinity$`, remark: "subtraction"},
		3: {kind: kind, title: `a NaN, which the division .* from an infinity; the exp at .* made`, remark: "ratio"},
		4: {kind: kind, title: `an infinity, .* an input or a constant`, remark: "given"},
		5: {kind: kind, title: `byte 2 of halves .* an infinity, which the multiplication`, remark: "half"},
		6: {kind: kind, title: `byte 120 of records .* a NaN, which the log`, remark: "double"},
		7: {kind: kind, title: `an infinity, which the conversion`, remark: "bfloat"},
		8: {kind: kind, title: `sparse\[16777216\] .* a NaN, which the log`, remark: "shuffled"},
		9: {kind: kind, title: `an infinity, which the addition`, remark: "atomic"},
	})
}
