package fuzz

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

func (j *Oracle) compares() bool { return j.Spec.SameOutput || j.reference != nil }

// A rival is another run that must give the same outputs.
type rival struct {
	trial
	on   *Subject
	name string
}

func (j *Oracle) rivals(t trial) (rivals []rival) {
	if j.reference != nil {
		if c := testcase.New(j.reference.Contract, 0).Adopt(j.Contract, t.Case); c != nil {
			rivals = append(rivals, rival{trial{c, t.schedule}, j.reference, "with the reference " + j.reference.Kernel.Name})
		}
	}
	if !j.Spec.SameOutput {
		return rivals
	}
	rivals = append(rivals, rival{trial{t.Case, t.schedule ^ 7}, &j.Subject, "with another order of the threads"})
	const most = 4
	shapes := len(j.Vars[j.Block[0]].Domains)
	for step := range min(shapes, most) {
		c := j.mutator.With(t.Case, func(values []int64) {
			values[j.Shape] = (values[j.Shape] + int64(step)) % int64(shapes)
			if step == 0 {
				values[j.Block[0]] += 32 // for a range of sizes
			}
		})
		if c != nil && c.Dims(j.Block) != t.Dims(j.Block) && j.sameInputs(t.Case, c) {
			rivals = append(rivals, rival{trial{c, t.schedule}, &j.Subject, "with a block of " + c.Dims(j.Block).String()})
		}
	}
	return rivals
}

func (j *Oracle) sameInputs(a, b *testcase.Case) bool {
	return !slices.ContainsFunc(j.Slots, func(s manifest.Slot) bool {
		if s.Buffer == nil {
			return a.Values[s.Var] != b.Values[s.Var]
		}
		return !bytes.Equal(a.Contents[s.Buffer.Index].Data, b.Contents[s.Buffer.Index].Data)
	})
}

// compare runs the case's rivals, and gives the verdict the first output that differs.
func (j *Oracle) compare(ctx context.Context, t trial, outputs map[*manifest.Buffer]device.Output, patience uint64, v *Verdict) error {
	rivals := j.rivals(t)
	if j.reference != nil && (len(rivals) == 0 || rivals[0].on != j.reference) {
		v.unrivalled = true // its launch cannot take these arguments
	}
	for _, b := range j.Buffers {
		if out := outputs[b]; j.compares() && out.Changed && len(out.Content) == 0 {
			v.uncompared = append(v.uncompared, b.Name)
		}
	}
	for _, r := range rivals {
		report, err := j.run(ctx, r.on, r.trial, patience)
		if err != nil {
			return err
		}
		if report.Fault.Kind != device.NoFault || report.Sampled {
			v.unrivalled = v.unrivalled || r.on == j.reference
			continue // the subject's own faults are found when the fuzzer tries that launch
		}
		own := "with a block of " + t.Dims(j.Block).String()
		if mismatch := j.mismatch(t, outputs, r.on.Contract, outputsOf(r.on.Contract, r.Case, report), own, r.name); mismatch != nil {
			v.Fault = mismatch.Fault
			v.Note = mismatch.Note
			v.rounding = mismatch.rounding
			return nil
		}
	}
	return nil
}

// mismatch returns the first output that differs between two runs, or nil.
func (j *Oracle) mismatch(t trial, ours map[*manifest.Buffer]device.Output, rival *manifest.Contract, theirs map[*manifest.Buffer]device.Output, ourRun, theirRun string) *Verdict {
	for _, b := range j.Buffers {
		other := rival.Counterpart(b)
		if other == nil || len(theirs[other].Content) != len(ours[b].Content) {
			continue // such as one result for each block
		}
		at, part := firstDifference(b, int(t.Values[b.Offset]), ours[b], theirs[other])
		if part == nil {
			continue
		}
		element := fmt.Sprintf("%s[%d]", b.Name, (at-int(t.Values[b.Offset]))/b.Elem.Size)
		if part.Name != "" {
			element += "." + part.Name
		}
		show := func(out device.Output) string { return part.Type.Format(part.Type.Load(out.Content[at:])) }
		return &Verdict{
			Fault:    device.Fault{Kind: device.OutputMismatch, Object: uint32(b.Object), Offset: int64(at)},
			Note:     fmt.Sprintf("%s is %s %s, but %s %s", element, show(ours[b]), ourRun, show(theirs[other]), theirRun),
			rounding: part.Type.IsFloat() && b.Tolerance == nil,
		}
	}
	return nil
}

func firstDifference(b *manifest.Buffer, start int, ours, theirs device.Output) (at int, part *manifest.Part) {
	if ours.WrittenBytes()+theirs.WrittenBytes() == 0 {
		return 0, nil
	}
	for element := start; element+b.Elem.Size <= len(ours.Content); element += b.Elem.Size {
		for i := range b.Parts {
			at := element + b.Parts[i].Offset
			t := b.Parts[i].Type
			written := bytes.Count(ours.Written[at:at+t.Size], []byte{1}) + bytes.Count(theirs.Written[at:at+t.Size], []byte{1})
			// What only one run wrote is comparable only if it had a value before.
			if written == 0 || written < 2*t.Size && (b.Out || len(ours.Content) > manifest.MaxDense) {
				continue
			}
			if !agree(t, t.Load(ours.Content[at:]), t.Load(theirs.Content[at:]), b.Tolerance) {
				return at, &b.Parts[i]
			}
		}
	}
	return 0, nil
}

// defaultTolerances, by the size of a float, allow for a sum taken in another order.
var defaultTolerances = map[int]*manifest.Tolerance{2: {Absolute: 2e-2, Relative: 2e-2}, 4: {Absolute: 1e-4, Relative: 1e-4}, 8: {Absolute: 1e-9, Relative: 1e-9}}

func agree(t *abi.Type, a, b int64, tolerance *manifest.Tolerance) bool {
	if a == b || !t.IsFloat() {
		return a == b
	}
	x, y := t.Real(a), t.Real(b)
	if math.IsNaN(x) || math.IsNaN(y) || math.IsInf(x, 0) || math.IsInf(y, 0) {
		return math.IsNaN(x) && math.IsNaN(y)
	}
	tolerance = cmp.Or(tolerance, defaultTolerances[t.Size])
	return math.Abs(x-y) <= tolerance.Absolute+tolerance.Relative*max(math.Abs(x), math.Abs(y))
}
