package litmus

import (
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/prose"
)

func (r *recorder) visit(run *run) {
	r.seen++
	r.visited[run.program.Path] = true
}

// skipGaps counts what a run that has a verdict did not test.
func (r *recorder) skipGaps(run *run, result comparison) {
	file := run.program.Path
	source := run.builds[oracle.Source]
	transformed := run.builds[oracle.Transformed]
	unchecked := slices.Concat(source.Unchecked, transformed.Unchecked, result.Unchecked)
	if run.judge == Auto && !result.Exact && result.Problem == nil {
		unchecked = append(unchecked, run.doubt()+"; so it was only sampled")
	}
	for _, reason := range slices.Compact(slices.Sorted(slices.Values(unchecked))) {
		r.c.Skip("the exact check of "+file, reason)
	}
	if result.Problem != nil {
		return
	}
	if run.isUnchanged() {
		r.c.Skip("transforming "+file, noTransform+", so only the program as it is was checked")
	}
	r.skipWeakSampling(result)
}

// skipWeakSampling counts the team sizes whose native runs could show less than was asked for.
func (r *recorder) skipWeakSampling(result comparison) {
	for _, team := range r.job.TeamSizes {
		executions := result.Samples.Under(team).Of(oracle.Source).Total()
		what := fmt.Sprintf("full sampling with a team of %d", team)
		switch {
		case executions == 0: // nothing ran natively, or the team stalled, which is counted
		case result.Cores > 0 && team > result.Cores:
			r.c.Skip(what, fmt.Sprintf("on %s its threads took turns, which hides weak outcomes; use a machine with %d",
				prose.Plural(result.Cores, "core"), team))
		case 2*executions < r.job.Reps:
			r.c.Skip(what, "less than half of --reps ran in the time allowed; the machine is busy, or the program slow")
		}
	}
}

// skipUndone counts the runs that were asked for and not done, and the files that had none.
func (r *recorder) skipUndone() {
	if r.total != math.MaxInt && r.seen < r.total {
		r.c.SkipMany("runs", campaign.EndedFirst, r.total-r.seen)
	}
	reason := campaign.EndedFirst
	if r.job.Multi {
		reason = "no run of --multi took it; raise --iter or --time"
	}
	for _, program := range r.job.Programs.Usable {
		if !r.visited[program.Path] {
			r.c.Skip(program.Path, reason)
		}
	}
}
