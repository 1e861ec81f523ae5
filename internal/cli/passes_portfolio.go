package cli

import (
	"cmp"
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesPortfolioCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "portfolio [INPUT...] [-- COMPILER_FLAGS]",
		Short: "Learn from tuned files what to try first on others",
		Long: `Take the winning edits from tunings, and find on the inputs which groups of them to try
first. A portfolio of your own target and style of code shortens later searches.

` + passesInputs,
		Example: `  irsift passes portfolio -p build --from irsift-tuning.json --output ours.json
  irsift passes tune -p other-build --portfolio ours.json`,
	}
	var work tune.PortfolioJob
	size := addSizeFlags(cmd)
	flags := cmd.Flags()
	tunings := flags.StringArray("from", []string{launcher.FileName}, "tuning `FILE` to take winners from; may be repeated")
	flags.IntVar(&work.Budget, "budget", 400, "evaluations for each file")
	base := flags.String("portfolio", "", "`FILE` whose part for the other kind of objective is kept (default the built-in one)")
	work.Output = "irsift-portfolio.json"
	flags.VarP(outputFile{&work.Output, tune.PortfolioKind}, "output", "o", "`FILE` to write the portfolio to")
	return campaignCommand[tune.PortfolioResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			for _, path := range *tunings {
				entries, err := launcher.Read(path)
				if err != nil {
					return err
				}
				work.Earlier = append(work.Earlier, entries...)
			}
			if !slices.ContainsFunc(work.Earlier, func(e launcher.Entry) bool { return len(e.Edits) > 0 }) {
				return errs.Inputf("the tunings have no edits to learn from; `irsift passes tune` finds some")
			}
			work.Portfolio, err = tune.ReadPortfolio(*base)
			if err == nil {
				work.Objective, err = size.check(cmd, args)
			}
			return cmp.Or(err, checkCounts(cmd, maxBudget, "budget"))
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (_ job[tune.PortfolioResult], err error) {
			work.Passes, _, err = tune.ResolvePasses(ctx, host, nil, nil)
			if err == nil {
				work.Units, err = tune.Load(ctx, host, jobs, size.corpus, work.Objective)
			}
			return &work, err
		},
		tested: func(result tune.PortfolioResult) bool { return result.Portfolio != "" },
		print: func(r tune.PortfolioResult) {
			if r.Portfolio != "" {
				a.printf("From %s, an opening of %s leaves these files at %.3f of -Oz. Others will gain less.\n  irsift passes tune --portfolio %s\n",
					prose.Plural(r.Winners, "winner"), prose.Plural(r.Opening, "evaluation"), *r.Ratio, shell.Join(r.Portfolio))
			}
		},
	}.attach(a, cmd)
}
