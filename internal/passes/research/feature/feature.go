// Package feature describes a program by numbers from which to predict what passes will do to it.
//
// It runs no pass, so nothing of what is to be predicted leaks in. It copies the IR, and
// counts there the patterns that passes look for: once as the program stands, and once as
// if its plain local variables were registers, since they hide most patterns.
package feature

import (
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// A Profile describes one program.
type Profile struct {
	Values []float64 `json:"values"` // in the order of Names
	Sketch Sketch    `json:"sketch"`
}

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
	// SSASaves is the instructions that go with the slots, less the phis that come.
	SSASaves float64
}

type patterns struct {
	Flow     flow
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

type opcodes struct {
	Alloca, Load, Store, GEP, Phi, Select, Call, Br, Switch, Ret, Unreachable float64
	AddSub, Mul, DivRem, Shift, Bitwise, ICmp, FCmp, Float                    float64
	Trunc, ZExt, SExt, OtherCast, Vector, Other                               float64
}

func (c *opcodes) of(v *value) *float64 {
	switch v.opcode {
	case llvm.Alloca:
		return &c.Alloca
	case llvm.Load:
		return &c.Load
	case llvm.Store:
		return &c.Store
	case llvm.GEP:
		return &c.GEP
	case llvm.Phi:
		return &c.Phi
	case llvm.Select:
		return &c.Select
	case llvm.Call, llvm.Invoke:
		return &c.Call
	case llvm.Br:
		return &c.Br
	case llvm.Switch:
		return &c.Switch
	case llvm.Ret:
		return &c.Ret
	case llvm.Unreachable:
		return &c.Unreachable
	case llvm.Add, llvm.Sub:
		return &c.AddSub
	case llvm.Mul:
		return &c.Mul
	case llvm.UDiv, llvm.SDiv, llvm.URem, llvm.SRem:
		return &c.DivRem
	case llvm.Shl, llvm.LShr, llvm.AShr:
		return &c.Shift
	case llvm.And, llvm.Or, llvm.Xor:
		return &c.Bitwise
	case llvm.ICmp:
		return &c.ICmp
	case llvm.FCmp:
		return &c.FCmp
	case llvm.FAdd, llvm.FSub, llvm.FMul, llvm.FDiv, llvm.FRem, llvm.FNeg:
		return &c.Float
	case llvm.Trunc:
		return &c.Trunc
	case llvm.ZExt:
		return &c.ZExt
	case llvm.SExt:
		return &c.SExt
	case llvm.ExtractElement, llvm.InsertElement, llvm.ShuffleVector:
		return &c.Vector
	}
	if v.isCast() {
		return &c.OtherCast
	}
	return &c.Other
}

func count(is bool) float64 {
	if is {
		return 1
	}
	return 0
}

// Of describes the module. Only a worker may call it.
func Of(module llvm.Module) Profile {
	functions := snapshot(module)
	var size sizes
	var share shares
	var total float64
	for _, f := range functions {
		share.Memory.add(f)
		share.Call.add(f)
		share.Plain.add(f)
		for v := range f.instructions {
			*share.Op.of(v)++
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
	size.LogInstructions, size.LogFunctions, size.LogLoops = math.Log1p(total), math.Log1p(share.Call.Functions), math.Log1p(share.Plain.Loop.Loops)
	size.LogMeanFunction, size.LogMeanBlock = size.LogInstructions-size.LogFunctions, size.LogInstructions-math.Log1p(share.Plain.Flow.Blocks)

	profile := Profile{Sketch: sketch(functions)} // by now without slots, which make all programs look alike
	eachField(reflect.ValueOf(size), "", func(_ string, v float64) { profile.Values = append(profile.Values, round(v)) })
	eachField(reflect.ValueOf(share), "", func(_ string, v float64) { profile.Values = append(profile.Values, round(v/max(1, total))) })
	return profile
}

// promote turns the functions' slots into registers, step by step, and counts what each step uncovers.
func (s *shares) promote(functions []*function) {
	g := &s.Inline
	extra := meanExtraCopies(functions)
	g.Plain, g.Generous = meanGrowth(functions, nothing), inline(functions, 2, nothing).growth()
	g.InlinedCalls = float64(len(inline(functions, 1, nothing).inlined))
	g.AfterLocalLoads = g.Plain - meanGrowth(functions, isReloaded)
	before := map[*function]int{}
	for _, f := range functions {
		before[f] = f.size
		forwardSlots(f)
	}
	g.AfterSlotLoads = g.Plain - meanGrowth(functions, nothing)
	for _, f := range functions {
		dropSlots(f)
		saved := float64(before[f] - f.size)
		others := s.SSA
		s.SSASaves += saved
		s.SSA.add(f)
		g.CopiedSlots += extra[f] * saved
		g.CopiedWaste += extra[f] * (s.SSA.Waste.Total - others.Waste.Total)
		g.CopiedConstants += extra[f] * (s.SSA.Constant.Foldable - others.Constant.Foldable)
	}
	g.AfterSlots = g.Plain - meanGrowth(functions, nothing)
}

// round drops the digits that only make files long.
func round(v float64) float64 { return math.Round(v*1e6) / 1e6 }

// Names has the name of each feature, such as memory.slot_loads.
var Names = func() (names []string) {
	wordEnd := regexp.MustCompile(`([a-z]|SSA)([A-Z])`)
	add := func(path string, _ float64) {
		names = append(names, strings.ToLower(wordEnd.ReplaceAllString(path, "${1}_$2")))
	}
	eachField(reflect.ValueOf(sizes{}), "Size", add)
	eachField(reflect.ValueOf(shares{}), "", add)
	return names
}()

var slotLoads = slices.Index(Names, "memory.slot_loads")

// Promoted reports whether the features are those of a program that keeps hardly any plain variable in memory.
func Promoted(values []float64) bool { return values[slotLoads] < 0.02 }

func eachField(group reflect.Value, path string, visit func(path string, value float64)) {
	if group.Kind() == reflect.Float64 {
		visit(strings.TrimPrefix(path, "."), group.Float())
		return
	}
	for field, inner := range group.Fields() {
		eachField(inner, path+"."+field.Name, visit)
	}
}
