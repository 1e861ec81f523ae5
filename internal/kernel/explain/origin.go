package explain

// This file gives the call chains of a fault: those of its threads, and of what led to it.

import (
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

func (f Problem) origins() string {
	text := &strings.Builder{}
	fault := f.Fault
	if fault.IsUnsetLocal() {
		fmt.Fprintf(text, "%s is declared here, and what it starts with changes the result:\n", f.site().What)
		WriteFrames(text, f.site().Frames)
		return text.String()
	}
	if fault.Actor.Site != 0 {
		f.writeActor(text, fault.Actor)
	}
	if fault.Other.Site != 0 {
		f.writeActor(text, fault.Other)
	}
	if fault.Cause != 0 && (fault.Kind == device.OutOfBounds || fault.Kind == device.IntegerOverflow) {
		cause := f.Kernel.Site(fault.Cause)
		fmt.Fprintf(text, "The index goes wrong here: %s\n", cause.What)
		WriteFrames(text, cause.Frames)
	}
	if maker, isKnown := f.maker(); isKnown {
		fmt.Fprintf(text, "The value is first made here: %s\n", maker.What)
		WriteFrames(text, maker.Frames)
	}
	if maker, isKnown := f.infinityMaker(); isKnown {
		fmt.Fprintf(text, "The first infinity before that is made here: %s\n", maker.What)
		WriteFrames(text, maker.Frames)
	}
	return text.String()
}

func (f Problem) writeActor(text *strings.Builder, a device.Actor) {
	x := a.Thread % f.Block[0]
	y := a.Thread / f.Block[0] % f.Block[1]
	z := a.Thread / f.Block[0] / f.Block[1]
	site := f.Kernel.Site(a.Site)
	fmt.Fprintf(text, "Thread (%d, %d, %d) of block (%d, %d, %d), at its %s:\n",
		x, y, z, a.Block[0], a.Block[1], a.Block[2], site.What)
	WriteFrames(text, site.Frames)
}

// WriteFrames writes a call chain, and an empty line.
func WriteFrames(text *strings.Builder, frames []abi.Frame) {
	for _, frame := range frames {
		fmt.Fprintf(text, "  %v in %s\n", frame, frame.Function)
	}
	text.WriteString("\n")
}
