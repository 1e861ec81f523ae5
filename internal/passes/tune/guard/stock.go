package guard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// Stock has the passes that clang itself runs at some -O level, each with the options of each of its runs.
// Any other pass is experimental, and so is one of these with other options.
type Stock map[string][]string

// mergersAndOutliners are never stock, not even under a flag such as -fmerge-functions.
var mergersAndOutliners = []string{
	"mergefunc", "global-merge-func", "iroutliner", "hotcoldsplit", "partial-inliner", "loop-extract", "extract-blocks",
}

// ReadStock asks clang for its pipelines under a file's flags.
func ReadStock(ctx context.Context, tools *toolchain.Toolchain, language string, flags []string) (Stock, error) {
	return ReadStockUntil(ctx, tools, language, flags, func(Stock) bool { return false })
}

// CachedStock is ReadStock through the host's cache.
func CachedStock(ctx context.Context, host *toolchain.Host, language string, flags []string) (Stock, error) {
	return toolchain.Memo(host, append([]string{"passes.tune.stock", language}, flags...), func() (Stock, error) {
		return ReadStock(ctx, host.Toolchain, language, flags)
	})
}

// ReadStockUntil stops at the first level with which it has enough. Each costs a run of clang, and only adds passes.
func ReadStockUntil(ctx context.Context, tools *toolchain.Toolchain, language string, flags []string,
	enough func(Stock) bool,
) (Stock, error) {
	stock := Stock{}
	for _, level := range []string{"-Oz", "-O3", "-O2", "-Os", "-O1"} {
		if enough(stock) {
			break
		}
		passes, err := tools.Pipeline(ctx, language, slices.Concat(flags, []string{level})...)
		if err != nil {
			return nil, err
		}
		for _, pass := range passes.Leaves() {
			if !slices.Contains(mergersAndOutliners, pass.Name) && !slices.Contains(stock[pass.Name], pass.Options) {
				stock[pass.Name] = append(stock[pass.Name], pass.Options)
			}
		}
	}
	return stock, nil
}

// ExperimentalIn returns the first experimental pass or option of a Config, or "".
func (s Stock) ExperimentalIn(cfg config.Config) string {
	return cmp.Or(s.Experimental(cfg.Pipeline), cfg.ExperimentalOption())
}

// Experimental returns the first experimental pass of a pipeline, or "". One that does not parse is returned whole.
func (s Stock) Experimental(text string) string {
	passes, err := pipeline.Parse(text)
	if err != nil {
		return text
	}
	for _, pass := range passes.Leaves() {
		if !s.has(pass) {
			return pass.String()
		}
	}
	return ""
}

func (s Stock) has(pass pipeline.Pass) bool {
	runs := s[pass.Name]
	if runs == nil {
		return false
	}
	known := splitOptions(strings.Join(runs, ";"))
	given := splitOptions(pass.Options)
	if slices.ContainsFunc(given, func(option string) bool { return !slices.Contains(known, option) }) {
		return false
	}
	// Most passes print all their options, and those left out get values that clang uses too. The others print only
	// the flags that are on, so leaving out speculative-execution's only-if-divergent-target is a choice of its own.
	printsAll := slices.ContainsFunc(known, func(option string) bool {
		return strings.HasPrefix(option, "no-") || strings.Contains(option, "=")
	})
	if printsAll {
		return true
	}
	for _, flag := range known {
		lacksFlag := func(options string) bool { return !slices.Contains(splitOptions(options), flag) }
		if lacksFlag(pass.Options) && !slices.ContainsFunc(runs, lacksFlag) {
			return false
		}
	}
	return true
}

func splitOptions(options string) []string {
	return strings.FieldsFunc(options, func(r rune) bool { return strings.ContainsRune("<;>", r) })
}
