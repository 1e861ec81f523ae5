package tune

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// A stash makes a build compile files again, by moving their objects aside, and can put them back.
// The value is whether there was an object to save.
type stash map[string]bool

func aside(object string) string {
	return filepath.Join(filepath.Dir(object), "."+filepath.Base(object)+".irsift")
}

func isFile(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

func remove(path string) error {
	if !isFile(path) {
		return nil
	}
	return os.Remove(path)
}

// clear takes an object out of the build. Only the user's own is saved, which a killed irsift may have done already.
func (s stash) clear(object string) error {
	if _, known := s[object]; !known {
		if s[object] = isFile(aside(object)); !s[object] && isFile(object) {
			s[object] = true
			return os.Rename(object, aside(object))
		}
	}
	return remove(object)
}

// restore puts the user's objects back. One that was replaced looks new, so that the next build links again.
func (s stash) restore() (err error) {
	for object, saved := range s {
		if !saved {
			err = errors.Join(err, remove(object))
			continue
		}
		_, absent := os.Stat(object)
		if problem := os.Rename(aside(object), object); problem != nil && !errors.Is(problem, fs.ErrNotExist) { // the check may clean
			err = errors.Join(err, problem)
		} else if problem != nil {
			err = errors.Join(err, remove(object))
		} else if absent == nil {
			err = errors.Join(err, os.Chtimes(object, time.Time{}, time.Now()))
		}
	}
	clear(s)
	return err
}

// discard keeps the objects that the build has now.
func (s stash) discard() (err error) {
	for object := range s {
		if isFile(object) {
			err = errors.Join(err, remove(aside(object)))
			delete(s, object)
		}
	}
	return err
}
