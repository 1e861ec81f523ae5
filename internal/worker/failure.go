package worker

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/lazy"
)

// A FailureKind is a way in which native code fails to finish.
type FailureKind string

// The kinds of failure.
const (
	Crash       FailureKind = "crash"
	Hang        FailureKind = "hang"
	OutOfMemory FailureKind = "out-of-memory"
)

// A Failure is what the code in a child did instead of finishing.
type Failure struct {
	Kind   FailureKind `json:"kind"`
	Reason string      `json:"reason"` // completes a sentence: "crashed with SIGSEGV"
	Stderr string      `json:"stderr,omitempty"`
}

func (f *Failure) Error() string {
	return strings.TrimSpace(f.Reason + "\n" + f.Stderr)
}

// AsFailure returns the Failure in err, or nil.
func AsFailure(err error) *Failure {
	failure, _ := errors.AsType[*Failure](err)
	return failure
}

var errKilled = errors.New("was killed from outside, perhaps for lack of memory")

// retryKilled repeats work whose process somebody else killed, which says
// nothing about the code that it ran.
func retryKilled[T any](work func() (T, error)) (result T, err error) {
	const attempts = 5
	for range attempts {
		result, err = work()
		if !errors.Is(err, errKilled) {
			break
		}
		slog.Debug("retrying", "error", err)
	}
	return result, err
}

// goSignalReport starts what the Go runtime prints, before it exits with status
// 2, when native code faults on a thread that Go created.
var goSignalReport = lazy.Regexp(`(?m)^(SIG[A-Z]+): .*\nPC=`)

// signal returns the signal that ended the child, or the tool behind it.
func (c *child) signal() (syscall.Signal, bool) {
	status, _ := c.cmd.ProcessState.Sys().(syscall.WaitStatus)
	if status.Signaled() {
		return status.Signal(), true
	}
	signal := syscall.Signal(status.ExitStatus() - 128)
	return signal, c.mayBeWrapped && signal > 0 && signal <= syscall.SIGTERM
}

var noSpace = lazy.Regexp(`(?im)^.*(no space left on device|disk quota exceeded).*$`)

// outOfSpace returns an error if the child failed because a disk is full.
// That must not be mistaken for a crash, or for code that does not link.
func (c *child) outOfSpace() error {
	if c.cmd.ProcessState.Success() {
		return nil
	}
	if complaint := noSpace().FindString(c.stderr.String()); complaint != "" {
		return fmt.Errorf("a disk is full, perhaps that of %s: %s", os.TempDir(), complaint)
	}
	return nil
}

// exitError explains why a child has exited in the middle of its work.
func (c *child) exitError() error {
	stderr := c.stderr.String()
	reason := fmt.Sprintf("exited with status %d", c.cmd.ProcessState.ExitCode())
	if signal, ok := c.signal(); ok {
		switch signal {
		case syscall.SIGKILL, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP:
			return fmt.Errorf("%s %w", c.cmd.Args[0], errKilled)
		default:
			reason = "crashed with " + unix.SignalName(signal)
		}
	} else if at := goSignalReport().FindStringSubmatchIndex(stderr); at != nil {
		reason = "crashed with " + stderr[at[2]:at[3]]
		stderr = stderr[:at[0]]
	}
	return &Failure{Kind: Crash, Reason: reason, Stderr: stderr}
}

// A headAndTail keeps the start and the end of what is written to it: compilers put
// their first error at the start, and crashing programs their message at the end.
type headAndTail struct {
	mu         sync.Mutex
	start, end []byte
	dropped    bool
	keep       int // bytes to keep of each, if more than the default
}

func (t *headAndTail) Write(p []byte) (int, error) {
	keep := max(t.keep, 16<<10)
	t.mu.Lock()
	defer t.mu.Unlock()
	room := min(len(p), keep-len(t.start))
	t.start = append(t.start, p[:room]...)
	t.end = append(t.end, p[room:]...)
	if len(t.end) > keep {
		t.end = t.end[len(t.end)-keep:]
		t.dropped = true
	}
	return len(p), nil
}

func (t *headAndTail) reset() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.start = nil
	t.end = nil
	t.dropped = false
}

func (t *headAndTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.dropped {
		return string(t.start) + "\n[...]\n" + string(t.end)
	}
	return string(t.start) + string(t.end)
}
