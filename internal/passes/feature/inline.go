package feature

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// The inliner's limits, in instructions, of which it counts a call as six.
const (
	inlineLimit = 45
	hintedLimit = 65
	callCost    = 6
	// largestFolded is the size of function up to which a call's constant arguments are followed.
	largestFolded = 400
)

// An extent is a function as it would be inlined, with its own small callees inside it.
type extent struct {
	size, cost float64
	branches   bool
}

// An inlining estimates, from the leaves of the call graph up, what the inliner would do.
type inlining struct {
	scale   float64               // of the limits
	saving  func(*value) bool     // whether an instruction is taken to be gone already
	extents map[*function]*extent // nil for a function whose callees are being visited
	inlined map[*value]extent     // by call
}

// inlineGrowth returns the instructions that inlining would add, and the calls that it would replace.
func inlineGrowth(functions []*function, scale float64, saving func(*value) bool) (growth, calls float64) {
	in := inlining{scale, saving, map[*function]*extent{}, map[*value]extent{}}
	remaining := map[*function]int{}
	for _, f := range functions {
		in.visit(f)
		remaining[f] = f.uses
	}
	for _, f := range functions {
		for call := range f.instructions {
			if body, inlined := in.inlined[call]; inlined {
				growth, calls = growth+body.size-2, calls+1 // the call and the return go
				if remaining[call.callee()]--; remaining[call.callee()] == 0 && call.callee().discardable {
					growth -= in.extents[call.callee()].size
				}
			}
		}
	}
	return growth, calls
}

func (in inlining) visit(f *function) {
	if _, seen := in.extents[f]; seen {
		return
	}
	in.extents[f] = nil
	for call := range f.instructions {
		if callee := call.callee(); callee != nil && callee.blocks != nil {
			in.visit(callee)
			in.consider(call, callee)
		}
	}
	in.extents[f] = new(in.measure(f, nil))
}

func (in inlining) consider(call *value, callee *function) {
	if in.extents[callee] == nil || callee.noInline || callee.recursive {
		return
	}
	body, arguments := *in.extents[callee], call.operands[:len(call.operands)-1]
	if callee.size <= largestFolded {
		body = in.measure(callee, arguments)
	}
	limit := in.scale * inlineLimit
	if callee.hinted {
		limit = in.scale * hintedLimit
	}
	if call.block.terminator().opcode == llvm.Unreachable { // such a call is cold
		limit = 0
	} else if !body.branches {
		limit *= 1.5
	}
	if lastUse := callee.local && callee.uses == 1; lastUse || body.cost-callCost-float64(len(arguments)) < limit {
		in.inlined[call] = body
	}
}

func (in inlining) measure(f *function, arguments []*value) (e extent) {
	folded := fold(f, arguments)
	// Accesses to the caller's own allocas are free, since they can then be split up.
	local := map[*value]bool{}
	for i, argument := range arguments[:min(len(arguments), len(f.params))] {
		local[f.params[i]] = argument.opcode == llvm.Alloca
	}
	for v := range f.instructions {
		body, inlined := in.inlined[v]
		local[v] = v.opcode == llvm.GEP && local[v.operands[0]] && v.last().isConstant()
		switch {
		case !folded.live[v.block] || folded.folds(v) || in.saving(v):
		case inlined:
			e = extent{e.size + body.size - 1, e.cost + body.cost, e.branches || body.branches}
		case v.isAccess() && local[v.last()]:
			e.size++
		default:
			e = extent{e.size + 1, e.cost + v.inlineCost(), e.branches || v == v.block.terminator() && len(v.block.successors) > 1}
		}
	}
	return e
}

func (v *value) inlineCost() float64 {
	switch v.opcode {
	case llvm.Call, llvm.Invoke:
		if v.callee() != nil && strings.HasPrefix(v.callee().name, "llvm.") {
			return 1
		}
		return float64(callCost + len(v.operands) - 1)
	case llvm.Br, llvm.Switch:
		return count(len(v.block.successors) > 1) * float64(2*len(v.block.successors)-3)
	case llvm.GEP:
		return count(!v.last().isConstant())
	case llvm.ZExt, llvm.SExt:
		return count(v.operands[0].opcode != llvm.Load)
	case llvm.Alloca, llvm.Phi, llvm.Ret, llvm.Unreachable, llvm.Trunc, llvm.PtrToInt, llvm.IntToPtr, llvm.BitCast:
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
}

func nothing(*value) bool { return false }

func meanGrowth(functions []*function, saving func(*value) bool) (growth float64) {
	scales := []float64{0.85, 1, 1.15}
	for _, scale := range scales {
		added, _ := inlineGrowth(functions, scale, saving)
		growth += added / float64(len(scales))
	}
	return growth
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
