package cli

import (
	"context"

	"github.com/spf13/cobra"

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
		Long: `Take the edits from tunings, and find on the inputs which groups of them to try first,
as seed edits. A portfolio of your own target and style of code shortens later searches.

` + passesInputs,
		Example: `  irsift passes portfolio -p build --from irsift-tuning.json --output ours.json
  irsift passes tune -p other-build --portfolio ours.json`,
	}
	options := tune.PortfolioOptions{Output: "irsift-portfolio.json"}
	addTuneInputs(cmd, &options.Inputs)
	flags := cmd.Flags()
	flags.StringArrayVar(&options.From, "from", []string{launcher.FileName},
		"tuning `FILE` to take edits from; may be repeated")
	flags.IntVar(&options.Budget, "budget", 400, "evaluations for each file")
	flags.StringVar(&options.Portfolio, "portfolio", "",
		"`FILE` whose part for the other kind of objective is kept (default the built-in one)")
	flags.VarP(outputFile{&options.Output, tune.PortfolioKind}, "output", "o", "`FILE` to write the portfolio to")

	var request tune.PortfolioRequest
	return campaignCommand[tune.PortfolioResult]{
		needs:    input.Needs,
		measures: true,
		check: func(cmd *cobra.Command, args []string) (err error) {
			if err := readTuneArgs(cmd, args, &options.Inputs); err != nil {
				return err
			}
			request, err = options.Validate()
			return err
		},
		load: func(ctx context.Context, host *toolchain.Host, jobs int) (job[tune.PortfolioResult], error) {
			return request.Load(ctx, host, jobs)
		},
		tested: func(result tune.PortfolioResult) bool { return result.Portfolio != "" },
		print:  a.printPortfolio,
	}.attach(a, cmd)
}

func (a *app) printPortfolio(r tune.PortfolioResult) {
	if r.Portfolio == "" {
		return
	}
	a.printf("Learnt %s of seed edits from %s. They leave these files at %.3f of -Oz. Others will gain less.\n",
		prose.Plural(r.SeedGroups, "group"), prose.Plural(r.TunedFiles, "tuned file"), *r.Ratio)
	a.printf("  irsift passes tune --portfolio %s\n", shell.Join(r.Portfolio))
}
