// Package prepare turns what the user named into launches that are ready to run. It
// compiles the files (file.go), selects the kernels (select.go), builds a module of each
// (module.go) and binds its manifest, which it drafts if there is none.
//
// It is also the whole of `kernel list`, `kernel init` and `kernel build`.
package prepare

import (
	"context"
	"fmt"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/draft"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/toolchain"
)

// An Entry is one selected kernel: its launch, or else why it is unsupported.
type Entry struct {
	module.Launch
	Unsupported *abi.UnsupportedError // nil if it can run
	File        *File
	Draft       string         // the text of its manifest, if that is a draft
	Canonical   *testcase.Case // the plainest test case that the manifest allows
	Stored      module.Stored  // set once a campaign has it
	isPending   bool           // whether it is left for a Queue to build
}

// noteUnsupported keeps an error that says that the kernel is unsupported, since that
// is no reason to stop the others. It returns any other error.
func (e *Entry) noteUnsupported(err error) error {
	if unsupported := abi.AsUnsupported(err); unsupported != nil {
		e.Unsupported = unsupported
		return nil //nolint:nilerr // the entry carries it
	}
	return err
}

// Prepare builds the kernels and binds their manifests, which it drafts if there are none.
func (r Request) Prepare(ctx context.Context, host *toolchain.Host, specs []manifest.Spec) (Selection, error) {
	s, err := r.selectKernels(ctx, host, specs)
	if err != nil {
		return s, err
	}
	// The first kernel of each manifest shows that file's mistakes, before there is a campaign to leave behind.
	seen := map[*manifest.Spec]bool{}
	var urgent []*Entry
	for _, entry := range s.Entries {
		entry.isPending = r.Defers && r.Target == nil && seen[entry.Spec]
		seen[entry.Spec] = true
		if !entry.isPending {
			urgent = append(urgent, entry)
		}
	}
	tally := campaign.NewTally("built", len(urgent), "kernel")
	return s, buildEntries(ctx, host, r.Jobs, urgent, func(i int, built Entry) {
		*urgent[i] = built
		tally.Add()
	})
}

// buildEntries builds a copy of each, and passes that to done on any goroutine.
func buildEntries(
	ctx context.Context, host *toolchain.Host, jobs int, entries []*Entry, done func(i int, built Entry),
) error {
	type step func(context.Context, *toolchain.Session) error
	var drafted []*File
	for _, entry := range entries {
		if entry.Spec == nil && entry.File.prebuilt == nil && !slices.Contains(drafted, entry.File) {
			drafted = append(drafted, entry.File)
		}
	}
	var steps []step
	started := 0
	for i, entry := range entries {
		// Drafts need their file's host code. That is compiled some files ahead, so that no job waits for another.
		for ; started < min(len(drafted), slices.Index(drafted, entry.File)+max(1, jobs)); started++ {
			file := drafted[started]
			steps = append(steps, func(ctx context.Context, session *toolchain.Session) error {
				_, err := file.launchSites(ctx, session)
				return err
			})
		}
		built := *entry
		steps = append(steps, func(ctx context.Context, session *toolchain.Session) error {
			err := built.noteUnsupported(built.prepare(ctx, session))
			if err == nil {
				built.isPending = false
				done(i, built)
			}
			return err
		})
	}
	return host.Parallel(ctx, jobs, len(steps), func(ctx context.Context, session *toolchain.Session, i int) error {
		return steps[i](ctx, session)
	})
}

func (e *Entry) prepare(ctx context.Context, session *toolchain.Session) error {
	built, err := e.File.build(ctx, session, e.Kernel)
	if err != nil {
		return err
	}
	e.Module = built
	if e.Spec != nil {
		return e.bind(ctx, session)
	}

	err = e.draft(ctx, session)
	if err == nil {
		err = e.bind(ctx, session)
	}
	if errs.IsInput(err) { // our own guess failed, which is not the user's mistake
		return abi.Unsupported("no manifest could be drafted: " + err.Error())
	}
	return err
}

// draft guesses the kernel's manifest.
func (e *Entry) draft(ctx context.Context, session *toolchain.Session) error {
	sites, err := e.File.launchSites(ctx, session)
	if err != nil {
		return err
	}
	own := sites[e.Kernel.Symbol]
	key := []string{"kernel.draft", e.File.hash, e.Kernel.Symbol, e.Kernel.Requested, fmt.Sprintf("%q", own)}
	made, err := toolchain.Memo(session.Host, key, func() (draft.Draft, error) {
		// A session of its own releases the experiments' huge buffers when it closes.
		experiments := session.NewSession()
		defer experiments.Close()
		onCPU, err := e.OnCPU(experiments)
		if err != nil {
			return draft.Draft{}, err
		}
		return draft.Make(ctx, &e.Kernel, onCPU, own)
	})
	if err != nil {
		return err
	}
	e.Draft = made.Text
	if v, isTriton := e.Variant(); isTriton {
		e.Draft = v.Manifest(made.Text)
	}
	e.Spec, err = made.Spec()
	return err
}

// bind binds the manifest, checks that some test case satisfies it, and builds the reference that it names.
func (e *Entry) bind(ctx context.Context, session *toolchain.Session) (err error) {
	if err := e.Bind(); err != nil {
		return err
	}
	if e.Canonical, err = testcase.Canonical(e.Contract); err != nil {
		return err
	}
	if e.Spec.Reference.Given() {
		return e.buildReference(ctx, session)
	}
	return nil
}

func (e *Entry) buildReference(ctx context.Context, session *toolchain.Session) error {
	name := e.Spec.Reference
	i := indexOfKernel(e.File.Kernels, name.Value)
	if i < 0 {
		return manifest.Errorf(e.Spec.File, name.Line, "the reference %s must be in %s too", name.Value, e.File.Path)
	}
	reference, err := e.File.build(ctx, session, e.File.Kernels[i])
	if unsupported := abi.AsUnsupported(err); unsupported != nil {
		return manifest.Errorf(e.Spec.File, name.Line, "the reference %s cannot run: %v", name.Value, unsupported)
	}
	if err != nil {
		return err
	}
	e.Reference = &reference
	_, err = e.Contract.BindReference(&reference.Kernel)
	return err
}

// CanonicalCase returns the encoded canonical test case of the request's one kernel, for --dump-seed.
func (r Request) CanonicalCase(ctx context.Context, host *toolchain.Host, specs []manifest.Spec) ([]byte, error) {
	s, err := r.Prepare(ctx, host, specs)
	if err != nil {
		return nil, err
	}
	if len(s.Entries) > 1 {
		return nil, errs.Inputf("--dump-seed needs one kernel, and there are %d; choose with --kernel", len(s.Entries))
	}
	entry := s.Entries[0]
	if entry.Unsupported != nil {
		return nil, errs.Inputf("%s is unsupported: %s", entry.Kernel.Name, entry.Unsupported.Reason)
	}
	return entry.Canonical.Encode(entry.Contract), nil
}
