package prepare

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
)

// This file checks that the kernels can run on the backend that was chosen.

// cpuChecks are what a GPU cannot check alone.
const cpuChecks = "races, divergent barriers and unwritten memory"

// PrepareFor is Prepare for kernels that are to run on the backend. Those that cannot become unsupported.
func (r Request) PrepareFor(
	ctx context.Context, host *toolchain.Host, backend module.Backend, specs []manifest.Spec,
) (Selection, error) {
	session := host.NewSession()
	defer session.Close()
	if backend == module.CUDA {
		r.WithPTX = true
	}
	var gpu *cuda.Info
	if backend == module.CUDA && !r.AnyMachine {
		found, err := module.ProbeGPU(ctx, session)
		if err != nil {
			return Selection{}, err
		}
		gpu = &found
		r.gpuArch = found.Arch()
	}

	s, err := r.Prepare(ctx, host, specs)
	if err != nil {
		return s, err
	}
	s.Backend = backend
	s.GPU = gpu
	s.ownGPU = gpu
	if r.Target != nil {
		if err := s.checkExecutables(ctx, session, r.AnyMachine); err != nil {
			return s, err
		}
	}
	return s, s.setBackend(s.supported())
}

// setBackend takes entries that are built.
func (s Selection) setBackend(entries []*Entry) error {
	if s.Backend != module.CUDA {
		return nil
	}
	for _, entry := range entries {
		entry.Backend = module.CUDA
		if err := entry.noteUnsupported(entry.CheckPTX(s.ownGPU)); err != nil {
			return err
		}
	}
	return nil
}

// checkExecutables makes sure that a built target has executables and, unless they are to run
// elsewhere, that they start on this machine. If not, a GPU can still go on without them.
func (s Selection) checkExecutables(ctx context.Context, session *toolchain.Session, runElsewhere bool) error {
	entries := s.supported()
	if len(entries) == 0 {
		return nil
	}
	problem := "it was built for the GPU alone"
	if first := entries[0]; first.HasExecutable() {
		if runElsewhere {
			return nil
		}
		process, err := first.CPUWorker(session)
		if err != nil {
			return err
		}
		err = process.Start(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		problem = fmt.Sprintf("its executables, built on %s, do not run here: %v", s.Target.Machine, err)
	}
	if s.Backend == module.CPU {
		return errs.Inputf("%s cannot run on the CPU: %s", s.Target.Dir, problem)
	}
	slog.Warn(fmt.Sprintf("%s are not checked, because %s cannot run on the CPU: %s", cpuChecks, s.Target.Dir, problem))
	for _, entry := range entries {
		entry.Executable = nil
		if entry.Reference != nil {
			entry.Reference.Executable = nil
		}
	}
	return nil
}
