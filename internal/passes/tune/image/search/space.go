package search

// This file lists what a search may change. The common settings are always stock, since a function that is added or
// edited later gets them untested. Experimental passes and options go to single functions that the check has run.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/pipeline"
)

// A Space is the settings that a search of one program may try.
type Space struct {
	edits    *config.Space
	options  []catalog.Option
	passes   []string        // for single functions, as their pipelines
	stock    map[string]bool // which of those clang runs
	required []string        // options that all settings have
	runs     map[string]int  // how often the pipeline runs each pass that a function may skip
}

// wholePipeline stands for a second run of it, as -flto has.
const wholePipeline = "default-pipeline"

// NewSpace returns the space of clang's pipeline for a target.
func NewSpace(
	base pipeline.Pipeline, passes []catalog.Tunable, stock guard.Stock, options []catalog.Option,
) (s *Space, err error) {
	s = &Space{options: options, stock: map[string]bool{}, runs: map[string]int{}}
	common := search.StockPasses(passes, stock)
	again := catalog.Tunable{Pass: catalog.Pass{Name: wholePipeline, Pipeline: base.String()}}
	s.edits, err = config.NewSpace(base, append(common, again))
	if err != nil {
		return nil, err
	}
	s.edits.Passes = common // only a seed adds the whole pipeline, and only at the end
	all, err := config.NewSpace(nil, passes)
	if err != nil {
		return nil, err
	}
	for _, pass := range passes {
		variants := []string{pass.Name}
		for _, option := range pass.Options {
			// A lookup table would be new data, which no function's size accounts for.
			if option != "switch-to-lookup" {
				variants = append(variants, pass.Name+"<"+option+">")
			}
		}
		for _, variant := range variants {
			text := all.Config(config.Edits{{Verb: config.Add, What: variant, At: config.End}}).Pipeline
			if inner, isFunctionPass := strings.CutPrefix(text, "function("); isFunctionPass {
				inner = strings.TrimSuffix(inner, ")")
				s.passes = append(s.passes, inner)
				s.stock[inner] = stock.Experimental(text) == ""
			}
		}
		for _, leaf := range base.Leaves() {
			if leaf.Name == pass.Name && strings.HasPrefix(pass.Pipeline, "function(") {
				s.runs[pass.Name]++
			}
		}
	}
	return s, nil
}

// Require gives an option to all functions, in all settings.
func (s *Space) Require(flag string) {
	s.required = append(s.required, flag)
	s.options = keep(s.options, func(o catalog.Option) bool { return o.Flag != flag })
}

// Base returns clang's own pipeline, with nothing changed.
func (s *Space) Base() lto.Settings { return s.WithEdits(lto.Settings{}, nil) }

// WithEdits returns the settings with another pipeline.
func (s *Space) WithEdits(settings lto.Settings, edits config.Edits) lto.Settings {
	for _, flag := range s.required {
		settings.Options = catalog.WithOption(settings.Options, flag)
	}
	settings.Edits = s.edits.Fit(edits)
	settings.Pipeline = s.edits.Config(settings.Edits).Pipeline
	return settings
}

// commonOptions returns the options that the whole program may get.
func (s *Space) commonOptions() (flags []string) {
	for _, option := range s.options {
		if !option.Experimental {
			flags = append(flags, option.Flag)
		}
	}
	return flags
}

func (s *Space) isExperimental(f lto.Function) bool {
	return len(f.Rewrites) > 0 ||
		slices.ContainsFunc(f.Passes, func(pass string) bool { return !s.stock[pass] }) ||
		slices.ContainsFunc(f.Options, func(flag string) bool { return catalog.LookUpOption(flag).Experimental })
}

// fit returns those of the settings that the space has. They may be an earlier tuning's.
func (s *Space) fit(settings lto.Settings) lto.Settings {
	common := s.commonOptions()
	options := keep(settings.Options, func(flag string) bool { return slices.Contains(common, flag) })
	fitted := s.WithEdits(lto.Settings{Options: options}, settings.Edits)
	functions := map[string]lto.Function{}
	for name, f := range settings.Functions {
		f.Passes = keep(f.Passes, func(pass string) bool { return slices.Contains(s.passes, pass) })
		f.Options = keep(f.Options, func(flag string) bool {
			return slices.ContainsFunc(s.options, func(o catalog.Option) bool { return o.Flag == flag })
		})
		f.Without = keep(f.Without, func(flag string) bool { return slices.Contains(options, flag) })
		f.Experimental = s.isExperimental(f)
		f.Hash = ""
		f.InlinedHash = ""
		functions[name] = f
	}
	return fitted.With(functions)
}

// keep returns a copy with only some items.
func keep[T any](all []T, wanted func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !wanted(item) })
}
