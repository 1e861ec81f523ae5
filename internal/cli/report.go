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
	flags.Var(outputFile{path: &f.sarif, kind: report.SARIFKind}, "sarif",
		"also write the findings to this `FILE`, as SARIF")
	flags.Var(outputFile{path: &f.junit, kind: report.JUnitKind}, "junit",
		"also write the findings to this `FILE`, as JUnit XML")
	flags.StringVar(&f.baseline, "baseline", "", "`FILE` of accepted findings, which do not give exit status 1")
}

// write writes the HTML report, and the other formats that were asked for. One that fails does not stop the rest.
func (f reportFlags) write(s campaign.Snapshot) error {
	write := func(path string, kind files.Kind, encode func() ([]byte, error)) error {
		if path == "" {
			return nil
		}
		content, err := encode()
		if err == nil {
			err = kind.Write(path, content)
		}
		if err != nil {
			return errs.Inputf("cannot write %s: %w; `irsift report %s` can write it elsewhere",
				path, err, shell.Join(s.Campaign))
		}
		return nil
	}
	return errors.Join(
		write(f.pageOf(s.Campaign), report.PageKind, func() ([]byte, error) { return report.Page(s), nil }),
		write(f.sarif, report.SARIFKind, func() ([]byte, error) { return report.SARIF(s, version()) }),
		write(f.junit, report.JUnitKind, func() ([]byte, error) { return report.JUnit(s) }),
	)
}

func (f reportFlags) pageOf(dir string) string {
	return cmp.Or(f.page, filepath.Join(dir, report.PageName))
}

func (a *app) reportCommand() *cobra.Command {
	var f reportFlags
	var accept string
	cmd := &cobra.Command{
		Use:   "report CAMPAIGN",
		Short: "Write a campaign's HTML report, and its findings for CI",
		Long: `Write a campaign's report as one HTML file that works offline. The campaign may be
finished, running or interrupted. The exit status is 0 whatever it has found.`,
		Example: `  irsift report nightly
  irsift report nightly --output nightly.html --sarif nightly.sarif
  irsift report nightly --accept irsift-baseline.txt`,
		Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := campaign.Inspect(args[0])
			if err != nil {
				return err
			}
			baseline := s.Baseline
			if accept != "" {
				baseline, err = campaign.ExtendBaseline(accept, s.Findings)
			} else if f.baseline != "" {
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
				}{Report: f.pageOf(s.Campaign)}, s)
			}
			verdict, _ := report.Verdict(s)
			a.printf("%s. The report is %s\n", verdict, f.pageOf(s.Campaign))
			return nil
		},
	}
	cmd.Flags().VarP(outputFile{path: &f.page, kind: report.PageKind}, "output", "o",
		"`FILE` to write the HTML to (default "+report.PageName+" in the campaign)")
	cmd.Flags().StringVar(&accept, "accept", "", "add the findings to this baseline `FILE`, creating it if need be")
	f.register(cmd)
	cmd.MarkFlagsMutuallyExclusive("accept", "baseline")
	return cmd
}

func (a *app) statusCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "status CAMPAIGN",
		Short: "Show a campaign's progress and findings",
		Long: `Show a campaign's progress and findings. This is safe while the campaign runs.
The exit status is 0 whatever it has found.`,
		Example: "  irsift status nightly\n  irsift status nightly --json",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			s, err := campaign.Inspect(args[0])
			if err != nil {
				return err
			}
			if a.json {
				return a.printJSON(s)
			}
			verdict, _ := report.Verdict(s)
			a.printf("irsift %s, with LLVM %s and seed %d. %s\n", s.Command, s.LLVM, s.Seed, report.DescribeState(s))
			a.printf("%s\n", strings.TrimSpace(fmt.Sprintf("%s. %s", verdict, s.Answer)))
			a.printLists(s.Summary())
			return nil
		},
	}
}
