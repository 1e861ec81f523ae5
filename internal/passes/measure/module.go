package measure

// This file parses IR and runs passes on it, inside the worker.

import (
	"context"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// Load checks IR, as text or bitcode, and returns it as a state.
func Load(ctx context.Context, session *toolchain.Session, name string, ir []byte) (State, error) {
	state, err := loadInWorker.Call(ctx, session, loadRequest{Name: name, IR: ir}, TimeLimit(ir))
	if worker.AsFailure(err) != nil {
		err = errs.Inputf("%s cannot be read: LLVM %s", name, err.Error())
	}
	return state, err
}

type loadRequest struct {
	Name string
	IR   []byte
}

var loadInWorker = toolchain.Define("passes.load", func(r loadRequest) (State, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse(r.Name, r.IR)
	if err != nil {
		return State{}, errs.Inputf("%s is not LLVM IR that this version reads:\n%w", r.Name, err)
	}
	if err := module.Verify(); err != nil {
		return State{}, errs.Inputf("%s is not valid LLVM IR:\n%w", r.Name, err)
	}
	if _, err := machineFor(module); err != nil {
		return State{}, errs.Inputf("%s: %w", r.Name, err)
	}
	return State{Counts: count(module), Bitcode: module.Bitcode()}, nil
})

// Triple returns the target of some bitcode.
func Triple(ctx context.Context, session *toolchain.Session, bitcode []byte) (string, error) {
	return tripleInWorker.Call(ctx, session, bitcode, TimeLimit(bitcode))
}

var tripleInWorker = toolchain.Define("passes.triple", func(bitcode []byte) (triple string, err error) {
	err = withModule(bitcode, "", true, func(module llvm.Module) error {
		triple = module.Triple()
		return nil
	})
	return triple, err
})

// machines are kept for the worker's life, since setting one up takes as long as most passes.
var machines = map[llvm.MachineSpec]llvm.TargetMachine{}

func cachedMachine(spec llvm.MachineSpec) (machine llvm.TargetMachine, err error) {
	machine = machines[spec]
	if machine == 0 {
		machine, err = spec.New()
		machines[spec] = machine
	}
	return machine, err
}

func forgetMachines() {
	for _, machine := range machines {
		machine.Dispose()
	}
	clear(machines)
}

// machineFor returns the machine that opt would use, since cost models change
// what passes do. Like opt, it has none for a module without a triple.
func machineFor(module llvm.Module) (llvm.TargetMachine, error) {
	if module.Triple() == "" {
		return 0, nil
	}
	return cachedMachine(llvm.MachineSpec{Triple: module.Triple(), Fixed: true})
}

// withModule parses the bitcode and runs the pipeline on it. A clone would be quicker, but
// has its use lists in another order, which changes what some passes do.
func withModule(bitcode []byte, pipeline string, nameless bool, use func(llvm.Module) error) error {
	return llvm.WithModule(bitcode, nameless, func(module llvm.Module) error {
		machine, err := machineFor(module)
		if err != nil {
			return err
		}
		if pipeline != "" {
			if err := module.RunPasses(pipeline, machine); err != nil {
				return errs.Inputf("LLVM %s refuses %s: %w", llvm.Version(), pipeline, err)
			}
		}
		return use(module)
	})
}
