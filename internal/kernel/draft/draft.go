// Package draft guesses a kernel's manifest from its types, its launch sites, its
// assertions and the indices that it uses.
package draft

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A Draft is a manifest, and the keys of its launch that launch sites vouch for.
type Draft struct {
	Text    string
	Certain []string
}

// Spec returns the draft as a manifest of guesses.
func (d Draft) Spec() (*manifest.Spec, error) {
	specs, err := manifest.Parse("the draft", d.Text)
	if err != nil {
		return nil, err
	}
	specs[0].Guessed = true
	specs[0].Certain = d.Certain
	return &specs[0], nil
}

type drafter struct {
	kernel *abi.Kernel
	device device.Device
	bare   *manifest.Contract // with no manifest at all

	// From launch sites.
	blocks, grids []device.Dim3
	sharedBytes   []int64
	constants     map[string]int64
	certain       []string
	blockIsGuess  bool // no launch site has a constant one

	// From experiments.
	sizes    []string // the integers that may be sizes
	unit     int64    // what they are multiples of
	lengths  map[string]string
	baseline *experiment
	indexed  bool
	out      map[string]bool
}

// Make drafts the manifest of a kernel that runs on the device.
func Make(ctx context.Context, kernel *abi.Kernel, on device.Device, launches []LaunchSite) (Draft, error) {
	bare, err := manifest.Bind(&manifest.Spec{File: kernel.File, Line: kernel.Line}, kernel)
	if err != nil {
		return Draft{}, err
	}
	d := &drafter{kernel: kernel, device: on, bare: bare, constants: map[string]int64{}, unit: 1}
	d.readLaunches(launches)
	for _, slot := range bare.Slots {
		_, isConstant := d.constants[slot.Name]
		if t := slot.Type; t.IsInteger() && t.Size > 1 && len(t.Enum) == 0 && !isConstant {
			d.sizes = append(d.sizes, slot.Name)
		}
	}
	if slices.ContainsFunc(kernel.Sites, func(s abi.Site) bool { return blockAxis.MatchString(s.Assertion) }) {
		if err := d.obeyAssertions(ctx); err != nil {
			return Draft{}, err
		}
	}
	if err := d.fitBlock(ctx); err != nil {
		return Draft{}, err
	}
	if err := d.measure(ctx); err != nil {
		return Draft{}, err
	}
	// An assertion is kept as a requirement if it is an expression over the arguments that some case meets.
	var required []string
	if d.unit > 1 {
		for _, name := range d.sizes {
			required = append(required, fmt.Sprintf("%s %% %d == 0", name, d.unit))
		}
	}
	for _, site := range kernel.Sites {
		if text := site.Assertion; text != "" && !slices.Contains(required, text) && d.satisfiable(append(required, text)) {
			required = append(required, text)
		}
	}
	return Draft{d.write(required), d.certain}, nil
}

func (d *drafter) satisfiable(required []string) bool {
	spec, err := Draft{Text: d.write(required)}.Spec()
	if err != nil {
		return false
	}
	contract, err := manifest.Bind(spec, d.kernel)
	if err == nil {
		_, err = testcase.Canonical(contract)
	}
	return err == nil
}

// smallLaunch is the most threads for which a launch site's own sizes are used.
const smallLaunch = 1 << 14

// guessBlock returns a common shape, which keeps the sizes that a launch site has, as the 32 of dim3(32, warps).
func (d *drafter) guessBlock(launches []LaunchSite) device.Dim3 {
	most := uint32(min(256, d.kernel.MaxThreads))
	shapes := []device.Dim3{{most, 1, 1}, {most, 1, 1}, {16, max(1, most/16), 1}, {8, 8, max(1, most/64)}}
	for _, l := range launches {
		x := l.Block[0]
		y := l.Block[1]
		z := max(1, l.Block[2])
		switch {
		case x != 0 && y == 0:
			y = max(1, most/x/z)
		case x == 0 && y != 0:
			x = max(1, most/y/z)
		}
		if block := (device.Dim3{x, y, z}); block.Count() > 0 && block.Count() <= uint64(d.kernel.MaxThreads) {
			return block
		}
	}
	return shapes[d.kernel.Dimensions[0]]
}

func (d *drafter) readLaunches(launches []LaunchSite) {
	vouch := func(key string, everywhere bool) {
		if everywhere {
			d.certain = append(d.certain, key)
		}
	}
	var everywhere bool
	d.blocks, everywhere = distinct(launches, func(l LaunchSite) (device.Dim3, bool) {
		return l.Block, l.Block.Count() > 0 && l.Block.Count() <= uint64(d.kernel.MaxThreads)
	})
	vouch("block", everywhere)
	if d.blocks == nil {
		d.blocks = []device.Dim3{d.guessBlock(launches)}
		d.blockIsGuess = true
	}
	d.sharedBytes, everywhere = distinct(launches, func(l LaunchSite) (int64, bool) { return l.SharedBytes, l.SharedBytes >= 0 })
	vouch("shared_bytes", everywhere && len(d.sharedBytes) == 1)

	// A grid and its arguments belong together, so they are taken only from a lone launch.
	if len(launches) != 1 {
		return
	}
	only := launches[0]
	if threads := only.Grid.Count() * only.Block.Count(); threads == 0 || threads > smallLaunch {
		return
	}
	d.grids = []device.Dim3{only.Grid}
	vouch("grid", true)
	for i, param := range d.kernel.Params {
		if value, known := only.Constants[i]; known && only.Args == len(d.kernel.Params) && param.Type.IsInteger() && (value >= 0 || param.Type.Kind != abi.Unsigned) {
			if param.Type.Kind == abi.Bool {
				value &= 1
			}
			d.constants[param.Name] = param.Type.Wrap(value)
		}
	}
}
