package kernel

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/draft"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Subject is a kernel that was asked for. Unless it is refused, it has a contract.
type Subject struct {
	File *File
	Program
	Reference *Program
	Spec      *manifest.Spec
	Draft     string // the text of Spec, if that is a draft
	Contract  *manifest.Contract
	Canonical *testcase.Case
}

// Refused returns, as bad input, why the kernel cannot run. It is nil if it can.
func (s *Subject) Refused() error {
	if s.Kernel.Refusal == "" {
		return nil
	}
	return errs.Inputf("%s is refused: %s", s.Kernel.Name, s.Kernel.Refusal)
}

// A Selection is the kernels that a request means.
type Selection struct {
	// Skipped has what the input holds that cannot be tested, or not as its build compiles it.
	Skipped  []campaign.Skip
	Files    campaign.Inputs[*File]
	Subjects []*Subject
	Toolkit  frontend.Toolkit
	Target   *Target // that they come from, if any
	Device   Device
	GPU      *cuda.Info // if that is the device, and once it is known
}

func (s Selection) runnable() []*Subject {
	return slices.DeleteFunc(slices.Clone(s.Subjects), func(s *Subject) bool { return s.Kernel.Refusal != "" })
}

// settings identifies the kernels, their manifests and their device.
func (s Selection) settings() []campaign.Setting {
	settings := s.Files.Settings(func(f *File) string { return f.hash })
	names := files.UniqueNames{}
	for _, subject := range s.Subjects {
		spec, _ := json.Marshal(subject.Spec) // it holds nothing that JSON cannot
		settings = append(settings, campaign.Setting{Name: "the manifest of " + names.Take(subject.Kernel.Name), Value: cache.Hash(spec)[:12]})
	}
	return append(settings, campaign.Setting{Name: "--device", Value: string(s.Device)})
}

// choose compiles the files, and pairs the kernels asked for with their manifests.
// With manifests, the kernels that they do not name are not asked for.
func (r Request) choose(ctx context.Context, host *toolchain.Host, specs []manifest.Spec) (s Selection, err error) {
	s = Selection{Toolkit: r.Toolkit, Target: r.Target, Device: CPU}
	names := []string{r.Kernel}
	for _, spec := range specs {
		names = append(names, spec.Kernel.Value, spec.Reference.Value)
	}
	if s.Files, err = r.compile(ctx, host, names); err != nil {
		return s, err
	}
	s.Skipped = r.inputSkips(s.Files)
	var all []*Subject
	for _, file := range s.Files.Usable {
		for _, kernel := range file.Value.Kernels {
			all = append(all, &Subject{File: file.Value, Program: Program{Kernel: kernel}})
		}
	}
	has := func(name string) bool {
		return slices.ContainsFunc(all, func(s *Subject) bool { return s.Kernel.Matches(name) })
	}
	if len(all) == 0 || r.Kernel != "" && !has(r.Kernel) {
		return s, errs.Inputf("%s", noSuchKernel(r.Kernel, all, s.Skipped))
	}
	for _, spec := range specs {
		for _, name := range []manifest.Text{spec.Kernel, spec.Reference} {
			if name.Given() && !has(name.Value) && (r.Kernel == "" || len(specs) == 1) {
				return s, manifest.Errorf(spec.File, name.Line, "%s", noSuchKernel(name.Value, all, s.Skipped))
			}
		}
	}
	for _, subject := range all {
		switch {
		case r.Kernel != "" && !subject.Kernel.Matches(r.Kernel):
		case subject.takeManifest(specs):
			s.Subjects = append(s.Subjects, subject)
		case len(specs) > 0 && !subject.isReference(specs):
			s.Skipped = append(s.Skipped, skipOf(subject.nameAmong(all), unlistedReason))
		}
	}
	if r.Kernel != "" { // a target remembers those that it was built without
		s.Skipped = slices.DeleteFunc(s.Skipped, func(skip campaign.Skip) bool { return skip.Reason == unlistedReason })
	}
	if len(s.Subjects) == 0 && len(specs) == 0 {
		return s, errs.Inputf("the target has %s only as a reference; give it a manifest with --manifest", r.Kernel)
	}
	if len(s.Subjects) == 0 {
		return s, errs.Inputf("%s has no manifest for %s", cmp.Or(specs[0].File, "the finding"), cmp.Or(r.Kernel, "any of the kernels"))
	}
	return s, nil
}

// takeManifest reports whether the kernel is to be run. With no manifests, a built one keeps its own.
func (s *Subject) takeManifest(specs []manifest.Spec) bool {
	if len(specs) == 0 {
		built := s.File.built[s.Kernel.Symbol]
		s.Spec = built.Spec
		s.Draft = built.Draft
		return !built.OnlyReference
	}
	i := slices.IndexFunc(specs, func(spec manifest.Spec) bool {
		if spec.Kernel.Given() {
			return s.Kernel.Matches(spec.Kernel.Value)
		}
		return !spec.Reference.Given() || !s.Kernel.Matches(spec.Reference.Value)
	})
	if i >= 0 {
		s.Spec = &specs[i]
	}
	return i >= 0
}

func (s *Subject) isReference(specs []manifest.Spec) bool {
	return slices.ContainsFunc(specs, func(spec manifest.Spec) bool {
		return spec.Reference.Given() && s.Kernel.Matches(spec.Reference.Value)
	})
}

// nameAmong returns the kernel's name, with its file if another has the name too.
func (s *Subject) nameAmong(all []*Subject) string {
	if slices.ContainsFunc(all, func(other *Subject) bool { return other != s && other.Kernel.Name == s.Kernel.Name }) {
		return s.Kernel.Name + " in " + s.File.Path
	}
	return s.Kernel.Name
}

func noSuchKernel(name string, all []*Subject, skipped []campaign.Skip) string {
	hint := "A template counts only once it is instantiated: give its arguments, as in --kernel 'scan<float, 256>'."
	if len(skipped) > 0 {
		hint = "Skipped:" + describeSkips(skipped)
	}
	if len(all) == 0 {
		return "there is no kernel in the input. " + hint
	}
	var names []string
	for _, subject := range all[:min(len(all), 30)] {
		names = append(names, subject.Kernel.Name)
	}
	return fmt.Sprintf("there is no kernel %q; there are %s. %s", name, strings.Join(names, ", "), hint)
}

// List returns the kernels, each with the reason why it is refused if it is.
func (r Request) List(ctx context.Context, host *toolchain.Host) (Selection, error) {
	s, err := r.choose(ctx, host, nil)
	if err != nil {
		return s, err
	}
	return s, host.Parallel(ctx, r.Jobs, len(s.Subjects), func(ctx context.Context, session *toolchain.Session, i int) (err error) {
		subject := s.Subjects[i]
		subject.Kernel, err = subject.File.check(ctx, session, subject.Kernel)
		return err
	})
}

// Prepare builds the kernels and binds their manifests, drafting them if there are none.
func (r Request) Prepare(ctx context.Context, host *toolchain.Host, specs []manifest.Spec) (Selection, error) {
	s, err := r.choose(ctx, host, specs)
	if err != nil {
		return s, err
	}
	launches := map[*File]func() (map[string][]draft.Launch, error){}
	for _, file := range s.Files.Usable {
		launches[file.Value] = sync.OnceValues(func() (map[string][]draft.Launch, error) {
			session := host.NewSession()
			defer session.Close()
			return file.Value.launches(ctx, session, r.Toolkit)
		})
	}
	return s, host.Parallel(ctx, r.Jobs, len(s.Subjects), func(ctx context.Context, session *toolchain.Session, i int) (err error) {
		subject := s.Subjects[i]
		subject.Program, err = subject.File.build(ctx, session, subject.Kernel)
		if err != nil || subject.Kernel.Refusal != "" {
			return err
		}
		if subject.Spec != nil {
			return subject.bind(ctx, session)
		}
		err = subject.draft(ctx, session, launches[subject.File])
		if err == nil {
			err = subject.bind(ctx, session)
		}
		if errs.IsInput(err) { // our own guess failed, which is no reason to stop the others
			subject.Kernel.Refusal = "no manifest could be drafted: " + err.Error()
			err = nil
		}
		return err
	})
}

func (s *Subject) draft(ctx context.Context, session *toolchain.Session, launches func() (map[string][]draft.Launch, error)) error {
	sites, err := launches()
	if err != nil {
		return err
	}
	// A session of its own, so that the experiments' roomy buffers are released.
	own := session.NewSession()
	defer own.Close()
	on, err := cpuDevice(own, &s.Program)
	if err != nil {
		return err
	}
	made, err := draft.Make(ctx, &s.Kernel, on, sites[s.Kernel.Symbol])
	if err != nil {
		return err
	}
	s.Draft = made.Text
	s.Spec, err = made.Spec()
	return err
}

func (s *Subject) bind(ctx context.Context, session *toolchain.Session) (err error) {
	if s.Contract, err = manifest.Bind(s.Spec, &s.Kernel); err != nil {
		return err
	}
	s.Canonical, err = testcase.Canonical(s.Contract)
	if err != nil || !s.Spec.Reference.Given() {
		return err
	}
	name := s.Spec.Reference
	i := slices.IndexFunc(s.File.Kernels, func(k abi.Kernel) bool { return k.Matches(name.Value) })
	if i < 0 {
		return manifest.Errorf(s.Spec.File, name.Line, "the reference %s must be in %s too", name.Value, s.File.Path)
	}
	reference, err := s.File.build(ctx, session, s.File.Kernels[i])
	if err != nil {
		return err
	}
	if reference.Kernel.Refusal != "" {
		return manifest.Errorf(s.Spec.File, name.Line, "the reference %s cannot run: %s", name.Value, reference.Kernel.Refusal)
	}
	s.Reference = &reference
	_, err = s.Contract.BindReference(&reference.Kernel)
	return err
}
