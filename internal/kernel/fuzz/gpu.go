package fuzz

// This file compares a case's run on the GPU with its run on the CPU.

import (
	"cmp"
	"context"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/worker"
)

// A Comparison counts the cases whose outputs on a GPU were compared with those on the CPU.
type Comparison struct {
	Cases     int `json:"cases"`
	Differing int `json:"differing"`
	// Rounding counts further cases that differ, but agree once their floats are small whole numbers.
	Rounding int    `json:"rounding"`
	Example  string `json:"example,omitempty"` // the first difference
}

// Add counts the other's cases too.
func (c *Comparison) Add(other Comparison) {
	c.Cases += other.Cases
	c.Differing += other.Differing
	c.Rounding += other.Rounding
	c.Example = cmp.Or(c.Example, other.Example)
}

// excuseRounding looks again at a case whose outputs differ. A GPU adds up
// atomics in its own order, and has its own maths library.
func (o *Oracle) excuseRounding(ctx context.Context, in input, c Comparison) (Comparison, error) {
	if c.Differing == 0 {
		return c, nil
	}
	again, err := o.checkOnWholeNumbers(ctx, in)
	if again.compared == (Comparison{Cases: 1}) {
		c = Comparison{Cases: 1, Rounding: 1}
	}
	return c, err
}

// checkOnGPU runs a case that the CPU has passed, and gives the verdict whatever only the GPU shows.
func (o *Oracle) checkOnGPU(ctx context.Context, in input, outputs Outputs, limit uint64, v *Verdict) error {
	report, err := o.run(ctx, &Subject{Contract: o.Contract, Device: o.GPU}, in, limit)
	if failure := worker.AsFailure(err); failure != nil {
		*v = workerFailure(failure)
		v.OnGPU = true
		return nil
	}
	switch {
	case err != nil:
		return err
	case report.Fault.Kind == device.Hang || isUndecided(report.Fault):
		// The case ends on the CPU, so it is only too much for the GPU.
	case report.Fault.Kind != device.NoFault:
		v.Fault = report.Fault
		v.OnGPU = true
	case !report.Sampled:
		v.compared.Cases++
		gpuOutputs := outputsOf(o.Contract, in.Case, report)
		onCPU := runOutputs{contract: o.Contract, outputs: outputs, description: "on the CPU"}
		onGPU := runOutputs{contract: o.Contract, outputs: gpuOutputs, description: "on the GPU"}
		m := findMismatch(in.Case, onCPU, onGPU)
		if m == nil {
			return nil
		}
		v.compared.Differing = 1
		v.compared.Example = m.note
		// Without same_output, a kernel is free to depend on the order of its atomics.
		if o.Spec.SameOutput {
			v.setMismatch(m)
			v.OnGPU = true
		}
	}
	return nil
}
