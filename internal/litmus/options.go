package litmus

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// An Oracle is what judges a run.
type Oracle string

// The oracles.
const (
	// Auto checks the stages, and native outcomes against the exact set. Without a complete one, it samples.
	Auto        Oracle = "auto"
	Exact       Oracle = "exact" // runs nothing natively
	Statistical Oracle = "statistical"
)

// A Sanitizer setting says when ThreadSanitizer runs a last round.
type Sanitizer string

// The settings.
const (
	Always Sanitizer = "always"
	Triage Sanitizer = "triage" // if replay reaches its cap with an outcome unresolved
	Off    Sanitizer = "off"
)

// Modes say what a run does. A comparison includes an execution of the source.
type Modes struct{ Compare, Execution, Emit, Legacy bool }

var modeNames = []string{"compare", "execution", "emit", "legacy"}

func (m *Modes) switches() []*bool { return []*bool{&m.Compare, &m.Execution, &m.Emit, &m.Legacy} }

// ParseModes returns the modes that a user named.
func ParseModes(names []string) (m Modes, err error) {
	if len(names) == 0 {
		names = []string{""}
	}
	for _, name := range names {
		i := slices.Index(modeNames, name)
		if i < 0 {
			return m, errs.Inputf("unknown mode %q; the modes are %s", name, strings.Join(modeNames, ", "))
		}
		*m.switches()[i] = true
	}
	return m, nil
}

func (m Modes) String() string {
	var names []string
	for i, on := range m.switches() {
		if *on {
			names = append(names, modeNames[i])
		}
	}
	return strings.Join(names, ",")
}

func (m Modes) compares() bool { return m.Compare || m.Legacy }
func (m Modes) runs() bool     { return m.compares() || m.Execution }
