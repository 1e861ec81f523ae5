package kernel

import (
	"errors"
	"fmt"
	"io/fs"
	"math/bits"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/report"
)

// A tracker folds the results of one kernel's units.
type tracker struct {
	placedSubject
	job     *FuzzJob
	c       *campaign.Campaign
	folders []string // that the corpus is written to

	seeds       []campaign.Blob // not yet given to a unit
	corpus      []campaign.Blob
	seen        []uint32
	reached     map[int]bool
	known, slow []string
	bugs        []*bug
	notes       map[abi.Frame][]report.Note
	cases       int
	finished    int
	sampled     int
	undecided   map[string]int
	leftOut     map[string]int // seeds
	unwritten   []string
	uncompared  []string
	plain       map[device.PlainReason]int
	compared    fuzz.Comparison
}

var unsafeInName = regexp.MustCompile(`[^\w.-]+`)

func folderName(kernel string) string {
	name := strings.Trim(unsafeInName.ReplaceAllString(kernel, "_"), "_")
	return name[:min(len(name), 100)]
}

func newTracker(j *FuzzJob, c *campaign.Campaign, s placedSubject, folder string) (t *tracker, err error) {
	t = &tracker{
		placedSubject: s, job: j, c: c, folders: []string{filepath.Join(c.Dir, "corpus", folder)},
		seen: make([]uint32, s.Kernel.Features), reached: map[int]bool{}, undecided: map[string]int{}, plain: map[device.PlainReason]int{},
		leftOut: map[string]int{}, notes: map[abi.Frame][]report.Note{},
	}
	if s.Draft != "" {
		if err := files.Write(filepath.Join(c.Dir, "drafts", folder+".yaml"), []byte(s.Draft)); err != nil {
			return nil, err
		}
	}
	if j.Corpus == "" {
		return t, nil
	}
	dir := filepath.Join(j.Corpus, folder)
	if _, err := os.Stat(dir); err != nil && len(j.Subjects) == 1 {
		dir = j.Corpus
	}
	t.folders = append(t.folders, dir)
	// The campaign adds to the folder, and must not resume from what it added.
	t.seeds, err = campaign.Remember(c, "the seeds of "+folder, func() ([]campaign.Blob, error) { return readSeeds(dir, c.Blobs()) })
	return t, err
}

func readSeeds(dir string, blobs campaign.Blobs) (seeds []campaign.Blob, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errs.Inputf("--corpus: %w", err)
	}
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		if err := (files.Input{Path: path}).CheckSize(); err != nil {
			return nil, fmt.Errorf("--corpus: %w", err)
		}
		content, err := os.ReadFile(path) // raw bytes, which may well start like a byte-order mark
		if err != nil {
			return nil, errs.Inputf("--corpus: %w", err)
		}
		blob, err := blobs.Put(content)
		if err != nil {
			return nil, err
		}
		seeds = append(seeds, blob)
	}
	return seeds, nil
}

func (t *tracker) unit(seed uint64, cases int, work uint64) fuzzUnit {
	const mostSeeds = 256
	taken := min(len(t.seeds), mostSeeds, cases)
	unit := fuzzUnit{t.job.fitted(t.job.Options), t.placement, seed, cases, work, slices.Clone(t.corpus), t.seeds[:taken], slices.Clone(t.seen), slices.Clone(t.known), slices.Clone(t.slow)}
	t.seeds = t.seeds[taken:]
	return unit
}

func (t *tracker) fold(result fuzz.Result) error {
	t.cases += result.Cases
	t.sampled += result.Sampled
	t.finished += result.Finished
	for reason, count := range result.Undecided {
		t.undecided[reason] += count
	}
	for reason, count := range result.LeftOut {
		t.leftOut[reason] += count
	}
	for reason, count := range result.Plain {
		t.plain[reason] += count
	}
	t.compared.Add(result.Compared)
	for _, edge := range result.Reached {
		t.reached[edge] = true
	}
	t.unwritten = fuzz.Union(t.unwritten, result.Unwritten)
	t.uncompared = fuzz.Union(t.uncompared, result.Uncompared)
	t.slow = append(t.slow, result.Slow...)
	for _, found := range result.Bugs {
		if slices.Contains(t.known, found.Key) {
			continue
		}
		t.known = append(t.known, found.Key)
		if err := t.addBug(found); err != nil {
			return err
		}
	}
	for _, found := range result.Discoveries {
		if fuzz.Merge(t.seen, found.Features) {
			if err := t.keep(found.Entry); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tracker) keep(entry fuzz.Entry) error {
	blob, err := campaign.PutJSON(t.c.Blobs(), entry)
	t.corpus = append(t.corpus, blob)
	for _, folder := range t.folders {
		err = errors.Join(err, files.Write(filepath.Join(folder, cache.Hash(entry.Case)[:32]), entry.Case))
	}
	return err
}

// A SubjectResult says how far one kernel was tested.
type SubjectResult struct {
	Name      string `json:"name"`
	File      string `json:"file"`
	Arch      string `json:"arch"`
	Drafted   bool   `json:"drafted"` // whether its manifest was a guess
	Cases     int    `json:"cases"`
	Finished  int    `json:"finished"` // the cases that ran to their end
	Undecided int    `json:"undecided"`
	Sampled   int    `json:"sampled"` // cases whose grid was too large to run in full
	Corpus    int    `json:"corpus"`
	Coverage  int    `json:"coverage"`
	Lines     int    `json:"lines"`
	// NeverReached has the lines that no finished case ran, as "file:line".
	NeverReached    []string `json:"never_reached"`
	PartlyUnwritten []string `json:"partly_unwritten"`
	// On a GPU: the cases that a resident engine could not hold, and those whose outputs were compared with the CPU's.
	PlainLaunches map[device.PlainReason]int `json:"plain_launches,omitempty"`
	Compared      fuzz.Comparison            `json:"compared_with_cpu,omitzero"`
}

func countClasses(seen []uint32) (count int) {
	for _, classes := range seen {
		count += bits.OnesCount32(classes)
	}
	return count
}

func (t *tracker) hasReached(line abi.Line) bool {
	return slices.ContainsFunc(line.Edges, func(edge int) bool { return t.seen[edge] != 0 || t.reached[edge] })
}

func (t *tracker) result() SubjectResult {
	r := SubjectResult{
		Name: t.Kernel.Name, File: t.File.Path, Arch: t.File.Arch, Drafted: t.Spec.Guessed, Cases: t.cases, Sampled: t.sampled, Corpus: len(t.corpus),
		Lines: len(t.Kernel.Lines), NeverReached: t.neverReached(), PartlyUnwritten: append([]string{}, t.unwritten...),
		Finished: t.finished, Coverage: countClasses(t.seen), PlainLaunches: t.plain, Compared: t.compared,
	}
	for _, count := range t.undecided {
		r.Undecided += count
	}
	return r
}
