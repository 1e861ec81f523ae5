package tune

// This file leads from the flags of `passes tune` to a Job: first what needs no toolchain, and then the rest.

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/passes/tune/project"
	"github.com/irsift/irsift/internal/passes/tune/search"
	"github.com/irsift/irsift/internal/toolchain"
)

// MaxBudget is the most evaluations that a file may get.
const MaxBudget = 100_000

// DefaultBudget returns the evaluations for each file, or of an image. Under a time limit, that ends the search.
func (o Options) DefaultBudget(timed bool) int {
	switch {
	case timed:
		return MaxBudget
	case o.Image != "":
		return 500
	}
	return 100
}

// Inputs say what to compile, and what to make small.
type Inputs struct {
	Corpus    input.Corpus
	Target    string // a triple, or "" for that of the flags
	Objective string
}

// resolve returns the corpus with all its flags, and the objective.
func (in Inputs) resolve() (input.Corpus, evaluate.Objective, error) {
	corpus := in.Corpus
	if in.Target != "" {
		corpus.Flags = append(slices.Clone(corpus.Flags), "--target="+in.Target)
	}
	objective, err := evaluate.ParseObjective(in.Objective)
	return corpus, objective, err
}

// Options are the flags of `passes tune`, as the user gave them.
type Options struct {
	Inputs
	Build     string
	Image     string
	Exclude   []string
	Deny      []string
	Check     string
	Budget    int
	Output    string
	Method    string
	Passes    string
	Allow     string
	Portfolio string
}

// A Request is options that are valid, and the files that they name.
type Request struct {
	options   Options
	corpus    input.Corpus
	objective evaluate.Objective
	passes    []catalog.Entry // nil for the default, catalog.Wide
	allowed   []catalog.Entry
	portfolio Portfolio
	earlier   launcher.Tuning
}

// Validate rejects bad flags and files. It needs no toolchain.
func (o Options) Validate() (r Request, err error) {
	r.options = o
	r.corpus, r.objective, err = o.resolve()
	if err != nil {
		return r, err
	}
	if err := search.CheckMethod(o.Method); err != nil {
		return r, err
	}
	if o.Passes != "" {
		r.passes, err = catalog.Parse("--passes", o.Passes)
		if err != nil {
			return r, err
		}
	} else if !search.EditsPipeline(o.Method) {
		r.passes = catalog.Default
	}
	r.allowed, err = catalog.Parse("--allow", o.Allow)
	if err != nil {
		return r, err
	}
	r.portfolio, err = ReadPortfolio(o.Portfolio)
	if err != nil {
		return r, err
	}
	r.earlier, err = launcher.Read(o.Output)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return r, errs.Inputf("%w; remove it, or choose another --output", err)
	}
	return r, nil
}

// ProjectLLVM returns the prefix of the clang that the project's compilation database uses, or "".
func (r Request) ProjectLLVM(ctx context.Context) string { return project.LLVMPrefix(ctx, r.corpus) }

// Load resolves the passes, and compiles the files.
func (r Request) Load(ctx context.Context, host *toolchain.Host, jobs int) (*Job, error) {
	passes, allowed, err := search.ResolvePasses(ctx, host, r.passes, r.allowed, r.options.Deny)
	if err != nil {
		return nil, err
	}
	var named []string
	for _, pass := range passes {
		if r.options.Passes != "" || slices.Contains(allowed, pass.Name) {
			named = append(named, pass.Name)
		}
	}
	loaded, err := project.Load(ctx, host, jobs, r.corpus, r.objective)
	if err != nil {
		return nil, err
	}
	options := search.Options{
		Method:   r.options.Method,
		Budget:   r.options.Budget,
		Passes:   passes,
		Allowed:  allowed,
		Named:    named,
		Denied:   r.options.Deny,
		Seeds:    *r.portfolio.seedsFor(r.objective),
		Earlier:  r.earlier.Units,
		HasCheck: r.options.Check != "",
	}
	j := &Job{project: loaded, search: options, check: r.options.Check, output: r.options.Output, earlier: r.earlier}
	return j, nil
}
