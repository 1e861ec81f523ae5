package testcase

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
)

// repairTries is the effort spent on one broken case, before it is given up.
const repairTries = 48

// A condition is what a variable, a buffer or a requirement asks of a case.
type condition struct {
	line    int
	subject string
	sources []int // the free variables that it follows from
	require *manifest.Expr
}

// listConditions lists them in the order in which settle checks them.
func (m *Mutator) listConditions() {
	sources := make([][]int, len(m.Vars))
	for _, v := range m.free {
		sources[v] = []int{v}
	}
	add := func(line int, subject string, uses []int, require *manifest.Expr) (all []int) {
		for _, v := range uses {
			all = append(all, sources[v]...)
		}
		slices.Sort(all)
		all = slices.Compact(all)
		m.conditions = append(m.conditions, condition{line, subject, all, require})
		return all
	}
	for _, v := range m.Order {
		sources[v] = append(sources[v], add(m.Vars[v].Line, m.Vars[v].Name, m.Uses(v), nil)...)
	}
	for _, b := range m.Buffers {
		uses := []int{b.Length, b.Offset, b.Aliased}
		if b.Alias != nil {
			uses = append(uses, b.Alias.Length)
		}
		for i := range b.Parts {
			uses = append(uses, b.Parts[i].Domain.Uses()...)
		}
		add(b.Line, b.Name, uses, nil)
	}
	for _, e := range m.Require {
		add(e.Line, e.Value, e.Uses, e)
	}
}

// A breach is the first condition that some values do not meet, if there is one.
type breach struct {
	rank      int // among the conditions, so a later breach is progress
	complaint string
}

func (b breach) exists() bool { return b.complaint != "" }

// settle moves each variable to the nearest value of its domain, and checks the rest.
func (m *Mutator) settle(values []int64) breach {
	for rank, v := range m.Order {
		if m.pinned != nil && m.pinned[v] {
			continue
		}
		bounds, ok := m.Domain(v, values).In(values, m.scratch)
		if !ok {
			return breach{rank, "no value is within the bounds, and CUDA's limits, for"}
		}
		values[v] = bounds.Nearest(values[v])
	}
	for i, b := range m.Buffers {
		if complaint := m.settleBuffer(b, values); complaint != "" {
			return breach{len(m.Order) + i, complaint}
		}
	}
	for i, e := range m.Require {
		// Forced values override a draft's guesses, but never the limit on threads.
		waived := m.pinned != nil && m.Spec.Guessed && i < len(m.Require)-1
		if holds := e.Eval(values); (holds == 0 || holds == manifest.Undefined) && !waived {
			return breach{len(m.Order) + len(m.Buffers) + i, "no case was found that satisfies"}
		}
	}
	return breach{}
}

func (m *Mutator) settleBuffer(b *manifest.Buffer, values []int64) (complaint string) {
	c := Case{Values: values}
	if b.OffsetStep > 1 {
		values[b.Offset] -= values[b.Offset] % int64(b.OffsetStep) // its bounds are multiples too
	}
	if values[b.Aliased] != 0 && c.Bytes(b) > values[b.Alias.Length]*int64(b.Alias.Elem.Size) {
		return "the buffer that it aliases is too small for"
	}
	if !c.Owns(b) || values[b.Length] == 0 {
		return ""
	}
	if b.Order != "" && c.Bytes(b) > manifest.MaxContent {
		return "an order cannot be kept in more than 16 MiB of"
	}
	for i := range b.Parts {
		domain := &b.Parts[i].Domain
		if domain.Free && b.Order == "" {
			continue
		}
		bounds, ok := domain.In(values, m.scratch)
		span := uint64(bounds.Greatest - bounds.Least)
		if !ok || b.Order == manifest.Unique && span < uint64(values[b.Length]-1) || b.Order == manifest.Offsets && values[b.Length] == 1 && span > 0 {
			return "no contents are within the bounds of"
		}
	}
	return ""
}

// solve searches near the values for some that meet every condition.
func (m *Mutator) solve(values []int64, tries int) breach {
	worst := m.settle(values)
	for ; worst.exists() && tries > 0; tries-- {
		unmet := &m.conditions[worst.rank]
		if len(unmet.sources) == 0 {
			break
		}
		m.trial = append(m.trial[:0], values...)
		for range 1 + m.random.IntN(2) {
			if v := pick(m.random, unmet.sources); !m.keeps(v) {
				m.trial[v] = m.guess(v, m.trial, unmet.require)
			}
		}
		if next := m.settle(m.trial); !next.exists() || next.rank >= worst.rank {
			worst = next
			copy(values, m.trial)
		}
	}
	return worst
}

// guess proposes a value that may make the condition hold.
func (m *Mutator) guess(v int, values []int64, condition *manifest.Expr) int64 {
	bounds, ok := m.Domain(v, values).In(values, m.scratch)
	if !ok {
		return values[v]
	}
	if condition == nil || len(condition.Parts) == 0 || m.random.IntN(4) == 0 {
		return m.draw(&bounds, values[v])
	}
	part := pick(m.random, condition.Parts)(values)
	old := values[v]
	switch way := m.random.IntN(6); {
	case way == 3 && part > 0 && old != 0:
		return pick(m.random, condition.Parts)(values) / max(1, part/old) // a factor that makes one part the other
	case way == 0 && part > 0:
		return (old/part + m.random.Int64N(2)) * part // a multiple
	case way == 1:
		return old + part - pick(m.random, condition.Parts)(values)
	case way == 2:
		return old / 2
	default:
		return part + m.random.Int64N(3) - 1
	}
}
