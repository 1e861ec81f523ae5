package research

// This file fits models as units of a campaign, so that the folds of a cross-validation run in parallel and resume.

import (
	"context"
	"math/rand/v2"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/research/predict"
)

// A Trainer fits forests to one dataset.
type Trainer struct {
	c     *campaign.Campaign
	data  campaign.Blob
	folds int
}

// NewTrainer rejects data with too few programs to test a model on.
func NewTrainer(c *campaign.Campaign, data predict.Dataset) (Trainer, error) {
	if data.Families() < predict.MinFamilies {
		return Trainer{}, errs.Inputf(
			"a model needs %d programs that are not near-duplicates of one another, and there are %d",
			predict.MinFamilies, data.Families())
	}
	blob, err := campaign.PutJSON(c.Blobs(), data)
	return Trainer{c: c, data: blob, folds: data.Folds()}, err
}

// FitSplit trains on some programs, chooses the number of trees on others, and tests on the rest.
func (t Trainer) FitSplit(ctx context.Context, trees int) (Fit, error) {
	fits, err := t.run(ctx, "training", fitUnit{Trees: trees, Split: true})
	return fits[0], err
}

// CrossValidate leaves out each family of programs in turn. It returns the fit of each fold, and all their scores.
func (t Trainer) CrossValidate(ctx context.Context, trees int) (fits []Fit, scores []predict.Score, err error) {
	var units []fitUnit
	for fold := range t.folds {
		units = append(units, fitUnit{Trees: trees, LeaveOut: &fold})
	}
	fits, err = t.run(ctx, "leaving each program out", units...)
	if err != nil {
		return nil, nil, err
	}
	for _, fit := range fits {
		scores = append(scores, fit.Test...)
	}
	return fits, scores, nil
}

// FitAll trains on every program.
func (t Trainer) FitAll(ctx context.Context, trees int) (predict.Forest, error) {
	fits, err := t.run(ctx, "training", fitUnit{Trees: trees})
	if err != nil {
		return predict.Forest{}, err
	}
	return campaign.GetJSON[predict.Forest](t.c.Blobs(), fits[0].Forest)
}

func (t Trainer) run(ctx context.Context, status string, units ...fitUnit) ([]Fit, error) {
	for i := range units {
		units[i].Data = t.data
		units[i].Seed = t.c.SeedFor(i)
	}
	fits := make([]Fit, len(units))
	err := campaign.Round(ctx, t.c, fitTask, units, func(i int, fit Fit) error {
		fits[i] = fit
		t.c.Show(float64(i+1)/float64(len(units)), status)
		return nil
	})
	return fits, err
}

// A fitUnit is the unit of work that fits one forest.
type fitUnit struct {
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

var fitTask = campaign.NewTask("passes.fit", runFit)

func runFit(_ context.Context, env *campaign.Env, unit fitUnit) (fit Fit, err error) {
	training, err := campaign.GetJSON[predict.Dataset](env, unit.Data)
	if err != nil {
		return fit, err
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
		fit.Trees = forest.Prune(validation)
	}
	fit.Validation = predict.Test(forest, training, validation)
	fit.Test = predict.Test(forest, training, test)
	fit.Forest, err = campaign.PutJSON(env, forest)
	return fit, err
}
