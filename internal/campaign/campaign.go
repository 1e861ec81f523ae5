// Package campaign runs a job's units of work, and keeps their results.
//
// A job is ordinary sequential code that calls Round. The store remembers every
// unit's result under the hash of its input, so resuming is running the job
// again from the top: it plans the same units and gets the stored ones at once.
package campaign

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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
	// Baseline has the ids of accepted findings.
	Baseline []string
	// Measures is set for a job that does not look for findings.
	Measures bool
	// Remote, if set, returns the executor of the units that can run on other machines.
	Remote func(*toolchain.Host, Blobs) Executor
}

// A Setting is one thing that the results depend on. A campaign resumes only
// with the same settings. Budgets, such as a number of runs, are not settings.
type Setting struct{ Name, Value string }

// A Campaign is an open campaign folder. Its methods belong to the job's goroutine.
type Campaign struct {
	Dir      string
	Seed     uint64
	Jobs     int // for work on this machine
	Host     *toolchain.Host
	Progress Progress
	Overview Overview // that the job may set

	status    Status
	publishAt time.Time
	clock     time.Duration
	lock      *os.File
	store     *store
	executor  Executor
	limit     time.Duration
	deadline  time.Time
	origin    time.Time // when it would have begun, had it never been stopped
	skips     []Skip
	reported  map[string]bool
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
	settings = append([]Setting{{"command", job}, {"toolchain", fmt.Sprintf("LLVM %s (%.12s)", host.Version, host.Fingerprint)}}, settings...)
	if err := c.agree(settings, options.Seed); err != nil {
		return nil, err
	}
	c.origin = time.Now().Add(-c.Elapsed())
	c.executor = (localExecutor{host, c.store, NewSlots(c.Jobs)})
	if options.Remote != nil {
		c.executor = splitExecutor{c.executor, options.Remote(host, c.store)}
	}
	if options.Time > 0 {
		c.Limit(options.Time)
	}
	c.status = Status{Version: statusVersion, Command: job, LLVM: host.Version, Seed: c.Seed, State: Running, Measures: options.Measures, Baseline: slices.Sorted(slices.Values(options.Baseline))}
	return c, c.publish()
}

// Width returns how many units can run at once. Only a campaign with a time limit may plan by it.
func (c *Campaign) Width() int { return c.executor.Width() }

// Limit ends the campaign's rounds that long from now. Zero lifts the limit.
func (c *Campaign) Limit(d time.Duration) {
	c.limit, c.deadline = d, time.Now().Add(d)
}

// TimeLimit returns what Limit was last given.
func (c *Campaign) TimeLimit() time.Duration { return c.limit }

// Timed reports whether the campaign has a time limit.
func (c *Campaign) Timed() bool { return c.limit > 0 }

// NewFolder creates a folder under irsift-out, named after the job and the time.
func NewFolder(job string) (string, error) {
	if err := os.MkdirAll(files.OutputRoot, 0o777); err != nil {
		return "", err
	}
	base := filepath.Join(files.OutputRoot, strings.ReplaceAll(job, " ", "-")+time.Now().Format("-20060102-150405"))
	for n, dir := 2, base; ; n, dir = n+1, fmt.Sprintf("%s-%d", base, n) {
		if err := os.Mkdir(dir, 0o777); !errors.Is(err, os.ErrExist) {
			return dir, err
		}
	}
}

// lockName is the file that a running campaign keeps locked.
const lockName = ".lock"

// claimFolder locks the folder, unless it is somebody else's.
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
		return errs.Inputf("%s is in use by another irsift process; wait for it, or choose another --campaign-dir", c.Dir)
	} else if err != nil {
		return errs.Inputf("cannot lock %s: %w; choose a --campaign-dir elsewhere", c.Dir, err)
	}
	return nil
}

// agree stores the settings of a new campaign, or checks those of an old one.
func (c *Campaign) agree(settings []Setting, seed *uint64) error {
	stored, err := c.store.settings()
	if err != nil {
		return err
	}
	c.Seed = uint64(rand.Uint32()) // short enough to type
	if seed != nil {
		c.Seed = *seed
	} else if i := slices.IndexFunc(stored, func(s Setting) bool { return s.Name == "--seed" }); i >= 0 {
		if c.Seed, err = strconv.ParseUint(stored[i].Value, 10, 64); err != nil {
			return fmt.Errorf("%s has a damaged seed: %w", c.Dir, err)
		}
	}
	settings = append(settings, Setting{"--seed", strconv.FormatUint(c.Seed, 10)})
	if len(stored) == 0 {
		return c.store.saveSettings(settings)
	}
	if changes := differences(stored, settings); len(changes) > 0 {
		advice := "Restore them, or choose a new --campaign-dir."
		if slices.ContainsFunc(changes, func(change string) bool { return strings.HasPrefix(change, contentOf) }) {
			advice += "\nA file that is compiled also changes with its headers, and may with the version of irsift."
		}
		return errs.Inputf("cannot resume %s, because these differ:\n  %s\n%s", c.Dir, strings.Join(changes, "\n  "), advice)
	}
	slog.Info("resuming " + c.Dir)
	return nil
}

func differences(stored, given []Setting) (changes []string) {
	was := map[string]string{}
	for _, s := range stored {
		was[s.Name] = s.Value
	}
	for _, s := range given {
		if old, ok := was[s.Name]; !ok {
			changes = append(changes, s.Name+" is new")
		} else if old != s.Value {
			changes = append(changes, fmt.Sprintf("%s was %q and is now %q", s.Name, old, s.Value))
		}
		if s.Name == "command" && len(changes) > 0 {
			return changes // the rest cannot be compared
		}
		delete(was, s.Name)
	}
	for _, s := range stored {
		if _, gone := was[s.Name]; gone {
			changes = append(changes, s.Name+" is gone")
		}
	}
	return changes
}

// SeedFor derives the seed of one piece of the campaign from its place in it.
func (c *Campaign) SeedFor(place ...int) uint64 {
	sum := sha256.Sum256(fmt.Append(nil, c.Seed, place))
	return binary.LittleEndian.Uint64(sum[:])
}

// Elapsed returns the running time up to the last commit, over all the processes
// that have run the campaign. So units that were cut short do not count.
func (c *Campaign) Elapsed() time.Duration { return time.Duration(c.store.elapsed.Load()) }

// Clock returns what Elapsed was when the units folded so far were committed. It is the same on resume.
func (c *Campaign) Clock() time.Duration { return c.clock }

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

// ErrTimeUp ends a round that the time limit cut short.
var ErrTimeUp = errors.New("the time limit was reached")

func (c *Campaign) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	if !c.Timed() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadlineCause(ctx, c.deadline, ErrTimeUp)
}
