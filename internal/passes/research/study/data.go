package study

import (
	"encoding/json"
	"math"
	"path/filepath"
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

// dataName is the file in a study's folder that its report is made from.
const dataName = "data.json"

// Data is all that a study measured.
type Data struct {
	Version    int             `json:"version"`
	Plan       Plan            `json:"plan"` // as it was run
	Registered Registration    `json:"registered"`
	Run        Registration    `json:"run"` // differs from Registered if the plan or the programs have changed
	Quick      bool            `json:"quick"`
	LLVM       string          `json:"llvm"`
	Irsift     string          `json:"irsift"`
	Seed       uint64          `json:"seed"`
	Passes     catalog.Set     `json:"passes"`
	Samples    predict.Dataset `json:"samples"`
	Scores     []predict.Score `json:"scores"` // with each family left out
	Programs   []ProgramData   `json:"programs"`
}

// ProgramData has what clang and each search made of one file.
type ProgramData struct {
	File     string        `json:"file"`
	GraphCPU time.Duration `json:"graph_cpu"` // that measuring its graph at stage 0 took
	Levels   []Level       `json:"levels"`    // in the order of levels
	Searches []Search      `json:"searches"`  // by method, and then by seed
}

// levels are those of clang that the searches are compared with.
var levels = []string{"O2", "O3", "Oz"}

// Indices in levels.
const (
	levelO2 = 0 // the baseline of run time and executed instructions
	levelOz = 2 // the baseline of size
)

// targets are those that code is generated for.
var targets = [...]struct{ name, triple string }{
	{name: "x86_64", triple: "x86_64-linux-gnu"},
	{name: "aarch64", triple: "aarch64-linux-gnu"},
}

// Code is the machine code of an optimised program. Zero stands for no measurement.
type Code struct {
	Text     [len(targets)]int `json:"text"` // bytes
	RunTime  time.Duration     `json:"run_time,omitempty"`
	Executed uint64            `json:"executed,omitempty"` // instructions of IR, in one run
}

// A Level is what clang makes of a program.
type Level struct {
	Instructions int           `json:"instructions"`
	Bitcode      campaign.Blob `json:"bitcode"`
	Code
}

func (p ProgramData) oz() Level { return p.Levels[levelOz] }

// A Search is one run of one method.
type Search struct {
	Method string `json:"method"`
	// Steps have the instructions at each improvement. Only the last has its pipeline.
	Steps []search.Step `json:"steps"`
	// CPU has the time up to each budget, without that of measuring a graph.
	CPU  []time.Duration `json:"cpu"`
	Used int             `json:"used"` // evaluations; fewer than the budget if the method had no more to try
	Code                 // of the best at the largest budget
}

func (s Search) best() search.Step { return s.Steps[len(s.Steps)-1] }

// meanOverSeeds returns the geometric mean of a value over a method's searches.
func (p ProgramData) meanOverSeeds(method string, value func(Search) float64) float64 {
	var values []float64
	for _, s := range p.Searches {
		if s.Method == method {
			values = append(values, value(s))
		}
	}
	return stats.GeometricMean(values)
}

// instructions returns what a method leaves after so many evaluations.
func (p ProgramData) instructions(method string, evaluations int) float64 {
	return p.meanOverSeeds(method, func(s Search) float64 {
		return float64(max(1, search.BestAfter(s.Steps, evaluations).Cost))
	})
}

// ratios returns a ratio for each program where both its sides were measured.
func (d *Data) ratios(ratio func(ProgramData) float64) (values []float64) {
	for _, p := range d.Programs {
		if value := ratio(p); value > 0 && !math.IsInf(value, 0) {
			values = append(values, value)
		}
	}
	return values
}

// againstOz returns, for each program, a method's instructions over those of -Oz.
func (d *Data) againstOz(method string, evaluations int) []float64 {
	return d.ratios(func(p ProgramData) float64 {
		return p.instructions(method, evaluations) / float64(p.oz().Instructions)
	})
}

func (d *Data) write(dir string) error {
	text, err := json.Marshal(d)
	if err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, dataName), text)
}

// readData reads the data in a study's folder.
func readData(dir string) (*Data, error) {
	d := &Data{}
	path := filepath.Join(dir, dataName)
	if err := files.ReadVersioned(path, Version, d); err != nil {
		return nil, err
	}
	if !d.valid() {
		return nil, errs.Inputf("%s is damaged: its parts do not fit together", path)
	}
	return d, nil
}

func (d *Data) valid() bool {
	for _, p := range d.Programs {
		if len(p.Levels) != len(levels) {
			return false
		}
		for _, s := range p.Searches {
			if len(s.Steps) == 0 || len(s.CPU) != len(d.Plan.Budgets) {
				return false
			}
		}
	}
	return d.Plan.check() == nil && len(d.Samples) > 0
}
