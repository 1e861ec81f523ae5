package synth

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/must"
)

func TestEveryClauseIsGenerated(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for seed := range uint64(1000) {
		for s := range all(Generate(Languages[seed%2], seed, nil).Body) {
			seen[string(s.Kind)] = true
			for _, c := range s.Clauses {
				seen[c.Name] = true
			}
		}
	}
	for leaf, clauses := range clausesOfLeaf {
		for _, name := range clauses {
			if !seen[name] {
				t.Errorf("no program has %s, of %s", name, leaf)
			}
		}
	}
	for _, kind := range slices.Concat(directives, standingAlone) {
		if !seen[string(kind)] {
			t.Errorf("no program has %s", kind)
		}
	}
}

func TestModelsSurviveStorageAndKeepOffWhatIsAvoided(t *testing.T) {
	t.Parallel()
	avoided := []Features{{"task"}, {"firstprivate on parallel: array", "parallel"}}
	for seed := range uint64(200) {
		m := Generate(Languages[seed%2], seed, avoided)
		var stored Model
		must.OK(t, json.Unmarshal(must.Get(json.Marshal(m))(t), &stored))
		text := m.Program(must.Get(m.Evaluate())(t)).Text
		if stored.Program(must.Get(stored.Evaluate())(t)).Text != text || m.Features().HasAny(avoided) {
			t.Errorf("seed %d changes when it is stored, or has what is avoided:\n%s", seed, text)
		}
	}
}

// GCC shares nothing with the model. It lacks some of OpenMP, and has a few defects of its own.
func TestGCCPrintsWhatTheModelSays(t *testing.T) {
	t.Parallel()
	const programs = 30
	for _, language := range Languages {
		compiled, agreed := 0, 0
		for seed := range uint64(programs) {
			m := Generate(language, seed, nil)
			output := must.Get(m.Evaluate())(t)
			must.OK(t, driver.With(nil, m.Program(output), func(build *driver.Build) error {
				executable, name, err := build.LinkWithGCC(t.Context())
				if name == "" {
					return err
				}
				compiled++
				ending, err := executable.Run(t.Context(), driver.Run{Team: 2, Limit: 10 * time.Second})
				if ending.IsAmong(output) {
					agreed++
				} else {
					t.Logf("it %v:\n%s", ending, build.Text)
				}
				return err
			}))
		}
		t.Logf("%s: GCC compiles %d of %d, and agrees on %d", language, compiled, programs, agreed)
		if compiled < programs*2/3 || agreed < compiled*9/10 {
			t.Fail()
		}
	}
}

func TestShrinkingKeepsOnlyWhatFails(t *testing.T) {
	t.Parallel()
	defect := Features{"reduction on do: array"}
	firstFailing := func(models []*Model) (int, error) {
		for _, m := range models {
			must.Get(m.Evaluate())(t)
		}
		return slices.IndexFunc(models, func(m *Model) bool { return m.Features().Has(defect) }), nil
	}
	summaries := map[string]bool{}
	for seed, found := uint64(0), 0; found < 8; seed++ {
		m := Generate(Languages[seed%2], seed, nil)
		if !m.Features().Has(defect) {
			continue
		}
		found++
		small := must.Get(m.Shrink(true, firstFailing))(t)
		if program := small.Program(""); program.Lines() > 14 {
			t.Errorf("seed %d is reduced only to\n%s", seed, program.Text)
		}
		summaries[small.Features().Summary()] = true
	}
	if len(summaries) > 2 {
		t.Errorf("one defect has the forms %v", summaries)
	}
}
