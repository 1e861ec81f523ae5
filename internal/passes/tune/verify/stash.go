package verify

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A stash makes a build compile files again, by moving their objects aside, and can put them back.
//
// The objects of a trial never enter the build. The launcher leaves symbolic links to them, which lead through a
// file descriptor of this process. However that ends, the links then dangle: make and Ninja take the objects for
// missing, compile them again, and link all that had them.
type stash struct {
	dir     *os.File
	folder  string          // for the objects of trials, as a path through dir
	rebuilt map[string]bool // for each object that was cleared, whether the build has made it anew
	cleaner *cleaner
}

func newStash() (*stash, error) {
	self, err := os.Readlink("/proc/self") // not Getpid, since /proc may be that of another namespace
	if err != nil {
		return nil, err
	}
	path, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	dir, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	// The random name keeps the links dangling when another process gets this one's number.
	folder := fmt.Sprintf("/proc/%s/fd/%d/%s%s", self, dir.Fd(), trialPrefix, rand.Text())
	if err := os.Mkdir(folder, 0o777); err != nil {
		return nil, err
	}
	cleaner, err := startCleaner(path)
	return &stash{dir: dir, folder: folder, rebuilt: map[string]bool{}, cleaner: cleaner}, err
}

const trialPrefix = "irsift-trial-"

func (s *stash) close() error {
	return errors.Join(s.restore(), s.dir.Close(), s.cleaner.close())
}

// track records whether the build has made an object anew.
func (s *stash) track(object string, rebuilt bool) {
	s.cleaner.watchObject(object)
	s.rebuilt[object] = rebuilt
}

// stashedPath is where the user's object waits meanwhile.
func stashedPath(object string) string {
	return filepath.Join(filepath.Dir(object), "."+filepath.Base(object)+".irsift")
}

// isFile is false for a device such as /dev/null, and true for any link.
func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Type()&^os.ModeSymlink == 0
}

func isTrial(object string) bool {
	target, _ := os.Readlink(object)
	return strings.HasPrefix(filepath.Base(filepath.Dir(target)), trialPrefix)
}

func remove(path string) error {
	if !isFile(path) {
		return nil
	}
	return os.Remove(path)
}

// clear takes an object out of the build. Only the user's own is saved.
func (s *stash) clear(object string) error {
	if _, known := s.rebuilt[object]; known {
		s.rebuilt[object] = s.rebuilt[object] || isFile(object)
		return s.discard(object)
	}
	s.track(object, false)
	if isFile(object) && !isTrial(object) {
		return os.Rename(object, stashedPath(object))
	}
	// What a killed irsift saved is older than the binaries that its check linked, and must not come back.
	return errors.Join(remove(object), remove(stashedPath(object)))
}

// discard removes an object, and what it links to if that is a trial's.
func (s *stash) discard(object string) (err error) {
	if target, _ := os.Readlink(object); filepath.Dir(target) == s.folder {
		err = remove(target)
	}
	return errors.Join(err, remove(object))
}

// restore puts back the user's objects that the build did not replace. The others it removes, so that
// the next build compiles and links again: an old object would look either stale or, if touched, wrongly fresh.
func (s *stash) restore() (err error) {
	for object, rebuilt := range s.rebuilt {
		if !rebuilt && !isFile(object) && isFile(stashedPath(object)) {
			err = errors.Join(err, os.Rename(stashedPath(object), object))
		} else {
			err = errors.Join(err, s.discard(object), remove(stashedPath(object)))
		}
	}
	clear(s.rebuilt)
	return err
}

// keep makes an object as the build has it now the user's own.
func (s *stash) keep(object string) error {
	info, err := os.Stat(object)
	if err != nil {
		return nil //nolint:nilerr // the build has none
	}
	if err := remove(stashedPath(object)); err != nil {
		return err
	}
	if isTrial(object) {
		code, err := os.ReadFile(object)
		if err != nil {
			return err
		}
		// With its time, so that what was linked from it stays up to date.
		copied := stashedPath(object)
		err = errors.Join(os.WriteFile(copied, code, info.Mode()), os.Chtimes(copied, time.Time{}, info.ModTime()))
		if err != nil {
			return err
		}
		if err := os.Rename(copied, object); err != nil {
			return err
		}
	}
	delete(s.rebuilt, object)
	return nil
}

// keepUnchanged keeps an object that the build made just as it was. A check may have another compiler, or other flags.
func (s *stash) keepUnchanged(object string) error {
	before, err := os.ReadFile(stashedPath(object))
	after, _ := os.ReadFile(object) // a missing one differs too
	if err == nil && !bytes.Equal(before, after) {
		return nil
	}
	return s.keep(object)
}
