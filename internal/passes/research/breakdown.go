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

// A Breakdown is LLVM failing to finish a pipeline.
type Breakdown struct {
	Pass     string          `json:"pass"` // to blame
	Pipeline string          `json:"pipeline"`
	Input    campaign.Blob   `json:"input"`
	Failure  *worker.Failure `json:"failure"`
}

// Report makes it a finding. The subject says what the input is of the file.
func (b Breakdown) Report(c *campaign.Campaign, file, subject string) error {
	if b.Pass == "" {
		c.Skip(subject, "LLVM "+b.Failure.Reason+", but only once")
		return nil
	}
	bitcode, err := c.Blobs().Get(b.Input)
	if err != nil {
		return err
	}
	return c.Report(campaign.Report{
		Kind:    string(b.Failure.Kind),
		Title:   fmt.Sprintf("%s %s on %s", b.Pass, b.Failure.Reason, subject),
		Blame:   b.Pass,
		Cause:   []string{"passes", b.Pass},
		Warning: b.Failure.Kind == worker.OutOfMemory, // a huge input can need that much fairly
		Details: b.Failure.Stderr, Location: campaign.Location{File: file},
		Replay: shell.Join(measure.OptCommand(c.Host.Toolchain), "-passes="+b.Pipeline, "-disable-output", "input.bc"),
		Files:  []campaign.File{{Name: "input.bc", Content: bitcode}},
	})
}

// Blame finds the first pass at which a pipeline fails on the input. It names none if the failure does not recur.
func Blame(ctx context.Context, env *campaign.Env, input campaign.Blob, failing string, failure *worker.Failure) (b Breakdown, err error) {
	bitcode, err := env.Get(input)
	if err != nil {
		return b, err
	}
	passes, err := pipeline.Parse(failing)
	if err != nil {
		return b, err
	}
	recurred := false
	fails := func(some pipeline.Pipeline) (bool, error) {
		state, err := measure.ApplyOne(ctx, env.Session, bitcode, some.String(), measure.Want{})
		same := state.Failure != nil && state.Failure.Kind == failure.Kind
		recurred = recurred || same
		return same, err
	}
	passes, err = passes.ShortestPrefix(fails)
	if !recurred {
		return Breakdown{"", failing, input, failure}, err
	} else if err == nil && failure.Kind == worker.Crash { // each try of a hang takes a minute
		passes, err = passes.Reduce(fails)
	}
	return Breakdown{cmp.Or(passes.Last().Name, "LLVM"), passes.String(), input, failure}, err
}

// blaming is Blame as a unit of work, for a breakdown that has no pass yet.
var blaming = campaign.NewTask("passes.blame", func(ctx context.Context, env *campaign.Env, b Breakdown) (Breakdown, error) {
	return Blame(ctx, env, b.Input, b.Pipeline, b.Failure)
})
