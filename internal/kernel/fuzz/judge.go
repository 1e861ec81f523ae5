package fuzz

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/worker"
)

// screening is how much less patient the fuzzer is than the verdict on a hang.
const screening = 32

var undecidedReasons = map[device.FaultKind]string{
	device.TooMuchWork:        "the case takes too long; bound its sizes, or raise --timeout",
	device.TooMuchStack:       "the kernel recurses too deeply, or has too many local arrays",
	device.TooMuchMemory:      "the case needs more memory than the GPU can spare",
	device.WaitsForUnrunBlock: "a block waits for others, and the grid is too large to run them all at once",
}

// A Oracle runs single cases with every check.
type Oracle struct {
	Subject
	reference *Subject
	patience  uint64
	mutator   *testcase.Mutator
	launch    device.Launch
	spent     uint64 // work
}

// NewOracle returns a judge of the subject. reference may be nil.
func NewOracle(subject Subject, reference *Subject, patience, seed uint64) *Oracle {
	return &Oracle{Subject: subject, reference: reference, patience: patience, mutator: testcase.New(subject.Contract, seed)}
}

// A Verdict is what came of one case.
type Verdict struct {
	Fault device.Fault `json:"fault"`
	// Note completes the fault: the two outputs of a mismatch, or how a worker failed.
	Note    string `json:"note,omitempty"`
	Printed string `json:"printed,omitempty"`
	// OnGPU is set if the case passes on the CPU.
	OnGPU bool `json:"on_gpu,omitempty"`
	// Guesses names what no manifest states and the failure may come from. The kernel is then at
	// fault only if its callers can do as irsift did.
	Guesses []string `json:"guesses,omitempty"`

	features   []uint32
	operands   [][2]uint64 // of each comparison
	unwritten  []string
	uncompared []string
	compared   Comparison
	unrivalled bool // the reference could not run the case
	rounding   bool // the mismatch is between floats, with no tolerance stated
}

func worstOf(report *device.Report) device.Fault {
	if report.Fault.Kind == device.NoFault {
		return report.Warning
	}
	return report.Fault
}

// Key is equal for the faults that have one cause.
func Key(contract *manifest.Contract, fault device.Fault) string {
	place := func(site uint32) string {
		frame := contract.Kernel.Site(site).Frames[0]
		return fmt.Sprintf("%s:%d", filepath.Base(frame.File), frame.Line)
	}
	places := []string{place(fault.Actor.Site)}
	switch fault.Kind {
	case device.DataRace, device.SameValueRace, device.BarrierDivergence:
		places = append(places, place(fault.Other.Site))
		slices.Sort(places) // which side comes first is up to the schedule
	case device.IntegerOverflow:
		places[0] = place(fault.Cause)
	case device.OutputMismatch:
		places = append(places, contract.Kernel.Name)
	}
	return fmt.Sprint(fault.Kind, places)
}

// scope narrows a fault's key to the buffer that it is in, if the manifest describes that. A warning
// silences only its own scope, since the same line may well fail for good in another buffer.
func (j *Oracle) scope(fault device.Fault) string {
	name := "assumed"
	for _, b := range j.Buffers {
		if b.Object != 0 && b.Object == int(fault.Object) && !b.Assumed {
			name = b.Name
		}
	}
	return Key(j.Contract, fault) + " in " + name
}

func isHang(key string) bool { return strings.HasPrefix(key, fmt.Sprint(device.Hang, " ")) }

// run runs one case on a subject. Its error is a *worker.Failure if the worker died.
func (j *Oracle) run(ctx context.Context, on *Subject, t trial, patience uint64) (*device.Report, error) {
	const roundTrip, restart = 4096, 1 << 22 // in work
	var batch device.Batch
	batch.Begin(on.Kernel, device.Thorough|device.Inspect, patience, nil)
	t.Launch(on.Contract, t.schedule, &j.launch)
	batch.Add(&j.launch)
	err := device.Run(ctx, on.Device, &batch)
	j.spent += batch.Work + t.Cost(on.Contract) + roundTrip
	if err != nil {
		j.spent += restart
		return nil, err
	}
	if len(batch.Reports) == 0 {
		return nil, errors.New("a device did not report on the case that it was asked about")
	}
	return &batch.Reports[0], nil
}

// Inspect runs a case, and returns the report with each of its buffers' outputs.
func (j *Oracle) Inspect(ctx context.Context, c *testcase.Case, schedule uint32) (*device.Report, map[*manifest.Buffer]device.Output, error) {
	report, err := j.run(ctx, &j.Subject, trial{c, schedule}, j.patience/screening)
	if err != nil {
		return nil, nil, err
	}
	return report, outputsOf(j.Contract, c, report), nil
}

func outputsOf(contract *manifest.Contract, c *testcase.Case, report *device.Report) map[*manifest.Buffer]device.Output {
	outputs := map[*manifest.Buffer]device.Output{}
	for _, b := range contract.Buffers {
		if b.Object != 0 && c.Owns(b) {
			outputs[b] = report.Outputs[len(outputs)] // buffers come first in a launch
		}
	}
	return outputs
}

func (j *Oracle) verdict(ctx context.Context, t trial, patience uint64) (Verdict, error) {
	v, err := j.check(ctx, t, patience)
	if failure := worker.AsFailure(err); failure != nil {
		return failed(failure), nil
	}
	return v, err
}

func failed(failure *worker.Failure) Verdict {
	return Verdict{Fault: device.Fault{Kind: device.WorkerFailure}, Note: failure.Error()}
}

func (j *Oracle) check(ctx context.Context, t trial, patience uint64) (Verdict, error) {
	report, err := j.run(ctx, &j.Subject, t, patience)
	if err != nil {
		return Verdict{}, err
	}
	v := Verdict{Fault: worstOf(report), Printed: report.Printed, features: report.Features}
	v.operands = report.Comparisons
	if report.Fault.Kind != device.NoFault {
		return v, nil
	}
	outputs := outputsOf(j.Contract, t.Case, report)
	if !report.Sampled {
		for _, b := range j.Buffers {
			if out := outputs[b]; b.Out && !b.Assumed && b.Padding == 0 && int64(out.WrittenBytes()) < int64(len(out.Content))-t.Values[b.Offset] {
				v.unwritten = append(v.unwritten, b.Name)
			}
		}
		err = j.compare(ctx, t, outputs, patience, &v)
	}
	if err == nil && j.GPU != nil && v.Fault.Kind != device.OutputMismatch {
		err = j.checkOnGPU(ctx, t, outputs, patience, &v)
	}
	return v, err
}

// Replay judges a stored case as patiently as a finding is judged.
func (j *Oracle) Replay(ctx context.Context, file []byte, schedule uint32) (Verdict, *testcase.Case, error) {
	c, err := j.mutator.Decode(file)
	if err != nil {
		return Verdict{}, nil, errs.Inputf("the stored case cannot be run: %w", err)
	}
	v, err := j.verdict(ctx, trial{c, schedule}, j.patience)
	if reason := undecidedReasons[v.Fault.Kind]; reason != "" {
		err = errs.Undecided("the stored case cannot be judged: " + reason)
	}
	if err == nil && v.Fault.Kind != device.NoFault { // which may be another since the source changed
		_, _, err = j.doubt(ctx, trial{c, schedule}, &v)
	}
	return v, c, err
}
