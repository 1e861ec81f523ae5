package fuzz

// This file is differential testing. It compares a case's outputs with those of the reference kernel, and under
// same_output with its own in another schedule and with other block sizes.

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

func (o *Oracle) comparesOutputs() bool { return o.Spec.SameOutput || o.Reference != nil }

// A variant is another run of a case, which must give the same outputs.
type variant struct {
	input
	on          *Subject
	description string
}

// variants returns those of a case. That on the reference comes first, if the reference can take the case.
func (o *Oracle) variants(in input) (variants []variant) {
	add := func(other input, on *Subject, description string) {
		variants = append(variants, variant{input: other, on: on, description: description})
	}
	if o.Reference != nil {
		if c := testcase.New(o.Reference.Contract, 0).WithArgumentsOf(o.Contract, in.Case); c != nil {
			add(in.with(c), o.Reference, "with the reference "+o.Reference.Kernel.Name)
		}
	}
	if !o.Spec.SameOutput {
		return variants
	}
	const orderBits = 7 // of a schedule: they choose the order of threads and blocks
	add(input{Case: in.Case, schedule: in.schedule ^ orderBits}, &o.Subject, "with another order of the threads")
	const most = 4
	shapes := len(o.Vars[o.Block[0]].Domains)
	for step := range min(shapes, most) {
		c := o.mutator.With(in.Case, func(values []int64) {
			values[o.Shape] = (values[o.Shape] + int64(step)) % int64(shapes)
			if step == 0 {
				values[o.Block[0]] += device.WarpSize // for a range of sizes
			}
		})
		if c != nil && c.Dims(o.Block) != in.Dims(o.Block) && o.sameArguments(in.Case, c) {
			add(in.with(c), &o.Subject, o.describeBlock(c))
		}
	}
	return variants
}

func (o *Oracle) describeBlock(c *testcase.Case) string {
	return "with a block of " + c.Dims(o.Block).String()
}

func (o *Oracle) sameArguments(a, b *testcase.Case) bool {
	return !slices.ContainsFunc(slices.Concat(o.Fills, o.Slots), func(s manifest.Slot) bool {
		if s.Buffer == nil {
			return a.Values[s.Var] != b.Values[s.Var]
		}
		return !bytes.Equal(a.Contents[s.Buffer.Index].Data, b.Contents[s.Buffer.Index].Data)
	})
}

// compareOutputs runs the case's variants, and gives the verdict the first output that differs.
func (o *Oracle) compareOutputs(ctx context.Context, in input, outputs Outputs, limit uint64, v *Verdict) error {
	if !o.comparesOutputs() {
		return nil
	}
	variants := o.variants(in)
	if o.Reference != nil && (len(variants) == 0 || variants[0].on != o.Reference) {
		v.referenceFailed = true // its launch cannot take these arguments
	}
	for _, b := range o.Buffers {
		if out := outputs[b]; out.Changed && len(out.Content) == 0 {
			v.uncompared = append(v.uncompared, b.Name)
		}
	}
	ours := runOutputs{contract: o.Contract, outputs: outputs, description: o.describeBlock(in.Case)}
	for _, other := range variants {
		report, err := o.run(ctx, other.on, other.input, limit)
		if err != nil {
			return err
		}
		if report.Fault.Kind != device.NoFault || report.Sampled {
			v.referenceFailed = v.referenceFailed || other.on == o.Reference
			continue // the subject's own faults are found when the fuzzer tries that launch
		}
		theirs := runOutputs{
			Case:        other.Case,
			contract:    other.on.Contract,
			outputs:     outputsOf(other.on.Contract, other.Case, report),
			description: other.description,
		}
		if m := findMismatch(in.Case, ours, theirs); m != nil {
			v.setMismatch(m)
			return nil
		}
	}
	return nil
}

// runOutputs are one side of a comparison.
type runOutputs struct {
	*testcase.Case // if it is not that of the other side
	contract       *manifest.Contract
	outputs        Outputs
	description    string // such as "on the GPU"
}

func (r runOutputs) format(t *abi.Type, bits int64) string {
	if t.Kind == abi.Pointer {
		return r.PointerName(r.contract, uint64(bits))
	}
	return t.Format(bits)
}

// A mismatch is an output that differs between two runs.
type mismatch struct {
	fault         device.Fault
	note          string
	mayBeRounding bool
}

func (v *Verdict) setMismatch(m *mismatch) {
	v.Fault = m.fault
	v.Note = m.note
	v.mayBeRounding = m.mayBeRounding
}

// findMismatch returns the first output that differs between two runs of our case, or nil.
func findMismatch(c *testcase.Case, ours, theirs runOutputs) *mismatch {
	ours.Case = c
	theirs.Case = cmp.Or(theirs.Case, c)
	for _, b := range ours.contract.Buffers {
		counterpart := theirs.contract.Counterpart(b)
		our, their := ours.outputs[b], theirs.outputs[counterpart]
		if counterpart == nil || len(our.Content) != len(their.Content) {
			continue // such as one result for each block
		}
		start := int(c.Values[b.Offset])
		at, part := firstDifference(b, start, our, their, func(t *abi.Type, x, y int64) bool {
			if t.Kind == abi.Pointer { // each kernel numbers its objects in its own way
				return ours.format(t, x) == theirs.format(t, y)
			}
			return Agree(t, x, y, b.Tolerance)
		})
		if part == nil {
			continue
		}
		element, object := c.ElementName(ours.contract, b, int64((at-start)/b.Elem.Size))
		element = manifest.MemberPath(element, part.Name)
		show := func(run runOutputs, out device.Output) string {
			return run.format(part.Type, part.Type.Load(out.Content[at:])) + " " + run.description
		}
		return &mismatch{
			fault:         device.Fault{Kind: device.OutputMismatch, Object: object, Offset: int64(at)},
			note:          fmt.Sprintf("%s is %s, but %s", element, show(ours, our), show(theirs, their)),
			mayBeRounding: part.Type.IsFloat() && b.Tolerance == nil,
		}
	}
	return nil
}

// firstDifference returns the offset of the first number that differs, and its part of an element, which may be nil.
func firstDifference(
	b *manifest.Buffer, start int, ours, theirs device.Output, same func(t *abi.Type, x, y int64) bool,
) (int, *manifest.Part) {
	if ours.WrittenBytes()+theirs.WrittenBytes() == 0 {
		return 0, nil
	}
	// What only one run wrote is comparable only if it had a value before.
	bothMustWrite := b.Out || len(ours.Content) > manifest.MaxDense
	for element := start; element+b.Elem.Size <= len(ours.Content); element += b.Elem.Size {
		for i := range b.Parts {
			at := element + b.Parts[i].Offset
			t := b.Parts[i].Type
			written := countWritten(ours, at, t.Size) + countWritten(theirs, at, t.Size)
			if written == 0 || bothMustWrite && written < 2*t.Size {
				continue
			}
			if !same(t, t.Load(ours.Content[at:]), t.Load(theirs.Content[at:])) {
				return at, &b.Parts[i]
			}
		}
	}
	return 0, nil
}

func countWritten(out device.Output, at, size int) int {
	return bytes.Count(out.Written[at:at+size], []byte{1})
}

// defaultTolerances, by the size of a float, allow for a sum taken in another order.
var defaultTolerances = map[int]*manifest.Tolerance{
	2: {Absolute: 2e-2, Relative: 2e-2},
	4: {Absolute: 1e-4, Relative: 1e-4},
	8: {Absolute: 1e-9, Relative: 1e-9},
}

// Agree reports whether two outputs are near enough. With no tolerance, that of their type applies.
func Agree(t *abi.Type, a, b int64, tolerance *manifest.Tolerance) bool {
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

// checkOnWholeNumbers checks the case with small whole numbers for its floats.
func (o *Oracle) checkOnWholeNumbers(ctx context.Context, in input) (Verdict, error) {
	for _, b := range o.mutator.MutableBuffers() {
		in.Case = o.mutator.Rewrite(in.Case, b, SmallWholeNumber)
	}
	return o.check(ctx, in, o.fuzzingLimit())
}

// SmallWholeNumber is a testcase.NumberFunc for floats whose sums are exact in any order.
func SmallWholeNumber(t *abi.Type, _ int, old int64) int64 {
	if !t.IsFloat() {
		return old
	}
	value := t.Real(old)
	if math.IsNaN(value) {
		return 0
	}
	magnitude := math.Ceil(min(4, math.Abs(value)))
	return t.Bits(math.Copysign(magnitude, value))
}
