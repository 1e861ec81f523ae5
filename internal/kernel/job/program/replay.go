package program

// This file runs a program again, to tell whether a finding is still there.

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/toolchain"
)

// RecordName is the file that marks a finding's folder as a program's.
const RecordName = "program.json"

const recordVersion = 1

// A Record is what it takes to run a finding's program again, and to know the finding.
type Record struct {
	Version int `json:"version"`
	Program
	Seed    uint64 `json:"seed"`
	Kind    string `json:"kind"`
	Subject string `json:"subject"` // the kernel, or the function of the host
}

func (r Record) files() ([]campaign.File, error) {
	r.Version = recordVersion
	var encoded bytes.Buffer
	err := files.EncodeJSON(&encoded, r)
	return []campaign.File{{Name: RecordName, Content: encoded.Bytes()}}, err
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	err = files.ReadVersioned(filepath.Join(dir, RecordName), recordVersion, &r)
	return r, err
}

// Replay builds and runs the program in the folder where it ran, which becomes this process's own. It returns the
// finding, or nil if that is gone. If the program does not get as far, the error is an errs.Undecided.
func (r Record) Replay(ctx context.Context, host *toolchain.Host) (found *campaign.Report, err error) {
	if err := os.Chdir(r.Dir); err != nil {
		return nil, errs.Inputf("%w; if the program has moved, name its folder with --source", err)
	}
	path, remove, err := r.build(ctx, host, runtime.NumCPU())
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, remove()) }()
	again := r.newRun(host, r.Seed, runtime.NumCPU())
	defer again.session.Close()
	again.report = func(f hosted.Finding) error {
		if f.Kind == r.Kind && f.Subject == r.Subject && (found == nil || found.Warning && !f.Warning) {
			found = &f.Report
		}
		return nil
	}
	ending, err := again.execute(ctx, path, os.Stderr, 0)
	if why := again.whyIncomplete(ending); err == nil && found == nil && why != "" {
		return nil, errs.Undecided("the finding did not come again, but " + why)
	}
	return found, err
}
