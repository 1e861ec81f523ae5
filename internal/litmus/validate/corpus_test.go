package validate_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var (
	statedClaim   = regexp.MustCompile(`(?m)^// Forbidden: (all but |none\. Weak, and allowed: |)(.*)$`)
	statedOutcome = regexp.MustCompile(`\([^)]*\)`)
)

func TestCorpusStatesWhatIsForbidden(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	corpus := examples.Of("litmus", frontend.Extensions...)
	if len(corpus) < 35 {
		t.Errorf("there are %d programs", len(corpus))
	}
	inOrder, err := checker.FindModel("sc")
	must.OK(t, err)
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		for _, input := range corpus {
			program, err := frontend.Load(t.Context(), session, input)
			must.OK(t, err)
			under := func(model *checker.Model) (outcomes []string) {
				source := validate.Source{Generic: program.Generic, Major: session.Major()}
				set, err := source.Outcomes(t.Context(), model)
				must.OK(t, err)
				if set.Reason() != "" {
					t.Errorf("%s: %s", input.Path, set.Reason())
				}
				for _, outcome := range set.Outcomes {
					outcomes = append(outcomes, oracle.Outcome(outcome).String())
				}
				return outcomes
			}
			claim := statedClaim.FindStringSubmatch(string(program.Text))
			if claim == nil {
				t.Fatalf("%s does not say what is forbidden", input.Path)
			}
			stated := statedOutcome.FindAllString(claim[2], -1)
			allowed := under(checker.RC11)
			anyAmong := func(outcomes []string) bool {
				return slices.ContainsFunc(stated, func(o string) bool { return slices.Contains(outcomes, o) })
			}
			holds := len(stated) > 0 && !anyAmong(allowed)
			if claim[1] == "all but " {
				holds = slices.Equal(stated, allowed)
			} else if claim[1] != "" {
				holds = anyAmong(under(checker.RC11WithLoadBuffering)) && !anyAmong(under(inOrder))
			}
			if !holds {
				t.Errorf("%s allows %v, and says %q", input.Path, allowed, claim[0])
			}
		}
	})
}
