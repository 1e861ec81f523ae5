// Package worker runs native code in supervised child processes.
//
// A child that crashes, hangs or outgrows its memory cap yields a *Failure,
// which callers treat as a result. Any other error means that the machine, not
// the tested code, is at fault. No child outlives this process.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Limits bound one run of a tool or one call to a worker.
type Limits struct {
	Time   time.Duration
	Memory int64 // resident bytes; zero means DefaultMemory
}

// DefaultMemory is the usual cap on a child's resident memory.
const DefaultMemory = 4 << 30

const pollInterval = 20 * time.Millisecond

// LevelTrace is the log level of every process that is started.
const LevelTrace = slog.LevelDebug - 4

// A child is one running process and its process group.
type child struct {
	cmd    *exec.Cmd
	stderr headAndTail
	exited chan struct{}

	mayBeWrapped bool // see Tool
}

// start runs cmd in a process group of its own. That keeps Ctrl-C from it, which
// would look like a crash, and lets one signal end all that it starts.
func start(cmd *exec.Cmd, keepStderr int) (*child, error) {
	slog.Log(context.Background(), LevelTrace, "starting", "command", cmd.Args)
	lifeline, held, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer lifeline.Close()
	c := &child{cmd: cmd, stderr: headAndTail{keep: keepStderr}, exited: make(chan struct{})}
	cmd.Stderr = &c.stderr
	cmd.ExtraFiles = append(cmd.ExtraFiles, lifeline)
	cmd.WaitDelay = time.Second
	// Pdeathsig covers the moment before the lifeline is armed.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		held.Close()
		return nil, err
	}
	err = armLifeline(lifeline, cmd.Process.Pid)
	go func() {
		_ = cmd.Wait() // ProcessState tells how it ended
		held.Close()
		// libomp leaves this file behind, in memory, unless its process exits.
		_ = os.Remove(fmt.Sprintf("/dev/shm/__KMP_REGISTERED_LIB_%d_%d", cmd.Process.Pid, os.Getuid()))
		close(c.exited)
	}()
	if err != nil {
		c.kill()
		return nil, fmt.Errorf("supervising %s: %w", cmd.Path, err)
	}
	return c, nil
}

// armLifeline has the kernel kill the process group when the other end of the
// pipe closes. Only this process holds that end, so even kill -9 of it takes
// down grandchildren, such as the tool behind a wrapper script.
func armLifeline(pipe *os.File, group int) error {
	set := func(command, value int) error {
		_, err := unix.FcntlInt(pipe.Fd(), command, value)
		return err
	}
	return errors.Join(
		set(unix.F_SETOWN, -group),
		set(unix.F_SETSIG, int(unix.SIGKILL)),
		set(unix.F_SETFL, unix.O_ASYNC),
	)
}

func (c *child) kill() {
	select {
	case <-c.exited:
	default:
		_ = syscall.Kill(-c.cmd.Process.Pid, syscall.SIGKILL) // it may just have exited
		<-c.exited
	}
}

// supervise waits for done. It kills the child if a limit or ctx ends first.
//
// Time is counted in polls, not by the clock, so that Ctrl-Z or a suspended
// laptop is not taken for a hang. Memory is polled too, because RLIMIT_AS and
// RLIMIT_DATA count mappings that Go and sparse buffers never touch.
func (c *child) supervise(ctx context.Context, limits Limits, done <-chan struct{}) error {
	if limits.Memory == 0 {
		limits.Memory = DefaultMemory
	}
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for waited := time.Duration(0); waited < limits.Time; waited += pollInterval {
		select {
		case <-done:
			return nil
		case <-ctx.Done():
			c.kill()
			return context.Cause(ctx)
		case <-poll.C:
		}
		if c.residentBytes() > limits.Memory {
			return c.stop(OutOfMemory, fmt.Sprintf("used more than %d MiB of memory", limits.Memory>>20))
		}
	}
	return c.stop(Hang, fmt.Sprintf("did not finish in %v", limits.Time))
}

func (c *child) stop(kind FailureKind, reason string) *Failure {
	c.kill()
	return &Failure{Kind: kind, Reason: reason, Stderr: c.stderr.String()}
}

func (c *child) residentBytes() int64 {
	var size, resident int64
	statm, _ := os.ReadFile(fmt.Sprintf("/proc/%d/statm", c.cmd.Process.Pid))
	_, _ = fmt.Sscan(string(statm), &size, &resident) // a child that has exited holds nothing
	return resident * int64(os.Getpagesize())
}
