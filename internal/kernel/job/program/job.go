package program

// This file is the campaign of `kernel run`.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Job runs a program once.
type Job struct {
	Program
	// KeepsOutput is set if what the program prints goes to a file of the campaign, and not through.
	KeepsOutput bool
	path        string
	remove      func() error
}

// Build makes the job ready to run. The caller must close it.
func (j *Job) Build(ctx context.Context, host *toolchain.Host, jobs int) (err error) {
	j.path, j.remove, err = j.build(ctx, host, jobs)
	return err
}

// Close removes what Build has made.
func (j *Job) Close() error {
	if j.remove == nil {
		return nil
	}
	return j.remove()
}

// Settings returns what a campaign's findings are about.
func (j *Job) Settings() []campaign.Setting {
	hash, _ := cache.HashFile(j.path) // a command on the PATH has none
	return []campaign.Setting{
		{Name: "the program", Value: cache.Key(j.Executable, hash)[:12]},
		{Name: "--args", Value: shell.Join(j.Args...)},
	}
}

// Run runs the program. It returns what it has even if it is cut short.
func (j *Job) Run(ctx context.Context, c *campaign.Campaign) (result Result, err error) {
	r := j.newRun(c.Host, c.Seed, c.Jobs)
	defer r.session.Close()
	r.report = func(f hosted.Finding) (err error) {
		f.Replay = "irsift replay ."
		f.Details += "Replay builds and runs the program as it is then, and so tells whether a fix works."
		f.Files, err = Record{Program: j.Program, Seed: c.Seed, Kind: f.Kind, Subject: f.Subject}.files()
		return errors.Join(err, c.Report(f.Report))
	}
	var output io.Writer
	if j.KeepsOutput {
		result.Output = filepath.Join(c.Dir, "output.txt")
		file, err := os.Create(result.Output)
		if err != nil {
			return result, err
		}
		defer file.Close()
		output = file
	}
	ending, err := r.execute(ctx, j.path, output, c.TimeLimit())
	result.ExitStatus = ending.status
	result.Incomplete = r.whyIncomplete(ending)
	r.summarise(&result, c)
	c.Overview = result.overview
	return result, err
}

func (p Program) newRun(host *toolchain.Host, seed uint64, jobs int) *run {
	r := &run{Program: p, session: host.NewSession(), seed: seed, jobs: jobs, stacks: hosted.Symbolizer{}}
	r.counts = map[*hosted.Kernel]launchCounts{}
	return r
}

// execute runs the program, and then reports what its ending decides.
func (r *run) execute(ctx context.Context, path string, output io.Writer, limit time.Duration) (exit, error) {
	ending, err := r.runProcess(ctx, path, output, limit)
	// A test may crash a child on purpose, and a program that gives up has no need to free its memory.
	last := r.crashes
	if ending.status == 0 {
		last = r.leaks
	}
	for _, f := range last {
		err = errors.Join(err, r.add(f))
	}
	return ending, err
}

// whyIncomplete says why the run does not show the program to be clean, whatever its findings, or returns "".
func (r *run) whyIncomplete(ending exit) string {
	switch {
	case r.stopped != "":
		return r.stopped
	case ending.outOfTime:
		return "--time ran out"
	case ending.signal != 0:
		return "it was killed by " + unix.SignalName(ending.signal)
	case ending.status != 0:
		return fmt.Sprint("it exited with status ", ending.status)
	case r.processes == 0:
		return "nothing that it ran was built by `irsift nvcc`"
	case !slices.ContainsFunc(r.kernels, func(k *hosted.Kernel) bool { return r.counts[k].launches > 0 }):
		return "it launched no kernel"
	}
	return ""
}
