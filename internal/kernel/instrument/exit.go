package instrument

// PTX's exit ends a thread from any depth of calls, as CUB's ThreadExit does. Once all is inlined, that is a return.

import (
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

const exitMarker = hookPrefix + "exit"

// markExits replaces each by a call that does not return, so that LLVM removes the code after it.
func (p *pass) markExits(fn llvm.Value) {
	for _, call := range fn.Instructions() {
		if call.Opcode() != llvm.Call || !isExit(call) {
			continue
		}
		marker := p.module.Declare(exitMarker, llvm.FunctionType(p.Void()))
		p.AddAttribute(marker, "noreturn")
		p.b.Before(call).Call(marker)
		call.Erase()
	}
}

func isExit(call llvm.Value) bool {
	if call.Callee().Kind() != llvm.InlineAsmValue {
		return call.CalleeName() == "llvm.nvvm.exit"
	}
	text, _ := call.Callee().Assembly()
	return strings.Trim(text, " \t\n;{}") == "exit" && call.Type().Kind() == llvm.VoidKind
}

// returnAtExits comes after that removal.
func (p *pass) returnAtExits() {
	marker := p.module.Function(exitMarker)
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
