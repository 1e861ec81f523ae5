// Package graph turns measurements of pass pairs into interactions, as OptGraph
// defines them. For a metric m and a program P:
//
//	gain(B | P)    = (m(P)    - m(B(P)))    / m(P)
//	gain(B | A, P) = (m(A(P)) - m(B(A(P)))) / m(P)
//	I(A, B, P)     = gain(B | A, P) - gain(B | P)
package graph

import (
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/report"
)

// DefaultThreshold is the size from which an interaction is no longer weak.
const DefaultThreshold = 0.005

// A Matrix holds the counts of one program under every pass and pair of passes.
// An entry is nil where a pass failed.
type Matrix struct {
	Passes  []string
	Program measure.Counts
	Single  []*measure.Counts   // Single[a] counts A(P)
	Double  [][]*measure.Counts // Double[a][b] counts B(A(P))
}

// A Label classifies an interaction.
type Label string

// The labels.
const (
	Synergy    Label = "synergy"
	Antagonism Label = "antagonism"
	Weak       Label = "weak"
	Undefined  Label = "undefined" // the program has none of the metric
)

// A Pair is the effect, on one metric, of running A before B.
type Pair struct {
	A           string         `json:"a"`
	B           string         `json:"b"`
	Metric      measure.Metric `json:"metric"`
	Interaction *float64       `json:"interaction"`
	// InteractionAbs is the interaction as a signed count, before the division by Base.
	InteractionAbs int   `json:"interaction_abs"`
	Label          Label `json:"label"`
	Base           int   `json:"base"`
	AfterA         int   `json:"after_a"`
	AfterB         int   `json:"after_b"`
	AfterAB        int   `json:"after_ab"`
}

// GainAlone returns how much B removes from the program.
func (p Pair) GainAlone() int { return p.Base - p.AfterB }

// GainAfterA returns how much B removes when A has run first.
func (p Pair) GainAfterA() int { return p.AfterA - p.AfterAB }

// share returns the interaction. Base must not be zero.
func (p Pair) share() float64 { return float64(p.InteractionAbs) / float64(p.Base) }

func (m Matrix) has(a, b int) bool {
	return m.Single[a] != nil && m.Single[b] != nil && m.Double[a][b] != nil
}

// Lost returns the number of pairs that were not measured.
func (m Matrix) Lost() (lost int) {
	for a := range m.Passes {
		for b := range m.Passes {
			if a != b && !m.has(a, b) {
				lost++
			}
		}
	}
	return lost
}

// pair returns the counts of a pair, not yet classified.
func (m Matrix) pair(a, b int, metric measure.Metric) Pair {
	p := Pair{
		A:       m.Passes[a],
		B:       m.Passes[b],
		Metric:  metric,
		Label:   Undefined,
		Base:    m.Program[metric],
		AfterA:  m.Single[a][metric],
		AfterB:  m.Single[b][metric],
		AfterAB: m.Double[a][b][metric],
	}
	p.InteractionAbs = p.GainAfterA() - p.GainAlone()
	return p
}

// Pairs returns every metric of every ordered pair that was measured.
func (m Matrix) Pairs(threshold float64) []Pair {
	pairs := []Pair{}
	for a := range m.Passes {
		for b := range m.Passes {
			if a == b || !m.has(a, b) {
				continue
			}
			for metric := range measure.NumMetrics {
				pair := m.pair(a, b, metric)
				if pair.Base > 0 {
					pair.Interaction = new(pair.share())
					pair.Label = Classify(*pair.Interaction, threshold)
				}
				pairs = append(pairs, pair)
			}
		}
	}
	return pairs
}

// Classify labels an interaction that is defined.
func Classify(interaction, threshold float64) Label {
	switch {
	case interaction > threshold:
		return Synergy
	case interaction < -threshold:
		return Antagonism
	}
	return Weak
}

// Table has the columns of the pairs' JSON.
func Table(pairs []Pair) report.Table {
	table := report.Table{Columns: []string{
		"a", "b", "metric", "interaction", "interaction_abs", "label", "base", "after_a", "after_b", "after_ab",
	}}
	for _, p := range pairs {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(p.A),
			report.Text(p.B),
			report.Text(p.Metric.String()),
			report.Optional(p.Interaction, -1),
			report.Count(p.InteractionAbs),
			report.Text(string(p.Label)),
			report.Count(p.Base),
			report.Count(p.AfterA),
			report.Count(p.AfterB),
			report.Count(p.AfterAB),
		})
	}
	return table
}
