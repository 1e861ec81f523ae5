package oracle

import (
	"encoding/binary"
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/prose"
)

// An Outcome is what main returned. A float is given by its bits.
type Outcome []int64

func (o Outcome) String() string {
	return "(" + prose.Join(o, ", ") + ")"
}

func (o Outcome) equals(other Outcome) bool { return slices.Equal(o, other) }

// A Count is how often an outcome was seen.
type Count struct {
	Outcome Outcome `json:"outcome"`
	Count   int     `json:"count"`
}

// A Histogram is counts in the order of their outcomes.
type Histogram []Count

// Total returns the number of executions.
func (h Histogram) Total() (total int) {
	for _, c := range h {
		total += c.Count
	}
	return total
}

// Of returns how often the outcome was seen.
func (h Histogram) Of(outcome Outcome) int {
	compare := func(c Count, o Outcome) int { return slices.Compare(c.Outcome, o) }
	if i, found := slices.BinarySearchFunc(h, outcome, compare); found {
		return h[i].Count
	}
	return 0
}

// A Tally counts outcomes. Its zero value is ready for use.
type Tally struct {
	counts map[string]*Count
	key    []byte
}

// Add counts an outcome, which it copies, n times.
func (t *Tally) Add(outcome Outcome, n int) { t.countOf(outcome).Count += n }

func (t *Tally) countOf(outcome Outcome) *Count {
	t.key = t.key[:0]
	for _, value := range outcome {
		t.key = binary.AppendVarint(t.key, value)
	}
	count := t.counts[string(t.key)]
	if count == nil {
		if t.counts == nil {
			t.counts = map[string]*Count{}
		}
		count = &Count{Outcome: slices.Clone(outcome)}
		t.counts[string(t.key)] = count
	}
	return count
}

// AddEach counts outcomes that stand one after another.
func (t *Tally) AddEach(values []int64, width int) {
	var common [64]*Count // by a cheap hash: the map would take a tenth as long as the executions
	for outcome := range slices.Chunk(values, width) {
		var hash int64
		for _, value := range outcome {
			hash = 5*hash + value
		}
		slot := &common[hash&int64(len(common)-1)]
		if *slot == nil || !slices.Equal((*slot).Outcome, outcome) {
			*slot = t.countOf(outcome)
		}
		(*slot).Count++
	}
}

// Merge adds all that a histogram counted.
func (t *Tally) Merge(h Histogram) {
	for _, c := range h {
		t.Add(c.Outcome, c.Count)
	}
}

// Histogram returns the counts so far.
func (t *Tally) Histogram() Histogram {
	h := Histogram{}
	for count := range maps.Values(t.counts) {
		h = append(h, *count)
	}
	slices.SortFunc(h, func(a, b Count) int { return slices.Compare(a.Outcome, b.Outcome) })
	return h
}

// A Side is one of the two programs of a comparison.
type Side string

// The sides.
const (
	Source      Side = "source"
	Transformed Side = "transformed"
)

// Sides lists both.
var Sides = []Side{Source, Transformed}

func (s Side) other() Side {
	if s == Source {
		return Transformed
	}
	return Source
}

// A Sample is the outcomes of one variant of one side under one team size.
type Sample struct {
	Side     Side      `json:"side"`
	Variant  string    `json:"variant"`
	TeamSize int       `json:"team_size"`
	Round    int       `json:"round"` // 0 is the first sweep; replay rounds follow
	Outcomes Histogram `json:"outcomes"`
}

// Samples is all that was sampled in one comparison.
type Samples []Sample

// Pool adds up the samples that qualify.
func (ss Samples) Pool(qualifies func(Sample) bool) Histogram {
	var tally Tally
	for _, s := range ss {
		if qualifies(s) {
			tally.Merge(s.Outcomes)
		}
	}
	return tally.Histogram()
}

// Of adds up a side's samples, but for the single-thread probe.
func (ss Samples) Of(side Side) Histogram {
	return ss.Pool(func(s Sample) bool { return s.Side == side && s.TeamSize > 1 })
}

// Teams returns the sizes that were sampled, but for the single-thread probe.
func (ss Samples) Teams() (teams []int) {
	for _, s := range ss {
		if s.TeamSize > 1 && !slices.Contains(teams, s.TeamSize) {
			teams = append(teams, s.TeamSize)
		}
	}
	return teams
}

// Under returns the samples of one team size.
func (ss Samples) Under(team int) Samples {
	return slices.DeleteFunc(slices.Clone(ss), func(s Sample) bool { return s.TeamSize != team })
}
