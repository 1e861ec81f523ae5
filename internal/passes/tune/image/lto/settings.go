// Package lto compiles a whole program, as link-time optimisation does, but with settings for each function.
//
// There are three stages, which all run in a worker's libLLVM:
//
//	the pipeline    clang's own with some edits. It inlines, and a function may skip some of its passes
//	function passes a function's own short list of them, loop strength reduction, and rewrites of single instructions
//	code generation of one module, so that the machine outliner and global merging see the whole program
//
// LLVM's options are process-wide. To give each function its own, a gate (see llvm.Gate) sets them as the passes
// move from one function to the next.
package lto

import (
	"maps"
	"slices"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// Settings say how to compile a program. They are part of the format of a tuning.
type Settings struct {
	Edits       config.Edits        `json:"edits,omitempty"` // how Pipeline differs from clang's
	Pipeline    string              `json:"pipeline"`
	Options     []string            `json:"options,omitempty"`
	LinkerFlags []string            `json:"linker_flags,omitempty"`
	Functions   map[string]Function `json:"functions,omitempty"`
}

// A Function has the settings of one function, beyond the common ones.
type Function struct {
	Inline Inline `json:"inline,omitempty"`
	// Skips has passes of the pipeline that leave it alone, such as "licm", or "sroa#1-2" for some of their runs.
	Skips   []string `json:"skip,omitempty"`
	Passes  []string `json:"passes,omitempty"`  // function passes, which run after the pipeline
	Options []string `json:"options,omitempty"` // in addition to the common ones
	Without []string `json:"without,omitempty"` // those of the common options that it does not get
	// BlockOrder, if set, seeds another order of its blocks, which changes the allocation of registers and the layout.
	BlockOrder int `json:"block_order,omitempty"`
	// Rewrites are small changes of single instructions, such as "commute 12", made last and in this order.
	Rewrites []string `json:"rewrites,omitempty"`
	// Experimental is set if there are Rewrites, or if Passes or Options has anything that clang would not do.
	Experimental bool `json:"experimental,omitempty"`

	// Hash identifies the code that the settings were found for, and InlinedHash all that was inlined into it.
	Hash        string `json:"hash,omitempty"`
	InlinedHash string `json:"inlined_hash,omitempty"`
}

// Inline overrides the inliner's decisions on the calls of a function.
type Inline string

// The overrides.
const (
	Always Inline = "always"
	Never  Inline = "never"
)

// IsPlain reports whether the function gets just the common settings.
func (f Function) IsPlain() bool {
	listed := len(f.Skips) + len(f.Passes) + len(f.Options) + len(f.Without) + len(f.Rewrites)
	return f.Inline == "" && f.BlockOrder == 0 && listed == 0
}

// WithoutExperiments returns the settings without those that may be experimental.
func (f Function) WithoutExperiments() Function {
	if f.Experimental {
		f.Passes = nil
		f.Options = nil
		f.Rewrites = nil
		f.Experimental = false
	}
	return f
}

// With returns a copy in which some functions have other settings.
func (s Settings) With(changed map[string]Function) Settings {
	functions := map[string]Function{}
	maps.Copy(functions, s.Functions)
	maps.Copy(functions, changed)
	maps.DeleteFunc(functions, func(_ string, f Function) bool { return f.IsPlain() })
	s.Functions = functions
	return s
}

// OptionsOf returns all the options that a function with these settings gets.
func (s Settings) OptionsOf(f Function) []string {
	options := slices.DeleteFunc(slices.Clone(s.Options), func(flag string) bool {
		return slices.Contains(f.Without, flag)
	})
	for _, flag := range f.Options {
		options = catalog.WithOption(options, flag)
	}
	return options
}

// forOptimiser returns those of the options that the optimiser reads.
func forOptimiser(options []string) []string {
	return slices.DeleteFunc(slices.Clone(options), func(flag string) bool {
		return catalog.LookUpOption(flag).Scope != catalog.Optimiser
	})
}

// forPipeline returns just the settings that the first stage depends on.
func (s Settings) forPipeline() Settings {
	early := map[string]Function{}
	for name, f := range s.Functions {
		early[name] = Function{
			Inline:  f.Inline,
			Skips:   f.Skips,
			Options: forOptimiser(f.Options),
			Without: forOptimiser(f.Without),
		}
	}
	return Settings{Pipeline: s.Pipeline, Options: forOptimiser(s.Options)}.With(early)
}

// afterPipeline returns just the settings that the later stages depend on.
func (s Settings) afterPipeline() Settings {
	late := map[string]Function{}
	for name, f := range s.Functions {
		f.Inline = ""
		f.Skips = nil
		late[name] = f
	}
	return Settings{Options: s.Options}.With(late)
}
