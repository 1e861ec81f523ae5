// Package module has a built kernel (Module), and a built kernel with its manifest
// (Launch). It connects them to the worker processes that run their test cases.
package module

import (
	"context"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Module is an instrumented kernel, with its code for each backend that it was built for.
type Module struct {
	Kernel     abi.Kernel  `json:"kernel"`
	Executable []byte      `json:"executable,omitempty"` // for the CPU
	GPU        cuda.Module `json:"gpu,omitzero"`
}

// HasExecutable reports whether the module can run on the CPU.
func (m *Module) HasExecutable() bool { return m.Executable != nil }

// CPUWorker returns the session's worker that runs the module's executable.
func (m *Module) CPUWorker(session *toolchain.Session) (*worker.Process, error) {
	return session.Worker(cache.Hash(m.Executable), func() (*worker.Process, error) {
		return worker.FromImage("irsift-kernel", m.Executable)
	})
}

// OnCPU returns a device that runs the module's test cases in that worker.
func (m *Module) OnCPU(session *toolchain.Session) (device.Device, error) {
	process, err := m.CPUWorker(session)
	if err != nil {
		return nil, err
	}
	return cpu.NewProcess(process), nil
}

// onGPU returns a device that runs the module's test cases on the GPU.
// resident is whether the harness keeps running between them.
func (m *Module) onGPU(session *toolchain.Session, resident bool) *cuda.Client {
	return cuda.NewClient(gpuWorker(session), m.GPU, resident)
}

// gpuWorker returns the session's one worker for all kernels, since several contexts would take turns on the GPU.
func gpuWorker(session *toolchain.Session) *worker.Process { return session.SelfWorker("cuda") }

// ProbeGPU describes this machine's GPU.
func ProbeGPU(ctx context.Context, session *toolchain.Session) (cuda.Info, error) {
	return cuda.Probe(ctx, gpuWorker(session))
}
