// Package climb searches the recipes around clang's own pipeline, one change at a time.
// Like the methods of package search, it is told costs and knows nothing of LLVM.
package climb

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/graph"
	"github.com/irsift/irsift/internal/passes/recipe"
	"github.com/irsift/irsift/internal/passes/search"
)

// A Guide is what a climb knows beforehand. With none, it is a plain hill-climb.
type Guide struct {
	// Opening has the edits to try first, each group on top of the best so far.
	Opening []recipe.Recipe `json:"opening,omitempty"`
	// Winners are recipes that won on other programs, to borrow from.
	Winners []recipe.Recipe `json:"winners,omitempty"`
	// Graph has the interactions of the first passes of the space.
	Graph *graph.Weights `json:"graph,omitempty"`
}

type climber struct {
	Guide
	space     *recipe.Space
	evaluator *search.Evaluator
	random    *rand.Rand

	here    recipe.Recipe
	outcome search.Outcome
	length  int             // of its pipeline
	steps   []recipe.Recipe // for each of the evaluator's
}

var Off = func(name string) bool { return strings.Contains(os.Getenv("OFF"), name) }

// Climb runs until the evaluator, which starts at clang's pipeline, is spent. It returns the recipe of each of its steps.
func Climb(space *recipe.Space, guide Guide, evaluator *search.Evaluator, random *rand.Rand) ([]recipe.Recipe, error) {
	start := evaluator.Best().Pipeline
	c := climber{guide, space, evaluator, random, nil, evaluator.Evaluate(start, false), len(start), []recipe.Recipe{{}}}
	c.Winners = slices.DeleteFunc(slices.Clone(c.Winners), func(r recipe.Recipe) bool { return len(r) == 0 })
	for _, edits := range guide.Opening {
		c.try(c.here.With(edits...))
	}
	stride := 1.0
	for moves := c.moves(); !evaluator.Spent(); {
		next, before := c.here, c.outcome.State
		for range int(stride + random.Float64()) {
			next = pick(&c, moves)(next)
		}
		used := evaluator.Used
		state := c.try(next)
		if Off("ADAPT") && used < evaluator.Used {
			if state == before {
				stride = min(4, stride+0.4)
			} else {
				stride = max(1, stride-0.1)
			}
		}
	}
	return c.steps, evaluator.Err()
}

// try moves to a recipe that is no worse, so as to drift across plateaus. Passes that change nothing are not collected.
func (c *climber) try(r recipe.Recipe) string {
	r = c.space.Fit(r)
	pipeline := c.space.Pipeline(r).String()
	outcome := c.evaluator.Evaluate(pipeline, false)
	if len(c.evaluator.Steps) > len(c.steps) {
		c.steps = append(c.steps, r)
	}
	best := c.evaluator.Best()
	slack := 0.0
	if Off("ANNEAL") {
		slack = 0.003 * c.random.ExpFloat64()
	}
	if Off("WARM") {
		slack = 0.001 * c.random.ExpFloat64()
	}
	if outcome.Cost > c.outcome.Cost && c.evaluator.Used > len(c.Opening) && float64(outcome.Cost) <= float64(best.Cost)*(1+slack) || outcome.Cost < c.outcome.Cost || outcome.Cost == c.outcome.Cost && (outcome.State != c.outcome.State || len(pipeline) <= c.length) {
		c.here, c.outcome, c.length = r, outcome, len(pipeline)
	}
	return outcome.State
}
