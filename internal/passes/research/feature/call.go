package feature

import "strings"

// calls has counts of functions and of calls.
type calls struct {
	Functions         float64
	DiscardableCode   float64
	ToDefinitions     float64
	Recursive         float64
	Indirect          float64
	Intrinsic         float64
	ConstantArguments float64
}

func (c *calls) add(f *function) {
	c.Functions++
	c.DiscardableCode += float64(f.size) * count(f.discardable)
	for v := range f.instructions {
		switch callee := v.callee(); {
		case !v.isCall():
		case callee == nil:
			c.Indirect++
		case callee.blocks == nil:
			c.Intrinsic += count(strings.HasPrefix(callee.name, "llvm."))
		default:
			c.ToDefinitions++
			c.Recursive += count(callee == f)
			for _, argument := range v.arguments() {
				c.ConstantArguments += count(argument.isConstant())
			}
		}
	}
}
