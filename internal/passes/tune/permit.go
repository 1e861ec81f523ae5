package tune

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
)

// restriction says why the file gets no experimental passes, or returns "".
func (f *file) restriction() string {
	switch {
	case f.guard.Limit != guard.AnyPass:
		return f.guard.Reason
	case f.executed != launcher.AllFunctions:
		return "no test runs all its functions"
	}
	return ""
}

// choosePasses gives each file's search the passes that are safe for it.
func (r *run) choosePasses() (err error) {
	for _, f := range r.files {
		f.passes = r.Passes
		if f.restriction() != "" {
			f.passes = stockPasses(r.Passes, f.stock)
		}
		if f.plan.Subject.Passes, err = campaign.PutJSON(r.c.Blobs(), f.passes); err != nil {
			return err
		}
	}
	return nil
}

// stockPasses returns the passes and their options, without the experimental ones.
func stockPasses(all []catalog.Tunable, stock guard.Stock) (passes []catalog.Tunable) {
	for _, pass := range all {
		if stock.Experimental(pass.Pipeline) != "" {
			continue
		}
		pass.Options = slices.DeleteFunc(slices.Clone(pass.Options), func(option string) bool {
			return stock.Experimental(withOption(pass, option)) != ""
		})
		passes = append(passes, pass)
	}
	return passes
}

// withOption returns the pipeline of a pass alone, with one option.
func withOption(pass catalog.Tunable, option string) string {
	space, _ := config.NewSpace(nil, []catalog.Tunable{pass}) // its pipeline has been parsed before
	edit := config.Edit{Verb: config.Add, What: pass.Name + "<" + option + ">", At: config.End}
	return space.Pipeline(config.Recipe{edit}).String()
}

// skipForbidden ends the searches that have no passes left, and tells of those that the user named in vain.
func (r *run) skipForbidden() {
	for _, f := range r.files {
		forbidden := slices.DeleteFunc(slices.Clone(r.Named), func(name string) bool { return f.passIndex(name) >= 0 })
		switch {
		case f.guard.Limit == guard.NoTuning:
			f.ended = true
			r.c.Skip("the search of "+f.path, f.guard.Reason+"; move that function to a file of its own")
		case len(forbidden) > 0:
			r.c.Skip(strings.Join(forbidden, ", ")+" on "+f.path, "clang runs no such pass, and "+f.restriction())
		}
		if len(f.passes) == 0 || len(f.passes) == 1 && !Climbs(r.Method) {
			f.ended = true
		}
	}
}

func (f *file) passIndex(name string) int {
	return slices.IndexFunc(f.passes, func(pass catalog.Tunable) bool { return pass.Name == name })
}

// dropUntested is for a file whose search had experimental passes, for a test that then did not verify the winner.
func (r *run) dropUntested(f *file) {
	if f.tuned() && !f.verified && f.restriction() == "" {
		f.winners = nil
		f.dropped = true
		r.c.Skip("a pipeline for "+f.path, "it may have experimental passes, and "+f.doubt)
	}
}
