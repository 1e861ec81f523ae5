package graph

import (
	"cmp"
	"math"
	"slices"
)

// An Interaction is a pair of passes that can be ranked: measured, averaged or predicted.
type Interaction interface {
	Effect() (size float64, label Label)
}

// Effect implements Interaction, for ranking within one program and one metric.
func (p Pair) Effect() (float64, Label) { return float64(p.InteractionAbs), p.Label }

// Effect implements Interaction.
func (a Average) Effect() (float64, Label) { return a.Interaction, a.Label }

// Labelled returns the interactions that have the label.
func Labelled[T Interaction](all []T, wanted Label) (some []T) {
	for _, interaction := range all {
		if _, label := interaction.Effect(); label == wanted {
			some = append(some, interaction)
		}
	}
	return some
}

// Strongest returns up to n synergies, and then up to n antagonisms, each with the largest first.
func Strongest[T Interaction](all []T, n int) (strongest []T) {
	for _, label := range []Label{Synergy, Antagonism} {
		some := Labelled(all, label)
		slices.SortStableFunc(some, func(x, y T) int {
			sizeX, _ := x.Effect()
			sizeY, _ := y.Effect()
			return largerFirst(sizeX, sizeY)
		})
		strongest = append(strongest, some[:min(n, len(some))]...)
	}
	return strongest
}

// largerFirst compares sizes, whatever their signs.
func largerFirst(x, y float64) int { return cmp.Compare(math.Abs(y), math.Abs(x)) }
