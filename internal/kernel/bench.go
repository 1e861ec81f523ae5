package kernel

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
)

// A BenchSize is how much of each measurement a benchmark makes.
type BenchSize struct {
	Each time.Duration // of every timing
	Runs int           // cases for each seed of a coverage curve
}

// The sizes.
var (
	ShortBench = BenchSize{200 * time.Millisecond, 1000}
	FullBench  = BenchSize{2 * time.Second, 20000}
)

// A BenchJob measures each engine's throughput, coverage growth, and where a case's time goes.
type BenchJob struct {
	Selection
	BenchSize
}

// A BenchResult has the three tables, as far as they have been measured.
type BenchResult struct {
	Device     Device       `json:"device"`
	GPU        *cuda.Info   `json:"gpu,omitempty"`
	Throughput []Throughput `json:"throughput"`
	Coverage   []Growth     `json:"coverage"`
	Time       []TimeSplit  `json:"time"`
}

// Throughput is how fast an engine repeats a kernel's canonical case.
type Throughput struct {
	Kernel         string  `json:"kernel"`
	Engine         string  `json:"engine"`
	CasesPerSecond float64 `json:"cases_per_second"`
	TimesRelaunch  float64 `json:"times_relaunch"`
}

// A TimeSplit is the microseconds that each part of the loop takes for a mutated
// case. Execution and idling, in which the device runs no case, add up to the total.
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

// A Variant is the fuzzer with or without two of its ingredients.
type Variant struct {
	Shapes bool `json:"shape_mutation"`
	SIMT   bool `json:"simt_feedback"`
}

var variants = []Variant{{true, true}, {true, false}, {false, true}, {false, false}}

func (v Variant) String() string {
	return map[Variant]string{{true, true}: "both", {true, false}: "shapes only", {false, true}: "SIMT only", {false, false}: "neither"}[v]
}

const seeds = 5

// Growth is the coverage of one run from an empty corpus.
type Growth struct {
	Kernel string `json:"kernel"`
	Variant
	Seed   int          `json:"seed"`
	Points []Checkpoint `json:"points"`
}

// A Checkpoint counts what had been seen after so many cases, whether or not it steered the search.
type Checkpoint struct {
	Cases    int `json:"cases"`
	Features int `json:"features"`
	Edges    int `json:"edges"`
}

// Settings returns what the results depend on.
func (j *BenchJob) Settings() []campaign.Setting {
	settings := append(j.settings(), campaign.Setting{Name: "the size of the benchmark", Value: fmt.Sprintf("--each %v --runs %d", j.Each, j.Runs)})
	if j.GPU != nil {
		settings = append(settings, campaign.Setting{Name: "the GPU", Value: j.GPU.String()})
	}
	return settings
}

// A benchmark is a BenchJob under way.
type benchmark struct {
	*BenchJob
	BenchResult
	c      *campaign.Campaign
	names  []string
	setups []placement
	done   int // units
}

// Run measures what the campaign has not yet, and writes the tables and figures.
func (j *BenchJob) Run(ctx context.Context, c *campaign.Campaign) (BenchResult, error) {
	placed, cut := j.place(ctx, c)
	b := &benchmark{BenchJob: j, c: c, BenchResult: BenchResult{j.Device, j.GPU, []Throughput{}, []Growth{}, []TimeSplit{}}}
	names := files.UniqueNames{}
	for _, s := range placed {
		b.names = append(b.names, names.Take(s.Kernel.Name))
		b.setups = append(b.setups, s.placement)
	}
	if cut == nil {
		cut = b.time(ctx, true, b.addThroughput)
	}
	if cut == nil {
		cut = b.time(ctx, false, b.addSplit)
	}
	if cut == nil {
		cut = b.grow(ctx)
	}
	if err := b.write(c); err != nil {
		return b.BenchResult, err
	}
	return b.BenchResult, cut
}

func (b *benchmark) advance(doing string) {
	b.done++
	b.c.Show(float64(b.done)/float64(len(b.names)*(2*len(fuzz.Engines)+seeds*len(variants))), doing)
}

// time times every engine on every kernel, on the canonical case or on mutated ones.
func (b *benchmark) time(ctx context.Context, fixed bool, add func(kernel, engine string, t timing)) error {
	var units []timingUnit
	for _, stored := range b.setups {
		for _, engine := range fuzz.Engines {
			settings := b.fitted(fuzz.Settings{Engine: engine, NoMutate: fixed, IterationLimit: IterationLimit(DefaultTimeout)})
			units = append(units, timingUnit{stored, settings, b.c.Seed, b.Each})
		}
	}
	return campaign.Round(ctx, b.c, timingTask, units, func(i int, t timing) error {
		kernel := b.names[i/len(fuzz.Engines)]
		add(kernel, units[i].Engine.Name, t)
		b.advance("timing " + kernel)
		return nil
	})
}

func (b *benchmark) addThroughput(kernel, engine string, t timing) {
	row := Throughput{Kernel: kernel, Engine: engine, CasesPerSecond: float64(t.Cases) / t.Total.Seconds(), TimesRelaunch: 1}
	if first := slices.IndexFunc(b.Throughput, func(other Throughput) bool { return other.Kernel == kernel }); first >= 0 {
		row.TimesRelaunch = row.CasesPerSecond / b.Throughput[first].CasesPerSecond
	}
	b.Throughput = append(b.Throughput, row)
}

func (b *benchmark) addSplit(kernel, engine string, t timing) {
	each := func(d time.Duration) float64 { return d.Seconds() * 1e6 / float64(t.Cases) }
	b.Time = append(b.Time, TimeSplit{
		kernel, engine, each(t.Generation), each(t.Transfer), each(t.Execution), each(t.Feedback), each(t.Total - t.Execution), each(t.Total),
	})
}

func (b *benchmark) grow(ctx context.Context) error {
	// Small batches keep feedback prompt, and curves alike on both devices.
	engine, err := fuzz.ChooseEngine("ordered", 0)
	if err != nil {
		return err
	}
	var units []growthUnit
	var runs []Growth
	for k, stored := range b.setups {
		for _, v := range variants {
			for seed := 1; seed <= seeds; seed++ {
				settings := fuzz.Settings{Engine: engine, KeepShape: !v.Shapes, IgnoreSIMT: !v.SIMT, IterationLimit: IterationLimit(DefaultTimeout)}
				units = append(units, growthUnit{stored, settings, b.c.SeedFor(seed), b.Runs})
				runs = append(runs, Growth{Kernel: b.names[k], Variant: v, Seed: seed})
			}
		}
	}
	return campaign.Round(ctx, b.c, growthTask, units, func(i int, points []Checkpoint) error {
		runs[i].Points = points
		b.Coverage = append(b.Coverage, runs[i])
		b.advance("coverage of " + runs[i].Kernel)
		return nil
	})
}
