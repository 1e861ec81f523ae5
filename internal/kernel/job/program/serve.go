package program

// This file answers the messages of a program's runtime.

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/toolchain"
)

// A run is one of a program, and what it has shown so far.
type run struct {
	Program
	session *toolchain.Session
	seed    uint64
	jobs    int
	report  func(hosted.Finding) error

	processes int // that have the runtime
	modules   []deviceFile
	kernels   hosted.Kernels
	counts    map[*hosted.Kernel]launchCounts
	races     hosted.Races
	stacks    hosted.Symbolizer
	// What is known only once the program has ended decides whether these are reported.
	crashes, leaks []hosted.Finding
	hasFinding     bool
	stopped        string // why the runtime ended a process
}

// processState is what is one process's own.
type processState struct {
	variables []instrument.ProgramVariable // the first has the id host.FirstVariable
}

// A deviceFile is the device code of one file.
type deviceFile struct {
	code    *prepare.DeviceCode
	image   host.Image // without its bitcode
	symbols map[string]string
}

// launchCounts are what a process has told of a kernel.
type launchCounts struct {
	launches   int
	unexamined int    // launches that read garbage, and were not run again with other
	reached    []byte // for each edge
}

var errProtocol = errors.New("the program has sent a message that makes no sense, so its memory may be corrupt")

func (r *run) answer(ctx context.Context, process *processState, m *host.Message) (reply host.Reply, err error) {
	switch m.Kind {
	case host.Hello:
		if m.Number() != host.ProtocolVersion {
			return reply, errs.Inputf("the program was built by another version of irsift; build it again")
		}
		r.processes++
		reply.AddNumbers(int(r.IterationLimit), int(r.seed), r.jobs)
	case host.LoadModule:
		images := m.Images()
		if m.Err() == nil {
			reply, err = r.loadModule(ctx, process, images)
		}
	case host.LoadKernel:
		reply, err = r.loadKernel(ctx, m.KernelName())
	case host.CountLaunches:
		k := r.kernels.At(m.Number())
		if k == nil {
			return reply, errProtocol
		}
		r.counts[k] = launchCounts{launches: m.Number(), unexamined: m.Number(), reached: m.Bytes()}
	case host.ReportEvent:
		event := m.Event()
		if m.Err() == nil {
			err = r.takeEvent(ctx, process, event)
		}
	default:
		err = errProtocol
	}
	return reply, errors.Join(err, m.Err())
}

func (r *run) loadModule(
	ctx context.Context, process *processState, images []host.Image,
) (reply host.Reply, err error) {
	firstID := host.FirstVariable + len(process.variables)
	code, err := prepare.LoadDeviceCode(ctx, r.session, images, firstID)
	if err != nil {
		return reply, err
	}
	process.variables = append(process.variables, code.Variables...)
	reply = code.Reply(len(r.modules))
	for i, image := range images {
		image.Bitcode = nil
		r.modules = append(r.modules, deviceFile{code: code, image: image, symbols: code.Symbols[i]})
	}
	return reply, nil
}

func (r *run) loadKernel(ctx context.Context, name host.KernelName) (reply host.Reply, err error) {
	if name.Module < 0 || name.Module >= len(r.modules) {
		return reply, errProtocol
	}
	m := r.modules[name.Module]
	symbol := cmp.Or(m.symbols[name.Symbol], name.Symbol)
	slog.Debug("building a kernel", "symbol", symbol)
	built, err := m.code.Build(ctx, r.session, symbol)
	if err != nil {
		return reply, err
	}
	slog.Debug("built it", "why not vectors", built.WhyScalar)
	r.kernels = append(r.kernels, hosted.NewKernel(built.Kernel, m.code.IsLibrarys(built.Kernel)))
	return host.KernelReply(len(r.kernels), built), nil
}
