// Package target reads and writes built targets. A target is a folder of modules with their
// manifests, which `kernel build` writes and another machine can fuzz with no compiler.
// target.json describes them, and each executable and each PTX has a file of its own.
package target

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/toolchain"
)

const (
	indexName = "target.json"
	// version also covers what the executables and the PTX exchange with irsift.
	version = 1
)

// A Target is the content of such a folder.
type Target struct {
	Version int              `json:"version"`
	LLVM    string           `json:"llvm"`
	Machine string           `json:"machine"` // the architecture that the executables are for
	Toolkit frontend.Toolkit `json:"toolkit"`
	Skipped []campaign.Skip  `json:"skipped,omitempty"` // of the input that it was built from
	Files   []File           `json:"files"`
	Dir     string           `json:"-"`
}

// A File has the kernels of one CUDA file.
type File struct {
	Source  frontend.Source `json:"source"`
	Hash    string          `json:"hash"`
	Kernels []Kernel        `json:"kernels"`
}

// A Kernel is a module and its manifest. If it is unsupported, its description says why.
type Kernel struct {
	module.Module
	ExecutableFile artefact       `json:"executable_file,omitzero"`
	PTXFile        artefact       `json:"ptx_file,omitzero"`
	Spec           *manifest.Spec `json:"manifest,omitempty"`
	Draft          string         `json:"draft,omitempty"`
	OnlyReference  bool           `json:"only_reference,omitempty"`
}

// An artefact is an executable or PTX in the folder, where people and tools can read it.
type artefact struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Exists reports whether the path is the folder of a built target.
func Exists(path string) bool {
	_, err := os.Stat(filepath.Join(path, indexName))
	return err == nil
}

// Open reads the target in a folder.
func Open(dir string) (*Target, error) {
	t, err := readIndex(dir)
	if err != nil {
		return nil, err
	}
	for _, k := range t.kernels() {
		if k.Executable, err = t.readArtefact(k.ExecutableFile); err != nil {
			return nil, err
		}
		if k.GPU.PTX, err = t.readArtefact(k.PTXFile); err != nil {
			return nil, err
		}
	}
	return t, nil
}

func readIndex(dir string) (*Target, error) {
	t := &Target{Dir: dir}
	path := filepath.Join(dir, indexName)
	if err := files.ReadVersioned(path, version, t); err != nil {
		return nil, err
	}
	isOutside := func(name string) bool { return !filepath.IsLocal(name) }
	if len(t.Files) == 0 || slices.ContainsFunc(t.artefactNames(), isOutside) {
		return nil, errs.Inputf("%s is damaged: it has no kernel, or names a file outside its folder", path)
	}
	return t, nil
}

func (t *Target) readArtefact(a artefact) ([]byte, error) {
	if a.Name == "" {
		return nil, nil
	}
	path := filepath.Join(t.Dir, a.Name)
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, errs.Inputf("the target is not whole: %w", err)
	}
	if cache.Hash(content) != a.SHA256 {
		return nil, errs.Inputf("%s has changed since it was built; copy the target again, byte for byte", path)
	}
	return content, nil
}

// Host returns a stand-in for the toolchain that built the target.
func (t *Target) Host() *toolchain.Host { return toolchain.WithoutTools(t.LLVM) }

// Digest identifies the file's source and all that was built from it.
func (f File) Digest() string {
	digest := cache.Key(f.Hash)
	for _, k := range f.Kernels {
		digest = cache.Key(digest, k.ExecutableFile.SHA256, k.PTXFile.SHA256)
	}
	return digest
}

func (t *Target) kernels() (all []*Kernel) {
	for _, file := range t.Files {
		for i := range file.Kernels {
			all = append(all, &file.Kernels[i])
		}
	}
	return all
}

func (t *Target) artefactNames() (names []string) {
	for _, k := range t.kernels() {
		names = append(names, k.ExecutableFile.Name, k.PTXFile.Name)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
