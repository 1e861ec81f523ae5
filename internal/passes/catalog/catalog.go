// Package catalog lists the passes of a toolchain, by reading `opt --print-passes`, and turns a pass's name into
// the pipeline text that runs it. It also holds the sets of passes that are measured and searched by default.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Catalog has, for each pass of one LLVM, the adaptors that it runs under.
type Catalog map[string][]string

// adaptorsByHeading has the adaptors around the passes under each heading of `opt --print-passes`.
var adaptorsByHeading = map[string][]string{
	"Module":   {},
	"CGSCC":    {"cgscc"},
	"Function": {"function"},
	"LoopNest": {"function", "loop"},
	"Loop":     {"function", "loop"},
}

// outerAdaptors has the adaptors that an adaptor itself needs around it.
var outerAdaptors = map[string][]string{
	"devirt":    {"cgscc"},
	"loop":      {"function"},
	"loop-mssa": {"function"},
}

// Read asks opt for its passes.
func Read(ctx context.Context, tools *toolchain.Toolchain) (Catalog, error) {
	out, err := tools.Run(ctx, toolchain.Opt, nil, "--print-passes")
	if err != nil || out.Status != 0 {
		return nil, fmt.Errorf("`opt --print-passes` failed: %w", cmp.Or(err, errors.New(out.Stderr)))
	}
	c := Catalog{}
	var adaptors []string // nil under a heading of analyses or of machine passes
	for line := range strings.Lines(string(out.Stdout)) {
		if !strings.HasPrefix(line, " ") {
			heading, _, _ := strings.Cut(line, " passes")
			adaptors = adaptorsByHeading[heading]
			continue
		}
		name, _, _ := strings.Cut(strings.TrimSpace(line), "<")
		if adaptors != nil && c[name] == nil {
			c[name] = adaptors
		}
	}
	for _, name := range []string{"licm", "lnicm"} { // these abort without MemorySSA
		c[name] = []string{"function", "loop-mssa"}
	}
	return c, nil
}

// Names returns the names of all the passes, in order.
func (c Catalog) Names() []string { return slices.Sorted(maps.Keys(c)) }

// wrap puts a pass, or an adaptor, inside the adaptors that a module's pipeline needs around it.
func (c Catalog) wrap(pass pipeline.Pass) (pipeline.Pass, error) {
	for _, leaf := range (pipeline.Pipeline{pass}).Leaves() {
		if c[leaf.Name] == nil && leaf.Name != "require" {
			return pass, errs.Inputf("unknown pass %q; %s", leaf.Name, c.suggest(leaf.Name))
		}
	}
	adaptors := c[pass.Name]
	if pass.Nested != nil {
		adaptors = outerAdaptors[pass.Name]
	}
	pass = withoutFixpointCheck(pass)
	for _, adaptor := range slices.Backward(adaptors) {
		pass = pipeline.Pass{Name: adaptor, Nested: pipeline.Pipeline{pass}}
	}
	return pass, nil
}

func (c Catalog) suggest(name string) string {
	if suggestion := errs.Suggest(name, c.Names()); strings.HasSuffix(suggestion, "?") {
		return suggestion
	}
	return "`irsift passes list --all` shows the passes"
}

// withoutFixpointCheck keeps instcombine from aborting when one iteration is not enough, which is no defect.
func withoutFixpointCheck(pass pipeline.Pass) pipeline.Pass {
	if pass.Name == "instcombine" && !strings.Contains(pass.Options, "verify-fixpoint") {
		options := strings.Trim(pass.Options, "<>") + ";no-verify-fixpoint"
		pass.Options = "<" + strings.TrimPrefix(options, ";") + ">"
	}
	pass.Nested = slices.Clone(pass.Nested)
	for i, inner := range pass.Nested {
		pass.Nested[i] = withoutFixpointCheck(inner)
	}
	return pass
}
