package verify

// This file reproduces with the real tools the crashes of LLVM that a search met, and reduces them.

import (
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// ReportCrashes reports those crashes of each file's selection that opt or clang reproduces.
func ReportCrashes(
	ctx context.Context, c *campaign.Campaign, files []*project.File, selections []search.Selection,
) error {
	var units []crashInput
	var owners []*project.File
	for i, file := range files {
		for _, cfg := range selections[i].Crashes {
			units = append(units, crashInput{Builder: file.Builder, Config: cfg})
			owners = append(owners, file)
		}
	}
	return campaign.Round(ctx, c, crashTask, units, func(i int, crash crashOutput) error {
		file := owners[i]
		c.Show(float64(i+1)/float64(len(units)), "reducing a crash on "+file.Path)
		// A crash with no pass to blame comes of lacking one that the file needs, as coroutines do.
		if crash.Failure == nil || crash.Pass == "" {
			return nil
		}
		return c.Report(campaign.Report{
			Kind:     string(worker.Crash),
			Blame:    crash.Pass,
			Cause:    []string{"passes", crash.Pass},
			Title:    fmt.Sprintf("with %s, %s %s on %s", crash.Pass, crash.Tool, crash.Failure.Reason, file.Path),
			Details:  "The pipeline was dropped, and the tuning is not affected.\n\n" + crash.Failure.Stderr,
			Replay:   file.Builder.ShellCommand(c.Host.Toolchain, crash.Config),
			Location: campaign.Location{File: file.Path},
			Files:    []campaign.File{{Name: "input.bc", Content: file.Bitcode}},
		})
	})
}

type crashInput struct {
	Builder evaluate.Builder `json:"route"`
	config.Config
}

// Demand implements campaign.Demanding.
func (crashInput) Demand() campaign.Demand { return campaign.Demand{Local: true} }

type crashOutput struct {
	blame
	Tool    toolchain.Component `json:"tool"`
	Failure *worker.Failure     `json:"failure"` // nil if the real tools do not crash
}

// Stored campaigns know the task by this name.
var crashTask = campaign.NewTask("passes.tune.inquest", reproduceCrash)

var runningPass = lazy.Regexp(`Running pass "([\w-]+)`)

func reproduceCrash(ctx context.Context, env *campaign.Env, in crashInput) (crashOutput, error) {
	first, err := in.Builder.Build(ctx, env, in.Config)
	if err != nil || first.Crash() == nil {
		return crashOutput{}, err
	}
	out := crashOutput{Tool: first.Failure.Tool, Failure: first.Crash()}
	out.blame, err = reduce(in.Config, in.Builder.BasePipeline, func(cfg config.Config) (bool, error) {
		build, err := in.Builder.Build(ctx, env, cfg)
		sameTool := build.Crash() != nil && build.Failure.Tool == out.Tool
		if sameTool {
			out.Failure = build.Crash()
		}
		return sameTool, err
	})
	// The pass that was running need not be the last: under the inliner, later ones have run on other functions.
	running := runningPass().FindAllStringSubmatch(out.Failure.Stderr, -1)
	if running != nil && out.Tool == toolchain.Opt {
		out.Pass = running[len(running)-1][1]
	}
	return out, err
}
