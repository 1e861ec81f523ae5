package research

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/predict"
)

// A TrainJob fits a model to the graphs of a corpus, and tests it.
type TrainJob struct {
	Survey
	Frontend    string
	Metric      measure.Metric
	Trees       int
	LeaveOneOut bool
	Output      string // a second place for the model, beside the campaign's folder
}

// A TrainResult says how well the model predicts programs that it did not see.
type TrainResult struct {
	Model       string             `json:"model"` // its path; empty if the campaign ended first
	Programs    int                `json:"program_count"`
	Families    int                `json:"family_count"`
	Trees       int                `json:"tree_count"`
	Validation  []predict.Accuracy `json:"validation"`
	Test        []predict.Accuracy `json:"test"`
	LeaveOneOut []predict.Accuracy `json:"leave_one_out"`
	Similarity  predict.Similarity `json:"similarity"`
}

// Run measures, trains and tests.
func (j *TrainJob) Run(ctx context.Context, c *campaign.Campaign) (result TrainResult, err error) {
	data, err := j.Samples(ctx, c, j.Metric, nil)
	if err != nil {
		return result, err
	}
	trainer, err := NewTrainer(c, data)
	if err != nil {
		return result, err
	}
	split, err := trainer.Split(ctx, j.Trees)
	if err != nil {
		return result, err
	}
	result = TrainResult{
		Programs: data.Programs(), Families: data.Families(), Trees: split.Trees, LeaveOneOut: []predict.Accuracy{},
		Validation: predict.Summarise(split.Validation), Test: predict.Summarise(split.Test), Similarity: predict.Similar(data.At(data.Stages()[0])),
	}
	if result.Model, err = j.save(ctx, c, trainer, data, split.Trees); err != nil {
		return result, err
	}
	tables := []campaign.File{
		{Name: "validation.csv", Content: predict.AccuracyTable(result.Validation).CSV()},
		{Name: "test.csv", Content: predict.AccuracyTable(result.Test).CSV()},
		{Name: "similarity.csv", Content: result.Similarity.Table().CSV()},
	}
	if j.LeaveOneOut {
		// The number of trees that validation chose has seen some of the programs, and so is not used.
		var scores []predict.Score
		_, scores, err = trainer.LeaveEachOut(ctx, j.Trees)
		result.LeaveOneOut = predict.Summarise(scores)
		tables = append(tables, campaign.File{Name: "leave_one_out.csv", Content: predict.AccuracyTable(result.LeaveOneOut).CSV()})
	}
	return result, errors.Join(err, c.WriteFiles("", tables))
}

// save trains on all the programs, and returns the path of the model.
func (j *TrainJob) save(ctx context.Context, c *campaign.Campaign, trainer Trainer, data predict.Dataset, trees int) (path string, err error) {
	model := predict.Model{
		Version: predict.Version, LLVM: c.Host.Version, Frontend: j.Frontend, Metric: j.Metric, Passes: j.Passes,
		Features: feature.Names, Stages: data.Stages(), Programs: data.Programs(),
	}
	for _, stage := range model.Stages {
		model.Typical = append(model.Typical, data.At(stage).Mean())
	}
	if model.Forest, err = trainer.All(ctx, trees); err != nil {
		return "", err
	}
	stored, err := model.Encode()
	path = filepath.Join(c.Dir, "model.json.gz")
	if err == nil {
		err = files.Write(path, stored)
	}
	if err == nil && j.Output != "" {
		if err := predict.ModelKind.Write(j.Output, stored); err != nil {
			return "", errs.Inputf("cannot write the model to --output: %w; it is in %s", err, path)
		}
	}
	return cmp.Or(j.Output, path), err
}
