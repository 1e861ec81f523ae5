package search

// This file has the random moves of hill climbing. They are unguided: at equal CPU time, moves chosen by the
// interaction graph or the model, or borrowed from other programs' results, save no more.

import (
	"slices"

	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/stats"
)

// A move returns a neighbour of some edits, and leaves those as they are.
type move func(config.Edits) config.Edits

// moves lists each move as often as it is to be made. Four in five single edits change nothing,
// so a move makes several: up to a share of the places or of the passes.
func (h *hillClimber) moves() []move {
	var all []move
	add := func(weight int, single move, most int) {
		all = append(all, slices.Repeat([]move{h.repeat(single, most)}, weight)...)
	}
	places := len(h.space.Places)
	passes := len(h.space.Passes)
	add(2, h.addAnywhere, passes/6)
	add(3, h.addAtEnd, passes/8)
	add(1, h.revert, 4)
	if places > 0 {
		add(4, h.drop, places/5)
		add(3, h.changeOneRun, places/9)
		add(1, h.changeManyRuns, 3)
	}
	return all
}

// repeat makes a move a random number of times, from a quarter of most up to most, and at least once.
func (h *hillClimber) repeat(single move, most int) move {
	return func(edits config.Edits) config.Edits {
		times := 1 + most/4 + h.random.IntN(max(1, most-most/4))
		for range times {
			edits = single(edits)
		}
		return edits
	}
}

// addAt adds a pass at a place, anywhere among those that are added there already.
func (h *hillClimber) addAt(edits config.Edits, place string) config.Edits {
	gaps := []int{len(edits)}
	for i, edit := range edits {
		if edit.Verb == config.Add && edit.At == place {
			gaps = append(gaps, i)
		}
	}
	gap := stats.Pick(h.random, gaps)
	edit := config.Edit{Verb: config.Add, What: h.randomPass(), At: place}
	return slices.Insert(slices.Clone(edits), gap, edit)
}

func (h *hillClimber) randomPass() string {
	pass := stats.Pick(h.random, h.space.Passes)
	if len(pass.Options) > 0 && h.random.IntN(2) == 0 {
		return pass.Name + "<" + stats.Pick(h.random, pass.Options) + ">"
	}
	return pass.Name
}

func (h *hillClimber) addAnywhere(edits config.Edits) config.Edits {
	places := append([]string{config.Start, config.End}, h.space.Places...)
	return h.addAt(edits, stats.Pick(h.random, places))
}

// addAtEnd adds a pass where nothing undoes its work, and where it is quickest to try.
func (h *hillClimber) addAtEnd(edits config.Edits) config.Edits { return h.addAt(edits, config.End) }

func (h *hillClimber) revert(edits config.Edits) config.Edits {
	if len(edits) == 0 {
		return edits
	}
	i := h.random.IntN(len(edits))
	return slices.Delete(slices.Clone(edits), i, i+1)
}

func (h *hillClimber) drop(edits config.Edits) config.Edits {
	return edits.With(config.Edit{Verb: config.Drop, At: stats.Pick(h.random, h.space.Places)})
}

// randomChange returns an edit that sets an option of the pass at some place, or else drops it.
func (h *hillClimber) randomChange() config.Edit {
	edit := config.Edit{Verb: config.Drop, At: stats.Pick(h.random, h.space.Places)}
	options := h.space.Options(edit.Pass())
	if len(options) > 0 && h.random.IntN(4) > 0 {
		edit.Verb = config.Set
		edit.What = stats.Pick(h.random, options)
	}
	return edit
}

func (h *hillClimber) changeOneRun(edits config.Edits) config.Edits {
	return edits.With(h.randomChange())
}

// changeManyRuns changes every run of a pass, or those from one on, since the next run would undo a change to one.
func (h *hillClimber) changeManyRuns(edits config.Edits) config.Edits {
	first := h.randomChange()
	places := h.space.Places
	if h.random.IntN(2) == 0 {
		places = places[slices.Index(places, first.At):]
	}
	for _, place := range places {
		edit := first
		edit.At = place
		if edit.Pass() == first.Pass() {
			edits = edits.With(edit)
		}
	}
	return edits
}
