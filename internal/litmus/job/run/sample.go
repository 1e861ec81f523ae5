package run

// The second half of a round: both sides run natively, many times and under each team size. Their outcomes are
// compared with the exact sets if the checker has those, and otherwise with one another.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
)

// A sampleUnit runs the sides of a run natively, and compares them if there are two.
type sampleUnit struct {
	Sampling
	Rules      oracle.Rules                `json:"judge"`
	Sides      map[oracle.Side]sampledSide `json:"sides"`
	Threads    int                         `json:"threads"` // as in frontend.SourceProgram
	Seed       uint64                      `json:"seed"`
	SizesTeams bool                        `json:"sizes_teams"` // as in frontend.SourceProgram
	// Exact is set if the checker knows all that both sides can do. Its sets are then the oracle, and not the counts.
	Exact bool `json:"exact"`
}

type sampledSide struct {
	version
	IR      campaign.Blob `json:"ir"`
	Native  campaign.Blob `json:"native"`
	Allowed *validate.Set `json:"allowed"`
}

// Demand implements campaign.Demanding: competition for cores hides weak outcomes.
func (u sampleUnit) Demand() campaign.Demand { return campaign.Demand{Cores: slices.Max(u.TeamSizes)} }

func (u sampleUnit) compares() bool { return len(u.Sides) == len(oracle.Sides) }

func (j *Job) sampleUnit(r *run) sampleUnit {
	unit := sampleUnit{
		Sampling: j.Sampling,
		Rules: oracle.Rules{
			Relation:    r.Relation,
			Threshold:   j.Threshold,
			Statistical: j.Oracle == Statistical,
			PerTeam:     j.modes.has(legacyMode),
			Hides:       r.Hides,
		},
		Sides:      map[oracle.Side]sampledSide{},
		Threads:    r.program.Value.Threads,
		Seed:       r.seed,
		SizesTeams: r.program.Value.SizesTeams,
		Exact:      r.whyNotExact() == "",
	}
	for _, side := range r.sides() {
		b := r.builds[side]
		unit.Sides[side] = sampledSide{version: r.versions[side], IR: b.IR, Native: b.Native, Allowed: b.Allowed}
		if b.Allowed != nil && !unit.Exact {
			for _, outcome := range b.Allowed.Outcomes {
				unit.Rules.Witnessed = append(unit.Rules.Witnessed, outcome)
			}
		}
	}
	return unit
}

// A comparison is what came of a run.
type comparison struct {
	Samples oracle.Samples `json:"samples"`
	Issues  []oracle.Issue `json:"issues"`
	Cores   int            `json:"cores,omitempty"` // of the machine that sampled
	// Problem, if set, stopped the comparison on Side.
	Problem *lower.Problem `json:"problem,omitempty"`
	Side    oracle.Side    `json:"side,omitempty"`
	// Stalled has the team sizes, too small for the program, under which it did not finish.
	Stalled   []int      `json:"stalled,omitempty"`
	Exact     bool       `json:"exact,omitempty"`     // whether the checker was the oracle
	Undecided string     `json:"undecided,omitempty"` // why nothing was
	Unchecked []string   `json:"unchecked,omitempty"` // why the checker left some samples alone
	Sanitized *sanitized `json:"sanitized,omitempty"`
}

const (
	probeExecutions = 20
	executionBlame  = "execution"
	hangTimeout     = 10 * time.Second
	stallTimeout    = time.Second // a stall is no finding, so it is not worth a long wait
)

var sampleTask = campaign.NewTask("litmus.sample.2", sampleAndCompare)

func sampleAndCompare(ctx context.Context, env *campaign.Env, unit sampleUnit) (comparison, error) {
	s := sampler{
		sampleUnit: unit,
		env:        env,
		validator:  validate.New(env.Session, validate.Options{}),
		result:     comparison{Cores: runtime.NumCPU()},
	}
	s.Rules.OneCore = s.result.Cores == 1
	if err := s.loadCode(); err != nil {
		return comparison{}, err
	}
	err := s.compare(ctx)
	return s.result, err
}

// A sampler is a sampleUnit under way.
type sampler struct {
	sampleUnit
	env       *campaign.Env
	validator *validate.Validator
	code      map[oracle.Side]native.MachineCode
	result    comparison
}

func (s *sampler) loadCode() error {
	s.code = map[oracle.Side]native.MachineCode{}
	for side, built := range s.Sides {
		encoded, err := s.env.Get(built.Native)
		if err != nil {
			return err
		}
		var code native.MachineCode
		if err := json.Unmarshal(encoded, &code); err != nil {
			return err
		}
		s.code[side] = code
	}
	return nil
}

// isStatistical reports whether the verdict comes from the two sides' counts.
func (s *sampler) isStatistical() bool { return s.compares() && !s.Exact }

func (s *sampler) compare(ctx context.Context) error {
	result := &s.result
	if err := s.sample(ctx, 1, probeExecutions, 0); err != nil || result.Problem != nil {
		return err
	}
	if s.isStatistical() {
		result.Issues = oracle.Probe(result.Samples)
		if len(result.Issues) > 0 {
			return nil
		}
	}
	for _, team := range s.TeamSizes {
		if err := s.sample(ctx, team, s.Reps, 0); err != nil || result.Problem != nil {
			return err
		}
	}
	if len(result.Samples.Of(oracle.Source)) == 0 {
		message := fmt.Sprintf("its sections wait for one another; add %d to --team-sizes", s.Threads)
		result.Problem = &lower.Problem{Kind: lower.Unsupported, Blame: executionBlame, Message: message}
		result.Side = oracle.Source
		return nil
	}
	rounds, unresolvedTeam, err := s.replay(ctx)
	if err != nil || result.Problem != nil {
		return err
	}
	if s.Sanitizer == Always || s.Sanitizer == Triage && unresolvedTeam > 0 {
		team := cmp.Or(unresolvedTeam, result.Samples.Teams()[0])
		if err := s.sanitize(ctx, team, rounds+1); err != nil {
			return err
		}
	}
	if s.Exact {
		return s.checkSamples(ctx)
	}
	if s.compares() {
		result.Issues = s.Rules.Issues(result.Samples)
	}
	return nil
}

// sample runs both sides under one team size, and keeps the samples of both or of neither.
func (s *sampler) sample(ctx context.Context, team, executions, round int) error {
	batch := native.Batch{Team: team, Executions: executions, Seed: s.Seed + uint64(round)<<32, Timeout: hangTimeout}
	if team < s.Threads {
		batch.Timeout = stallTimeout
	}
	var samples oracle.Samples
	for _, side := range sidesOf(s.Sides) {
		batch.Code = s.code[side]
		variants, problem, err := s.validator.Execute(ctx, batch, executionBlame)
		switch {
		case err != nil:
			return err
		case validate.IsStall(problem, team, s.Threads):
			s.result.Stalled = append(s.result.Stalled, team)
			return nil
		case problem != nil:
			problem.Details = fmt.Sprintf("The team had %d threads.\n%s", team, problem.Details)
			s.result.Problem = problem
			s.result.Side = side
			return nil
		}
		for i, outcomes := range variants {
			if len(outcomes) > 0 {
				samples = append(samples, oracle.Sample{
					Side: side, Variant: native.Variants[i].Name, TeamSize: team, Round: round, Outcomes: outcomes,
				})
			}
		}
	}
	s.result.Samples = append(s.result.Samples, samples...)
	return nil
}

// replay samples again while that could change the verdict. If it reaches the cap
// first, it returns the team size that it would have tried next.
func (s *sampler) replay(ctx context.Context) (rounds, unresolvedTeam int, err error) {
	for s.isStatistical() && s.result.Problem == nil {
		team := s.Rules.Replay(s.result.Samples)
		if team == 0 || slices.Contains(s.result.Stalled, team) {
			break
		}
		// Rounds are planned by count, so that a slow machine cannot make them endless.
		if s.Reps*len(s.TeamSizes)+(rounds+1)*s.Reruns > s.MaxRuns {
			return rounds, team, nil
		}
		rounds++
		if err := s.sample(ctx, team, s.Reruns, rounds); err != nil {
			return rounds, 0, err
		}
	}
	return rounds, 0, nil
}

// checkSamples fails a run for each outcome that its own side's set forbids, however rare.
func (s *sampler) checkSamples(ctx context.Context) error {
	s.result.Exact = true
	teams := s.TeamSizes
	if !s.SizesTeams { // the probe overrides num_threads, which the set honours
		teams = append([]int{1}, teams...)
	}
	for _, side := range oracle.Sides {
		source, err := s.Sides[side].source(s.env)
		if err != nil {
			return err
		}
		for _, team := range teams {
			seen := s.result.Samples.Under(team).Of(side)
			checked, err := source.CheckOutcomes(ctx, *s.Sides[side].Allowed, team, seen)
			if err != nil {
				return err
			}
			s.result.addNativeResult(side, checked)
		}
	}
	return nil
}

func (c *comparison) addNativeResult(side oracle.Side, checked validate.NativeResult) {
	if checked.Inconclusive != "" {
		reason := fmt.Sprintf("native runs with a team of %d: %s", checked.Team, checked.Inconclusive)
		c.Unchecked = append(c.Unchecked, reason)
	}
	for _, count := range checked.Forbidden {
		reason := fmt.Sprintf("with a team of %d the %s program gave %v, which its source forbids, in %d executions",
			checked.Team, side, count.Outcome, count.Count)
		c.Issues = addIssue(c.Issues, oracle.Issue{Status: oracle.Fail, Outcome: count.Outcome, Reason: reason})
	}
}

// addIssue keeps one issue for each outcome.
func addIssue(issues []oracle.Issue, issue oracle.Issue) []oracle.Issue {
	isSame := func(known oracle.Issue) bool { return slices.Equal(known.Outcome, issue.Outcome) }
	if slices.ContainsFunc(issues, isSame) {
		return issues
	}
	return append(issues, issue)
}
