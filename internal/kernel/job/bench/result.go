package bench

import (
	"slices"
	"time"

	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
)

// A Result has the three measurements, as far as they have been made.
type Result struct {
	Backend    module.Backend `json:"device"`
	GPU        *cuda.Info     `json:"gpu,omitempty"`
	Throughput []Throughput   `json:"throughput"`
	Coverage   []Growth       `json:"coverage"`
	Time       []TimeSplit    `json:"time"`
}

// Tested reports whether the campaign could measure anything at all.
func (r Result) Tested() bool { return len(r.Throughput) > 0 }

// Throughput is how fast an engine repeats a kernel's canonical test case.
type Throughput struct {
	Kernel         string  `json:"kernel"`
	Engine         string  `json:"engine"`
	CasesPerSecond float64 `json:"cases_per_second"`
	TimesRelaunch  float64 `json:"times_relaunch"` // its speedup over the first engine
}

func (r *Result) addThroughput(kernel, engine string, t timing) {
	rate := float64(t.Cases) / t.Total.Seconds()
	row := Throughput{Kernel: kernel, Engine: engine, CasesPerSecond: rate, TimesRelaunch: 1}
	first := slices.IndexFunc(r.Throughput, func(other Throughput) bool { return other.Kernel == kernel })
	if first >= 0 {
		row.TimesRelaunch = rate / r.Throughput[first].CasesPerSecond
	}
	r.Throughput = append(r.Throughput, row)
}

// A TimeSplit is the microseconds that each part of the loop takes for a mutated test
// case. Execution and idling, in which the device runs no test case, add up to the total.
// The host does the other three, and in a resident engine they overlap execution.
type TimeSplit struct {
	Kernel     string  `json:"kernel"`
	Engine     string  `json:"engine"`
	Generation float64 `json:"generation_us"`
	Transfer   float64 `json:"transfer_us"`
	Execution  float64 `json:"execution_us"`
	Feedback   float64 `json:"feedback_us"`
	Idling     float64 `json:"idling_us"`
	Total      float64 `json:"total_us"`
}

func (r *Result) addTimeSplit(kernel, engine string, t timing) {
	perCase := func(d time.Duration) float64 { return d.Seconds() * 1e6 / float64(t.Cases) }
	r.Time = append(r.Time, TimeSplit{
		Kernel:     kernel,
		Engine:     engine,
		Generation: perCase(t.Generation),
		Transfer:   perCase(t.Transfer),
		Execution:  perCase(t.Execution),
		Feedback:   perCase(t.Feedback),
		Idling:     perCase(t.Total - t.Execution),
		Total:      perCase(t.Total),
	})
}

// A Variant is the fuzzer with or without two of its techniques.
type Variant struct {
	MutatesConfiguration bool `json:"shape_mutation"` // the launch configuration
	SIMT                 bool `json:"simt_feedback"`
}

var variants = []Variant{
	{MutatesConfiguration: true, SIMT: true},
	{MutatesConfiguration: true},
	{SIMT: true},
	{},
}

func (v Variant) String() string {
	switch {
	case v.MutatesConfiguration && v.SIMT:
		return "both"
	case v.MutatesConfiguration:
		return "configurations only"
	case v.SIMT:
		return "SIMT only"
	default:
		return "neither"
	}
}

// Growth is the coverage of one run from an empty corpus.
type Growth struct {
	Kernel string `json:"kernel"`
	Variant
	Seed   int          `json:"seed"`
	Points []Checkpoint `json:"points"`
}

// A Checkpoint counts what had been seen after so many test cases, whether or not it steered the search.
type Checkpoint struct {
	Cases    int `json:"cases"`
	Features int `json:"features"`
	Edges    int `json:"edges"`
}
