package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/job/program"
	"github.com/irsift/irsift/internal/kernel/job/replay"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) replayCommand() *cobra.Command {
	var source, cudaPath, torch string
	cmd := &cobra.Command{
		Use:   "replay FINDING_DIR",
		Short: "See whether a finding is still there",
		Long: `For a kernel, compile its source as it is now, or take its built target, and run the
finding's case. For a program, build and run it. For a litmus finding, take its reproducer through the toolchain that
--llvm names. The exit status is 1 if it still fails, and 0 if it passes or is only
a warning. If there is no telling, it is 125, which 'git bisect run' takes for a commit to skip.`,
		Example: `  irsift replay irsift-out/kernel-fuzz-20260105-101500/findings/data-race-3f9c2a1b7d40
  git bisect run sh -c 'ninja -C build mlir-opt mlir-translate || exit 125; irsift replay ~/finding --llvm build'`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if isLitmusFinding(args[0]) {
				return a.replayLitmus(cmd, args[0])
			}
			if files.Exists(filepath.Join(args[0], program.RecordName)) {
				return a.replayProgram(cmd.Context(), args[0], source, cudaPath)
			}
			if files.Exists(filepath.Join(args[0], launchers.RecordName)) {
				return a.replayLauncher(cmd.Context(), args[0], source, cudaPath, torch)
			}
			return a.replayKernel(cmd.Context(), args[0], source, cudaPath)
		},
	}
	cmd.Flags().StringVar(&source, "source", "",
		"take this `FILE`, or built target, in place of what was fuzzed; "+
			"for a program or a launcher, the folder to build in")
	torchFlag(cmd, &torch)
	cmd.Flags().StringVar(&cudaPath, "cuda-path", "",
		"`DIR` of a CUDA toolkit, or none (default the one that was used)")
	return cmd
}

func (a *app) replayKernel(ctx context.Context, dir, source, cudaPath string) error {
	record, err := replay.ReadRecord(dir)
	if err != nil {
		return err
	}
	request, err := record.Request(source, cudaPath)
	if err != nil {
		return err
	}
	work := func(ctx context.Context, host *toolchain.Host, request prepare.Request) error {
		failure, err := record.Replay(ctx, host, request)
		if failure == nil {
			return a.printReplay(dir, nil, err)
		}
		return a.printReplay(dir, new(failure.Report()), err)
	}
	return a.doKernelWork(ctx, request, false, work)
}

func (a *app) replayProgram(ctx context.Context, dir, source, cudaPath string) error {
	record, err := program.ReadRecord(dir)
	if err != nil {
		return err
	}
	record.Dir = cmp.Or(source, record.Dir)
	if cudaPath != "" {
		record.Toolkit = files.Canonical(cudaPath)
	} else if !files.Exists(record.Toolkit) {
		record.Toolkit = "" // so that it is looked for
	}
	return a.withHost(ctx, kernel.Needs, false, func(host *toolchain.Host) error {
		report, err := record.Replay(ctx, host)
		return a.printReplay(dir, report, err)
	})
}

func (a *app) replayLauncher(ctx context.Context, dir, source, cudaPath, torch string) error {
	record, err := launchers.ReadRecord(dir)
	if err != nil {
		return err
	}
	record.Dir = cmp.Or(source, record.Dir)
	return a.withHost(ctx, kernel.Needs, false, func(host *toolchain.Host) error {
		report, err := record.Replay(ctx, host, cudaPath, torch)
		return a.printReplay(dir, report, err)
	})
}

// printReplay takes the finding that has come again, or nil, and the replay's error.
func (a *app) printReplay(dir string, report *campaign.Report, err error) error {
	if why, undecided := errors.AsType[errs.Undecided](err); undecided {
		return a.answerReplay(replayAnswer{Undecided: string(why)}, "There is no telling: "+string(why))
	}
	if err != nil {
		return err
	}
	var answer replayAnswer
	if report == nil {
		return a.answerReplay(answer, "The case passes.")
	}
	finding := campaign.Finding{ID: report.ID(), Kind: report.Kind, Title: report.Title, Blame: report.Blame, Path: dir}
	if report.Warning {
		answer.Warnings = append(answer.Warnings, finding)
	} else {
		answer.Findings = append(answer.Findings, finding)
	}
	words := fmt.Sprintf("%s at %s: %s\n\n%s", report.Kind, report.Blame, report.Title, report.Details)
	return a.answerReplay(answer, words)
}

// A replayAnswer is what `replay --json` prints, for a finding of any job.
type replayAnswer struct {
	Findings  []campaign.Finding `json:"findings"`
	Warnings  []campaign.Finding `json:"warnings"`
	Undecided string             `json:"undecided,omitempty"`
}

// answerReplay prints the answer, or the words for it, and returns its exit status.
func (a *app) answerReplay(answer replayAnswer, words string) error {
	answer.Findings = append([]campaign.Finding{}, answer.Findings...)
	answer.Warnings = append([]campaign.Finding{}, answer.Warnings...)
	if !a.json {
		a.printf("%s\n", words)
	} else if err := a.printJSON(answer); err != nil {
		return err
	}
	switch {
	case len(answer.Findings) > 0:
		return exitFindings
	case answer.Undecided != "":
		return exitCannotTell
	}
	return nil
}
