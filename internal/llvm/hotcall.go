package llvm

import "github.com/ebitengine/purego"

// A hotCall is made once per instruction of every module that is measured. It
// skips the reflection of the other calls, and is several times faster for it.
type hotCall uintptr

var (
	isAInstruction       hotCall
	isAInlineAsm         hotCall
	getNextBasicBlock    hotCall
	getFirstInstruction  hotCall
	getNextInstruction   hotCall
	getInstructionOpcode hotCall
	getNumSuccessors     hotCall
	getCalledValue       hotCall
	getNumOperands       hotCall
	getOperand           hotCall
	getValueKind         hotCall
)

func bindHotCalls() {
	isAInstruction = hotCall(symbol("IsAInstruction"))
	isAInlineAsm = hotCall(symbol("IsAInlineAsm"))
	getNextBasicBlock = hotCall(symbol("GetNextBasicBlock"))
	getFirstInstruction = hotCall(symbol("GetFirstInstruction"))
	getNextInstruction = hotCall(symbol("GetNextInstruction"))
	getInstructionOpcode = hotCall(symbol("GetInstructionOpcode"))
	getNumSuccessors = hotCall(symbol("GetNumSuccessors"))
	getCalledValue = hotCall(symbol("GetCalledValue"))
	getNumOperands = hotCall(symbol("GetNumOperands"))
	getOperand = hotCall(symbol("GetOperand"))
	getValueKind = hotCall(symbol("GetValueKind"))
}

func (fn hotCall) on(args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(uintptr(fn), args...)
	return result
}
