// Package climb searches the recipes around clang's own pipeline.
// Like the methods of package search, it is told costs and knows nothing of LLVM.
package climb

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// An Opening has the edits to try first, each group on top of the best so far. With none, a climb is a plain hill-climb.
type Opening []config.Recipe

type climber struct {
	space     *config.Space
	evaluator *search.Evaluator
	random    *rand.Rand

	here   config.Recipe
	cost   int
	length int             // of its pipeline
	steps  []config.Recipe // for each of the evaluator's
}

// Climb runs until the evaluator, which starts at clang's pipeline, is spent. It returns the recipe of each of its steps.
func Climb(space *config.Space, opening Opening, evaluator *search.Evaluator, random *rand.Rand) ([]config.Recipe, error) {
	start := evaluator.Best()
	c := climber{space, evaluator, random, nil, start.Cost, len(start.Pipeline), []config.Recipe{{}}}
	for _, edits := range opening {
		c.try(c.here.With(edits...))
	}
	for moves := c.moves(); !evaluator.Spent(); {
		before, cost := c.here, c.cost
		c.try(pick(&c, moves)(c.here))
		if c.cost < cost {
			c.trim(before)
		}
	}
	return c.steps, evaluator.Err()
}

// trim tries a move that has won without some of its edits. Most only came along, and would slow every later evaluation.
func (c *climber) trim(before config.Recipe) {
	const tries = 3
	for range tries {
		c.try(c.here.Without(func(e config.Edit) bool { return !slices.Contains(before, e) && c.random.IntN(2) == 0 }))
	}
}

// try moves to a recipe that is better, or as good and no longer.
func (c *climber) try(r config.Recipe) {
	r = c.space.Fit(r)
	pipeline := c.space.Pipeline(r).String()
	cost := c.evaluator.Evaluate(pipeline, false).Cost
	if len(c.evaluator.Steps) > len(c.steps) {
		c.steps = append(c.steps, r)
	}
	if cost < c.cost || cost == c.cost && len(pipeline) <= c.length {
		c.here = r
		c.cost = cost
		c.length = len(pipeline)
	}
}
