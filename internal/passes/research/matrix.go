package research

// This file measures all the pairs in two rounds. The first applies every pass to the program. Many leave it
// unchanged or change it alike, so the second applies every pass only to each distinct result.

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
)

// measureMatrices fills in the matrix of each program of the batch, and calls each as soon as it has.
func (s *Survey) measureMatrices(
	ctx context.Context, c *campaign.Campaign, batch []*Measured, each func(*Measured) error,
) error {
	var firstUnits []applyUnit
	for _, m := range batch {
		firstUnits = append(firstUnits, applyUnit{
			State:     m.Root,
			Pipelines: s.Passes.Pipelines(),
			Want:      measure.Want{Bitcode: true},
			Limit:     s.Limit,
		})
	}
	var secondUnits []applyUnit
	var owners []*Measured // of each of those
	err := campaign.Round(ctx, c, applyTask, firstUnits, func(i int, results []applied) error {
		// The root's own unit is stored by now, and so costs nothing. Repeating it keeps the graphs in order.
		secondUnits = append(secondUnits, firstUnits[i])
		secondUnits = append(secondUnits, s.planSecondPasses(batch[i], results)...)
		for len(owners) < len(secondUnits) {
			owners = append(owners, batch[i])
		}
		return nil
	})
	if err != nil {
		return err
	}
	return campaign.Round(ctx, c, applyTask, secondUnits, func(i int, results []applied) error {
		m := owners[i]
		m.results[secondUnits[i].State] = results
		if len(m.results) < len(m.states) {
			return nil
		}
		if err := s.fillMatrix(c, m); err != nil {
			return err
		}
		return each(m)
	})
}

// planSecondPasses notes the distinct states that single passes make of the root, and returns a unit for each.
func (s *Survey) planSecondPasses(m *Measured, firstResults []applied) (units []applyUnit) {
	pipelines := s.Passes.Pipelines()
	for pass, result := range firstResults {
		if result.Failure != nil {
			pipelines[pass] = "" // its pairs are lost anyway, and a hang would be waited for in every state
		} else if !slices.Contains(m.states, result.State) {
			m.states = append(m.states, result.State)
		}
	}
	want := measure.Want{Bitcode: s.keepPairs}
	for _, state := range m.states[1:] {
		units = append(units, applyUnit{State: state, Pipelines: pipelines, Want: want, Limit: s.Limit})
	}
	return units
}

// fillMatrix makes the matrix of a program that has all its results, and reports the passes that failed.
func (s *Survey) fillMatrix(c *campaign.Campaign, m *Measured) (err error) {
	m.Matrix.Single, err = s.matrixRow(c, m, m.Root, "the program")
	if err != nil {
		return err
	}
	for pass, first := range m.results[m.Root] {
		row, err := s.matrixRow(c, m, first.State, "the program after "+s.Passes[pass].Name)
		if err != nil {
			return err
		}
		m.Matrix.Double = append(m.Matrix.Double, row)
	}
	for _, results := range m.results {
		for _, result := range results {
			m.CPU += result.CPU
		}
	}
	if lost := m.Matrix.Lost(); lost > 0 {
		c.SkipMany("a pair of "+m.File, "one of its passes did not finish", lost)
	}
	return nil
}

// matrixRow returns the counts after each pass on one state. A pass that failed there has nil, and a finding.
func (s *Survey) matrixRow(
	c *campaign.Campaign, m *Measured, state campaign.Blob, stateName string,
) ([]*measure.Counts, error) {
	row := make([]*measure.Counts, len(s.Passes))
	for i, result := range m.results[state] {
		if result.Failure == nil {
			row[i] = new(result.Counts)
			continue
		}
		pass := s.Passes[i]
		failure := PassFailure{Pass: pass.Name, Pipeline: pass.Pipeline, Input: state, Failure: result.Failure}
		if err := failure.Report(c, m.File, stateName+" ("+m.File+")"); err != nil {
			return nil, err
		}
	}
	return row, nil
}
