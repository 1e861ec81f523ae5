package target

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
)

// A Writer writes a target to a folder where that loses nothing.
type Writer struct {
	dir      string
	replaced []string // the artefacts of the target that is there now
}

// NewWriter checks that dir is new, is empty, or holds a target to replace.
func NewWriter(dir string) (Writer, error) {
	if Exists(dir) {
		old, err := readIndex(dir)
		if err != nil {
			return Writer{}, err
		}
		return Writer{dir: dir, replaced: old.artefactNames()}, nil
	}
	entries, err := os.ReadDir(dir)
	if len(entries) > 0 {
		return Writer{}, errs.Inputf("%s holds files but no target; choose a new or empty folder", dir)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Writer{}, errs.Inputf("cannot write the target: %w", err)
	}
	return Writer{dir: dir}, nil
}

// Write writes the target. It moves the code of its kernels out of t and into files.
func (w Writer) Write(t *Target) error {
	t.Version = version
	names := files.UniqueNames{}
	for _, k := range t.kernels() {
		if err := w.writeArtefacts(k, names.Take(k.Kernel.FileName())); err != nil {
			return errs.Inputf("cannot write the target: %w", err)
		}
	}
	if err := files.WriteJSON(filepath.Join(w.dir, indexName), t); err != nil {
		return err
	}
	current := t.artefactNames()
	for _, name := range w.replaced {
		if !slices.Contains(current, name) {
			_ = os.Remove(filepath.Join(w.dir, name)) // at worst it stays, unused
		}
	}
	return nil
}

func (w Writer) writeArtefacts(k *Kernel, name string) (err error) {
	if k.ExecutableFile, err = w.writeArtefact(name+".cpu", k.Executable); err != nil {
		return err
	}
	if k.PTXFile, err = w.writeArtefact(name+".ptx", k.GPU.PTX); err != nil {
		return err
	}
	k.Executable = nil
	k.GPU.PTX = nil
	return nil
}

func (w Writer) writeArtefact(name string, content []byte) (artefact, error) {
	if len(content) == 0 {
		return artefact{}, nil
	}
	err := files.Write(filepath.Join(w.dir, name), content)
	return artefact{Name: name, SHA256: cache.Hash(content)}, err
}
