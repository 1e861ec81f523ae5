package study

// This file runs every search method on every program.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
)

// runSearches guides each method, on each program, only by what was learnt from other families.
func (r *run) runSearches(ctx context.Context) error {
	var units []searchUnit
	var owners []int // the program of each
	samples := r.d.Samples.At(0)
	meanOfOthers := map[int]graph.Weights{} // by fold
	for i, sample := range samples {
		fold := sample.Fold()
		if _, known := meanOfOthers[fold]; !known {
			others, _ := samples.LeaveOut(fold)
			meanOfOthers[fold] = others.Mean()
		}
		for _, name := range r.d.Plan.Methods {
			method, _ := search.Find(name) // the plan has been checked
			unit, err := r.newSearchUnit(r.programs[i], method, sample, meanOfOthers[fold])
			if err != nil {
				return err
			}
			seeds := 1
			if method.Random {
				seeds = r.d.Plan.Seeds
			}
			for seed := range seeds {
				unit.Seed = r.c.SeedFor(i, seed)
				units = append(units, unit)
				owners = append(owners, i)
			}
		}
	}
	return campaign.Round(ctx, r.c, searchTask, units, func(i int, result searchResult) error {
		program := &r.d.Programs[owners[i]]
		program.Searches = append(program.Searches, result.Search)
		r.c.Show(float64(i+1)/float64(len(units)), "searching "+program.File)
		if result.Failure != nil {
			return result.Failure.Report(r.c, program.File, program.File)
		}
		return nil
	})
}

func (r *run) newSearchUnit(
	program startingPoint, method search.Method, sample predict.Sample, mean graph.Weights,
) (unit searchUnit, err error) {
	unit = searchUnit{
		Program:      program.bitcode,
		Instructions: program.instructions,
		Passes:       r.d.Passes.Pipelines(),
		Method:       method.Name,
		Budgets:      r.d.Plan.Budgets,
	}
	switch method.Guide {
	case search.OwnGraph:
		unit.Graph, err = campaign.PutJSON(r.c.Blobs(), sample.Graph)
	case search.MeanGraph:
		unit.Graph, err = campaign.PutJSON(r.c.Blobs(), mean)
	case search.Model:
		unit.Forest = r.fits[sample.Fold()].Forest
	}
	return unit, err
}

// A searchUnit is the unit of work that runs one method on one program.
type searchUnit struct {
	Program      campaign.Blob `json:"program"`
	Instructions int           `json:"instructions"`
	Passes       []string      `json:"passes"`
	Method       string        `json:"method"`
	Budgets      []int         `json:"budgets"`
	Seed         uint64        `json:"seed"`
	Graph        campaign.Blob `json:"graph,omitempty"`
	Forest       campaign.Blob `json:"forest,omitempty"`
}

type searchResult struct {
	Search
	Failure *research.PassFailure `json:"breakdown,omitempty"` // the first
}

var searchTask = campaign.NewTask("passes.search.2", runSearch)

func runSearch(ctx context.Context, env *campaign.Env, unit searchUnit) (result searchResult, err error) {
	bitcode, err := env.Get(unit.Program)
	if err != nil {
		return result, err
	}
	s := &searcher{unit: unit, env: env, bitcode: bitcode}
	result.Search, err = s.run(ctx)
	if err != nil {
		return result, err
	}
	best := measure.CrossCompile{Bitcode: bitcode, Pipeline: result.best().Pipeline, ForSize: true}
	result.Code, err = measureCode(ctx, env.Session, best)
	if err != nil || s.firstFailure == nil {
		return result, err
	}
	blamed, err := research.Blame(ctx, env, *s.firstFailure)
	result.Failure = &blamed
	return result, err
}

// A searcher runs a unit's method, and keeps account of its time.
type searcher struct {
	unit    searchUnit
	env     *campaign.Env
	bitcode []byte

	workerCPU    time.Duration // that LLVM has taken
	firstFailure *research.PassFailure
}

func (s *searcher) run(ctx context.Context) (Search, error) {
	method, err := search.Find(s.unit.Method)
	if err != nil {
		return Search{}, err
	}
	problem, err := s.problem(ctx)
	if err != nil {
		return Search{}, err
	}

	runtime.LockOSThread() // to count the method's own time
	defer runtime.UnlockOSThread()
	start := measure.ThreadTime()
	var cpu []time.Duration // up to each budget
	recordCPU := func() { cpu = append(cpu, s.workerCPU+measure.ThreadTime()-start) }
	evaluations := 0
	evaluate := func(pipeline string, describe bool) (search.Outcome, error) {
		outcome, err := s.evaluate(ctx, pipeline, describe)
		evaluations++
		if slices.Contains(s.unit.Budgets, evaluations) {
			recordCPU()
		}
		return outcome, err
	}
	evaluator := search.NewEvaluator(slices.Max(s.unit.Budgets), "", search.Outcome{Cost: problem.Cost}, evaluate)
	if err := method.Search(problem, evaluator, rand.New(rand.NewPCG(s.unit.Seed, 0))); err != nil {
		return Search{}, err
	}
	for len(cpu) < len(s.unit.Budgets) { // the method ended early
		recordCPU()
	}

	steps := evaluator.Steps
	for i := range len(steps) - 1 {
		steps[i].Pipeline = ""
	}
	return Search{Method: method.Name, Steps: steps, CPU: cpu, Used: evaluator.Used}, nil
}

func (s *searcher) evaluate(ctx context.Context, pipeline string, describe bool) (search.Outcome, error) {
	state, err := measure.ApplyOne(ctx, s.env.Session, s.bitcode, pipeline, measure.Want{Profile: describe})
	s.workerCPU += state.CPU
	if state.Failure == nil {
		return search.Outcome{Cost: state.Counts[measure.Instructions], Features: state.Features()}, err
	}
	if s.firstFailure == nil {
		s.firstFailure = &research.PassFailure{Pipeline: pipeline, Input: s.unit.Program, Failure: state.Failure}
	}
	return search.Outcome{Cost: search.Failed}, nil
}

// problem loads what guides the method. Computing the features for a model counts as the method's time.
func (s *searcher) problem(ctx context.Context) (p search.Problem, err error) {
	p = search.Problem{Passes: s.unit.Passes, Cost: s.unit.Instructions}
	if s.unit.Graph != "" {
		p.Graph, err = campaign.GetJSON[graph.Weights](s.env, s.unit.Graph)
	}
	if s.unit.Forest == "" {
		return p, err
	}
	forest, err := campaign.GetJSON[predict.Forest](s.env, s.unit.Forest)
	if err != nil {
		return p, err
	}
	state, err := measure.ApplyOne(ctx, s.env.Session, s.bitcode, "", measure.Want{Profile: true})
	if state.Failure != nil {
		return p, fmt.Errorf("describing a program again, the worker %s", state.Failure.Reason)
	}
	s.workerCPU += state.CPU
	p.Predict = forest.Predict
	p.Features = state.Features()
	return p, err
}
