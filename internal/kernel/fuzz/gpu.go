package fuzz

import (
	"cmp"
	"context"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/worker"
)

// A Comparison counts the cases whose outputs on a GPU were compared with those on the CPU.
type Comparison struct {
	Cases     int    `json:"cases"`
	Differing int    `json:"differing"`
	Rounding  int    `json:"rounding"`          // besides those: cases that agree once their floats are small whole numbers
	Example   string `json:"example,omitempty"` // the first difference
}

// Add counts the other's cases too.
func (c *Comparison) Add(other Comparison) {
	*c = Comparison{c.Cases + other.Cases, c.Differing + other.Differing, c.Rounding + other.Rounding, cmp.Or(c.Example, other.Example)}
}

// excuseRounding looks again at a case whose outputs differ. A GPU adds up
// atomics in its own order, and has its own maths library.
func (j *Oracle) excuseRounding(ctx context.Context, t trial, c Comparison) (Comparison, error) {
	if c.Differing == 0 {
		return c, nil
	}
	again, err := j.onWholeNumbers(ctx, t)
	if again.compared == (Comparison{Cases: 1}) {
		c = Comparison{Cases: 1, Rounding: 1}
	}
	return c, err
}

// checkOnGPU runs a case that the CPU has passed, and gives the verdict whatever only the GPU shows.
func (j *Oracle) checkOnGPU(ctx context.Context, t trial, outputs map[*manifest.Buffer]device.Output, patience uint64, v *Verdict) error {
	report, err := j.run(ctx, &Subject{Contract: j.Contract, Device: j.GPU}, t, patience)
	if failure := worker.AsFailure(err); failure != nil {
		*v = failed(failure)
		v.OnGPU = true
		return nil
	}
	switch {
	case err != nil:
		return err
	case report.Fault.Kind == device.Hang || undecidedReasons[report.Fault.Kind] != "":
		// The case ends on the CPU, so it is only too much for the GPU.
	case report.Fault.Kind != device.NoFault:
		v.Fault = report.Fault
		v.OnGPU = true
	case !report.Sampled:
		v.compared.Cases++
		mismatch := j.mismatch(t, outputs, j.Contract, outputsOf(j.Contract, t.Case, report), "on the CPU", "on the GPU")
		if mismatch == nil {
			return nil
		}
		v.compared.Differing = 1
		v.compared.Example = mismatch.Note
		// Without same_output, a kernel is free to depend on the order of its atomics.
		if j.Spec.SameOutput {
			v.Fault = mismatch.Fault
			v.Note = mismatch.Note
			v.rounding = mismatch.rounding
			v.OnGPU = true
		}
	}
	return nil
}
