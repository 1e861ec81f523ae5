package kernel

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/device"
	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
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
	Version  int             `json:"version"`
	Source   frontend.Source `json:"source"`
	Toolkit  string          `json:"toolkit"` // empty for the built-in headers
	Kernel   string          `json:"kernel"`
	Spec     manifest.Spec   `json:"manifest"`
	Schedule uint32          `json:"schedule"`
	Patience uint64          `json:"patience"`

	file []byte // the case
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	path := filepath.Join(dir, RecordName)
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return r, err
	}
	if err := json.Unmarshal(text, &r); err != nil {
		return r, fault.Inputf("%s is damaged: %w", path, err)
	}
	if r.Version != recordVersion {
		return r, fault.Inputf("%s has format %d, and this irsift reads %d", path, r.Version, recordVersion)
	}
	if r.file, err = os.ReadFile(filepath.Join(dir, caseName)); err != nil {
		return r, fault.Inputf("%w", err)
	}
	return r, nil
}

// Replay compiles the source as it is now, and runs the case. The failure is nil if it passes.
func (r Record) Replay(ctx context.Context, host *toolchain.Host, toolkit frontend.Toolkit) (*explain.Failure, error) {
	request := Request{Sources: []frontend.Source{r.Source}, Toolkit: toolkit, Kernel: r.Kernel}
	selection, err := request.Prepare(ctx, host, []manifest.Spec{r.Spec})
	if err != nil {
		return nil, err
	}
	s := selection.Subjects[0]
	if s.Kernel.Refusal != "" {
		return nil, fault.Inputf("%s is now refused: %s", s.Kernel.Name, s.Kernel.Refusal)
	}
	session := host.NewSession()
	defer session.Close()
	judge, err := s.Judge(session, r.Patience)
	if err != nil {
		return nil, err
	}
	verdict, c, err := judge.Replay(ctx, r.file, r.Schedule)
	if err != nil || verdict.Fault.Kind == device.NoFault {
		return nil, err
	}
	return &explain.Failure{Contract: judge.Contract, Verdict: verdict, Case: c}, nil
}

// Judge returns what runs single cases of the subject, outside any campaign.
func (s *Subject) Judge(session *toolchain.Session, patience uint64) (*fuzz.Judge, error) {
	subject, reference := fuzz.Subject{Contract: s.Contract}, (*fuzz.Subject)(nil)
	var err error
	if subject.Device, err = deviceOfTarget(session, &s.Target); err == nil && s.Reference != nil {
		reference = &fuzz.Subject{}
		if reference.Contract, err = s.Contract.BindReference(&s.Reference.Kernel); err == nil {
			reference.Device, err = deviceOfTarget(session, s.Reference)
		}
	}
	return fuzz.NewJudge(subject, reference, patience, 0), err
}
