package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/checker"
	litmusrun "github.com/irsift/irsift/internal/litmus/job/run"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) litmusOutcomesCommand() *cobra.Command {
	var model string
	var teams []int
	var budget int
	var machine machineFlags
	cmd := &cobra.Command{
		Use:   "outcomes FILE... [-- COMPILER_FLAGS]",
		Short: "Print every outcome that a memory model allows a program",
		Long: `Print every outcome that a memory model allows a program, or the data race that it has.
Files are programs in Fortran, C, C++, LLVM IR or MLIR, herd's C .litmus tests, folders
of them, or the names of built-in programs.`,
		Example: `  irsift litmus outcomes store_buffering --model tso
  irsift litmus outcomes MP.litmus my_test.mlir --json`,
		Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			operands, compilerFlags := splitArgs(cmd, args)
			query, err := litmusrun.NewQuery(model, teams, budget, compilerFlags)
			if err != nil {
				return err
			}
			if err := checkCounts(cmd, 1e15, "budget"); err != nil {
				return err
			}
			inputs, err := litmusInputs(operands, compilerFlags)
			if err != nil {
				return err
			}
			answer := func(host *toolchain.Host) error {
				answers, err := campaign.Load(cmd.Context(), host, machine.jobs, inputs, query.Answer)
				if err != nil {
					return err
				}
				return a.printOutcomes(answers, model)
			}
			if !query.NeedsToolchain(inputs) {
				return answer(toolchain.WithoutTools(""))
			}
			return a.withHost(cmd.Context(), litmusNeeds(inputs), machine.noCache, answer)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&model, "model", checker.RC11.Name,
		"`NAME` of the memory model: "+strings.Join(checker.ModelNames(), ", "))
	flags.IntSliceVar(&teams, "team-sizes", nil,
		"numbers of threads, for a region that can tell them apart (default 1,2,3, and one for each section)")
	flags.IntVar(&budget, "budget", checker.DefaultBudget, "steps after which a program's set is left incomplete")
	machine.register(cmd)
	return cmd
}

func (a *app) printOutcomes(answers campaign.Inputs[litmusrun.Answer], model string) error {
	var programs []litmusrun.Answer
	for _, answer := range answers.Usable {
		programs = append(programs, answer.Value)
	}
	if a.json {
		return a.printJSON(struct {
			Model    string             `json:"model"`
			Programs []litmusrun.Answer `json:"programs"`
			Skipped  []campaign.Skip    `json:"skipped"`
		}{Model: model, Programs: programs, Skipped: append([]campaign.Skip{}, answers.Unusable...)})
	}
	for _, program := range programs {
		a.printOutcomeSet(program, model)
	}
	return nil
}

func (a *app) printOutcomeSet(answer litmusrun.Answer, model string) {
	var outcomes []string
	for _, outcome := range answer.Outcomes {
		outcomes = append(outcomes, oracle.Outcome(outcome).String())
	}
	for _, ending := range answer.Endings {
		outcomes = append(outcomes, "it "+ending.String())
	}
	set := prose.Plural(len(outcomes), "outcome")
	if answer.Endings == nil {
		set += " of (" + strings.Join(answer.Observed, ", ") + ")"
	}
	set += " under " + model
	if answer.Teams != nil {
		set += ", with teams of " + prose.Join(answer.Teams, ", ")
	}
	switch {
	case answer.Reason == "":
		a.printf("%s: %s\n", answer.File, set)
	case len(outcomes) > 0:
		a.printf("%s: at least %s, and perhaps more, because %s\n", answer.File, set, answer.Reason)
	default:
		a.printf("%s: no answer, because %s\n%s", answer.File, answer.Reason, answer.Witness)
	}
	for _, outcome := range outcomes {
		a.printf("  %s\n", outcome)
	}
}
