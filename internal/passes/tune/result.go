package tune

// This file sums up the verdicts, for the summary and for --json.

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/image"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/passes/tune/verify"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Result says what tuning did, in the objective's unit.
type Result struct {
	Tuning    string             `json:"tuning"`    // the file's path; empty if none was written
	Hidden    bool               `json:"hidden"`    // whether the launcher must be told where that is
	Compilers []Compiler         `json:"compilers"` // that the tuning holds for
	Objective evaluate.Objective `json:"objective"`
	Units     []FileResult       `json:"units"`
	Current   *int               `json:"current"` // the totals; null unless each file has one
	Baseline  int                `json:"baseline"`
	Best      int                `json:"best"`
	Ratio     *float64           `json:"ratio"` // the geometric mean of best over baseline
	Effects   []search.Effect    `json:"effects"`
	// Foreign has the compilers of the database that are no clang.
	Foreign []Foreign `json:"foreign_compilers"`
	// Image is set if an image was tuned. The totals are then its sizes, and there are no units.
	Image *image.Result `json:"image,omitempty"`
	// Tested is false if every search was cut short before its first evaluation, or could not start.
	Tested bool `json:"-"`
}

// A Compiler is the clang to build one language with.
type Compiler struct {
	Language string `json:"language"` // "c" or "c++"
	Command  string `json:"command"`
}

// A FileResult is one file under one command.
type FileResult struct {
	File          string `json:"file"`
	Object        string `json:"object,omitempty"` // that the project's command makes of it
	Current       *int   `json:"current"`          // under the project's own compiler and flags
	Baseline      int    `json:"baseline"`
	Best          int    `json:"best"`
	Pipeline      string `json:"pipeline"`              // clang's own, if nothing is smaller
	Options       string `json:"options,omitempty"`     // of the code generator
	StockLevel    string `json:"stock_level,omitempty"` // that is smaller than any pipeline
	Verified      bool   `json:"verified"`
	Status        Status `json:"standing"`
	WhyUnverified string `json:"doubt,omitempty"`
	// Restriction says why it got only the passes that clang runs, or none.
	Restriction string          `json:"restriction,omitempty"`
	Edits       config.Edits    `json:"edits"`
	Effects     []search.Effect `json:"effects"`
	Evaluations int             `json:"evaluations"`
	CPUSeconds  float64         `json:"cpu_seconds"` // of the search, and of measuring a graph for it
}

// A Status is what a build will do with a file.
type Status string

// The statuses.
const (
	Verified   Status = "verified"
	Unverified Status = "unverified"
	Unchanged  Status = "baseline"  // nothing smaller was found
	Dropped    Status = "dropped"   // what was smaller misbehaved, and the baseline stays
	OwnFlags   Status = "own-flags" // the project's command gives less than the best
)

// Foreign says how the commands of another compiler were given to clang.
type Foreign struct {
	Compiler string   `json:"compiler"`
	Added    []string `json:"added"`
	Dropped  []string `json:"dropped"`
}

// summarise returns the result of a tuning that has yet to be written.
func summarise(
	tools *toolchain.Toolchain, objective evaluate.Objective, searches []search.Result, verdicts []verify.Verdict,
) Result {
	r := Result{Objective: objective, Foreign: []Foreign{}}
	for i, v := range verdicts {
		r.Units = append(r.Units, fileResult(searches[i], v))
		if searches[i].Evaluations > 0 || v.File.Guard.Limit == guard.NoTuning {
			r.Tested = true
		}
		r.addCompiler(v.File.Source, tools.Path(toolchain.Clang))
		if v.File.Source.Translation.Foreign {
			r.addForeign(v.File.Source)
		}
	}
	r.addUp()
	return r
}

func fileResult(searched search.Result, v verify.Verdict) FileResult {
	file := v.File
	r := FileResult{
		File:        file.Path,
		Current:     file.Current,
		Baseline:    file.Baseline.Cost,
		Best:        file.Baseline.Cost,
		Pipeline:    file.BasePipeline,
		Status:      statusOf(v),
		Restriction: file.Restriction(v.Executed),
		Edits:       config.Edits{},
		Effects:     []search.Effect{},
		Evaluations: searched.Evaluations,
		CPUSeconds:  searched.CPU.Seconds(),
	}
	if len(v.Objects) > 0 {
		r.Object = files.Near(v.Objects[0])
	}
	if !v.Tuned() {
		return r
	}
	best := v.Best()
	r.Best = best.Cost
	r.Pipeline = best.Pipeline
	r.Options = best.Options
	r.StockLevel = best.Level
	r.Edits = append(r.Edits, best.Edits...)
	r.Effects = append(r.Effects, best.Effects...)
	r.Verified = v.Verified
	if !v.Verified {
		r.WhyUnverified = v.WhyUnverified
	}
	if best.VerifiedBy != nil && best.VerifiedBy.AllowsExperimental() {
		r.Restriction = "" // it held for this search, which did not find the candidate
	}
	return r
}

func statusOf(v verify.Verdict) Status {
	switch {
	case v.Tuned() && v.Verified:
		return Verified
	case v.Tuned():
		return Unverified
	case v.File.KeepsOwnFlags(v.File.Baseline.Cost):
		return OwnFlags
	case v.Dropped:
		return Dropped
	}
	return Unchanged
}

// addUp sets the totals from the files.
func (r *Result) addUp() {
	var ratios []float64
	saves := map[string]int{}
	r.Current = new(0)
	for _, f := range r.Units {
		ratios = append(ratios, float64(f.Best)/float64(f.Baseline))
		r.Baseline += f.Baseline
		r.Best += f.Best
		if f.Current == nil || r.Current == nil {
			r.Current = nil
		} else {
			*r.Current += *f.Current
		}
		for _, effect := range f.Effects {
			saves[effect.Edit] += effect.Saves
		}
	}
	r.Ratio = report.Finite(stats.GeometricMean(ratios))
	r.Effects = []search.Effect{}
	for edit, total := range saves {
		r.Effects = append(r.Effects, search.Effect{Edit: edit, Saves: total})
	}
	search.SortEffects(r.Effects)
}

// addCompiler spells clang as the project does, if it can: given another name, CMake forgets all its settings.
func (r *Result) addCompiler(source input.Source, clang string) {
	if slices.ContainsFunc(r.Compilers, func(c Compiler) bool { return c.Language == source.Language }) {
		return
	}
	command := source.Command.Executable()
	path, err := exec.LookPath(command)
	if err != nil || files.Canonical(path) != files.Canonical(clang) {
		command = clang + strings.TrimPrefix(source.Language, "c") // clang or clang++
	}
	r.Compilers = append(r.Compilers, Compiler{Language: source.Language, Command: command})
}

func (r *Result) addForeign(source input.Source) {
	compiler := source.Command.Compiler
	added := source.Translation.Added
	i := slices.IndexFunc(r.Foreign, func(other Foreign) bool {
		return other.Compiler == compiler && slices.Equal(other.Added, added)
	})
	if i < 0 {
		i = len(r.Foreign)
		foreign := Foreign{Compiler: compiler, Added: append([]string{}, added...), Dropped: []string{}}
		r.Foreign = append(r.Foreign, foreign)
	}
	for _, flag := range source.Translation.Dropped {
		if !slices.Contains(r.Foreign[i].Dropped, flag) {
			r.Foreign[i].Dropped = append(r.Foreign[i].Dropped, flag)
		}
	}
}

// WithOwnFlags returns how many files keep the project's own flags, and the total of the build with those.
func (r Result) WithOwnFlags() (count, total int) {
	total = r.Best
	for _, f := range r.Units {
		if f.Status == OwnFlags {
			count++
			total += *f.Current - f.Best
		}
	}
	return count, total
}

// Growth returns by what share the tuned total exceeds the project's present one, or zero if it does not.
func (r Result) Growth() float64 {
	if r.Current == nil || r.Best <= *r.Current {
		return 0
	}
	return float64(r.Best-*r.Current) / float64(*r.Current)
}

// A Reason is something that holds some files back.
type Reason struct {
	Text  string
	Files []string
}

// Restrictions returns why files got no experimental passes, and how many files did not.
func (r Result) Restrictions() (reasons []Reason, count int) {
	return r.groupBy(func(f FileResult) (string, bool) { return f.Restriction, f.Restriction != "" })
}

// WhyUnverified returns why tuned files are not verified, and how many are not.
func (r Result) WhyUnverified() (reasons []Reason, count int) {
	return r.groupBy(func(f FileResult) (string, bool) { return f.WhyUnverified, f.Status == Unverified })
}

func (r Result) groupBy(reasonOf func(FileResult) (text string, applies bool)) (reasons []Reason, count int) {
	for _, f := range r.Units {
		text, applies := reasonOf(f)
		if !applies {
			continue
		}
		i := slices.IndexFunc(reasons, func(other Reason) bool { return other.Text == text })
		if i < 0 {
			i = len(reasons)
			reasons = append(reasons, Reason{Text: text})
		}
		reasons[i].Files = append(reasons[i].Files, f.File)
		count++
	}
	return reasons, count
}
