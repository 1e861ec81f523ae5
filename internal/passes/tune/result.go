package tune

import (
	"os/exec"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Result says what tuning did, in the objective's unit.
type Result struct {
	Tuning    string       `json:"tuning"`    // the file's path; empty if none was written
	Hidden    bool         `json:"hidden"`    // whether the launcher must be told where that is
	Compilers []Compiler   `json:"compilers"` // that the tuning holds for
	Objective Objective    `json:"objective"`
	Units     []UnitResult `json:"units"`
	Current   *int         `json:"current"` // the totals; null unless each unit has one
	Baseline  int          `json:"baseline"`
	Best      int          `json:"best"`
	Ratio     *float64     `json:"ratio"` // the geometric mean of best over baseline
	Effects   []Effect     `json:"effects"`
	// Foreign has the compilers of the database that are no clang.
	Foreign []Foreign `json:"foreign_compilers"`
	// Tested is false if every search was cut short before its first evaluation, or could not start.
	Tested bool `json:"-"`
}

// A Compiler is the clang to build one language with.
type Compiler struct {
	Language string `json:"language"` // "c" or "c++"
	Command  string `json:"command"`
}

// compiler spells clang as the project does, if it can: given another name, CMake forgets all its settings.
func (f *file) compiler(clang string) Compiler {
	line := f.source.Command
	if path, err := exec.LookPath(line.Executable()); err == nil && files.Canonical(path) == files.Canonical(clang) {
		return Compiler{f.source.Language, line.Executable()}
	}
	return Compiler{f.source.Language, clang + strings.TrimPrefix(f.source.Language, "c")}
}

// A UnitResult is one file under one command.
type UnitResult struct {
	File     string   `json:"file"`
	Object   string   `json:"object,omitempty"` // that the project's command makes of it
	Current  *int     `json:"current"`          // under the project's own compiler and flags
	Baseline int      `json:"baseline"`
	Best     int      `json:"best"`
	Pipeline string   `json:"pipeline"` // clang's own, if nothing is smaller
	Verified bool     `json:"verified"`
	Standing Standing `json:"standing"`
	// Doubt says why an unverified unit is.
	Doubt string `json:"doubt,omitempty"`
	// Restriction says why it got only the passes that clang runs, or none.
	Restriction string        `json:"restriction,omitempty"`
	Edits       config.Recipe `json:"edits"`
	Effects     []Effect      `json:"effects"`
	Evaluations int           `json:"evaluations"`
	CPUSeconds  float64       `json:"cpu_seconds"` // of the search, and of measuring a graph for it
}

// A Standing is what a build will do with a unit.
type Standing string

// The standings.
const (
	Verified   Standing = "verified"
	Unverified Standing = "unverified"
	Unchanged  Standing = "baseline"  // nothing smaller was found
	Dropped    Standing = "dropped"   // what was smaller misbehaved, and the baseline stays
	OwnFlags   Standing = "own-flags" // the project's command gives less than the best
)

// Foreign says how the commands of another compiler were given to clang.
type Foreign struct {
	Compiler string   `json:"compiler"`
	Added    []string `json:"added"`
	Dropped  []string `json:"dropped"`
}

func (f *file) result() UnitResult {
	u := UnitResult{
		File: f.path, Current: f.current, Baseline: f.baseline.cost, Best: f.baseline.cost, Pipeline: f.base, Standing: Unchanged,
		Edits: config.Recipe{}, Effects: []Effect{}, Evaluations: f.found.Used, CPUSeconds: f.cpu.Seconds(),
	}
	u.Restriction = f.restriction()
	if len(f.objects) > 0 {
		u.Object = files.Near(f.objects[0])
	}
	switch {
	case f.tuned():
		w := f.winners[0]
		if w.earlier != nil && w.earlier.AllowsExperimental() {
			u.Restriction = "" // of the search, which did not find this
		}
		u.Best = w.Cost
		u.Pipeline = w.Pipeline
		u.Edits = append(u.Edits, w.Edits...)
		u.Effects = append(u.Effects, w.Effects...)
		u.Verified, u.Standing = f.verified, Verified
		if !f.verified {
			u.Standing = Unverified
			u.Doubt = f.doubt
		}
	case f.keepsOwnFlags(u.Best):
		u.Standing = OwnFlags
	case f.dropped:
		u.Standing = Dropped
	}
	return u
}

func (r *run) result() Result {
	result := Result{Objective: r.Objective, Current: new(0), Effects: []Effect{}, Foreign: []Foreign{}}
	var ratios []float64
	saves := map[string]int{}
	for _, f := range r.files {
		u := f.result()
		result.Tested = result.Tested || u.Evaluations > 0 || f.guard.Limit == guard.NoTuning
		result.Units = append(result.Units, u)
		ratios = append(ratios, float64(u.Best)/float64(u.Baseline))
		result.Baseline += u.Baseline
		result.Best += u.Best
		if u.Current == nil || result.Current == nil {
			result.Current = nil
		} else {
			*result.Current += *u.Current
		}
		for _, effect := range u.Effects {
			saves[effect.Edit] += effect.Saves
		}
		if !slices.ContainsFunc(result.Compilers, func(c Compiler) bool { return c.Language == f.source.Language }) {
			result.Compilers = append(result.Compilers, f.compiler(r.c.Host.Path(toolchain.Clang)))
		}
		if f.source.Translation.Foreign {
			result.addForeign(f)
		}
	}
	for edit, total := range saves {
		result.Effects = append(result.Effects, Effect{edit, total})
	}
	slices.SortFunc(result.Effects, bySavings)
	result.Ratio = report.Finite(stats.GeometricMean(ratios))
	return result
}

func (r *Result) addForeign(f *file) {
	compiler := f.source.Command.Compiler
	t := f.source.Translation
	i := slices.IndexFunc(r.Foreign, func(other Foreign) bool { return other.Compiler == compiler && slices.Equal(other.Added, t.Added) })
	if i < 0 {
		i = len(r.Foreign)
		r.Foreign = append(r.Foreign, Foreign{compiler, append([]string{}, t.Added...), []string{}})
	}
	for _, flag := range t.Dropped {
		if !slices.Contains(r.Foreign[i].Dropped, flag) {
			r.Foreign[i].Dropped = append(r.Foreign[i].Dropped, flag)
		}
	}
}
