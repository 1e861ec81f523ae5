package launchers

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/launcher"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/toolchain"
)

// RecordName is the file that marks a finding's folder as a launcher's.
const RecordName = "launcher.json"

const (
	recordVersion = 1
	caseName      = "case"
)

// A Record is what it takes to make a finding's call again.
type Record struct {
	Version int `json:"version"`
	Request
	Dir       string        `json:"dir"` // that the paths start from
	Launcher  string        `json:"launcher"`
	Symbol    string        `json:"symbol"` // which tells overloads apart
	Spec      manifest.Spec `json:"manifest"`
	Schedule  uint32        `json:"schedule"`
	Kind      string        `json:"kind"`
	IsWarning bool          `json:"warning,omitempty"`
	Case      []byte        `json:"-"` // encoded, in a file of its own
}

func (r Record) files() ([]campaign.File, error) {
	r.Version = recordVersion
	var encoded bytes.Buffer
	err := files.EncodeJSON(&encoded, r)
	return []campaign.File{{Name: caseName, Content: r.Case}, {Name: RecordName, Content: encoded.Bytes()}}, err
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	if err := files.ReadVersioned(filepath.Join(dir, RecordName), recordVersion, &r); err != nil {
		return r, err
	}
	if r.Case, err = os.ReadFile(filepath.Join(dir, caseName)); err != nil {
		return r, errs.Inputf("%w", err)
	}
	return r, nil
}

// Replay builds the files in the folder where they were fuzzed, which becomes this process's own, and makes the call.
// It returns the finding, or nil if the call passes or is rejected. If there is no telling, the error is an
// errs.Undecided. A toolkit or a PyTorch that is not named, and is no longer where it was, is looked for.
func (r Record) Replay(
	ctx context.Context, tools *toolchain.Host, cudaPath, torch string,
) (found *campaign.Report, err error) {
	stillThere := func(dir string) string {
		if files.Exists(dir) {
			return dir
		}
		return ""
	}
	in := Input{Torch: cmp.Or(torch, stillThere(r.Toolkit.Torch.Root))}
	if in.Torch != "" {
		in.Torch = files.Canonical(in.Torch)
	}
	if r.Toolkit, err = frontend.FindToolkit(cmp.Or(cudaPath, stillThere(r.Toolkit.Root))); err != nil {
		return nil, err
	}
	if err := os.Chdir(r.Dir); err != nil {
		return nil, errs.Inputf("%w; if the sources have moved, name their folder with --source", err)
	}
	r.Jobs = runtime.NumCPU()
	r.Spec.Kernel.Value = r.Launcher
	s, err := in.named(ctx, tools, r.Request, []manifest.Spec{r.Spec})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	i := slices.IndexFunc(s.Entries, func(e *Entry) bool { return e.Function.Symbol == r.Symbol })
	return r.call(ctx, s, s.Entries[max(i, 0)].Launcher)
}

func (r Record) call(ctx context.Context, s *Set, l *launcher.Launcher) (found *campaign.Report, err error) {
	c, err := testcase.New(l.Contract, 0).Decode(r.Case)
	if err != nil {
		return nil, errs.Undecided("the case cannot be run: " + err.Error())
	}
	session := s.host.NewSession()
	defer session.Close()
	driver, err := s.newDriver(session)
	if err != nil {
		return nil, err
	}
	replay, err := l.Replay(ctx, driver, launcher.Input{Case: c, Schedule: r.Schedule})
	for _, failure := range replay.Failures {
		finding := s.findingOf(ctx, l, failure).Report
		finding.Warning = finding.Warning || r.IsWarning
		finding.Details += callOf(l, replay.Arguments)
		if found == nil || finding.Kind == r.Kind || found.Warning && !finding.Warning {
			found = &finding
		}
	}
	if err == nil && found == nil && replay.Undecided != "" {
		return nil, errs.Undecided(replay.Undecided)
	}
	return found, err
}
