package launchers

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/job/fuzzing"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/must"
)

// runs is the budget of each launcher, within which its bug must be found.
const runs = 3000

// A built file is ready to fuzz.
type built struct {
	kerneltest.Fixture
	job *fuzzing.Job
}

// build takes the manifest that is beside the file, if there is one.
func build(t testing.TB, path string, flags ...string) built {
	t.Helper()
	var specs []manifest.Spec
	if files.Exists(strings.TrimSuffix(path, ".cu") + ".yaml") {
		specs = kerneltest.ManifestBeside(t, path)
	}
	return buildWith(t, path, specs, flags...)
}

func buildWith(t testing.TB, path string, specs []manifest.Spec, flags ...string) built {
	t.Helper()
	b := built{Fixture: kerneltest.Open(t, path, kerneltest.FromToolkit, flags...)}
	b.Timeout = module.DefaultTimeout
	b.job = b.NewJob(t, runs)
	must.OK(t, b.job.Select(t.Context(), b.Host, fuzzing.Choice{Kernels: b.Request, Specs: specs, Backend: b.Backend}))
	t.Cleanup(func() { must.OK(t, b.job.Launchers.Close()) })
	return b
}

type outcome struct {
	campaign.Summary
	fuzzing.Result
	headlines string // a line for each finding and warning
	reports   string // of them all
}

func (b built) fuzz(t testing.TB, jobs int) (o outcome) {
	t.Helper()
	o.Summary, o.Result = b.Run(t, b.job, jobs)
	for i, f := range slices.Concat(o.Findings, o.Warnings) {
		if i >= len(o.Findings) {
			o.headlines += "warning "
		}
		o.headlines += f.String() + "\n"
		o.reports += kerneltest.ReadText(t, f.Path, "report.txt")
	}
	return o
}

// wantSilence checks that nothing was reported, and that this means something.
func (o outcome) wantSilence(t *testing.T) {
	t.Helper()
	if o.headlines != "" {
		t.Errorf("correct code gives\n%s%s", o.headlines, o.reports)
	}
	if len(o.Launchers) == 0 || len(o.Kernels) > 0 {
		t.Errorf("it fuzzes %d launchers and %d lone kernels: %v", len(o.Launchers), len(o.Kernels), o.Skipped)
	}
	for _, row := range o.Templates {
		if row.Passed == 0 || len(row.NeverReached) > 0 {
			t.Errorf("%d cases of %s pass, and never reach %v", row.Passed, row.Name, row.NeverReached)
		}
	}
}

func wantMatches(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("nothing matches %s in\n%s", pattern, text)
		}
	}
}

func TestEachExampleHasItsBugAndItsFixHasNone(t *testing.T) {
	t.Parallel()
	statedKind := regexp.MustCompile(`^// Bug: ([a-z-]+)\. `)
	paths := must.Get(filepath.Glob("../../../../examples/kernel/launchers/*.cu"))(t)
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			kind := statedKind.FindStringSubmatch(kerneltest.ReadText(t, path))[1]
			got := build(t, path).fuzz(t, 1)
			wantMatches(t, got.headlines, `\A`+kind+` at .*`+filepath.Base(path)+`:.*\n\z`)
			wantMatches(t, got.reports, `^The smallest call of \w+ found:$`)
			build(t, path, "-DFIXED").fuzz(t, 1).wantSilence(t)
		})
	}
}

func TestAMissingCheckIsOnlyAWarningThatShowsIt(t *testing.T) {
	t.Parallel()
	got := build(t, "testdata/unchecked.cu").fuzz(t, 1)
	if len(got.Findings) > 0 {
		t.Errorf("there are findings:\n%s", got.reports)
	}
	for launcher, advice := range map[string]string{
		"any_sizes":               `Add TORCH_CHECK\(y\.sizes\(\) == x\.sizes\(\)\)`,
		"any_offset":              `Add TORCH_CHECK\(uintptr_t\(x\.data_ptr\(\)\) % 16 == 0\)`,
		"any_type":                `Add TORCH_CHECK\(y\.scalar_type\(\) == x\.scalar_type\(\)\)`,
		"any_rank":                `Add TORCH_CHECK\(table\.dim\(\) > 1\)`,
		"any_indices":             `Say in a manifest what index holds`,
		"any_width":               `Check that width fits the tensors`,
		"any_row_width":           `Add TORCH_CHECK\(boxes\.dim\(\) == 2 && boxes\.size\(1\) == 4\)`,
		"any_row_width_in_a_copy": `Add TORCH_CHECK\(boxes\.dim\(\) == 2 && boxes\.size\(1\) == 4\)`,
		"any_offsets":             `It passes if offsets holds offsets from 0 to \d+`,
		"any_float_indices":       `Say in a manifest what keys holds`,
		"any_weight":              `Add TORCH_CHECK\(weight\.numel\(\) == x\.size\(-1\)\)`,
		"any_gated_output":        `Add TORCH_CHECK\(y\.numel\(\) >= x\.numel\(\) / 2\)`,
		"any_device":              `Add TORCH_CHECK\(x\.is_cuda\(\)\)`,
		"any_accessor_sizes":      `Add TORCH_CHECK\(from\.size\(\d\) >= to\.size\(\d\)\)`,
		"maybe_empty":             `Add TORCH_CHECK\(x\.numel\(\) > 0\)`,
		"maybe_none":              `Check that the optional tensors are given that are needed if adds is true`,
	} {
		wantMatches(t, got.reports, `^In `+launcher+`:\n(  .*\n)*  `+advice)
	}
	build(t, "testdata/unchecked.cu", "-DFIXED").fuzz(t, 1).wantSilence(t)
}

func TestBugsOnPlainTensorsAreFindings(t *testing.T) {
	t.Parallel()
	got := build(t, "testdata/tensors.cu").fuzz(t, 1)
	wantMatches(t, got.headlines,
		`^invalid-launch at .*: fill_row does not run, .* is beyond the limit of 2147483647 x 65535 x 65535`,
		`^out-of-bounds at .*: add_bias<double>: .* dynamic shared memory`,
		`^data-race at .*: total_kernel: `,
		`^warning uninitialized-read at .*`)
	if len(got.Findings) != 3 || len(got.Warnings) != 1 {
		t.Errorf("there is more:\n%s", got.reports)
	}
	wantMatches(t, got.reports, `^  testdata/tensors.cu:\d+ in biased$`)
	again := build(t, "testdata/tensors.cu").fuzz(t, 3)
	if again.headlines != got.headlines || again.Coverage != got.Coverage {
		t.Errorf("three jobs find %d features, not %d, and\n%s", again.Coverage, got.Coverage, again.headlines)
	}
	build(t, "testdata/tensors.cu", "-DFIXED").fuzz(t, 1).wantSilence(t)
}

func TestItLearnsToPassStrictChecks(t *testing.T) {
	t.Parallel()
	strict := build(t, "testdata/strict.cu")
	strict.job.Runs = 20000 // most seeds take from 3,000 to 10,000
	strict.fuzz(t, 1).wantSilence(t)
}

func TestPlainLaunchers(t *testing.T) {
	t.Parallel()
	got := build(t, "testdata/plain.cu").fuzz(t, 1)
	wantMatches(t, got.headlines,
		`^non-finite at .*: logarithm: data\[\d+\] is`,
		`^use-after-free at .*: copy_kernel: `,
		`^data-race at .*: .* in stream \d+ .* does not wait for`,
		`^host-crash at `,
		`^out-of-bounds at .*: fill_kernel<short>: `,
		`^warning leak at `)
	if len(got.Findings) != 5 || len(got.Warnings) != 1 {
		t.Errorf("there is more:\n%s", got.reports)
	}
	build(t, "testdata/plain.cu", "-DFIXED").fuzz(t, 1).wantSilence(t)
}

func TestAPlainLaunchersStrideIsNoBug(t *testing.T) {
	t.Parallel()
	got := build(t, "testdata/strides.cu").fuzz(t, 1)
	wantMatches(t, got.reports, `It does not fail if row_bytes is larger`)
	if len(got.Findings) > 0 {
		t.Errorf("there are findings:\n%s", got.reports)
	}
}

func TestLaunchesThatAreAlikeKeepTheirLines(t *testing.T) {
	t.Parallel()
	wantMatches(t, build(t, "testdata/alike.cu").fuzz(t, 1).headlines, `invalid-launch at testdata/alike.cu:(9|11): `)
}
