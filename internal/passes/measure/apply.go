package measure

import (
	"context"
	"time"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A State is a program after some passes. Equal bitcode means equal states.
type State struct {
	Counts  Counts
	Bitcode []byte          // nil unless it was asked for
	Failure *worker.Failure // if set, LLVM did this instead, and the rest is empty
}

type loadRequest struct {
	Name string
	IR   []byte
}

var load = toolchain.Define("passes.load", func(r loadRequest) (State, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse(r.Name, r.IR)
	if err != nil {
		return State{}, fault.Inputf("%s is not LLVM IR that this version reads:\n%w", r.Name, err)
	}
	if err := module.Verify(); err != nil {
		return State{}, fault.Inputf("%s is not valid LLVM IR:\n%w", r.Name, err)
	}
	machine, err := machineFor(module)
	if err != nil {
		return State{}, fault.Inputf("%s: %w", r.Name, err)
	}
	machine.Dispose()
	return State{Counts: count(module), Bitcode: module.Bitcode()}, nil
})

// machineFor returns the machine that opt would use, since cost models change
// what passes do. Like opt, it has none for a module without a triple.
func machineFor(module llvm.Module) (llvm.TargetMachine, error) {
	if module.Triple() == "" {
		return 0, nil
	}
	return llvm.NewTargetMachine(module.Triple(), 0)
}

// Load checks IR, as text or bitcode, and returns it as a state.
func Load(ctx context.Context, session *toolchain.Session, name string, ir []byte) (State, error) {
	state, err := load.Call(ctx, session, loadRequest{name, ir}, timeLimit(ir))
	if worker.AsFailure(err) != nil {
		err = fault.Inputf("%s cannot be read: LLVM %s", name, err.Error())
	}
	return state, err
}

type applyRequest struct {
	Bitcode   []byte
	Pipelines []string
	Keep      bool
}

var apply = toolchain.Define("passes.apply", func(r applyRequest) (states []State, err error) {
	states = make([]State, len(r.Pipelines))
	for i := 0; i < len(states) && err == nil; i++ {
		states[i], err = r.apply(r.Pipelines[i])
	}
	return states, err
})

// apply parses the state anew. A clone would be quicker, but has its use lists in
// another order, which changes what some passes do.
func (r applyRequest) apply(pipeline string) (State, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("state", r.Bitcode)
	if err != nil {
		return State{}, err
	}
	machine, err := machineFor(module)
	if err != nil {
		return State{}, err
	}
	defer machine.Dispose()
	if err := module.RunPasses(pipeline, machine); err != nil {
		return State{}, err
	}
	state := State{Counts: count(module)}
	if r.Keep {
		state.Bitcode = module.Bitcode()
	}
	return state, nil
}

// timeLimit is about a hundred times what all the default passes need.
func timeLimit(ir []byte) time.Duration {
	return time.Minute + time.Duration(len(ir))*200*time.Microsecond
}

// Apply runs each pipeline on its own copy of the bitcode. A pipeline that
// crashes or hangs LLVM costs only its own state.
func Apply(ctx context.Context, session *toolchain.Session, bitcode []byte, pipelines []string, keep bool) ([]State, error) {
	states, err := apply.Call(ctx, session, applyRequest{bitcode, pipelines, keep}, timeLimit(bitcode))
	failure := worker.AsFailure(err)
	if failure == nil {
		return states, err
	}
	if len(pipelines) == 1 {
		return []State{{Failure: failure}}, nil
	}
	for _, pipeline := range pipelines {
		state, err := Apply(ctx, session, bitcode, []string{pipeline}, keep)
		if err != nil {
			return nil, err
		}
		states = append(states, state...)
	}
	return states, nil
}
