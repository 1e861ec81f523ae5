package prepare

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
)

// This file hands a selection to a campaign. Fuzzing and benchmarking both begin here.

// Settings identifies the kernels, their manifests and their backend, which must not change when a campaign resumes.
func (s Selection) Settings() []campaign.Setting {
	settings := s.Files.Settings(func(f *File) string { return f.hash })
	settings = append(settings, s.manifestSettings()...)
	return append(settings, campaign.Setting{Name: "--device", Value: string(s.Backend)})
}

// manifestSettings has one for each entry.
func (s Selection) manifestSettings() (settings []campaign.Setting) {
	names := files.UniqueNames{}
	for _, entry := range s.Entries {
		settings = append(settings, entry.manifestSetting("the manifest of "+names.Take(entry.Kernel.Name)))
	}
	return settings
}

func (e *Entry) manifestSetting(name string) campaign.Setting {
	spec, _ := json.Marshal(e.Spec) // it holds nothing that JSON cannot
	return campaign.Setting{Name: name, Value: cache.Hash(spec)[:12], IsLate: e.isPending && e.Spec == nil}
}

// Start stores the launches that are built in the campaign, and loads them onto the GPU if that is the backend.
// It returns the entries that can run, even if it is cut short.
func (s *Selection) Start(ctx context.Context, c *campaign.Campaign) (runnable []*Entry, err error) {
	for _, skip := range s.Skipped {
		c.Skip(skip.What, skip.Reason)
	}
	return s.admit(ctx, c, s.supported())
}

func (s *Selection) admit(ctx context.Context, c *campaign.Campaign, entries []*Entry) (runnable []*Entry, err error) {
	machine := runtime.GOARCH
	if s.Target != nil {
		machine = s.Target.Machine
	}
	for _, entry := range entries {
		if entry.Stored, err = entry.Store(c.Blobs(), machine); err != nil {
			return nil, err
		}
	}
	if s.Backend == module.CUDA {
		err = s.loadOntoGPU(ctx, c, entries)
	}
	return supportedOf(entries), err
}

// SkipUnrunnable tells the campaign which kernels it could not run, once no more will be built.
func (s *Selection) SkipUnrunnable(c *campaign.Campaign) {
	for _, entry := range s.Entries {
		if entry.Unsupported != nil {
			c.Skip(entry.Kernel.Name, "unsupported: "+entry.Unsupported.Reason)
		} else if entry.isPending {
			c.Skip(s.UniqueName(entry), unbuiltReason)
		}
	}
	if slices.ContainsFunc(s.supported(), func(e *Entry) bool { return !e.HasExecutable() }) {
		c.Skip("the checks for "+cpuChecks, "only the CPU has them, and the target has no executables that run here")
	}
}

const unbuiltReason = "the campaign ended before it was built; builds are cached, so another run gets further"

// loadOntoGPU is a round of the campaign, because the GPU may be on another machine.
func (s *Selection) loadOntoGPU(ctx context.Context, c *campaign.Campaign, entries []*Entry) error {
	var units []module.Stored
	for _, entry := range entries {
		units = append(units, entry.Stored)
	}
	return campaign.Round(ctx, c, loadTask, units, func(i int, result loadResult) error {
		s.GPU = cmp.Or(s.GPU, &result.GPU)
		c.Show(0, fmt.Sprintf("loaded %s onto %v", entries[i].Kernel.Name, result.GPU))
		return entries[i].noteUnsupported(abi.Unsupported(result.Unsupported))
	})
}

// A loadResult is what a GPU's driver made of a launch's PTX.
type loadResult struct {
	GPU         cuda.Info `json:"gpu"`
	Unsupported string    `json:"refusal,omitempty"` // why, if it is
}

var loadTask = campaign.NewTask("kernel.admit", runLoadUnit)

func runLoadUnit(ctx context.Context, env *campaign.Env, unit module.Stored) (loadResult, error) {
	launch, err := unit.Load(env)
	if err != nil {
		return loadResult{}, err
	}
	gpu, err := module.ProbeGPU(ctx, env.Session)
	if err != nil {
		return loadResult{}, err
	}
	err = launch.LoadPTX(ctx, env.Session)
	if unsupported := abi.AsUnsupported(err); unsupported != nil {
		return loadResult{GPU: gpu, Unsupported: unsupported.Reason}, nil //nolint:nilerr // the result carries it
	}
	return loadResult{GPU: gpu}, err
}
