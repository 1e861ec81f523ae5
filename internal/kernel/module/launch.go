package module

import (
	"context"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Launch is a module with its manifest: all that it takes to make and run the kernel's test cases.
type Launch struct {
	Module    `json:"subject"`
	Reference *Module        `json:"reference,omitempty"` // the kernel whose outputs it must match, if any
	Spec      *manifest.Spec `json:"spec"`
	Backend   Backend        `json:"device"`
	// Contract is Spec, bound to the kernel's parameters. Bind sets it.
	Contract *manifest.Contract `json:"-"`
}

// Bind checks the manifest against the kernel's parameters, and sets Contract.
func (l *Launch) Bind() (err error) {
	l.Contract, err = manifest.Bind(l.Spec, &l.Kernel)
	return err
}

// Fuzz runs the fuzzing loop on the session's workers until the plan is done.
func (l *Launch) Fuzz(
	ctx context.Context, session *toolchain.Session, settings fuzz.Settings, plan fuzz.Plan,
) (fuzz.Result, error) {
	subject, err := l.connect(session, settings.Engine.Resident)
	if err != nil {
		return fuzz.Result{}, err
	}
	defer stopGPU(ctx, subject)
	return subject.Fuzz(ctx, settings, plan)
}

// Oracle returns an oracle that runs single test cases on the session's workers. The caller must
// call stop. resident is whether a GPU's harness keeps running between test cases.
func (l *Launch) Oracle(
	ctx context.Context, session *toolchain.Session, iterationLimit uint64, resident bool,
) (oracle *fuzz.Oracle, stop func(), err error) {
	subject, err := l.connect(session, resident)
	if err != nil {
		return nil, nil, err
	}
	stop = func() { stopGPU(ctx, subject) }
	return subject.NewOracle(iterationLimit, 0), stop, nil
}

// connect gives the kernel and its reference their devices. Only the CPU has all the detectors, so
// it checks the test cases whenever there is an executable, even while a GPU runs the bulk of them.
func (l *Launch) connect(session *toolchain.Session, resident bool) (subject fuzz.Subject, err error) {
	checker := func(m *Module) (device.Device, error) {
		if m.HasExecutable() {
			return m.OnCPU(session)
		}
		return m.onGPU(session, resident), nil
	}

	subject.Contract = l.Contract
	if subject.Device, err = checker(&l.Module); err != nil {
		return subject, err
	}
	if l.Backend == CUDA && l.HasExecutable() {
		subject.GPU = l.onGPU(session, resident)
	}
	if l.Reference == nil {
		return subject, nil
	}

	reference := &fuzz.Subject{}
	if reference.Contract, err = l.Contract.BindReference(&l.Reference.Kernel); err != nil {
		return subject, err
	}
	reference.Device, err = checker(l.Reference)
	subject.Reference = reference
	return subject, err
}

// stopGPU leaves nothing running on the GPU.
func stopGPU(ctx context.Context, subject fuzz.Subject) {
	devices := []device.Device{subject.Device, subject.GPU}
	if subject.Reference != nil {
		devices = append(devices, subject.Reference.Device)
	}
	for _, d := range devices {
		if gpu, isGPU := d.(*cuda.Client); isGPU {
			gpu.StopHarness(ctx)
		}
	}
}

// gpuModules returns the modules that run on the GPU if that is the backend.
func (l *Launch) gpuModules() []*Module {
	if l.Reference != nil && !l.Reference.HasExecutable() {
		return []*Module{&l.Module, l.Reference}
	}
	return []*Module{&l.Module}
}

// CheckPTX returns why the launch cannot run on the GPU, as far as that is known without
// a driver. It may be an abi.UnsupportedError. gpu is nil if it is on another machine.
func (l *Launch) CheckPTX(gpu *cuda.Info) error {
	for _, m := range l.gpuModules() {
		if err := m.GPU.Err(); err != nil {
			return err
		}
		if m.GPU.PTX == nil {
			return errs.Inputf("the target was built for the CPU alone; build it again without --device")
		}
		if gpu != nil && m.GPU.Capability > gpu.Capability {
			return errs.Inputf("%s is compiled for sm_%d, which is newer than %v; compile it with --arch %s",
				l.Kernel.Name, m.GPU.Capability, gpu, gpu.Arch())
		}
	}
	return nil
}

// LoadPTX has the GPU's driver compile the PTX. If the driver rejects it, the error is an abi.UnsupportedError.
func (l *Launch) LoadPTX(ctx context.Context, session *toolchain.Session) error {
	for _, m := range l.gpuModules() {
		reason, err := m.onGPU(session, false).Load(ctx)
		if err != nil {
			return err
		}
		if reason != "" {
			return abi.Unsupported(reason)
		}
	}
	return nil
}
