package search

// This file is the adapter through which --method runs the methods of the research code.
// No other file of tuning imports that code.

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	ordering "github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
)

// Methods are all that --method takes.
var Methods = append([]ordering.Method{
	{Name: Auto, Description: "edits clang's -Oz pipeline, guided by a portfolio of edits that won elsewhere"},
	{Name: HillClimb, Description: "the same, with no guide"},
}, ordering.Methods...)

// CheckMethod reports a name that is no method's.
func CheckMethod(name string) error {
	names := append([]string{Auto, HillClimb}, ordering.Names()...)
	if !slices.Contains(names, name) {
		return errs.Inputf("unknown method %q; %s", name, errs.Suggest(name, names))
	}
	return nil
}

// prepareResearchGuides measures each file's graph of pass interactions, if the method follows one.
func (s *scheduler) prepareResearchGuides(ctx context.Context) error {
	method, err := ordering.Find(s.options.Method)
	if err != nil || method.Guide != ordering.OwnGraph {
		return err
	}
	survey := research.Survey{Passes: passSet(s.options.Passes), Stages: []research.Stage{{}}}
	searches := slices.DeleteFunc(slices.Clone(s.searches), func(f *fileSearch) bool { return f.ended })
	for _, f := range searches {
		var program campaign.Loaded[input.Program]
		program.Path = f.File.Path
		program.Value.Bitcode = f.File.StrippedBitcode
		survey.Programs.Usable = append(survey.Programs.Usable, program)
		f.ended = true // until it has a graph
	}
	return survey.Run(ctx, s.campaign, func(measured *research.Measured) (err error) {
		f := searches[measured.Program]
		f.cpu = measured.CPU
		weights, defined := measured.Matrix.Weights(measure.Instructions)
		if !defined {
			return nil
		}
		f.ended = false
		var permitted []int
		for _, pass := range f.passes {
			permitted = append(permitted, slices.Index(survey.Passes, pass.Pass))
		}
		f.guide, err = campaign.PutJSON(s.campaign.Blobs(), weights.Among(permitted))
		return err
	})
}

func passSet(passes []catalog.Tunable) (set catalog.Set) {
	for _, pass := range passes {
		set = append(set, pass.Pass)
	}
	return set
}

func (in searchInput) runResearchMethod(
	ctx context.Context, env *campaign.Env, passes []catalog.Tunable, estimator *evaluate.Estimator, b *budget,
	random *rand.Rand,
) error {
	method, err := ordering.Find(in.Method)
	if err != nil {
		return err
	}
	problem, err := in.researchProblem(ctx, env, method, passSet(passes))
	if err != nil {
		return err
	}
	// The method counts its evaluations just as the budget does, so the two are spent together.
	measurePipeline := func(pipeline string, withFeatures bool) (ordering.Outcome, error) {
		evaluator := evaluate.Func(estimator.Evaluate)
		if withFeatures {
			evaluator = estimator.EvaluateWithFeatures
		}
		outcome := b.evaluate(ctx, evaluator, config.Config{Pipeline: pipeline}, nil)
		return ordering.Outcome(outcome), b.err
	}
	baseline := ordering.Outcome(estimator.Baseline)
	evaluator := ordering.NewEvaluator(b.limit, in.Subject.BasePipeline, baseline, measurePipeline)
	return method.Search(problem, evaluator, random)
}

var builtinModel = sync.OnceValues(func() (*predict.Model, error) { return predict.Read("") })

// researchProblem returns what the method may know of the file beforehand.
func (in searchInput) researchProblem(
	ctx context.Context, env *campaign.Env, method ordering.Method, set catalog.Set,
) (ordering.Problem, error) {
	model, err := builtinModel()
	if err != nil {
		return ordering.Problem{}, err
	}
	meanGraph := model.For(set, model.MeanGraphAt(0))
	problem := ordering.Problem{Passes: set.Pipelines(), Cost: evaluate.Failed, Graph: meanGraph}
	switch method.Guide {
	case ordering.OwnGraph:
		problem.Graph, err = campaign.GetJSON[graph.Weights](env, in.Guide)
		return problem, err
	case ordering.Model:
		bitcode, err := env.Get(in.Subject.Bitcode)
		if err != nil {
			return problem, err
		}
		state, err := measure.ApplyOne(ctx, env.Session, bitcode, "", measure.Want{Profile: true})
		problem.Features = state.Features()
		problem.Predict = func(features []float64) graph.Weights { return model.For(set, model.Predict(features)) }
		return problem, err
	}
	return problem, nil
}
