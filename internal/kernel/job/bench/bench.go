// Package bench is the campaign of `kernel bench`. It makes three measurements: each engine's
// throughput on a fixed test case, where the time of a mutated test case goes, and how
// coverage grows with and without SIMT feedback and mutation of launch configurations.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
)

// A Size is how much of each measurement a benchmark makes.
type Size struct {
	Each time.Duration // of every timing
	Runs int           // test cases for each seed of a coverage curve
}

// The default size, and that of --full.
var (
	Short = Size{Each: 200 * time.Millisecond, Runs: 1000}
	Full  = Size{Each: 2 * time.Second, Runs: 20000}
)

// Or returns the size with the defaults in place of what is zero.
func (s Size) Or(defaults Size) Size {
	return Size{Each: cmp.Or(s.Each, defaults.Each), Runs: cmp.Or(s.Runs, defaults.Runs)}
}

// Workloads returns the built-in kernels and their manifests.
func Workloads() (sources []frontend.Source, specs []manifest.Spec, err error) {
	for _, file := range examples.Of("kernel/workloads", ".cu", ".yaml") {
		if strings.HasSuffix(file.Path, ".cu") {
			sources = append(sources, frontend.Source{Path: file.Path, Builtin: file.Builtin})
			continue
		}
		parsed, err := manifest.Parse(file.Path, string(file.Builtin))
		if err != nil {
			return nil, nil, err
		}
		specs = append(specs, parsed...)
	}
	return sources, specs, nil
}

// A Job measures the kernels of a selection.
type Job struct {
	Selection prepare.Selection
	Size
}

// Settings returns what the results depend on.
func (j *Job) Settings() []campaign.Setting {
	size := fmt.Sprintf("--each %v --runs %d", j.Each, j.Runs)
	settings := append(j.Selection.Settings(), campaign.Setting{Name: "the size of the benchmark", Value: size})
	if gpu := j.Selection.GPU; gpu != nil {
		settings = append(settings, campaign.Setting{Name: "the GPU", Value: gpu.String()})
	}
	return settings
}

// A benchmark is a Job under way.
type benchmark struct {
	job       *Job
	campaign  *campaign.Campaign
	entries   []*prepare.Entry
	names     []string // of the entries, each unique
	result    Result
	unitsDone int
}

// Run measures what the campaign has not yet. It writes the tables and figures even if it is cut short.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (Result, error) {
	entries, err := j.Selection.Start(ctx, c)
	j.Selection.SkipUnrunnable(c)
	b := &benchmark{job: j, campaign: c, entries: entries}
	b.result = Result{
		Backend:    j.Selection.Backend,
		GPU:        j.Selection.GPU,
		Throughput: []Throughput{},
		Coverage:   []Growth{},
		Time:       []TimeSplit{},
	}
	names := files.UniqueNames{}
	for _, entry := range entries {
		b.names = append(b.names, names.Take(entry.Kernel.Name))
	}
	if err == nil {
		err = b.measure(ctx)
	}
	if err := b.result.write(c); err != nil {
		return b.result, err
	}
	return b.result, err
}

func (b *benchmark) measure(ctx context.Context) error {
	if err := b.timeEngines(ctx, fuzz.Settings{NoMutate: true}, b.result.addThroughput); err != nil {
		return err
	}
	if err := b.timeEngines(ctx, fuzz.Settings{}, b.result.addTimeSplit); err != nil {
		return err
	}
	return b.measureCoverage(ctx)
}

// timeEngines times every engine on every kernel, with those settings otherwise.
func (b *benchmark) timeEngines(
	ctx context.Context, settings fuzz.Settings, add func(kernel, engine string, t timing),
) error {
	settings.IterationLimit = module.IterationLimit(module.DefaultTimeout)
	var units []timingUnit
	for _, entry := range b.entries {
		for _, engine := range fuzz.Engines {
			settings.Engine = engine
			units = append(units, timingUnit{
				Stored:   entry.Stored,
				Settings: entry.Backend.Adapt(settings),
				Seed:     b.campaign.Seed,
				Each:     b.job.Each,
			})
		}
	}
	return campaign.Round(ctx, b.campaign, timingTask, units, func(i int, t timing) error {
		name := b.names[i/len(fuzz.Engines)]
		add(name, units[i].Engine.Name, t)
		b.advance("timing " + name)
		return nil
	})
}

// seedCount is how many runs each coverage curve is the median of.
const seedCount = 5

func (b *benchmark) measureCoverage(ctx context.Context) error {
	// Small batches keep feedback prompt, and the curves alike on both backends.
	engine, err := fuzz.ChooseEngine("ordered", 0)
	if err != nil {
		return err
	}
	var units []growthUnit
	var runs []Growth
	for k, entry := range b.entries {
		for _, variant := range variants {
			settings := fuzz.Settings{
				Engine:         engine,
				KeepShape:      !variant.MutatesConfiguration,
				IgnoreSIMT:     !variant.SIMT,
				IterationLimit: module.IterationLimit(module.DefaultTimeout),
			}
			for seed := 1; seed <= seedCount; seed++ {
				units = append(units, growthUnit{
					Stored:   entry.Stored,
					Settings: settings,
					Seed:     b.campaign.SeedFor(seed),
					Cases:    b.job.Runs,
				})
				runs = append(runs, Growth{Kernel: b.names[k], Variant: variant, Seed: seed})
			}
		}
	}
	return campaign.Round(ctx, b.campaign, growthTask, units, func(i int, points []Checkpoint) error {
		runs[i].Points = points
		b.result.Coverage = append(b.result.Coverage, runs[i])
		b.advance("coverage of " + runs[i].Kernel)
		return nil
	})
}

// advance shows that one more unit is done.
func (b *benchmark) advance(doing string) {
	unitsPerKernel := 2*len(fuzz.Engines) + seedCount*len(variants)
	b.unitsDone++
	b.campaign.Show(float64(b.unitsDone)/float64(len(b.entries)*unitsPerKernel), doing)
}
