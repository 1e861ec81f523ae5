package climb

import (
	"slices"

	"github.com/irsift/irsift/internal/passes/tune/config"
)

// A move returns a neighbour of a recipe, and leaves that as it is.
type move func(config.Recipe) config.Recipe

// moves lists each move as often as it is to be made. Four in five single edits change nothing,
// so a move makes several: up to a share of the places or of the passes.
func (c *climber) moves() (all []move) {
	add := func(times int, edit move, most int) {
		all = append(all, slices.Repeat([]move{c.repeat(edit, most)}, times)...)
	}
	places := len(c.space.Places)
	passes := len(c.space.Passes)
	add(2, c.insert, passes/6)
	add(3, c.append, passes/8)
	add(1, c.revert, 4)
	if places > 0 {
		add(4, c.drop, places/5)
		add(3, c.set, places/9)
		add(1, c.everywhere, 3)
	}
	return all
}

func (c *climber) repeat(edit move, most int) move {
	return func(r config.Recipe) config.Recipe {
		for range 1 + most/4 + c.random.IntN(max(1, most-most/4)) {
			r = edit(r)
		}
		return r
	}
}

func pick[T any](c *climber, from []T) T { return from[c.random.IntN(len(from))] }

// add puts a pass at a place, anywhere among those that are there.
func (c *climber) add(r config.Recipe, place string) config.Recipe {
	gaps := []int{len(r)}
	for i, edit := range r {
		if edit.Verb == config.Add && edit.At == place {
			gaps = append(gaps, i)
		}
	}
	return slices.Insert(slices.Clone(r), pick(c, gaps), config.Edit{Verb: config.Add, What: c.anyPass(), At: place})
}

func (c *climber) anyPass() string {
	pass := pick(c, c.space.Passes)
	if len(pass.Options) > 0 && c.random.IntN(2) == 0 {
		return pass.Name + "<" + pick(c, pass.Options) + ">"
	}
	return pass.Name
}

func (c *climber) insert(r config.Recipe) config.Recipe {
	return c.add(r, pick(c, append([]string{config.Start, config.End}, c.space.Places...)))
}

// append adds a pass at the end, where nothing undoes its work, and where it is quickest to try.
func (c *climber) append(r config.Recipe) config.Recipe { return c.add(r, config.End) }

func (c *climber) revert(r config.Recipe) config.Recipe {
	if len(r) == 0 {
		return r
	}
	i := c.random.IntN(len(r))
	return slices.Delete(slices.Clone(r), i, i+1)
}

func (c *climber) drop(r config.Recipe) config.Recipe {
	return r.With(config.Edit{Verb: config.Drop, At: pick(c, c.space.Places)})
}

// change returns an edit that sets an option of the pass at some place, or drops one that has none.
func (c *climber) change() config.Edit {
	edit := config.Edit{Verb: config.Drop, At: pick(c, c.space.Places)}
	if options := c.space.Options(edit.Pass()); len(options) > 0 && c.random.IntN(4) > 0 {
		edit.Verb, edit.What = config.Set, pick(c, options)
	}
	return edit
}

func (c *climber) set(r config.Recipe) config.Recipe { return r.With(c.change()) }

// everywhere changes a pass from one of its runs on, since the next run would undo a change to one.
func (c *climber) everywhere(r config.Recipe) config.Recipe {
	first := c.change()
	places := c.space.Places
	if c.random.IntN(2) == 0 {
		places = places[slices.Index(places, first.At):]
	}
	for _, place := range places {
		if edit := (config.Edit{Verb: first.Verb, What: first.What, At: place}); place == first.At || edit.Pass() == first.Pass() {
			r = r.With(edit)
		}
	}
	return r
}
