package fuzz

import "context"

// Run is Subject.Fuzz.
//
//go:fix inline
func Run(ctx context.Context, s Subject, reference *Subject, settings Settings, plan Plan) (Result, error) {
	return Subject{Contract: s.Contract, Device: s.Device, GPU: s.GPU, Reference: reference}.Fuzz(ctx, settings, plan)
}

// NewOracle is Subject.NewOracle.
//
//go:fix inline
func NewOracle(s Subject, reference *Subject, limit, seed uint64) *Oracle {
	return Subject{Contract: s.Contract, Device: s.Device, GPU: s.GPU, Reference: reference}.NewOracle(limit, seed)
}
