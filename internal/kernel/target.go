package kernel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/toolchain"
)

const (
	targetName = "target.json"
	// targetVersion also covers what the executables and the PTX exchange with irsift.
	targetVersion = 1
)

// A Target is a folder of built kernels with their manifests, which runs with no compiler.
type Target struct {
	Version int              `json:"version"`
	LLVM    string           `json:"llvm"`
	Machine string           `json:"machine"` // that the executables are for
	Toolkit frontend.Toolkit `json:"toolkit"`
	Skipped []campaign.Skip  `json:"skipped,omitempty"` // of the input that it was built from
	Files   []builtFile      `json:"files"`

	dir string
}

type builtFile struct {
	Source  frontend.Source `json:"source"`
	Hash    string          `json:"hash"`
	Kernels []builtKernel   `json:"kernels"`
}

// A builtKernel's executable and PTX are in files of their own, for people and tools to read.
type builtKernel struct {
	Program
	ExecutableFile part           `json:"executable_file,omitzero"`
	PTXFile        part           `json:"ptx_file,omitzero"`
	Spec           *manifest.Spec `json:"manifest,omitempty"`
	Draft          string         `json:"draft,omitempty"`
	OnlyReference  bool           `json:"only_reference,omitempty"`
}

type part struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// IsTarget reports whether the path is the folder of a built target.
func IsTarget(path string) bool {
	_, err := os.Stat(filepath.Join(path, targetName))
	return err == nil
}

// Build builds the kernels for the devices, and writes them to dir as a target.
func (r Request) Build(ctx context.Context, host *toolchain.Host, specs []manifest.Spec, devices []Device, dir string) (Selection, error) {
	replaced, err := claimTarget(dir)
	if err != nil {
		return Selection{}, err
	}
	r.withPTX = slices.Contains(devices, CUDA)
	s, err := r.Prepare(ctx, host, specs)
	if err != nil || len(s.runnable()) == 0 {
		return s, err
	}
	t := &Target{Version: targetVersion, LLVM: host.Version, Machine: runtime.GOARCH, Toolkit: r.Toolkit, dir: dir}
	for _, file := range s.Files.Usable {
		source, err := file.Value.Absolute()
		if err != nil {
			return s, err
		}
		if kernels := s.builtKernels(file.Value); len(kernels) > 0 {
			t.Files = append(t.Files, builtFile{source, file.Value.hash, kernels})
		}
	}
	t.Skipped = s.Skipped
	if err := t.write(slices.Contains(devices, CPU)); err != nil {
		return s, err
	}
	for _, stale := range replaced {
		if !slices.Contains(t.partNames(), stale) {
			_ = os.Remove(filepath.Join(dir, stale)) // at worst it stays, unused
		}
	}
	return s, nil
}

// claimTarget checks that writing a target to dir loses nothing, and returns the files of the one that is there.
func claimTarget(dir string) (replaced []string, err error) {
	if IsTarget(dir) {
		old, err := readTarget(dir)
		if err != nil {
			return nil, err
		}
		return old.partNames(), nil
	}
	switch entries, err := os.ReadDir(dir); {
	case len(entries) > 0:
		return nil, errs.Inputf("%s holds files but no target; choose a new or empty folder", dir)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, errs.Inputf("cannot write the target: %w", err)
	}
	return nil, nil
}

// builtKernels returns the file's subjects, and then their references.
func (s Selection) builtKernels(file *File) (kernels []builtKernel) {
	subjects := slices.DeleteFunc(slices.Clone(s.Subjects), func(s *Subject) bool { return s.File != file })
	for _, subject := range subjects {
		kernels = append(kernels, builtKernel{Program: subject.Program, Spec: subject.Spec, Draft: subject.Draft})
	}
	for _, subject := range subjects {
		if reference := subject.Reference; reference != nil && !slices.ContainsFunc(kernels, func(k builtKernel) bool { return k.Kernel.Symbol == reference.Kernel.Symbol }) {
			kernels = append(kernels, builtKernel{Program: *reference, OnlyReference: true})
		}
	}
	return kernels
}

func (t *Target) kernels() (all []*builtKernel) {
	for _, file := range t.Files {
		for i := range file.Kernels {
			all = append(all, &file.Kernels[i])
		}
	}
	return all
}

func (t *Target) partNames() (names []string) {
	for _, k := range t.kernels() {
		names = append(names, k.ExecutableFile.Name, k.PTXFile.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

func (t *Target) write(withExecutables bool) (err error) {
	save := func(name string, content *[]byte) (saved part) {
		if len(*content) > 0 {
			saved, err = part{name, cache.Hash(*content)}, errors.Join(err, files.Write(filepath.Join(t.dir, name), *content))
		}
		*content = nil
		return saved
	}
	names := files.UniqueNames{}
	for _, k := range t.kernels() {
		if !withExecutables {
			k.Executable = nil
		}
		name := names.Take(folderName(k.Kernel.Name))
		k.ExecutableFile, k.PTXFile = save(name+".cpu", &k.Executable), save(name+".ptx", &k.GPU.PTX)
	}
	if err != nil {
		return errs.Inputf("cannot write the target: %w", err)
	}
	return files.WriteJSON(filepath.Join(t.dir, targetName), t)
}

func readTarget(dir string) (*Target, error) {
	t := &Target{dir: dir}
	if err := files.ReadVersioned(filepath.Join(dir, targetName), targetVersion, t); err != nil {
		return nil, err
	}
	if len(t.Files) == 0 || slices.ContainsFunc(t.partNames(), func(name string) bool { return !filepath.IsLocal(name) }) {
		return nil, errs.Inputf("%s is damaged: it has no kernel, or names a file outside its folder", filepath.Join(dir, targetName))
	}
	return t, nil
}

// OpenTarget returns the request for the kernels of a built target.
func OpenTarget(dir string) (Request, error) {
	t, err := readTarget(dir)
	if err != nil {
		return Request{}, err
	}
	for _, k := range t.kernels() {
		k.Executable, err = t.read(k.ExecutableFile)
		if err == nil {
			k.GPU.PTX, err = t.read(k.PTXFile)
		}
		if err != nil {
			return Request{}, err
		}
	}
	return Request{Target: t, Toolkit: t.Toolkit}, nil
}

func (t *Target) read(p part) ([]byte, error) {
	if p.Name == "" {
		return nil, nil
	}
	content, err := os.ReadFile(filepath.Join(t.dir, p.Name))
	if err != nil {
		return nil, errs.Inputf("the target is not whole: %w", err)
	}
	if cache.Hash(content) != p.SHA256 {
		return nil, errs.Inputf("%s has changed since it was built; copy the target again, byte for byte", filepath.Join(t.dir, p.Name))
	}
	return content, nil
}

// Host returns what stands for the toolchain that built the target.
func (t *Target) Host() *toolchain.Host { return toolchain.Absent(t.LLVM) }

// inputs returns the target's files as if they had just been compiled.
func (t *Target) inputs() (inputs campaign.Inputs[*File]) {
	for _, built := range t.Files {
		file := &File{Source: built.Source, hash: cache.Key(built.Hash), built: map[string]builtKernel{}}
		for _, k := range built.Kernels {
			file.Kernels = append(file.Kernels, k.Kernel)
			file.built[k.Kernel.Symbol] = k
			file.hash = cache.Key(file.hash, k.ExecutableFile.SHA256, k.PTXFile.SHA256)
		}
		inputs.Add(files.Input{Path: file.Path}, file)
	}
	return inputs
}
