package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/shell"
)

// reportFlags say which reports to write of a campaign.
type reportFlags struct{ page, sarif, junit, baseline string }

func (f *reportFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(outputFile{&f.sarif, report.SARIFKind}, "sarif", "also write the findings to this `FILE`, as SARIF")
	flags.Var(outputFile{&f.junit, report.JUnitKind}, "junit", "also write them to this `FILE`, as JUnit's XML")
	flags.StringVar(&f.baseline, "baseline", "", "`FILE` of accepted findings, which then do not give exit status 1")
}

// write writes the page, and what else was asked for.
func (f reportFlags) write(s campaign.Snapshot) error {
	var problems error
	for _, output := range []struct {
		path   string
		kind   files.Kind
		encode func() ([]byte, error)
	}{
		{f.pageOf(s.Campaign), report.PageKind, func() ([]byte, error) { return report.Page(s), nil }},
		{f.sarif, report.SARIFKind, func() ([]byte, error) { return report.SARIF(s, version()) }},
		{f.junit, report.JUnitKind, func() ([]byte, error) { return report.JUnit(s) }},
	} {
		if output.path == "" {
			continue
		}
		content, err := output.encode()
		if err == nil {
			err = output.kind.Write(output.path, content)
		}
		if err != nil {
			problems = errors.Join(problems, errs.Inputf("cannot write %s: %w; `irsift report %s` can write it elsewhere", output.path, err, shell.Join(s.Campaign)))
		}
	}
	return problems
}

func (f reportFlags) pageOf(dir string) string {
	return cmp.Or(f.page, filepath.Join(dir, report.PageName))
}

func (a *app) reportCommand() *cobra.Command {
	var f reportFlags
	var accept string
	cmd := &cobra.Command{
		Use:   "report CAMPAIGN",
		Short: "Write a campaign's page, and its findings for CI",
		Long: `Write one HTML file that works offline, of a campaign that is finished, running or
cut short. The exit status is 0 whatever the campaign has found.`,
		Example: `  irsift report nightly
  irsift report nightly --output nightly.html --sarif nightly.sarif
  irsift report nightly --accept irsift-baseline.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := campaign.Inspect(args[0])
			baseline := s.Baseline
			if err == nil && accept != "" {
				baseline, err = campaign.ExtendBaseline(accept, s.Findings)
			} else if err == nil && f.baseline != "" {
				baseline, err = campaign.ReadBaseline(f.baseline)
			}
			if err != nil {
				return err
			}
			s.Accept(baseline)
			if err := f.write(s); err != nil {
				return err
			}
			if a.json {
				return a.printJSON(struct {
					Report string `json:"report"`
				}{f.pageOf(s.Campaign)}, s)
			}
			verdict, _ := report.Verdict(s)
			a.printf("%s. The report is %s\n", verdict, f.pageOf(s.Campaign))
			return nil
		},
	}
	cmd.Flags().VarP(outputFile{&f.page, report.PageKind}, "output", "o",
		"`FILE` to write the page to (default "+report.PageName+" in the campaign)")
	cmd.Flags().StringVar(&accept, "accept", "", "add the findings to this baseline `FILE`, or make one of them")
	f.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("accept", "baseline")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "status CAMPAIGN",
		Short:   "Show a campaign's progress and findings, without disturbing it",
		Long:    "Show a campaign's progress and findings, without disturbing it. The exit status is 0\nwhatever it has found.",
		Example: "  irsift status nightly\n  irsift status nightly --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := campaign.Inspect(args[0])
			if err != nil {
				return err
			} else if a.json {
				return a.printJSON(s)
			}
			summary := campaign.Summary{Skipped: s.Skipped}
			for _, r := range s.Findings {
				summary.Findings = append(summary.Findings, r.Finding)
			}
			for _, r := range s.Warnings {
				summary.Warnings = append(summary.Warnings, r.Finding)
			}
			verdict, _ := report.Verdict(s)
			a.printf("irsift %s, with LLVM %s and seed %d. %s\n", s.Command, s.LLVM, s.Seed, report.Standing(s))
			a.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%s. %s", verdict, s.Answer)))
			a.printLists(summary)
			return nil
		},
	}
}
