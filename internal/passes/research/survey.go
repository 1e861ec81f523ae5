// Package research measures and predicts how LLVM's optimisation passes interact.
package research

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Stage is the first passes of clang's -O2 pipeline, counting an adaptor as one.
type Stage struct {
	Number   int
	Pipeline string
}

// StudyStages are those of OptGraph's study.
var StudyStages = []int{0, 10, 15, 22, 29}

// A Survey measures the graph of each program at each stage.
//
// One round applies every pass to the program. Many leave it unchanged or
// change it alike, so the next applies every pass only to each distinct state.
type Survey struct {
	Programs input.Programs
	Passes   catalog.Set
	Stages   []Stage
	Limit    time.Duration // of one pass; zero for the default

	keepPairs    bool // whether the state after each pair is kept
	describeOnly bool // whether to run no pass, and so leave each matrix empty
}

// NewSurvey finds the passes and the stages in the toolchain, and then loads the corpus.
func NewSurvey(ctx context.Context, host *toolchain.Host, jobs int, corpus input.Corpus, entries []catalog.Entry, stages []int) (s Survey, err error) {
	if s.Passes, err = ResolvePasses(ctx, host, entries); err != nil {
		return s, err
	}
	var level pipeline.Pipeline
	if slices.Max(stages) > 0 {
		if level, err = host.Pipeline(ctx, "ir", "-O2"); err != nil {
			return s, err
		}
	}
	for _, n := range slices.Compact(slices.Sorted(slices.Values(stages))) {
		if n < 0 {
			return s, errs.Inputf("there is no stage %d: they count from 0", n)
		} else if n > len(level) {
			return s, errs.Inputf("there is no stage %d: the -O2 pipeline of LLVM %s has %d", n, host.Version, len(level))
		}
		s.Stages = append(s.Stages, Stage{n, level[:n].String()})
	}
	s.Programs, err = corpus.Load(ctx, host, jobs)
	return s, err
}

// ResolvePasses returns the set that the entries ask for, if the toolchain has it.
func ResolvePasses(ctx context.Context, host *toolchain.Host, entries []catalog.Entry) (catalog.Set, error) {
	known, err := catalog.Read(ctx, host.Toolchain)
	if err != nil {
		return nil, err
	}
	set, err := known.Resolve(entries)
	if err != nil {
		return nil, err
	}
	if len(set) < 2 {
		return nil, errs.Inputf("it takes at least two passes to make a pair")
	}
	session := host.NewSession()
	defer session.Close()
	return set, measure.Check(ctx, session, set.Pipelines())
}

// Settings returns what the measurements depend on.
func (s *Survey) Settings() []campaign.Setting {
	var stages []string
	for _, stage := range s.Stages {
		stages = append(stages, strconv.Itoa(stage.Number))
	}
	return append(s.Programs.Settings(func(p input.Program) string { return cache.Hash(p.Bitcode) }),
		campaign.Setting{Name: "--passes", Value: strings.Join(s.Passes.Pipelines(), ",")},
		campaign.Setting{Name: "--timeout", Value: s.Limit.String()},
		campaign.Setting{Name: "the stage", Value: strings.Join(stages, ",")})
}

// Measured is the graph of one program at one stage.
type Measured struct {
	Program int // among the usable ones
	File    string
	Stage   int
	Root    campaign.Blob // the bitcode that the graph is of
	Profile feature.Profile
	Matrix  graph.Matrix
	CPU     time.Duration // that the graph took

	states     []campaign.Blob // distinct, among the root and what each pass makes of it
	successors map[campaign.Blob][]successor
}

// programsPerRound keeps the cores busy, yet lets a cut campaign finish some graphs.
const programsPerRound = 8

// Run calls each for every graph, in the order of the programs and then of the stages.
func (s *Survey) Run(ctx context.Context, c *campaign.Campaign, each func(*Measured) error) (err error) {
	s.Programs.SkipUnusable(c)
	programs := s.Programs.Usable
	reached := make([]bool, len(programs))
	for first := 0; first < len(programs) && err == nil; first += programsPerRound {
		var roots []*Measured
		if roots, err = s.stage(ctx, c, first, min(first+programsPerRound, len(programs))); err != nil {
			break
		}
		err = s.explore(ctx, c, roots, func(m *Measured) error {
			reached[m.Program] = true
			c.Show(float64(m.Program+1)/float64(len(programs)), "measuring "+m.File)
			return each(m)
		})
	}
	for i, program := range programs {
		if !reached[i] && err != nil {
			c.Skip(program.Path, campaign.EndedFirst)
		}
	}
	return err
}

// stage takes some programs to each stage, and describes them there.
func (s *Survey) stage(ctx context.Context, c *campaign.Campaign, first, end int) (roots []*Measured, err error) {
	var units []expansion
	for _, program := range s.Programs.Usable[first:end] {
		unit := expansion{Want: measure.Want{Bitcode: true, Profile: true}}
		if unit.State, err = c.Blobs().Put(program.Value.Bitcode); err != nil {
			return nil, err
		}
		for _, stage := range s.Stages {
			unit.Pipelines = append(unit.Pipelines, stage.Pipeline)
		}
		units = append(units, unit)
	}
	var breakdowns []Breakdown
	var broken []string // their files
	err = campaign.Round(ctx, c, expand, units, func(i int, staged []successor) error {
		file := s.Programs.Usable[first+i].Path
		for k, root := range staged {
			if root.Failure == nil {
				roots = append(roots, &Measured{
					Program: first + i, File: file, Stage: s.Stages[k].Number, Root: root.State, Profile: *root.Profile,
					Matrix: graph.Matrix{Passes: s.Passes.Names(), Program: root.Counts},
					states: []campaign.Blob{root.State}, successors: map[campaign.Blob][]successor{},
				})
				continue
			}
			c.Skip(fmt.Sprintf("%s at stage %d", file, s.Stages[k].Number), "LLVM did not get that far")
			breakdowns = append(breakdowns, Breakdown{"", s.Stages[k].Pipeline, units[i].State, root.Failure})
			broken = append(broken, file)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return roots, campaign.Round(ctx, c, blaming, breakdowns, func(i int, b Breakdown) error { return b.Report(c, broken[i], broken[i]) })
}

func (s *Survey) explore(ctx context.Context, c *campaign.Campaign, roots []*Measured, each func(*Measured) error) (err error) {
	if s.describeOnly {
		for i := 0; i < len(roots) && err == nil; i++ {
			err = each(roots[i])
		}
		return err
	}
	var units []expansion
	for _, m := range roots {
		units = append(units, expansion{m.Root, s.Passes.Pipelines(), measure.Want{Bitcode: true}, s.Limit})
	}
	var nextUnits []expansion
	var owners []*Measured
	err = campaign.Round(ctx, c, expand, units, func(i int, firsts []successor) error {
		m := roots[i]
		pipelines := s.Passes.Pipelines()
		for a, first := range firsts {
			if first.Failure != nil {
				pipelines[a] = "" // its pairs are lost anyway, and a hang would be waited for in every state
			} else if !slices.Contains(m.states, first.State) {
				m.states = append(m.states, first.State)
			}
		}
		// The root's own unit is stored by now, and only keeps the graphs in order.
		nextUnits = append(nextUnits, units[i])
		owners = append(owners, m)
		for _, state := range m.states[1:] {
			nextUnits = append(nextUnits, expansion{state, pipelines, measure.Want{Bitcode: s.keepPairs}, s.Limit})
			owners = append(owners, m)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return campaign.Round(ctx, c, expand, nextUnits, func(i int, successors []successor) error {
		m := owners[i]
		m.successors[nextUnits[i].State] = successors
		if len(m.successors) < len(m.states) {
			return nil
		}
		if err := s.fill(c, m); err != nil {
			return err
		}
		return each(m)
	})
}

// fill makes the matrix of a program whose states have all been expanded, and reports the passes that failed.
func (s *Survey) fill(c *campaign.Campaign, m *Measured) (err error) {
	row := func(state campaign.Blob, subject string) []*measure.Counts {
		counts := make([]*measure.Counts, len(s.Passes))
		for i, next := range m.successors[state] {
			if next.Failure == nil {
				counts[i] = new(next.Counts)
			} else if err == nil {
				err = Breakdown{s.Passes[i].Name, s.Passes[i].Pipeline, state, next.Failure}.Report(c, m.File, subject+" ("+m.File+")")
			}
		}
		return counts
	}
	m.Matrix.Single = row(m.Root, "the program")
	for a, first := range m.successors[m.Root] {
		m.Matrix.Double = append(m.Matrix.Double, row(first.State, "the program after "+s.Passes[a].Name))
	}
	for _, successors := range m.successors {
		for _, next := range successors {
			m.CPU += next.CPU
		}
	}
	if lost := m.Matrix.Lost(); lost > 0 {
		c.SkipMany("a pair of "+m.File, "one of its passes did not finish", lost)
	}
	return err
}

// Samples measures every graph, and returns those that are defined on the metric as a dataset.
// It calls each, if there is one, for every graph that it takes.
func (s *Survey) Samples(ctx context.Context, c *campaign.Campaign, metric measure.Metric, each func(*Measured)) (predict.Dataset, error) {
	var samples predict.Dataset
	var sketches []feature.Sketch
	err := s.Run(ctx, c, func(m *Measured) error {
		weights, defined := m.Matrix.Weights(metric)
		if !defined {
			c.Skip(fmt.Sprintf("%s at stage %d", m.File, m.Stage), "it has no "+metric.String())
			return nil
		}
		if len(samples) == 0 || samples[len(samples)-1].File != m.File {
			sketches = append(sketches, m.Profile.Sketch)
		}
		// Family holds the number of the program until all the sketches are known.
		samples = append(samples, predict.Sample{File: m.File, Family: len(sketches) - 1, Stage: m.Stage, Features: m.Profile.Values, Graph: weights})
		if each != nil {
			each(m)
		}
		return nil
	})
	families := feature.Families(sketches)
	for i := range samples {
		samples[i].Family = families[samples[i].Family]
	}
	return samples, err
}
