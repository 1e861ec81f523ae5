package run

import (
	"fmt"

	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/prose"
)

// A Result sums up a campaign.
type Result struct {
	Runs     Counts            `json:"runs"`
	Programs []ProgramOutcomes `json:"programs"`
	Emitted  int               `json:"emitted"` // transformed programs

	WholePrograms []WholeProgram `json:"whole_programs,omitempty"`
}

// Tested reports whether any run came to a verdict, or emitted its program.
func (r Result) Tested() bool { return r.Runs.Total()+r.Emitted > 0 }

// ProgramOutcomes is what a source program showed over all its runs.
type ProgramOutcomes struct {
	File     string           `json:"file"`
	Outcomes oracle.Histogram `json:"outcomes"`
}

// Counts is the number of runs with each verdict.
type Counts struct {
	OK   int `json:"ok"`
	Warn int `json:"warn"`
	Fail int `json:"fail"`
}

func (c *Counts) add(verdict oracle.Status) {
	switch verdict {
	case oracle.OK:
		c.OK++
	case oracle.Warn:
		c.Warn++
	case oracle.Fail:
		c.Fail++
	}
}

// Total returns the number of runs that have a verdict.
func (c Counts) Total() int { return c.OK + c.Warn + c.Fail }

func (c Counts) String() string { return prose.Plural(c.Total(), "run") + ": " + c.verdicts() }

func (c Counts) verdicts() string {
	return fmt.Sprintf("%d ok, %d warn, %d fail", c.OK, c.Warn, c.Fail)
}
