package mutate

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/kernel/manifest"
)

// A Mutator makes cases that keep one contract.
type Mutator struct {
	*manifest.Contract
	random *rand.Rand
	// KeepShape stops it from choosing launch shapes.
	KeepShape bool

	free    []int   // the variables that leave a choice
	sources [][]int // for each variable, the free ones that it follows from
	varied  []*manifest.Buffer
	scratch []int64
	pinned  []bool // variables that settle leaves alone; nil for none
}

// New returns a mutator whose choices follow from the seed.
func New(contract *manifest.Contract, seed uint64) *Mutator {
	m := &Mutator{Contract: contract, random: rand.New(rand.NewPCG(seed, 0)), sources: make([][]int, len(contract.Vars)), scratch: make([]int64, 0, 64)}
	none := make([]int64, len(contract.Vars))
	for _, v := range contract.Order {
		m.sources[v] = m.sourcesOf(contract.Uses(v))
		if slices.ContainsFunc(contract.Vars[v].Domains, func(d manifest.Domain) bool {
			bounds, _ := d.In(none, nil)
			return !d.IsFixed() && (len(d.Uses()) > 0 || bounds.Least != bounds.Greatest)
		}) {
			m.free, m.sources[v] = append(m.free, v), append(m.sources[v], v)
		}
	}
	m.varied = slices.DeleteFunc(slices.Clone(contract.Buffers), func(b *manifest.Buffer) bool { return b.Out || b.Content != nil || len(b.Parts) == 0 })
	return m
}

func (m *Mutator) sourcesOf(vars []int) (sources []int) {
	for _, v := range vars {
		sources = append(sources, m.sources[v]...)
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

func (m *Mutator) blank() *Case {
	return &Case{make([]int64, len(m.Vars)), make([]Content, len(m.Buffers))}
}

// A breach is the first condition that some values do not meet.
type breach struct {
	rank      int // conditions are checked in order, so a later breach is progress
	line      int
	complaint string
	subject   string
	uses      []int
	condition *manifest.Expr
}

// settle moves each variable to the nearest value of its domain, and checks the rest.
func (m *Mutator) settle(values []int64) *breach {
	for rank, v := range m.Order {
		if m.pinned != nil && m.pinned[v] {
			continue
		}
		bounds, ok := m.Domain(v, values).In(values, m.scratch)
		if !ok {
			return &breach{rank, m.Vars[v].Line, "no value is within the bounds, and CUDA's limits, for", m.Vars[v].Name, m.Uses(v), nil}
		}
		values[v] = bounds.Nearest(values[v])
	}
	for i, b := range m.Buffers {
		if complaint, uses := m.checkBuffer(b, values); complaint != "" {
			return &breach{len(m.Order) + i, b.Line, complaint, b.Name, uses, nil}
		}
	}
	for i, e := range m.Require {
		if holds := e.Eval(values); (holds == 0 || holds == manifest.Undefined) && (m.pinned == nil || !m.Spec.Guessed || i == len(m.Require)-1) {
			return &breach{len(m.Order) + len(m.Buffers) + i, e.Line, "no case was found that satisfies", e.Value, e.Uses, e}
		}
	}
	return nil
}

func (m *Mutator) checkBuffer(b *manifest.Buffer, values []int64) (complaint string, uses []int) {
	c := Case{Values: values}
	if values[b.Offset]%int64(b.OffsetStep) != 0 {
		values[b.Offset] -= values[b.Offset] % int64(b.OffsetStep) // its bounds are multiples too
	}
	if values[b.Aliased] != 0 && c.Bytes(b) > values[b.Alias.Length]*int64(b.Alias.Elem.Size) {
		return "the buffer that it aliases is too small for", []int{b.Aliased, b.Offset, b.Length, b.Alias.Length}
	}
	if !c.Owns(b) || values[b.Length] == 0 {
		return "", nil
	}
	if b.Order != "" && c.Bytes(b) > manifest.MaxContent {
		return "an order cannot be kept in more than 16 MiB of", []int{b.Length}
	}
	for i := range b.Parts {
		domain := &b.Parts[i].Domain
		if domain.Free && b.Order == "" {
			continue
		}
		bounds, ok := domain.In(values, m.scratch)
		span := uint64(bounds.Greatest - bounds.Least)
		if !ok || b.Order == manifest.Unique && span < uint64(values[b.Length]-1) || b.Order == manifest.Offsets && values[b.Length] == 1 && span > 0 {
			return "no contents are within the bounds of", append(domain.Uses(), b.Length)
		}
	}
	return "", nil
}

// solve searches near the values for some that meet every condition.
func (m *Mutator) solve(values []int64, tries int) *breach {
	worst := m.settle(values)
	var trial []int64
	for ; worst != nil && tries > 0; tries-- {
		sources := m.sourcesOf(worst.uses)
		if len(sources) == 0 {
			break
		}
		trial = append(trial[:0], values...)
		for range 1 + m.random.IntN(2) {
			v := pick(m.random, sources)
			trial[v] = m.guess(v, trial, worst.condition)
		}
		if next := m.settle(trial); next == nil || next.rank >= worst.rank {
			worst = next
			copy(values, trial)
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
	part, old := pick(m.random, condition.Parts)(values), values[v]
	switch way := m.random.IntN(5); {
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

// repair makes the case keep the contract, changing as little as it can.
func (m *Mutator) repair(c *Case) bool {
	const tries = 48
	if m.solve(c.Values, tries) != nil {
		return false
	}
	m.fitContents(c)
	return true
}

// Canonical returns the contract's plainest case, which does not depend on the
// seed. If it finds none, the error names the condition that stands in the way.
func Canonical(contract *manifest.Contract) (*Case, error) {
	const restarts, tries = 100, 400
	m := New(contract, 0)
	c := m.blank()
	for _, slot := range m.Slots {
		if slot.Buffer == nil && slot.Type.IsInteger() {
			c.Values[slot.Var] = 1
		} else if slot.Buffer == nil {
			c.Values[slot.Var] = slot.Type.Bits(1)
		}
	}
	var furthest *breach
	for range restarts {
		last := m.solve(c.Values, tries)
		if last == nil {
			m.fitContents(c)
			return c, nil
		}
		if furthest == nil || last.rank > furthest.rank {
			furthest = last
		}
		m.redraw(c.Values)
	}
	return nil, fault.Inputf("%s:%d: the manifest cannot be satisfied: %s %s", contract.Spec.File, cmp.Or(furthest.line, contract.Spec.Line), furthest.complaint, furthest.subject)
}

// With returns the case with some variables changed and the others following, or
// nil if that breaks the contract.
func (m *Mutator) With(c *Case, change func(values []int64)) *Case {
	changed := c.Clone()
	if change(changed.Values); m.settle(changed.Values) != nil {
		return nil
	}
	m.fitContents(changed)
	return changed
}

// Forcing is With for values that their own domains, being only assumed, need not allow.
func (m *Mutator) Forcing(c *Case, forced map[int]int64) *Case {
	m.pinned = make([]bool, len(m.Vars))
	defer func() { m.pinned = nil }()
	return m.With(c, func(values []int64) {
		for v, value := range forced {
			values[v], m.pinned[v] = value, true
		}
	})
}

// Adopt returns a case of another contract as one of this, with the same arguments
// and this contract's launch, or nil if there is no such launch.
func (m *Mutator) Adopt(from *manifest.Contract, c *Case) *Case {
	adopted, forced := m.blank(), map[int]int64{}
	for v, variable := range m.Vars {
		if i := slices.IndexFunc(from.Vars, func(other manifest.Var) bool { return other.Name == variable.Name }); i >= 0 {
			if adopted.Values[v] = c.Values[i]; !m.isShape(v) && v != m.SharedBytes {
				forced[v] = c.Values[i]
			}
		}
	}
	adopted = m.Forcing(adopted, forced)
	for _, b := range from.Buffers {
		if own := m.Counterpart(b); own != nil && adopted != nil {
			adopted.Contents[own.Index] = c.Contents[b.Index]
		}
	}
	return adopted
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
