package outputs

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// A computation is a kernel of the form f(in, out), and what it must make of one input.
// Every number that these kernels use fits a float64 exactly.
type computation struct {
	kernel    string
	block     string // as in a manifest; by default a thread for each input
	grid      string
	shared    int
	in, want  []float64
	tolerance float64
	printed   string
}

func TestOutputs(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	basics := slices.Concat(blockComputations(), warpComputations(), scalarComputations())
	for _, test := range []struct {
		file         string
		with         kerneltest.Headers
		computations []computation
	}{
		{"basics.cu", kerneltest.BuiltIn, basics},
		{"basics.cu", kerneltest.FromToolkit, basics},
		{"toolkit.cu", kerneltest.FromToolkit, slices.Concat(floatComputations(), libraryComputations())},
	} {
		t.Run(test.file+" with "+string(test.with), func(t *testing.T) {
			t.Parallel()
			var manifests []string
			for _, c := range test.computations {
				manifests = append(manifests, c.manifest())
			}
			f := kerneltest.Open(t, "testdata/"+test.file, test.with)
			entries := f.Entries(t, kerneltest.ParseManifest(t, strings.Join(manifests, "---\n")))
			for _, c := range test.computations {
				i := slices.IndexFunc(entries, func(e *prepare.Entry) bool { return e.Kernel.Matches(c.kernel) })
				t.Run(c.kernel, func(t *testing.T) { c.check(t, f, entries[i]) })
			}
		})
	}
}

func TestOutputsOnTheGPU(t *testing.T) {
	gpu := kerneltest.InstallGPU(t)
	// The harness has no part in the arithmetic of one thread.
	for _, c := range slices.Concat(blockComputations(), warpComputations()) {
		t.Run(c.kernel, func(t *testing.T) {
			t.Parallel()
			f := kerneltest.Open(t, "testdata/basics.cu", kerneltest.BuiltIn)
			f, entries := f.Emulate(t, gpu, kerneltest.ParseManifest(t, c.manifest()), cudatest.Quirks{})
			for _, engine := range []string{"async", "sync"} {
				f.Engine = engine
				c.check(t, f, kerneltest.WithoutCPU(entries[0]))
			}
		})
	}
}

func (c computation) manifest() string {
	const format = `kernel: %s
args: {in: {length: %d}, out: {length: %d, value: 0, role: inout}}
block: %s
grid: %s
shared_bytes: %d
`
	block := cmp.Or(c.block, fmt.Sprint(len(c.in)))
	return fmt.Sprintf(format, c.kernel, len(c.in), len(c.want), block, cmp.Or(c.grid, "1"), c.shared)
}

func (c computation) check(t *testing.T, f kerneltest.Fixture, entry *prepare.Entry) {
	t.Helper()
	oracle, stop := f.Oracle(t, entry)
	defer stop()
	in := oracle.Buffers[0]
	out := oracle.Buffers[1]
	input := entry.Canonical.Clone()
	input.Contents[in.Index] = testcase.Content{Data: encode(in.Elem, c.in)}
	for schedule := range uint32(8) { // the order of threads and blocks must not matter
		report, outputs, err := oracle.Inspect(t.Context(), input, schedule)
		must.OK(t, err)
		if report.Fault.Kind != device.NoFault {
			verdict := fuzz.Verdict{Fault: report.Fault}
			failure := explain.NewFailure(entry.Contract, verdict, input)
			t.Fatalf("schedule %d: %s at %v: %s", schedule, failure.Kind(), failure.Blame(), failure.Title())
		}
		if report.Printed != c.printed {
			t.Fatalf("printed %q, want %q", report.Printed, c.printed)
		}
		for i, got := range decode(out.Elem, outputs[out].Content, len(c.want)) {
			if want := c.want[i]; got != want && !(math.Abs(got-want) <= c.tolerance*max(1, math.Abs(want))) {
				t.Fatalf("schedule %d: out[%d] is %v, want %v", schedule, i, got, want)
			}
		}
	}
}

func encode(element *abi.Type, values []float64) []byte {
	data := make([]byte, len(values)*element.Size)
	for i, value := range values {
		raw := int64(value)
		if element.IsFloat() {
			raw = element.Bits(value)
		}
		element.Store(data[i*element.Size:], raw)
	}
	return data
}

func decode(element *abi.Type, data []byte, n int) []float64 {
	return each(n, func(i int) float64 {
		raw := element.Load(data[i*element.Size:])
		if element.IsFloat() {
			return element.Real(raw)
		}
		return float64(raw)
	})
}
