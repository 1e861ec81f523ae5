package semantics

import (
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file lets the arith dialect work on vectors, as a reduction's regions do before they are lowered.
// It extends what arithmetic.go and conversion.go define, whose names put their init before this one.

func init() {
	for name, onScalars := range operations {
		if !strings.HasPrefix(name, "arith.") || name == "arith.constant" || name == "arith.bitcast" {
			continue
		}
		operations[name] = func(c *compiler, op *mlir.Op) {
			if lanes, _ := lanesOf(op.Results[0].Type); lanes > 0 && len(op.Results) == 1 {
				c.lanewise(op)
			} else {
				onScalars(c, op)
			}
		}
	}
}
