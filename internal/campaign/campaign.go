// Package campaign runs a job's units of work, and keeps their results.
//
// A job is ordinary sequential code that calls Round. The store memoises each
// unit's output under the hash of its input. So to resume, the job simply runs
// again from the start: it plans the same units, and the finished ones return at once.
package campaign

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/toolchain"
)

// Options are the flags that every campaign has.
type Options struct {
	Dir  string  // empty for a new folder under irsift-out
	Seed *uint64 // nil for the campaign's own, or a random one if it is new
	Time time.Duration
	Jobs int
	// Loading is how long the job has taken to load its input.
	Loading time.Duration
	// Baseline has the ids of accepted findings.
	Baseline []string
	// Measures is set for a job whose purpose is a measurement, and which has findings only by accident.
	Measures bool
	// Remote, if set, returns the executor of the units that can run on other machines.
	Remote func(*toolchain.Host, Blobs) Executor
}

// A Campaign is an open campaign folder. Its methods belong to the job's goroutine.
type Campaign struct {
	Dir      string
	Seed     uint64
	Jobs     int // for work on this machine
	Host     *toolchain.Host
	Progress Progress
	Overview Overview // optional; the job sets it

	lock     *os.File
	store    *store
	executor Executor
	hasGap   bool // see HasGap

	stopwatch

	status      Status
	nextPublish time.Time
	skips       []Skip
	reported    map[string]bool // the folders of the findings that this process has reported
}

// Open creates the job's campaign, or resumes it.
func Open(job string, settings []Setting, host *toolchain.Host, options Options) (_ *Campaign, err error) {
	c := &Campaign{Dir: options.Dir, Jobs: max(1, options.Jobs), Host: host, reported: map[string]bool{}}
	if c.Dir == "" {
		c.Dir, err = NewFolder(job)
	} else {
		err = os.MkdirAll(c.Dir, 0o777)
	}
	if err != nil {
		return nil, errs.Inputf("cannot create the campaign folder: %w; choose another with --campaign-dir", err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, c.Close())
		}
	}()
	if err := c.claimFolder(); err != nil {
		return nil, err
	}
	if c.store, err = openStore(filepath.Join(c.Dir, storeName)); err != nil {
		return nil, err
	}
	common := []Setting{
		{Name: commandSetting, Value: job},
		{Name: "toolchain", Value: fmt.Sprintf("LLVM %s (%.12s)", host.Version, host.Fingerprint)},
	}
	if err := c.saveOrCheckSettings(append(common, settings...), options.Seed); err != nil {
		return nil, err
	}
	c.origin = time.Now().Add(-c.Elapsed())
	c.preparation = options.Loading
	c.executor = localExecutor{host: host, blobs: c.store, slots: NewSlots(c.Jobs)}
	if options.Remote != nil {
		c.executor = splitExecutor{local: c.executor, remote: options.Remote(host, c.store)}
	}
	if options.Time > 0 {
		c.Limit(options.Time)
	}
	c.status = Status{
		Version:  statusVersion,
		Command:  job,
		LLVM:     host.Version,
		Seed:     c.Seed,
		State:    Running,
		Measures: options.Measures,
		Baseline: slices.Sorted(slices.Values(options.Baseline)),
	}
	return c, c.publish()
}

// Width returns how many units can run at once. Only a campaign with a time limit may plan by it.
func (c *Campaign) Width() int { return c.executor.Width() }

// NewFolder creates a folder under irsift-out, named after the job and the time.
func NewFolder(job string) (string, error) {
	if err := os.MkdirAll(files.OutputRoot, 0o777); err != nil {
		return "", err
	}
	name := strings.ReplaceAll(job, " ", "-") + time.Now().Format("-20060102-150405")
	base := filepath.Join(files.OutputRoot, name)
	for n := 1; ; n++ {
		dir := base
		if n > 1 {
			dir = fmt.Sprintf("%s-%d", base, n)
		}
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}

// lockName is the file that a running campaign keeps locked.
const lockName = ".lock"

// claimFolder locks the campaign's folder. It fails if the folder holds other files, or is in use.
func (c *Campaign) claimFolder() error {
	entries, err := os.ReadDir(c.Dir)
	if err != nil {
		return errs.Inputf("cannot read the campaign folder: %w", err)
	}
	isStore := func(entry fs.DirEntry) bool { return entry.Name() == storeName }
	isVisible := func(entry fs.DirEntry) bool { return entry.Name()[0] != '.' && entry.Name() != "lost+found" }
	if !slices.ContainsFunc(entries, isStore) && slices.ContainsFunc(entries, isVisible) {
		return errs.Inputf("%s holds files but no campaign, and results could overwrite them; "+
			"choose a new or empty --campaign-dir", c.Dir)
	}
	if err := unix.Faccessat(unix.AT_FDCWD, c.Dir, unix.W_OK, unix.AT_EACCESS); err != nil {
		return errs.Inputf("%s is read-only (%w); make it writable, or resume a copy of it", c.Dir, err)
	}
	c.lock, err = files.TryLock(filepath.Join(c.Dir, lockName))
	if errors.Is(err, files.ErrLocked) {
		return errs.Inputf("%s is in use by another irsift process; "+
			"wait for it, or choose another --campaign-dir", c.Dir)
	}
	if err != nil {
		return errs.Inputf("cannot lock %s: %w; choose a --campaign-dir elsewhere", c.Dir, err)
	}
	return nil
}

// SeedFor derives a seed from the campaign's own and a position, such as a file's index and a run's.
func (c *Campaign) SeedFor(place ...int) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, c.Seed, place))
	return binary.LittleEndian.Uint64(sum[:])
}

// Close ends the campaign's workers and unlocks the folder.
func (c *Campaign) Close() (err error) {
	if c.executor != nil {
		c.executor.Close()
	}
	if c.store != nil {
		err = c.store.db.Close()
	}
	if c.lock != nil {
		c.lock.Close()
	}
	return err
}
