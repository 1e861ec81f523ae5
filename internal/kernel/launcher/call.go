package launcher

import (
	"context"
	"encoding/binary"
	"slices"

	"github.com/irsift/irsift/internal/kernel/hostcode"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A caller makes the calls of one launcher. One goroutine uses it.
type caller struct {
	*Launcher
	driver  *Driver
	mutator *testcase.CallMutator
	launch  device.Launch // which only saves allocations
	work    uint64        // of all its calls, in loop iterations
	// lengths take the place of those that are unknown, while they are measured.
	lengths map[*manifest.Buffer]int64
}

func (l *Launcher) newCaller(driver *Driver, seed uint64) *caller {
	return &caller{Launcher: l, driver: driver, mutator: testcase.NewCallMutator(l.Contract, seed)}
}

const (
	// callWork is what a call costs besides its kernels.
	callWork = 1 << 11
	// mostFilled is how many bytes of a buffer get contents that nobody has asked for. The rest is zero.
	mostFilled = 1 << 16
	// mostMemory is that of a large GPU.
	mostMemory = 80 << 30
)

// run makes the calls, and counts their work.
func (c *caller) run(ctx context.Context, calls ...host.Call) ([]host.Outcome, error) {
	outcomes, err := c.driver.Run(ctx, calls...)
	for i, outcome := range outcomes {
		c.work += callWork + outcome.Work
		for _, object := range calls[i].Objects {
			c.work += uint64(object.Filled / 16)
		}
	}
	return outcomes, err
}

// isTooLarge reports whether no GPU could hold a call's arguments, or irsift could not fill them in good time.
func isTooLarge(call host.Call) bool {
	var size, filled int
	for _, object := range call.Objects {
		size += object.Size
		filled += object.Filled
	}
	overflows := func(tensor host.Argument) bool { // as the sizes of an empty one may
		product := 1.0
		for _, size := range tensor.Sizes {
			product *= float64(max(1, size))
		}
		return tensor.Passing >= host.AsTensor && product > mostMemory
	}
	return slices.ContainsFunc(call.Arguments, overflows) || size > mostMemory || filled > 1<<28
}

func (c *caller) isHuge(tc *testcase.Case) bool { return c.mutator.Elements(tc) > 1<<20 }

// encode returns the launcher's call, with a short limit on its loops.
func (c *caller) encode(in Input, options host.CallOption) host.Call {
	return c.encodeFor(&c.Function, in, options)
}

// encodeFor takes the launcher's own function, or its reference. One that launches nothing gets the host's memory.
func (c *caller) encodeFor(f *hostcode.Function, in Input, options host.CallOption) host.Call {
	const fuzzingShare = 32
	call := host.Call{
		Options:        options,
		Schedule:       in.Schedule,
		IterationLimit: c.IterationLimit / fuzzingShare,
		Thunk:          f.Thunk,
		Result:         f.Result,
		ResultCount:    f.ResultCount,
		MustLaunch:     f == &c.Function,
	}
	if c.isHuge(in.Case) { // its grid is only sampled, and so must its loops be
		call.IterationLimit = min(call.IterationLimit, 1<<17)
	}
	in.Launch(c.Contract, in.Schedule, &c.launch)
	call.Objects = make([]host.Object, 0, len(c.launch.Objects))
	call.Arguments = make([]host.Argument, 0, len(f.Passings))
	for _, made := range c.launch.Objects {
		object := c.objectOf(in.Case, made)
		object.IsOnHost = object.IsOnHost || len(f.Launches) == 0
		call.Objects = append(call.Objects, object)
	}
	params := c.Function.Params
	for _, passing := range f.Passings {
		if passing.IsStream {
			call.Arguments = append(call.Arguments, host.Argument{Bytes: make([]byte, 8)})
			continue
		}
		call.Arguments = append(call.Arguments, c.argumentOf(in.Case, params[0], passing.Passing))
		params = params[1:]
	}
	return call
}

func (c *caller) objectOf(tc *testcase.Case, made device.Object) host.Object {
	b := c.BufferOf(made.ID)
	object := host.Object{IsOnHost: tc.Values[b.OnHost] != 0, Size: int(made.Size), Content: made.Content}
	switch {
	case isTensor(b):
		object.Type = int(tc.Values[b.Tensor.Torch.Type])
		object.ElementSize = elementType(tc, b).Size
		object.Size = object.Size / b.Elem.Size * object.ElementSize
		object.Numbers = host.IntegerNumbers
		if b.Elem.IsFloat() {
			object.Numbers = host.DoubleNumbers
		}
		// A tensor's pattern may be longer than the tensor.
		object.Content = object.Content[:min(len(object.Content), int(made.Size))]
	case b.HasPointees():
		for at := int(tc.Values[b.Offset]); at+b.Elem.Size <= len(made.Content); at += b.Elem.Size {
			for _, part := range b.Parts {
				object.Pointers = c.appendPointer(object.Pointers, part.Type, made.Content, at+part.Offset)
			}
		}
	case tc.IsOversized(b):
		length, isMeasured := c.lengths[b]
		if !isMeasured {
			length = c.ampleLength(tc)
		}
		object.Size = int(min(length, manifest.MaxBufferBytes/int64(b.Elem.Size))) * b.Elem.Size
	}
	if object.Content != nil {
		object.Filled = object.Size
	}
	if !hasBounds(b) {
		object.Filled = min(object.Filled, mostFilled)
	}
	return object
}

// hasBounds reports whether zero may be no valid element of the buffer.
func hasBounds(b *manifest.Buffer) bool {
	isBounded := func(part manifest.Part) bool { return !part.Domain.Free }
	return b.Order != "" || b.Content != nil || b.HasPointees() || slices.ContainsFunc(b.Parts, isBounded)
}

// ampleLength is that of a buffer whose length is unknown.
func (c *caller) ampleLength(tc *testcase.Case) int64 {
	return 4*c.mutator.ProductOfIntegers(tc) + 4096
}

// objectAt returns the place among the launch's objects of the one that a pointer points into.
func (c *caller) objectAt(pointer uint64) int {
	return slices.IndexFunc(c.launch.Objects, func(o device.Object) bool { return int(o.ID) == abi.ObjectAt(pointer) })
}

// appendPointer adds the value at a place in memory, if that is a pointer and not null.
func (c *caller) appendPointer(pointers []host.Pointer, t *abi.Type, memory []byte, place int) []host.Pointer {
	if t.Kind != abi.Pointer {
		return pointers
	}
	pointer := binary.LittleEndian.Uint64(memory[place:])
	if object := c.objectAt(pointer); object != host.NoObject {
		offset := int(pointer - abi.PointerTo(abi.ObjectAt(pointer)))
		pointers = append(pointers, host.Pointer{Place: place, Object: object, Offset: offset})
	}
	return pointers
}

func (c *caller) argumentOf(tc *testcase.Case, param abi.Field, passing host.Passing) host.Argument {
	argument := host.Argument{Passing: passing}
	memory := c.launch.Parameters[param.Offset:][:param.Type.Size]
	switch passing {
	case host.AsBytes:
		argument.Bytes = slices.Clone(memory)
		for _, slot := range c.Fills {
			if place := slot.Offset - param.Offset; place >= 0 && place < len(memory) {
				argument.Pointers = c.appendPointer(argument.Pointers, slot.Type, memory, place)
			}
		}
	case host.AsString:
		argument.Bytes = []byte(stringOf(param.Type, param.Type.Load(memory)))
	case host.AsIntArrayRef, host.AsIntVector:
		argument.Sizes = c.listOf(tc, param)
	default:
		b := c.tensorOf(param)
		pointer := binary.LittleEndian.Uint64(memory)
		argument.Object = c.objectAt(pointer)
		argument.Type = int(tc.Values[b.Tensor.Torch.Type])
		argument.Offset = int(pointer-abi.PointerTo(abi.ObjectAt(pointer))) / b.Elem.Size
		argument.Sizes = testcase.Shape(tc.Values, b)
		argument.Strides = testcase.Strides(tc.Values, b)
	}
	return argument
}

func (c *caller) tensorOf(param abi.Field) *manifest.Buffer {
	tensors := c.mutator.Tensors
	return tensors[slices.IndexFunc(tensors, func(b *manifest.Buffer) bool { return b.Name == param.Name })]
}

func (c *caller) listOf(tc *testcase.Case, param abi.Field) (items []int64) {
	variables := c.mutator.VariablesOf(param)
	for _, v := range variables[1:][:max(0, min(tc.Values[variables[0]], manifest.MaxTorchRank))] {
		items = append(items, tc.Values[v])
	}
	return items
}

// stringOf returns the text that a string's number stands for.
func stringOf(t *abi.Type, number int64) string {
	for text, own := range t.Enum {
		if own == number {
			return text
		}
	}
	return ""
}
