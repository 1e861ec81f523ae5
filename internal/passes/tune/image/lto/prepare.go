package lto

// This file looks at each file's bitcode before the linker merges it with the others.

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Module is the bitcode of one source file.
type Module struct {
	Source  string
	Bitcode []byte

	// These are set by Prepare.
	HasConstructors bool
	Obstacle        string   // why it must not be merged with others, or ""
	Functions       []string // that it defines, by their names in the source
	Variables       []string
	Exports         []string // those of both that other files can name
	Placed          []string // those of the exports that ask for a section
	// Mentions are the words of its inline assembly. The optimiser does not know that they may be symbols.
	Mentions []string
}

// Prepare inspects the modules. It also gives static functions of the same name lasting names of their own, such as
// "init.uart.c", since the numbers that the linker would append change with any edit.
func Prepare(ctx context.Context, session *toolchain.Session, modules []Module) ([]Module, error) {
	limit := measure.TimeLimit(nil)
	for _, m := range modules {
		limit += measure.TimeLimit(m.Bitcode)
	}
	return prepareInWorker.CallIn(ctx, session, measure.WorkerFor(nil), modules, limit)
}

var prepareInWorker = toolchain.Define("passes.lto.prepare", func(modules []Module) ([]Module, error) {
	parsed := make([]llvm.Module, len(modules))
	uses := map[string]int{} // how many modules have each name
	for i := range modules {
		context := llvm.NewContext() // one each, or types of the same name would be renamed
		defer context.Dispose()
		module, err := context.Parse(modules[i].Source, modules[i].Bitcode)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", modules[i].Source, err)
		}
		parsed[i] = module
		modules[i].inspect(module)
		for _, symbol := range slices.Concat(module.Functions(), module.Globals()) {
			uses[symbol.Name()]++
		}
	}
	for i, module := range parsed {
		for _, fn := range module.Functions() {
			if fn.IsLocal() && uses[fn.Name()] > 1 {
				fn.SetName(unusedName(fn.Name()+"."+filepath.Base(modules[i].Source), uses))
			}
		}
		modules[i].Bitcode = module.Bitcode()
	}
	return modules, nil
})

func unusedName(name string, uses map[string]int) string {
	uses[name]++
	if uses[name] > 1 {
		return fmt.Sprint(name, ".", uses[name])
	}
	return name
}

// onlyDeclarations matches what the C++ library puts in every file that includes <iostream>.
var onlyDeclarations = lazy.Regexp(`^(\s*\.globl\s+\w+)*\s*$`)

// runtimeFunction matches those whose loops, once inlined into one another, could be turned into calls of themselves.
var runtimeFunction = lazy.Regexp(`^(__aeabi_)?mem(cpy|move|set|clr)[48]?$`)

func (m *Module) inspect(module llvm.Module) {
	if !onlyDeclarations().MatchString(module.Assembly()) {
		m.Obstacle = "it has assembly outside functions"
	}
	m.HasConstructors = module.Global("llvm.global_ctors") != 0 || module.Global("llvm.global_dtors") != 0
	locals := map[string]bool{}
	for _, symbol := range slices.Concat(module.Functions(), module.Globals(), module.Aliases()) {
		name := symbol.Name()
		if symbol.IsDeclaration() || strings.HasPrefix(name, "llvm.") {
			continue
		}
		locals[name] = symbol.IsLocal()
		if !symbol.IsLocal() {
			m.Exports = append(m.Exports, name)
		}
		if runtimeFunction().MatchString(name) {
			m.Obstacle = "it defines " + name + ", which the code generator calls"
		}
		// Merging would reorder a section's contents, drop what only KEEP retains, and inline code out of it.
		if placement := placementOf(symbol); placement != "" {
			m.Obstacle = name + " " + placement
			if !symbol.IsLocal() {
				m.Placed = append(m.Placed, name)
			}
		}
		if symbol.Kind() == llvm.FunctionValue {
			m.inspectFunction(symbol)
		} else {
			m.Variables = append(m.Variables, name)
		}
	}
	if i := slices.IndexFunc(m.Mentions, func(word string) bool { return locals[word] }); i >= 0 {
		m.Obstacle = "its assembly names the static " + m.Mentions[i]
	}
}

// attributeGroup ends the text of a variable that has attributes, which the C API has no other way to read.
// Clang gives it some only under #pragma clang section.
var attributeGroup = lazy.Regexp(` #\d+$`)

// placementOf says how a definition asks the linker for a place of its own, or returns "".
func placementOf(symbol llvm.Value) string {
	isVariable := symbol.Kind() == llvm.GlobalVariableValue && symbol.Linkage() != llvm.PrivateLinkage
	switch section := symbol.Section(); {
	case section != "" && section != ".text.startup" && section != "llvm.metadata":
		return "asks for the section " + section
	case isVariable && attributeGroup().MatchString(symbol.String()):
		return "is under #pragma clang section"
	case symbol.Kind() == llvm.FunctionValue && symbol.HasAttribute("cmse_nonsecure_entry"):
		return "is an entry for non-secure code"
	}
	return ""
}

var (
	// mnemonic matches the first word of each statement of assembly.
	mnemonic = lazy.Regexp(`(?m)(^|;)\s*[A-Za-z][\w.]*`)
	word     = lazy.Regexp(`[A-Za-z_][\w$]*`)
	// namedLabel matches a label that would be defined twice if its function were inlined twice.
	namedLabel = lazy.Regexp(`(?m)(^|;)\s*[A-Za-z_.][\w.]*:`)
)

func (m *Module) inspectFunction(fn llvm.Value) {
	m.Functions = append(m.Functions, fn.Name())
	verdict := guard.OfFunction(fn)
	if verdict.Limit == guard.NoTuning {
		m.Obstacle = fn.Name() + " " + verdict.Reason
	}
	if verdict.Limit == guard.AnyPass {
		return
	}
	for _, instruction := range fn.Instructions() {
		if !instruction.IsCall() || instruction.Callee().Kind() != llvm.InlineAsmValue {
			continue
		}
		text, _ := instruction.Callee().Assembly()
		m.Mentions = append(m.Mentions, word().FindAllString(mnemonic().ReplaceAllString(text, " "), -1)...)
		if namedLabel().MatchString(text) {
			m.Obstacle = fn.Name() + " has assembly with a label"
		}
	}
}
