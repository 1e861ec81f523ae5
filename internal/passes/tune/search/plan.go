package search

// This file decides which passes a search may use: first of the toolchain's, and then for each file.

import (
	"context"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/toolchain"
)

// ResolvePasses returns the passes of a search, with the options that the toolchain takes, and the names of the
// allowed ones among them. If the user gave no entries, they are those of catalog.Wide that the toolchain has.
func ResolvePasses(
	ctx context.Context, host *toolchain.Host, entries, allowed []catalog.Entry, denied catalog.Denied,
) (passes []catalog.Tunable, allowedNames []string, err error) {
	known, err := catalog.Read(ctx, host.Toolchain)
	if err != nil {
		return nil, nil, err
	}
	if err := denied.Check(known); err != nil {
		return nil, nil, err
	}
	allowedSet, err := known.Resolve(allowed)
	if err != nil {
		return nil, nil, err
	}
	session := host.NewSession()
	defer session.Close()
	if entries == nil {
		entries = slices.DeleteFunc(slices.Clone(catalog.Wide), func(e catalog.Entry) bool {
			set, err := known.Resolve([]catalog.Entry{e})
			return err != nil || measure.Check(ctx, session, set.Pipelines()) != nil // the names may be another LLVM's
		})
	}
	set, err := known.Resolve(slices.Concat(entries, allowed))
	if err != nil {
		return nil, nil, err
	}
	if len(set) < 2 {
		return nil, nil, errs.Inputf("a search needs at least two passes")
	}
	if err := measure.Check(ctx, session, set.Pipelines()); err != nil {
		return nil, nil, err
	}
	for _, pass := range set {
		passes = append(passes, keepOptions(pass.Tunable(), func(pipeline string) bool {
			return measure.Check(ctx, session, []string{pipeline}) == nil
		}))
	}
	return denied.Passes(passes), allowedSet.Names(), ctx.Err()
}

// keepOptions returns the pass with only some options. Each is tried alone, in a pipeline of just that pass.
func keepOptions(pass catalog.Tunable, keep func(pipeline string) bool) catalog.Tunable {
	space, _ := config.NewSpace(nil, []catalog.Tunable{pass}) // the catalog has parsed its pipeline before
	pass.Options = slices.DeleteFunc(slices.Clone(pass.Options), func(option string) bool {
		edit := config.Edit{Verb: config.Add, What: pass.Name + "<" + option + ">", At: config.End}
		return !keep(space.Config(config.Edits{edit}).Pipeline)
	})
	return pass
}

// A Plan is a file, and the passes that are safe for it.
type Plan struct {
	File        *project.File
	restriction string // why those are only stock passes, or ""
	passes      []catalog.Tunable
	subject     subject
}

// NewPlan chooses among the passes, given how much of the file a test runs.
func NewPlan(
	blobs campaign.Blobs, file *project.File, options Options, executed launcher.Coverage,
) (Plan, error) {
	passes := options.Passes
	restriction := file.Restriction(executed)
	if restriction != "" {
		passes = StockPasses(passes, file.Stock)
	}
	codeGen := slices.DeleteFunc(slices.Clone(file.CodeGenOptions), func(flag string) bool {
		return options.Denied.HasOption(flag) || restriction != "" && catalog.LookUpOption(flag).Experimental
	})
	stored, err := campaign.PutJSON(blobs, passes)
	return Plan{
		File:        file,
		restriction: restriction,
		passes:      passes,
		subject: subject{
			Bitcode:      file.StrippedBlob,
			BasePipeline: file.BasePipeline,
			Passes:       stored,
			Options:      codeGen,
			Objective:    file.Builder.Objective,
		},
	}, err
}

// StockPasses returns the passes and their options, without the experimental ones.
func StockPasses(all []catalog.Tunable, stock guard.Stock) []catalog.Tunable {
	isStock := func(pipeline string) bool { return stock.Experimental(pipeline) == "" }
	var passes []catalog.Tunable
	for _, pass := range all {
		if isStock(pass.Pipeline) {
			passes = append(passes, keepOptions(pass, isStock))
		}
	}
	return passes
}

func hasPass(passes []catalog.Tunable, name string) bool {
	return slices.ContainsFunc(passes, func(pass catalog.Tunable) bool { return pass.Name == name })
}

// canSearch reports whether the file may be tuned, and has enough passes left for the method.
func (p Plan) canSearch(method string) bool {
	needed := 2 // to have an order
	if EditsPipeline(method) {
		needed = 1
	}
	return p.File.Guard.Limit != guard.NoTuning && len(p.passes) >= needed
}

// skipForbidden tells of a file that may not be tuned, or of the passes that the user named and it may not get.
func (p Plan) skipForbidden(c *campaign.Campaign, named []string) {
	forbidden := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return hasPass(p.passes, name) })
	switch {
	case p.File.Guard.Limit == guard.NoTuning:
		c.Skip("the search of "+p.File.Path, p.File.Guard.Reason+"; move that function to a file of its own")
	case len(forbidden) > 0:
		c.Skip(strings.Join(forbidden, ", ")+" on "+p.File.Path, "clang runs no such pass, and "+p.restriction)
	}
}
