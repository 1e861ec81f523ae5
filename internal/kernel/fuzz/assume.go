package fuzz

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/abi"
	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/mutate"
)

// Where no manifest of the user's speaks, irsift assumes, and a failure may only
// show that it assumed wrongly. So it probes: it gives all that it assumed the
// values that callers typically would. The kernel is to blame only if some probes
// reach the failing line, and none gets safely past it.

// A probe is one set of typical values.
type probe struct {
	number   int64 // for every integer; -1 for the number of threads
	block    device.Dim3
	counting bool // whether buffers count up, or are zero
}

func (j *Judge) probes() (probes []probe) {
	blocks := []device.Dim3{{}}
	if j.Vars[j.Block[0]].Assumed {
		blocks = append(blocks, device.Dim3{1, 1, 1})
		for size := uint32(32); size <= 1024; size *= 2 {
			blocks = append(blocks, device.Dim3{size, 1, 1})
		}
		if j.Kernel.Dimensions[0] > 1 {
			blocks = append(blocks, device.Dim3{8, 8, 1}, device.Dim3{16, 16, 1}, device.Dim3{32, 32, 1}, device.Dim3{32, 8, 1}, device.Dim3{32, 4, 1}, device.Dim3{8, 8, 8})
		}
	}
	for _, block := range blocks {
		for _, number := range []int64{-1, 1, 0, 2, 32, 1024} {
			probes = append(probes, probe{number, block, true}, probe{number, block, false})
		}
	}
	return probes
}

// An assumption is one line that the manifest lacks, with a probe's values for it.
type assumption struct {
	line     string
	forced   map[int]int64
	buffer   *manifest.Buffer // whose contents are assumed, if any
	lengthOf *manifest.Buffer // whose length is
}

func (j *Judge) assumptions(c *mutate.Case, p probe) (all []assumption) {
	if p.block.Count() == 0 {
		p.block = c.Dims(j.Block)
	}
	if p.number < 0 {
		p.number = int64(p.block.Count())
	}
	shape := func(key string, vars [3]int, dims device.Dim3, format string) {
		if j.Vars[vars[0]].Assumed {
			all = append(all, assumption{key + ": " + fmt.Sprintf(format, dims[0], dims[1], dims[2]), map[int]int64{vars[0]: int64(dims[0]), vars[1]: int64(dims[1]), vars[2]: int64(dims[2])}, nil, nil})
		}
	}
	for _, slot := range j.Slots {
		if slot.Buffer == nil && j.Vars[slot.Var].Assumed && len(slot.Type.Enum) == 0 {
			value := p.number
			if _, greatest := slot.Type.Range(); slot.Type.IsFloat() {
				value = slot.Type.Bits(float64(min(value, 1)))
			} else {
				value = min(value, greatest)
			}
			all = append(all, assumption{fmt.Sprintf("%s: {values: [%s]}  # under args; or its real min and max", slot.Name, slot.Type.Format(value)), map[int]int64{slot.Var: value}, nil, nil})
		}
	}
	for _, b := range j.Buffers {
		if b.Assumed && b.Object != 0 {
			half := int64(manifest.RoomyBytes / 2 / b.Elem.Size)
			line := fmt.Sprintf("%s: {length: LENGTH}  # under args; longer than the %d assumed here", b.Name, c.Values[b.Length])
			all = append(all, assumption{line, map[int]int64{b.Length: half, b.Offset: half * int64(b.Elem.Size)}, nil, b})
		}
		if b.Assumed {
			all = append(all, assumption{b.Name + ": {min: LEAST, max: GREATEST}  # under args, with its length; or unique, sorted, or role: inout", nil, b, nil})
		}
	}
	shape("block", j.Block, p.block, "[[%d, %d, %d]]")
	shape("grid", j.Grid, device.Dim3{1, 1, 1}, "[%d, %d, %d]")
	if j.Vars[j.SharedBytes].Assumed {
		all = append(all, assumption{"shared_bytes: BYTES", map[int]int64{j.SharedBytes: 4 * manifest.DefaultSharedBytes}, nil, nil})
	}
	return all
}

// assume returns the case with the assumptions replaced, or nil if the manifest forbids that.
func (j *Judge) assume(c *mutate.Case, p probe, assumptions []assumption) *mutate.Case {
	forced := map[int]int64{}
	for v, variable := range j.Vars {
		if variable.Assumed && j.Spec.Guessed {
			forced[v] = c.Values[v] // or a draft's own guesses would move them
		}
	}
	for _, a := range assumptions {
		maps.Copy(forced, a.forced)
	}
	c = j.mutator.Forcing(c, forced)
	for _, a := range assumptions {
		if c != nil && a.buffer != nil && c.Owns(a.buffer) {
			c = j.mutator.Rewrite(c, a.buffer, true, func(t *abi.Type, index int, _ int64) int64 {
				if !p.counting || t.IsFloat() {
					return 0
				}
				_, greatest := t.Range()
				return int64(index) & greatest
			})
		}
	}
	return c
}

// blameAssumptions returns the lines that would rule the bug out, or "" if none would.
func (j *Judge) blameAssumptions(ctx context.Context, t trial, bug Bug) (remedy string, err error) {
	if len(j.assumptions(t.Case, probe{})) == 0 {
		return "", nil
	}
	if text := j.Kernel.Site(bug.Fault.Actor.Site).Assertion; j.Spec.Guessed && bug.Fault.Kind == device.Assertion {
		// Whatever a kernel asserts, it may be asking of its callers.
		return fmt.Sprintf("require: [%q]  # or whatever keeps the kernel from this line", cmp.Or(text, "CONDITION")), nil
	}
	// try reports whether the case fails in the same way, and else whether it gets past the line.
	try := func(p probe, assumptions []assumption) (fails, passes bool) {
		c := j.assume(t.Case, p, assumptions)
		if c == nil || err != nil {
			return false, false
		}
		var v Verdict
		v, err = j.verdict(ctx, trial{c, t.schedule}, j.patience/screening/8)
		reached := func(site uint32) bool { return v.features != nil && v.features[j.Kernel.Site(site).Edge] != 0 }
		if Key(j.Contract, v.Fault) == bug.Key {
			return true, false
		}
		// For a failed assertion or two barriers, not getting there is passing.
		avoids := bug.Fault.Kind == device.Assertion || bug.Fault.Kind == device.BarrierDivergence
		finishes := v.Fault.Kind == device.NoFault || v.Fault.Kind == device.SameValueRace || v.Fault.Kind == device.SkippedBarrier
		return false, finishes && avoids || reached(bug.Fault.Actor.Site) && v.Fault.Kind < device.DivisionByZero
	}
	probes, confirmed := j.probes(), false
	safe := slices.IndexFunc(probes, func(p probe) bool {
		fails, passes := try(p, j.assumptions(t.Case, p))
		// Odd little sizes break many a correct kernel, so they can only acquit.
		confirmed = confirmed || fails && (p.number < 0 || p.number >= 32)
		return passes
	})
	if safe < 0 && confirmed {
		return "", err
	}
	// The best advice lets the kernel get past the line. The next best only keeps it from failing there.
	p := probes[max(safe, 0)]
	var lines, avoiding []string
	for _, a := range j.assumptions(t.Case, p) {
		if a.lengthOf != nil && a.lengthOf.Object != int(bug.Fault.Object) {
			continue // a longer buffer would only move the bad value elsewhere
		}
		if fails, passes := try(p, []assumption{a}); passes {
			return a.line, err
		} else if !fails && j.assume(t.Case, p, []assumption{a}) != nil {
			avoiding = append(avoiding, a.line)
		}
		lines = append(lines, a.line)
	}
	if len(avoiding) > 0 {
		lines = avoiding
	}
	return strings.Join(lines, "\n"), err
}
