package kerneltest

import (
	"bytes"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
)

// InstallGPU gives the workers that this test starts an emulated GPU.
func InstallGPU(t testing.TB) cudatest.GPU {
	t.Helper()
	return cudatest.Install(t, Host(t))
}

// Emulate returns the fixture on the emulated GPU, and its kernels, whose PTX must assemble.
func (f Fixture) Emulate(
	t testing.TB, gpu cudatest.GPU, specs []manifest.Spec, quirks cudatest.Quirks,
) (Fixture, []*prepare.Entry) {
	t.Helper()
	f.Sources = []frontend.Source{f.Sources[0]}
	f.Sources[0].Arch = frontend.DefaultArch // which the CPU's tests have built already
	session := f.Host.NewSession()
	defer session.Close()
	for _, entry := range f.Entries(t, specs) {
		for _, m := range []*module.Module{&entry.Module, entry.Reference} {
			if m == nil {
				continue
			}
			build, err := entry.File.CompileForGPU(t.Context(), session, m.Kernel)
			must.OK(t, err)
			gpu.Emulate(t, build, quirks)
			Assemble(t, build.PTX)
		}
	}
	f.Backend = module.CUDA
	return f, f.Entries(t, specs)
}

// Assemble checks that the toolkit's ptxas accepts the PTX.
func Assemble(t testing.TB, code []byte) {
	t.Helper()
	program := filepath.Join(cudatest.Toolkit(t).Root, "bin", "ptxas")
	output := filepath.Join(t.TempDir(), "cubin")
	ptxas := exec.CommandContext(t.Context(), program, "-arch=sm_90", "-o", output, "/dev/stdin")
	ptxas.Stdin = bytes.NewReader(code)
	if said, err := ptxas.CombinedOutput(); err != nil || len(code) == 0 {
		t.Fatalf("ptxas: %v\n%s", err, said)
	}
}

// WithoutCPU returns the entry as a target that was built for the GPU alone has it.
func WithoutCPU(entry *prepare.Entry) *prepare.Entry {
	alone := *entry
	alone.Executable = nil
	if entry.Reference != nil {
		alone.Reference = &module.Module{Kernel: entry.Reference.Kernel, GPU: entry.Reference.GPU}
	}
	return &alone
}
