package hunt

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/toolchain"
)

// RecordName is the file that makes a finding of this package replayable.
const RecordName = "route.json"

const recordVersion = 1

// A Record says how a finding's reproducer fails.
type Record struct {
	Version int    `json:"version"`
	LLVM    string `json:"llvm"` // that it was found with
	Route   Route  `json:"route"`
	Stage   string `json:"stage"`
	// BrokeDown is set if a tool crashed, hung or made invalid IR, as against a wrong program.
	BrokeDown bool             `json:"broke_down"`
	Finding   campaign.Finding `json:"finding"`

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

// Replay returns the failure if the toolchain has the defect. If there is no telling, the doubt says why.
func (r Record) Replay(ctx context.Context, session *toolchain.Session) (failure *Failure, doubt string, err error) {
	e, err := newExaminer(ctx, session, checker.DefaultBudget)
	if err != nil {
		return nil, "", err
	}
	// A pass that this version lacks is not one that has been fixed.
	if err := r.Route.Check(ctx, session); errs.IsInput(err) {
		return nil, "it rejects the finding's passes: " + err.Error(), nil
	} else if err != nil {
		return nil, "", err
	}
	spellings := spellingsOf(r.program)
	generics, err := lower.Generics(ctx, e.Toolchain, spellings)
	valid := slices.IndexFunc(generics, func(generic string) bool { return generic != "" })
	if err != nil {
		return nil, "", err
	} else if valid < 0 {
		_, refusal := lower.Generic(ctx, e.Toolchain, reproducerName, spellings[0])
		return nil, fmt.Sprint(refusal), ctx.Err()
	}
	verdicts, err := e.examine(ctx, r.Route, spellings[valid])
	if err != nil {
		return nil, "", err
	}
	switch v := verdicts[0]; {
	case v.failure != nil && v.failure.Stage == r.Stage && v.failure.brokeDown() == r.BrokeDown:
		v.failure.tidy(r.Finding.Blame)
		return v.failure, "", nil
	case v.failure != nil:
		return nil, "it fails in another way: " + v.failure.Kind + " at " + v.failure.Blame + ": " + v.failure.Message, nil
	case r.BrokeDown && r.gotThrough(v.stages), v.ran:
		return nil, "", nil
	default:
		return nil, v.doubt, nil
	}
}

// gotThrough reports whether the tool that broke down now does its work, or declines it with a diagnostic.
func (r Record) gotThrough(stages []lower.Stage) bool {
	return slices.ContainsFunc(stages, func(s lower.Stage) bool {
		return s.Name == r.Stage && (s.Text != nil || s.Problem.Blame == r.Finding.Blame)
	})
}

// LLVM 20 gave omp.atomic.read a type for each address, and took the terminator from omp.wsloop.
// The generic form is no way round that, as it differs between versions for most constructs.
var (
	readTypes = regexp.MustCompile(`(omp\.atomic\.read .* : )(?:!llvm\.ptr, )+`)
	loopEnd   = regexp.MustCompile(`(omp\.yield\s+\}\s+)(?:omp\.terminator\s+)?\}`)
)

// spellingsOf returns the program as it is, and as the older and the newer versions write it.
func spellingsOf(program string) [][]byte {
	respell := func(types, end string) []byte {
		return []byte(loopEnd.ReplaceAllString(readTypes.ReplaceAllString(program, "${1}"+types), "${1}"+end))
	}
	return [][]byte{[]byte(program), respell("!llvm.ptr, ", "omp.terminator }"), respell("!llvm.ptr, !llvm.ptr, ", "}")}
}
