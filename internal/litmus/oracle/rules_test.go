package oracle

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/litmus/transform"
)

// sample has counts[i] executions with the outcome (i).
func sample(side Side, team, round int, counts ...int) Sample {
	var tally Tally
	for value, count := range counts {
		if count > 0 {
			tally.Add(Outcome{int64(value)}, count)
		}
	}
	return Sample{Side: side, TeamSize: team, Round: round, Outcomes: tally.Histogram()}
}

// round has 5000 executions of each side, of which that many gave (1) and not (0).
func round(number, source, transformed int) Samples {
	return Samples{
		sample(Source, 2, number, 5000-source, source),
		sample(Transformed, 2, number, 5000-transformed, transformed),
	}
}

func TestVerdicts(t *testing.T) {
	auto := func(r transform.Relation) Rules { return Rules{Relation: r, Threshold: 5} }
	equality := auto(transform.Equality)
	subset := auto(transform.Subset)
	superset := auto(transform.Superset)
	statistical := Rules{Relation: transform.Equality, Threshold: 5, Statistical: true}
	gained := slices.Concat(round(0, 0, 1000), round(1, 0, 1000))
	lost := slices.Concat(round(0, 1000, 0), round(1, 1000, 0))
	seenUnderAnotherTeam := slices.Concat(gained, Samples{sample(Source, 4, 0, 0, 1)})
	lopsided := Samples{sample(Source, 2, 0, 3), sample(Transformed, 2, 0, 4000, 1000)}
	perTeam := Rules{Relation: transform.Equality, PerTeam: true}
	hidingStatistical := Rules{Relation: transform.Equality, Hides: true, Statistical: true}
	for _, c := range []struct {
		name    string
		rules   Rules
		samples Samples
		verdict Status
		replay  int
	}{
		{"the same outcomes", equality, round(0, 1000, 1010), OK, 0},
		{"equality gains an outcome", equality, gained, Fail, 2},
		{"equality loses one", equality, lost, Fail, 2},
		{"a subset gains one", subset, gained, Fail, 2},
		{"a subset loses one", subset, lost, OK, 0},
		{"a superset gains one", superset, gained, OK, 0},
		{"a superset loses one", superset, lost, Fail, 2},
		{"too few executions to tell", equality, round(0, 0, 10), OK, 2},
		{"rare but beyond chance", equality, slices.Concat(round(0, 0, 50), round(1, 0, 50)), Warn, 2},
		{"common but not yet replayed", equality, round(0, 0, 1000), Warn, 2},
		{"common but gone in replay", equality, slices.Concat(round(0, 0, 2000), round(1, 0, 0)), Warn, 2},
		{"one witness in replay", equality, slices.Concat(gained, round(2, 1, 1000)), OK, 0},
		{"one witness under another team", equality, seenUnderAnotherTeam, OK, 0},
		{"the other side hardly ran", statistical, lopsided, OK, 2},
		{"statistical needs no replay", statistical, round(0, 0, 1000), Fail, 0},
		{"a witness under another team clears nothing in legacy", perTeam, seenUnderAnotherTeam, Fail, 4},
		{"the checker has a witness", Rules{Relation: transform.Equality, Witnessed: []Outcome{{1}}}, gained, OK, 0},
		{"a transform hides one", Rules{Relation: transform.Equality, Hides: true}, lost, OK, 0},
		{"a transform hides one, under statistical", hidingStatistical, lost, Warn, 2},
		{"a transform that hides gains one", Rules{Relation: transform.Equality, Hides: true}, gained, Fail, 2},
		{"one core gains one", Rules{Relation: transform.Equality, OneCore: true}, gained, Warn, 2},
		{"one core loses one", Rules{Relation: transform.Equality, OneCore: true, Statistical: true}, lost, Warn, 2},
		{"a shift in rate", equality, round(0, 100, 2000), OK, 0},
		{"a shift in rate, under statistical", statistical, round(0, 100, 2000), Warn, 0},
	} {
		issues := c.rules.Issues(c.samples)
		verdict := Verdict(issues)
		replay := c.rules.Replay(c.samples)
		if verdict != c.verdict || replay != c.replay {
			t.Errorf("%s: got %s and replay %d, want %s and %d: %v",
				c.name, verdict, replay, c.verdict, c.replay, issues)
		}
	}
}

func TestReplayPicksTheTeamThatShowsMost(t *testing.T) {
	samples := slices.Concat(round(0, 0, 5), Samples{sample(Source, 4, 0, 100), sample(Transformed, 4, 0, 98, 2)})
	if team := (Rules{Relation: transform.Equality}).Replay(samples); team != 4 {
		t.Errorf("got %d", team)
	}
}

func TestProbe(t *testing.T) {
	for want, samples := range map[Status]Samples{
		OK:   {sample(Source, 1, 0, 20), sample(Transformed, 1, 0, 20), sample(Transformed, 2, 0, 0, 20)},
		Fail: {sample(Source, 1, 0, 20), sample(Transformed, 1, 0, 19, 1)},
		Warn: {sample(Source, 1, 0, 10, 10), sample(Transformed, 1, 0, 0, 0, 20)},
	} {
		if issues := Probe(samples); Verdict(issues) != want {
			t.Errorf("got %v, want %s", issues, want)
		}
	}
}

func TestEqualDistributionsRaiseNoAlarm(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 1000 {
		var samples Samples
		for _, side := range Sides {
			counts := make([]int, 64)
			for range 2000 {
				counts[int(random.ExpFloat64())]++ // each outcome is rarer than the last
			}
			samples = append(samples, sample(side, 2, 0, counts...))
		}
		if issues := (Rules{Relation: transform.Equality, Statistical: true}).Issues(samples); len(issues) > 0 {
			t.Errorf("trial %d: %v", trial, issues)
		}
	}
}

func TestTallyCopiesAndOrdersOutcomes(t *testing.T) {
	var tally Tally
	buffer := Outcome{1, 0}
	tally.Add(buffer, 2)
	buffer[0] = -1
	tally.Add(buffer, 1)
	tally.Merge(Histogram{{Outcome: Outcome{1, 0}, Count: 3}})
	h := tally.Histogram()
	if h[0].Outcome.String() != "(-1, 0)" || h.Of(Outcome{1, 0}) != 5 || h.Of(Outcome{0, 1}) != 0 || h.Total() != 6 {
		t.Errorf("got %v", h)
	}
}

func TestAddEachTellsOutcomesOfOneHashApart(t *testing.T) {
	var tally Tally
	tally.AddEach([]int64{1, 0, 0, 5, 1, 0, 0, 69, -1, -64}, 2)
	h := tally.Histogram()
	if len(h) != 4 || h.Of(Outcome{1, 0}) != 2 || h.Of(Outcome{0, 5}) != 1 || h.Total() != 5 {
		t.Errorf("got %v", h)
	}
}
