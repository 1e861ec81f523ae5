package examples

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/job/replay"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// exampleRuns is the budget within which each bug must be found, and each fix stay silent.
const exampleRuns = 3000

// quickExample is the one that a quick run tests.
const quickExample = "tile_reverse"

var statedKind = regexp.MustCompile(`(?m)^// Bug: ([a-z-]+)\. `)

// explanations has what the reports must say, to tell the variants of a kind apart.
var explanations = map[string]string{
	"add_bias":        `overflows in the index of a \w+ of activations`,
	"block_sum":       `total\[0\] is .* a block of 96`,
	"bucketize":       `assert\(bucket >= 0 && bucket < buckets\) fails`,
	"clear_rows":      `unsigned multiplication wraps around at 2\^32 in the index of a write of matrix`,
	"nearest_centre":  `the local variable label is read before it is set, and the value reaches an output`,
	"quantise":        `the read through in follows the write .* through out at .*, though both are __restrict__`,
	"softplus":        `out\[\d+\] is left with an infinity, which the exp at .* makes`,
	"copy_rows":       `of 16 bytes at (in|out)\[\d+\], which is not aligned`,
	"count_matches":   `with the mask 0xffffffff waits for lane \d+`,
	"count_positive":  `total\[0\] races`,
	"crop_image":      `write of 1 bytes? at result\.pixels\[\d+\]`,
	"delay_line":      `The index goes wrong here: .*unsigned`,
	"dot_product":     `products\[\d+\] is read before anything writes it`,
	"fir_filter":      `taps\[16\], but taps has 16 elements \(64 bytes of constant memory\)`,
	"gemv_beta":       `y\[\d+\] is read before anything writes it`,
	"half_warp_max":   `with the mask 0x0000ffff, which leaves it out`,
	"row_argmax":      `bytes of dynamic shared memory`,
	"shuffle_sum":     `a shuffle reads lane \d+, which has exited`,
	"stencil_halo":    `tile\[129\], but tile has 129 elements \(516 bytes of shared memory\)`,
	"tile_reverse":    `write of 4 bytes at out\[\d+\], .* of global memory`,
	"top_k":           `best has .*32 bytes of local memory`,
	"unrolled_gemv":   `with the reference plain_gemv`,
	"packet_checksum": `read of 4 bytes at packets\[\d+\]`,
	"arrival_count":   `waits for 128 arrivals, but only 64 ever come`,
	"early_exit":      `goes to block \d of its cluster, which may have exited`,
	"expected_bytes":  `expects \d+ bytes more than its copies bring`,
	"last_stage":      `while the cp.async at .* is still in flight`,
	"missing_lane":    `this mma needs all 32 lanes`,
	"ragged_fragment": `wmma load of 32 bytes at a\[\d+\]`,
	"unawaited_copy":  `while the cp.async at .* is still in flight`,
}

func examplePaths(t *testing.T) []string {
	t.Helper()
	// A replay names its source in full, and then reuses what the campaign built.
	dir, err := filepath.Abs("../../../../examples/kernel")
	must.OK(t, err)
	paths, err := filepath.Glob(filepath.Join(dir, "*.cu"))
	must.OK(t, err)
	return paths
}

func kindOf(t *testing.T, path string) string {
	t.Helper()
	match := statedKind.FindStringSubmatch(kerneltest.ReadText(t, path))
	if match == nil {
		t.Fatalf("%s does not state its kind of bug", path)
	}
	return match[1]
}

func headersOf(t *testing.T, path string) kerneltest.Headers {
	t.Helper()
	if strings.Contains(kerneltest.ReadText(t, path), "It needs a CUDA toolkit") {
		return kerneltest.FromToolkit
	}
	return kerneltest.BuiltIn
}

func TestExamplesCoverEveryKind(t *testing.T) {
	var kinds []string
	for _, path := range examplePaths(t) {
		kinds = append(kinds, kindOf(t, path))
	}
	want := []string{
		"assertion", "barrier-divergence", "data-race", "hang", "integer-overflow", "misaligned", "non-finite",
		"out-of-bounds", "output-mismatch", "restrict-alias", "uninitialized-read", "warp-mask",
	}
	if got := slices.Compact(slices.Sorted(slices.Values(kinds))); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestExamples(t *testing.T) {
	t.Parallel()
	onlyOnCPU := must.Get(filepath.Glob(filepath.Join(filepath.Dir(examplePaths(t)[0]), "tensor_cores/*.cu")))(t)
	for _, path := range append(examplePaths(t), onlyOnCPU...) {
		t.Run(exampleName(path), func(t *testing.T) {
			if exampleName(path) != quickExample {
				toolchaintest.SkipIfQuick(t)
			}
			t.Parallel()
			open := func(flags ...string) kerneltest.Fixture {
				f := kerneltest.Open(t, path, headersOf(t, path), flags...)
				if strings.Contains(kerneltest.ReadText(t, path), "--arch sm_90") {
					f.Sources[0].Arch = "sm_90"
				}
				return f
			}
			specs := kerneltest.ManifestBeside(t, path)
			fixed := open("-DFIXED")
			fixed.Fuzz(t, fixed.Entries(t, specs)[0], exampleRuns).WantSilence(t)

			buggy := open()
			got := buggy.Fuzz(t, buggy.Entries(t, specs)[0], exampleRuns)
			wantBug(t, got, path)
			checkReplay(t, buggy, got.Findings[0])
		})
	}
}

func exampleName(path string) string { return strings.TrimSuffix(filepath.Base(path), ".cu") }

// wantBug checks that the example's bug was reported, and nothing else.
func wantBug(t *testing.T, o kerneltest.Outcome, path string) {
	t.Helper()
	kind := kindOf(t, path)
	lines := kerneltest.LinesWith(t, path, "// reported here")
	isAlone := len(o.Findings) == 1 && len(o.Warnings) == 0
	if !isAlone || o.Findings[0].Kind != kind || !slices.Contains(lines, filepath.Base(o.Findings[0].Blame)) {
		t.Fatalf("got %v\nwant only one %s, at %v", o, kind, lines)
	}
	want := explanations[exampleName(path)]
	report := kerneltest.ReadText(t, o.Findings[0].Path, "report.txt")
	if !regexp.MustCompile(want).MatchString(report) {
		t.Errorf("the report does not match %q:\n%s", want, report)
	}
}

// checkReplay checks that a finding's case fails again in the same way, and passes with the fix.
func checkReplay(t *testing.T, f kerneltest.Fixture, finding campaign.Finding) {
	t.Helper()
	record, err := replay.ReadRecord(finding.Path)
	must.OK(t, err)
	request := prepare.Request{Sources: []frontend.Source{record.Source}, Toolkit: f.Toolkit}
	failure, err := record.Replay(t.Context(), f.Host, request)
	must.OK(t, err)
	if failure == nil {
		t.Error("the case passes when it is replayed")
	} else if report := failure.Report(); report.ID() != finding.ID {
		t.Errorf("replay gives another finding: %s at %s: %s", report.Kind, report.Blame, report.Title)
	}
	request.Sources[0].Flags = append(request.Sources[0].Flags, "-DFIXED")
	failure, err = record.Replay(t.Context(), f.Host, request)
	must.OK(t, err)
	if failure != nil {
		t.Errorf("the case fails with the fix: %s", failure.Title())
	}
}
