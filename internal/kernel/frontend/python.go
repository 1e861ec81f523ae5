package frontend

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	"github.com/irsift/irsift/internal/kernel/triton"
)

// AskTriton returns the functions of a Python file, and the IR of its Variants.
func (s Source) AskTriton(ctx context.Context) (triton.Reply, error) {
	arch, _ := parseArch(cmp.Or(s.Arch, DefaultArch))
	return triton.Request{Path: s.Path, Capability: arch.capability, Variants: s.Variants}.Ask(ctx, s.pythons())
}

// pythons returns the interpreters to try.
func (s Source) pythons() (paths []string) {
	if s.Python != "" {
		return []string{s.Python}
	}
	for _, environment := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		if environment != "" {
			paths = append(paths, filepath.Join(environment, "bin", "python"))
		}
	}
	return append(paths, "python3", filepath.Join(DataDir("triton"), "bin", "python"))
}
