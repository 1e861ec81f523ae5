package kernel

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
)

const (
	// DefaultTime is how long a campaign runs if nothing else ends it.
	DefaultTime = 10 * time.Second
	// DefaultTimeout is how long a case may run with no thread finishing.
	DefaultTimeout = time.Second
)

// IterationLimit turns a timeout into loop iterations, so that a hang does not depend on the machine.
func IterationLimit(timeout time.Duration) uint64 {
	return max(1<<16, uint64(timeout.Seconds()*(1<<26)))
}

// A FuzzJob fuzzes kernels side by side. Each round gives every kernel some units,
// which start from the same corpus; what they discover joins it for the next.
type FuzzJob struct {
	Selection
	Options fuzz.Settings
	Runs    int    // cases per kernel; zero for no limit
	Corpus  string // a folder to take cases from and add them to, if any
}

// A FuzzResult sums up a campaign. Corpus counts cases, and Coverage features.
type FuzzResult struct {
	Cases          int             `json:"cases"`
	Judged         int             `json:"judged"`   // the cases that were not skipped
	Finished       int             `json:"finished"` // those that ran to their end
	CasesPerSecond float64         `json:"cases_per_second"`
	Corpus         int             `json:"corpus"`
	Coverage       int             `json:"coverage"`
	Headers        string          `json:"headers"`
	Device         Device          `json:"device"`
	GPU            *cuda.Info      `json:"gpu,omitempty"`
	Kernels        []SubjectResult `json:"kernels"`
}

// Settings returns what the results depend on.
func (j *FuzzJob) Settings() []campaign.Setting {
	return append(j.settings(),
		campaign.Setting{Name: "--engine", Value: j.Options.Engine.Name},
		campaign.Setting{Name: "--window-size", Value: fmt.Sprint(j.Options.Engine.Window)},
		campaign.Setting{Name: "--corpus", Value: j.Corpus},
		campaign.Setting{Name: "--no-mutate", Value: fmt.Sprint(j.Options.NoMutate)},
		campaign.Setting{Name: "--no-vconfig", Value: fmt.Sprint(j.Options.KeepShape)},
		campaign.Setting{Name: "--timeout, in loop iterations,", Value: fmt.Sprint(j.Options.IterationLimit)})
}

// fitted returns the settings with an engine that suits the device.
func (s Selection) fitted(settings fuzz.Settings) fuzz.Settings {
	if s.Device == CUDA {
		settings.Engine = settings.Engine.OnGPU()
	}
	return settings
}

// Run fuzzes until the time or the runs are used up.
func (j *FuzzJob) Run(ctx context.Context, c *campaign.Campaign) (FuzzResult, error) {
	trackers, err := j.start(ctx, c)
	history := newChronicle(j, c, trackers)
	c.Overview = history.overview
	for round, more := 0, true; err == nil && more; round++ {
		more, err = j.round(ctx, c, trackers, history, round)
	}
	result := FuzzResult{Headers: j.Toolkit.String(), Device: j.Device, GPU: j.GPU, Kernels: []SubjectResult{}}
	for _, t := range trackers {
		if reportErr := t.report(true); reportErr != nil {
			return result, reportErr
		}
		k := t.result()
		result.Judged += max(0, k.Cases-k.Undecided)
		result.Finished += k.Finished
		result.Kernels = append(result.Kernels, k)
		result.Cases += k.Cases
		result.Corpus += k.Corpus
		result.Coverage += k.Coverage
	}
	j.skipUntested(trackers)
	result.CasesPerSecond = math.Round(float64(result.Cases) / cmp.Or(c.Elapsed().Seconds(), 1))
	return result, err
}

func (j *FuzzJob) start(ctx context.Context, c *campaign.Campaign) (trackers []*tracker, err error) {
	limit := c.TimeLimit()
	if j.Runs == 0 && limit == 0 {
		limit = DefaultTime
	}
	c.Limit(0) // the driver's compiler can be slow, and that is not fuzzing
	placed, err := j.place(ctx, c)
	if err != nil {
		return nil, err
	}
	c.Limit(limit)
	folders := files.UniqueNames{}
	for _, s := range placed {
		t, err := newTracker(j, c, s, folders.Take(folderName(s.Kernel.Name)))
		if err != nil {
			return nil, err
		}
		trackers = append(trackers, t)
	}
	return trackers, nil
}

// The first rounds are short, so that shallow bugs show at once and the corpus is
// shared while it grows fastest. Later ones are wide enough for many cores. None
// of this depends on --jobs, so neither do the results.
const (
	firstUnitWork = 1 << 20 // about ten milliseconds
	fullUnitWork  = 1 << 24
	leastCaseWork = 1 << 9
	widestRound   = 64
)

func (j *FuzzJob) round(ctx context.Context, c *campaign.Campaign, trackers []*tracker, history *chronicle, round int) (more bool, err error) {
	width := max(1, min(widestRound, 2<<min(round/4, 8))/max(1, len(trackers)))
	work := min(fullUnitWork*j.fitted(j.Options).Engine.Breadth, uint64(firstUnitWork)<<min(round, 16))
	var units []fuzzUnit
	var owners []*tracker
	for lane := range width {
		for k, t := range trackers {
			// Only the last units depend on --runs, so resuming with more repeats little.
			cases := int(work / leastCaseWork)
			if left := j.Runs - t.cases; j.Runs > 0 {
				cases = min(cases, (left+width-1-lane)/width)
			}
			if cases > 0 {
				units = append(units, t.unit(c.SeedFor(round, k, lane), cases, work))
				owners = append(owners, t)
			}
		}
	}
	err = campaign.Round(ctx, c, fuzzTask, units, func(i int, result fuzz.Result) error {
		if err := owners[i].fold(result); err != nil {
			return err
		}
		history.mark()
		cases, corpus, bugs := 0, 0, 0
		for _, t := range trackers {
			cases += t.cases
			corpus += len(t.corpus)
			bugs += len(t.bugs)
		}
		c.Show(float64(cases)/float64(cmp.Or(j.Runs, math.MaxInt/len(trackers))*len(trackers)), fmt.Sprintf("%d cases, %d in the corpus, %d failing", cases, corpus, bugs))
		return owners[i].report(false)
	})
	return len(units) > 0, err
}
