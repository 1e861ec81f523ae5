package hostcode

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/llvm"
)

// A Program is the host code of all the files.
type Program struct {
	Functions []Function
	uses      map[string][]string
	reaches   map[string]map[string]bool // for each of the Functions
}

// Join finds which kernels each function may launch, and gives strings their choices.
func Join(modules []Module) Program {
	p := Program{uses: map[string][]string{}, reaches: map[string]map[string]bool{}}
	kernels := map[string]string{}
	var literals []string
	for _, m := range modules {
		maps.Copy(p.uses, m.Uses)
		maps.Copy(kernels, m.Kernels)
		literals = append(literals, m.Strings...)
	}
	slices.Sort(literals)
	for _, m := range modules {
		for _, f := range m.Functions {
			if p.reaches[f.Symbol] != nil { // an inline function of two files
				continue
			}
			reached := llvm.Reachable([]string{f.Symbol}, func(symbol string) []string { return p.uses[symbol] })
			p.reaches[f.Symbol] = reached
			for _, stub := range slices.Sorted(maps.Keys(kernels)) {
				if reached[stub] {
					f.Launches = append(f.Launches, kernels[stub])
				}
			}
			f.chooseStrings(slices.Compact(slices.Clone(literals)))
			p.Functions = append(p.Functions, f)
		}
	}
	slices.SortStableFunc(p.Functions, func(a, b Function) int {
		if a.File != b.File {
			return strings.Compare(a.File, b.File)
		}
		return a.Line - b.Line
	})
	return p
}

// chooseStrings makes each string an enumeration of the literals.
func (f *Function) chooseStrings(literals []string) {
	choices := map[string]int64{"": 0}
	for i, literal := range literals {
		choices[literal] = int64(i + 1)
	}
	if len(literals) > 0 && literals[0] != "" {
		delete(choices, "")
	}
	f.Params = slices.Clone(f.Params)
	for i, passing := range f.Given() {
		if passing == host.AsString {
			t := *f.Params[i].Type
			t.Enum = choices
			f.Params[i].Type = &t
		}
	}
}

// Given returns how each of the Params is passed.
func (f *Function) Given() (passings []host.Passing) {
	for _, p := range f.Passings {
		if !p.IsStream {
			passings = append(passings, p.Passing)
		}
	}
	return passings
}

// takesData reports whether a caller gives the function its memory. One that takes text is about files or flags.
func (f *Function) takesData() bool {
	isText := func(param abi.Field) bool {
		return strings.HasSuffix(strings.TrimRight(param.Type.Name, " *"), "const char") || param.Type.Name == "char **"
	}
	holdsPointer := func(param abi.Field) bool { return param.Type.HasPointer() }
	return slices.ContainsFunc(f.Params, holdsPointer) && !slices.ContainsFunc(f.Params, isText)
}

// Launchers returns the functions that take data and launch kernels, but for those that another of them calls.
// Whatever isExported accepts stays in either case.
func (p Program) Launchers(isExported func(Function) bool) []Function {
	candidates := slices.DeleteFunc(slices.Clone(p.Functions), func(f Function) bool {
		return len(f.Launches) == 0 || !isExported(f) && (f.Err() != nil || !f.takesData())
	})
	return slices.DeleteFunc(slices.Clone(candidates), func(f Function) bool {
		return !isExported(f) && slices.ContainsFunc(candidates, func(caller Function) bool {
			return caller.Err() == nil && p.reaches[caller.Symbol][f.Symbol] && !p.reaches[f.Symbol][caller.Symbol]
		})
	})
}
