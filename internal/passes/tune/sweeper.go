package tune

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A sweeper is a process that tidies the build when irsift ends, even by kill -9. Most builds need none, since the
// stash's links dangle by then. But GNU as cannot write to such a link, and a build in which objects are no
// targets of their own, as with libtool or .SECONDARY, compiles a file again only if its source is newer.
type sweeper struct {
	shell *exec.Cmd
	notes io.WriteCloser
	sent  map[string]bool
}

// sweep reads notes until irsift closes the pipe. $0 is the folder of the stash.
const sweep = `while IFS= read -r note; do
	case $note in vetted) vetted=1 ;; *) set -- "$@" "$note" ;; esac
done
for note; do
	path=${note#* }
	case $note in
	object*) case $(readlink "$path") in */` + trialPrefix + `*) rm -f "$path" ;; esac ;;
	source*) [ "$vetted" = 1 ] || touch -c "$path" ;;
	esac
done
rm -rf "$0"`

func startSweeper(folder string) (_ *sweeper, err error) {
	s := &sweeper{shell: exec.Command("sh", "-c", "vetted=0\n"+sweep, folder), sent: map[string]bool{}}
	s.shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of the terminal's signals
	if s.notes, err = s.shell.StdinPipe(); err != nil {
		return nil, err
	}
	return s, s.shell.Start()
}

func (s *sweeper) send(note string) {
	if !s.sent[note] {
		s.sent[note] = true
		fmt.Fprintln(s.notes, note)
	}
}

// watchObject has the object removed if it is left as a link to a trial's.
func (s *sweeper) watchObject(path string) { s.send("object " + path) }

// watchSource has the source's time updated, unless the build ends vetted.
func (s *sweeper) watchSource(path string) { s.send("source " + path) }

// vetted says that the build holds only code that the check has passed.
func (s *sweeper) vetted() { s.send("vetted") }

func (s *sweeper) close() error { return errors.Join(s.notes.Close(), s.shell.Wait()) }
