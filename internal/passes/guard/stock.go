package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// Stock has the passes that clang itself runs at some -O level, each with the options of each of its runs.
// Any other pass is experimental, and so is one of these with other options.
type Stock map[string][]string

// movers merge or outline functions. A flag such as -fmerge-functions does not make them stock.
var movers = []string{
	"mergefunc", "global-merge-func", "iroutliner", "hotcoldsplit", "partial-inliner", "loop-extract", "extract-blocks",
}

// ReadStock asks clang for its pipelines under a file's flags.
func ReadStock(ctx context.Context, tools *toolchain.Toolchain, language string, flags []string) (Stock, error) {
	stock := Stock{}
	for _, level := range []string{"-O1", "-O2", "-O3", "-Os", "-Oz"} {
		passes, err := tools.Pipeline(ctx, language, slices.Concat(flags, []string{level})...)
		if err != nil {
			return nil, err
		}
		for _, pass := range passes.Leaves() {
			if !slices.Contains(movers, pass.Name) && !stock.runs(pass) {
				stock[pass.Name] = append(stock[pass.Name], pass.Options)
			}
		}
	}
	return stock, nil
}

func (s Stock) runs(pass pipeline.Pass) bool { return slices.Contains(s[pass.Name], pass.Options) }

// Experimental returns, for each pipeline, one of its experimental passes, or "" if it has none.
func (s Stock) Experimental(ctx context.Context, tools *toolchain.Toolchain, pipelines ...string) ([]string, error) {
	found := make([]string, len(pipelines))
	var unsure pipeline.Pipeline // stock passes that clang spells in another way
	var owners []int             // for each of those, the index of its pipeline
	for i, text := range pipelines {
		passes, err := pipeline.Parse(text)
		if err != nil {
			return nil, err
		}
		leaves := passes.Leaves()
		if j := slices.IndexFunc(leaves, func(pass pipeline.Pass) bool { return !s.setsAll(pass) }); j >= 0 {
			found[i] = leaves[j].String()
			continue
		}
		respelt := passes.Keep(func(leaf int) bool { return !s.runs(leaves[leaf]) })
		unsure = append(unsure, respelt...)
		owners = append(owners, slices.Repeat([]int{i}, len(respelt.Leaves()))...)
	}
	if len(unsure) == 0 {
		return found, nil
	}
	spelt, err := spellOut(ctx, tools, unsure)
	if err != nil {
		return nil, err
	}
	for j, written := range unsure.Leaves() {
		if !s.setsAll(spelt[j]) || s.lacksUsual(spelt[j]) {
			found[owners[j]] = written.String()
		}
	}
	return found, nil
}

// setsAll reports whether clang runs the pass, and gives it each of its options in some run.
func (s Stock) setsAll(pass pipeline.Pass) bool {
	var known []string
	for _, options := range s[pass.Name] {
		known = append(known, splitOptions(options)...)
	}
	unknown := func(option string) bool { return !slices.Contains(known, option) }
	return s[pass.Name] != nil && !slices.ContainsFunc(splitOptions(pass.Options), unknown)
}

// lacksUsual reports whether the pass lacks an option that clang always gives it,
// as speculative-execution does without only-if-divergent-target.
func (s Stock) lacksUsual(pass pipeline.Pass) bool {
	missing := func(option string) bool { return !slices.Contains(splitOptions(pass.Options), option) }
	usual := splitOptions(s[pass.Name][0])
	for _, options := range s[pass.Name] {
		usual = slices.DeleteFunc(usual, func(option string) bool { return !slices.Contains(splitOptions(options), option) })
	}
	return slices.ContainsFunc(usual, missing)
}

func splitOptions(options string) []string {
	return strings.FieldsFunc(options, func(r rune) bool { return strings.ContainsRune("<;>", r) })
}

// spellOut returns the leaves of a pipeline with all the options that they have by default.
func spellOut(ctx context.Context, tools *toolchain.Toolchain, passes pipeline.Pipeline) ([]pipeline.Pass, error) {
	text, err := catalog.Print(ctx, tools, passes.String())
	if err != nil {
		return nil, err
	}
	spelt, err := pipeline.Parse(text)
	if err != nil || len(spelt.Leaves()) != len(passes.Leaves()) {
		return nil, fmt.Errorf("opt prints the pipeline %s as %s", passes, text)
	}
	return spelt.Leaves(), nil
}
