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

// A campaign tells of itself in plain files, so that nobody who looks at it need open its store.
const (
	statusName    = "status.json"
	statusVersion = 1
	overviewPart  = "overview"
)

// partPath returns where a part of the campaign's page is kept, as HTML.
func partPath(dir, name string) string { return filepath.Join(dir, "parts", name+".html") }

// A State is how a campaign stands.
type State string

// The states.
const (
	Running     State = "running"
	Finished    State = "finished" // with its budget or its time spent
	Untested    State = "untested" // finished, and could test nothing
	Interrupted State = "interrupted"
	Failed      State = "failed"
	Killed      State = "killed" // with no chance to say so
)

// A Status is what a campaign last said of itself.
type Status struct {
	Version  int       `json:"version"`
	Command  string    `json:"command"`
	LLVM     string    `json:"llvm"`
	Seed     uint64    `json:"seed"`
	State    State     `json:"state"`
	Error    string    `json:"error,omitempty"` // with which it failed
	Done     float64   `json:"done"`            // from 0 to 1, of its present phase
	Activity string    `json:"activity"`
	Answer   string    `json:"answer"`
	Measures bool      `json:"measures,omitempty"` // whether the answer is the point, and findings are accidents
	Seconds  float64   `json:"seconds"`
	Updated  time.Time `json:"updated"`
	Skipped  []Skip    `json:"skipped"`
	Baseline []string  `json:"baseline,omitempty"` // the ids of accepted findings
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
	c.status.Seconds, c.status.Updated, c.status.Skipped = c.Elapsed().Seconds(), start.UTC().Truncate(time.Second), append([]Skip{}, c.skips...)
	err = errors.Join(err, files.WriteJSON(filepath.Join(c.Dir, statusName), c.status))
	c.publishAt = time.Now().Add(max(time.Second, 100*time.Since(start))) // so that this takes a hundredth of the time at most
	return err
}

func (c *Campaign) publishIfDue() {
	if time.Now().After(c.publishAt) {
		if err := c.publish(); err != nil { // the results are safe, and Finish will try again
			slog.Debug("cannot write the status: " + err.Error())
		}
	}
}

// Finish records how the campaign ended, and returns what it has found. The cause is that of a failure.
func (c *Campaign) Finish(state State, cause error) (Snapshot, error) {
	c.status.State = state
	if state == Failed {
		c.status.Error = cause.Error()
	} else if state != Interrupted {
		c.status.Done = 1
	}
	if err := c.publish(); err != nil {
		return Snapshot{}, err
	}
	return Inspect(c.Dir)
}

// A Snapshot is a campaign as seen from outside.
type Snapshot struct {
	Status
	Campaign string   `json:"campaign"`
	Findings []Record `json:"findings"`
	Warnings []Record `json:"warnings"`
}

// Inspect reads a campaign in any state, and changes nothing in it.
func Inspect(dir string) (s Snapshot, err error) {
	running := files.IsLocked(filepath.Join(dir, lockName)) // first, or one that ends meanwhile would seem killed
	s.Campaign = dir
	if err := files.ReadVersioned(filepath.Join(dir, statusName), statusVersion, &s.Status); errors.Is(err, fs.ErrNotExist) {
		return s, errs.Inputf("%s is no campaign; each has a folder of its own, by default under %s/", dir, files.OutputRoot)
	} else if err != nil {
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
			records[i].accept(s.Baseline)
		}
		late := map[bool]int{true: 1}
		slices.SortFunc(records, func(a, b Record) int {
			return cmp.Or(late[a.Accepted]-late[b.Accepted], cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Blame, b.Blame), cmp.Compare(a.ID, b.ID))
		})
	}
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

// Conclusive reports whether the campaign ran to its end and has an answer: it tested something, or found something new.
func (s Snapshot) Conclusive() bool { return s.State == Finished || s.State == Untested && s.New() > 0 }

// Overview returns the HTML of the job's results. It is empty if there is none yet.
func (s Snapshot) Overview() []byte { return s.part(overviewPart) }

// Section returns the HTML that illustrates a finding, if it has any.
func (s Snapshot) Section(r Record) []byte { return s.part(filepath.Base(r.Path)) }

func (s Snapshot) part(name string) []byte {
	html, _ := os.ReadFile(partPath(s.Campaign, name)) // a page is whole without it
	return html
}
