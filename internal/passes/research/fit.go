package research

import (
	"context"
	"math/rand/v2"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/research/predict"
)

// A fitting is the unit of work that fits one forest.
type fitting struct {
	Data  campaign.Blob `json:"data"` // a dataset, as JSON
	Seed  uint64        `json:"seed"`
	Trees int           `json:"trees"`
	// With neither of these, it trains on all the data.
	Split    bool `json:"split,omitempty"`
	LeaveOut *int `json:"leave_out,omitempty"` // a fold
}

// A Fit is a forest, and its scores on what it did not see.
type Fit struct {
	Forest     campaign.Blob   `json:"forest"`
	Trees      int             `json:"trees"` // that validation chose
	Validation []predict.Score `json:"validation,omitempty"`
	Test       []predict.Score `json:"test,omitempty"`
}

var fit = campaign.NewTask("passes.fit", func(_ context.Context, env *campaign.Env, unit fitting) (result Fit, err error) {
	training, err := campaign.GetJSON[predict.Dataset](env, unit.Data)
	if err != nil {
		return result, err
	}
	random := rand.New(rand.NewPCG(unit.Seed, 0))
	var validation, test predict.Dataset
	if unit.Split {
		training, validation, test = training.Split(random)
	} else if unit.LeaveOut != nil {
		training, test = training.LeaveOut(*unit.LeaveOut)
	}
	forest := predict.Boost(training, unit.Trees, random)
	if unit.Split {
		result.Trees = forest.Prune(validation)
	}
	result.Validation, result.Test = predict.Test(forest, training, validation), predict.Test(forest, training, test)
	result.Forest, err = campaign.PutJSON(env, forest)
	return result, err
})

// A Trainer fits forests to one dataset.
type Trainer struct {
	c     *campaign.Campaign
	data  campaign.Blob
	folds int
}

// NewTrainer refuses data with too few programs to test a model on.
func NewTrainer(c *campaign.Campaign, data predict.Dataset) (t Trainer, err error) {
	if data.Families() < predict.FewestFamilies {
		return t, errs.Inputf("a model needs %d programs that are not near-duplicates of one another, and there are %d", predict.FewestFamilies, data.Families())
	}
	t = Trainer{c: c, folds: data.Folds()}
	t.data, err = campaign.PutJSON(c.Blobs(), data)
	return t, err
}

func (t Trainer) run(ctx context.Context, status string, units ...fitting) ([]Fit, error) {
	for i := range units {
		units[i].Data, units[i].Seed = t.data, t.c.SeedFor(i)
	}
	fits := make([]Fit, len(units))
	return fits, campaign.Round(ctx, t.c, fit, units, func(i int, result Fit) error {
		fits[i] = result
		t.c.Show(float64(i+1)/float64(len(units)), status)
		return nil
	})
}

// Split trains on some programs, chooses the number of trees on others, and tests on the rest.
func (t Trainer) Split(ctx context.Context, trees int) (Fit, error) {
	fits, err := t.run(ctx, "training", fitting{Trees: trees, Split: true})
	return fits[0], err
}

// LeaveEachOut returns the fit of each fold, and all their scores.
func (t Trainer) LeaveEachOut(ctx context.Context, trees int) (fits []Fit, scores []predict.Score, err error) {
	var units []fitting
	for fold := range t.folds {
		units = append(units, fitting{Trees: trees, LeaveOut: &fold})
	}
	if fits, err = t.run(ctx, "leaving each program out", units...); err != nil {
		return nil, nil, err
	}
	for _, f := range fits {
		scores = append(scores, f.Test...)
	}
	return fits, scores, nil
}

// All trains on every program.
func (t Trainer) All(ctx context.Context, trees int) (predict.Forest, error) {
	fits, err := t.run(ctx, "training", fitting{Trees: trees})
	if err != nil {
		return predict.Forest{}, err
	}
	return campaign.GetJSON[predict.Forest](t.c.Blobs(), fits[0].Forest)
}
