package hunt

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/worker"
)

// A sighting is what native runs under one size of team showed against the source's set.
type sighting struct {
	team    int
	allowed exact.Set
	wrong   oracle.Histogram
	total   int
	problem *lower.Problem // that kept them from ending
	doubt   string         // why some outcomes could not be judged
}

func (s sighting) isWrong() bool {
	return len(s.wrong) > 0 || s.problem != nil && s.problem.Kind != lower.Unsupported
}

// isCertain reports whether every execution went wrong.
func (s sighting) isCertain() bool { return s.isWrong() && s.wrong.Total() == s.total }

const (
	afterIR  = "code generation or libomp"
	orLater  = " or later"
	patience = 3 * time.Second
)

// observe runs the IR under small teams, up to the first that goes wrong. It is for wrong
// values, which show at once. It does not have the cores to itself, so it may miss a weak outcome.
func (e examiner) observe(ctx context.Context, ir []byte, judge *exact.Judge) (s sighting, err error) {
	support, err := e.runtime()
	if err != nil {
		return s, err
	}
	program, uncompiled := native.Compile(ctx, e.Session, ir)
	largest := slices.Max(judge.Teams)
	for _, team := range []int{2, largest} {
		teamJudge, err := judge.ForTeam(ctx, judge.Allowed, team)
		if err != nil {
			return s, err
		}
		var histograms []oracle.Histogram
		s = (sighting{team: team, allowed: teamJudge.Allowed})
		err = uncompiled
		if err == nil {
			histograms, err = native.Run(ctx, e.Session, support, native.Batch{Program: program, Team: team, Executions: 4 * len(native.Variants), Patience: patience})
			if failure := worker.AsFailure(err); failure != nil && failure.Kind == worker.Hang && team < largest {
				continue // a small team may wait for ever, by right, on a section that nobody has started
			}
		}
		if s.problem = native.Problem(afterIR, err); s.problem != nil {
			return s, nil
		} else if err != nil {
			return s, err
		}
		if err := s.judge(ctx, teamJudge, histograms); err != nil || s.isWrong() || s.doubt != "" {
			return s, err
		}
	}
	return s, nil
}

func (s *sighting) judge(ctx context.Context, judge *exact.Judge, variants []oracle.Histogram) (err error) {
	var all oracle.Tally
	for _, counts := range variants {
		all.Merge(counts)
	}
	s.total = all.Histogram().Total()
	s.wrong, s.doubt, err = judge.Sift(ctx, all.Histogram())
	return err
}

func (s sighting) String() string {
	if s.problem != nil {
		return fmt.Sprintf("With a team of %d, the program %s.", s.team, s.problem.Message)
	}
	return fmt.Sprintf("With a team of %d, the program gave %v in %d of %d executions.", s.team, s.wrong[0].Outcome, s.wrong[0].Count, s.total)
}

// run adds native runs to a verdict that has no failure yet.
func (e examiner) run(ctx context.Context, v *verdict) error {
	if v.failure != nil || !v.isCorrect() || v.ir() == nil {
		return nil
	}
	s, err := e.observe(ctx, v.ir(), v.judge)
	switch {
	case err != nil:
		return err
	case s.problem != nil && !s.isWrong():
		v.doubt = "it could not be run: " + s.problem.Message
		return nil
	case s.doubt != "" && !s.isWrong():
		v.doubt = "its native runs could not be judged: " + s.doubt
		return nil
	case !s.isWrong():
		v.ran = true
		return nil
	}
	problem := lower.Problem{Kind: exact.Forbidden, Blame: afterIR, Details: s.allowed.String() + "\n" + s.String()}
	if s.problem != nil {
		problem = *s.problem
	} else {
		problem.Message = fmt.Sprint("adds the outcome ", s.wrong[0].Outcome)
	}
	if v.doubt != "" {
		problem.Blame = "mlir-translate" + orLater // the checker could not clear it
	}
	v.failure = &Failure{problem, executed, v.ir()}
	v.doubt = ""
	return nil
}
