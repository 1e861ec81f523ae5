package launchers

import (
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/job/corpus"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/stats"
)

// A tracker is all that a campaign knows of one launcher.
type tracker struct {
	*Entry
	Counts
	folders corpus.Folders
	decoder *testcase.Mutator

	// What each new unit starts from.
	seeds        []*testcase.Case // not yet given to a unit
	corpus       []launcher.Entry
	seen         []host.Feature
	known        launcher.Known
	idleDryCalls int

	isSeen    map[host.Feature]bool
	lacks     []launcher.Lack
	bugs      []launcher.Bug // not yet reported
	launched  map[int]int    // as in launcher.Result
	undecided map[string]int
	sampled   int
}

// Counts are of a launcher's test cases.
type Counts struct {
	Cases    int `json:"cases"`
	Passed   int `json:"passed"`
	Rejected int `json:"rejected"` // by its own checks
}

// newTracker saves the launcher's draft and reads its seeds. name is unique, and suits a file or a folder.
func newTracker(c *campaign.Campaign, entry *Entry, name, corpusDir string, isAlone bool) (*tracker, error) {
	t := &tracker{
		Entry:     entry,
		decoder:   testcase.New(entry.Contract, 0),
		seeds:     entry.Seeds(),
		known:     launcher.Known{}.Clone(),
		isSeen:    map[host.Feature]bool{},
		launched:  map[int]int{},
		undecided: map[string]int{},
	}
	if entry.Draft != "" {
		if err := files.Write(filepath.Join(c.Dir, "drafts", name+".yaml"), []byte(entry.Draft)); err != nil {
			return nil, err
		}
	}
	folders, seeds, err := corpus.Open(c, corpusDir, name, isAlone)
	if err != nil {
		return nil, err
	}
	t.folders = folders
	for _, blob := range seeds {
		encoded, err := c.Blobs().Get(blob)
		if err != nil {
			return nil, err
		}
		if seed, err := t.decode(encoded); err == nil {
			t.seeds = append(t.seeds, seed)
		} else {
			c.Skip("a file of the corpus folder", err.Error())
		}
	}
	return t, nil
}

func (t *tracker) decode(encoded []byte) (*testcase.Case, error) { return t.decoder.Decode(encoded) }

// newPlan starts from what is known now, and takes some of the seeds.
func (t *tracker) newPlan(seed uint64, cases int, work uint64) launcher.Plan {
	const mostSeeds = 256
	taken := min(len(t.seeds), mostSeeds, cases)
	plan := launcher.Plan{Seed: seed, Cases: cases, Work: work, Seeds: t.seeds[:taken:taken], Known: t.known.Clone()}
	plan.Corpus = slices.Clip(t.corpus)
	plan.Seen = slices.Clip(t.seen)
	plan.IdleDryCalls = t.idleDryCalls
	t.seeds = t.seeds[taken:]
	return plan
}

// merge adds a unit's result. Other units of its round may have found the same bugs and features first.
func (t *tracker) merge(result launcher.Result) error {
	t.Cases += result.Cases
	t.Passed += result.Passed
	t.Rejected += result.Rejected
	t.sampled += result.Sampled
	t.idleDryCalls += result.DryCalls
	stats.AddCounts(t.undecided, result.Undecided)
	stats.AddCounts(t.launched, result.Launched)
	stats.AddCounts(t.known.Triages, result.Triages)
	for _, bug := range result.Bugs {
		if t.known.Add(bug) {
			t.bugs = append(t.bugs, bug)
		}
	}
	for _, lack := range result.Lacks {
		isSame := func(other launcher.Lack) bool { return other.KernelName == lack.KernelName }
		if !slices.ContainsFunc(t.lacks, isSame) {
			t.lacks = append(t.lacks, lack)
		}
	}
	for _, found := range result.Discoveries {
		if err := t.addToCorpus(found); err != nil {
			return err
		}
	}
	return nil
}

func (t *tracker) addToCorpus(found launcher.Discovery) (err error) {
	before := len(t.seen)
	for _, feature := range found.Features {
		if !t.isSeen[feature] {
			t.isSeen[feature] = true
			t.seen = append(t.seen, feature)
		}
	}
	if len(t.seen) == before {
		return nil
	}
	if found.Case, err = t.decode(found.Encoded); err != nil {
		return err
	}
	t.idleDryCalls = 0
	t.corpus = append(t.corpus, found.Entry)
	return t.folders.Add(found.Encoded)
}

// takeBuilt makes seeds of the cases that have waited for their kernels.
func (t *tracker) takeBuilt(built map[host.KernelName][]byte) {
	t.lacks = slices.DeleteFunc(t.lacks, func(lack launcher.Lack) bool {
		if built[lack.KernelName] == nil {
			return false
		}
		if seed, err := t.decode(lack.Case); err == nil {
			t.seeds = append(t.seeds, seed)
		}
		return true
	})
}
