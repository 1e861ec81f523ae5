package litmus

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
	for _, side := range oracle.Sides[:len(s.Sides)] {
		ir, err := s.env.Get(s.Sides[side].IR)
		if err != nil {
			return err
		}
		got, err := native.Sanitize(ctx, s.env.Session, ir, native.Batch{Program: s.programs[side], Team: team, Executions: s.Reruns, Seed: s.Seed, Patience: hangPatience})
		if errs.IsInput(err) {
			result.Failure = err.Error()
			return nil
		} else if err != nil {
			return err
		}
		result.Reports[side] = got.Reports
		samples = append(samples, oracle.Sample{Side: side, Variant: native.SanitizedVariant, TeamSize: team, Round: round, Outcomes: got.Outcomes})
	}
	s.result.Samples = append(s.result.Samples, samples...)
	return nil
}

func (r *recorder) noteSanitized(run *run, s *sanitized) error {
	if s == nil {
		return nil
	}
	if s.Failure != "" {
		r.c.Skip("ThreadSanitizer's round of "+run.program.Path, s.Failure)
		return nil
	}
	var log []byte
	for _, side := range run.sides() {
		log = fmt.Appendf(log, "# %s, the %s program of %s\n%s\n", run.name(), side, run.program.Path, cmp.Or(s.Reports[side], "No report.\n"))
	}
	blob, err := r.c.Blobs().Put(log)
	r.sanitizerLog = append(r.sanitizerLog, blob)
	return err
}
