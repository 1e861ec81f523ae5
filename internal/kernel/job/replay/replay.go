// Package replay runs the test case of a finding again, on the source as it is now, to tell
// whether the bug is still there. It owns the files of a finding that this takes.
package replay

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/target"
	"github.com/irsift/irsift/internal/toolchain"
)

const (
	recordName    = "replay.json"
	recordVersion = 1
	caseName      = "case"
)

// A Record is what it takes to run a finding's test case again.
type Record struct {
	Version        int             `json:"version"`
	Source         frontend.Source `json:"source"`
	Toolkit        string          `json:"toolkit"` // empty for the built-in headers
	Torch          frontend.Torch  `json:"torch,omitzero"`
	Target         string          `json:"target,omitempty"` // the folder that was fuzzed in place of the source
	Backend        module.Backend  `json:"device"`           // that shows the failure
	Kernel         string          `json:"kernel"`
	Spec           manifest.Spec   `json:"manifest"`
	Schedule       uint32          `json:"schedule"`
	IterationLimit uint64          `json:"patience"`
	IsWarning      bool            `json:"warning,omitempty"`
	Case           []byte          `json:"-"` // encoded, in a file of its own
}

// Files returns the record as files for a finding's folder.
func (r Record) Files() ([]campaign.File, error) {
	r.Version = recordVersion
	var encoded bytes.Buffer
	if err := files.EncodeJSON(&encoded, r); err != nil {
		return nil, err
	}
	return []campaign.File{{Name: caseName, Content: r.Case}, {Name: recordName, Content: encoded.Bytes()}}, nil
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	if has(campaign.ReportName) && !has(recordName) { // a finding of some other command
		return r, errs.Inputf("%s cannot be replayed; its report.txt has the command that reproduces it", dir)
	}
	if err := files.ReadVersioned(filepath.Join(dir, recordName), recordVersion, &r); err != nil {
		return r, err
	}
	if r.Case, err = os.ReadFile(filepath.Join(dir, caseName)); err != nil {
		return r, errs.Inputf("%w", err)
	}
	return r, nil
}

// Request returns the request for the source or the built target that was fuzzed.
// If source or cudaPath is not empty, it takes the place of the recorded one.
func (r Record) Request(source, cudaPath string) (prepare.Request, error) {
	path := cmp.Or(source, r.Target, r.Source.Path)
	if _, err := os.Stat(path); err != nil {
		return prepare.Request{}, errs.Inputf("%w; if the source has moved, name it with --source", err)
	}
	if target.Exists(path) {
		return prepare.Input{Operands: []string{path}}.Request()
	}
	r.Source.Path = path
	toolkit, err := frontend.FindToolkit(cmp.Or(cudaPath, r.Toolkit, frontend.NoToolkit))
	toolkit.Torch = r.Torch
	return prepare.Request{Sources: []frontend.Source{r.Source}, Toolkit: toolkit}, err
}

// Replay runs the test case on the request's source or target. The failure is nil if it
// passes. If the kernel has become unsupported, the error is an errs.Undecided.
func (r Record) Replay(ctx context.Context, host *toolchain.Host, request prepare.Request) (*explain.Failure, error) {
	request.Kernel = r.Kernel
	selection, err := request.PrepareFor(ctx, host, r.Backend, []manifest.Spec{r.Spec})
	if err != nil {
		return nil, err
	}
	entry := selection.Entries[0]
	session := host.NewSession()
	defer session.Close()
	failure, err := r.run(ctx, session, entry)
	if unsupported := abi.AsUnsupported(err); unsupported != nil {
		return nil, errs.Undecided(entry.Kernel.Name + " is now unsupported: " + unsupported.Reason)
	}
	return failure, err
}

func (r Record) run(ctx context.Context, session *toolchain.Session, entry *prepare.Entry) (*explain.Failure, error) {
	if entry.Unsupported != nil {
		return nil, entry.Unsupported
	}
	if r.Backend == module.CUDA {
		if err := entry.LoadPTX(ctx, session); err != nil {
			return nil, err
		}
	}
	oracle, stop, err := entry.Oracle(ctx, session, r.IterationLimit, true)
	if err != nil {
		return nil, err
	}
	defer stop()
	verdict, c, err := oracle.Replay(ctx, r.Case, r.Schedule)
	if err != nil || verdict.Fault.Kind == device.NoFault {
		return nil, err
	}
	failure := explain.NewFailure(entry.Contract, verdict, c)
	failure.WasFinding = !r.IsWarning
	return &failure, nil
}
