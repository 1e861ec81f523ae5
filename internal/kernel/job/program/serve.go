package program

// This file answers the messages of a program's runtime. runtime/modules.cpp of package host reads the replies.

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/toolchain"
)

// A run is one of a program, and what it has shown so far.
type run struct {
	Program
	session *toolchain.Session
	seed    uint64
	jobs    int
	report  func(finding) error

	processes int // that have the runtime
	modules   []deviceFile
	kernels   []*kernel // the first is number 1
	stacks    symbolizer
	// What is known only once the program has ended decides whether these are reported.
	crashes, leaks []finding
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

// A kernel is one that a process has loaded.
type kernel struct {
	abi.Kernel
	isLibrarys bool
	launches   int
	unexamined int    // launches that read garbage, and were not run again with other
	reached    []byte // for each edge
	races      []abi.Frame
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
		reply, err = r.loadKernel(ctx, m.Number(), string(m.Bytes()))
	case host.CountLaunches:
		k := r.kernel(m.Number())
		if k == nil {
			return reply, errProtocol
		}
		k.launches = m.Number()
		k.unexamined = m.Number()
		k.reached = m.Bytes()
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

// kernel returns the one with that number, or nil.
func (r *run) kernel(number int) *kernel {
	if number < 1 || number > len(r.kernels) {
		return nil
	}
	return r.kernels[number-1]
}

func (r *run) loadModule(
	ctx context.Context, process *processState, images []host.Image,
) (reply host.Reply, err error) {
	firstID := host.FirstVariable + len(process.variables)
	code, err := prepare.LoadDeviceCode(ctx, r.session, images, firstID)
	if err != nil {
		return reply, err
	}
	if firstID+len(code.Variables) > host.FirstAllocation {
		return reply, errs.Inputf("the program has more than %d variables on the device",
			host.FirstAllocation-host.FirstVariable)
	}
	process.variables = append(process.variables, code.Variables...)
	for i, image := range images {
		image.Bitcode = nil
		reply.AddNumbers(len(r.modules))
		r.modules = append(r.modules, deviceFile{code: code, image: image, symbols: code.Symbols[i]})
	}
	ids := map[string]int{}
	reply.AddNumbers(len(code.Variables))
	for i, v := range code.Variables {
		ids[v.Symbol] = firstID + i
		reply.AddNumbers(firstID+i, v.Size)
		reply.AddBytes(v.Content)
	}
	for _, symbols := range code.Symbols {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(symbols)), func(name string) bool {
			return ids[symbols[name]] == 0
		})
		reply.AddNumbers(len(names))
		for _, name := range names {
			reply.AddBytes([]byte(name))
			reply.AddNumbers(ids[symbols[name]])
		}
	}
	return reply, nil
}

func (r *run) loadKernel(ctx context.Context, number int, name string) (reply host.Reply, err error) {
	if number < 0 || number >= len(r.modules) {
		return reply, errProtocol
	}
	m := r.modules[number]
	symbol, isKnown := m.symbols[name]
	if !isKnown {
		symbol = name
	}
	slog.Debug("building a kernel", "symbol", symbol)
	built, err := m.code.Build(ctx, r.session, symbol)
	if err != nil {
		return reply, err
	}
	slog.Debug("built it", "why not vectors", built.WhyScalar)
	k := built.Kernel
	isLibrarys := m.code.IsLibrarys(k)
	k.Name = shortName(k.Name, isLibrarys)
	r.kernels = append(r.kernels, &kernel{Kernel: k, isLibrarys: isLibrarys})

	sharedBytes := 0
	for _, v := range k.Variables {
		if v.Space == abi.Shared {
			sharedBytes += v.Size
		}
	}
	reply.AddNumbers(len(r.kernels))
	reply.AddBytes([]byte(k.UnsupportedReason))
	reply.AddBytes(built.Executable)
	reply.AddNumbers(k.MaxThreads, sharedBytes, k.Edges, k.ParamBytes, len(k.Params))
	for _, param := range k.Params {
		reply.AddNumbers(param.Offset, param.Type.Size)
	}
	return reply, nil
}

// shortName leaves out template arguments that would fill a page, and the inner namespaces of a library.
func shortName(name string, isLibrarys bool) string {
	const longest = 80
	template, _, isInstance := strings.Cut(name, "<")
	if scopes := strings.Split(template, "::"); isLibrarys && len(scopes) > 1 {
		return scopes[0] + "::" + scopes[len(scopes)-1]
	}
	if isInstance && len(name) > longest {
		return template + "<...>"
	}
	return name
}
