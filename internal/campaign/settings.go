package campaign

import (
	"fmt"
	"log/slog"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// A Setting is one thing that the results depend on. A campaign resumes only
// with the same settings. Budgets, such as a number of runs, are not settings.
type Setting struct {
	Name, Value string
	// IsLate is set if the value is not known until the job gives it to Settle.
	IsLate bool
}

// Names of settings.
const (
	commandSetting = "command"
	seedSetting    = "--seed"
	contentOf      = "the content of " // followed by the name of an input
)

// saveOrCheckSettings stores the settings of a new campaign, or checks that those of a resumed one are unchanged.
// It also sets the seed.
func (c *Campaign) saveOrCheckSettings(settings []Setting, seed *uint64) error {
	stored, err := c.store.settings()
	if err != nil {
		return err
	}
	if c.Seed, err = chooseSeed(seed, stored); err != nil {
		return fmt.Errorf("%s has a damaged seed: %w", c.Dir, err)
	}
	settings = append(settings, Setting{Name: seedSetting, Value: strconv.FormatUint(c.Seed, 10)})
	if len(stored) == 0 {
		return c.store.saveSettings(slices.DeleteFunc(settings, func(s Setting) bool { return s.IsLate }))
	}
	if changes := differences(stored, settings); len(changes) > 0 {
		return c.cannotResume(changes)
	}
	slog.Info("resuming " + c.Dir)
	return nil
}

// Settle stores a late setting, or checks that it is unchanged.
func (c *Campaign) Settle(setting Setting) error {
	stored, err := c.store.settings()
	if err != nil {
		return err
	}
	stored = slices.DeleteFunc(stored, func(s Setting) bool { return s.Name != setting.Name })
	if len(stored) == 0 {
		return c.store.saveSettings([]Setting{setting})
	}
	if changes := differences(stored, []Setting{setting}); len(changes) > 0 {
		return c.cannotResume(changes)
	}
	return nil
}

func (c *Campaign) cannotResume(changes []string) error {
	advice := "Restore them, or choose a new --campaign-dir."
	if slices.ContainsFunc(changes, func(change string) bool { return strings.HasPrefix(change, contentOf) }) {
		advice += "\nA file that is compiled also changes with its headers, and may with the version of irsift."
	}
	list := strings.Join(changes, "\n  ")
	return errs.Inputf("cannot resume %s, because these differ:\n  %s\n%s", c.Dir, list, advice)
}

// chooseSeed returns the user's seed, or else the stored one, or else a random one.
func chooseSeed(given *uint64, stored []Setting) (uint64, error) {
	if given != nil {
		return *given, nil
	}
	for _, s := range stored {
		if s.Name == seedSetting {
			return strconv.ParseUint(s.Value, 10, 64)
		}
	}
	return uint64(rand.Uint32()), nil // short enough to type
}

// differences describes each setting that was added, changed or removed.
func differences(stored, given []Setting) (changes []string) {
	unmatched := map[string]string{}
	for _, s := range stored {
		unmatched[s.Name] = s.Value
	}
	for _, s := range given {
		switch old, isStored := unmatched[s.Name]; {
		case s.IsLate:
		case !isStored:
			changes = append(changes, s.Name+" is new")
		case old != s.Value:
			changes = append(changes, fmt.Sprintf("%s was %q and is now %q", s.Name, old, s.Value))
		}
		if s.Name == commandSetting && len(changes) > 0 {
			return changes // the rest cannot be compared
		}
		delete(unmatched, s.Name)
	}
	for _, s := range stored {
		if _, gone := unmatched[s.Name]; gone {
			changes = append(changes, s.Name+" is gone")
		}
	}
	return changes
}

// StoredSetting returns the value that the campaign in a folder began with, which is "" if it had no such setting.
// If there is no campaign, or it cannot be read, isResumed is false and Open will say why.
func StoredSetting(dir, name string) (value string, isResumed bool) {
	path := filepath.Join(dir, storeName)
	if dir == "" || !files.Exists(path) {
		return "", false
	}
	s, err := openStore(path)
	if err != nil {
		return "", false
	}
	defer s.db.Close()
	stored, _ := s.settings()
	if i := slices.IndexFunc(stored, func(s Setting) bool { return s.Name == name }); i >= 0 {
		return stored[i].Value, true
	}
	return "", len(stored) > 0
}
