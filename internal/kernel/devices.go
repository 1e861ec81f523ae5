package kernel

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"runtime"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cpu"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Device names what runs kernels.
type Device string

// The devices.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// ParseDevice returns the device that a user named.
func ParseDevice(name string) (Device, error) {
	if d := Device(name); d == CPU || d == CUDA {
		return d, nil
	}
	return "", errs.Inputf("unknown device %q; the devices are %s and %s", name, CPU, CUDA)
}

// cpuWorker returns the session's resident worker for a program.
func cpuWorker(session *toolchain.Session, p *Program) (*worker.Process, error) {
	return session.Worker(cache.Hash(p.Executable), func() (*worker.Process, error) { return worker.FromImage("irsift-kernel", p.Executable) })
}

func cpuDevice(session *toolchain.Session, p *Program) (*cpu.Process, error) {
	process, err := cpuWorker(session, p)
	return cpu.NewProcess(process), err
}

// gpuWorker returns the session's one worker for all kernels, since contexts would take turns on the GPU.
func gpuWorker(session *toolchain.Session) *worker.Process { return session.SelfWorker("cuda") }

// PrepareFor is Prepare for kernels that are to run on the device. Those that cannot are refused.
func (r Request) PrepareFor(ctx context.Context, host *toolchain.Host, on Device, specs []manifest.Spec) (s Selection, err error) {
	session := host.NewSession()
	defer session.Close()
	var gpu *cuda.Info
	r.withPTX = r.withPTX || on == CUDA
	if on == CUDA && !r.AnyMachine {
		found, err := cuda.Probe(ctx, gpuWorker(session))
		if err != nil {
			return s, err
		}
		gpu, r.gpuArch = &found, found.Arch()
	}
	if s, err = r.Prepare(ctx, host, specs); err != nil {
		return s, err
	}
	s.Device = on
	s.GPU = gpu
	if r.Target != nil {
		err = s.checkExecutables(ctx, session, !r.AnyMachine)
	}
	for _, subject := range s.runnable() {
		if err == nil && on == CUDA {
			subject.Kernel.Refusal, err = subject.checkPTX(gpu)
		}
	}
	return s, err
}

// cpuChecks are what a GPU cannot check alone.
const cpuChecks = "races, divergent barriers and unwritten memory"

// checkExecutables makes sure that a built target has executables, and if asked that they start on this machine.
// Else a GPU goes on without them.
func (s Selection) checkExecutables(ctx context.Context, session *toolchain.Session, start bool) error {
	subjects := s.runnable()
	if len(subjects) == 0 || subjects[0].Executable != nil && !start {
		return nil
	}
	problem := "it was built for the GPU alone"
	if subjects[0].Executable != nil {
		process, err := cpuWorker(session, &subjects[0].Program)
		if err != nil {
			return err
		}
		err = process.Start(ctx)
		if err == nil || ctx.Err() != nil {
			return err
		}
		problem = fmt.Sprintf("its executables, built on %s, do not run here: %v", s.Target.Machine, err)
	}
	if s.Device == CPU {
		return errs.Inputf("%s cannot run on the CPU: %s", s.Target.dir, problem)
	}
	slog.Warn(fmt.Sprintf("%s are not checked, because %s cannot run on the CPU: %s", cpuChecks, s.Target.dir, problem))
	for _, subject := range subjects {
		subject.Executable = nil
		if subject.Reference != nil {
			subject.Reference.Executable = nil
		}
	}
	return nil
}

// checkPTX returns why the subject cannot run on a GPU, as far as that is known without a driver. The GPU may be nil.
func (s *Subject) checkPTX(gpu *cuda.Info) (refusal string, err error) {
	for _, module := range s.setup(CUDA).modules() {
		switch {
		case module.Refusal != "":
			return module.Refusal, nil
		case module.PTX == nil:
			return "", errs.Inputf("the target was built for the CPU alone; build it again without --device")
		case gpu != nil && module.Capability > gpu.Capability:
			return "", errs.Inputf("%s is compiled for sm_%d, which is newer than %v; compile it with --arch %s", s.Kernel.Name, module.Capability, gpu, gpu.Arch())
		}
	}
	return "", nil
}

// A placement is a stored setup, and what running it demands of a machine. Every unit has one.
type placement struct {
	Setup  campaign.Blob `json:"setup"`
	demand campaign.Demand
}

// Demand implements campaign.Demanding.
func (p placement) Demand() campaign.Demand { return p.demand }

func (p placement) load(env *campaign.Env) (setup, error) {
	return campaign.GetJSON[setup](env, p.Setup)
}

// A placedSubject is ready for a campaign's units.
type placedSubject struct {
	*Subject
	placement
}

// place counts what the campaign cannot run, and returns the rest.
func (s *Selection) place(ctx context.Context, c *campaign.Campaign) (placed []placedSubject, err error) {
	var placements []placement
	subjects := s.runnable()
	for _, subject := range subjects {
		p := placement{demand: campaign.Demand{Prebuilt: true}}
		if subject.Executable != nil && s.Target != nil {
			p.demand.Machine = s.Target.Machine
		} else if subject.Executable != nil {
			p.demand.Machine = runtime.GOARCH
		}
		if s.Device == CUDA {
			p.demand.GPU = subject.GPU.Capability
		}
		if p.Setup, err = campaign.PutJSON(c.Blobs(), subject.setup(s.Device)); err != nil {
			return nil, err
		}
		placements = append(placements, p)
	}
	if s.Device == CUDA {
		err = campaign.Round(ctx, c, admitTask, placements, func(i int, a admission) error {
			s.GPU = cmp.Or(s.GPU, &a.GPU)
			subjects[i].Kernel.Refusal = a.Refusal
			c.Show(0, fmt.Sprintf("loaded %s onto %v", subjects[i].Kernel.Name, a.GPU))
			return nil
		})
	}
	for _, skip := range s.Skipped {
		c.Skip(skip.What, skip.Reason)
	}
	for _, subject := range s.Subjects {
		if subject.Kernel.Refusal != "" {
			c.Skip(subject.Kernel.Name, "refused: "+subject.Kernel.Refusal)
		}
	}
	if slices.ContainsFunc(subjects, func(subject *Subject) bool { return subject.Executable == nil }) {
		c.Skip("the checks for "+cpuChecks, "only the CPU has them, and the target has no executables that run here")
	}
	for i, subject := range subjects {
		if subject.Kernel.Refusal == "" {
			placed = append(placed, placedSubject{subject, placements[i]})
		}
	}
	return placed, err
}

// An admission is what a GPU's driver made of a setup.
type admission struct {
	GPU     cuda.Info `json:"gpu"`
	Refusal string    `json:"refusal,omitempty"`
}

var admitTask = campaign.NewTask("kernel.admit", func(ctx context.Context, env *campaign.Env, unit placement) (a admission, err error) {
	stored, err := unit.load(env)
	if err == nil {
		a.GPU, err = cuda.Probe(ctx, gpuWorker(env.Session))
	}
	if err == nil {
		a.Refusal, err = stored.admit(ctx, env.Session)
	}
	return a, err
})
