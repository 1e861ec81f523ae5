// Package draft guesses a kernel's manifest from its types, its launch sites, its
// assertions and the indices that it uses. It reads launch sites from the optimised IR of the host code
// (sites.go), keeps what they fix (launch.go), and finds the lengths of buffers by running the kernel (measure.go).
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

// A Draft is a guessed manifest.
type Draft struct {
	Text string
	// Certain has what is no guess, since all launch sites fix it: keys of the launch, or axes such as blockDim.x.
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

	// From launch sites. An expression is empty if they do not fix it.
	blocks       []device.Dim3
	blockIsFixed [3]bool // for each axis
	blockIsGuess bool    // no launch site has a wholly constant one
	grid         [3]Expression
	sharedBytes  Expression
	arguments    map[string]Expression

	// From experiments.
	sizes    []string          // the integers that may be sizes
	unit     int64             // what they are multiples of
	lengths  map[string]string // of buffers, as expressions
	baseline *experiment       // one that finished, if any did
	indexed  bool              // whether the integers in buffers decide how far the kernel reaches
	out      map[string]bool   // the buffers that it writes before it reads them
}

// Make drafts the manifest of a kernel that runs on the device.
func Make(ctx context.Context, kernel *abi.Kernel, on device.Device, sites []LaunchSite) (Draft, error) {
	unstated := &manifest.Spec{File: kernel.File, Line: kernel.Line, Args: manifest.AsTensors(kernel)}
	bare, err := manifest.Bind(unstated, kernel)
	if err != nil {
		return Draft{}, err
	}
	withExpressions := drafter{kernel: kernel, device: on, bare: bare}
	onlyConstants := withExpressions
	// An expression may allow none of the draft's small sizes, as a grid of n / 4096 does, or only huge grids.
	d := &withExpressions
	d.start(sites, true)
	if d.allowsSmallCase() {
		if err := d.experiment(ctx); err != nil {
			return Draft{}, err
		}
	}
	if !d.allowsSmallCase() {
		d = &onlyConstants
		d.start(sites, false)
		if err := d.experiment(ctx); err != nil {
			return Draft{}, err
		}
	}
	return Draft{Text: d.write(d.requirements()), Certain: d.certain()}, nil
}

// start fills in what is known without running the kernel.
func (d *drafter) start(sites []LaunchSite, withExpressions bool) {
	d.arguments = map[string]Expression{}
	d.unit = 1
	d.readLaunchSites(sites, withExpressions)
	for _, slot := range d.bare.Slots {
		if maybeSize(slot.Type) && d.arguments[slot.Name] == "" {
			d.sizes = append(d.sizes, slot.Name)
		}
	}
}

// experiment fills in the rest.
func (d *drafter) experiment(ctx context.Context) error {
	if slices.ContainsFunc(d.kernel.Sites, func(s abi.Site) bool { return blockAxis().MatchString(s.Assertion) }) {
		if err := d.obeyAssertions(ctx); err != nil {
			return err
		}
	}
	if err := d.fitBlock(ctx); err != nil {
		return err
	}
	return d.measure(ctx)
}

// multiples returns what the sizes must be multiples of.
func (d *drafter) multiples() (required []string) {
	if d.unit > 1 {
		for _, name := range d.sizes {
			required = append(required, fmt.Sprintf("%s %% %d == 0", name, d.unit))
		}
	}
	return required
}

// requirements returns the multiples, and each assertion that is an expression over the
// arguments which some test case satisfies.
func (d *drafter) requirements() []string {
	required := d.multiples()
	for _, site := range d.kernel.Sites {
		text := site.Assertion
		if text == "" || slices.Contains(required, text) {
			continue
		}
		if _, exists := d.canonicalThreads(append(required, text)); exists {
			required = append(required, text)
		}
	}
	return required
}

func (d *drafter) allowsSmallCase() bool {
	threads, exists := d.canonicalThreads(d.multiples())
	return exists && threads <= smallLaunch
}

// canonicalThreads returns the threads of the draft's simplest case under the requirements, if it has a case.
func (d *drafter) canonicalThreads(required []string) (threads float64, exists bool) {
	spec, err := Draft{Text: d.write(required)}.Spec()
	if err != nil {
		return 0, false
	}
	contract, err := manifest.Bind(spec, d.kernel)
	if err != nil {
		return 0, false
	}
	c, err := testcase.Canonical(contract)
	if err != nil {
		return 0, false
	}
	return float64(c.Dims(contract.Grid).Count()) * float64(c.Dims(contract.Block).Count()), true
}
