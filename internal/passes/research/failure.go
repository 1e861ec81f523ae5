package research

import (
	"cmp"
	"context"
	"fmt"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/worker"
)

// A PassFailure is LLVM crashing, hanging or running out of memory in a pipeline.
type PassFailure struct {
	Pass     string          `json:"pass"` // the one to blame, if that is known
	Pipeline string          `json:"pipeline"`
	Input    campaign.Blob   `json:"input"`
	Failure  *worker.Failure `json:"failure"`
}

// Report makes it a finding. The subject names the input, such as "the program after gvn (a.c)".
func (f PassFailure) Report(c *campaign.Campaign, file, subject string) error {
	if f.Pass == "" {
		c.Skip(subject, "LLVM "+f.Failure.Reason+", but only once")
		return nil
	}
	bitcode, err := c.Blobs().Get(f.Input)
	if err != nil {
		return err
	}
	opt := measure.OptCommand(c.Host.Toolchain)
	return c.Report(campaign.Report{
		Kind:     string(f.Failure.Kind),
		Title:    fmt.Sprintf("%s %s on %s", f.Pass, f.Failure.Reason, subject),
		Blame:    f.Pass,
		Cause:    []string{"passes", f.Pass},
		Warning:  f.Failure.Kind == worker.OutOfMemory, // a huge input may really need that much
		Details:  f.Failure.Stderr,
		Location: campaign.Location{File: file},
		Replay:   shell.Join(opt, "-passes="+f.Pipeline, "-disable-output", "input.bc"),
		Files:    []campaign.File{{Name: "input.bc", Content: bitcode}},
	})
}

// blameTask is Blame as a unit of work.
var blameTask = campaign.NewTask("passes.blame", Blame)

// Blame finds the first pass at which the pipeline fails, and reduces the pipeline.
// It names no pass if the failure does not recur.
func Blame(ctx context.Context, env *campaign.Env, f PassFailure) (PassFailure, error) {
	bitcode, err := env.Get(f.Input)
	if err != nil {
		return f, err
	}
	passes, err := pipeline.Parse(f.Pipeline)
	if err != nil {
		return f, err
	}
	recurred := false
	fails := func(some pipeline.Pipeline) (bool, error) {
		state, err := measure.ApplyOne(ctx, env.Session, bitcode, some.String(), measure.Want{})
		same := state.Failure != nil && state.Failure.Kind == f.Failure.Kind
		recurred = recurred || same
		return same, err
	}
	passes, err = passes.ShortestPrefix(fails)
	if err != nil || !recurred {
		return f, err
	}
	if f.Failure.Kind == worker.Crash { // each try of a hang would take a minute
		passes, err = passes.Reduce(fails)
		if err != nil {
			return f, err
		}
	}
	f.Pass = cmp.Or(passes.Last().Name, "LLVM")
	f.Pipeline = passes.String()
	return f, nil
}
