package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/native"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) litmusOutcomesCommand() *cobra.Command {
	var question litmus.Question
	var model string
	var machine machineFlags
	cmd := &cobra.Command{
		Use:   "outcomes FILE...",
		Short: "Print every outcome that a memory model allows a program",
		Long: `Print every outcome that a memory model allows a program, or the data race that it has.
Files are .mlir programs, herd's C .litmus tests, folders of them, or the names of
built-in programs.`,
		Example: "  irsift litmus outcomes store_buffering --model tso\n  irsift litmus outcomes MP.litmus my_test.mlir --json",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if question.Model, err = checker.FindModel(model); err != nil {
				return err
			}
			if slices.ContainsFunc(question.Teams, func(size int) bool { return size < 1 || size > native.MaxTeam }) {
				return errs.Inputf("--team-sizes must be from 1 to %d", native.MaxTeam)
			}
			if err := checkCounts(cmd, 1e15, "budget"); err != nil {
				return err
			}
			inputs, err := resolveInputs("litmus", args, litmus.Extensions)
			if err != nil {
				return err
			}
			answer := func(host *toolchain.Host) error {
				answers, err := campaign.Load(cmd.Context(), host, machine.jobs, inputs, question.Answer)
				if err != nil {
					return err
				}
				return a.printOutcomes(answers, model)
			}
			if !slices.ContainsFunc(inputs, func(input files.Input) bool { return !litmus.IsHerd(input) }) {
				return answer(toolchain.Absent(""))
			}
			return a.withHost(cmd.Context(), litmus.Needs, machine.noCache, answer)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&model, "model", checker.RC11.Name, "`NAME` of the memory model: "+strings.Join(checker.ModelNames(), ", "))
	flags.IntSliceVar(&question.Teams, "team-sizes", nil, "numbers of threads, for a region that can tell them apart (default 1,2,3, and one for each section)")
	flags.IntVar(&question.Budget, "budget", checker.DefaultBudget, "steps after which a program's set is left incomplete")
	machine.register(cmd)
	return cmd
}

func (a *app) printOutcomes(answers campaign.Inputs[litmus.Answer], model string) error {
	var programs []litmus.Answer
	for _, answer := range answers.Usable {
		programs = append(programs, answer.Value)
	}
	if a.json {
		return a.printJSON(struct {
			Model    string          `json:"model"`
			Programs []litmus.Answer `json:"programs"`
			Skipped  []campaign.Skip `json:"skipped"`
		}{model, programs, append([]campaign.Skip{}, answers.Unusable...)})
	}
	for _, p := range programs {
		count := prose.Plural(len(p.Outcomes), "outcome")
		teams := ""
		if p.Teams != nil {
			teams = ", with teams of " + prose.Join(p.Teams, ", ")
		}
		switch {
		case p.Reason == "":
			a.printf("%s: %s of (%s) under %s%s\n", p.File, count, strings.Join(p.Observed, ", "), model, teams)
		case len(p.Outcomes) > 0:
			a.printf("%s: at least %s of (%s) under %s%s, and perhaps more, because %s\n", p.File, count, strings.Join(p.Observed, ", "), model, teams, p.Reason)
		default:
			a.printf("%s: no answer, because %s\n%s", p.File, p.Reason, p.Witness)
		}
		for _, outcome := range p.Outcomes {
			a.printf("  %v\n", oracle.Outcome(outcome))
		}
	}
	return nil
}
