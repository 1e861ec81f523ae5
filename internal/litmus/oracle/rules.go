// Package oracle counts outcomes, and is the statistical oracle: it decides by a Poisson test whether
// two programs' sampled outcomes keep their relation.
//
// Sampling cannot prove an outcome impossible, and timing alone moves outcomes in
// and out of view. So a run fails only on an outcome that is common on one side
// and, with overwhelming odds against chance, absent from the other.
package oracle

import (
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/stats"
)

// A Status is a verdict.
type Status string

// The verdicts.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// Mismatch is the kind of finding that sampling gives.
const Mismatch = "outcome-mismatch"

// An Issue is one reason why a run is not simply fine.
type Issue struct {
	Status  Status  `json:"status"`
	Outcome Outcome `json:"outcome"` // null if it is about none
	Reason  string  `json:"reason"`
}

// Verdict returns the worst status of the issues.
func Verdict(issues []Issue) Status {
	for _, status := range []Status{Fail, Warn} {
		if slices.ContainsFunc(issues, func(i Issue) bool { return i.Status == status }) {
			return status
		}
	}
	return OK
}

// significance is the p-value below which a difference is no accident.
const significance = 1e-6

// Rules say how the samples of one comparison are read.
type Rules struct {
	Relation  transform.Relation `json:"relation"`
	Threshold float64            `json:"threshold"` // the percentage from which an outcome is not rare
	// Statistical trusts the counts: it fails a run without replay, and warns of
	// shifts in rates, which a loaded machine also causes.
	Statistical bool `json:"statistical"`
	// PerTeam takes each team size by itself, so it is no excuse that an outcome shows under another.
	PerTeam bool `json:"per_team"`
	// Hides is set if the transformed program may rightly fail to show what the source does.
	Hides bool `json:"hides"`
	// OneCore is set if threads only took turns. Then the scheduler decides which outcomes show, and the
	// slightest change of timing can hide one for good.
	OneCore bool `json:"-"`
	// Witnessed has outcomes that the checker has found an execution for, on either side.
	Witnessed []Outcome `json:"witnessed"`
}

// Probe compares the single-thread samples, where each side has only one execution.
func Probe(samples Samples) []Issue {
	alone := func(side Side) Histogram {
		return samples.Pool(func(s Sample) bool { return s.Side == side && s.TeamSize == 1 })
	}
	source := alone(Source)
	if len(source) > 1 {
		reason := fmt.Sprintf("on one thread the source gives both %v and %v; "+
			"if it reads no uninitialised memory, a code generation level is wrong",
			source[0].Outcome, source[1].Outcome)
		return []Issue{{Status: Warn, Outcome: source[1].Outcome, Reason: reason}}
	}
	for _, c := range alone(Transformed) {
		if len(source) == 1 && source.Of(c.Outcome) == 0 {
			reason := fmt.Sprintf("on one thread the source gives %v and the transformed program %v",
				source[0].Outcome, c.Outcome)
			return []Issue{{Status: Fail, Outcome: c.Outcome, Reason: reason}}
		}
	}
	return nil
}

// A suspect is an outcome that one side shows, and the other should too but does not.
type suspect struct {
	outcome    Outcome
	side       Side
	team       int     // the size under which it is most common
	percent    float64 // of the executions under that size
	absentFrom int     // executions of the other side
}

// expects reports whether the other side should show all that this one does.
func (r Rules) expects(side Side) bool {
	if side == Source {
		return r.Relation != transform.Subset && (!r.Hides || r.Statistical)
	}
	return r.Relation != transform.Superset
}

// scopes returns the samples that are compared together.
func (r Rules) scopes(samples Samples) (scopes []Samples) {
	if !r.PerTeam {
		return []Samples{samples}
	}
	for _, team := range samples.Teams() {
		scopes = append(scopes, samples.Under(team))
	}
	return scopes
}

func (r Rules) suspects(samples Samples) (suspects []suspect) {
	for _, scope := range r.scopes(samples) {
		for _, side := range Sides {
			if r.expects(side) {
				suspects = append(suspects, r.onlyOn(side, scope)...)
			}
		}
	}
	return suspects
}

func (r Rules) onlyOn(side Side, samples Samples) (suspects []suspect) {
	teams := samples.Teams()
	other := samples.Of(side.other())
	shown := map[int]Histogram{}
	totals := map[int]int{}
	for _, team := range teams {
		shown[team] = samples.Under(team).Of(side)
		totals[team] = shown[team].Total()
	}
	absentFrom := other.Total()
	for _, c := range samples.Of(side) {
		if other.Of(c.Outcome) > 0 || slices.ContainsFunc(r.Witnessed, c.Outcome.equals) {
			continue
		}
		found := suspect{outcome: c.Outcome, side: side, absentFrom: absentFrom}
		for _, team := range teams {
			percent := percentage(shown[team].Of(c.Outcome), totals[team])
			if percent > found.percent {
				found.team = team
				found.percent = percent
			}
		}
		suspects = append(suspects, found)
	}
	return suspects
}

// deviates reports whether the suspect's absence from the other side, under its
// team size and from that round on, is beyond chance.
func (s suspect) deviates(samples Samples, firstRound int) bool {
	pool := func(side Side) Histogram {
		return samples.Pool(func(sample Sample) bool {
			return sample.Side == side && sample.TeamSize == s.team && sample.Round >= firstRound
		})
	}
	showing := pool(s.side)
	lacking := pool(s.side.other())
	return stats.PoissonRatesP(showing.Of(s.outcome), showing.Total(), 0, lacking.Total()) < significance
}

func (r Rules) mayFail(s suspect) bool {
	return !r.OneCore && s.percent >= r.Threshold && (s.side == Transformed || !r.Hides)
}

// Replay returns the team size for another round of sampling, or zero if that
// could change nothing.
func (r Rules) Replay(samples Samples) (team int) {
	var commonest suspect
	for _, s := range r.suspects(samples) {
		if s.percent > commonest.percent {
			commonest = s
		}
	}
	if r.Statistical && commonest.team > 0 && r.mayFail(commonest) && commonest.deviates(samples, 0) {
		return 0
	}
	return commonest.team
}

// Issues returns what is wrong with the samples, once there will be no more.
func (r Rules) Issues(samples Samples) (issues []Issue) {
	for _, s := range r.suspects(samples) {
		if !s.deviates(samples, 0) {
			continue
		}
		reason := fmt.Sprintf("the %s program shows %v in %.3g%% of its executions with %d threads, "+
			"and the %s program never in %d, though their relation is %s",
			s.side, s.outcome, s.percent, s.team, s.side.other(), s.absentFrom, r.Relation)
		issue := Issue{Status: Warn, Outcome: s.outcome, Reason: reason}
		// Replay rounds take turns between the sides, so both meet the same load, and
		// their jittered variants search for the interleaving.
		if r.mayFail(s) && (r.Statistical || s.deviates(samples, 1)) {
			issue.Status = Fail
		}
		issues = append(issues, issue)
	}
	for _, scope := range r.scopes(samples) {
		issues = append(issues, r.shifts(scope)...)
	}
	return issues
}

// shifts returns the outcomes that both sides show, at rates that differ beyond chance.
func (r Rules) shifts(samples Samples) (issues []Issue) {
	status := OK // only recorded
	if r.Statistical {
		status = Warn
	}
	var under string
	if r.PerTeam {
		under = fmt.Sprintf("with %d threads ", samples[0].TeamSize)
	}
	source := samples.Of(Source)
	transformed := samples.Of(Transformed)
	sourceTotal := source.Total()
	transformedTotal := transformed.Total()
	for _, c := range source {
		after := transformed.Of(c.Outcome)
		if after > 0 && stats.PoissonRatesP(c.Count, sourceTotal, after, transformedTotal) < significance {
			reason := fmt.Sprintf("%sthe rate of %v shifts from %.3g%% to %.3g%%",
				under, c.Outcome, percentage(c.Count, sourceTotal), percentage(after, transformedTotal))
			issues = append(issues, Issue{Status: status, Outcome: c.Outcome, Reason: reason})
		}
	}
	return issues
}

func percentage(count, total int) float64 { return 100 * float64(count) / float64(total) }
