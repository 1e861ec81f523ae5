package run

// A last round under ThreadSanitizer has another timing, so it may show an outcome that the others missed.
// Its reports are logged, and decide nothing.

import (
	"cmp"
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
)

// sanitized is what a round under ThreadSanitizer gave, besides its samples.
type sanitized struct {
	Reports map[oracle.Side]string `json:"reports"`
	Failure string                 `json:"failure,omitempty"` // why there was no round after all
}

// sanitize keeps the samples of all sides or of none.
func (s *sampler) sanitize(ctx context.Context, team, round int) error {
	result := &sanitized{Reports: map[oracle.Side]string{}}
	s.result.Sanitized = result
	var samples oracle.Samples
	for _, side := range sidesOf(s.Sides) {
		ir, err := s.env.Get(s.Sides[side].IR)
		if err != nil {
			return err
		}
		batch := native.Batch{Code: s.code[side], Team: team, Executions: s.Reruns, Seed: s.Seed, Timeout: hangTimeout}
		got, err := native.Sanitize(ctx, s.env.Session, ir, batch)
		if errs.IsInput(err) {
			result.Failure = err.Error()
			return nil
		}
		if err != nil {
			return err
		}
		result.Reports[side] = got.Reports
		samples = append(samples, oracle.Sample{
			Side: side, Variant: native.SanitizedVariant, TeamSize: team, Round: round, Outcomes: got.Outcomes,
		})
	}
	s.result.Samples = append(s.result.Samples, samples...)
	return nil
}

func (rec *recorder) logSanitized(r *run, s *sanitized) error {
	if s == nil {
		return nil
	}
	if s.Failure != "" {
		rec.c.Skip("ThreadSanitizer's round of "+r.program.Path, s.Failure)
		return nil
	}
	var log []byte
	for _, side := range r.sides() {
		reports := cmp.Or(s.Reports[side], "No report.\n")
		log = fmt.Appendf(log, "# %s, the %s program of %s\n%s\n", r.name(), side, r.program.Path, reports)
	}
	blob, err := rec.c.Blobs().Put(log)
	rec.sanitizerLog = append(rec.sanitizerLog, blob)
	return err
}
