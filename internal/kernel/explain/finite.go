package explain

// This file words a NaN or an infinity in an output that must be finite.

import (
	"fmt"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

// maker returns the operation that made the value of such a fault, if there is one.
func (f Problem) maker() (operation abi.Site, isKnown bool) {
	if f.Fault.Kind != device.NonFinite {
		return abi.Site{}, false
	}
	return f.Kernel.FloatOperation(f.Fault.Cause)
}

// infinityMaker returns the operation that made the infinity which then became a NaN, if there is one.
func (f Problem) infinityMaker() (operation abi.Site, isKnown bool) {
	if f.Fault.Kind != device.NonFinite {
		return abi.Site{}, false
	}
	return f.Kernel.FloatOperation(f.Fault.Detail & device.InfinityMask)
}

func (f Problem) nonFinite() string {
	value := "an infinity"
	if f.Fault.Detail&device.IsNaN != 0 {
		value = "a NaN"
	}
	title := fmt.Sprintf("%s is left with %s, which ", f.address(), value)
	maker, isKnown := f.maker()
	if !isKnown && f.Kernel.HasMoreFloatOperations {
		return title + "comes from an input, a constant, or arithmetic that is not watched in so large a kernel"
	}
	if !isKnown {
		return title + "no arithmetic made: it comes from an input or a constant"
	}
	title += fmt.Sprintf("the %s at %v makes", maker.What, maker.Frames[0])
	if earlier, isKnown := f.infinityMaker(); isKnown {
		return title + fmt.Sprintf(" from an infinity; the %s at %v made the first", earlier.What, earlier.Frames[0])
	}
	if f.Fault.Detail&device.FromInfinity != 0 {
		title += " from an infinity"
	}
	return title
}
