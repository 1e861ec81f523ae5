package hunt

// Failures are deduplicated twice: by symptom before reduction, and by cause after it.
// Both go into findings' ids, so their wording must not change.

import (
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
)

var (
	// specificsOfMessage is what differs between programs: outcomes, types and numbers.
	specificsOfMessage = regexp.MustCompile(`\(.*\)|\b[if]\d+\b|#?-?\b\d+\b`)
	stackFrame         = regexp.MustCompile(`(?m)^ *#?\d+ +\S+ +0x[0-9a-f]+ +(?:\(anonymous namespace\)::)?([\w:~]+)`)
	// crashHandler matches the frames that every crash has.
	crashHandler = regexp.MustCompile(`^llvm::sys::|report_fatal|unreachable_internal`)
)

// symptomOf returns what two failures share if they fail in the same way, whatever their programs.
func symptomOf(f validate.Failure) string {
	parts := []string{string(f.Stage), f.Kind, specificsOfMessage.ReplaceAllString(f.Message, "_")}
	if f.Stage == lower.Lowered && f.ToolFailed() {
		parts = append(parts, f.Blame)
	}
	return strings.Join(append(parts, siteOf(f)), " ")
}

// siteOf returns the function in which a tool crashed, or what is wrong in invalid IR, if the details say.
func siteOf(f validate.Failure) string {
	if f.Kind == lower.InvalidIR {
		return f.Subject()
	}
	for _, frame := range stackFrame.FindAllStringSubmatch(f.Details, -1) {
		function := frame[1]
		if strings.Contains(function, "::") && !crashHandler.MatchString(function) {
			return function
		}
	}
	return ""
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
