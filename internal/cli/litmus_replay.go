package cli

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/job/bugreport"
	"github.com/irsift/irsift/internal/litmus/job/hunt"
	"github.com/irsift/irsift/internal/toolchain"
)

func isLitmusFinding(dir string) bool {
	return files.Exists(filepath.Join(dir, hunt.RecordName)) || files.Exists(filepath.Join(dir, bugreport.RecordName))
}

func (a *app) replayLitmus(cmd *cobra.Command, dir string) error {
	if cmd.Flags().Changed("source") || cmd.Flags().Changed("cuda-path") {
		return errs.Inputf("--source and --cuda-path are for kernels, and %s is a litmus finding", dir)
	}
	if files.Exists(filepath.Join(dir, bugreport.RecordName)) {
		return a.replayWholeProgram(cmd.Context(), dir)
	}
	record, err := hunt.ReadRecord(dir)
	if err != nil {
		return err
	}
	return a.withHost(cmd.Context(), litmus.Needs, false, func(host *toolchain.Host) error {
		session := host.NewSession()
		defer session.Close()
		failure, undecided, err := record.Replay(cmd.Context(), session)
		if err != nil {
			return err
		}
		if failure == nil {
			return a.answerNoDefect(host, undecided)
		}
		return a.answerDefect(host, dir, record.Finding, failure.Details, false)
	})
}

func (a *app) replayWholeProgram(ctx context.Context, dir string) error {
	record, err := bugreport.ReadRecord(dir)
	if err != nil {
		return err
	}
	needs := litmus.NeedsFor([]driver.Language{record.Program.Language()})
	return a.withHost(ctx, needs, false, func(host *toolchain.Host) error {
		bug, undecided, err := record.Replay(ctx, host.Toolchain)
		if err != nil {
			return err
		}
		if bug == nil {
			return a.answerNoDefect(host, undecided)
		}
		return a.answerDefect(host, dir, record.Finding, bug.Explain(), bug.Failure.IsDoubtful)
	})
}

func (a *app) answerDefect(host *toolchain.Host, dir string, f campaign.Finding, details string, isWarning bool) error {
	f.Path = dir
	if isWarning {
		words := fmt.Sprintf("%v may have a defect.\n\n%s", host.Install, details)
		return a.answerReplay(replayAnswer{Warnings: []campaign.Finding{f}}, words)
	}
	words := fmt.Sprintf("%v has the defect.\n\n%s", host.Install, details)
	return a.answerReplay(replayAnswer{Findings: []campaign.Finding{f}}, words)
}

// answerNoDefect takes why there is no telling, if there is none.
func (a *app) answerNoDefect(host *toolchain.Host, undecided string) error {
	if undecided != "" {
		words := fmt.Sprintf("There is no telling with %v: %s", host.Install, undecided)
		return a.answerReplay(replayAnswer{Undecided: undecided}, words)
	}
	return a.answerReplay(replayAnswer{}, fmt.Sprintf("%v does not have the defect.", host.Install))
}
