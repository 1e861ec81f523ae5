package draft

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/worker"
)

// Index expressions are read by experiment, which works however they are written:
// the kernel runs on roomy buffers with prime sizes, and the furthest element that
// it touches of each is then factorised.

// An experiment is one such run.
type experiment struct {
	sizes   map[string]int64
	block   device.Dim3
	grid    device.Dim3
	index   int64           // the value of every integer in a buffer
	halves  bool            // whether every float is one half
	out     map[string]bool // buffers that start unwritten
	extents map[string]int64
	written map[string]bool
	fault   device.Fault
}

var primes = []int64{5, 7, 3, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67}

const (
	patience   = 1 << 26
	mostBlocks = 1 << 17 // threads, in the smaller of two grids
	testIndex  = 7
)

func (d *drafter) run(ctx context.Context, e *experiment) error {
	text := func(value int64) manifest.Range { return manifest.Exactly(fmt.Sprint(value), 1) }
	shape := func(dims device.Dim3) []manifest.Range {
		return []manifest.Range{text(int64(dims[0])), text(int64(dims[1])), text(int64(dims[2]))}
	}
	spec := manifest.Spec{Launch: manifest.Launch{Blocks: [][]manifest.Range{shape(e.block)}, Grid: shape(e.grid)}}
	for name, size := range e.sizes {
		spec.Args = append(spec.Args, manifest.Arg{Name: manifest.Text{Value: name}, Range: text(size)})
	}
	half := manifest.Exactly("0.5", 1)
	for _, slot := range d.bare.Slots {
		if e.halves && slot.Buffer == nil && slot.Type.IsFloat() {
			spec.Args = append(spec.Args, manifest.Arg{Name: manifest.Text{Value: slot.Name}, Range: half})
		}
	}
	for _, b := range d.bare.Buffers {
		arg := manifest.Arg{Name: manifest.Text{Value: b.Name}}
		switch {
		case e.out[b.Name]:
			arg.Role.Value = "out"
		case holdsIndices(b):
			arg.Range = text(e.index)
		case e.halves && b.Elem.IsFloat():
			arg.Range = half
		}
		spec.Args = append(spec.Args, arg)
	}
	e.fault = device.Fault{Kind: device.WorkerFailure}
	e.extents = map[string]int64{}
	e.written = map[string]bool{}
	contract, err := manifest.Bind(&spec, d.kernel)
	if err != nil {
		return err
	}
	c, err := testcase.Canonical(contract)
	if err != nil {
		return nil //nolint:nilerr // a size that its type cannot hold is a failed experiment
	}
	report, outputs, err := fuzz.NewOracle(fuzz.Subject{Contract: contract, Device: d.device}, nil, patience, 0).Inspect(ctx, c, 0)
	if worker.AsFailure(err) != nil {
		return nil //nolint:nilerr // so is a worker that ran out of memory
	} else if err != nil {
		return err
	}
	e.fault = report.Fault
	for b, output := range outputs {
		size := int64(b.Elem.Size)
		e.extents[b.Name] = (int64(output.Extent) + size - 1) / size
		e.written[b.Name] = output.Changed
	}
	return nil
}

func holdsIndices(b *manifest.Buffer) bool {
	return b.Elem.IsInteger() && b.Elem.Size >= 4 && len(b.Elem.Enum) == 0
}

// finished reports whether the kernel ran to its end, whatever it read on the way.
func (e *experiment) finished() bool {
	return slices.Contains([]device.FaultKind{device.NoFault, device.UninitializedRead, device.AbsentLaneValue}, e.fault.Kind)
}

// design returns the nth experiment with sizes that are multiples of unit. A tight
// one has no block to spare, which some kernels cannot bear.
func (d *drafter) design(n int, unit int64, tight bool) *experiment {
	e := &experiment{sizes: map[string]int64{}, block: d.blocks[0], index: testIndex}
	threads := int64(1)
	for i, name := range d.sizes {
		e.sizes[name] = unit * primes[(i+n)%len(primes)]
		threads = min(threads*e.sizes[name], mostBlocks)
	}
	maps.Copy(e.sizes, d.constants)
	// Enough for a thread, or if that is not too many a block, for each combination of the sizes.
	blocks := min(threads, mostBlocks/int64(e.block.Count()))*int64(n+2)/2 + int64(2*n+2)
	e.grid = device.Dim3{uint32(blocks) | 1, 1, 1}
	if axes := d.kernel.Dimensions[1]; axes > 1 {
		e.grid = device.Dim3{uint32(primes[8+n]), uint32(primes[4+n]), uint32(map[int]int64{2: 1, 3: primes[n]}[axes])}
	}
	if tight {
		e.grid = device.Dim3{uint32((threads-1)/int64(e.block.Count()) + 1), 1, 1}
	}
	if len(d.grids) > 0 {
		e.grid = d.grids[0]
	}
	return e
}

var blockAxis = regexp.MustCompile(`blockDim\.([xyz])`)

// obeyAssertions changes a guessed block until the kernel's assertions about it hold.
func (d *drafter) obeyAssertions(ctx context.Context) error {
	failing := func(block device.Dim3) (site uint32, err error) {
		e := d.design(0, 32, true)
		e.block = block
		e.grid = device.Dim3{1, 1, 1}
		err = d.run(ctx, e)
		if e.fault.Kind == device.Assertion {
			site = e.fault.Actor.Site
		}
		return site, err
	}
	for range 3 {
		site, err := failing(d.blocks[0])
		axis := blockAxis.FindStringSubmatch(d.kernel.Site(site).Assertion)
		if err != nil || axis == nil {
			return err
		}
		block := d.blocks[0]
		i := int(axis[1][0] - 'x')
		for later := i + 1; later < len(block); later++ {
			block[later] = min(block[later], 2) // leaves room to grow
		}
		for block[i] = 1; block.Count() <= uint64(d.kernel.MaxThreads); block[i] *= 2 {
			if next, err := failing(block); err != nil {
				return err
			} else if next != site {
				d.blocks[0] = block
				break
			}
		}
	}
	return nil
}

// fitBlock gives a guessed block as many threads as a shared array has elements, if the kernel fails
// in that array as it is and runs cleanly so.
func (d *drafter) fitBlock(ctx context.Context) error {
	if !d.blockIsGuess || d.kernel.Dimensions[0] != 1 {
		return nil
	}
	e := d.design(0, 32, true)
	e.grid = device.Dim3{1, 1, 1}
	if err := d.run(ctx, e); err != nil {
		return err
	}
	array := d.kernel.Variable(e.fault.Object)
	if array.Space != abi.Shared || array.Elements() < 32 || array.Elements() > d.kernel.MaxThreads {
		return nil
	}
	e.block = device.Dim3{uint32(array.Elements()), 1, 1}
	err := d.run(ctx, e)
	if e.fault.Kind == device.NoFault {
		d.blocks[0] = e.block
	}
	return err
}

// measure finds the lengths of the buffers and what the sizes must be multiples of.
func (d *drafter) measure(ctx context.Context) error {
	for attempt, unit := range []int64{1, 4, 8, 32, 1, 32} {
		var experiments []*experiment
		for n := 0; n < 3 && len(experiments) == n; n++ {
			e := d.design(n, unit, attempt >= 4)
			if err := d.run(ctx, e); err != nil {
				return err
			}
			if e.finished() {
				experiments = append(experiments, e)
			}
		}
		if len(experiments) < 3 {
			continue
		}
		lengths := d.fitLengths(experiments)
		if d.lengths == nil || len(lengths) > len(d.lengths) {
			d.unit = unit
			d.lengths = lengths
			d.baseline = experiments[0]
		}
		if len(lengths) == len(experiments[0].extents) || attempt == 3 {
			break
		}
	}
	if d.baseline == nil {
		return nil
	}
	return d.findRoles(ctx)
}

func (d *drafter) fitLengths(experiments []*experiment) map[string]string {
	collect := func(get func(*experiment) int64) (values []int64) {
		for _, e := range experiments {
			values = append(values, get(e))
		}
		return values
	}
	var factors []factor
	for _, name := range d.sizes {
		factors = append(factors, factor{name, collect(func(e *experiment) int64 { return e.sizes[name] })})
	}
	for axis, name := range []string{"gridDim.x", "gridDim.y", "gridDim.z"}[:d.kernel.Dimensions[1]] {
		factors = slices.Insert(factors, axis, factor{name, collect(func(e *experiment) int64 { return int64(e.grid[axis]) })})
	}
	threads := factor{"blockDim.x", collect(func(e *experiment) int64 { return int64(e.block[0]) })}
	lengths := map[string]string{}
	for name := range experiments[0].extents {
		extents := collect(func(e *experiment) int64 { return e.extents[name] })
		if slices.Min(extents) == slices.Max(extents) {
			lengths[name] = fmt.Sprint(max(1, extents[0]))
		} else if length := fit(extents, append([]factor{threads}, factors...)); length != "" {
			lengths[name] = length
		}
	}
	return lengths
}

// findRoles finds the buffers that hold indices, and those that are written before they are read.
func (d *drafter) findRoles(ctx context.Context) error {
	e := *d.baseline
	e.index = 0
	if err := d.run(ctx, &e); err != nil {
		return err
	}
	d.indexed = !maps.Equal(e.extents, d.baseline.extents)
	e.index, e.out = testIndex, maps.Clone(d.baseline.written)
	// Plain zeros and ones can make a result NaN or zero, whatever was read. So halves are tried too.
	for _, e.halves = range []bool{false, true} {
		for len(e.out) > 0 {
			if err := d.run(ctx, &e); err != nil {
				return err
			}
			i := slices.IndexFunc(d.bare.Buffers, func(b *manifest.Buffer) bool { return b.Object == int(e.fault.Object) && e.out[b.Name] })
			if e.fault.Kind != device.UninitializedRead || i < 0 {
				break
			}
			delete(e.out, d.bare.Buffers[i].Name)
		}
	}
	d.out = e.out
	return nil
}
