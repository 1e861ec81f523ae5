// Package config says how to compile one file, and which ways of doing so a search may try.
//
// A search does not write pipelines from nothing. It describes one by its edits to clang's own -Oz pipeline. Edits
// are short enough to read, and carry over to other files, targets and versions of LLVM, whose pipelines differ in
// detail. A Space turns them into a Config.
package config

import (
	"strings"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/passes/catalog"
)

// A Config is how to compile one file: all that tuning chooses, beyond the project's own flags.
// The search proposes Configs, an evaluate.Evaluator gives their sizes, and package compile carries them out.
//
// It is part of the input of units of work, so a new field must be left out of the JSON when it is zero.
type Config struct {
	Pipeline string `json:"pipeline"` // as `opt -passes=` takes it
	// Options are the code generator's, with spaces between them.
	Options string `json:"options,omitempty"`
	// Level, if set, is an -O flag under which plain clang compiles the file. The other fields are then empty.
	Level string `json:"stock_level,omitempty"`
}

// OptionList returns the options one by one.
func (c Config) OptionList() []string { return strings.Fields(c.Options) }

// ExperimentalOption returns the first option that does more than turn an optimisation off or move a threshold, or "".
func (c Config) ExperimentalOption() string {
	for _, flag := range c.OptionList() {
		if catalog.LookUpOption(flag).Experimental {
			return flag
		}
	}
	return ""
}

// IsBaseline reports whether this is the zero Config, which stands for plain clang -Oz.
func (c Config) IsBaseline() bool { return c == Config{} }

// Hash identifies the Config, whose pipeline can take kilobytes.
func (c Config) Hash() string { return cache.Hash([]byte(c.Pipeline + c.Options + c.Level)) }
