package run

// The flags of `litmus run`, and which of them go together.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/native"
)

// Options are the flags as the user gave them.
type Options struct {
	Iterations int  // runs per file; zero means one, or as many as the time limit allows
	Multi      bool // each run takes a random file, and Iterations counts them all
	Modes      []string

	Transforms []string // by default all
	Model      string   // whose transforms are allowed too
	Apply      int      // most applications in one run

	Pipeline            string // by default the built-in one
	TransformedPipeline string // by default Pipeline

	Oracle OracleKind
	Sampling
	Threshold float64 // the percentage from which an outcome is not rare

	CompilerFlags []string // for whole programs
	Budget        int      // the checker's steps for a whole program

	// Given reports whether the user set a flag, which a finding's command must then repeat.
	Given func(flag string) bool
}

// Sampling says how much to run natively.
type Sampling struct {
	TeamSizes []int     `json:"team_sizes"`
	Reps      int       `json:"reps"`     // executions per program and team size
	Reruns    int       `json:"reruns"`   // executions per program in a replay round
	MaxRuns   int       `json:"max_runs"` // executions of the source after which replay stops
	Sanitizer Sanitizer `json:"tsan"`
}

// An OracleKind says what decides a run's verdict.
type OracleKind string

// The oracles.
const (
	// Auto checks the stages, and native outcomes against the exact set. Without a complete one, it samples.
	Auto        OracleKind = "auto"
	Exact       OracleKind = "exact" // runs nothing natively
	Statistical OracleKind = "statistical"
)

// A Sanitizer setting says when ThreadSanitizer runs a last round.
type Sanitizer string

// The settings.
const (
	Always Sanitizer = "always"
	Triage Sanitizer = "triage" // if replay reaches its cap with an outcome unresolved
	Off    Sanitizer = "off"
)

// check rejects values that are out of range, or that contradict one another.
func (o Options) check(m modes) error {
	needsNativeRuns := m.has(executionMode) || m.has(legacyMode) || o.Sanitizer == Always
	isBadTeam := func(size int) bool { return size < 2 || size > native.MaxTeam }
	isPercentage := o.Threshold >= 0 && o.Threshold <= 100 // which NaN is not
	switch {
	case !slices.Contains([]Sanitizer{Always, Triage, Off}, o.Sanitizer):
		return errs.Inputf("--tsan must be always, triage or off, not %q", o.Sanitizer)
	case m.has(emitMode) && len(o.Transforms) == 0:
		return errs.Inputf("--mode emit needs --transform; 'irsift litmus transforms' lists the names")
	case o.Oracle == Exact && needsNativeRuns:
		return errs.Inputf("--oracle exact runs nothing natively, " +
			"so it goes with neither --mode execution, --mode legacy nor --tsan always")
	case len(o.TeamSizes) == 0 || slices.ContainsFunc(o.TeamSizes, isBadTeam):
		return errs.Inputf("--team-sizes must be from 2 to %d; a team of 1 is always probed", native.MaxTeam)
	case !isPercentage:
		return errs.Inputf("--threshold must be a percentage from 0 to 100")
	case !slices.Contains([]OracleKind{Auto, Exact, Statistical}, o.Oracle):
		return errs.Inputf("--oracle must be auto, exact or statistical, not %q", o.Oracle)
	}
	return nil
}

// What a run can do.
const (
	compareMode   = "compare"   // compares the source with the transformed program, and so executes it too
	executionMode = "execution" // runs the source alone
	emitMode      = "emit"      // writes the transformed program
	legacyMode    = "legacy"    // compares under each team size by itself
)

// modes say what a run does, in the order of allModes.
type modes []string

var allModes = modes{compareMode, executionMode, emitMode, legacyMode}

func parseModes(names []string) (modes, error) {
	if len(names) == 0 {
		names = []string{""} // which is what the user gave
	}
	for _, name := range names {
		if !allModes.has(name) {
			return nil, errs.Inputf("unknown mode %q; the modes are %s", name, strings.Join(allModes, ", "))
		}
	}
	isUnwanted := func(mode string) bool { return !slices.Contains(names, mode) }
	return slices.DeleteFunc(slices.Clone(allModes), isUnwanted), nil
}

func (m modes) has(mode string) bool { return slices.Contains(m, mode) }
func (m modes) compares() bool       { return m.has(compareMode) || m.has(legacyMode) }
func (m modes) builds() bool         { return m.compares() || m.has(executionMode) }
func (m modes) String() string       { return strings.Join(m, ",") }
