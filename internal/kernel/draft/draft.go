// Package draft guesses a kernel's manifest from its types, its launch sites, its
// assertions and the indices that it uses.
package draft

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/mutate"
)

// A Draft is a manifest, and the keys of it that launch sites vouch for.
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
	specs[0].Guessed, specs[0].Certain = true, d.Certain
	return &specs[0], nil
}

type drafter struct {
	kernel *abi.Kernel
	device device.Device
	bare   *manifest.Contract // with no manifest at all

	// From launch sites.
	blocks, grids []device.Dim3
	sharedBytes   []int64
	constants     map[string][]int64
	certain       []string

	// From experiments.
	sizes    []string // the integers that may be sizes
	unit     int64    // what they are multiples of
	lengths  map[string]string
	baseline *experiment
	indexed  bool
	out      map[string]bool
}

// Make drafts the manifest of a kernel that runs on the device.
func Make(ctx context.Context, kernel *abi.Kernel, on device.Device, launches []Launch) (Draft, error) {
	bare, err := manifest.Bind(&manifest.Spec{File: kernel.File, Line: kernel.Line}, kernel)
	if err != nil {
		return Draft{}, err
	}
	d := &drafter{kernel: kernel, device: on, bare: bare, constants: map[string][]int64{}, unit: 1}
	d.readLaunches(launches)
	for _, slot := range bare.Slots {
		if t := slot.Type; t.IsInteger() && t.Size > 1 && len(t.Enum) == 0 && d.constants[slot.Name] == nil {
			d.sizes = append(d.sizes, slot.Name)
		}
	}
	if slices.ContainsFunc(kernel.Sites, func(s abi.Site) bool { return blockAxis.MatchString(s.Assertion) }) {
		if err := d.obeyAssertions(ctx); err != nil {
			return Draft{}, err
		}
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
		_, err = mutate.Canonical(contract)
	}
	return err == nil
}

// smallLaunch is the most threads for which a launch site's own sizes are used.
const smallLaunch = 1 << 14

func (d *drafter) readLaunches(launches []Launch) {
	vouch := func(key string, everywhere bool) {
		if everywhere {
			d.certain = append(d.certain, key)
		}
	}
	var everywhere bool
	d.blocks, everywhere = distinct(launches, func(l Launch) (device.Dim3, bool) {
		return l.Block, l.Block.Count() > 0 && l.Block.Count() <= uint64(d.kernel.MaxThreads)
	})
	if vouch("block", everywhere); d.blocks == nil {
		most := uint32(min(256, d.kernel.MaxThreads))
		d.blocks = []device.Dim3{[]device.Dim3{{most, 1, 1}, {most, 1, 1}, {16, max(1, most/16), 1}, {8, 8, max(1, most/64)}}[d.kernel.Dimensions[0]]}
	}
	d.sharedBytes, everywhere = distinct(launches, func(l Launch) (int64, bool) { return l.SharedBytes, l.SharedBytes >= 0 })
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
		if value, known := only.Constants[i]; known && only.Args == len(d.kernel.Params) && param.Type.IsInteger() {
			if param.Type.Kind == abi.Bool {
				value &= 1
			}
			d.constants[param.Name] = []int64{param.Type.Wrap(value)}
			vouch(param.Name, true)
		}
	}
}

func (d *drafter) write(required []string) string {
	var text strings.Builder
	line := func(content, comment string) {
		if comment != "" {
			content = fmt.Sprintf("%-52s # %s", content, comment)
		}
		text.WriteString(content + "\n")
	}
	line("# A draft for "+d.kernel.Signature(), "")
	line("# Correct it to what the kernel's callers promise: whatever it allows will be tried.", "")
	line("kernel: "+yamlString(d.kernel.Name), "")
	if len(d.bare.Slots) > 0 {
		line("args:", "")
	}
	for _, slot := range d.bare.Slots {
		entry, comment := d.describe(slot)
		line(fmt.Sprintf("  %s: {%s}", yamlString(slot.Name), entry), comment)
	}
	source := func(key string) string {
		if slices.Contains(d.certain, key) {
			return "as it is launched"
		}
		return "a guess"
	}
	var shapes []string
	for _, block := range d.blocks {
		shapes = append(shapes, dims(block))
	}
	line("block: ["+strings.Join(shapes, ", ")+"]", source("block"))
	line("grid: "+d.grid(), source("grid"))
	if slices.ContainsFunc(d.kernel.Variables, func(v abi.Variable) bool { return v.Space == abi.DynamicShared }) {
		bytes := int64(manifest.DefaultSharedBytes)
		if slices.Contains(d.certain, "shared_bytes") {
			bytes = d.sharedBytes[0]
		}
		line(fmt.Sprint("shared_bytes: ", bytes), source("shared_bytes"))
	}
	if len(required) > 0 {
		line("require:", "from assertions, and from what it needed to run")
	}
	for _, condition := range required {
		line("  - "+strconv.Quote(condition), "")
	}
	return text.String()
}

func yamlString(text string) string {
	if strings.ContainsAny(text, "<:[(#") || slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text)) {
		return strconv.Quote(text)
	}
	return text
}

func dims(d device.Dim3) string {
	if d[1] == 1 && d[2] == 1 {
		return fmt.Sprint(d[0])
	}
	return fmt.Sprintf("[%d, %d, %d]", d[0], d[1], d[2])
}

// largestSize keeps the product of all the sizes within reach.
func (d *drafter) largestSize() int64 {
	return max(4*d.unit, []int64{2048, 2048, 128, 32, 16}[min(len(d.sizes), 4)])
}

func (d *drafter) describe(slot manifest.Slot) (entry, comment string) {
	b := slot.Buffer
	switch {
	case d.constants[slot.Name] != nil:
		return fmt.Sprint("values: ", d.constants[slot.Name]), "as it is launched"
	case slices.Contains(d.sizes, slot.Name):
		_, greatest := slot.Type.Range()
		return fmt.Sprintf("min: 1, max: %d", min(greatest, d.largestSize())), slot.Type.Name + "; a guess"
	case b == nil:
		return "", slot.Type.Name + "; any value"
	}
	var keys []string
	if comment = slot.Type.Name; b.Object != 0 {
		length, measured := d.lengths[b.Name]
		keys = append(keys, "length: "+cmp.Or(length, fmt.Sprint(manifest.RoomyBytes/b.Elem.Size)))
		comment += map[bool]string{true: "; as far as it is indexed", false: "; its length could not be worked out"}[measured]
	}
	switch {
	case d.out[b.Name]:
		keys = append(keys, "role: out")
	case d.baseline != nil && d.baseline.written[b.Name]:
		keys = append(keys, "role: inout")
	}
	if holdsIndices(b) && !d.out[b.Name] && (d.indexed || d.baseline == nil) {
		keys, comment = append(keys, fmt.Sprint("min: 0, max: ", testIndex)), comment+"; may hold indices"
	}
	return strings.Join(keys, ", "), comment
}

func (d *drafter) grid() string {
	const few = "{min: 1, max: 4}"
	if len(d.grids) > 0 {
		return dims(d.grids[0])
	}
	if axes := d.kernel.Dimensions[1]; axes != 1 {
		return []string{"1", "", "[" + few + ", " + few + "]", "[" + few + ", " + few + ", " + few + "]"}[axes]
	}
	// If no length follows the grid, the kernel checks its bounds, and a thread for
	// each element of the longest buffer reaches them.
	longest := ""
	for _, b := range d.bare.Buffers {
		if length, ok := d.lengths[b.Name]; strings.Contains(length, "gridDim") || b.Object != 0 && !ok {
			return few
		} else if ok && (longest == "" || d.baseline.extents[b.Name] > d.baseline.extents[longest]) {
			longest = b.Name
		}
	}
	if _, err := strconv.Atoi(d.lengths[longest]); longest == "" || err == nil {
		return few
	}
	return fmt.Sprintf("max(1, ceil_div(%s, blockDim.x))", d.lengths[longest])
}
