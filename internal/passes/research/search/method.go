package search

import (
	"math/rand/v2"
	"slices"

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
	Model           // which predicts the graph from features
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
	{
		Name:        "own-graph",
		Description: "beam search on the program's measured graph",
		Guide:       OwnGraph,
		run:         (*searcher).followGraph,
	},
	{
		Name:        "mean-graph",
		Description: "beam search on the mean graph of other programs",
		Guide:       MeanGraph,
		run:         (*searcher).followGraph,
	},
	{
		Name:        "predicted-graph",
		Description: "beam search on the predicted graph",
		Guide:       Model,
		run:         (*searcher).followGraph,
	},
	{
		Name:        "repredict",
		Description: "beam search that predicts again after each pass",
		Guide:       Model,
		run:         (*searcher).repredict,
	},
	{
		Name:        "graph-guided",
		Description: "at each step, measures the three passes that the measured graph favours",
		Guide:       OwnGraph,
		run:         (*searcher).graphGuided,
	},
	{
		Name:        "greedy",
		Description: "at each step, measures every pass",
		run:         (*searcher).greedy,
	},
	{
		Name:        "random",
		Description: "random sequences",
		Random:      true,
		run:         (*searcher).randomSearch,
	},
	{
		Name:        "genetic",
		Description: "a genetic search from random sequences",
		Random:      true,
		run:         (*searcher).genetic,
	},
	{
		Name:        "synergy-genetic",
		Description: "a genetic search from walks along synergy edges",
		Guide:       OwnGraph,
		Random:      true,
		run:         (*searcher).synergyGenetic,
	},
	{
		Name:        "ensemble",
		Description: "a bandit over several techniques, on single passes",
		Random:      true,
		run:         (*searcher).passEnsemble,
	},
	{
		Name:        "chain-ensemble",
		Description: "the same, on chains of up to four synergy edges",
		Guide:       OwnGraph,
		Random:      true,
		run:         (*searcher).chainEnsemble,
	},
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
	m.run(&searcher{Problem: problem, Evaluator: evaluator, random: random})
	return evaluator.Err()
}

// A searcher is one run of a method.
type searcher struct {
	Problem
	*Evaluator
	random *rand.Rand
}
