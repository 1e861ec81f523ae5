package verify

// This file runs the user's shell commands.

import (
	"context"
	"fmt"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/worker"
)

// A checkRun is how a command ended.
type checkRun struct {
	passed bool
	ending string // completes a sentence: "exited with status 1"
	output string
	took   time.Duration
}

const noTimeout = 24 * time.Hour

// timeout returns after how long later runs of the same command count as hanging.
func (r checkRun) timeout() time.Duration { return 10*time.Second + 5*r.took.Round(time.Second) }

func runCommand(ctx context.Context, command string, timeout time.Duration, env ...string) (checkRun, error) {
	const noMemoryLimit = 1 << 62
	sh := worker.Tool{
		Path: "sh",
		Args: []string{"-c", "exec >&2\n" + command},
		// Ccache would keep the objects of trials, and answer in place of the launcher.
		Env: append([]string{"CCACHE_DISABLE=1"}, env...),
	}
	start := time.Now()
	out, err := worker.Run(ctx, sh, worker.Limits{Time: timeout, Memory: noMemoryLimit})
	took := time.Since(start)
	if failure := worker.AsFailure(err); failure != nil {
		run := checkRun{ending: failure.Reason, output: failure.Stderr, took: took}
		return run, nil //nolint:nilerr // a check that crashes or hangs has failed
	}
	ending := fmt.Sprint("exited with status ", out.Status)
	return checkRun{passed: out.Status == 0, ending: ending, output: out.Stderr, took: took}, err
}

// trialEnvironment has the launchers of a build follow a tuning, and say in a folder what they did.
func (s *stash) trialEnvironment(tuning, records string) []string {
	return []string{
		launcher.TuningVariable + "=" + tuning,
		launcher.RecordVariable + "=" + records,
		launcher.ObjectVariable + "=" + s.folder,
	}
}

// flakyError is for a check that has both passed and failed with the same code.
func flakyError(lastFailure checkRun) error {
	return errs.Inputf("the check does not give the same result in every run, so no tuning is written. "+
		"When it last failed, it %s:\n%s", lastFailure.ending, lastFailure.output)
}
