package hunt

// `irsift replay` validates a finding's reproducer again, perhaps with another version of LLVM.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/toolchain"
)

// RecordName is the file that makes a finding of this package replayable.
const RecordName = "route.json"

const recordVersion = 1

// A Record says how a finding's reproducer fails.
type Record struct {
	Version int             `json:"version"`
	LLVM    string          `json:"llvm"` // that it was found with
	Config  validate.Config `json:"route"`
	Stage   lower.StageName `json:"stage"`
	// ToolFailed is set if a tool crashed, hung or made invalid IR, as against a wrong program.
	ToolFailed bool             `json:"broke_down"`
	Finding    campaign.Finding `json:"finding"`

	program string
}

// ReadRecord reads a finding's folder.
func ReadRecord(dir string) (r Record, err error) {
	if err := files.ReadVersioned(filepath.Join(dir, RecordName), recordVersion, &r); err != nil {
		return r, err
	}
	program, err := files.Input{Path: filepath.Join(dir, reproducerName)}.Read()
	r.program = string(program)
	return r, err
}

// Replay returns the failure if the toolchain has the defect. If there is no telling, undecided says why.
func (r Record) Replay(
	ctx context.Context, session *toolchain.Session,
) (failure *validate.Failure, undecided string, err error) {
	// A pass that this version lacks is not one that has been fixed.
	err = r.Config.Check(ctx, session)
	if errs.IsInput(err) {
		return nil, "it rejects the finding's passes: " + err.Error(), nil
	}
	if err != nil {
		return nil, "", err
	}
	spellings := spellingsOf(r.program)
	generics, err := lower.Generics(ctx, session.Toolchain, spellings)
	if err != nil {
		return nil, "", err
	}
	valid := slices.IndexFunc(generics, func(generic string) bool { return generic != "" })
	if valid < 0 {
		_, rejection := lower.Generic(ctx, session.Toolchain, reproducerName, []byte(r.program))
		return nil, fmt.Sprint(rejection), ctx.Err()
	}
	result, err := newTester(session, checker.DefaultBudget).validateOne(ctx, r.Config, spellings[valid])
	if err != nil {
		return nil, "", err
	}
	switch f := result.Failure; {
	case f != nil && f.Stage == r.Stage && f.ToolFailed() == r.ToolFailed:
		return new(reword(*f, r.Finding.Blame)), "", nil
	case f != nil:
		return nil, fmt.Sprintf("it fails in another way: %s at %s: %s", f.Kind, f.Blame, f.Message), nil
	case result.Ran, r.ToolFailed && r.toolIsFixed(result.Stages):
		return nil, "", nil
	}
	return nil, result.Inconclusive, nil
}

// toolIsFixed reports whether the tool that failed now does its work, or declines it with a diagnostic.
func (r Record) toolIsFixed(stages lower.Stages) bool {
	stage := stages.Named(r.Stage)
	return stage.Text != nil || stage.Problem != nil && stage.Problem.Blame == r.Finding.Blame
}

// LLVM 20 gave omp.atomic.read a type for each address, and took the terminator from omp.wsloop.
// The generic form is no way round that, as it differs between versions for most constructs.
var (
	readTypes = lazy.Regexp(`(omp\.atomic\.read .* : )(?:!llvm\.ptr, )+`)
	loopEnd   = lazy.Regexp(`(omp\.yield\s+\}\s+)(?:omp\.terminator\s+)?\}`)
)

// spellingsOf returns the program as it is, and as the older and the newer versions write it.
func spellingsOf(program string) [][]byte {
	respell := func(types, end string) []byte {
		retyped := readTypes().ReplaceAllString(program, "${1}"+types)
		return []byte(loopEnd().ReplaceAllString(retyped, "${1}"+end))
	}
	older := respell("!llvm.ptr, ", "omp.terminator }")
	newer := respell("!llvm.ptr, !llvm.ptr, ", "}")
	return [][]byte{[]byte(program), older, newer}
}
