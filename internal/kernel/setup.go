package kernel

import (
	"context"

	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda"
	"github.com/irsift/irsift/internal/toolchain"
)

// A setup is all that it takes to run the cases of one kernel.
type setup struct {
	Subject   Program        `json:"subject"`
	Reference *Program       `json:"reference,omitempty"`
	Spec      *manifest.Spec `json:"spec"`
	Device    Device         `json:"device"`
}

func (s *Subject) setup(on Device) setup { return setup{s.Program, s.Reference, s.Spec, on} }

// modules returns what a setup for the GPU runs there.
func (s setup) modules() []cuda.Module {
	if s.Reference != nil && s.Reference.Executable == nil {
		return []cuda.Module{s.Subject.GPU, s.Reference.GPU}
	}
	return []cuda.Module{s.Subject.GPU}
}

// admit has the driver compile them, and returns why it cannot.
func (s setup) admit(ctx context.Context, session *toolchain.Session) (refusal string, err error) {
	for _, module := range s.modules() {
		if refusal == "" && err == nil {
			refusal, err = cuda.NewClient(gpuWorker(session), module, false).Load(ctx)
		}
	}
	return refusal, err
}

// A rig is a setup on a session's workers.
type rig struct {
	subject   fuzz.Subject
	reference *fuzz.Subject
	gpus      []*cuda.Client
}

// open returns a rig, which the caller must rest. Cases are judged on the CPU if
// the programs are built for it. resident is whether a GPU keeps its harness.
func (s setup) open(session *toolchain.Session, resident bool) (r rig, err error) {
	onGPU := func(p *Program) *cuda.Client {
		r.gpus = append(r.gpus, cuda.NewClient(gpuWorker(session), p.GPU, resident))
		return r.gpus[len(r.gpus)-1]
	}
	place := func(p *Program, subject *fuzz.Subject) {
		if p.Executable == nil {
			subject.Device = onGPU(p)
		} else if err == nil {
			subject.Device, err = cpuDevice(session, p)
		}
	}
	r.subject.Contract, err = manifest.Bind(s.Spec, &s.Subject.Kernel)
	place(&s.Subject, &r.subject)
	if s.Device == CUDA && s.Subject.Executable != nil {
		r.subject.GPU = onGPU(&s.Subject)
	}
	if err == nil && s.Reference != nil {
		r.reference = &fuzz.Subject{}
		r.reference.Contract, err = r.subject.BindReference(&s.Reference.Kernel)
		place(s.Reference, r.reference)
	}
	return r, err
}

// rest leaves nothing running on the GPU.
func (r rig) rest(ctx context.Context) {
	for _, gpu := range r.gpus {
		gpu.Rest(ctx)
	}
}

// fuzz carries out a plan.
func (s setup) fuzz(ctx context.Context, session *toolchain.Session, settings fuzz.Settings, plan fuzz.Plan) (fuzz.Result, error) {
	r, err := s.open(session, settings.Engine.Resident)
	if err != nil {
		return fuzz.Result{}, err
	}
	defer r.rest(ctx)
	return fuzz.Run(ctx, r.subject, r.reference, settings, plan)
}

func (r rig) judge(patience uint64) *fuzz.Oracle {
	return fuzz.NewOracle(r.subject, r.reference, patience, 0)
}
