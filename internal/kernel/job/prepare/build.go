package prepare

import (
	"context"
	"runtime"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/target"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file is `kernel build`.

// BuildOptions say what target to build.
type BuildOptions struct {
	Dir      string
	Backends []module.Backend
	Specs    []manifest.Spec
}

// A BuildResult sums up `kernel build`.
type BuildResult struct {
	Target  string          `json:"target"`
	Kernels []BuiltKernel   `json:"kernels"`
	Skipped []campaign.Skip `json:"skipped"`
	Usable  int             `json:"-"` // how many kernels have some backend
}

// A BuiltKernel is one kernel of a BuildResult.
type BuiltKernel struct {
	Name     string           `json:"name"`
	Arch     string           `json:"arch"`
	Backends []module.Backend `json:"devices"`
	Drafted  bool             `json:"drafted"`
	Reason   string           `json:"reason,omitempty"` // why it lacks a backend that was asked for
}

// Build builds the kernels, and writes them to a folder as a target.
func (r Request) Build(ctx context.Context, host *toolchain.Host, options BuildOptions) (BuildResult, error) {
	if err := r.needSources(); err != nil {
		return BuildResult{}, err
	}
	if options.Dir == "" || len(options.Backends) == 0 {
		return BuildResult{}, errs.Inputf("name the target's folder with -o, and at least one device")
	}
	writer, err := target.NewWriter(options.Dir)
	if err != nil {
		return BuildResult{}, err
	}
	r.WithPTX = slices.Contains(options.Backends, module.CUDA)
	s, err := r.Prepare(ctx, host, options.Specs)
	if err != nil {
		return BuildResult{}, err
	}
	if len(s.supported()) > 0 {
		built, err := s.asTarget(host, slices.Contains(options.Backends, module.CPU))
		if err != nil {
			return BuildResult{}, err
		}
		if err := writer.Write(built); err != nil {
			return BuildResult{}, err
		}
	}
	result := s.buildResult(options)
	if result.Usable == 0 {
		first := result.Kernels[0]
		return result, errs.Inputf("no kernel can run: %s is unsupported: %s", first.Name, first.Reason)
	}
	return result, nil
}

func (s Selection) asTarget(host *toolchain.Host, withExecutables bool) (*target.Target, error) {
	built := &target.Target{LLVM: host.Version, Machine: runtime.GOARCH, Toolkit: s.Toolkit, Skipped: s.Skipped}
	for _, input := range s.Files.Usable {
		file := input.Value
		source, err := file.Absolute()
		if err != nil {
			return nil, err
		}
		kernels := s.targetKernels(file)
		if len(kernels) == 0 {
			continue
		}
		if !withExecutables {
			for i := range kernels {
				kernels[i].Executable = nil
			}
		}
		built.Files = append(built.Files, target.File{Source: source, Hash: file.hash, Kernels: kernels})
	}
	return built, nil
}

// targetKernels returns the file's selected kernels, and then their references.
func (s Selection) targetKernels(file *File) (kernels []target.Kernel) {
	entries := slices.DeleteFunc(slices.Clone(s.Entries), func(e *Entry) bool { return e.File != file })
	added := map[string]bool{}
	for _, entry := range entries {
		stored := target.Kernel{Module: entry.Module, Spec: entry.Spec, Draft: entry.Draft}
		if entry.Unsupported != nil {
			stored.Kernel = entry.Kernel.WithError(entry.Unsupported)
		}
		kernels = append(kernels, stored)
		added[entry.Kernel.Symbol] = true
	}
	for _, entry := range entries {
		if entry.Reference != nil && !added[entry.Reference.Kernel.Symbol] {
			kernels = append(kernels, target.Kernel{Module: *entry.Reference, OnlyReference: true})
			added[entry.Reference.Kernel.Symbol] = true
		}
	}
	return kernels
}

func (s Selection) buildResult(options BuildOptions) BuildResult {
	result := BuildResult{Target: options.Dir, Skipped: s.Skipped}
	for _, entry := range s.Entries {
		built := BuiltKernel{
			Name:     entry.Kernel.Name,
			Arch:     entry.File.Arch,
			Backends: slices.Clone(options.Backends),
			Drafted:  entry.Draft != "",
		}
		if entry.Unsupported != nil {
			built.Backends = []module.Backend{}
			built.Reason = entry.Unsupported.Reason
		} else if err := entry.GPU.Err(); err != nil {
			built.Backends = slices.DeleteFunc(built.Backends, func(b module.Backend) bool { return b == module.CUDA })
			built.Reason = err.Error()
		}
		if len(built.Backends) > 0 {
			result.Usable++
		}
		result.Kernels = append(result.Kernels, built)
	}
	return result
}
