// Package climb searches the recipes around clang's own pipeline, one change at a time.
// Like the methods of package search, it is told costs and knows nothing of LLVM.
package climb

import (
	"math/rand/v2"

	"github.com/irsift/irsift/internal/passes/recipe"
	"github.com/irsift/irsift/internal/passes/search"
)

// An Opening has the edits to try first, each group on top of the best so far. With none, a climb is a plain hill-climb.
type Opening []recipe.Recipe

type climber struct {
	space     *recipe.Space
	evaluator *search.Evaluator
	random    *rand.Rand

	here    recipe.Recipe
	outcome search.Outcome
	length  int             // of its pipeline
	steps   []recipe.Recipe // for each of the evaluator's
}

// Climb runs until the evaluator, which starts at clang's pipeline, is spent. It returns the recipe of each of its steps.
func Climb(space *recipe.Space, opening Opening, evaluator *search.Evaluator, random *rand.Rand) ([]recipe.Recipe, error) {
	start := evaluator.Best().Pipeline
	c := climber{space, evaluator, random, nil, evaluator.Evaluate(start, false), len(start), []recipe.Recipe{{}}}
	for _, edits := range opening {
		c.try(c.here.With(edits...))
	}
	for moves := c.moves(); !evaluator.Spent(); {
		c.try(pick(&c, moves)(c.here))
	}
	return c.steps, evaluator.Err()
}

// try moves to a recipe that is no worse, so as to drift across plateaus. Passes that change nothing are not collected.
func (c *climber) try(r recipe.Recipe) {
	r = c.space.Fit(r)
	pipeline := c.space.Pipeline(r).String()
	outcome := c.evaluator.Evaluate(pipeline, false)
	if len(c.evaluator.Steps) > len(c.steps) {
		c.steps = append(c.steps, r)
	}
	if outcome.Cost < c.outcome.Cost || outcome.Cost == c.outcome.Cost && (outcome.State != c.outcome.State || len(pipeline) <= c.length) {
		c.here, c.outcome, c.length = r, outcome, len(pipeline)
	}
}
