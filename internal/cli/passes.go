package cli

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/passes/tune"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/toolchain"
)

func (a *app) passesCommand() *cobra.Command {
	return group("passes", "Measure how optimisation passes interact, and shrink code below clang -Oz",
		a.passesTuneCommand(), a.passesPortfolioCommand(), a.passesListCommand(), a.passesPairCommand(), a.passesGraphCommand(), a.passesPredictCommand(), a.passesTrainCommand(), a.passesStudyCommand())
}

const passesInputs = `Inputs are C, C++, .ll or .bc files, folders of them, a compilation database (-p), or
the names of built-in programs, which are the default.`

// surveyFlags say what to measure, for every command that measures graphs.
type surveyFlags struct {
	corpus  input.Corpus
	passes  string
	entries []catalog.Entry // the default, until --passes is read
	stages  []int
	limit   time.Duration
}

func addSurveyFlags(cmd *cobra.Command) *surveyFlags {
	f := &surveyFlags{entries: catalog.Default, stages: []int{0}}
	flags := cmd.Flags()
	addDatabase(cmd, &f.corpus)
	flags.StringVar(&f.corpus.Frontend, "frontend", "O1", "start from clang's unoptimised IR for this `LEVEL`: O1 or O0")
	flags.DurationVar(&f.limit, "timeout", 0, "time after which one pass is taken to hang (default a minute, and more for a large file)")
	return f
}

func addDatabase(cmd *cobra.Command, corpus *input.Corpus) {
	cmd.Flags().StringVarP(&corpus.Database, "build-dir", "p", "", "take files and flags from compile_commands.json in this `DIR`")
}

func (f *surveyFlags) addPasses(cmd *cobra.Command, otherwise string) {
	cmd.Flags().StringVar(&f.passes, "passes", "", "`NAMES` of passes, or a YAML file of them (default "+otherwise+")")
}

func (f *surveyFlags) addStage(cmd *cobra.Command) {
	cmd.Flags().IntVar(&f.stages[0], "stage", 0, "first run `N` stages of the -O2 pipeline")
}

func (f *surveyFlags) check(cmd *cobra.Command, args []string) (err error) {
	if cmd.Flags().Changed("timeout") && f.limit <= 0 {
		return errs.Inputf("--timeout must be positive")
	}
	if threshold, err := cmd.Flags().GetFloat64("threshold"); err == nil && !(threshold >= 0) {
		return errs.Inputf("--threshold must be zero or more")
	}
	if cmd.Flags().Changed("passes") {
		if f.entries, err = catalog.Parse("--passes", f.passes); err != nil {
			return err
		}
	}
	args, f.corpus.Flags = splitArgs(cmd, args)
	return cmp.Or(input.CheckFrontend(f.corpus.Frontend), findPrograms(&f.corpus, args))
}

// findPrograms gives the corpus its inputs. No operands mean its whole database, or else the built-in programs.
func findPrograms(corpus *input.Corpus, operands []string) (err error) {
	if len(operands) > 0 || corpus.Database == "" {
		corpus.Inputs, err = resolveInputs("passes", operands, input.Extensions)
	}
	return err
}

func (f *surveyFlags) load(ctx context.Context, host *toolchain.Host, jobs int) (research.Survey, error) {
	survey, err := research.NewSurvey(ctx, host, jobs, f.corpus, f.entries, f.stages)
	survey.Limit = f.limit
	return survey, err
}

func addThreshold(cmd *cobra.Command, threshold *float64) {
	cmd.Flags().Float64Var(threshold, "threshold", graph.DefaultThreshold, "size above which an interaction is a synergy or an antagonism")
}

func addModel(cmd *cobra.Command) *string {
	return cmd.Flags().String("model", "", "`FILE` that passes train wrote (default the built-in model)")
}

// warnOfModel warns of how the model's training differs from this use of it.
func warnOfModel(model *predict.Model, host *toolchain.Host, frontend string, set catalog.Set) {
	for _, caveat := range model.Caveats(host.Version, frontend, set) {
		slog.Warn(caveat + "; `irsift passes train` makes another")
	}
}

// A builtinProgram opens with a comment that gives its category and what it does.
type builtinProgram struct {
	Name        string `json:"name"`
	Category    string `json:"category"`
	Description string `json:"description"`
}

func builtinPrograms() (programs []builtinProgram) {
	for _, input := range examples.Of("passes", ".c") {
		comment, _, _ := strings.Cut(strings.TrimPrefix(string(input.Builtin), "// "), "\n")
		category, description, _ := strings.Cut(comment, ": ")
		programs = append(programs, builtinProgram{strings.TrimSuffix(input.Path, ".c"), strings.ToLower(category), description})
	}
	slices.SortStableFunc(programs, func(x, y builtinProgram) int { return cmp.Compare(x.Category, y.Category) })
	return programs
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
				set, err := known.Resolve(catalog.Default)
				if all {
					set = known.All()
				}
				return cmp.Or(err, a.printPassesList(set))
			})
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "list every pass of the toolchain, not only the default set")
	return cmd
}

func (a *app) printPassesList(set catalog.Set) error {
	if a.json {
		return a.printJSON(struct {
			Programs []builtinProgram `json:"programs"`
			Passes   catalog.Set      `json:"passes"`
			Methods  []search.Method  `json:"methods"`
		}{builtinPrograms(), set, tune.Methods})
	}
	programs := report.Table{Columns: []string{"program", "category", "what_it_does"}}
	for _, p := range builtinPrograms() {
		programs.Rows = append(programs.Rows, []report.Cell{report.Text(p.Name), report.Text(p.Category), report.Text(p.Description)})
	}
	passes := report.Table{Columns: []string{"pass", "for_opt"}}
	for _, pass := range set {
		passes.Rows = append(passes.Rows, []report.Cell{report.Text(pass.Name), report.Text(pass.Pipeline)})
	}
	methods := report.Table{Columns: []string{"method", "how_it_searches"}}
	for _, method := range tune.Methods {
		methods.Rows = append(methods.Rows, []report.Cell{report.Text(method.Name), report.Text(method.Description)})
	}
	a.printf("%v\n%v\n%v", programs, passes, methods)
	return nil
}
