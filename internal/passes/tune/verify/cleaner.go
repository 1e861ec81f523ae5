package verify

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"syscall"
)

// A cleaner is a shell that tidies the build when irsift ends, even by kill -9. Most builds need none, since the
// stash's links dangle by then. But GNU as cannot write to such a link, and a build in which objects are no
// targets of their own, as with libtool or .SECONDARY, compiles a file again only if its source is newer.
type cleaner struct {
	shell    *exec.Cmd
	messages io.WriteCloser
	sent     map[string]bool
}

// cleanScript reads messages until irsift closes the pipe, and only then acts. $0 is the folder of the stash.
const cleanScript = `tested=0
while IFS= read -r message; do
	case $message in
	tested) tested=1 ;;
	*) set -- "$@" "$message" ;;
	esac
done
for message; do
	path=${message#* }
	case $message in
	object*) case $(readlink "$path") in */` + trialPrefix + `*) rm -f "$path" ;; esac ;;
	image*) [ "$tested" = 1 ] || rm -f "$path" ;;
	source*) [ "$tested" = 1 ] || touch -c "$path" ;;
	esac
done
rm -rf "$0"`

func startCleaner(folder string) (*cleaner, error) {
	shell := exec.Command("sh", "-c", cleanScript, folder)
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // out of reach of the terminal's signals
	messages, err := shell.StdinPipe()
	if err != nil {
		return nil, err
	}
	return &cleaner{shell: shell, messages: messages, sent: map[string]bool{}}, shell.Start()
}

func (c *cleaner) send(message string) {
	if !c.sent[message] {
		c.sent[message] = true
		fmt.Fprintln(c.messages, message)
	}
}

// watchObject has the object removed if it is left as a link to a trial's.
func (c *cleaner) watchObject(path string) { c.send("object " + path) }

// watchImage has the image removed, unless markTested is called. A tool such as strip may have replaced its link.
func (c *cleaner) watchImage(path string) { c.send("image " + path) }

// watchSource has the source's time updated, unless markTested is called.
func (c *cleaner) watchSource(path string) { c.send("source " + path) }

// markTested says that the build holds only code that the check has passed.
func (c *cleaner) markTested() { c.send("tested") }

func (c *cleaner) close() error { return errors.Join(c.messages.Close(), c.shell.Wait()) }
