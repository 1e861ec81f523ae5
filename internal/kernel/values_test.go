package kernel

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
)

func TestInstructionsAreExact(t *testing.T) {
	t.Parallel()
	operations := slices.DeleteFunc(instructions(), func(o operation) bool { return o.isApproximate })
	operands := columns(t, operandBytes())
	for i, results := range runOnCPU(t, operations, builtIn, false) {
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
	t.Parallel()
	operations := expressions(t, "library.txt")
	got := runOnCPU(t, operations, builtIn, false)
	want := runOnCPU(t, operations, fromToolkit, true)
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
func runOnCPU(t *testing.T, operations []operation, with headers, onlyLibdevice bool) (results [][]uint64) {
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
	f := open(t, path, with)
	f.Sources[0].Arch = "sm_90"
	selection, err := f.choose(t.Context(), f.host, parseManifest(t, strings.Join(manifests, "---\n")))
	must.OK(t, err)
	for _, s := range selection.Subjects {
		if onlyLibdevice {
			s.File.unit.Library = s.File.unit.Libdevice
			s.File.hash += " without our library"
		}
		results = append(results, columns(t, f.output(t, s, operands))...)
	}
	if len(results) != len(operations) {
		t.Fatalf("got the results of %d operations, want %d", len(results), len(operations))
	}
	return results
}

// output builds a kernel of the form f(in, out), and runs it once.
func (f fixture) output(t *testing.T, s *Subject, in []byte) []byte {
	t.Helper()
	session := f.host.NewSession()
	defer session.Close()
	program, err := s.File.build(t.Context(), session, s.Kernel)
	must.OK(t, err)
	s.Program = program
	must.OK(t, s.Refused())
	must.OK(t, s.bind(t.Context(), session))
	rig, err := s.setup(f.device).open(session, false)
	must.OK(t, err)
	defer rig.rest(t.Context())
	judge := rig.judge(IterationLimit(DefaultTimeout))
	input := s.Canonical.Clone()
	input.Contents[judge.Buffers[0].Index] = testcase.Content{Data: in}
	report, outputs, err := judge.Inspect(t.Context(), input, 0)
	must.OK(t, err)
	if report.Fault.Kind != device.NoFault {
		t.Fatalf("%s fails: %+v at %v", s.Kernel.Name, report.Fault, s.Kernel.Site(report.Fault.Actor.Site).Frames)
	}
	return slices.Clone(outputs[judge.Buffers[1]].Content)
}
