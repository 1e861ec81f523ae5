package values

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestInstructionsAreExact(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	operations := slices.DeleteFunc(instructions(), func(o operation) bool { return o.isApproximate })
	operands := columns(t, operandBytes())
	for i, results := range runOnCPU(t, operations, kerneltest.BuiltIn, false) {
		r := operations[i].reference
		var sources [][]uint64
		for column, source := range r.sources {
			sources = append(sources, operands[4*slices.Index(operandTypes, operandTypeOf(source))+column])
		}
		for row, result := range results {
			var in [4]uint64
			for column, source := range sources {
				in[column] = source[row]
			}
			isUnspecified := (r.name == "div" || r.name == "rem") && !isFloat(r.from) && in[1] == 0
			if !isUnspecified && !r.accepts(result, in) {
				t.Errorf("%s of %#x gives %#x", operations[i].name, in[:len(sources)], result)
				break
			}
		}
	}
}

func TestBuiltInFunctionsAgreeWithTheToolkits(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	operations := expressions(t, "library.txt")
	got := runOnCPU(t, operations, kerneltest.BuiltIn, false)
	want := runOnCPU(t, operations, kerneltest.FromToolkit, true)
	for i, o := range operations {
		if differences := o.differences(got[i], want[i]); differences != "" {
			t.Errorf("%s differs:%s", o.name, differences)
		}
	}
}

// comparable returns as much of a result as must agree.
func (o operation) comparable(row int, result uint64) uint64 {
	if !o.isApproximate && o.result.name != "F64" {
		return result
	}
	x := o.result.value(result)
	switch {
	case o.isApproximate && !isTame(row):
		return 0
	case math.IsNaN(x):
		return math.MaxUint64
	case o.isApproximate: // the first four bits of the fraction
		return (math.Float64bits(x) + 1<<47) >> 48
	default:
		return result
	}
}

// differences shows the first few rows on which results disagree, if any do.
func (o operation) differences(got, want []uint64) (text string) {
	for row := range want {
		if o.comparable(row, got[row]) != o.comparable(row, want[row]) && strings.Count(text, "\n") < 3 {
			text += fmt.Sprintf("\nrow %d: got %#x, want %#x", row, got[row], want[row])
		}
	}
	return text
}

// columns splits what the kernels wrote into the results of each operation.
func columns(t *testing.T, data []byte) [][]uint64 {
	t.Helper()
	words := make([]uint64, len(data)/8)
	_, err := binary.Decode(data, binary.LittleEndian, words)
	must.OK(t, err)
	return slices.Collect(slices.Chunk(words, operandRows))
}

// runOnCPU returns the results of each operation. With onlyLibdevice, NVIDIA's maths takes the place of ours.
func runOnCPU(t *testing.T, operations []operation, with kerneltest.Headers, onlyLibdevice bool) [][]uint64 {
	t.Helper()
	path := filepath.Join(t.TempDir(), "values.cu")
	operands := operandBytes()
	must.OK(t, os.WriteFile(path, []byte(valuesProgram(t, operations, with)), 0o666))
	var manifests []string
	for group := range slices.Chunk(operations, operationsPerKernel) {
		manifests = append(manifests, fmt.Sprintf(
			"kernel: values%d\nargs: {in: {length: %d}, out: {length: %d, role: out}}\nblock: %d\ngrid: %d\n",
			len(manifests), len(operands)/8, len(group)*operandRows, valuesBlock, operandRows/valuesBlock))
	}
	f := kerneltest.Open(t, path, with)
	f.Sources[0].Arch = "sm_90"
	f.OnlyLibdevice = onlyLibdevice
	var results [][]uint64
	for _, entry := range f.Entries(t, kerneltest.ParseManifest(t, strings.Join(manifests, "---\n"))) {
		results = append(results, columns(t, output(t, f, entry, operands))...)
	}
	if len(results) != len(operations) {
		t.Fatalf("got the results of %d operations, want %d", len(results), len(operations))
	}
	return results
}

// output runs a kernel of the form f(in, out) once.
func output(t *testing.T, f kerneltest.Fixture, entry *prepare.Entry, in []byte) []byte {
	t.Helper()
	oracle, stop := f.Oracle(t, entry)
	defer stop()
	input := entry.Canonical.Clone()
	input.Contents[oracle.Buffers[0].Index] = testcase.Content{Data: in}
	report, outputs, err := oracle.Inspect(t.Context(), input, 0)
	must.OK(t, err)
	if report.Fault.Kind != device.NoFault {
		site := entry.Kernel.Site(report.Fault.Actor.Site)
		t.Fatalf("%s fails: %+v at %v", entry.Kernel.Name, report.Fault, site.Frames)
	}
	return slices.Clone(outputs[oracle.Buffers[1]].Content)
}

func TestValuesAreTheManuals(t *testing.T) {
	t.Parallel()
	f := kerneltest.Open(t, "testdata/manual.cu", kerneltest.FromToolkit)
	f.Sources[0].Arch = "sm_90"
	specs := kerneltest.ParseManifest(t, "args: {global: {length: 1, role: out}, z: 0}"+kerneltest.OneThread)
	f.Fuzz(t, f.Entries(t, specs)[0], 4).WantSilence(t)
}
