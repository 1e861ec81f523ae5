package launcher

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// This file compares a call's outputs with those of the reference, and checks that they are finite.

// A wrongOutput is the first element that is at fault.
type wrongOutput struct {
	kind, note string
	// mayBeRounding is set for floats that differ, if no tolerance is stated.
	mayBeRounding bool
}

// An output is an argument's memory after a call, or a tensor that was returned.
type output struct {
	name    string
	buffer  *manifest.Buffer // nil for the second
	element *abi.Type
	start   int // of its first element
	sizes   []int64
	content []byte
}

func (c *caller) checksOutputs() bool {
	return c.Reference != nil || slices.ContainsFunc(c.Buffers, func(b *manifest.Buffer) bool { return b.Finite })
}

func (c *caller) outputsOf(tc *testcase.Case, outcome host.Outcome) (outputs []output) {
	objects := tc.Objects(c.Contract)
	for i, object := range objects[:min(len(objects), len(outcome.Objects))] {
		b := c.BufferOf(object.ID)
		out := output{name: tc.ObjectName(c.Contract, object.ID), buffer: b, element: elementType(tc, b)}
		out.start = int(tc.Values[b.Offset]) * out.element.Size / b.Elem.Size
		out.content = outcome.Objects[i].Content
		outputs = append(outputs, out)
	}
	for i, result := range outcome.Results {
		out := output{name: "result", element: manifest.DTypeOf(int64(result.Type)).Type}
		if len(outcome.Results) > 1 {
			out.name = fmt.Sprintf("result[%d]", i)
		}
		out.sizes = result.Sizes
		out.content = result.Content
		outputs = append(outputs, out)
	}
	return outputs
}

// findElement returns the first number of two outputs of one size that isWrong accepts, or "" for its name.
func findElement(ours, theirs output, isWrong func(t *abi.Type, x, y int64) bool) (name, x, y string, t *abi.Type) {
	parts := ours.element.Numbers()
	size := ours.element.Size
	for at := ours.start; at+size <= min(len(ours.content), len(theirs.content)); at += size {
		for _, part := range parts {
			t := part.Type
			our, their := t.Load(ours.content[at+part.Offset:]), t.Load(theirs.content[at+part.Offset:])
			if our != their && t.Kind != abi.Pointer && isWrong(t, our, their) {
				name = manifest.MemberPath(fmt.Sprintf("%s[%d]", ours.name, (at-ours.start)/size), part.Name)
				return name, formatOutput(t, our), formatOutput(t, their), t
			}
		}
	}
	return "", "", "", nil
}

func isUnwritten(t *abi.Type, bits int64) bool {
	return bits == t.Load(bytes.Repeat([]byte{host.UnwrittenByte}, 8))
}

func formatOutput(t *abi.Type, bits int64) string {
	if t.Size > 1 && isUnwritten(t, bits) {
		return "not written"
	}
	return t.Format(bits)
}

// checkOutputs gives the verdict a failure for the first that is wrong.
func (c *caller) checkOutputs(ctx context.Context, in Input, v *verdict) error {
	calls := []host.Call{c.encode(in, host.TellAll|host.TellOutputs|host.SkipKernels)}
	if c.Reference != nil {
		calls = append(calls, c.encodeFor(c.Reference, in, host.TellAll|host.TellOutputs))
	}
	others, err := c.run(ctx, calls...)
	if err != nil {
		return err
	}
	ours := c.outputsOf(in.Case, v.Outcome)
	wrong := findNonFinite(ours, c.outputsOf(in.Case, others[0]))
	switch {
	case wrong != nil || c.Reference == nil:
	case others[1].Ending == host.CallLacksKernel:
		v.Ending = host.CallLacksKernel
		v.Lacked = others[1].Lacked
	case others[1].Ending != host.CallFinished:
		v.undecided = referenceFailsReason
	default:
		wrong = c.findMismatch(ours, c.outputsOf(in.Case, others[1]))
	}
	if wrong != nil {
		v.failures = append(v.failures, Failure{Key: wrong.kind + " " + c.Function.Symbol, output: wrong})
	}
	return nil
}

// findNonFinite takes the outputs, and what they held before any kernel ran.
func findNonFinite(after, before []output) *wrongOutput {
	isNonFinite := func(t *abi.Type, x, _ int64) bool {
		return t.IsFloat() && (math.IsNaN(t.Real(x)) || math.IsInf(t.Real(x), 0))
	}
	for i, out := range after[:min(len(after), len(before))] {
		if out.buffer == nil || !out.buffer.Finite {
			continue
		}
		if name, value, _, _ := findElement(out, before[i], isNonFinite); name != "" {
			return &wrongOutput{kind: "non-finite", note: name + " is " + value}
		}
	}
	return nil
}

func (c *caller) findMismatch(ours, theirs []output) *wrongOutput {
	mismatch := func(what, our, their string) *wrongOutput {
		note := fmt.Sprintf("%s is %s, but %s with the reference %s", what, our, their, c.Reference.Name)
		return &wrongOutput{kind: "output-mismatch", note: note}
	}
	if len(ours) != len(theirs) && len(theirs) > 0 && theirs[len(theirs)-1].buffer == nil {
		return mismatch("the number of outputs", fmt.Sprint(len(ours)), fmt.Sprint(len(theirs)))
	}
	for i, our := range ours[:min(len(ours), len(theirs))] {
		their := theirs[i]
		if our.element != their.element || !slices.Equal(our.sizes, their.sizes) {
			return mismatch(our.name, fmt.Sprint(our.element.Name, our.sizes),
				fmt.Sprint(their.element.Name, their.sizes))
		}
		tolerance := c.Spec.Tolerance
		if our.buffer != nil {
			tolerance = our.buffer.Tolerance
		}
		differs := func(t *abi.Type, x, y int64) bool { return !fuzz.Agree(t, x, y, tolerance) && !isUnwritten(t, y) }
		if name, x, y, t := findElement(our, their, differs); name != "" {
			wrong := mismatch(name, x, y)
			wrong.mayBeRounding = t.IsFloat() && tolerance == nil
			return wrong
		}
	}
	return nil
}
