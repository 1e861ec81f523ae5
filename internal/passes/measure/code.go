package measure

import (
	"context"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Port is a request for the size of a program's code, after a pipeline, on any machine.
// Moved to another machine, IR keeps the types and the calling conventions of its own, so
// the code is fit to be measured and not to be run.
type Port struct {
	Bitcode  []byte
	Pipeline string
	Triple   string
	ForSize  bool // whether to generate code as -Oz does, whatever the front end asked for
}

var port = toolchain.Define("passes.port", func(p Port) (size Object, err error) {
	machine, err := keptMachine(llvm.MachineSpec{Triple: p.Triple, Level: 2})
	if err != nil {
		return size, errs.Inputf("%w", err)
	}
	err = withModule(p.Bitcode, p.Pipeline, true, func(module llvm.Module) error {
		architecture, _, _ := strings.Cut(p.Triple, "-")
		for _, fn := range module.Functions() {
			if !strings.HasPrefix(module.Triple(), architecture+"-") {
				fn.RemoveAttributes(llvm.OnFunction, "target-cpu", "target-features", "tune-cpu")
			}
			if p.ForSize && !fn.IsDeclaration() {
				module.Context().AddAttribute(fn, "minsize")
				module.Context().AddAttribute(fn, "optsize")
			}
		}
		module.Retarget(machine)
		object, err := machine.Emit(module)
		if err == nil {
			size, err = ReadObject(object)
		}
		return err
	})
	return size, err
})

// Text returns the bytes of code, or zero if the program has something that the machine lacks.
func (p Port) Text(ctx context.Context, session *toolchain.Session) (int, error) {
	size, err := port.Call(ctx, session, p, TimeLimit(p.Bitcode))
	if worker.AsFailure(err) != nil || errs.IsInput(err) {
		return 0, nil //nolint:nilerr // that is how a back end says so
	}
	return size.Text, err
}
