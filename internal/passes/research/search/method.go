package search

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// A Problem is what a method may know of a program beforehand.
type Problem struct {
	Passes []string // the pipeline of each
	Cost   int      // before any has run
	// Graph is the one that the method's Guide names, unless that is the model.
	Graph    graph.Weights
	Features []float64
	Predict  func(features []float64) graph.Weights
}

// A Guide is what a method needs beside the passes.
type Guide int

// The guides.
const (
	Unguided  Guide = iota
	OwnGraph        // measured on the program
	MeanGraph       // of other programs
	Model
)

// A Method is one way to search.
type Method struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Guide       Guide  `json:"-"`
	Random      bool   `json:"-"` // whether its result depends on the seed
	run         func(*searcher)
}

// Methods are those that order a set of passes.
var Methods = []Method{
	{"own-graph", "beam search on the program's measured graph", OwnGraph, false, (*searcher).followGraph},
	{"mean-graph", "beam search on the mean graph of other programs", MeanGraph, false, (*searcher).followGraph},
	{"predicted-graph", "beam search on the predicted graph", Model, false, (*searcher).followGraph},
	{"repredict", "beam search that predicts again after each pass", Model, false, (*searcher).repredict},
	{"graph-guided", "at each step, measures the three passes that the measured graph favours", OwnGraph, false, (*searcher).graphGuided},
	{"greedy", "at each step, measures every pass", Unguided, false, (*searcher).greedy},
	{"random", "random sequences", Unguided, true, (*searcher).sample},
	{"genetic", "a genetic search from random sequences", Unguided, true, (*searcher).genetic},
	{"synergy-genetic", "a genetic search from walks along synergy edges", OwnGraph, true, (*searcher).synergyGenetic},
	{"ensemble", "a bandit over several techniques, on single passes", Unguided, true, (*searcher).passEnsemble},
	{"chain-ensemble", "the same, on chains of up to four synergy edges", OwnGraph, true, (*searcher).chainEnsemble},
}

// Names returns the names of the methods.
func Names() (names []string) {
	for _, method := range Methods {
		names = append(names, method.Name)
	}
	return names
}

// Find returns the method of that name.
func Find(name string) (Method, error) {
	if i := slices.Index(Names(), name); i >= 0 {
		return Methods[i], nil
	}
	return Method{}, errs.Inputf("unknown method %q; %s", name, errs.Suggest(name, Names()))
}

// Search runs until the evaluator is spent, or the method has no more to try.
func (m Method) Search(problem Problem, evaluator *Evaluator, random *rand.Rand) error {
	if m.Guide == Model {
		problem.Graph = problem.Predict(problem.Features)
	}
	m.run(&searcher{problem, evaluator, random})
	return evaluator.Err()
}

type searcher struct {
	Problem
	*Evaluator
	random *rand.Rand
}

// A sequence is passes, by their places in the problem.
type sequence []int

// The limits of every sequence.
const (
	maxLength = 16
	maxUses   = 2 // of one pass, and never twice in a row
)

func (q sequence) admits(pass int) bool {
	uses := 0
	for _, earlier := range q {
		if earlier == pass {
			uses++
		}
	}
	return len(q) < maxLength && uses < maxUses && (len(q) == 0 || q[len(q)-1] != pass)
}

func (q sequence) then(pass int) sequence { return append(slices.Clip(q), pass) }

// legal returns the sequence without the passes that would break a limit.
func (q sequence) legal() (kept sequence) {
	for _, pass := range q {
		if kept.admits(pass) {
			kept = append(kept, pass)
		}
	}
	return kept
}

func (s *searcher) evaluate(q sequence, describe bool) Outcome {
	if len(q) == 0 {
		s.repeats++
		return Outcome{Cost: s.Cost, Features: s.Features}
	}
	pipelines := make([]string, len(q))
	for i, pass := range q {
		pipelines[i] = s.Passes[pass]
	}
	return s.Evaluate(strings.Join(pipelines, ","), describe)
}

// A candidate is a sequence that has been evaluated.
type candidate struct {
	sequence
	cost int
}

func (s *searcher) try(q sequence) candidate {
	q = q.legal()
	return candidate{q, s.evaluate(q, false).Cost}
}

func byCost(a, b candidate) int { return cmp.Compare(a.cost, b.cost) }
