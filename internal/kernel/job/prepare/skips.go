package prepare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/prose"
)

// This file lists what the input holds that cannot be tested, so that a clean result does not claim too much.

// inputSkips returns what the input holds that cannot be tested, or not as nvcc would compile it.
func (r Request) inputSkips(inputs campaign.Inputs[*File]) []campaign.Skip {
	skips := append([]campaign.Skip{}, inputs.Unusable...)
	if r.Target != nil {
		return append(skips, r.Target.Skipped...)
	}
	var all []abi.Kernel
	for _, file := range inputs.Usable {
		all = append(all, file.Value.Kernels...)
	}
	// If no file has the kernel that is asked for, any of them may be the reason.
	found := r.Kernel != "" && hasKernel(all, r.Kernel)
	for _, file := range inputs.Usable {
		f := file.Value
		own := f.templateSkips(all, r.Kernel)
		if !found || hasKernel(f.Kernels, r.Kernel) {
			own = slices.Concat(f.headerSkips(), f.flagSkips(r.gpuArch != ""), own)
		}
		if !found {
			own = append(own, f.librarySkips()...)
		}
		for _, skip := range own {
			if !slices.Contains(skips, skip) { // files share headers
				skips = append(skips, skip)
			}
		}
	}
	return skips
}

func skipOf(what, format string, args ...any) campaign.Skip {
	return campaign.Skip{What: what, Reason: fmt.Sprintf(format, args...), Count: 1}
}

func (f *File) headerSkips() (skips []campaign.Skip) {
	for _, header := range f.compiled.Missing {
		skips = append(skips, skipOf("the header "+header,
			"not found, and taken as empty; pass its folder with -I after `--`"))
	}
	return skips
}

func (f *File) flagSkips(onGPU bool) (skips []campaign.Skip) {
	for _, unsupported := range f.UnsupportedSwitches() {
		skips = append(skips, skipOf("the flag "+unsupported.Name,
			"unsupported, so the kernels are tested without it: %s", unsupported.Instead))
	}
	isTested := func(arch string) bool { return arch == f.Arch || arch == "native" && onGPU }
	others := slices.DeleteFunc(slices.Clone(f.Archs), isTested)
	if len(others) > 0 && f.compiled.TestsArch {
		skips = append(skips, skipOf(f.Path+" for "+strings.Join(others, ", "),
			"its code depends on the architecture, and only %s is tested; choose one with --arch", f.Arch))
	}
	if f.OtherCommands > 0 {
		skips = append(skips, skipOf(f.Path+" under "+prose.Plural(f.OtherCommands, "other command"),
			"the build compiles it with different flags, and only the first are tested; "+
				"pass others after `--`, without -p"))
	}
	return skips
}

// templateSkips returns the instances that are not there to test, of the kernel that is asked for or of any.
func (f *File) templateSkips(all []abi.Kernel, asked string) (skips []campaign.Skip) {
	isAsked := func(name string) bool {
		template, _, _ := strings.Cut(name, "<")
		return asked == "" || asked == template || strings.HasSuffix(asked, "::"+template)
	}
	for _, dropped := range f.compiled.Dropped {
		isThere := strings.Contains(dropped.Kernel, "<") && hasKernel(f.Kernels, dropped.Kernel)
		if isAsked(dropped.Kernel) && !isThere {
			skips = append(skips, droppedSkip(dropped))
		}
	}
	for _, t := range f.compiled.Templates {
		if isAsked(t.Name) && !hasKernel(all, t.Name) {
			skips = append(skips, skipOf("the kernel template "+t.Name+" at "+t.Place,
				"nothing instantiates it; to test it, name it in --kernel or a manifest, with arguments for <%s>",
				t.Parameters))
		}
	}
	return skips
}

func droppedSkip(dropped frontend.DroppedLaunch) campaign.Skip {
	if dropped.Kernel == "" {
		return skipOf("the device code at "+dropped.Place,
			"the host code around it does not compile (%s); pass the headers and macros that it needs", dropped.Message)
	}
	return skipOf("the launch of "+dropped.Kernel+" at "+dropped.Place,
		"it does not compile (%s), so an instance may be missing; pass the headers and macros that it needs, "+
			"or name the instance in --kernel or a manifest", dropped.Message)
}

func (f *File) librarySkips() []campaign.Skip {
	if f.libraryKernels == 0 {
		return nil
	}
	return []campaign.Skip{skipOf(prose.Plural(f.libraryKernels, "kernel")+" of Thrust or CUB in "+f.Path,
		"a library's own kernels are not tested, nor the lambdas and functors that they call; "+
			"to test one of those, call it from a __global__ function")}
}

// describeSkips returns lines for an error that they may explain.
func describeSkips(skips []campaign.Skip) string {
	var text strings.Builder
	for _, skip := range skips {
		reason, _, _ := strings.Cut(skip.Reason, "\n")
		text.WriteString("\n  " + skip.What + ": " + reason)
	}
	return text.String()
}
