package explain

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// Details gives the threads, their call chains and the case.
func (f Failure) Details() string {
	var text strings.Builder
	fault := f.Fault
	if fault.Actor.Site != 0 {
		f.writeActor(&text, fault.Actor)
	}
	if fault.Other.Site != 0 {
		f.writeActor(&text, fault.Other)
	}
	if fault.Cause != 0 && (fault.Kind == device.OutOfBounds || fault.Kind == device.IntegerOverflow) {
		cause := f.Kernel.Site(fault.Cause)
		fmt.Fprintf(&text, "The index goes wrong here: %s\n", cause.What)
		writeFrames(&text, cause.Frames)
	}
	fmt.Fprintf(&text, "The smallest case found:\n  grid %v, block %v", f.Case.Dims(f.Grid), f.Case.Dims(f.Block))
	if bytes := f.Case.Values[f.SharedBytes]; bytes > 0 {
		fmt.Fprintf(&text, ", %d bytes of dynamic shared memory", bytes)
	}
	for _, slot := range f.Slots {
		fmt.Fprintf(&text, "\n  %s = %s", slot.Name, f.value(slot))
	}
	if f.Printed != "" {
		fmt.Fprintf(&text, "\n\nThe kernel printed:\n%s", strings.TrimRight(f.Printed, "\n"))
	}
	return text.String()
}

func (f Failure) writeActor(text *strings.Builder, a device.Actor) {
	block := f.Case.Dims(f.Block)
	x := a.Thread % block[0]
	y := a.Thread / block[0] % block[1]
	z := a.Thread / block[0] / block[1]
	site := f.Kernel.Site(a.Site)
	fmt.Fprintf(text, "Thread (%d, %d, %d) of block (%d, %d, %d), at its %s:\n",
		x, y, z, a.Block[0], a.Block[1], a.Block[2], site.What)
	writeFrames(text, site.Frames)
}

func writeFrames(text *strings.Builder, frames []abi.Frame) {
	for _, frame := range frames {
		fmt.Fprintf(text, "  %v in %s\n", frame, frame.Function)
	}
	text.WriteString("\n")
}

// value describes the value that the test case gives an argument.
func (f Failure) value(slot manifest.Slot) string {
	b := slot.Buffer
	values := f.Case.Values
	switch {
	case b == nil:
		return slot.Type.Format(values[slot.Var])
	case values[b.Null] != 0:
		return "null"
	case values[b.Aliased] != 0:
		return fmt.Sprintf("%s + %d bytes", b.Alias.Name, values[b.Offset])
	}
	text := fmt.Sprintf("%d x %s", values[b.Length], strings.TrimPrefix(b.Elem.Name, "const "))
	if values[b.Offset] != 0 {
		text += fmt.Sprintf(", %d bytes into its allocation", values[b.Offset])
	}
	switch {
	case len(f.Case.Contents[b.Index].Data) > 0 && len(b.Parts) == 1:
		return text + ": " + f.nonzeroElements(b)
	case b.Out:
		return text + ", unwritten"
	default:
		return text
	}
}

// nonzeroElements lists the first elements that are not zero, of a buffer of plain numbers.
func (f Failure) nonzeroElements(b *manifest.Buffer) string {
	const (
		mostShown    = 8
		mostSearched = 1 << 16
	)
	pattern := f.Case.Contents[b.Index].Data // which repeats to fill the buffer
	number := b.Parts[0]
	var shown []string
	for i := range f.Case.Values[b.Length] {
		if i == mostSearched || len(shown) == mostShown {
			return strings.Join(append(shown, "..."), ", ")
		}
		at := int(f.Case.Values[b.Offset]+i*int64(b.Elem.Size)) % len(pattern)
		if at+b.Elem.Size > len(pattern) {
			continue
		}
		if value := number.Type.Load(pattern[at+number.Offset:]); value != 0 {
			shown = append(shown, fmt.Sprintf("[%d] = %s", i, number.Type.Format(value)))
		}
	}
	if len(shown) == 0 {
		return "all 0"
	}
	return strings.Join(shown, ", ") + ", the rest 0"
}
