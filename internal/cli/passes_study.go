package cli

import (
	"context"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/study"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesStudyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study [PLAN]",
		Short: "Run a pre-registered study of interactions, models and searches",
		Long: `Record the hash of a plan, measure what it names, test its hypotheses, and write a
report with tables and figures. The plan is a YAML file; without one, OptGraph's study
runs on the built-in programs. Results under a changed plan are marked exploratory.`,
		Example: `  irsift passes study --quick
  irsift passes study plan.yaml --campaign-dir study
  irsift passes study --rebuild study`,
		Args: cobra.MaximumNArgs(1),
	}
	var work study.Job
	var options research.SurveyOptions
	flags := cmd.Flags()
	flags.BoolVar(&work.Quick, "quick", false, "try the plan in about a minute, on its smallest programs and budgets")
	rebuild := flags.String("rebuild", "",
		"only write the report of the finished study in this `DIR` again, from its data")
	campaignCommand[study.Result]{
		needs:    input.Needs,
		measures: true,
		check: func(_ *cobra.Command, args []string) (err error) {
			var path string // empty for the built-in plan
			if len(args) > 0 {
				path = args[0]
			}
			work.Plan, err = study.ReadPlan(path)
			if err != nil {
				return err
			}
			var operands []string
			options, operands = work.Plan.SurveyOptions(filepath.Dir(path))
			return findPrograms(&options.Corpus, operands)
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[study.Result], error) {
			return &work, work.Load(ctx, host, jobs, options)
		},
		tested: func(result study.Result) bool { return result.Report != "" },
		print:  a.printStudy,
	}.attach(a, cmd)
	runCampaign := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *rebuild != "" {
			return a.rebuildStudy(cmd, args, *rebuild)
		}
		return runCampaign(cmd, args)
	}
	return cmd
}

// rebuildStudy is --rebuild, which needs no toolchain and opens no campaign.
func (a *app) rebuildStudy(cmd *cobra.Command, args []string, dir string) error {
	otherFlags := false
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && flag.Name != "rebuild" {
			otherFlags = true
		}
	})
	if len(args) > 0 || otherFlags {
		return errs.Inputf("--rebuild takes no plan and no flags of a campaign: the data say how the study was run")
	}
	result, err := study.Report(dir)
	if err != nil {
		return err
	}
	if a.json {
		return a.printJSON(result)
	}
	a.printStudy(result)
	return nil
}

func (a *app) printStudy(r study.Result) {
	if r.Report == "" {
		a.printf("The study is not finished, and so reports nothing. " +
			"The same command with --campaign-dir resumes it.\n")
		return
	}
	a.printf("%s\n\n", r.Statement)
	for _, v := range r.Hypotheses {
		a.printf("%s: %s\n", v.Name, v.Claim)
	}
	a.printf("\n%v\n", study.VerdictTable(r.Hypotheses))
	a.printf("Instructions against clang -Oz, over %s:\n%v",
		prose.Plural(r.Programs, "program"), study.MethodTable(r.Methods))
	a.printf("\nThe report, with its figures: %s\n", r.Report)
}
