package launcher

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/hosted"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// Code is the driver's executable, and the device code that it loads. It must not change while a Driver runs calls.
type Code struct {
	Executable []byte
	Hash       string
	// Modules and Built have the replies to the driver's requests, the first by the paths of the files.
	Modules    map[string][]byte
	Built      map[host.KernelName][]byte
	Kernels    hosted.Kernels
	Variables  []instrument.ProgramVariable
	HeaderDirs files.Dirs
}

// A Driver makes calls in a process, which it starts again whenever that is needed.
type Driver struct {
	*Code
	// Build is optional, and adds a kernel to the code. Without it, a call that lacks one ends there.
	Build func(context.Context, host.KernelName) error

	process *worker.Process
	seen    []host.Feature
	isFresh bool // whether the process is yet to hear of what is seen
	request []byte
}

// NewDriver uses the session's process for the code. The features that are seen will not count as new.
func NewDriver(session *toolchain.Session, code *Code, seen []host.Feature) (*Driver, error) {
	process, err := session.Worker(code.Hash, func() (*worker.Process, error) {
		return worker.FromImage("irsift-launchers", code.Executable)
	})
	return &Driver{Code: code, process: process, seen: slices.Clip(seen), isFresh: true}, err
}

// Restart makes the next call the first of its process.
func (d *Driver) Restart() { d.process.Stop() }

// Run makes the calls. One that brings down the process is abandoned, with the reason for its Rejection.
func (d *Driver) Run(ctx context.Context, calls ...host.Call) ([]host.Outcome, error) {
	outcomes, err := d.exchange(ctx, calls)
	failure := worker.AsFailure(err)
	if failure == nil {
		return outcomes, err
	}
	if len(calls) == 1 {
		slog.Debug("a call brought down its process", "thunk", calls[0].Thunk, "error", failure)
		return []host.Outcome{{Ending: host.CallAbandoned, Rejection: "its process " + failure.Reason}}, nil
	}
	outcomes = nil
	for _, call := range calls {
		outcome, err := d.Run(ctx, call)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome...)
	}
	return outcomes, nil
}

func (d *Driver) exchange(ctx context.Context, calls []host.Call) ([]host.Outcome, error) {
	const slowestIterations = 1 << 21 // in a second, and with room for a busy machine
	limits := worker.Limits{Time: time.Duration(10+calls[0].IterationLimit/slowestIterations) * time.Second}
	d.request = host.AppendCalls(d.request[:0], calls, d.isFresh || !d.process.Running(), d.seen)
	d.isFresh = false
	for frame := d.request; ; {
		content, err := d.process.Call(ctx, frame, limits)
		if err != nil {
			return nil, err
		}
		switch m := host.NewMessage(content); m.Kind {
		case host.LoadModule:
			frame = d.Modules[m.FirstPlaceholder()]
		case host.LoadKernel:
			if frame, err = d.kernel(ctx, m.KernelName()); err != nil {
				d.Restart()
				return nil, err
			}
		default:
			return d.readOutcomes(m, len(calls))
		}
	}
}

func (d *Driver) kernel(ctx context.Context, name host.KernelName) (reply []byte, err error) {
	if d.Built[name] == nil && d.Build != nil {
		err = d.Build(ctx, name)
	}
	return d.Built[name], err
}

func (d *Driver) readOutcomes(m *host.Message, count int) ([]host.Outcome, error) {
	outcomes := make([]host.Outcome, count)
	for i := range outcomes {
		outcomes[i] = m.Outcome()
	}
	isWornOut := m.Number() != 0
	isDamaged := m.Err() != nil || m.Kind != host.CallsDone
	if isWornOut || isDamaged {
		d.Restart()
	}
	if isDamaged {
		return nil, &worker.Failure{Kind: worker.Crash, Reason: "corrupted its own memory"}
	}
	return outcomes, nil
}
