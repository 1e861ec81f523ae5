package testcase

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
)

// A Mutator makes cases that keep one contract.
type Mutator struct {
	*manifest.Contract
	random *rand.Rand
	// KeepShape stops it from choosing launch shapes.
	KeepShape bool

	free           []int // the variables that leave a choice, in the contract's order
	conditions     []condition
	varied         []*manifest.Buffer
	scratch, trial []int64
	pinned         []bool // variables that settle leaves alone; nil for none
}

// New returns a mutator whose choices follow from the seed.
func New(contract *manifest.Contract, seed uint64) *Mutator {
	m := &Mutator{Contract: contract, random: rand.New(rand.NewPCG(seed, 0)), scratch: make([]int64, 0, 64)}
	none := make([]int64, len(contract.Vars))
	for _, v := range contract.Order {
		if slices.ContainsFunc(contract.Vars[v].Domains, func(d manifest.Domain) bool {
			bounds, _ := d.In(none, nil)
			return !d.IsFixed() && (len(d.Uses()) > 0 || bounds.Least != bounds.Greatest)
		}) {
			m.free = append(m.free, v)
		}
	}
	m.listConditions()
	m.varied = slices.DeleteFunc(slices.Clone(contract.Buffers), func(b *manifest.Buffer) bool { return b.Out || b.Content != nil || len(b.Parts) == 0 })
	return m
}

func (m *Mutator) blank() *Case {
	return &Case{make([]int64, len(m.Vars)), make([]Content, len(m.Buffers))}
}

// repair makes the case keep the contract, changing as little as it can.
func (m *Mutator) repair(c *Case) bool {
	if m.solve(c.Values, repairTries).exists() {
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
	var furthest breach
	for range restarts {
		last := m.solve(c.Values, tries)
		if !last.exists() {
			m.fitContents(c)
			return c, nil
		}
		if !furthest.exists() || last.rank > furthest.rank {
			furthest = last
		}
		m.redraw(c.Values)
	}
	unmet := m.conditions[furthest.rank]
	return nil, manifest.Errorf(contract.Spec.File, cmp.Or(unmet.line, contract.Spec.Line), "the manifest cannot be satisfied: %s %s", furthest.complaint, unmet.subject)
}

// With returns the case with some variables changed and the others following, or
// nil if that breaks the contract.
func (m *Mutator) With(c *Case, change func(values []int64)) *Case {
	changed := c.Clone()
	change(changed.Values)
	if m.settle(changed.Values).exists() {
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
			values[v] = value
			m.pinned[v] = true
		}
	})
}

// Adopt returns a case of another contract as one of this, with the same arguments
// and this contract's launch, or nil if there is no such launch.
func (m *Mutator) Adopt(from *manifest.Contract, c *Case) *Case {
	adopted := m.blank()
	forced := map[int]int64{}
	for v, variable := range m.Vars {
		if i := slices.IndexFunc(from.Vars, func(other manifest.Var) bool { return other.Name == variable.Name }); i >= 0 && v != m.SharedBytes {
			adopted.Values[v] = c.Values[i]
			if !m.isShape(v) {
				forced[v] = c.Values[i]
			}
		}
	}
	adopted.Values[m.SharedBytes] = c.Values[from.SharedBytes] // not by name, which an argument may share
	adopted = m.Forcing(adopted, forced)
	for _, b := range from.Buffers {
		if own := m.Counterpart(b); own != nil && adopted != nil {
			adopted.Contents[own.Index] = c.Contents[b.Index]
		}
	}
	return adopted
}

// Repaired returns the case that is nearest to one of another contract for the same kernel, or nil if it finds none.
func (m *Mutator) Repaired(from *manifest.Contract, c *Case) *Case {
	repaired := m.blank()
	for v, variable := range m.Vars {
		named := func(other manifest.Var) bool { return other.Name == variable.Name }
		if i := slices.IndexFunc(from.Vars, named); i >= 0 {
			repaired.Values[v] = c.Values[i]
		}
	}
	repaired.Values[m.SharedBytes] = c.Values[from.SharedBytes] // not by name, which an argument may share
	for _, b := range from.Buffers {
		if own := m.Counterpart(b); own != nil {
			repaired.Contents[own.Index].Data = c.Contents[b.Index].Data
		}
	}
	if !m.repair(repaired) {
		return nil
	}
	return repaired
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
