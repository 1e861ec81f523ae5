package research

import (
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

// A TrainJob is `passes train`. It fits a model to the graphs of a corpus, and tests it.
type TrainJob struct {
	Survey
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
	data, err := j.Dataset(ctx, c, j.Metric, nil)
	if err != nil {
		return result, err
	}
	trainer, err := NewTrainer(c, data)
	if err != nil {
		return result, err
	}
	split, err := trainer.FitSplit(ctx, j.Trees)
	if err != nil {
		return result, err
	}
	firstStage := data.Stages()[0]
	result = TrainResult{
		Programs:    data.Programs(),
		Families:    data.Families(),
		Trees:       split.Trees,
		Validation:  predict.Summarise(split.Validation),
		Test:        predict.Summarise(split.Test),
		LeaveOneOut: []predict.Accuracy{},
		Similarity:  predict.Similar(data.At(firstStage)),
	}
	forest, err := trainer.FitAll(ctx, split.Trees)
	if err != nil {
		return result, err
	}
	result.Model, err = j.save(c, j.newModel(c.Host.Version, data, forest))
	if err != nil {
		return result, err
	}
	if j.LeaveOneOut {
		// The number of trees that validation chose has seen some of the programs, and so is not used.
		var scores []predict.Score
		_, scores, err = trainer.CrossValidate(ctx, j.Trees)
		result.LeaveOneOut = predict.Summarise(scores)
	}
	return result, errors.Join(err, j.writeTables(c, result))
}

func (j *TrainJob) newModel(llvmVersion string, data predict.Dataset, forest predict.Forest) *predict.Model {
	model := &predict.Model{
		Version:  predict.Version,
		LLVM:     llvmVersion,
		Frontend: j.frontend,
		Metric:   j.Metric,
		Passes:   j.Passes,
		Features: feature.Names(),
		Stages:   data.Stages(),
		Programs: data.Programs(),
		Forest:   forest,
	}
	for _, stage := range model.Stages {
		model.MeanGraphs = append(model.MeanGraphs, data.At(stage).Mean())
	}
	return model
}

// save writes the model, and returns the path to show to the user.
func (j *TrainJob) save(c *campaign.Campaign, model *predict.Model) (string, error) {
	stored, err := model.Encode()
	if err != nil {
		return "", err
	}
	path := filepath.Join(c.Dir, "model.json.gz")
	if err := files.Write(path, stored); err != nil {
		return "", err
	}
	if j.Output == "" {
		return path, nil
	}
	if err := predict.ModelKind.Write(j.Output, stored); err != nil {
		return "", errs.Inputf("cannot write the model to --output: %w; it is in %s", err, path)
	}
	return j.Output, nil
}

func (j *TrainJob) writeTables(c *campaign.Campaign, result TrainResult) error {
	tables := []campaign.File{
		{Name: "validation.csv", Content: predict.AccuracyTable(result.Validation).CSV()},
		{Name: "test.csv", Content: predict.AccuracyTable(result.Test).CSV()},
		{Name: "similarity.csv", Content: result.Similarity.Table().CSV()},
	}
	if j.LeaveOneOut {
		content := predict.AccuracyTable(result.LeaveOneOut).CSV()
		tables = append(tables, campaign.File{Name: "leave_one_out.csv", Content: content})
	}
	return c.WriteFiles("", tables)
}
