package search

// This file learns seed edits from the edits that won on other files. It is greedy forward selection: it splits
// those edits into pieces, measures each piece on every program, and joins the pieces that help together.

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
)

// LearnSeeds finds the groups of edits that, tried in turn and kept where they help, shrink the plans' files most.
// It takes about so many evaluations of each file. The ratios are what the seeds leave of each file's size.
func LearnSeeds(
	ctx context.Context, c *campaign.Campaign, plans []Plan, tuned []config.Edits, evaluations int,
) (seeds Seeds, ratios []float64, err error) {
	done := 0
	return learnSeeds(tuned, len(plans), evaluations, func(edits []config.Edits) ([]int, error) {
		units := make([]tryInput, len(plans))
		for i, plan := range plans {
			units[i] = tryInput{Subject: plan.subject, Edits: edits[i]}
		}
		done++
		c.Show(min(1, float64(done)/float64(evaluations)), fmt.Sprint(done, " evaluations of each file"))
		costs := make([]int, len(plans))
		err := campaign.Round(ctx, c, tryTask, units, func(i, cost int) error {
			costs[i] = cost
			return nil
		})
		return costs, err
	})
}

type tryInput struct {
	Subject subject      `json:"subject"`
	Edits   config.Edits `json:"edits"`
}

var tryTask = campaign.NewTask("passes.tune.try", tryEdits)

func tryEdits(ctx context.Context, env *campaign.Env, in tryInput) (cost int, err error) {
	space, estimator, err := in.Subject.open(ctx, env)
	if errs.IsInput(err) {
		return evaluate.Failed, nil
	}
	if err != nil {
		return 0, err
	}
	outcome, err := estimator.Evaluate(ctx, space.Config(space.Fit(in.Edits)))
	return outcome.Cost, err
}

// A sweep returns the cost of each program under edits of its own.
type sweep func(edits []config.Edits) ([]int, error)

// A piece is edits that won together, and what they last gained on each program.
type piece struct {
	edits config.Edits
	gains []float64 // as logarithms, so that they add up
}

const (
	minTries = 4 // for one group
	// minGain keeps out pieces that seem to help only by chance.
	minGain = 0.0003
	// maxGain, either way, keeps one program from deciding, as one that fails would.
	maxGain = 0.1
)

type learner struct {
	sweep  sweep
	pieces []piece
	edits  []config.Edits // of each program, after the seeds so far
	costs  []int          // under those
}

// learnSeeds spends a quarter of its sweeps on measuring pieces, and the rest on putting them together.
func learnSeeds(tuned []config.Edits, programs, sweeps int, sweep sweep) (seeds Seeds, ratios []float64, err error) {
	l := learner{sweep: sweep, edits: make([]config.Edits, programs)}
	baselines, err := sweep(l.edits)
	if err != nil {
		return nil, nil, err
	}
	l.costs = slices.Clone(baselines)
	pieces := splitByKind(tuned)
	affordable := min(len(pieces), max(1, sweeps/4))
	for _, edits := range pieces[:affordable] {
		gains, _, err := l.measure(edits)
		if err != nil {
			return nil, nil, err
		}
		l.pieces = append(l.pieces, piece{edits: edits, gains: gains})
	}
	for left := sweeps - len(l.pieces); left > 0; {
		tries := max(minTries, left/8) // the first groups matter most
		group, err := l.growGroup(min(tries, left))
		if err != nil {
			return nil, nil, err
		}
		left -= tries
		if len(group) > 0 {
			seeds = append(seeds, group)
		}
	}
	for i, cost := range l.costs {
		ratios = append(ratios, float64(cost)/float64(baselines[i]))
	}
	return seeds, ratios, nil
}

// splitByKind returns the edits of each kind in each tuned file.
// Each prefix of the result has the kinds in proportion to how often they won.
func splitByKind(tuned []config.Edits) []config.Edits {
	byKind := map[string][]config.Edits{}
	seen := map[string]bool{}
	var kinds []string // as they first appear
	for _, edits := range tuned {
		for _, edit := range edits {
			kind := edit.Kind()
			ofKind := edits.OfKind(kind)
			key := fmt.Sprint(ofKind)
			if seen[key] {
				continue
			}
			seen[key] = true
			if byKind[kind] == nil {
				kinds = append(kinds, kind)
			}
			byKind[kind] = append(byKind[kind], ofKind)
		}
	}
	type ranked struct {
		edits config.Edits
		share float64
	}
	var all []ranked
	for _, kind := range kinds {
		for i, edits := range byKind[kind] {
			all = append(all, ranked{edits: edits, share: float64(len(byKind[kind])) / float64(i+1)})
		}
	}
	slices.SortStableFunc(all, func(a, b ranked) int { return cmp.Compare(b.share, a.share) })
	var pieces []config.Edits
	for _, r := range all {
		pieces = append(pieces, r.edits)
	}
	return pieces
}

// measure tries more edits on top of each program's.
func (l *learner) measure(more config.Edits) (gains []float64, costs []int, err error) {
	var tried []config.Edits
	for _, edits := range l.edits {
		tried = append(tried, edits.With(more...))
	}
	costs, err = l.sweep(tried)
	for i, cost := range costs {
		gain := math.Log(float64(l.costs[i]+1) / float64(cost+1))
		gains = append(gains, max(-maxGain, min(maxGain, gain)))
	}
	return gains, costs, err
}

// meanGain adds up the gains of some pieces. A program that loses counts as zero, since it would not keep them.
func meanGain(pieces ...[]float64) float64 {
	programs := len(pieces[0])
	mean := 0.0
	for program := range programs {
		sum := 0.0
		for _, gains := range pieces {
			sum += gains[program]
		}
		mean += max(0, sum) / float64(programs)
	}
	return mean
}

// mostPromising returns the untried piece that would add most to a group, if gains added up.
func (l *learner) mostPromising(group piece, tried map[int]bool) int {
	best := -1
	for i, p := range l.pieces {
		if tried[i] {
			continue
		}
		if best < 0 || meanGain(group.gains, p.gains) > meanGain(group.gains, l.pieces[best].gains) {
			best = i
		}
	}
	return best
}

// growGroup makes one group of seed edits. It tries the most promising pieces, and learns what each really adds.
func (l *learner) growGroup(tries int) (config.Edits, error) {
	group := piece{gains: make([]float64, len(l.costs))}
	costs := l.costs
	tried := map[int]bool{}
	var members []int
	for range min(tries, len(l.pieces)) {
		next := l.mostPromising(group, tried)
		tried[next] = true
		edits := group.edits.With(l.pieces[next].edits...)
		gains, measured, err := l.measure(edits)
		if err != nil {
			return nil, err
		}
		floats.SubTo(l.pieces[next].gains, gains, group.gains)
		if meanGain(gains) > meanGain(group.gains)+minGain {
			group = piece{edits: edits, gains: gains}
			costs = measured
			members = append(members, next)
		}
	}
	for program, cost := range costs {
		if cost >= l.costs[program] {
			continue
		}
		l.edits[program] = l.edits[program].With(group.edits...)
		l.costs[program] = cost
		for _, member := range members {
			l.pieces[member].gains[program] = 0
		}
	}
	return group.edits, nil
}
