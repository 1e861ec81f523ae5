package research

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/research/graph"
	"github.com/irsift/irsift/internal/toolchain"
)

// SurveyOptions say what to measure, as flags or a study's plan give it.
type SurveyOptions struct {
	Corpus input.Corpus
	Passes []catalog.Entry
	Stages []int
	Limit  time.Duration // of one pass; zero for the default
}

// A Survey measures the interaction graph of each program at each stage.
type Survey struct {
	Programs input.Programs
	Passes   catalog.Set
	Stages   []Stage
	Limit    time.Duration // of one pass; zero for the default

	frontend     string
	keepPairs    bool // whether the bitcode after each pair is kept, and not only its counts
	featuresOnly bool // whether to run no pass, and so leave each matrix empty
}

// Load finds the passes and the stages in the toolchain, and then compiles the programs.
func (s *Survey) Load(ctx context.Context, host *toolchain.Host, jobs int, options SurveyOptions) (err error) {
	s.Limit = options.Limit
	s.frontend = options.Corpus.Frontend
	s.Passes, err = ResolvePasses(ctx, host, options.Passes)
	if err != nil {
		return err
	}
	s.Stages, err = resolveStages(ctx, host, options.Stages)
	if err != nil {
		return err
	}
	s.Programs, err = options.Corpus.Load(ctx, host, jobs)
	return err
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
	contents := s.Programs.Settings(func(p input.Program) string { return cache.Hash(p.Bitcode) })
	return append(contents,
		campaign.Setting{Name: "--passes", Value: strings.Join(s.Passes.Pipelines(), ",")},
		campaign.Setting{Name: "--timeout", Value: s.Limit.String()},
		campaign.Setting{Name: "the stage", Value: strings.Join(stages, ",")})
}

// Measured is the graph of one program at one stage.
type Measured struct {
	Program int // its index among the usable ones
	File    string
	Stage   int
	Root    campaign.Blob // the bitcode that the graph is of
	Profile measure.Profile
	Matrix  graph.Matrix
	CPU     time.Duration // that the graph took

	states  []campaign.Blob             // the root, and then each distinct result of one pass on it
	results map[campaign.Blob][]applied // of each pass, on each of those states
}

// batchSize is enough programs to keep the cores busy, and few enough that a campaign
// that is cut short has finished some graphs.
const batchSize = 8

// Run calls each for every graph, in the order of the programs and then of the stages.
func (s *Survey) Run(ctx context.Context, c *campaign.Campaign, each func(*Measured) error) error {
	s.Programs.SkipUnusable(c)
	programs := s.Programs.Usable
	reached := make([]bool, len(programs))
	deliver := func(m *Measured) error {
		reached[m.Program] = true
		c.Show(float64(m.Program+1)/float64(len(programs)), "measuring "+m.File)
		return each(m)
	}
	for first := 0; first < len(programs); first += batchSize {
		err := s.runBatch(ctx, c, first, deliver)
		if err == nil {
			continue
		}
		for i, program := range programs {
			if !reached[i] {
				c.Skip(program.Path, campaign.EndedFirst)
			}
		}
		return err
	}
	return nil
}

func (s *Survey) runBatch(ctx context.Context, c *campaign.Campaign, first int, each func(*Measured) error) error {
	batch, err := s.runStages(ctx, c, first, min(first+batchSize, len(s.Programs.Usable)))
	if err != nil {
		return err
	}
	if !s.featuresOnly {
		return s.measureMatrices(ctx, c, batch, each)
	}
	for _, m := range batch {
		if err := each(m); err != nil {
			return err
		}
	}
	return nil
}
