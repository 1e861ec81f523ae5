package research

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Stage is the first passes of clang's -O2 pipeline, counting an adaptor as one. Passes interact
// differently in a program that has been through those.
type Stage struct {
	Number   int
	Pipeline string
}

// StudyStages are those of OptGraph's study.
var StudyStages = []int{0, 10, 15, 22, 29}

// resolveStages returns the stages in order, each once.
func resolveStages(ctx context.Context, host *toolchain.Host, numbers []int) (stages []Stage, err error) {
	var o2 pipeline.Pipeline
	if slices.Max(numbers) > 0 {
		o2, err = host.Pipeline(ctx, "ir", "-O2")
		if err != nil {
			return nil, err
		}
	}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(numbers))) {
		if n < 0 {
			return nil, errs.Inputf("there is no stage %d: they count from 0", n)
		}
		if n > len(o2) {
			return nil, errs.Inputf("there is no stage %d: the -O2 pipeline of LLVM %s has %d",
				n, host.Version, len(o2))
		}
		stages = append(stages, Stage{Number: n, Pipeline: o2[:n].String()})
	}
	return stages, nil
}

// runStages takes the programs from first up to end to each stage, and profiles them there.
// The matrices that it returns are still empty.
func (s *Survey) runStages(ctx context.Context, c *campaign.Campaign, first, end int) ([]*Measured, error) {
	var pipelines []string
	for _, stage := range s.Stages {
		pipelines = append(pipelines, stage.Pipeline)
	}
	var units []applyUnit
	for _, program := range s.Programs.Usable[first:end] {
		state, err := c.Blobs().Put(program.Value.Bitcode)
		if err != nil {
			return nil, err
		}
		want := measure.Want{Bitcode: true, Profile: true}
		units = append(units, applyUnit{State: state, Pipelines: pipelines, Want: want})
	}

	var batch []*Measured
	var failures []PassFailure
	var failedFiles []string
	err := campaign.Round(ctx, c, applyTask, units, func(i int, results []applied) error {
		file := s.Programs.Usable[first+i].Path
		for k, stage := range s.Stages {
			root := results[k]
			if root.Failure == nil {
				batch = append(batch, s.newMeasured(first+i, stage, root))
				continue
			}
			c.Skip(fmt.Sprintf("%s at stage %d", file, stage.Number), "LLVM did not get that far")
			failure := PassFailure{Pipeline: stage.Pipeline, Input: units[i].State, Failure: root.Failure}
			failures = append(failures, failure)
			failedFiles = append(failedFiles, file)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = campaign.Round(ctx, c, blameTask, failures, func(i int, blamed PassFailure) error {
		return blamed.Report(c, failedFiles[i], failedFiles[i])
	})
	return batch, err
}

func (s *Survey) newMeasured(program int, stage Stage, root applied) *Measured {
	return &Measured{
		Program: program,
		File:    s.Programs.Usable[program].Path,
		Stage:   stage.Number,
		Root:    root.State,
		Profile: *root.Profile,
		Matrix:  graph.Matrix{Passes: s.Passes.Names(), Program: root.Counts},
		states:  []campaign.Blob{root.State},
		results: map[campaign.Blob][]applied{},
	}
}
