package hunt

// Failures are deduplicated twice: by symptom before reduction, and by cause after it.
// Both go into findings' ids, so their wording must not change.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
)

// symptomOf returns what two failures share if they fail in the same way, whatever their programs.
func symptomOf(f validate.Failure) string {
	parts := []string{string(f.Stage), f.Kind, f.GeneralMessage()}
	if f.Stage == lower.Lowered && f.ToolFailed() {
		parts = append(parts, f.Blame)
	}
	return strings.Join(append(parts, f.Site()), " ")
}

// A cause tells one defect from another, as far as that can be done from outside the compiler.
type cause struct {
	Symptom string `json:"symptom"`
	Blame   string `json:"blame"`
	// Features are those of the reproducer that the blamed step worked on. There are none
	// if a tool failed, because its complaint or its stack then names the cause.
	Features []string `json:"features"`
}

func (c cause) key() []string       { return append([]string{c.Symptom, c.Blame}, c.Features...) }
func (c cause) isToolFailure() bool { return len(c.Features) == 0 }

func isSubset(few, many []string) bool {
	return !slices.ContainsFunc(few, func(feature string) bool { return !slices.Contains(many, feature) })
}

// same reports whether two reproducers show one defect. Passes share code, so two may be
// blamed for one defect; and one defect may show as a wrong value here and as a race there.
func (c cause) same(other cause) bool {
	if c.isToolFailure() || other.isToolFailure() {
		return c.Symptom == other.Symptom && c.isToolFailure() == other.isToolFailure()
	}
	within := isSubset(c.Features, other.Features)
	around := isSubset(other.Features, c.Features)
	if within && around {
		return true
	}
	return (within || around) && c.Blame == other.Blame && c.Symptom == other.Symptom
}

// explains reports whether a suspect has all that it takes to show the defect.
func (c cause) explains(s *suspect) bool {
	// What a native run shows can come from any wrong stage that the checker could not read.
	symptomFits := s.symptom == c.Symptom || s.Failure.BlameIsOpen() && !c.isToolFailure()
	ranBlamedPass := s.Failure.Stage != lower.Lowered || strings.Contains(s.Config.Passes.String(), c.Blame)
	return symptomFits && ranBlamedPass && isSubset(c.Features, s.features)
}
