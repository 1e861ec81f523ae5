package predict

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// Similarity answers whether programs with close features have close graphs. Both
// distances are Euclidean, the features' after standardising. Near-duplicates are not compared.
type Similarity struct {
	// Spearman is the correlation of the two distances over pairs of programs.
	Spearman *float64 `json:"spearman"`
	// NearestRatio is a program's distance to the graph of its nearest neighbour by features, over
	// its mean distance to all graphs. It is the geometric mean over programs, and 1 if features tell nothing.
	NearestRatio *float64    `json:"nearest_ratio"`
	Neighbours   []Neighbour `json:"neighbours"`
}

// A Neighbour is the program whose features are nearest to another's.
type Neighbour struct {
	File              string  `json:"file"`
	Nearest           string  `json:"nearest"`
	FeatureDistance   float64 `json:"feature_distance"`
	GraphDistance     float64 `json:"graph_distance"`
	MeanGraphDistance float64 `json:"mean_graph_distance"`
}

// mostQueries keeps the analysis linear: of a larger corpus, only so many programs are compared with the rest.
const mostQueries = 200

// Similar analyses samples of one stage.
func Similar(data Dataset) Similarity {
	standardise := standardiser(data)
	var points [][]float64
	for _, sample := range data {
		points = append(points, standardise(sample.Features))
	}
	similarity := Similarity{Neighbours: []Neighbour{}}
	var apart, graphsApart, ratios []float64
	for i := 0; i < len(data); i += (len(data) + mostQueries - 1) / mostQueries {
		n := Neighbour{File: data[i].File, FeatureDistance: math.Inf(1)}
		before := len(apart)
		for j, other := range data {
			if other.Family == data[i].Family {
				continue
			}
			squares, _ := SquaredError(data[i].Graph, other.Graph)
			distance := floats.Distance(points[i], points[j], 2)
			apart, graphsApart = append(apart, distance), append(graphsApart, math.Sqrt(squares))
			if distance < n.FeatureDistance {
				n.Nearest, n.FeatureDistance, n.GraphDistance = other.File, distance, math.Sqrt(squares)
			}
		}
		if len(apart) == before {
			continue
		}
		n.MeanGraphDistance = stat.Mean(graphsApart[before:], nil)
		similarity.Neighbours = append(similarity.Neighbours, n)
		if n.GraphDistance > 0 {
			ratios = append(ratios, n.GraphDistance/n.MeanGraphDistance)
		}
	}
	similarity.Spearman, similarity.NearestRatio = report.Finite(stats.Spearman(apart, graphsApart)), report.Finite(stats.GeometricMean(ratios))
	return similarity
}

func (s Similarity) String() string {
	if s.Spearman == nil || s.NearestRatio == nil {
		return "The programs are too few, or too alike, to tell whether close features mean close graphs."
	}
	return fmt.Sprintf("Distances between programs' features and between their graphs have a Spearman correlation of %.2f.\n"+
		"The graph of the nearest program is %.2f times as far away as the average one.", *s.Spearman, *s.NearestRatio)
}

// Table has the columns of the neighbours' JSON.
func (s Similarity) Table() report.Table {
	table := report.Table{Columns: []string{"file", "nearest", "feature_distance", "graph_distance", "mean_graph_distance"}}
	for _, n := range s.Neighbours {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(n.File), report.Text(n.Nearest), report.Number(n.FeatureDistance, 3), report.Number(n.GraphDistance, 4), report.Number(n.MeanGraphDistance, 4),
		})
	}
	return table
}
