package run

// Whatever was asked for and not tested is counted as skipped, so that a clean result cannot hide it.

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/prose"
)

// whyUntested returns why the run has no verdict, or "".
func (c comparison) whyUntested() string {
	if c.Problem.IsUnsupported() {
		return fmt.Sprintf("%s declines the %s program: %s", c.Problem.Blame, c.Side, c.Problem.Message)
	}
	return c.Undecided
}

// skipStalls counts the team sizes that were too small for the program.
func (rec *recorder) skipStalls(r *run, result comparison) {
	for _, team := range result.Stalled {
		what := fmt.Sprintf("%s with a team of %d", r.program.Path, team)
		rec.c.Skip(what, "a section waits for one that such a team runs later")
	}
}

// skipGaps counts what a run that has a verdict did not test.
func (rec *recorder) skipGaps(r *run, result comparison) {
	file := r.program.Path
	source := r.builds[oracle.Source]
	transformed := r.builds[oracle.Transformed]
	unchecked := slices.Concat(source.Unchecked, transformed.Unchecked, result.Unchecked)
	if r.oracle == Auto && !result.Exact && result.Problem == nil {
		unchecked = append(unchecked, r.whyNotExact()+"; so it was only sampled")
	}
	for _, reason := range slices.Compact(slices.Sorted(slices.Values(unchecked))) {
		rec.c.Skip("the exact check of "+file, reason)
	}
	if result.Problem != nil {
		return
	}
	if r.isUnchanged() {
		rec.c.Skip("transforming "+file, noTransform+", so only the program as it is was checked")
	}
	rec.skipWeakSampling(result)
}

// skipWeakSampling counts the team sizes whose native runs could show less than was asked for.
func (rec *recorder) skipWeakSampling(result comparison) {
	for _, team := range rec.job.TeamSizes {
		executions := result.Samples.Under(team).Of(oracle.Source).Total()
		what := fmt.Sprintf("full sampling with a team of %d", team)
		switch {
		case executions == 0: // nothing ran natively, or the team stalled, which is counted
		case result.Cores > 0 && team > result.Cores:
			reason := fmt.Sprintf("on %s its threads took turns, which hides weak outcomes; use a machine with %d",
				prose.Plural(result.Cores, "core"), team)
			rec.c.Skip(what, reason)
		case 2*executions < rec.job.Reps:
			reason := "less than half of --reps ran in the time allowed; the machine is busy, or the program slow"
			rec.c.Skip(what, reason)
		}
	}
}

// skipUndone counts the runs that were asked for and not done, and the files that had none.
func (rec *recorder) skipUndone() {
	if rec.total != unlimited && rec.seen < rec.total {
		rec.c.SkipMany("runs", campaign.EndedFirst, rec.total-rec.seen)
	}
	reason := campaign.EndedFirst
	if rec.job.Multi {
		reason = "no run of --multi took it; raise --iter or --time"
	}
	for _, program := range rec.job.programs.Usable {
		if !rec.visited[program.Path] {
			rec.c.Skip(program.Path, reason)
		}
	}
}
