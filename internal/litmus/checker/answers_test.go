package checker_test

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend/herd"
	"github.com/irsift/irsift/internal/litmus/frontend/herd/herdtest"
	"github.com/irsift/irsift/internal/must"
)

func check(tb testing.TB, source string, model *checker.Model) checker.Result {
	tb.Helper()
	test, err := herd.Parse("test.litmus", []byte(source))
	must.OK(tb, err)
	return must.Get(checker.Check(tb.Context(), test.Start(), checker.Options{Model: model}))(tb)
}

func TestOutcomesAreHerds(t *testing.T) {
	for _, name := range checker.ModelNames() {
		model, _ := checker.FindModel(name)
		compared := 0
		for _, answer := range herdtest.Answers(t) {
			got := check(t, answer.Source, model)
			want, known := answer.Outcomes[name]
			matches := !known || slices.EqualFunc(got.Outcomes, want, slices.Equal)
			if got.Incomplete != "" || got.Racy() != answer.Racy || !matches {
				t.Errorf("under %s:\n%s\ngot  %+v\nwant %v, racy: %v", name, answer.Source, got, want, answer.Racy)
			}
			if known {
				compared++
			}
		}
		t.Logf("%s: %d sets", name, compared)
		if compared < 100 {
			t.Errorf("only %d sets were compared under %s", compared, name)
		}
	}
}

// BenchmarkAnswers parses and checks all the tests once.
func BenchmarkAnswers(b *testing.B) {
	answers := herdtest.Answers(b)
	for b.Loop() {
		for _, answer := range answers {
			check(b, answer.Source, checker.RC11)
		}
	}
	b.ReportMetric(float64(len(answers)), "tests")
}

func TestInterruptedCheckIsAnErrorAndNoResult(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	test := must.Get(herd.Parse("test.litmus", []byte(herdtest.Answers(t)[0].Source)))(t)
	got, err := checker.Check(ctx, test.Start(), checker.Options{Model: checker.RC11})
	if !errors.Is(err, context.Canceled) || len(got.Outcomes) > 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
