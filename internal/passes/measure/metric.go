package measure

import (
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
)

// A Metric is one thing that is counted over function bodies.
type Metric int

// The metrics.
const (
	Instructions Metric = iota
	Blocks
	Branches            // br and switch
	ConditionalBranches // those with a condition
	Loads
	Stores
	Phis
	Calls // call and invoke
	NumMetrics
)

var metricNames = []string{
	"instructions", "blocks", "branches", "conditional_branches", "loads", "stores", "phis", "calls",
}

func (m Metric) String() string { return metricNames[m] }

// MarshalText writes the metric by name.
func (m Metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText is ParseMetric.
func (m *Metric) UnmarshalText(name []byte) (err error) {
	*m, err = ParseMetric(string(name))
	return err
}

// Counts holds every metric of one module.
type Counts [NumMetrics]int

// ParseMetric returns the metric of that name.
func ParseMetric(name string) (Metric, error) {
	if i := slices.Index(metricNames, name); i >= 0 {
		return Metric(i), nil
	}
	return 0, errs.Inputf("unknown metric %q; %s", name, errs.Suggest(name, metricNames))
}

// count leaves out calls of markers, such as llvm.lifetime, which become no code.
func count(module llvm.Module) (counts Counts) {
	isMarker := module.Markers()
	for _, fn := range module.Functions() {
		for _, block := range fn.Blocks() {
			counts[Blocks]++
			for _, instruction := range block.Instructions() {
				counts.add(instruction, isMarker)
			}
		}
	}
	return counts
}

func (c *Counts) add(instruction llvm.Value, isMarker map[llvm.Value]bool) {
	switch opcode := instruction.Opcode(); opcode {
	case llvm.Call, llvm.Invoke:
		if isMarker[instruction.Callee()] {
			return
		}
		c[Calls]++
	case llvm.Br, llvm.Switch:
		c[Branches]++
		if opcode == llvm.Switch || instruction.Successors() == 2 {
			c[ConditionalBranches]++
		}
	case llvm.Load:
		c[Loads]++
	case llvm.Store:
		c[Stores]++
	case llvm.Phi:
		c[Phis]++
	}
	c[Instructions]++
}
