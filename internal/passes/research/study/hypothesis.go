package study

// This file tests the hypotheses. Each program gives one difference to a one-sided signed-rank test.

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// A Verdict is what the data say of a hypothesis. Numbers are null where no program could test it.
type Verdict struct {
	Name      string   `json:"name"`
	Claim     string   `json:"claim"`
	Measure   string   `json:"measure"` // what the effect is
	Needed    string   `json:"needed"`
	Effect    *float64 `json:"effect"`
	Low       *float64 `json:"low"` // of its 95% bootstrap interval, over programs
	High      *float64 `json:"high"`
	Programs  int      `json:"programs"`
	For       int      `json:"for"` // programs that speak for the claim
	Against   int      `json:"against"`
	P         float64  `json:"p"`
	HolmP     float64  `json:"holm_p"`
	Supported bool     `json:"supported"` // both significant and as large as needed
}

// An estimate is a statistic of the programs, with its interval.
type estimate struct{ value, low, high float64 }

func estimateOf[T any](sample []T, statistic func([]T) float64) estimate {
	const resamples = 2000
	random := rand.New(rand.NewPCG(1, 1)) // so that a report is always the same
	low, high := stats.Bootstrap(sample, statistic, resamples, random)
	return estimate{value: statistic(sample), low: low, high: high}
}

// evidence is an effect, and for each program a difference that is below zero if it speaks for the claim.
type evidence struct {
	measure string
	estimate
	differences []float64
}

// testHypotheses tests all the plan's hypotheses together.
func (d *Data) testHypotheses() []Verdict {
	verdicts := []Verdict{}
	var pValues []float64
	for _, h := range d.Plan.Hypotheses {
		v := uncorrectedVerdict(h, d.evidenceFor(h))
		verdicts = append(verdicts, v)
		pValues = append(pValues, v.P)
	}
	for i, p := range stats.Holm(pValues) {
		verdicts[i].HolmP = p
		verdicts[i].Supported = verdicts[i].Supported && p < d.Plan.Alpha
	}
	return verdicts
}

// uncorrectedVerdict sets Supported by the size of the effect alone. Significance depends on the other hypotheses.
func uncorrectedVerdict(h Hypothesis, e evidence) Verdict {
	v := Verdict{
		Name:     h.Name,
		Claim:    h.Claim,
		Measure:  e.measure,
		Effect:   report.Finite(e.value),
		Low:      report.Finite(e.low),
		High:     report.Finite(e.high),
		Programs: len(e.differences),
		P:        stats.SignedRankP(e.differences),
	}
	if h.Prediction != nil {
		v.Needed = fmt.Sprint("≥ ", *h.Effect)
		v.Supported = e.value >= *h.Effect
	} else {
		v.Needed = fmt.Sprint("≤ ", *h.Effect)
		v.Supported = e.value <= *h.Effect
	}
	for _, difference := range e.differences {
		if difference < 0 {
			v.For++
		} else if difference > 0 {
			v.Against++
		}
	}
	return v
}

func (d *Data) evidenceFor(h Hypothesis) evidence {
	switch {
	case h.Search != nil:
		return d.searchEvidence(*h.Search)
	case h.Change != nil:
		return d.changeEvidence(*h.Change, *h.Effect)
	}
	return d.predictionEvidence(*h.Prediction)
}

func (d *Data) searchEvidence(claim SearchClaim) evidence {
	if claim.Against == bestOther {
		claim.Against = d.bestMethodExcept(claim.Method, claim.Budget)
	}
	ratios := d.ratios(func(p ProgramData) float64 {
		return p.instructions(claim.Method, claim.Budget) / p.instructions(claim.Against, claim.Budget)
	})
	e := evidence{
		measure:  fmt.Sprintf("%s over %s at %d", claim.Method, claim.Against, claim.Budget),
		estimate: estimateOf(ratios, stats.GeometricMean),
	}
	for _, ratio := range ratios {
		// A mean over equal seeds is not quite their value, and must still be a tie.
		e.differences = append(e.differences, math.Round(1e9*math.Log(ratio)))
	}
	return e
}

func (d *Data) changeEvidence(claim ChangeClaim, maxCorrelation float64) evidence {
	correlations := d.correlations(claim.From, claim.To)
	e := evidence{measure: "median Spearman", estimate: estimateOf(correlations, stats.Median)}
	for _, correlation := range correlations {
		e.differences = append(e.differences, correlation-maxCorrelation)
	}
	return e
}

func (d *Data) predictionEvidence(claim PredictionClaim) evidence {
	scores := predict.ScoresAt(d.Scores, claim.Stage)
	e := evidence{measure: "residual R²", estimate: estimateOf(scores, predict.ResidualR2)}
	for _, score := range scores {
		e.differences = append(e.differences, score.Trees-score.Mean)
	}
	return e
}

func (d *Data) bestMethodExcept(method string, budget int) string {
	others := slices.DeleteFunc(slices.Clone(d.Plan.Methods), func(other string) bool { return other == method })
	size := func(method string) float64 {
		return stats.GeometricMean(d.ratios(func(p ProgramData) float64 { return p.instructions(method, budget) }))
	}
	return slices.MinFunc(others, func(a, b string) int { return cmp.Compare(size(a), size(b)) })
}

// correlations compares each program's graphs at two stages. One in which nothing interacts has none.
func (d *Data) correlations(from, to int) (all []float64) {
	earlier := map[string]graph.Weights{}
	for _, sample := range d.Samples.At(from) {
		earlier[sample.File] = sample.Graph
	}
	for _, sample := range d.Samples.At(to) {
		if first, found := earlier[sample.File]; found {
			all = append(all, stats.Spearman(graph.Paired(first, sample.Graph)))
		}
	}
	return slices.DeleteFunc(all, math.IsNaN)
}

func (v Verdict) outcome() string {
	switch {
	case v.Supported:
		return "supported"
	case v.Effect == nil:
		return "untested"
	}
	return "not supported"
}
