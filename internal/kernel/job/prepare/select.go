package prepare

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/target"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file decides which kernels a request means, and pairs each with its manifest.

// A Selection is the kernels that a request means.
type Selection struct {
	Entries []*Entry
	// Skipped is what the input holds that cannot be tested, or not as its build compiles it.
	Skipped []campaign.Skip
	Files   campaign.Inputs[*File]
	Toolkit frontend.Toolkit
	Target  *target.Target // that the kernels come from, if any
	Backend module.Backend
	GPU     *cuda.Info // if that is the backend, and once it is known
	ownGPU  *cuda.Info // the same, if the kernels are to run on this machine
}

// supported returns the entries that can run.
func (s Selection) supported() []*Entry {
	return supportedOf(s.Entries)
}

func supportedOf(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.Unsupported != nil || e.isPending })
}

// Candidates counts the kernels that are not known to be unsupported.
func (s Selection) Candidates() int {
	return len(slices.DeleteFunc(slices.Clone(s.Entries), func(e *Entry) bool { return e.Unsupported != nil }))
}

// UniqueName returns the name of the entry's kernel, with its file if another kernel has that name too.
func (s Selection) UniqueName(entry *Entry) string { return uniqueName(entry, s.Entries) }

func uniqueName(entry *Entry, all []*Entry) string {
	isNamesake := func(other *Entry) bool { return other != entry && other.Kernel.Name == entry.Kernel.Name }
	if slices.ContainsFunc(all, isNamesake) {
		return entry.Kernel.Name + " in " + entry.File.Path
	}
	return entry.Kernel.Name
}

const unlistedReason = "the manifest has no document for it, so it was not run; `irsift kernel init` drafts one"

// selectKernels compiles the files, and returns the kernels that are asked for.
// If there are manifests, a kernel that they do not name is not asked for.
func (r Request) selectKernels(ctx context.Context, host *toolchain.Host, specs []manifest.Spec) (Selection, error) {
	if i := slices.IndexFunc(specs, func(spec manifest.Spec) bool { return spec.IsLauncher }); i >= 0 {
		return Selection{}, manifest.Errorf(specs[i].File, specs[i].Kernel.Line,
			"only `irsift kernel fuzz` takes a launcher")
	}
	specs, variantSkips, err := r.planVariants(ctx, specs)
	if err != nil {
		return Selection{}, err
	}
	for _, spec := range specs {
		if spec.Warps.Given() && r.Kernel == "" {
			return Selection{}, manifest.Errorf(spec.File, spec.Line, "num_warps is for a Triton kernel of the input")
		}
	}
	names := []string{r.Kernel}
	for _, spec := range specs {
		names = append(names, spec.Kernel.Value, spec.Reference.Value)
	}
	compiled, err := r.compile(ctx, host, names)
	if err != nil {
		return Selection{}, err
	}
	s := Selection{
		Skipped: append(r.inputSkips(compiled), variantSkips...),
		Files:   compiled,
		Toolkit: r.Toolkit,
		Target:  r.Target,
		Backend: module.CPU,
	}

	var all []*Entry
	var kernels []abi.Kernel
	for _, file := range compiled.Usable {
		kernels = append(kernels, file.Value.Kernels...)
		for _, kernel := range file.Value.Kernels {
			launch := module.Launch{Module: module.Module{Kernel: kernel}, Backend: module.CPU}
			all = append(all, &Entry{Launch: launch, File: file.Value})
		}
	}
	if err := r.checkNames(kernels, specs, hintAtMissingKernel(s.Skipped)); err != nil {
		return s, err
	}
	for _, entry := range all {
		if r.Kernel != "" && !entry.Kernel.Matches(r.Kernel) {
			continue
		}
		isLaunched := slices.Contains(r.Launched, entry.Kernel.Template().Name)
		if isLaunched && len(specs) == 0 {
			continue
		}
		if entry.takeManifest(specs) {
			s.Entries = append(s.Entries, entry)
		} else if len(specs) > 0 && !isLaunched && !entry.isReference(specs) {
			s.Skipped = append(s.Skipped, skipOf(uniqueName(entry, all), unlistedReason))
		}
	}
	if r.Kernel != "" { // a target remembers those that it was built without
		s.Skipped = slices.DeleteFunc(s.Skipped, func(skip campaign.Skip) bool { return skip.Reason == unlistedReason })
	}

	switch {
	case len(s.Entries) > 0 || len(r.Launched) > 0:
		return s, nil
	case len(specs) == 0:
		return s, errs.Inputf("the target has %s only as a reference; give it a manifest with --manifest", r.Kernel)
	default:
		origin := cmp.Or(specs[0].File, "the finding")
		return s, errs.Inputf("%s has no manifest for %s", origin, cmp.Or(r.Kernel, "any of the kernels"))
	}
}

// checkNames makes sure that the kernels that the request and the manifests name exist. The hint ends an error.
func (r Request) checkNames(kernels []abi.Kernel, specs []manifest.Spec, hint string) error {
	if len(kernels) == 0 && len(r.Launched) == 0 || r.Kernel != "" && !hasKernel(kernels, r.Kernel) {
		return errs.Inputf("%s%s", noSuchKernel(r.Kernel, kernels), hint)
	}
	if r.Kernel != "" && len(specs) > 1 { // the other manifests may be for other files
		return nil
	}
	for _, spec := range specs {
		for _, name := range []manifest.Text{spec.Kernel, spec.Reference} {
			if name.Given() && !hasKernel(kernels, name.Value) {
				return manifest.Errorf(spec.File, name.Line, "%s%s", noSuchKernel(name.Value, kernels), hint)
			}
		}
	}
	return nil
}

func noSuchKernel(name string, kernels []abi.Kernel) string {
	const mostListed = 30
	if len(kernels) == 0 {
		return "there is no kernel in the input"
	}
	var names []string
	for _, kernel := range kernels[:min(len(kernels), mostListed)] {
		names = append(names, kernel.Name)
	}
	return fmt.Sprintf("there is no kernel %q; there are %s", name, strings.Join(names, ", "))
}

// hintAtMissingKernel says where one may have gone.
func hintAtMissingKernel(skipped []campaign.Skip) string {
	if len(skipped) > 0 {
		return ". Skipped:" + describeSkips(skipped)
	}
	return ". A template counts only once it is instantiated: give its arguments, as in --kernel 'scan<float, 256>'."
}

// takeManifest gives the entry the first manifest that is for its kernel, and reports whether
// the kernel is to be run. With no manifests, a kernel of a built target keeps its own.
func (e *Entry) takeManifest(specs []manifest.Spec) bool {
	if len(specs) == 0 {
		built := e.File.prebuilt[e.Kernel.Symbol]
		e.Spec = built.Spec
		e.Draft = built.Draft
		return !built.OnlyReference
	}
	i := slices.IndexFunc(specs, func(spec manifest.Spec) bool {
		if spec.Kernel.Given() {
			return e.Kernel.Matches(spec.Kernel.Value)
		}
		return !e.isReferenceOf(spec)
	})
	if i < 0 {
		return false
	}
	e.Spec = &specs[i]
	return true
}

func (e *Entry) isReference(specs []manifest.Spec) bool {
	return slices.ContainsFunc(specs, e.isReferenceOf)
}

func (e *Entry) isReferenceOf(spec manifest.Spec) bool {
	return spec.Reference.Given() && e.Kernel.Matches(spec.Reference.Value)
}
