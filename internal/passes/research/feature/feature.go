// Package feature describes a program by numbers from which to predict what passes will do to it.
//
// It runs no pass, so nothing of what is to be predicted leaks in. It copies the IR into Go, and counts there
// the patterns that passes look for: once as the program stands, and once after its own version of mem2reg,
// since allocas hide most patterns. A "slot" is an alloca that mem2reg could promote.
//
// Stored models depend on the features' exact values, so a change to a count needs a new feature.
package feature

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/measure"
)

func init() { measure.Profiler = profile }

// Every feature is a field of sizes or of shares, and is named after it. Stored models
// refer to features by name, so none may be renamed or removed.
type sizes struct {
	LogInstructions, LogFunctions, LogLoops float64
	LogMeanFunction, LogLargestFunction     float64
	LogMeanBlock, LogLargestBlock           float64
	DeepestLoop                             float64
}

// shares are counts that are divided by the number of instructions.
type shares struct {
	Unreachable float64
	Op          opcodes
	Memory      memory
	Call        calls
	Inline      growths
	Plain       patterns
	SSA         patterns
	// SSASaves is the instructions that mem2reg removes, less the phis that it adds.
	SSASaves float64
}

type patterns struct {
	Flow     controlFlow
	Loop     loops
	Constant constants
	Waste    redundancy
}

func (p *patterns) add(f *function) {
	for _, b := range f.blocks {
		p.Flow.add(b)
	}
	p.Loop.add(f)
	p.Constant.add(f)
	p.Waste.add(f)
}

// count is 1 for a condition that holds, so that a pattern is counted in one line.
func count(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// profile describes the module. Only a worker may call it.
func profile(module llvm.Module) measure.Profile {
	functions := snapshot(module)
	var size sizes
	var share shares
	var total float64
	for _, f := range functions {
		share.Memory.add(f)
		share.Call.add(f)
		share.Plain.add(f)
		for v := range f.instructions {
			*share.Op.counter(v)++
		}
		for _, b := range f.blocks {
			size.DeepestLoop = max(size.DeepestLoop, float64(b.depth))
			size.LogLargestBlock = max(size.LogLargestBlock, math.Log(float64(len(b.instructions))))
		}
		share.Unreachable += float64(f.unreachable)
		total += float64(f.size + f.unreachable)
		size.LogLargestFunction = max(size.LogLargestFunction, math.Log(float64(f.size)))
	}
	share.promote(functions)
	size.LogInstructions = math.Log1p(total)
	size.LogFunctions = math.Log1p(share.Call.Functions)
	size.LogLoops = math.Log1p(share.Plain.Loop.Loops)
	size.LogMeanFunction = size.LogInstructions - size.LogFunctions
	size.LogMeanBlock = size.LogInstructions - math.Log1p(share.Plain.Flow.Blocks)

	var values []float64 // in the order of Names
	eachField(reflect.ValueOf(size), "", func(_ string, v float64) { values = append(values, round(v)) })
	eachField(reflect.ValueOf(share), "", func(_ string, v float64) { values = append(values, round(v/max(1, total))) })
	// The slots are gone by now. They would make the sketches of all programs alike.
	return measure.Profile{Values: values, Sketch: sketch(functions)}
}

// promote turns the functions' slots into registers, step by step, and counts what each step uncovers.
func (s *shares) promote(functions []*function) {
	g := &s.Inline
	extra := meanExtraCopies(functions)
	g.Plain = meanGrowth(functions, ignoreNone)
	g.Generous = inline(functions, 2, ignoreNone).growth()
	g.InlinedCalls = float64(len(inline(functions, 1, ignoreNone).inlined))
	g.AfterLocalLoads = g.Plain - meanGrowth(functions, isReloaded)
	sizeBefore := map[*function]int{}
	for _, f := range functions {
		sizeBefore[f] = f.size
		forwardSlots(f)
	}
	g.AfterSlotLoads = g.Plain - meanGrowth(functions, ignoreNone)
	for _, f := range functions {
		dropSlots(f)
		saved := float64(sizeBefore[f] - f.size)
		others := s.SSA
		s.SSASaves += saved
		s.SSA.add(f)
		g.CopiedSlots += extra[f] * saved
		g.CopiedWaste += extra[f] * (s.SSA.Waste.Total - others.Waste.Total)
		g.CopiedConstants += extra[f] * (s.SSA.Constant.Foldable - others.Constant.Foldable)
	}
	g.AfterSlots = g.Plain - meanGrowth(functions, ignoreNone)
}

// round drops the digits that only make files long.
func round(v float64) float64 { return math.Round(v*1e6) / 1e6 }

// Names returns the name of each feature, such as memory.slot_loads.
var Names = sync.OnceValue(func() (names []string) {
	wordEnd := regexp.MustCompile(`([a-z]|SSA)([A-Z])`)
	add := func(path string, _ float64) {
		names = append(names, strings.ToLower(wordEnd.ReplaceAllString(path, "${1}_$2")))
	}
	eachField(reflect.ValueOf(sizes{}), "Size", add)
	eachField(reflect.ValueOf(shares{}), "", add)
	return names
})

// Promoted reports whether the features are those of a program that has hardly any slots left.
func Promoted(values []float64) bool {
	return values[slices.Index(Names(), "memory.slot_loads")] < 0.02
}

func eachField(group reflect.Value, path string, visit func(path string, value float64)) {
	if group.Kind() == reflect.Float64 {
		visit(strings.TrimPrefix(path, "."), group.Float())
		return
	}
	for field, inner := range group.Fields() {
		eachField(inner, path+"."+field.Name, visit)
	}
}
