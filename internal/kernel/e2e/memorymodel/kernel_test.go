package memorymodel

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/must"
)

// manifest is that of every kernel that testdata/scenario.cuh declares.
const manifest = `args:
  choices: {length: 3}
  data: {length: 512, value: 0, role: inout}
  flag: {length: 512, value: 0, role: inout}
  out: {length: 512, role: out}
block: 96
grid: 3
`

// verdicts has what a scenario may expect.
var verdicts = map[string]device.FaultKind{
	"silent":          device.NoFault,
	"race":            device.DataRace,
	"same_value_race": device.SameValueRace,
	"volatile_race":   device.VolatileRace,
	"quiet_race":      device.QuietVolatileRace,
	"unwritten":       device.UninitializedRead,
	"assertion":       device.Assertion,
	"hang":            device.Hang,
	"divergence":      device.BarrierDivergence,
	"deadlock":        device.BarrierDeadlock,
	"awaits_exited":   device.BarrierAwaitsExited,
	"warp_mask":       device.LaneNeverArrives,
}

// A marker is a line of a kernel that an argument can choose, such as SCENARIO(name, verdict).
type marker struct {
	line  int
	macro string
	words []string // its first two arguments, or its one
}

func markersOf(t *testing.T, path, macro string) (markers []marker) {
	t.Helper()
	pattern := regexp.MustCompile(`^\s*(` + macro + `)\((\w+(?:, \w+)?)\)`)
	for i, line := range strings.Split(kerneltest.ReadText(t, path), "\n") {
		if match := pattern.FindStringSubmatch(line); match != nil {
			markers = append(markers, marker{line: i + 1, macro: match[1], words: strings.Split(match[2], ", ")})
		}
	}
	if len(markers) == 0 {
		t.Fatalf("%s has no %s", path, macro)
	}
	return markers
}

// A builtKernel runs the scenarios of one file.
type builtKernel struct {
	entry  *prepare.Entry
	oracle *fuzz.Oracle
}

func build(t *testing.T, path string, with kerneltest.Headers, manifest string) builtKernel {
	t.Helper()
	f := kerneltest.Open(t, path, with)
	entry := f.Entry(t, manifest)
	oracle, stop := f.Oracle(t, entry)
	t.Cleanup(stop)
	return builtKernel{entry: entry, oracle: oracle}
}

// A result is what came of one run.
type result struct {
	explain.Failure
	work uint64
}

func (r result) String() string {
	if r.Fault.Kind == device.NoFault {
		return "silence"
	}
	return fmt.Sprintf("fault %d at %v: %s", r.Fault.Kind, r.Blame(), r.Title())
}

func (k builtKernel) run(t *testing.T, schedule uint32, choices ...int) result {
	t.Helper()
	var content []byte
	for _, choice := range choices {
		content = binary.LittleEndian.AppendUint32(content, uint32(choice))
	}
	c := k.entry.Canonical.Clone()
	c.Contents[k.oracle.Buffers[0].Index] = testcase.Content{Data: content}
	report, _, err := k.oracle.Inspect(t.Context(), c, schedule)
	must.OK(t, err)
	fault := report.Fault
	if fault.Kind == device.NoFault {
		fault = report.Warning
	}
	failure := explain.NewFailure(k.entry.Contract, fuzz.Verdict{Fault: fault}, c)
	return result{Failure: failure, work: report.Work}
}

// schedule returns one of a series that has every order of threads and blocks, with unrelated seeds.
func schedule(i int) uint32 { return uint32(i)*0x9e3779b1&^7 | uint32(i)&7 }
