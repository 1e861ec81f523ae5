package research

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/predict"
)

// Dataset measures every graph, and returns as training data those that are defined on the metric.
// It calls each, unless that is nil, for every graph that it takes.
func (s *Survey) Dataset(
	ctx context.Context, c *campaign.Campaign, metric measure.Metric, each func(*Measured),
) (predict.Dataset, error) {
	var samples predict.Dataset
	var sketches []feature.Sketch // one for each program
	var sketchOf []int            // by sample
	err := s.Run(ctx, c, func(m *Measured) error {
		weights, defined := m.Matrix.Weights(metric)
		if !defined {
			c.Skip(fmt.Sprintf("%s at stage %d", m.File, m.Stage), "it has no "+metric.String())
			return nil
		}
		if len(samples) == 0 || samples[len(samples)-1].File != m.File {
			sketches = append(sketches, m.Profile.Sketch)
		}
		sketchOf = append(sketchOf, len(sketches)-1)
		sample := predict.Sample{File: m.File, Stage: m.Stage, Features: m.Profile.Values, Graph: weights}
		samples = append(samples, sample)
		if each != nil {
			each(m)
		}
		return nil
	})
	families := feature.Families(sketches)
	for i := range samples {
		samples[i].Family = families[sketchOf[i]]
	}
	return samples, err
}
