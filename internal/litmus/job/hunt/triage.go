package hunt

// Most failing programs show a defect that is known already, and reducing one is slow. Triage groups them by
// symptom, reduces one of each group at a time, and drops those that the resulting cause explains.

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
)

// A triage holds a hunt's failing cases until a finding accounts for each.
type triage struct {
	c       *campaign.Campaign
	known   []*knownCause
	defects int // the distinct ones among known

	backlog      []*suspect                  // shortest first
	unreproduced []*suspect                  // that did not fail again
	symptoms     map[string]validate.Failure // one of each that has shown
	reducing     map[string]bool             // the symptoms that have a reduction under way
}

func newTriage(c *campaign.Campaign) *triage {
	return &triage{c: c, symptoms: map[string]validate.Failure{}, reducing: map[string]bool{}}
}

// A suspect is a failing case whose cause is not known yet.
type suspect struct {
	failingCase
	symptom   string
	features  []string
	spotCheck bool // whether it is to be reduced though a known cause explains it
}

type knownCause struct {
	cause
	explained uint // suspects
}

func (t *triage) add(failing failingCase) error {
	module, err := mlir.Parse(failing.Program)
	if err != nil {
		return err
	}
	s := &suspect{failingCase: failing, symptom: symptomOf(failing.Failure), features: featuresOf(module, nil)}
	t.backlog = append(t.backlog, s)
	t.symptoms[s.symptom] = s.Failure
	return nil
}

// planReductions takes the shortest suspect of each symptom, since its cause may well explain the others.
func (t *triage) planReductions() (units []unit) {
	t.dropExplained()
	slices.SortStableFunc(t.backlog, func(a, b *suspect) int { return cmp.Compare(len(a.Program), len(b.Program)) })
	for _, s := range t.backlog {
		if !t.reducing[s.symptom] {
			t.reducing[s.symptom] = true
			units = append(units, unit{Reduce: &s.failingCase})
		}
	}
	return units
}

// dropExplained drops the failures that have all the features of a known defect. In case the
// cause differs, it still reduces the 4th, the 16th, and so on.
func (t *triage) dropExplained() {
	t.backlog = slices.DeleteFunc(t.backlog, func(s *suspect) bool {
		known := t.explanation(s)
		if known == nil || s.spotCheck {
			return false
		}
		known.explained++
		s.spotCheck = !known.isToolFailure() && isPowerOfFour(known.explained)
		return !s.spotCheck
	})
}

func isPowerOfFour(n uint) bool {
	return n > 1 && bits.OnesCount(n) == 1 && bits.TrailingZeros(n)%2 == 0
}

// explanation returns the first known cause that accounts for the suspect, or nil.
func (t *triage) explanation(s *suspect) *knownCause {
	for _, known := range t.known {
		if known.explains(s) {
			return known
		}
	}
	return nil
}

// recordReduction takes the defect that a case was reduced to, which is nil if it did not fail again.
func (t *triage) recordReduction(reduced *failingCase, d *defect) error {
	i := slices.IndexFunc(t.backlog, func(s *suspect) bool { return &s.failingCase == reduced })
	if i >= 0 { // or else another reduction has explained it meanwhile
		if d == nil {
			t.unreproduced = append(t.unreproduced, t.backlog[i])
		}
		t.backlog = slices.Delete(t.backlog, i, i+1)
	}
	delete(t.reducing, symptomOf(reduced.Failure))
	if d == nil {
		return nil
	}
	if err := t.reportIfNew(d); err != nil {
		return err
	}
	return t.withdrawExplained()
}

func (t *triage) reportIfNew(d *defect) error {
	// The stored symptom gives the finding its id. Suspects are compared with the symptom as this version words it.
	found := d.Cause
	found.Symptom = symptomOf(d.Failure)
	isNew := !slices.ContainsFunc(t.known, func(known *knownCause) bool { return known.same(found) })
	// Another form of a known cause explains other suspects.
	t.known = append(t.known, &knownCause{cause: found})
	if !isNew {
		// An earlier run of the campaign took it for new if it ended with a gap where the known one is.
		return d.withdraw(t.c)
	}
	t.defects++
	return d.report(t.c)
}
