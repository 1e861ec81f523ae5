package campaign

import (
	"fmt"
	"slices"
)

// A Skip is something that was not tested.
type Skip struct {
	What   string `json:"what"`
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// Times returns the count as the end of a sentence, if it is more than one.
func (s Skip) Times() string {
	if s.Count <= 1 {
		return ""
	}
	return fmt.Sprintf(" (%d times)", s.Count)
}

// EndedFirst is the reason for skipping what the time, or a signal, left undone.
const EndedFirst = "the campaign ended first"

// Skip counts something that the campaign could not test.
func (c *Campaign) Skip(what, reason string) { c.SkipMany(what, reason, 1) }

// SkipMany is Skip for several things alike.
func (c *Campaign) SkipMany(what, reason string, count int) {
	i := slices.IndexFunc(c.skips, func(s Skip) bool { return s.What == what && s.Reason == reason })
	if i < 0 {
		i = len(c.skips)
		c.skips = append(c.skips, Skip{What: what, Reason: reason})
	}
	c.skips[i].Count += count
}

// A Summary is the part of the JSON output that all campaigns share.
type Summary struct {
	Campaign string    `json:"campaign"`
	Seed     uint64    `json:"seed"`
	State    State     `json:"state"`
	Findings []Finding `json:"findings"`
	Warnings []Finding `json:"warnings"`
	Skipped  []Skip    `json:"skipped"`
}

// Summary leaves out the progress, and the details of findings.
func (s Snapshot) Summary() Summary {
	brief := func(records []Record) []Finding {
		findings := make([]Finding, len(records))
		for i, r := range records {
			findings[i] = r.Finding
		}
		return findings
	}
	return Summary{
		Campaign: s.Campaign,
		Seed:     s.Seed,
		State:    s.State,
		Findings: brief(s.Findings),
		Warnings: brief(s.Warnings),
		Skipped:  s.Skipped,
	}
}
