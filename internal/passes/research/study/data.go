package study

import (
	"math"
	"path/filepath"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/passes/research/search"
	"github.com/irsift/irsift/internal/stats"
)

// Version is that of the format of Data.
const Version = 1

// DataName is the file in a study's folder that its report is made from.
const DataName = "data.json"

// Data is all that a study measured.
type Data struct {
	Version    int             `json:"version"`
	Plan       Plan            `json:"plan"` // as it was run
	Registered Registration    `json:"registered"`
	Run        Registration    `json:"run"`
	Quick      bool            `json:"quick"`
	LLVM       string          `json:"llvm"`
	Irsift     string          `json:"irsift"`
	Seed       uint64          `json:"seed"`
	Passes     catalog.Set     `json:"passes"`
	Samples    predict.Dataset `json:"samples"`
	Scores     []predict.Score `json:"scores"` // with each family left out
	Programs   []Program       `json:"programs"`
}

// A Registration identifies a plan and the programs that it led to, at some time.
type Registration struct {
	Plan   string    `json:"plan"`
	Corpus string    `json:"corpus"`
	Time   time.Time `json:"time"`
}

// exploratory returns why the results do not test the registered plan, or "".
func (d *Data) exploratory() string {
	switch {
	case d.Run.Plan != d.Registered.Plan:
		return "the plan has changed since it was registered"
	case d.Run.Corpus != d.Registered.Corpus:
		return "the programs have changed since the plan was registered"
	case d.Quick:
		return "--quick cut the plan down"
	}
	return ""
}

// A Program has what clang and each search made of one file.
type Program struct {
	File     string        `json:"file"`
	GraphCPU time.Duration `json:"graph_cpu"` // that measuring its graph at stage 0 took
	Levels   []Level       `json:"levels"`    // in the order of levels
	Searches []Search      `json:"searches"`  // by method, and then by seed
}

// levels are those of clang that the searches are compared with, and the last is the unit of size.
var levels = []string{"O2", "O3", "Oz"}

// machines are those that code is generated for.
var machines = [...]struct{ name, triple string }{{"x86_64", "x86_64-linux-gnu"}, {"aarch64", "aarch64-linux-gnu"}}

// Code is the machine code of an optimised program. Zero stands for no measurement.
type Code struct {
	Text    [len(machines)]int `json:"text"` // bytes
	RunTime time.Duration      `json:"run_time,omitempty"`
}

// A Level is what clang makes of a program.
type Level struct {
	Instructions int           `json:"instructions"`
	Bitcode      campaign.Blob `json:"bitcode"`
	Code
}

func (p Program) oz() Level { return p.Levels[len(levels)-1] }

// A Search is one run of one method.
type Search struct {
	Method string `json:"method"`
	// Steps have the instructions at each improvement. Only the last has its pipeline.
	Steps []search.Step `json:"steps"`
	// CPU has the time up to each budget, without that of measuring a graph.
	CPU  []time.Duration `json:"cpu"`
	Used int             `json:"used"` // evaluations; fewer than the budget if the method ran out of ideas
	Code                 // of the best at the largest budget
}

func (s Search) best() search.Step { return s.Steps[len(s.Steps)-1] }

// over returns the geometric mean of a value over a method's seeds.
func (p Program) over(method string, value func(Search) float64) float64 {
	var values []float64
	for _, s := range p.Searches {
		if s.Method == method {
			values = append(values, value(s))
		}
	}
	return stats.GeometricMean(values)
}

// instructions returns what a method leaves after so many evaluations.
func (p Program) instructions(method string, evaluations int) float64 {
	return p.over(method, func(s Search) float64 { return float64(max(1, search.BestAfter(s.Steps, evaluations).Cost)) })
}

// ratios returns a ratio for each program where both its sides were measured.
func (d *Data) ratios(ratio func(Program) float64) (values []float64) {
	for _, p := range d.Programs {
		if value := ratio(p); value > 0 && !math.IsInf(value, 0) {
			values = append(values, value)
		}
	}
	return values
}

// againstOz returns, for each program, a method's instructions over those of -Oz.
func (d *Data) againstOz(method string, evaluations int) []float64 {
	return d.ratios(func(p Program) float64 { return p.instructions(method, evaluations) / float64(p.oz().Instructions) })
}

// ReadData reads the data in a study's folder.
func ReadData(dir string) (*Data, error) {
	d := &Data{}
	path := filepath.Join(dir, DataName)
	if err := files.ReadVersioned(path, Version, d); err != nil {
		return nil, err
	}
	misshapen := func(p Program) bool {
		return len(p.Levels) != len(levels) || slices.ContainsFunc(p.Searches, func(s Search) bool { return len(s.Steps) == 0 || len(s.CPU) != len(d.Plan.Budgets) })
	}
	if d.Plan.check() != nil || len(d.Samples) == 0 || slices.ContainsFunc(d.Programs, misshapen) {
		return nil, errs.Inputf("%s is damaged: its parts do not fit together", path)
	}
	return d, nil
}
