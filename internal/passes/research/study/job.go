package study

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"path/filepath"
	"runtime/debug"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/search"
)

// A Job runs a plan.
type Job struct {
	research.Survey
	Plan  Plan
	Quick bool
}

// Settings are none: a study may go on under a changed plan, and then says so.
// Units are stored under all that they depend on, so none is reused wrongly.
func (*Job) Settings() []campaign.Setting { return nil }

// Run registers the plan, measures, and reports. A study that is cut short reports
// nothing, since the programs that it reached are no fair sample.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (result Result, err error) {
	d, err := j.register(c)
	if err != nil {
		return result, err
	}
	if j.Quick {
		d.Plan = d.Plan.quick()
		slices.SortStableFunc(j.Programs.Usable, func(a, b campaign.Loaded[input.Program]) int {
			return cmp.Compare(a.Value.Counts[measure.Instructions], b.Value.Counts[measure.Instructions])
		})
		j.Programs.Usable = j.Programs.Usable[:min(quickPrograms, len(j.Programs.Usable))]
	}
	r := &run{c: c, d: d}
	d.Samples, err = j.Samples(ctx, c, measure.Instructions, func(m *research.Measured) {
		if m.Stage == 0 {
			r.subjects = append(r.subjects, subject{j.Programs.Usable[m.Program].Value.Source, m.Root, m.Matrix.Program[measure.Instructions]})
			d.Programs = append(d.Programs, Program{File: m.File, GraphCPU: m.CPU})
		}
	})
	for _, phase := range []func(context.Context) error{r.train, r.compile, r.search, r.time} {
		if err == nil {
			err = phase(ctx)
		}
	}
	if err != nil {
		return result, err
	}
	text, err := json.Marshal(d)
	if err == nil {
		err = files.Write(filepath.Join(c.Dir, DataName), text)
	}
	if err != nil {
		return result, err
	}
	result, err = Report(c.Dir)
	if err == nil {
		c.Overview = result.overview
	}
	return result, err
}

// register records the plan, unless the campaign has one already.
func (j *Job) register(c *campaign.Campaign) (d *Data, err error) {
	var contents []string
	for _, program := range j.Programs.Usable {
		contents = append(contents, cache.Hash(program.Value.Bitcode))
	}
	d = &Data{
		Version: Version, Plan: j.Plan, Quick: j.Quick, LLVM: c.Host.Version, Seed: c.Seed, Passes: j.Passes,
		Run: Registration{j.Plan.Hash(), cache.Key(contents...), time.Now().UTC().Truncate(time.Second)},
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		d.Irsift = build.Main.Version
	}
	d.Registered, err = campaign.Remember(c, "registration", func() (Registration, error) {
		return d.Run, files.WriteJSON(filepath.Join(c.Dir, "registration.json"), struct {
			Schema int `json:"schema"`
			Registration
			Text Plan `json:"text"`
		}{campaign.Schema, d.Run, j.Plan})
	})
	if why := d.exploratory(); err == nil && why != "" {
		slog.Warn("the results will be exploratory: " + why)
	}
	return d, err
}

// A subject is a program at stage 0.
type subject struct {
	source       input.Source
	root         campaign.Blob
	instructions int
}

// A run fills in the data, phase by phase.
type run struct {
	c        *campaign.Campaign
	d        *Data
	subjects []subject      // in the order of the data's programs
	fits     []research.Fit // by fold
}

func (r *run) train(ctx context.Context) error {
	trainer, err := research.NewTrainer(r.c, r.d.Samples)
	if err == nil {
		r.fits, r.d.Scores, err = trainer.LeaveEachOut(ctx, r.d.Plan.Trees)
	}
	return err
}

// search gives each method, on each program, only what was learnt from other families.
func (r *run) search(ctx context.Context) error {
	var units []searching
	var owners []int
	starts := r.d.Samples.At(0)
	means := map[int]graph.Weights{}
	for i, sample := range starts {
		if _, known := means[sample.Fold()]; !known {
			others, _ := starts.LeaveOut(sample.Fold())
			means[sample.Fold()] = others.Mean()
		}
		for _, name := range r.d.Plan.Methods {
			method, _ := search.Find(name) // the plan has been checked
			unit := searching{Program: r.subjects[i].root, Instructions: r.subjects[i].instructions, Passes: r.d.Passes.Pipelines(), Method: name, Budgets: r.d.Plan.Budgets}
			var err error
			switch method.Guide {
			case search.OwnGraph:
				unit.Graph, err = campaign.PutJSON(r.c.Blobs(), sample.Graph)
			case search.MeanGraph:
				unit.Graph, err = campaign.PutJSON(r.c.Blobs(), means[sample.Fold()])
			case search.Model:
				unit.Forest = r.fits[sample.Fold()].Forest
			}
			if err != nil {
				return err
			}
			for seed := 0; seed == 0 || method.Random && seed < r.d.Plan.Seeds; seed++ {
				unit.Seed = r.c.SeedFor(i, seed)
				units = append(units, unit)
				owners = append(owners, i)
			}
		}
	}
	return campaign.Round(ctx, r.c, runSearch, units, func(i int, found searched) error {
		program := &r.d.Programs[owners[i]]
		program.Searches = append(program.Searches, found.Search)
		r.c.Show(float64(i+1)/float64(len(units)), "searching "+program.File)
		if found.Breakdown != nil {
			return found.Breakdown.Report(r.c, program.File, program.File)
		}
		return nil
	})
}
