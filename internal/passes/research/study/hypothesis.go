package study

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
	low, high := stats.Bootstrap(sample, statistic, resamples, rand.New(rand.NewPCG(1, 1))) // so that a report is always the same
	return estimate{statistic(sample), low, high}
}

// evidence is an effect, and for each program a difference that is below zero if it speaks for the claim.
type evidence struct {
	measure string
	estimate
	differences []float64
}

// judge tests all the plan's hypotheses together.
func (d *Data) judge() []Verdict {
	verdicts := []Verdict{}
	var ps []float64
	for _, h := range d.Plan.Hypotheses {
		e := d.weigh(h)
		v := Verdict{
			Name: h.Name, Claim: h.Claim, Measure: e.measure, Programs: len(e.differences), P: stats.SignedRankP(e.differences),
			Effect: report.Finite(e.value), Low: report.Finite(e.low), High: report.Finite(e.high),
			Needed: fmt.Sprint("≤ ", *h.Effect), Supported: e.value <= *h.Effect,
		}
		if h.Prediction != nil {
			v.Needed, v.Supported = fmt.Sprint("≥ ", *h.Effect), e.value >= *h.Effect
		}
		for _, difference := range e.differences {
			if difference < 0 {
				v.For++
			} else if difference > 0 {
				v.Against++
			}
		}
		verdicts = append(verdicts, v)
		ps = append(ps, v.P)
	}
	for i, p := range stats.Holm(ps) {
		verdicts[i].HolmP = p
		verdicts[i].Supported = verdicts[i].Supported && p < d.Plan.Alpha
	}
	return verdicts
}

func (d *Data) weigh(h Hypothesis) (e evidence) {
	switch {
	case h.Search != nil:
		method := h.Search.Method
		against := h.Search.Against
		budget := h.Search.Budget
		if against == bestOther {
			against = d.bestBut(method, budget)
		}
		ratios := d.ratios(func(p Program) float64 { return p.instructions(method, budget) / p.instructions(against, budget) })
		e = evidence{measure: fmt.Sprintf("%s over %s at %d", method, against, budget), estimate: estimateOf(ratios, stats.GeometricMean)}
		for _, ratio := range ratios {
			// A mean over equal seeds is not quite their value, and must still be a tie.
			e.differences = append(e.differences, math.Round(1e9*math.Log(ratio)))
		}
	case h.Change != nil:
		correlations := d.correlations(h.Change.From, h.Change.To)
		e = evidence{measure: "median Spearman", estimate: estimateOf(correlations, stats.Median)}
		for _, correlation := range correlations {
			e.differences = append(e.differences, correlation-*h.Effect)
		}
	default:
		scores := predict.ScoresAt(d.Scores, h.Prediction.Stage)
		e = evidence{measure: "residual R²", estimate: estimateOf(scores, predict.ResidualR2)}
		for _, score := range scores {
			e.differences = append(e.differences, score.Trees-score.Mean)
		}
	}
	return e
}

func (d *Data) bestBut(method string, budget int) string {
	others := slices.DeleteFunc(slices.Clone(d.Plan.Methods), func(other string) bool { return other == method })
	size := func(method string) float64 {
		return stats.GeometricMean(d.ratios(func(p Program) float64 { return p.instructions(method, budget) }))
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

func (v Verdict) verdict() string {
	switch {
	case v.Supported:
		return "supported"
	case v.Effect == nil:
		return "untested"
	}
	return "not supported"
}

// VerdictTable shows the verdicts.
func VerdictTable(verdicts []Verdict) report.Table {
	table := report.Table{Columns: []string{"name", "verdict", "measure", "needed", "effect", "low", "high", "for", "against", "programs", "holm_p"}}
	for _, v := range verdicts {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(v.Name), report.Text(v.verdict()).Toned(map[bool]report.Tone{true: report.Good, false: report.Doubtful}[v.Supported]),
			report.Text(v.Measure), report.Text(v.Needed), report.Optional(v.Effect, 3), report.Optional(v.Low, 3), report.Optional(v.High, 3),
			report.Count(v.For), report.Count(v.Against), report.Count(v.Programs), report.Significant(v.HolmP, 2),
		})
	}
	return table
}
