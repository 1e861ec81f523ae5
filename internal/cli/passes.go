package cli

import (
	"math"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/search"
	tunesearch "github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesCommand() *cobra.Command {
	return group("passes", "Measure how optimisation passes interact, and shrink code below clang -Oz",
		a.passesTuneCommand(),
		a.passesPortfolioCommand(),
		a.passesListCommand(),
		a.passesPairCommand(),
		a.passesGraphCommand(),
		a.passesPredictCommand(),
		a.passesTrainCommand(),
		a.passesStudyCommand())
}

const passesInputs = `Inputs are C, C++, .ll or .bc files, folders of them, a compilation database (-p), or
the names of built-in programs, which are the default.`

// surveyFlags say what to measure, for every command that measures graphs.
type surveyFlags struct {
	options research.SurveyOptions
	passes  string // if given, it replaces the passes of the options
}

func addSurveyFlags(cmd *cobra.Command) *surveyFlags {
	f := &surveyFlags{options: research.SurveyOptions{Passes: catalog.Default, Stages: []int{0}}}
	flags := cmd.Flags()
	addDatabase(cmd, &f.options.Corpus)
	flags.StringVar(&f.options.Corpus.Frontend, "frontend", "O1",
		"start from clang's unoptimised IR for this `LEVEL`: O1 or O0")
	flags.DurationVar(&f.options.Limit, "timeout", 0,
		"time after which one pass is taken to hang (default a minute, and more for a large file)")
	return f
}

func addDatabase(cmd *cobra.Command, corpus *input.Corpus) {
	cmd.Flags().StringVarP(&corpus.Database, "build-dir", "p", "",
		"take files and flags from compile_commands.json in this `DIR`")
}

func (f *surveyFlags) addPasses(cmd *cobra.Command, byDefault string) {
	cmd.Flags().StringVar(&f.passes, "passes", "", "`NAMES` of passes, or a YAML file of them (default "+byDefault+")")
}

func (f *surveyFlags) addStage(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.options.Stages[0], "stage", 0, "first run `N` stages of the -O2 pipeline")
}

func addThreshold(cmd *cobra.Command, threshold *float64) {
	cmd.Flags().Float64Var(threshold, "threshold", graph.DefaultThreshold,
		"size above which an interaction is a synergy or an antagonism")
}

func addModel(cmd *cobra.Command) *string {
	return cmd.Flags().String("model", "", "`FILE` that passes train wrote (default the built-in model)")
}

// check completes the options from the flags and the operands.
func (f *surveyFlags) check(cmd *cobra.Command, args []string) error {
	flags := cmd.Flags()
	if flags.Changed("timeout") && f.options.Limit <= 0 {
		return errs.Inputf("--timeout must be positive")
	}
	threshold, _ := flags.GetFloat64("threshold") // zero for a command that has none
	if threshold < 0 || math.IsNaN(threshold) {
		return errs.Inputf("--threshold must be zero or more")
	}
	if flags.Changed("passes") {
		passes, err := catalog.Parse("--passes", f.passes)
		if err != nil {
			return err
		}
		f.options.Passes = passes
	}
	if err := input.CheckFrontend(f.options.Corpus.Frontend); err != nil {
		return err
	}
	operands, compilerFlags := splitArgs(cmd, args)
	f.options.Corpus.Flags = compilerFlags
	return findPrograms(&f.options.Corpus, operands)
}

// findPrograms gives the corpus its inputs. No operands mean its whole database, or else the built-in programs.
func findPrograms(corpus *input.Corpus, operands []string) (err error) {
	if len(operands) > 0 || corpus.Database == "" {
		corpus.Inputs, err = resolveInputs("passes", operands, input.Extensions)
	}
	return err
}

func (a *app) passesListCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:     "list",
		Short:   "List the built-in programs, the passes and the search methods",
		Example: "  irsift passes list\n  irsift passes list --all",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return a.withHost(cmd.Context(), input.Needs, false, func(host *toolchain.Host) error {
				known, err := catalog.Read(cmd.Context(), host.Toolchain)
				if err != nil {
					return err
				}
				if all {
					return a.printPassesList(known.All())
				}
				set, err := known.Resolve(catalog.Default)
				if err != nil {
					return err
				}
				return a.printPassesList(set)
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every pass of the toolchain, not only the default set")
	return cmd
}

func (a *app) printPassesList(set catalog.Set) error {
	if a.json {
		return a.printJSON(struct {
			Programs []input.Example `json:"programs"`
			Passes   catalog.Set     `json:"passes"`
			Methods  []search.Method `json:"methods"`
		}{Programs: input.Examples(), Passes: set, Methods: tunesearch.Methods})
	}
	programs := report.Table{Columns: []string{"program", "category", "what_it_does"}}
	for _, p := range input.Examples() {
		row := []report.Cell{report.Text(p.Name), report.Text(p.Category), report.Text(p.Description)}
		programs.Rows = append(programs.Rows, row)
	}
	passes := report.Table{Columns: []string{"pass", "for_opt"}}
	for _, pass := range set {
		passes.Rows = append(passes.Rows, []report.Cell{report.Text(pass.Name), report.Text(pass.Pipeline)})
	}
	methods := report.Table{Columns: []string{"method", "how_it_searches"}}
	for _, method := range tunesearch.Methods {
		methods.Rows = append(methods.Rows, []report.Cell{report.Text(method.Name), report.Text(method.Description)})
	}
	a.printf("%v\n%v\n%v", programs, passes, methods)
	return nil
}
