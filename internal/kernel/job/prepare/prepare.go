// Package prepare turns what the user named into launches that are ready to run. It
// compiles the files (file.go), selects the kernels (select.go), builds a module of each
// (module.go) and binds its manifest, which it drafts if there is none.
//
// It is also the whole of `kernel list`, `kernel init` and `kernel build`.
package prepare

import (
	"context"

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
	Stored      module.Stored  // set by Selection.Start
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
	prepareOne := func(ctx context.Context, session *toolchain.Session, i int) error {
		entry := s.Entries[i]
		return entry.noteUnsupported(entry.prepare(ctx, session))
	}
	return s, host.Parallel(ctx, r.Jobs, len(s.Entries), prepareOne)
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
	// A session of its own releases the experiments' huge buffers when it closes.
	experiments := session.NewSession()
	defer experiments.Close()
	onCPU, err := e.OnCPU(experiments)
	if err != nil {
		return err
	}
	made, err := draft.Make(ctx, &e.Kernel, onCPU, sites[e.Kernel.Symbol])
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
