package graph

import (
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/report"
)

// An Average is a pair's interaction, on one metric, over the programs where it is defined.
type Average struct {
	A           string         `json:"a"`
	B           string         `json:"b"`
	Metric      measure.Metric `json:"metric"`
	Interaction float64        `json:"interaction"` // the mean
	Label       Label          `json:"label"`
	Programs    int            `json:"programs"`
	Synergies   int            `json:"synergies"` // programs in which it is one
	Antagonisms int            `json:"antagonisms"`
}

// Averages returns every metric of every pair that is defined in some program.
func Averages(matrices []Matrix, threshold float64) []Average {
	averages := []Average{}
	for a, first := range matrices[0].Passes {
		for b, second := range matrices[0].Passes {
			for metric := range measure.NumMetrics {
				average := Average{A: first, B: second, Metric: metric}
				for _, m := range matrices {
					if a != b && m.has(a, b) && m.Program[metric] > 0 {
						average.add(m.pair(a, b, metric).share(), threshold)
					}
				}
				if average.Programs > 0 {
					average.Interaction /= float64(average.Programs)
					average.Label = Classify(average.Interaction, threshold)
					averages = append(averages, average)
				}
			}
		}
	}
	return averages
}

func (a *Average) add(interaction, threshold float64) {
	a.Programs++
	a.Interaction += interaction
	switch Classify(interaction, threshold) {
	case Synergy:
		a.Synergies++
	case Antagonism:
		a.Antagonisms++
	}
}

// AverageTable has the columns of the averages' JSON.
func AverageTable(averages []Average) report.Table {
	table := report.Table{Columns: []string{
		"a", "b", "metric", "interaction", "label", "programs", "synergies", "antagonisms",
	}}
	for _, a := range averages {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(a.A),
			report.Text(a.B),
			report.Text(a.Metric.String()),
			report.Number(a.Interaction, -1),
			report.Text(string(a.Label)),
			report.Count(a.Programs),
			report.Count(a.Synergies),
			report.Count(a.Antagonisms),
		})
	}
	return table
}
