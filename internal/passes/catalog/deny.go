package catalog

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/pipeline"
)

// Denied has the names of passes and options that the user has banned. An option's may lack its dash.
type Denied []string

// Check returns bad input for a name that is neither a pass of the catalog nor an option that tuning tries.
func (d Denied) Check(passes Catalog) error {
	for _, name := range d {
		isIt := func(o Option) bool { return Denied{name}.HasOption(o.Flag) }
		if passes[name] == nil && !slices.ContainsFunc(allOptions, isIt) {
			return errs.Inputf("--deny: unknown pass or option %q; %s", name, passes.suggest(name))
		}
	}
	return nil
}

// HasOption reports whether an option is denied, with this value or with any.
func (d Denied) HasOption(flag string) bool {
	return slices.ContainsFunc(d, func(name string) bool {
		denied := "-" + strings.TrimLeft(name, "-")
		return denied == flag || denied == OptionName(flag) || name == "iroutliner" && flag == IROutliner
	})
}

// Passes returns those that are not denied.
func (d Denied) Passes(passes []Tunable) []Tunable {
	return slices.DeleteFunc(slices.Clone(passes), func(pass Tunable) bool { return slices.Contains(d, pass.Name) })
}

// Pipeline returns one without the denied passes.
func (d Denied) Pipeline(passes pipeline.Pipeline) pipeline.Pipeline {
	leaves := passes.Leaves()
	return passes.Keep(func(leaf int) bool { return !slices.Contains(d, leaves[leaf].Name) })
}
