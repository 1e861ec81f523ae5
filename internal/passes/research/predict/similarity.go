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

// maxQueries keeps the analysis linear: of a larger corpus, only so many programs are compared with the rest.
const maxQueries = 200

// Similar analyses samples of one stage.
func Similar(data Dataset) Similarity {
	standardise := standardiser(data)
	var points [][]float64
	for _, sample := range data {
		points = append(points, standardise(sample.Features))
	}
	similarity := Similarity{Neighbours: []Neighbour{}}
	var featureDistances, graphDistances, ratios []float64
	stride := (len(data) + maxQueries - 1) / maxQueries
	for i := 0; i < len(data); i += stride {
		n := Neighbour{File: data[i].File, FeatureDistance: math.Inf(1)}
		first := len(graphDistances)
		for j, other := range data {
			if other.Family == data[i].Family {
				continue
			}
			squares, _ := SquaredError(data[i].Graph, other.Graph)
			graphDistance := math.Sqrt(squares)
			featureDistance := floats.Distance(points[i], points[j], 2)
			featureDistances = append(featureDistances, featureDistance)
			graphDistances = append(graphDistances, graphDistance)
			if featureDistance < n.FeatureDistance {
				n.Nearest = other.File
				n.FeatureDistance = featureDistance
				n.GraphDistance = graphDistance
			}
		}
		toOthers := graphDistances[first:]
		if len(toOthers) == 0 {
			continue
		}
		n.MeanGraphDistance = stat.Mean(toOthers, nil)
		similarity.Neighbours = append(similarity.Neighbours, n)
		if n.GraphDistance > 0 {
			ratios = append(ratios, n.GraphDistance/n.MeanGraphDistance)
		}
	}
	similarity.Spearman = report.Finite(stats.Spearman(featureDistances, graphDistances))
	similarity.NearestRatio = report.Finite(stats.GeometricMean(ratios))
	return similarity
}

func (s Similarity) String() string {
	if s.Spearman == nil || s.NearestRatio == nil {
		return "The programs are too few, or too alike, to tell whether close features mean close graphs."
	}
	return fmt.Sprintf("Distances between programs' features and between their graphs "+
		"have a Spearman correlation of %.2f.\n"+
		"The graph of the nearest program is %.2f times as far away as the average one.", *s.Spearman, *s.NearestRatio)
}

// Table has the columns of the neighbours' JSON.
func (s Similarity) Table() report.Table {
	table := report.Table{Columns: []string{
		"file", "nearest", "feature_distance", "graph_distance", "mean_graph_distance",
	}}
	for _, n := range s.Neighbours {
		table.Rows = append(table.Rows, []report.Cell{
			report.Text(n.File),
			report.Text(n.Nearest),
			report.Number(n.FeatureDistance, 3),
			report.Number(n.GraphDistance, 4),
			report.Number(n.MeanGraphDistance, 4),
		})
	}
	return table
}
