package config

// This file has the random moves of hill climbing. They are unguided: at equal CPU time, moves chosen by the
// interaction graph or the model, or borrowed from other programs' results, save no more.

import (
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/stats"
)

// Neighbour returns the edits after a random move.
func (s *Space) Neighbour(edits Edits, random *rand.Rand) Edits {
	return stats.Pick(random, mover{space: s, random: random}.moves())(edits)
}

type mover struct {
	space  *Space
	random *rand.Rand
}

// A move returns a neighbour of some edits, and leaves those as they are.
type move func(Edits) Edits

// moves lists each move as often as it is to be made. Four in five single edits change nothing,
// so a move makes several: up to a share of the places or of the passes.
func (m mover) moves() []move {
	var all []move
	add := func(weight int, single move, most int) {
		all = append(all, slices.Repeat([]move{m.repeat(single, most)}, weight)...)
	}
	places := len(m.space.Places)
	passes := len(m.space.Passes)
	add(2, m.addAnywhere, passes/6)
	add(3, m.addAtEnd, passes/8)
	add(1, m.revert, 4)
	if len(m.space.CodeGenOptions) > 0 {
		add(7, m.useOption, 4)
	}
	if places > 0 {
		add(4, m.drop, places/5)
		add(3, m.changeOneRun, places/9)
		add(1, m.changeManyRuns, 3)
	}
	return all
}

// repeat makes a move a random number of times, from a quarter of most up to most, and at least once.
func (m mover) repeat(single move, most int) move {
	return func(edits Edits) Edits {
		times := 1 + most/4 + m.random.IntN(max(1, most-most/4))
		for range times {
			edits = single(edits)
		}
		return edits
	}
}

// addAt adds a pass at a place, anywhere among those that are added there already.
func (m mover) addAt(edits Edits, place string) Edits {
	gaps := []int{len(edits)}
	for i, edit := range edits {
		if edit.Verb == Add && edit.At == place {
			gaps = append(gaps, i)
		}
	}
	gap := stats.Pick(m.random, gaps)
	edit := Edit{Verb: Add, What: m.randomPass(), At: place}
	return slices.Insert(slices.Clone(edits), gap, edit)
}

func (m mover) randomPass() string {
	pass := stats.Pick(m.random, m.space.Passes)
	if len(pass.Options) > 0 && m.random.IntN(2) == 0 {
		return pass.Name + "<" + stats.Pick(m.random, pass.Options) + ">"
	}
	return pass.Name
}

func (m mover) addAnywhere(edits Edits) Edits {
	places := append([]string{Start, End}, m.space.Places...)
	return m.addAt(edits, stats.Pick(m.random, places))
}

// addAtEnd adds a pass where nothing undoes its work, and where it is quickest to try.
func (m mover) addAtEnd(edits Edits) Edits { return m.addAt(edits, End) }

func (m mover) revert(edits Edits) Edits {
	if len(edits) == 0 {
		return edits
	}
	i := m.random.IntN(len(edits))
	return slices.Delete(slices.Clone(edits), i, i+1)
}

func (m mover) useOption(edits Edits) Edits {
	return edits.With(Edit{Verb: Use, What: stats.Pick(m.random, m.space.CodeGenOptions)})
}

func (m mover) drop(edits Edits) Edits {
	return edits.With(Edit{Verb: Drop, At: stats.Pick(m.random, m.space.Places)})
}

// randomChange returns an edit that sets an option of the pass at some place, or else drops it.
func (m mover) randomChange() Edit {
	edit := Edit{Verb: Drop, At: stats.Pick(m.random, m.space.Places)}
	options := m.space.Options(edit.Pass())
	if len(options) > 0 && m.random.IntN(4) > 0 {
		edit.Verb = Set
		edit.What = stats.Pick(m.random, options)
	}
	return edit
}

func (m mover) changeOneRun(edits Edits) Edits {
	return edits.With(m.randomChange())
}

// changeManyRuns changes every run of a pass, or those from one on, since the next run would undo a change to one.
func (m mover) changeManyRuns(edits Edits) Edits {
	first := m.randomChange()
	places := m.space.Places
	if m.random.IntN(2) == 0 {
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
