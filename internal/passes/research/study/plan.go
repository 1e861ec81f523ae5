package study

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/research"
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
	Executed   bool            `yaml:"executed" json:"executed,omitempty"`
	Test       string          `yaml:"test" json:"test"`
	Correction string          `yaml:"correction" json:"correction"`
	Alpha      float64         `yaml:"alpha" json:"alpha"`
	Hypotheses []Hypothesis    `yaml:"hypotheses" json:"hypotheses"`
}

// A Hypothesis is a claim of one of three kinds, and the effect that it needs.
type Hypothesis struct {
	Name       string           `yaml:"name" json:"name"`
	Claim      string           `yaml:"claim" json:"claim"`
	Search     *SearchClaim     `yaml:"search" json:"search,omitempty"`
	Change     *ChangeClaim     `yaml:"change" json:"change,omitempty"`
	Prediction *PredictionClaim `yaml:"prediction" json:"prediction,omitempty"`
	Effect     *float64         `yaml:"effect" json:"effect"`
}

// A SearchClaim is that one method leaves fewer instructions than another. The effect is their ratio, at most.
type SearchClaim struct {
	Method  string `yaml:"method" json:"method"`
	Against string `yaml:"against" json:"against"`
	Budget  int    `yaml:"budget" json:"budget"`
}

// A ChangeClaim is that a program's graph differs between two stages. The effect is their correlation, at most.
type ChangeClaim struct {
	From int `yaml:"from" json:"from"`
	To   int `yaml:"to" json:"to"`
}

// A PredictionClaim is that the model does better than the mean graph. The effect is its residual R², at least.
type PredictionClaim struct {
	Stage int `yaml:"stage" json:"stage"`
}

// bestOther, in place of a method, stands for the best at that budget but the one tested.
const bestOther = "best-other"

// ReadPlan reads a plan, which takes from the built-in one what it leaves out. The empty path gives the built-in one.
func ReadPlan(path string) (plan Plan, err error) {
	if err := files.ReadYAML(examples.Of("passes", ".yaml")[0], &plan); err != nil {
		return plan, err
	}
	if path != "" {
		if err := files.ReadYAML(files.Input{Path: path}, &plan); err != nil {
			return plan, err
		}
	}
	if len(plan.Passes) == 0 {
		plan.Passes = catalog.Default
	}
	if len(plan.Methods) == 0 {
		plan.Methods = search.Names()
	}
	plan.Stages = sortedSet(plan.Stages)
	plan.Budgets = sortedSet(plan.Budgets)
	if err := plan.check(); err != nil {
		return plan, errs.Inputf("%s: %w", path, err)
	}
	return plan, nil
}

func sortedSet(numbers []int) []int { return slices.Compact(slices.Sorted(slices.Values(numbers))) }

func (p Plan) check() error {
	switch {
	case p.Version != 1:
		return fmt.Errorf("it has format %d, and this irsift reads 1", p.Version)
	case len(p.Stages) == 0 || p.Stages[0] != 0:
		return errors.New("the first of the stages must be 0, where searches start")
	case len(p.Budgets) == 0 || p.Budgets[0] < 1:
		return errors.New("it needs budgets of 1 or more")
	case p.Seeds < 1:
		return errors.New("seeds must be 1 or more")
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
		}
		if slices.Contains(p.Methods[:i], name) {
			return fmt.Errorf("the method %s is listed twice", name)
		}
	}
	for i, h := range p.Hypotheses {
		if err := p.checkHypothesis(h); err != nil {
			name := cmp.Or(h.Name, fmt.Sprint("at place ", i+1))
			return fmt.Errorf("the hypothesis %s %w", name, err)
		}
	}
	return input.CheckFrontend(p.Frontend)
}

func (p Plan) checkHypothesis(h Hypothesis) error {
	kinds := 0
	for _, given := range []bool{h.Search != nil, h.Change != nil, h.Prediction != nil} {
		if given {
			kinds++
		}
	}
	hasEffect := h.Effect != nil && report.Finite(*h.Effect) != nil // JSON could not store .inf
	switch {
	case h.Name == "" || !hasEffect || kinds != 1:
		return errors.New("needs a name, an effect, and one of search, change and prediction")
	case h.Change != nil:
		return p.checkStages(h.Change.From, h.Change.To)
	case h.Prediction != nil:
		return p.checkStages(h.Prediction.Stage)
	}
	return p.checkSearch(*h.Search)
}

// addToPlan is advice for a plan that has taken the built-in hypotheses, and dropped something that they need.
const addToPlan = "add it, or give the plan hypotheses of its own"

func (p Plan) checkStages(stages ...int) error {
	for _, stage := range stages {
		if !slices.Contains(p.Stages, stage) {
			return fmt.Errorf("needs the stage %d; %s", stage, addToPlan)
		}
	}
	return nil
}

func (p Plan) checkSearch(claim SearchClaim) error {
	switch {
	case !slices.Contains(p.Budgets, claim.Budget):
		return fmt.Errorf("needs the budget %d; %s", claim.Budget, addToPlan)
	case !slices.Contains(p.Methods, claim.Method):
		return fmt.Errorf("needs the method %q; %s", claim.Method, addToPlan)
	case claim.Against != bestOther && !slices.Contains(p.Methods, claim.Against):
		return fmt.Errorf("needs the method %q; %s", claim.Against, addToPlan)
	case claim.Against == claim.Method || len(p.Methods) < 2:
		return errors.New("needs another method to compare with")
	}
	return nil
}

// SurveyOptions returns what the plan measures, if its file is in dir. The corpus has
// no inputs yet: the operands name them as those of a command line would.
func (p Plan) SurveyOptions(dir string) (options research.SurveyOptions, operands []string) {
	corpus := input.Corpus{Flags: p.Flags, Frontend: p.Frontend}
	if p.BuildDir != "" {
		corpus.Database = files.Resolve(dir, p.BuildDir)
	}
	for _, name := range p.Corpus {
		path := files.Resolve(dir, name)
		if _, err := os.Stat(path); err != nil && !strings.ContainsAny(name, "./") {
			path = name // of a built-in program
		}
		operands = append(operands, path)
	}
	return research.SurveyOptions{Corpus: corpus, Passes: p.Passes, Stages: p.Stages}, operands
}

// largestBudget is the only one that is run. No method knows its budget, so one search serves for the smaller ones too.
func (p Plan) largestBudget() int { return p.Budgets[len(p.Budgets)-1] }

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
	p.Executed = false
	return p
}
