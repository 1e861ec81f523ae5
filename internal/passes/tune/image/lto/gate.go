package lto

// This file gives each function its own options and skipped passes, within one run over the whole module.

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/passes/catalog"
)

// A switchboard keeps LLVM's options at those of the function that is being compiled.
type switchboard struct {
	settings Settings
	fixed    []string // options that hold for all functions

	function string
	options  []string // that LLVM has now, without the fixed ones
	skipped  []string // the code generator's passes that they turn off
}

func newSwitchboard(settings Settings, fixed ...string) (*switchboard, error) {
	s := &switchboard{settings: settings, fixed: fixed}
	return s, s.set(settings.OptionsOf(Function{}))
}

// leave keeps only the options of the module. The code generator must be set up with those, since a pass asks for the
// analyses that it needs just once, and one that is turned on again later would lack them.
func (s *switchboard) leave() {
	s.function = ""
	_ = s.set(slices.DeleteFunc(slices.Clone(s.settings.Options), func(flag string) bool { // as in enter
		return catalog.LookUpOption(flag).Scope == catalog.PerFunction
	}))
}

// enter switches to a function's options.
func (s *switchboard) enter(function string) {
	if function == s.function {
		return
	}
	s.function = function
	if options := s.settings.OptionsOf(s.settings.Functions[function]); !slices.Equal(options, s.options) {
		_ = s.set(options) // only the first call can fail
	}
}

func (s *switchboard) set(options []string) error {
	s.options = options
	s.skipped = nil
	var flags []string
	for _, flag := range options {
		// An option that removes a pass must not reach LLVM, or no function would have that pass.
		skips := catalog.LookUpOption(flag).Skips
		s.skipped = append(s.skipped, skips...)
		if len(skips) == 0 && !strings.HasPrefix(flag, catalog.FeaturePrefix) {
			flags = append(flags, flag)
		}
	}
	return llvm.ReplaceOptions(append(flags, s.fixed...)...)
}

// pipelineGate returns the gate of the pipeline. Its units are "f", "loop %x in function f", "(f, g)" and "[module]".
func (s *switchboard) pipelineGate() llvm.Gate {
	type run struct{ pass, function string }
	runs := map[run]int{}
	return func(pass, unit string) bool {
		function := unit
		if _, name, isLoop := strings.Cut(unit, " in function "); isLoop {
			function = name
		}
		s.enter(function)
		skip := s.settings.Functions[function].Skips
		if len(skip) == 0 {
			return true
		}
		runs[run{pass, function}]++
		return !slices.ContainsFunc(skip, func(pattern string) bool {
			return skipsRun(pattern, pass, runs[run{pass, function}])
		})
	}
}

// SkipRuns returns the entry of Function.Skips for some runs of a pass, which count from 1.
func SkipRuns(pass string, first, last int) string { return fmt.Sprintf("%s#%d-%d", pass, first, last) }

func skipsRun(pattern, pass string, run int) bool {
	name, runs, hasRuns := strings.Cut(pattern, "#")
	if name != pass || !hasRuns {
		return name == pass
	}
	var first, last int
	_, err := fmt.Sscanf(runs, "%d-%d", &first, &last)
	return err == nil && first <= run && run <= last
}

// codeGenGate is the gate of the code generator. Its units are "function (f)", "loop" and "module (m)".
func (s *switchboard) codeGenGate(pass, unit string) bool {
	name, isFunction := strings.CutPrefix(unit, "function (")
	if !isFunction {
		return true
	}
	s.enter(strings.TrimSuffix(name, ")"))
	return !slices.Contains(s.skipped, pass)
}
