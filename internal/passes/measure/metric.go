// Package measure runs passes on IR in a worker, and counts what they leave.
package measure

import (
	"slices"
	"strings"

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

func (m Metric) String() string {
	return [...]string{"instructions", "blocks", "branches", "conditional_branches", "loads", "stores", "phis", "calls"}[m]
}

// MarshalText writes the metric by name.
func (m Metric) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// Counts holds every metric of one module.
type Counts [NumMetrics]int

// markers are intrinsics that generate no code, so calls to them count for nothing.
var markers = []string{"llvm.lifetime.", "llvm.dbg.", "llvm.experimental.noalias.scope.decl", "llvm.pseudoprobe"}

func count(module llvm.Module) (counts Counts) {
	functions := module.Functions()
	isMarker := map[llvm.Value]bool{}
	for _, fn := range functions {
		name := fn.Name()
		isMarker[fn] = slices.ContainsFunc(markers, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	for _, fn := range functions {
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
