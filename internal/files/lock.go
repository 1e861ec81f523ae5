package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/errs"
)

// Locks are fcntl locks on regular files, since NFS passes those to its server. It keeps
// a lock on a folder to one host. The kernel lifts a lock however its process ends.

// ErrLocked says that another process has the lock.
var ErrLocked = errors.New("locked by another process")

// TryLock creates and locks the file, until it is closed. It fails if the lock would not hold on other hosts.
func TryLock(path string) (*os.File, error) {
	dir := Canonical(filepath.Dir(path))
	mounts, _ := mountinfo.GetMounts(mountinfo.ParentsFilter(dir)) // /proc may be hidden
	if option := localLockOption(dir, mounts); option != "" {
		return nil, errs.Inputf("its file system is mounted with %s, so other hosts would not see the lock", option)
	}
	return lock(path, unix.F_OFD_SETLK)
}

// localLockOption returns the mount option with which NFS, SMB or Lustre keeps a folder's locks to this host, or "".
func localLockOption(dir string, mounts []*mountinfo.Info) string {
	var nearest mountinfo.Info
	for _, mount := range mounts {
		holds := strings.HasPrefix(dir+"/", strings.TrimSuffix(mount.Mountpoint, "/")+"/")
		if holds && len(mount.Mountpoint) >= len(nearest.Mountpoint) {
			nearest = *mount
		}
	}
	local := []string{"nolock", "local_lock=all", "local_lock=posix", "nobrl", "localflock"}
	for option := range strings.SplitSeq(nearest.VFSOptions, ",") {
		if slices.Contains(local, option) {
			return option
		}
	}
	return ""
}

func lock(path string, command int) (*os.File, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		err = unix.FcntlFlock(file.Fd(), command, &unix.Flock_t{Type: unix.F_WRLCK})
	}
	if err == nil {
		return file, nil
	}
	file.Close()
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) {
		return nil, ErrLocked
	}
	return nil, fmt.Errorf("its file system gives no lock: %w", err)
}

// IsLocked reports whether a process has the lock, without taking it.
func IsLocked(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	holder := unix.Flock_t{Type: unix.F_RDLCK}
	return unix.FcntlFlock(file.Fd(), unix.F_OFD_GETLK, &holder) == nil && holder.Type != unix.F_UNLCK
}

// Update replaces the file with what change makes of its content, which is nil if
// there is no file. Processes that update one file take turns, so no change is lost.
func Update(path string, change func(old []byte) ([]byte, error)) error {
	if info, err := os.Stat(path); err == nil && isStream(info) {
		return rewrite(path, nil, change)
	}
	unlock, err := lockBeside(path)
	if err != nil {
		return fmt.Errorf("cannot lock %s: %w", path, err)
	}
	defer unlock()
	old, err := Input{Path: path}.Read()
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return rewrite(path, old, change)
}

func rewrite(path string, old []byte, change func([]byte) ([]byte, error)) error {
	content, err := change(old)
	if err != nil {
		return err
	}
	return Write(path, content)
}

// lockBeside waits for a lock on a file beside path, which is itself about to be replaced.
func lockBeside(path string) (unlock func(), err error) {
	path, err = followLinks(path)
	if err != nil {
		return nil, err
	}
	name, err := beside(path, "."+filepath.Base(path)+".lock")
	if err != nil {
		return nil, err
	}
	for {
		file, err := lock(name, unix.F_OFD_SETLKW)
		if err != nil {
			return nil, err
		}
		// The last holder removes the file, so the one that we waited for may be gone.
		if hasName(file, name) {
			return func() {
				_ = os.Remove(name) // at worst it stays, and is used again
				file.Close()
			}, nil
		}
		file.Close()
	}
}

func hasName(file *os.File, name string) bool {
	open, openErr := file.Stat()
	named, namedErr := os.Stat(name)
	return openErr == nil && namedErr == nil && os.SameFile(open, named)
}
