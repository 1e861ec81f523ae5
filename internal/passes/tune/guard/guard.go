// Package guard decides which passes a file may get, by looking for unusual functions in its IR.
// The tuner and the launcher both ask it.
//
// LLVM's passes assume that a function is entered and left by an ordinary call. Those that clang runs have
// learnt the exceptions, and the others have not: mergefunc turns a naked handler into a call of another.
package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Limit says how far a file's pipeline may stray from clang's. A higher one is stricter.
type Limit int

// The limits.
const (
	AnyPass     Limit = iota
	StockPasses       // in any order
	NoTuning          // even stock passes change what is inlined, and so whose frame the code sees
)

// A Verdict is the strictest limit that any function of a file needs.
type Verdict struct {
	Limit  Limit
	Reason string // such as "SVC_Handler is naked"
}

// Inspect reads a file's unoptimised bitcode.
func Inspect(ctx context.Context, session *toolchain.Session, bitcode []byte) (Verdict, error) {
	return inspect.Call(ctx, session, bitcode, measure.TimeLimit(bitcode))
}

var inspect = toolchain.Define("passes.guard", func(bitcode []byte) (verdict Verdict, err error) {
	context := llvm.NewContext()
	defer context.Dispose()
	module, err := context.Parse("input", bitcode)
	if err != nil {
		return verdict, err
	}
	for _, fn := range module.Functions() {
		if v := OfFunction(fn); v.Limit > verdict.Limit {
			verdict = Verdict{Limit: v.Limit, Reason: fn.Name() + " " + v.Reason}
		}
	}
	return verdict, nil
})

// unusualAttributes change a function's prologue or epilogue.
var unusualAttributes = []string{
	"interrupt", "signal", "cmse_nonsecure_entry", "no_caller_saved_registers", "no_callee_saved_registers",
	"stackrealign", "alignstack", "patchable-function", "patchable-function-entry", "fentry-call",
	"instrument-function-entry", "instrument-function-entry-inlined", "aarch64_pstate_sm_body", "aarch64_new_za",
}

// ordinaryConventions are C, fastcc and coldcc; Arm's three; and x86's stdcall, fastcall, thiscall, sysv and win64.
// Any other, such as x86_intrcc or avr_signalcc, is taken for a handler's.
var ordinaryConventions = []llvm.CallConv{llvm.CCallConv, 8, 9, 66, 67, 68, 64, 65, 70, 78, 79}

// OfFunction returns the limit that one function needs. Only a worker may call it.
func OfFunction(fn llvm.Value) (verdict Verdict) {
	if fn.IsDeclaration() {
		return verdict
	}
	if fn.HasAttribute("naked") { // it has no frame, and is never inlined
		return Verdict{Limit: StockPasses, Reason: "is naked"}
	}
	unusual := slices.IndexFunc(unusualAttributes, fn.HasAttribute)
	switch {
	case unusual >= 0:
		verdict = Verdict{Limit: StockPasses, Reason: "has the attribute " + unusualAttributes[unusual]}
	case !slices.Contains(ordinaryConventions, fn.CallConv()):
		verdict = Verdict{Limit: StockPasses, Reason: "has a special calling convention"}
	case fn.Section() != "" && fn.Section() != ".text.startup": // where clang puts C++'s initialisers
		verdict = Verdict{Limit: StockPasses, Reason: "asks for the section " + fn.Section()}
	}
	for _, instruction := range fn.Instructions() {
		if !instruction.IsCall() {
			continue
		}
		if v := ofCall(instruction); v.Limit > verdict.Limit {
			verdict = v
		}
	}
	return verdict
}

var (
	frameIntrinsic = lazy.Regexp(`^llvm\.(returnaddress|addressofreturnaddress|frameaddress|stackaddress|` +
		`sponentry|local(escape|address|recover)|(read|read_volatile|write)_register|` +
		`eh\.(sjlj|return|unwind\.init|dwarf\.cfa))\b`)
	// Under -ffreestanding, older clangs do not mark these as returns_twice.
	returnsTwice = lazy.Regexp(`^_*(setjmp|sigsetjmp|savectx|vfork|getcontext)$`)
	// frameRegister matches the stack pointer, frame pointer and link register of the common targets.
	frameRegister = lazy.Regexp(`(?i)\b([erwmp]?sp|[er]bp|fp|lr|ra|x29|x30|r13|r14|mflr|__SP_[LH]__)\b`)
	clobber       = lazy.Regexp(`~\{[^}]*\}`)
)

func ofCall(call llvm.Value) Verdict {
	name := call.CalleeName()
	switch {
	case call.Callee().Kind() == llvm.InlineAsmValue:
		return ofAssembly(call.Callee().Assembly())
	case frameIntrinsic().MatchString(name):
		return Verdict{Limit: NoTuning, Reason: "depends on its frame, through " + name}
	case call.HasAttribute("returns_twice"), name != "" && call.Callee().HasAttribute("returns_twice"):
		// Stock passes never inline the caller, not even under alwaysinline, and so its frame stays its own.
		return Verdict{Limit: StockPasses, Reason: "calls a function that returns twice"}
	case returnsTwice().MatchString(name):
		return Verdict{Limit: NoTuning, Reason: "calls " + name + ", which is not marked as returning twice"}
	case call.HasAttribute("cmse_nonsecure_call"):
		return Verdict{Limit: StockPasses, Reason: "calls non-secure code"}
	case call.IsMustTail():
		return Verdict{Limit: StockPasses, Reason: "ends in a musttail call"}
	}
	return Verdict{}
}

// ofAssembly trusts only an empty statement, such as a compiler barrier, to mean the same in another function.
func ofAssembly(text, constraints string) Verdict {
	operands := clobber().ReplaceAllString(constraints, "")
	if register := frameRegister().FindString(text + " " + operands); register != "" {
		return Verdict{Limit: NoTuning, Reason: "has inline assembly that uses " + register}
	}
	if strings.TrimSpace(text) != "" {
		return Verdict{Limit: StockPasses, Reason: "has inline assembly"}
	}
	return Verdict{}
}
