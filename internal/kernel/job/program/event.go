package program

import (
	"cmp"
	"context"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
)

// This file decides what becomes of each event.

func (r *run) takeEvent(ctx context.Context, process *processState, reported host.Event) error {
	e := hosted.Event{Event: reported, Kernels: r.kernels, Variables: process.variables, HeaderDirs: r.headerDirs()}
	e.Frames = func(o *host.Operation) []abi.Frame { return r.stacks.Frames(ctx, o.Stack, e.HeaderDirs) }
	if !e.IsComplete() {
		return errProtocol
	}
	if why := e.WhyUndecided(); why != "" {
		r.stopped = cmp.Or(r.stopped, why)
		return nil
	}
	switch e.Kind {
	case host.KernelFault:
		return r.takeFault(e)
	case host.Leak:
		r.leaks = append(r.leaks, e.Finding())
	case host.UnwrittenCopy:
		// Thrust copies back structs that have padding, and the user can do nothing about that.
		if all := r.stacks.Frames(ctx, e.Accessor.Stack, nil); len(all) == 0 || !e.HeaderDirs.Has(all[0].File) {
			return r.add(e.Finding())
		}
	case host.HostCrash:
		if !r.hasFinding || e.Text != "SIGABRT" { // or the program has only given up at the error
			r.crashes = append(r.crashes, e.Finding())
		}
	default:
		return r.add(e.Finding())
	}
	return nil
}

func (r *run) takeFault(e hosted.Event) error {
	if e.IsLibrarysOwn() || r.races.Note(e) {
		return nil
	}
	f := e.Finding()
	fault := e.Fault
	goesOn := fault.IsRace() || fault.BreaksRestrict() || fault.ReadsGarbage() || fault.Kind == device.Assertion
	if !f.Warning && !goesOn {
		r.stopped = "it was stopped at a finding"
	}
	return r.add(f)
}

func (r *run) add(f hosted.Finding) error {
	r.hasFinding = r.hasFinding || !f.Warning
	return r.report(f)
}

func (r *run) headerDirs() files.Dirs {
	toolkit, _ := frontend.FindToolkit(r.Toolkit) // without it, only the frames of CUDA's headers are shown too
	if len(r.modules) > 0 {
		toolkit = r.modules[0].image.Toolkit
	}
	return hosted.HeaderDirs(r.session.Toolchain, toolkit)
}
