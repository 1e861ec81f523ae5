package campaign

import (
	"cmp"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// A campaign publishes its status in plain files, so that `irsift status` and `irsift report` never open its store.
const (
	statusName    = "status.json"
	statusVersion = 1
	overviewPart  = "overview"
)

// partPath returns where a part of the campaign's page is kept, as HTML.
func partPath(dir, name string) string { return filepath.Join(dir, "parts", name+".html") }

// A State says whether a campaign is running, or how it ended.
type State string

// The states.
const (
	Running     State = "running"
	Finished    State = "finished" // with its budget or its time spent
	Untested    State = "untested" // finished, and could test nothing
	Interrupted State = "interrupted"
	Failed      State = "failed"
	Killed      State = "killed" // recorded as running, but its process is gone
)

// A Status is the content of status.json.
type Status struct {
	Version  int       `json:"version"`
	Command  string    `json:"command"`
	LLVM     string    `json:"llvm"`
	Seed     uint64    `json:"seed"`
	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"` // if it failed, and perhaps if it is untested
	Done     float64   `json:"done"`            // from 0 to 1, of its present phase
	Activity string    `json:"activity"`
	Answer   string    `json:"answer"`
	Measures bool      `json:"measures,omitempty"` // see Options.Measures
	Seconds  float64   `json:"seconds"`
	Updated  time.Time `json:"updated"`
	Skipped  []Skip    `json:"skipped"`
	Baseline []string  `json:"baseline,omitempty"` // accepted findings' ids
}

// An Overview returns a job's results so far: in a sentence, and as HTML for its page.
// It is called from Show and Finish, and must change nothing.
type Overview func() (answer string, html []byte)

// publish writes the status and the overview.
func (c *Campaign) publish() (err error) {
	start := time.Now()
	if c.Overview != nil {
		var html []byte
		c.status.Answer, html = c.Overview()
		err = files.Write(partPath(c.Dir, overviewPart), html)
	}
	c.status.Seconds = (c.preparation + c.Elapsed()).Seconds()
	c.status.Updated = start.UTC().Truncate(time.Second)
	c.status.Skipped = append([]Skip{}, c.skips...) // never null in JSON
	err = errors.Join(err, files.WriteJSON(filepath.Join(c.Dir, statusName), c.status))
	// Publishing takes at most a hundredth of the campaign's time.
	c.nextPublish = time.Now().Add(max(time.Second, 100*time.Since(start)))
	return err
}

func (c *Campaign) publishIfDue() {
	if time.Now().After(c.nextPublish) {
		if err := c.publish(); err != nil { // the results are safe, and Finish will try again
			slog.Debug("cannot write the status: " + err.Error())
		}
	}
}

// Finish records how the campaign ended, and returns what it has found. Failed needs a cause, and Untested may
// have one.
func (c *Campaign) Finish(state State, cause error) (Snapshot, error) {
	c.status.State = state
	if cause != nil {
		c.status.Error = cause.Error()
	}
	if state != Failed && state != Interrupted {
		c.status.Done = 1
	}
	if err := c.publish(); err != nil {
		return Snapshot{}, err
	}
	return Inspect(c.Dir)
}

// A Snapshot is what the files of a campaign say at one moment.
type Snapshot struct {
	Status
	Campaign string   `json:"campaign"`
	Findings []Record `json:"findings"`
	Warnings []Record `json:"warnings"`
}

// Inspect reads a campaign in any state, and changes nothing in it.
func Inspect(dir string) (s Snapshot, err error) {
	// The lock comes first, or a campaign that ends meanwhile would seem killed.
	running := files.IsLocked(filepath.Join(dir, lockName))
	s.Campaign = dir
	err = files.ReadVersioned(filepath.Join(dir, statusName), statusVersion, &s.Status)
	if errors.Is(err, fs.ErrNotExist) {
		return s, errs.Inputf("%s is no campaign; each has a folder of its own, by default under %s/",
			dir, files.OutputRoot)
	}
	if err != nil {
		return s, err
	}
	if s.State == Running && !running {
		s.State = Killed
	}
	if s.Findings, err = readRecords(filepath.Join(dir, findingsFolder)); err != nil {
		return s, err
	}
	s.Warnings, err = readRecords(filepath.Join(dir, warningsFolder))
	// A finding replaces a warning of the same cause.
	s.Warnings = slices.DeleteFunc(s.Warnings, func(w Record) bool {
		return slices.ContainsFunc(s.Findings, func(f Record) bool { return f.ID == w.ID })
	})
	s.Accept(s.Baseline)
	return s, err
}

// Accept marks the findings and warnings that a baseline has, and puts them last.
func (s *Snapshot) Accept(baseline []string) {
	s.Baseline = slices.Sorted(slices.Values(baseline))
	for _, records := range [][]Record{s.Findings, s.Warnings} {
		for i := range records {
			_, records[i].Accepted = slices.BinarySearch(s.Baseline, records[i].ID)
		}
		slices.SortFunc(records, compareRecords)
	}
}

func compareRecords(a, b Record) int {
	switch {
	case a.Accepted && !b.Accepted:
		return 1
	case b.Accepted && !a.Accepted:
		return -1
	}
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Blame, b.Blame), cmp.Compare(a.ID, b.ID))
}

// New counts the findings that are not accepted.
func (s Snapshot) New() (count int) {
	for _, f := range s.Findings {
		if !f.Accepted {
			count++
		}
	}
	return count
}

// Conclusive reports whether the campaign ran to its end, and either tested something or found something new.
func (s Snapshot) Conclusive() bool { return s.State == Finished || s.State == Untested && s.New() > 0 }

// Overview returns the HTML of the job's results. It is empty if there is none yet.
func (s Snapshot) Overview() []byte { return s.part(overviewPart) }

// Section returns the HTML that illustrates a finding, if it has any.
func (s Snapshot) Section(r Record) []byte { return s.part(filepath.Base(r.Path)) }

func (s Snapshot) part(name string) []byte {
	html, _ := os.ReadFile(partPath(s.Campaign, name)) // every part is optional
	return html
}
