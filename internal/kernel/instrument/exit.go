package instrument

// PTX's exit ends a thread from any depth of calls, as CUB's ThreadExit does. Once all is inlined, that is a return.

import (
	"github.com/irsift/irsift/internal/llvm"
)

const exitName = hookPrefix + "exit"

// exitMarker returns a function that does not return, so that LLVM removes the code after a call of it.
func (p *pass) exitMarker() llvm.Value {
	marker := p.module.Declare(exitName, llvm.FunctionType(p.Void()))
	p.AddAttribute(marker, "noreturn")
	return marker
}

// returnAtExits comes after that removal.
func (p *pass) returnAtExits() {
	marker := p.module.Function(exitName)
	if marker == 0 {
		return
	}
	for _, call := range marker.Users() {
		fn := call.Block().Function()
		if fn.Name() != Entry {
			p.unsupported(call, "it exits from a function that cannot be inlined")
		}
		unreachable := call.Next()
		p.b.Before(call).Return(fn)
		call.Erase()
		unreachable.Erase()
	}
}
