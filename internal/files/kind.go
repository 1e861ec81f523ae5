package files

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/errs"
)

// A Kind is a format that irsift writes to a path of the user's choice. Such a file
// replaces only an earlier one of its kind, so that a slip on the command line loses nothing.
type Kind struct {
	Name    string // such as "a SARIF report"
	Matches func(content []byte) bool
}

// Check returns an error if writing to the path would destroy something else.
func (k Kind) Check(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return unreadable(path, err)
	case info.IsDir():
		return errs.Inputf("%s is a folder; name a file", path)
	case isStream(info):
		return nil
	case unix.Faccessat(unix.AT_FDCWD, path, unix.W_OK, unix.AT_EACCESS) != nil: // a rename would not ask
		return errs.Inputf("%s is read-only; choose another name", path)
	}
	content, err := Input{Path: path}.Read()
	if err == nil && len(content) > 0 && !k.Matches(content) {
		return errs.Inputf("%s exists, and is not %s that irsift wrote; remove it, or choose another name",
			path, k.Name)
	}
	return err
}

// Write is the package's Write, if Check allows it.
func (k Kind) Write(path string, data []byte) error {
	if err := k.Check(path); err != nil {
		return err
	}
	return Write(path, data)
}

// Same reports whether writing one path would replace the other's file, which need not exist yet.
func Same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return os.SameFile(infoA, infoB) && !isStream(infoA)
	}
	return Canonical(a) == Canonical(b)
}
