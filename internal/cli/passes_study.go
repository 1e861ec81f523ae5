package cli

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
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
	var corpus input.Corpus
	cmd.Flags().BoolVar(&work.Quick, "quick", false, "try the plan in about a minute, on its smallest programs and budgets")
	rebuild := cmd.Flags().String("rebuild", "", "only write the report of the finished study in this `DIR` again, from its data")
	campaignCommand[study.Result]{
		needs:    input.Needs,
		measures: true,
		check: func(_ *cobra.Command, args []string) (err error) {
			path := strings.Join(args, "")
			work.Plan, err = study.ReadPlan(path)
			if err == nil {
				corpus, err = corpusOf(work.Plan, filepath.Dir(path))
			}
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[study.Result], err error) {
			work.Survey, err = research.NewSurvey(ctx, host, jobs, corpus, work.Plan.Passes, work.Plan.Stages)
			return &work, err
		},
		tested: func(result study.Result) bool { return result.Report != "" },
		print:  a.printStudy,
	}.attach(a, cmd)
	runCampaign := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *rebuild == "" {
			return runCampaign(cmd, args)
		}
		others := len(args)
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && flag.Name != "rebuild" {
				others++
			}
		})
		if others > 0 {
			return errs.Inputf("--rebuild takes no plan and no flags of a campaign: the data say how the study was run")
		}
		result, err := study.Report(*rebuild)
		if err == nil && a.json {
			return a.printJSON(result)
		} else if err == nil {
			a.printStudy(result)
		}
		return err
	}
	return cmd
}

// corpusOf finds the files that a plan in dir names.
func corpusOf(plan study.Plan, dir string) (corpus input.Corpus, err error) {
	corpus = input.Corpus{Flags: plan.Flags, Frontend: plan.Frontend}
	var operands []string
	for _, name := range plan.Corpus {
		path := files.Resolve(dir, name)
		if _, err := os.Stat(path); err != nil && !strings.ContainsAny(name, "./") {
			path = name // of a built-in program
		}
		operands = append(operands, path)
	}
	if plan.BuildDir != "" {
		corpus.Database = files.Resolve(dir, plan.BuildDir)
	}
	return corpus, findPrograms(&corpus, operands)
}

func (a *app) printStudy(r study.Result) {
	if r.Report == "" {
		a.printf("The study is not finished, and so reports nothing. The same command with --campaign-dir resumes it.\n")
		return
	}
	a.printf("%s\n\n", r.Standing)
	for _, v := range r.Hypotheses {
		a.printf("%s: %s\n", v.Name, v.Claim)
	}
	a.printf("\n%v\nInstructions against clang -Oz, over %s:\n%v", study.VerdictTable(r.Hypotheses), prose.Plural(r.Programs, "program"), study.MethodTable(r.Methods))
	a.printf("\nThe report, with its figures: %s\n", r.Report)
}
