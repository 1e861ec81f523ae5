package prepare

// This file does for a Python file what the front end does for a CUDA one.

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/triton"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// planVariants gives each Python file the variants to compile, and puts their manifests in place of their functions'.
// Those of a replay are there already.
func (r *Request) planVariants(
	ctx context.Context, stated []manifest.Spec,
) (specs []manifest.Spec, skips []campaign.Skip, err error) {
	specs = slices.Clone(stated)
	r.Sources = slices.Clone(r.Sources)
	for i := range r.Sources {
		source := &r.Sources[i]
		if !triton.IsPython(source.Path) || source.Variants != nil {
			continue
		}
		reply, err := source.AskTriton(ctx)
		if errs.IsInput(err) && len(r.Sources) > 1 { // it fails again with the other files, and is skipped
			continue
		}
		if err != nil {
			return nil, nil, err
		}
		if err := r.checkFunctions(reply, stated); err != nil {
			return nil, nil, err
		}
		for _, f := range reply.Functions {
			at := slices.IndexFunc(stated, func(s manifest.Spec) bool {
				return !s.Kernel.Given() || s.Kernel.Value == f.Name
			})
			if r.Kernel != "" && r.Kernel != f.Name {
				continue
			}
			plan := f.Guess()
			if at >= 0 {
				if plan, err = f.Plan(source.Path, stated[at]); err != nil {
					return nil, nil, err
				}
				specs = slices.DeleteFunc(specs, func(s manifest.Spec) bool { return s.Kernel == stated[at].Kernel })
			} else if len(stated) > 0 {
				skips = append(skips, skipOf(f.Name, unlistedReason))
				continue
			}
			source.Variants = append(source.Variants, plan.Variants...)
			specs = append(specs, plan.Specs...)
			skips = append(skips, skipsOf(f, plan)...)
		}
	}
	return specs, skips, nil
}

// checkFunctions rejects a name that the only file lacks, while it is known which parts of that failed to import.
func (r *Request) checkFunctions(reply triton.Reply, stated []manifest.Spec) error {
	if len(r.Sources) > 1 {
		return nil
	}
	var kernels []abi.Kernel
	for _, f := range reply.Functions {
		kernels = append(kernels, abi.Kernel{Name: f.Name})
	}
	return r.checkNames(kernels, stated, reply.Hint())
}

func skipsOf(f triton.Function, plan triton.Plan) (skips []campaign.Skip) {
	if plan.OtherConfigs > 0 {
		skips = append(skips, skipOf(prose.Plural(plan.OtherConfigs, "choice")+" of the constants of "+f.Name,
			"only some are built; state the others in a manifest"))
	}
	if plan.OtherClasses > 0 {
		skips = append(skips, skipOf(prose.Plural(plan.OtherClasses, "variant")+" of "+f.Name,
			"Triton has one for each set of integers that are 1 or multiples of 16, and only the commonest are built"))
	}
	return skips
}

// compileTriton sets Kernels. A variant that Triton rejects is unsupported.
func (f *File) compileTriton(ctx context.Context, session *toolchain.Session) error {
	reply, err := f.AskTriton(ctx)
	if err != nil {
		return err
	}
	var units []triton.Unit
	for i, v := range f.Variants {
		kernel := v.Kernel(f.Path)
		if compiled := reply.Compiled[i]; compiled.Error != "" {
			kernel.UnsupportedReason = "Triton cannot compile it with these types and constants: " + compiled.Error
			if strings.Contains(compiled.Error, "NameError") {
				kernel.UnsupportedReason += reply.Hint()
			}
		} else {
			units = append(units, triton.Unit{Variant: v, Path: f.Path, IR: compiled.IR})
		}
		f.Kernels = append(f.Kernels, kernel)
	}
	bitcode, err := triton.Link.Call(ctx, session, units, 5*time.Minute)
	f.input.HeaderDirs = append(slices.Clip(f.input.HeaderDirs), reply.Library+"/")
	f.setBitcode(bitcode)
	return err
}

// Variant returns the one of a Triton function that the entry is, if it is any.
func (e *Entry) Variant() (v triton.Variant, isOne bool) {
	i := slices.IndexFunc(e.File.Variants, func(v triton.Variant) bool { return v.Symbol == e.Kernel.Symbol })
	if i < 0 {
		return v, false
	}
	return e.File.Variants[i], true
}

// OwnSource returns the entry's source by its absolute path, and with only the variants that it needs.
func (e *Entry) OwnSource() (frontend.Source, error) {
	source, err := e.File.Absolute()
	source.Variants = slices.DeleteFunc(slices.Clone(source.Variants), func(v triton.Variant) bool {
		return v.Symbol != e.Kernel.Symbol && v.Symbol != e.Spec.Reference.Value
	})
	return source, err
}
