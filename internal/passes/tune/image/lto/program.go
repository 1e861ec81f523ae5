package lto

// This file describes a whole program's functions, and tells which of them have changed since they were tuned.

import (
	"context"
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Program is what the linker has merged, before any pass has run on it.
type Program struct {
	Bitcode   []byte
	Triple    string
	IsPIC     bool
	Machine   []string // see Request
	Functions map[string]Definition
}

// A Definition is one function of a Program.
type Definition struct {
	// Hash covers its instructions and their operands, but not its constants. So it stays the same when
	// a comment changes __LINE__, or a commit a version number.
	Hash         string
	Instructions int
	Callees      []string // that the program defines, once for each call
	Unusual      bool     // whether the guard allows it only stock passes
	MayOverride  bool     // whether Function.Inline has an effect on it
}

// Describe reads the bitcode of a whole program.
func Describe(ctx context.Context, session *toolchain.Session, bitcode []byte) (Program, error) {
	program, err := describeInWorker.CallIn(ctx, session, measure.WorkerFor(nil), bitcode, measure.TimeLimit(bitcode))
	program.Bitcode = bitcode
	return program, err
}

var describeInWorker = toolchain.Define("passes.lto.describe", func(bitcode []byte) (p Program, err error) {
	p.Functions = map[string]Definition{}
	err = llvm.WithModule(bitcode, true, func(module llvm.Module) error {
		p.Triple = module.Triple()
		level, _ := module.IntFlag("PIC Level")
		p.IsPIC = level > 0
		p.Machine = machineFlags(module)
		for _, fn := range module.Functions() {
			if fn.HasCode() {
				p.Functions[fn.Name()] = define(fn)
			}
		}
		return nil
	})
	return p, err
})

// WithoutDebugInfo returns the bitcode for a search, which debug information would only slow.
func (p Program) WithoutDebugInfo(ctx context.Context, session *toolchain.Session) ([]byte, error) {
	return stripInWorker.CallIn(ctx, session, measure.WorkerFor(nil), p.Bitcode, measure.TimeLimit(p.Bitcode))
}

var stripInWorker = toolchain.Define("passes.lto.strip", func(bitcode []byte) (stripped []byte, err error) {
	err = llvm.WithModule(bitcode, true, func(module llvm.Module) error {
		module.StripDebugInfo()
		stripped = module.Bitcode()
		return nil
	})
	return stripped, err
})

var codeModels = []string{"tiny", "small", "kernel", "medium", "large"}

// machineFlags returns what a linker takes from the module when it generates code.
func machineFlags(module llvm.Module) (flags []string) {
	if cpu, features := measure.ProcessorOf(module); cpu != "" {
		flags = append(flags, "-mcpu="+cpu, "-mattr="+features)
	}
	if abi := module.StringFlag("target-abi"); abi != "" {
		flags = append(flags, "-target-abi="+abi)
	}
	if model, stated := module.IntFlag("Code Model"); stated {
		flags = append(flags, "-code-model="+codeModels[model])
	}
	return flags
}

func define(fn llvm.Value) Definition {
	verdict := guard.OfFunction(fn)
	d := Definition{Unusual: verdict.Limit != guard.AnyPass, MayOverride: mayOverrideInlining(fn)}
	instructions := fn.Instructions()
	d.Instructions = len(instructions)
	numbers := map[llvm.Value]int{}
	for i, value := range slices.Concat(fn.Params(), instructions) {
		numbers[value] = i + 1
	}
	var shape []byte
	for _, instruction := range instructions {
		shape = append(shape, byte(instruction.Opcode()))
		if instruction.Opcode() == llvm.ICmp {
			shape = append(shape, byte(instruction.Predicate()))
		}
		for _, operand := range instruction.Operands() {
			shape = binary.AppendUvarint(shape, uint64(numbers[operand]))
			if numbers[operand] == 0 {
				shape = append(shape, symbolName(operand)...)
			}
		}
		if instruction.IsCall() && instruction.Callee().Kind() == llvm.FunctionValue && instruction.Callee().HasCode() {
			d.Callees = append(d.Callees, instruction.CalleeName())
		}
	}
	d.Hash = shortHash(string(shape), fn.StringAttribute("target-cpu"), fn.StringAttribute("target-features"))
	return d
}

// symbolName returns the name of a function or a variable, without the suffix that tells it from others of that name.
func symbolName(operand llvm.Value) string {
	if kind := operand.Kind(); kind != llvm.FunctionValue && kind != llvm.GlobalVariableValue {
		return ""
	}
	name, _, _ := strings.Cut(operand.Name(), ".")
	return name
}

func shortHash(parts ...string) string { return cache.Key(parts...)[:8] }

// Within returns a function and those that are inlined into it, given which have code of their own.
func (p Program) Within(name string, hasCode func(string) bool) []string {
	inlined := llvm.Reachable([]string{name}, func(caller string) []string {
		return slices.DeleteFunc(slices.Clone(p.Functions[caller].Callees), hasCode)
	})
	return slices.Sorted(maps.Keys(inlined))
}

func (p Program) inlinedHash(name string, hasCode func(string) bool) string {
	var hashes []string
	for _, inlined := range p.Within(name, hasCode) {
		hashes = append(hashes, p.Functions[inlined].Hash)
	}
	return shortHash(hashes...)
}

// Stamp returns the settings as a tuning keeps them: with the hashes of the code, and with an entry for each function
// that has code of its own, so that Current can tell which were inlined.
func (p Program) Stamp(s Settings, withCode []string) Settings {
	stamped := map[string]Function{}
	for _, name := range slices.Concat(withCode, slices.Collect(maps.Keys(s.Functions))) {
		if definition, defined := p.Functions[name]; defined {
			f := s.Functions[name]
			f.Hash = definition.Hash
			stamped[name] = f
		}
	}
	s.Functions = stamped
	for name, f := range stamped {
		if f.Experimental {
			f.InlinedHash = p.inlinedHash(name, s.HasCode)
			stamped[name] = f
		}
	}
	return s
}

// HasCode reports, of settings with stamps, whether a function was not just inlined.
func (s Settings) HasCode(name string) bool {
	f, listed := s.Functions[name]
	return listed && f.Inline != Always
}

// Current is the reverse of Stamp, for a program that may have been edited since. A function that has changed gets
// the common settings. One that has changed code inlined into it keeps those that need no test.
func (p Program) Current(stamped Settings) Settings {
	current := map[string]Function{}
	for name, f := range stamped.Functions {
		if f.Hash != p.Functions[name].Hash {
			continue
		}
		if f.Experimental && f.InlinedHash != p.inlinedHash(name, stamped.HasCode) {
			f = f.WithoutExperiments()
		}
		f.Hash = ""
		f.InlinedHash = ""
		current[name] = f
	}
	stamped.Functions = nil
	return stamped.With(current)
}

// Demangle returns a function's name as the source has it, without its parameters.
func Demangle(name string) string { return demangle.Filter(name, demangle.NoParams) }
