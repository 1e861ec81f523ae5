package climb

import (
	"slices"

	"github.com/irsift/irsift/internal/passes/recipe"
)

// A move returns a neighbour of a recipe, and leaves that as it is.
type move func(recipe.Recipe) recipe.Recipe

// moves lists each move as often as it is to be made.
func (c *climber) moves() (all []move) {
	add := func(times int, m move) { all = append(all, slices.Repeat([]move{m}, times)...) }
	add(5, c.insert)
	add(1, c.revert)
	if len(c.space.Places) > 0 {
		add(2, c.drop)
		add(1, c.set)
	}
	add(1, c.everywhere)
	add(1, c.shift)
	add(2, c.several)
	return all
}

func pick[T any](c *climber, from []T) T { return from[c.random.IntN(len(from))] }

// place favours the end, where nothing undoes what a pass has done.
func (c *climber) place() string {
	if c.random.IntN(4) == 0 {
		return recipe.End
	}
	return pick(c, append([]string{recipe.Start}, c.space.Places...))
}

// add puts passes at a place, in a row, and anywhere among those that are there.
func (c *climber) add(r recipe.Recipe, place string, passes ...string) recipe.Recipe {
	var edits recipe.Recipe
	for _, pass := range passes {
		edits = append(edits, recipe.Edit{Verb: recipe.Add, What: pass, At: place})
	}
	gaps := []int{len(r)}
	for i, edit := range r {
		if edit.Verb == recipe.Add && edit.At == place {
			gaps = append(gaps, i)
		}
	}
	return slices.Insert(slices.Clone(r), pick(c, gaps), edits...)
}

func (c *climber) anyPass() string {
	pass := pick(c, c.space.Passes)
	if len(pass.Options) > 0 && c.random.IntN(2) == 0 {
		return pass.Name + "<" + pick(c, pass.Options) + ">"
	}
	return pass.Name
}

func (c *climber) insert(r recipe.Recipe) recipe.Recipe { return c.add(r, c.place(), c.anyPass()) }

func (c *climber) several(r recipe.Recipe) recipe.Recipe {
	return c.add(c.insert(r), c.place(), c.anyPass(), c.anyPass())
}

func (c *climber) revert(r recipe.Recipe) recipe.Recipe {
	if len(r) == 0 {
		return r
	}
	i := c.random.IntN(len(r))
	return slices.Delete(slices.Clone(r), i, i+1)
}

// shift moves an added pass to another place.
func (c *climber) shift(r recipe.Recipe) recipe.Recipe {
	added := r.Without(func(e recipe.Edit) bool { return e.Verb != recipe.Add })
	if len(added) == 0 {
		return r
	}
	moved := pick(c, added)
	return c.add(r.Without(func(e recipe.Edit) bool { return e == moved }), c.place(), moved.What)
}

func (c *climber) drop(r recipe.Recipe) recipe.Recipe {
	return r.With(recipe.Edit{Verb: recipe.Drop, At: pick(c, c.space.Places)})
}

// change returns an edit that sets an option of the pass at some place, or drops one that has none.
func (c *climber) change() recipe.Edit {
	edit := recipe.Edit{Verb: recipe.Drop, At: pick(c, c.space.Places)}
	if options := c.space.Options(edit.Pass()); len(options) > 0 && c.random.IntN(4) > 0 {
		edit.Verb, edit.What = recipe.Set, pick(c, options)
	}
	return edit
}

func (c *climber) set(r recipe.Recipe) recipe.Recipe { return r.With(c.change()) }

// everywhere changes a pass from one of its runs on, since the next run would undo a change to one.
func (c *climber) everywhere(r recipe.Recipe) recipe.Recipe {
	if len(c.space.Places) == 0 {
		return r
	}
	first := c.change()
	places := c.space.Places
	if c.random.IntN(2) == 0 {
		places = places[slices.Index(places, first.At):]
	}
	for _, place := range places {
		if edit := (recipe.Edit{Verb: first.Verb, What: first.What, At: place}); place == first.At || edit.Pass() == first.Pass() {
			r = r.With(edit)
		}
	}
	return r
}
