package hunt

import (
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/lower"
)

var (
	particulars = regexp.MustCompile(`\(.*\)|\b[if]\d+\b|#?-?\b\d+\b`)
	lastWords   = regexp.MustCompile(`report_fatal|unreachable_internal`)
	stackFrame  = regexp.MustCompile(`(?m)^ *#?\d+ +\S+ +0x[0-9a-f]+ +(?:\(anonymous namespace\)::)?([\w:~]+)`)
)

// symptom is what two failures share if they fail in the same way, whatever their programs.
func (f Failure) symptom() string {
	parts := []string{f.Stage, f.Kind, particulars.ReplaceAllString(f.Message, "_")}
	if f.Stage == lower.Lowered && f.brokeDown() {
		parts = append(parts, f.Blame)
	}
	return strings.Join(append(parts, f.site()), " ")
}

// mayHide reports whether the failure could be the effect of another one. What a native run
// shows can come from any wrong stage, where the checker could not read that.
func (f Failure) mayHide(brokeDown bool) bool {
	return f.Stage == executed && strings.HasSuffix(f.Blame, orLater) && !brokeDown
}

// brokeDown reports whether a tool crashed, hung or made invalid IR, as against a wrong program.
func (f Failure) brokeDown() bool {
	return f.Stage != executed && !f.Judged
}

// site returns the function in which a tool crashed, or what the complaint of invalid IR is about, if the details say.
func (f Failure) site() string {
	if f.Kind == lower.InvalidIR {
		return f.Subject()
	}
	for _, frame := range stackFrame.FindAllStringSubmatch(f.Details, -1) {
		if name := frame[1]; strings.Contains(name, "::") && !strings.HasPrefix(name, "llvm::sys::") && !lastWords.MatchString(name) {
			return name
		}
	}
	return ""
}

// A cause tells one defect from another, as far as that can be done from outside the compiler.
type cause struct {
	Symptom string `json:"symptom"`
	Blame   string `json:"blame"`
	// Features are those of the reproducer that the blamed step worked on. There are none
	// if a tool broke down, because its complaint or its stack then names the cause.
	Features []string `json:"features"`
}

func (c cause) key() []string { return append([]string{c.Symptom, c.Blame}, c.Features...) }

func subset(few, many []string) bool {
	return !slices.ContainsFunc(few, func(feature string) bool { return !slices.Contains(many, feature) })
}

// same reports whether two reproducers show one defect. Passes share code, so two may be
// blamed for one defect; and one defect may show as a wrong value here and as a race there.
func (c cause) same(other cause) bool {
	if len(c.Features) == 0 || len(other.Features) == 0 {
		return c.Symptom == other.Symptom && len(c.Features) == len(other.Features)
	}
	within := subset(c.Features, other.Features)
	around := subset(other.Features, c.Features)
	return within && around || (within || around) && c.Blame == other.Blame && c.Symptom == other.Symptom
}

// explains reports whether a suspect has all that it takes to show the defect.
func (c cause) explains(s *suspect) bool {
	return (s.symptom == c.Symptom || s.Failure.mayHide(len(c.Features) == 0)) && subset(c.Features, s.features) &&
		(s.Failure.Stage != lower.Lowered || strings.Contains(s.Route.Passes.String(), c.Blame))
}
