package worker

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"math"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// A Tool is one run of a program that does its work and exits.
type Tool struct {
	Path  string
	Args  []string
	Env   []string // added to this process's environment
	Dir   string   // empty for this process's own
	Stdin []byte
	// Hidden has the prefixes of the environment variables that the tool does not inherit.
	Hidden []string
	// MayBeWrapped is set if Path may be a wrapper script. An exit status above 128 then means that
	// a signal ended the real tool.
	MayBeWrapped bool
	// MaxStdout, if set, is how much of stdout is kept. The rest is replaced by its hash.
	MaxStdout int
	// KeepStderr, if set, is how much of the start of stderr is kept, and of its end.
	KeepStderr int
}

// Output is what a tool that exited by itself left behind.
type Output struct {
	Stdout []byte
	Stderr string
	Status int
	CPU    time.Duration
}

// Run runs the tool to its end. An exit status other than zero is no error.
func Run(ctx context.Context, tool Tool, limits Limits) (Output, error) {
	return retryKilled(func() (Output, error) {
		stdout := &capped{room: cmp.Or(tool.MaxStdout, math.MaxInt)}
		cmd := exec.Command(tool.Path, tool.Args...)
		cmd.Dir = tool.Dir
		cmd.Stdin = bytes.NewReader(tool.Stdin)
		cmd.Stdout = stdout
		inherited := slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
			hides := func(prefix string) bool { return strings.HasPrefix(variable, prefix) }
			return slices.ContainsFunc(tool.Hidden, hides)
		})
		cmd.Env = slices.Concat(inherited, tool.Env)
		c, err := start(cmd, tool.KeepStderr)
		if err != nil {
			return Output{}, err
		}
		c.mayBeWrapped = tool.MayBeWrapped
		if err := c.supervise(ctx, limits, c.exited); err != nil {
			return Output{}, err
		}
		if err := c.outOfSpace(); err != nil {
			return Output{}, err
		}
		if _, signalled := c.signal(); signalled {
			return Output{}, c.exitError()
		}
		state := cmd.ProcessState
		return Output{
			Stdout: stdout.bytes(),
			Stderr: c.stderr.String(),
			Status: state.ExitCode(),
			CPU:    state.UserTime() + state.SystemTime(),
		}, nil
	})
}

// capped keeps a program that prints for ever from filling the memory.
type capped struct {
	room int
	kept []byte
	rest hash.Hash
}

func (c *capped) Write(p []byte) (int, error) {
	fits := min(len(p), c.room-len(c.kept))
	c.kept = append(c.kept, p[:fits]...)
	if fits < len(p) {
		if c.rest == nil {
			c.rest = sha256.New()
		}
		c.rest.Write(p[fits:])
	}
	return len(p), nil
}

func (c *capped) bytes() []byte {
	if c.rest == nil {
		return c.kept
	}
	return fmt.Appendf(c.kept, "\n[the rest has the SHA-256 %x]\n", c.rest.Sum(nil))
}
