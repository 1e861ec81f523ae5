package tune

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
)

// A stash makes a build compile files again, by moving their objects aside, and can put them back.
// The value is whether the build has made the object anew.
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
	if _, known := s[object]; !known && !isFile(aside(object)) && isFile(object) {
		s[object] = false
		return os.Rename(object, aside(object))
	}
	s[object] = s[object] || isFile(object)
	return remove(object)
}

// restore puts back the user's objects that the build did not replace. The others it removes, so that
// the next build compiles and links again: an old object would look either stale or, if touched, wrongly fresh.
func (s stash) restore() (err error) {
	for object, replaced := range s {
		if !replaced && !isFile(object) && isFile(aside(object)) {
			err = errors.Join(err, os.Rename(aside(object), object))
		} else {
			err = errors.Join(err, remove(object), remove(aside(object)))
		}
	}
	clear(s)
	return err
}

// keep leaves those objects as the build has them now.
func (s stash) keep(objects ...string) (err error) {
	for _, object := range objects {
		if isFile(object) {
			err = errors.Join(err, remove(aside(object)))
			delete(s, object)
		}
	}
	return err
}

// keepUnchanged keeps those objects that the build made just as they were. A check may have another compiler, or other flags.
func (s stash) keepUnchanged(objects []string) error {
	return s.keep(slices.DeleteFunc(slices.Clone(objects), func(object string) bool {
		was, absent := os.ReadFile(aside(object))
		is, _ := os.ReadFile(object)
		return absent == nil && !bytes.Equal(was, is)
	})...)
}
