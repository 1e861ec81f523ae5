package worker

import (
	"bytes"
	"context"
	"os"
	"os/exec"
)

// A Tool is one run of a program that does its work and exits.
type Tool struct {
	Path  string
	Args  []string
	Env   []string // added to this process's environment
	Stdin []byte
}

// Output is what a tool that exited by itself left behind.
type Output struct {
	Stdout []byte
	Stderr string
	Status int
}

// Run runs the tool to its end. An exit status other than zero is no error.
func Run(ctx context.Context, tool Tool, limits Limits) (Output, error) {
	return retryKilled(func() (Output, error) {
		var stdout bytes.Buffer
		cmd := exec.Command(tool.Path, tool.Args...)
		cmd.Env = append(os.Environ(), tool.Env...)
		cmd.Stdin, cmd.Stdout = bytes.NewReader(tool.Stdin), &stdout
		c, err := start(cmd)
		if err != nil {
			return Output{}, err
		}
		if err := c.supervise(ctx, limits, c.exited); err != nil {
			return Output{}, err
		}
		if _, signalled := c.signal(); signalled {
			return Output{}, c.death()
		}
		return Output{Stdout: stdout.Bytes(), Stderr: c.stderr.String(), Status: cmd.ProcessState.ExitCode()}, nil
	})
}
