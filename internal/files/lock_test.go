package files

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sync/errgroup"

	"github.com/irsift/irsift/internal/must"
)

func TestOneHolderOfALock(t *testing.T) {
	t.Chdir(t.TempDir())
	held, err := TryLock("lock")
	must.OK(t, err)
	if _, err := TryLock("lock"); !errors.Is(err, ErrLocked) || !IsLocked("lock") {
		t.Errorf("a second lock gave %v", err)
	}
	must.OK(t, held.Close())
	if IsLocked("lock") || IsLocked("absent") {
		t.Error("a lock outlived its file")
	}
}

func TestMountsWhoseLocksStayOnOneHost(t *testing.T) {
	mounts, err := mountinfo.GetMountsFromReader(strings.NewReader(`1 0 8:1 / / rw - ext4 /dev/sda1 rw
2 1 0:40 / /home rw - nfs4 files:/home rw,vers=4.2,hard,local_lock=none
3 1 0:41 / /scratch rw - nfs files:/scratch rw,vers=3,hard,nolock,local_lock=all
4 3 0:42 / /scratch/ram rw - tmpfs tmpfs rw
5 1 0:43 / /my\040data rw - nfs4 files:/data rw,vers=4.1,local_lock=posix
6 1 0:44 / /flock rw - nfs4 files:/flock rw,vers=4.1,local_lock=flock
`), nil)
	must.OK(t, err)
	for dir, want := range map[string]string{
		"/tmp/run":         "",
		"/home/me/run":     "",
		"/scratch":         "nolock",
		"/scratch/run":     "nolock",
		"/scratchpad/run":  "",
		"/scratch/ram/run": "",
		"/my data/run":     "local_lock=posix",
		"/flock/run":       "",
	} {
		if got := localLockOption(dir, mounts); got != want {
			t.Errorf("%s: got %q, want %q", dir, got, want)
		}
	}
}

func TestUpdatesTakeTurns(t *testing.T) {
	t.Chdir(t.TempDir())
	must.OK(t, os.Symlink("list", "link"))
	const writers = 40
	var group errgroup.Group
	for i := range writers {
		group.Go(func() error {
			path := []string{"list", "link"}[i%2]
			return Update(path, func(old []byte) ([]byte, error) { return append(old, 'x'), nil })
		})
	}
	must.OK(t, group.Wait())
	refusal := errors.New("not mine")
	if err := Update("list", func([]byte) ([]byte, error) { return nil, refusal }); !errors.Is(err, refusal) {
		t.Errorf("got %v", err)
	}
	if text, _ := os.ReadFile("list"); !bytes.Equal(text, bytes.Repeat([]byte("x"), writers)) {
		t.Errorf("%d of %d updates are left", len(text), writers)
	}
	if entries, _ := os.ReadDir("."); len(entries) != 2 {
		t.Errorf("the folder has %v", entries)
	}
}
