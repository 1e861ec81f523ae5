package kernel

import (
	"context"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/toolchain"
)

// The files of a finding that a replay reads.
const (
	RecordName    = "replay.json"
	caseName      = "case"
	recordVersion = 1
)

// A Record is what it takes to run a finding's case again.
type Record struct {
	Version        int             `json:"version"`
	Source         frontend.Source `json:"source"`
	Toolkit        string          `json:"toolkit"`          // empty for the built-in headers
	Target         string          `json:"target,omitempty"` // the folder that was fuzzed in place of the source
	Device         Device          `json:"device"`           // that shows the failure
	Kernel         string          `json:"kernel"`
	Spec           manifest.Spec   `json:"manifest"`
	Schedule       uint32          `json:"schedule"`
	IterationLimit uint64          `json:"patience"`

	file []byte // the case
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	if err := files.ReadVersioned(filepath.Join(dir, RecordName), recordVersion, &r); err != nil {
		return r, err
	}
	if r.file, err = os.ReadFile(filepath.Join(dir, caseName)); err != nil {
		return r, errs.Inputf("%w", err)
	}
	return r, nil
}

// Replay runs the case on the request's source or target as it is now. The failure is nil if it passes.
func (r Record) Replay(ctx context.Context, host *toolchain.Host, request Request) (*explain.Failure, error) {
	request.Kernel = r.Kernel
	selection, err := request.PrepareFor(ctx, host, r.Device, []manifest.Spec{r.Spec})
	if err != nil {
		return nil, err
	}
	s := selection.Subjects[0]
	session := host.NewSession()
	defer session.Close()
	if s.Kernel.Refusal == "" && r.Device == CUDA {
		if s.Kernel.Refusal, err = s.setup(CUDA).admit(ctx, session); err != nil {
			return nil, err
		}
	}
	if s.Kernel.Refusal != "" {
		return nil, errs.Undecided(s.Kernel.Name + " is now refused: " + s.Kernel.Refusal)
	}
	rig, err := s.setup(r.Device).open(session, true)
	if err != nil {
		return nil, err
	}
	defer rig.rest(ctx)
	verdict, c, err := rig.judge(r.IterationLimit).Replay(ctx, r.file, r.Schedule)
	if err != nil || verdict.Fault.Kind == device.NoFault {
		return nil, err
	}
	return &explain.Failure{Contract: rig.subject.Contract, Verdict: verdict, Case: c}, nil
}
