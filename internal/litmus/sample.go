package litmus

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/exact"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/worker"
)

// Sampling says how much to run.
type Sampling struct {
	TeamSizes []int     `json:"team_sizes"`
	Reps      int       `json:"reps"`     // executions per program and team size
	Reruns    int       `json:"reruns"`   // executions per program in a replay round
	MaxRuns   int       `json:"max_runs"` // executions of the source after which replay stops
	Sanitizer Sanitizer `json:"tsan"`
}

// A sampleUnit runs the sides of a run natively, and judges them if there are two.
type sampleUnit struct {
	Sampling
	Judge   oracle.Judge                `json:"judge"`
	Sides   map[oracle.Side]sampledSide `json:"sides"`
	Threads int                         `json:"threads"`
	Seed    uint64                      `json:"seed"`
	// SizesTeams is that of the Program.
	SizesTeams bool `json:"sizes_teams"`
	// Exact is set if the checker knows all that both sides can do. It then judges in place of their counts.
	Exact bool `json:"exact"`
}

type sampledSide struct {
	version
	IR      campaign.Blob `json:"ir"`
	Native  campaign.Blob `json:"native"`
	Allowed *exact.Set    `json:"allowed"`
}

// Demand implements campaign.Demanding: competition for cores hides weak outcomes.
func (u sampleUnit) Demand() campaign.Demand { return campaign.Demand{Cores: slices.Max(u.TeamSizes)} }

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
	Exact     bool       `json:"exact,omitempty"`     // whether the checker judged it
	Undecided string     `json:"undecided,omitempty"` // why nothing did
	Unchecked []string   `json:"unchecked,omitempty"` // why the checker left some samples alone
	Sanitized *sanitized `json:"sanitized,omitempty"`
}

const (
	probeExecutions = 20
	executionStage  = "execution"
	hangPatience    = 10 * time.Second
	stallPatience   = time.Second // a stall is no finding, so it is not worth a long wait
)

var sampleTask = campaign.NewTask("litmus.sample.2", func(ctx context.Context, env *campaign.Env, unit sampleUnit) (comparison, error) {
	s := sampler{sampleUnit: unit, env: env, programs: map[oracle.Side]native.Program{}}
	s.result.Cores = runtime.NumCPU()
	s.Judge.OneCore = s.result.Cores == 1
	if err := s.load(ctx); err != nil {
		return comparison{}, err
	}
	err := s.compare(ctx)
	return s.result, err
})

type sampler struct {
	sampleUnit
	env      *campaign.Env
	runtime  native.Runtime
	programs map[oracle.Side]native.Program
	result   comparison
}

func (s *sampler) load(ctx context.Context) (err error) {
	for side, built := range s.Sides {
		encoded, err := s.env.Get(built.Native)
		if err != nil {
			return err
		}
		var program native.Program
		if err := json.Unmarshal(encoded, &program); err != nil {
			return err
		}
		s.programs[side] = program
	}
	s.runtime, err = native.BuildRuntime(ctx, s.env.Host)
	return err
}

func (s *sampler) compare(ctx context.Context) error {
	r := &s.result
	if err := s.sample(ctx, 1, probeExecutions, 0); err != nil || r.Problem != nil {
		return err
	}
	if issues := oracle.Probe(r.Samples); len(issues) > 0 && !s.Exact && s.compares() {
		r.Issues = issues
		return nil
	}
	for _, team := range s.TeamSizes {
		if err := s.sample(ctx, team, s.Reps, 0); err != nil || r.Problem != nil {
			return err
		}
	}
	if len(r.Samples.Of(oracle.Source)) == 0 {
		r.Side, r.Problem = oracle.Source, &lower.Problem{Kind: lower.Unsupported, Blame: executionStage,
			Message: fmt.Sprintf("its sections wait for one another; add %d to --team-sizes", s.Threads)}
		return nil
	}
	rounds, unresolved, err := s.replay(ctx)
	if err != nil || r.Problem != nil {
		return err
	}
	if s.Sanitizer == Always || s.Sanitizer == Triage && unresolved > 0 {
		if err := s.sanitize(ctx, cmp.Or(unresolved, r.Samples.Teams()[0]), rounds+1); err != nil {
			return err
		}
	}
	if s.Exact {
		return s.checkSamples(ctx)
	} else if s.compares() {
		r.Issues = s.Judge.Issues(r.Samples)
	}
	return nil
}

func (s *sampler) compares() bool { return len(s.Sides) == len(oracle.Sides) }

// replay samples again while that could change the verdict. If it reaches the cap
// first, it returns the team size that it would have tried next.
func (s *sampler) replay(ctx context.Context) (rounds, unresolved int, err error) {
	r := &s.result
	for ; s.compares() && !s.Exact && err == nil && r.Problem == nil; rounds++ {
		team := s.Judge.Replay(r.Samples)
		if team == 0 || slices.Contains(r.Stalled, team) {
			break
		}
		// Rounds are planned by count, so that a slow machine cannot make them endless.
		if s.Reps*len(s.TeamSizes)+(rounds+1)*s.Reruns > s.MaxRuns {
			return rounds, team, nil
		}
		err = s.sample(ctx, team, s.Reruns, rounds+1)
	}
	return rounds, 0, err
}

// checkSamples fails a run for each outcome that its own side's set forbids, however rare.
func (s *sampler) checkSamples(ctx context.Context) error {
	r := &s.result
	r.Exact = true
	for _, side := range oracle.Sides {
		source, err := s.Sides[side].source(s.env)
		if err != nil {
			return err
		}
		teams := s.TeamSizes
		if !s.SizesTeams { // the probe overrides num_threads, which the set honours
			teams = append([]int{1}, teams...)
		}
		for _, team := range teams {
			judge, err := source.ForTeam(ctx, *s.Sides[side].Allowed, team)
			if err != nil {
				return err
			}
			wrong, doubt, err := judge.Sift(ctx, r.Samples.Under(team).Of(side))
			if err != nil {
				return err
			} else if doubt != "" {
				r.Unchecked = append(r.Unchecked, fmt.Sprintf("native runs with a team of %d: %s", team, doubt))
			}
			for _, c := range wrong {
				if !slices.ContainsFunc(r.Issues, func(i oracle.Issue) bool { return slices.Equal(i.Outcome, c.Outcome) }) {
					r.Issues = append(r.Issues, oracle.Issue{Status: oracle.Fail, Outcome: c.Outcome, Reason: fmt.Sprintf(
						"with a team of %d the %s program gave %v, which its source forbids, in %d executions", team, side, c.Outcome, c.Count)})
				}
			}
		}
	}
	return nil
}

// sample runs both sides under one team size, and keeps the samples of both or of neither.
func (s *sampler) sample(ctx context.Context, team, executions, round int) error {
	// A section that spins on one that a small team runs later never ends, by right.
	mayStall := team < s.Threads
	patience := hangPatience
	if mayStall {
		patience = stallPatience
	}
	var samples oracle.Samples
	for _, side := range oracle.Sides[:len(s.Sides)] {
		batch := native.Batch{Program: s.programs[side], Team: team, Executions: executions, Seed: s.Seed + uint64(round)<<32, Patience: patience}
		histograms, err := native.Run(ctx, s.env.Session, s.runtime, batch)
		if failure := worker.AsFailure(err); failure != nil && failure.Kind == worker.Hang && mayStall {
			s.result.Stalled = append(s.result.Stalled, team)
			return nil
		}
		if problem := native.Problem(executionStage, err); problem != nil {
			problem.Details = fmt.Sprintf("The team had %d threads.\n%s", team, problem.Details)
			s.result.Problem = problem
			s.result.Side = side
			return nil
		} else if err != nil {
			return err
		}
		for i, outcomes := range histograms {
			if len(outcomes) > 0 {
				samples = append(samples, oracle.Sample{Side: side, Variant: native.Variants[i].Name, TeamSize: team, Round: round, Outcomes: outcomes})
			}
		}
	}
	s.result.Samples = append(s.result.Samples, samples...)
	return nil
}
