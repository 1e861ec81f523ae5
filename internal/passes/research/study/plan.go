// Package study runs a pre-registered study of pass interactions, and reports it.
package study

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/report"
)

// A Plan says what to measure and what to test, before either is done.
type Plan struct {
	Version    int             `yaml:"version" json:"version"`
	Corpus     []string        `yaml:"corpus" json:"corpus"`
	BuildDir   string          `yaml:"build_dir" json:"build_dir"`
	Flags      []string        `yaml:"flags" json:"flags"`
	Frontend   string          `yaml:"frontend" json:"frontend"`
	Passes     []catalog.Entry `yaml:"passes" json:"passes"`
	Stages     []int           `yaml:"stages" json:"stages"`
	Trees      int             `yaml:"trees" json:"trees"`
	Methods    []string        `yaml:"methods" json:"methods"`
	Budgets    []int           `yaml:"budgets" json:"budgets"`
	Seeds      int             `yaml:"seeds" json:"seeds"`
	RunTime    bool            `yaml:"run_time" json:"run_time"`
	Test       string          `yaml:"test" json:"test"`
	Correction string          `yaml:"correction" json:"correction"`
	Alpha      float64         `yaml:"alpha" json:"alpha"`
	Hypotheses []Hypothesis    `yaml:"hypotheses" json:"hypotheses"`
}

// A Hypothesis is a claim of one of three kinds, and the effect that it needs.
type Hypothesis struct {
	Name   string `yaml:"name" json:"name"`
	Claim  string `yaml:"claim" json:"claim"`
	Search *struct {
		Method  string `yaml:"method" json:"method"`
		Against string `yaml:"against" json:"against"`
		Budget  int    `yaml:"budget" json:"budget"`
	} `yaml:"search" json:"search,omitempty"`
	Change *struct {
		From int `yaml:"from" json:"from"`
		To   int `yaml:"to" json:"to"`
	} `yaml:"change" json:"change,omitempty"`
	Prediction *struct {
		Stage int `yaml:"stage" json:"stage"`
	} `yaml:"prediction" json:"prediction,omitempty"`
	Effect *float64 `yaml:"effect" json:"effect"`
}

// bestOther, in place of a method, stands for the best at that budget but the one tested.
const bestOther = "best-other"

// Limits of a plan.
const (
	mostSeeds  = 100
	mostBudget = 100_000
)

// ReadPlan reads a plan, over the built-in one. The empty path gives that alone.
func ReadPlan(path string) (plan Plan, err error) {
	err = files.ReadYAML(examples.Of("passes", ".yaml")[0], &plan)
	if err == nil && path != "" {
		err = files.ReadYAML(files.Input{Path: path}, &plan)
	}
	if err != nil {
		return plan, err
	}
	if len(plan.Passes) == 0 {
		plan.Passes = catalog.Default
	}
	if len(plan.Methods) == 0 {
		plan.Methods = search.Names()
	}
	plan.Stages, plan.Budgets = ordered(plan.Stages), ordered(plan.Budgets)
	if err := plan.check(); err != nil {
		return plan, errs.Inputf("%s: %w", path, err)
	}
	return plan, nil
}

func ordered(numbers []int) []int { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

func (p Plan) check() error {
	switch {
	case p.Version != 1:
		return fmt.Errorf("it has format %d, and this irsift reads 1", p.Version)
	case len(p.Stages) == 0 || p.Stages[0] != 0:
		return errors.New("the first of the stages must be 0, where searches start")
	case len(p.Budgets) == 0 || p.Budgets[0] < 1 || p.budget() > mostBudget:
		return fmt.Errorf("it needs budgets from 1 to %d", mostBudget)
	case p.Seeds < 1 || p.Seeds > mostSeeds:
		return fmt.Errorf("seeds must be from 1 to %d", mostSeeds)
	case p.Trees < 1 || p.Trees > predict.TreeLimit:
		return fmt.Errorf("trees must be from 1 to %d", predict.TreeLimit)
	case p.Test != "signed-rank" || p.Correction != "holm":
		return errors.New("the only test is signed-rank, and the only correction is holm")
	case !(p.Alpha > 0 && p.Alpha < 1):
		return errors.New("alpha must be between 0 and 1")
	}
	for i, name := range p.Methods {
		if _, err := search.Find(name); err != nil {
			return err
		} else if slices.Contains(p.Methods[:i], name) {
			return fmt.Errorf("the method %s is listed twice", name)
		}
	}
	for i, h := range p.Hypotheses {
		if err := p.checkHypothesis(h); err != nil {
			return fmt.Errorf("the hypothesis %s %w", cmp.Or(h.Name, fmt.Sprint("at place ", i+1)), err)
		}
	}
	return input.CheckFrontend(p.Frontend)
}

func (p Plan) checkHypothesis(h Hypothesis) error {
	kinds := slices.DeleteFunc([]bool{h.Search != nil, h.Change != nil, h.Prediction != nil}, func(given bool) bool { return !given })
	if h.Name == "" || h.Effect == nil || report.Finite(*h.Effect) == nil || len(kinds) != 1 {
		return errors.New("needs a name, an effect, and one of search, change and prediction")
	}
	const remedy = "; add it, or give the plan hypotheses of its own"
	var stages []int
	switch s := h.Search; {
	case h.Change != nil:
		stages = []int{h.Change.From, h.Change.To}
	case h.Prediction != nil:
		stages = []int{h.Prediction.Stage}
	case !slices.Contains(p.Budgets, s.Budget):
		return fmt.Errorf("needs the budget %d%s", s.Budget, remedy)
	case !slices.Contains(p.Methods, s.Method):
		return fmt.Errorf("needs the method %q%s", s.Method, remedy)
	case s.Against != bestOther && !slices.Contains(p.Methods, s.Against):
		return fmt.Errorf("needs the method %q%s", s.Against, remedy)
	case s.Against == s.Method || len(p.Methods) < 2:
		return errors.New("needs another method to compare with")
	}
	for _, stage := range stages {
		if !slices.Contains(p.Stages, stage) {
			return fmt.Errorf("needs the stage %d%s", stage, remedy)
		}
	}
	return nil
}

// budget is the largest. No method knows its budget, so one search serves for the smaller ones too.
func (p Plan) budget() int { return p.Budgets[len(p.Budgets)-1] }

// Hash identifies what the plan says, however it is laid out.
func (p Plan) Hash() string {
	text, _ := json.Marshal(p) // check has let only finite numbers through
	return cache.Hash(text)
}

// quickPrograms is how many programs, the smallest, a quick study takes.
const quickPrograms = 24

// quick returns a plan that tests the same hypotheses with less work.
func (p Plan) quick() Plan {
	const trees, seeds = 500, 2
	enough := p.Budgets[0]
	for _, h := range p.Hypotheses {
		if h.Search != nil {
			enough = max(enough, h.Search.Budget)
		}
	}
	p.Budgets = p.Budgets[:slices.Index(p.Budgets, enough)+1]
	p.Trees = min(p.Trees, trees)
	p.Seeds = min(p.Seeds, seeds)
	p.RunTime = false
	return p
}
