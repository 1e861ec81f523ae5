package feature

// This file simulates LLVM's inliner with a simplified cost model, to estimate how much it would grow the program.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// The inliner's thresholds and costs, in instructions.
const (
	inlineLimit = 45
	hintedLimit = 65
	coldLimit   = 9
	callCost    = 6
	// coldShare is the frequency below which a call is cold.
	coldShare = 0.02
	// maxFoldedSize is the size of function up to which the constant arguments of each of many calls are followed.
	maxFoldedSize = 400
)

// An inlinedBody is a function as it would be inlined, with its own small callees inside it.
type inlinedBody struct {
	size, cost float64
	branches   bool
}

// An inlining estimates, from the leaves of the call graph up, what the inliner would do.
type inlining struct {
	scale    float64                    // of the limits
	ignore   func(*value) bool          // whether an instruction is taken to be gone already
	bodies   map[*function]*inlinedBody // nil for a function whose callees are being visited
	inlined  map[*value]inlinedBody     // by call
	bottomUp []*function                // callees before their callers
	stays    map[*function]bool
}

func inline(functions []*function, scale float64, ignore func(*value) bool) *inlining {
	in := &inlining{
		scale:   scale,
		ignore:  ignore,
		bodies:  map[*function]*inlinedBody{},
		inlined: map[*value]inlinedBody{},
		stays:   map[*function]bool{},
	}
	remaining := map[*function]int{}
	for _, f := range functions {
		in.visit(f)
		remaining[f] = f.uses
	}
	for call := range in.inlined {
		remaining[call.callee()]--
	}
	for _, f := range functions {
		in.stays[f] = remaining[f] > 0 || f.uses == 0 || !f.discardable
	}
	return in
}

// growth returns the instructions that the program gains. A copy has only what its arguments leave alive.
func (in *inlining) growth() (growth float64) {
	for _, f := range in.bottomUp {
		growth -= float64(f.unreachable) * count(!in.stays[f])
		for v := range f.instructions {
			if !in.stays[f] {
				growth -= count(!in.ignore(v))
			} else if body, inlined := in.inlined[v]; inlined {
				growth += body.size - 2 // without the call and the return
			}
		}
	}
	return growth
}

// copies returns how many copies of each function's body the program ends with.
func (in *inlining) copies() map[*function]float64 {
	copies := map[*function]float64{}
	for _, f := range slices.Backward(in.bottomUp) {
		copies[f] += count(in.stays[f])
		for call := range f.instructions {
			if _, inlined := in.inlined[call]; inlined {
				copies[call.callee()] += copies[f]
			}
		}
	}
	return copies
}

func (in *inlining) visit(f *function) {
	if _, seen := in.bodies[f]; seen {
		return
	}
	in.bodies[f] = nil
	for call := range f.instructions {
		if callee := call.callee(); callee != nil && callee.blocks != nil {
			in.visit(callee)
			in.consider(call, callee)
		}
	}
	in.bodies[f] = new(in.measure(f, nil))
	in.bottomUp = append(in.bottomUp, f)
}

// consider decides whether the call is inlined.
func (in *inlining) consider(call *value, callee *function) {
	if in.bodies[callee] == nil || callee.noInline || callee.recursive {
		return
	}
	body := *in.bodies[callee]
	arguments := call.arguments()
	lastUse := callee.local && callee.uses == 1
	if lastUse || callee.size <= maxFoldedSize {
		body = in.measure(callee, arguments)
	}
	limit := in.scale * inlineLimit
	if callee.inlineHint {
		limit = in.scale * hintedLimit
	}
	switch {
	case call.block.terminator().opcode == llvm.Unreachable:
		limit = 0
	case call.block.frequency < coldShare/in.scale/in.scale:
		limit = in.scale * coldLimit
	case !body.branches:
		limit *= 1.5
	}
	if lastUse || body.cost-callCost-float64(len(arguments)) < limit {
		in.inlined[call] = body
	}
}

func (in *inlining) measure(f *function, arguments []*value) (total inlinedBody) {
	folded := propagate(f, arguments)
	// Accesses to the caller's own allocas are free, since they can then be split up.
	local := map[*value]bool{}
	for i, argument := range arguments[:min(len(arguments), len(f.params))] {
		local[f.params[i]] = argument.opcode == llvm.Alloca
	}
	for v := range f.instructions {
		body, inlined := in.inlined[v]
		local[v] = v.opcode == llvm.GEP && local[v.operands[0]] && v.last().isConstant()
		isTerminator := v == v.block.terminator()
		successors := v.block.successors
		switch {
		case !folded.live[v.block] || folded.folds(v) || in.ignore(v):
		case isTerminator && len(successors) == 1 && len(successors[0].predecessors) == 1: // the blocks merge
		case inlined:
			total.size += body.size - 1
			total.cost += body.cost
			total.branches = total.branches || body.branches
		case v.isAccess() && local[v.last()]:
			total.size++
		default:
			total.size++
			total.cost += v.inlineCost()
			total.branches = total.branches || isTerminator && len(successors) > 1
		}
	}
	return total
}

func (v *value) inlineCost() float64 {
	switch v.opcode {
	case llvm.Call, llvm.Invoke:
		switch callee := v.callee(); {
		case callee == nil: // only a direct call has a penalty
			return float64(len(v.operands))
		case strings.HasPrefix(callee.name, "llvm."):
			return 1
		}
		return float64(callCost + len(v.operands) - 1)
	case llvm.Br, llvm.Switch:
		return count(len(v.block.successors) > 1) * float64(2*len(v.block.successors)-3)
	case llvm.GEP:
		return count(!v.last().isConstant())
	case llvm.ZExt, llvm.SExt:
		return count(v.operands[0].opcode != llvm.Load)
	case llvm.Phi, llvm.Ret, llvm.Unreachable, llvm.Trunc, llvm.PtrToInt, llvm.IntToPtr, llvm.BitCast:
		return 0
	}
	return 1
}

// growths has the instructions that inlining would add. Since a call near the limit may go either
// way, each is the mean over limits that are a little lower and higher.
type growths struct {
	Plain, InlinedCalls float64
	Generous            float64 // under twice the limits
	// These are by how much less it would add, were the program first changed in some way.
	AfterLocalLoads, AfterSlotLoads, AfterSlots float64
	// These are what the copies add of things that other passes remove.
	CopiedSlots, CopiedWaste, CopiedConstants float64
}

func ignoreNone(*value) bool { return false }

// scales multiply the limits.
var scales = []float64{0.93, 1, 1.07}

func meanGrowth(functions []*function, ignore func(*value) bool) (growth float64) {
	for _, scale := range scales {
		growth += inline(functions, scale, ignore).growth() / float64(len(scales))
	}
	return growth
}

// meanExtraCopies returns how many more copies of each function there would be.
func meanExtraCopies(functions []*function) map[*function]float64 {
	extra := map[*function]float64{}
	for _, scale := range scales {
		for f, copies := range inline(functions, scale, ignoreNone).copies() {
			extra[f] += (copies - 1) / float64(len(scales))
		}
	}
	return extra
}

// isReloaded reports whether the instruction loads a slot that its own block has accessed before.
func isReloaded(v *value) bool {
	if v.opcode != llvm.Load || !v.usesSlot() {
		return false
	}
	users := v.last().users
	at := slices.Index(users, v)
	return at > 0 && users[at-1].block == v.block
}
