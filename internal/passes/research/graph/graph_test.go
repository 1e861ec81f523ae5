package graph

import (
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/passes/measure"
)

func TestInteractions(t *testing.T) {
	// The metrics are instructions, blocks, branches and conditional branches.
	m := Matrix{
		Passes:  []string{"x", "y", "broken"},
		Program: measure.Counts{200, 10, 1000, 0},
		Single:  []*measure.Counts{{180, 8, 1000, 3}, {190, 8, 1000, 0}, nil},
		Double:  [][]*measure.Counts{{nil, {150, 8, 995, 1}, {}}, {nil, nil, {}}, nil},
	}
	pairs := m.Pairs(DefaultThreshold)
	table := Table(pairs[:4]).CSV()
	want := `a,b,metric,interaction,interaction_abs,label,base,after_a,after_b,after_ab
x,y,instructions,0.1,20,synergy,200,180,190,150
x,y,blocks,-0.2,-2,antagonism,10,8,8,8
x,y,branches,0.005,5,weak,1000,1000,1000,995
x,y,conditional_branches,,2,undefined,0,3,0,1
`
	if string(table) != want {
		t.Errorf("got\n%s", table)
	}
	if len(pairs) != int(measure.NumMetrics) {
		t.Errorf("got %d rows, but only x,y was measured in full", len(pairs))
	}
	if table := Table(m.Pairs(0.15)[:1]).CSV(); !strings.Contains(string(table), "weak") {
		t.Errorf("the threshold was ignored:\n%s", table)
	}
}

func TestStrongest(t *testing.T) {
	var all []Average
	for _, interaction := range []float64{-0.1, 0.2, 0.001, 0.4, -0.3, 0.1} {
		all = append(all, Average{Interaction: interaction, Label: Classify(interaction, DefaultThreshold)})
	}
	var got []float64
	for _, average := range Strongest(all, 2) {
		got = append(got, average.Interaction)
	}
	if want := []float64{0.4, 0.2, -0.3, -0.1}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
