package fuzzing

import (
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/corpus"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/report"
	"github.com/irsift/irsift/internal/stats"
)

// A tracker is all that a campaign knows of one kernel. It makes the kernel's units, and merges their results.
type tracker struct {
	*prepare.Entry
	job      *Job
	campaign *campaign.Campaign
	folders  corpus.Folders

	// What each new unit starts from.
	seeds     []campaign.Blob // from --corpus, and not yet given to a unit
	corpus    []campaign.Blob
	seen      []uint32 // for each feature, a bit for each class of its value
	knownBugs []string // by key
	slowLoops []string // that seemed to hang and did not, once for each time

	bugs    []*bug
	notes   map[abi.Frame][]report.Note // findings, by the line that they blame
	reached map[int]bool                // edges that were taken, besides those in seen

	cases         int
	finished      int
	sampled       int
	undecided     map[string]int // test cases, by reason
	skippedSeeds  map[string]int // by reason
	unwritten     []string       // outputs that some test case left partly unwritten
	uncompared    []string       // outputs that were too large to compare
	plainLaunches map[device.PlainReason]int
	compared      fuzz.Comparison
}

// newTracker saves the kernel's draft and reads its seeds. name is unique, and suits a file or a folder.
func newTracker(j *Job, c *campaign.Campaign, entry *prepare.Entry, name string) (*tracker, error) {
	t := &tracker{
		Entry:         entry,
		job:           j,
		campaign:      c,
		seen:          make([]uint32, entry.Kernel.Features),
		notes:         map[abi.Frame][]report.Note{},
		reached:       map[int]bool{},
		undecided:     map[string]int{},
		skippedSeeds:  map[string]int{},
		plainLaunches: map[device.PlainReason]int{},
	}
	if entry.Draft != "" {
		if err := files.Write(filepath.Join(c.Dir, "drafts", name+".yaml"), []byte(entry.Draft)); err != nil {
			return nil, err
		}
	}
	var err error
	t.folders, t.seeds, err = corpus.Open(c, j.Corpus, name, len(j.Selection.Entries) == 1 && j.Launchers == nil)
	return t, err
}

// newUnit returns a unit that starts from what is known now, and takes some of the seeds.
func (t *tracker) newUnit(settings fuzz.Settings, seed uint64, cases int, work uint64) unit {
	const mostSeeds = 256
	taken := min(len(t.seeds), mostSeeds, cases)
	seeds := t.seeds[:taken]
	t.seeds = t.seeds[taken:]
	return unit{
		Settings: settings,
		Stored:   t.Stored,
		Seed:     seed,
		Cases:    cases,
		Work:     work,
		Corpus:   slices.Clone(t.corpus),
		Seeds:    seeds,
		Seen:     slices.Clone(t.seen),
		Known:    slices.Clone(t.knownBugs),
		Slow:     slices.Clone(t.slowLoops),
	}
}

// merge adds a unit's result. Other units of its round may have found the same bugs and features first.
func (t *tracker) merge(result fuzz.Result) error {
	t.cases += result.Cases
	t.sampled += result.Sampled
	t.finished += result.Finished
	stats.AddCounts(t.undecided, result.Undecided)
	stats.AddCounts(t.skippedSeeds, result.LeftOut)
	stats.AddCounts(t.plainLaunches, result.Plain)
	t.compared.Add(result.Compared)
	for _, edge := range result.Reached {
		t.reached[edge] = true
	}
	t.unwritten = slices.DeleteFunc(fuzz.Union(t.unwritten, result.Unwritten), t.mayHaveGaps)
	t.uncompared = fuzz.Union(t.uncompared, result.Uncompared)
	t.slowLoops = append(t.slowLoops, result.Slow...)

	for _, found := range result.Bugs {
		if err := t.addBug(found); err != nil {
			return err
		}
	}
	for _, found := range result.Discoveries {
		if isNew := fuzz.Merge(t.seen, found.Features); !isNew {
			continue
		}
		if err := t.addToCorpus(found.Entry); err != nil {
			return err
		}
	}
	return nil
}

// mayHaveGaps reports whether the buffer of that name is a view, whose kernel has no business between its elements.
func (t *tracker) mayHaveGaps(name string) bool {
	return slices.ContainsFunc(t.Contract.Buffers, func(b *manifest.Buffer) bool {
		return b.Name == name && b.Tensor != nil && b.Tensor.AnyStrides
	})
}

func (t *tracker) addToCorpus(entry fuzz.Entry) error {
	blob, err := campaign.PutJSON(t.campaign.Blobs(), entry)
	if err != nil {
		return err
	}
	t.corpus = append(t.corpus, blob)
	return t.folders.Add(entry.Case)
}

// coverage has the lines that test cases have run to their end.
func (t *tracker) coverage() abi.Coverage {
	lines := abi.Coverage{}
	lines.Add(&t.Kernel, func(edge int) bool { return t.seen[edge] != 0 || t.reached[edge] })
	return lines
}
