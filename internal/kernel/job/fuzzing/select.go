package fuzzing

import (
	"context"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/job/launchers"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Choice is what a command line says to fuzz.
type Choice struct {
	Kernels   prepare.Request
	Launchers launchers.Input
	Specs     []manifest.Spec
	Backend   module.Backend
	// OnlyKernels names what rules launchers out, such as a flag, if anything does.
	OnlyKernels string
}

// Select builds the launchers and the kernels. With no manifest and no name, those are the launchers that the files
// have, and the kernels that none of them launches. The caller must close the job's launchers.
func (j *Job) Select(ctx context.Context, host *toolchain.Host, c Choice) (err error) {
	request := c.Kernels
	request.Defers = true
	specs := slices.DeleteFunc(slices.Clone(c.Specs), func(spec manifest.Spec) bool { return spec.IsLauncher })
	hasKernels := true
	var skipped []campaign.Skip
	switch isAskedFor := c.Launchers.IsAskedFor(c.Specs) && request.Kernel == ""; {
	case request.Kernel != "" && c.Launchers.Name != "":
		return errs.Inputf("give --kernel or --launcher, not both")
	case request.Kernel != "" && len(specs) == 0 && len(c.Specs) > 0:
		return errs.Inputf("%s has no manifest for the kernel %s, only for launchers", c.Specs[0].File, request.Kernel)
	case isAskedFor && c.OnlyKernels != "":
		return errs.Inputf("%s is for kernels by themselves, and not for launchers", c.OnlyKernels)
	case isAskedFor:
		j.Launchers, err = c.Launchers.Named(ctx, host, request, c.Specs, j.Options.IterationLimit)
		hasKernels = len(specs) > 0 && c.Launchers.Name == ""
	case len(specs) == 0 && c.OnlyKernels == "":
		j.Launchers, skipped, err = c.Launchers.Found(ctx, host, request, j.Options.IterationLimit)
	}
	if err != nil {
		return err
	}
	if j.Launchers != nil {
		request = j.Launchers.Rest(request, specs)
		j.Selection = prepare.Selection{Toolkit: request.Toolkit, Backend: module.CPU}
		hasKernels = hasKernels && len(request.Sources) > 0
	}
	if hasKernels {
		j.Selection, err = request.PrepareFor(ctx, host, c.Backend, specs)
	}
	if errs.IsInput(err) && len(skipped) > 0 { // which has more of the headers, and so the truer cause
		return errs.Inputf("%s: %s\nNor can the kernels be fuzzed by themselves: %s",
			skipped[0].What, skipped[0].Reason, prose.Headline(err.Error()))
	}
	j.Selection.Skipped = append(skipped, j.Selection.Skipped...)
	return err
}
