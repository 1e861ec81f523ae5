package project

import (
	"cmp"
	"context"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/passes/tune/compile"
	"github.com/irsift/irsift/internal/passes/tune/evaluate"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/toolchain"
)

// Load compiles each file of the corpus.
func Load(
	ctx context.Context, host *toolchain.Host, jobs int, corpus input.Corpus, objective evaluate.Objective,
) (Project, error) {
	load := func(ctx context.Context, session *toolchain.Session, path string, sources []input.Source) ([]File, error) {
		return loader{session: session, objective: objective}.loadAll(ctx, path, sources)
	}
	inputs, err := input.LoadEach(ctx, host, jobs, corpus, load)
	return Project{Objective: objective, inputs: inputs}, err
}

// LLVMPrefix returns the prefix of the clang that a compilation database uses, or "".
// A tuning holds only for the clang that it was made with.
func LLVMPrefix(ctx context.Context, corpus input.Corpus) string {
	if corpus.Database == "" {
		return ""
	}
	commands, _ := compdb.Read(corpus.Database, corpus.Inputs, command.Sources...) // loading will say what is wrong
	for _, entry := range commands {
		line, err := command.Parse(entry.Dir, entry.Args)
		if err != nil {
			continue
		}
		clang, err := launcher.ClangOf(ctx, line)
		if err != nil {
			return ""
		}
		return filepath.Dir(clang.Dir)
	}
	return ""
}

type loader struct {
	session   *toolchain.Session
	objective evaluate.Objective
}

// loadAll loads a source under each of its commands. Those that the launcher cannot tell apart share one File.
func (l loader) loadAll(ctx context.Context, path string, sources []input.Source) ([]File, error) {
	var loaded []File
	for _, source := range sources {
		f, err := l.load(ctx, files.Near(path), source)
		if err != nil {
			return nil, err
		}
		i := slices.IndexFunc(loaded, func(other File) bool {
			return other.Entry.Identity == f.Entry.Identity && other.Entry.Level == f.Entry.Level
		})
		if i < 0 {
			i = len(loaded)
			loaded = append(loaded, f)
		}
		if source.Command.Compiler != "" {
			loaded[i].Objects = append(loaded[i].Objects, launcher.ObjectPath(source.Command))
		}
	}
	return loaded, nil
}

func (l loader) load(ctx context.Context, path string, source input.Source) (File, error) {
	if err := checkSupported(path, source.Flags); err != nil {
		return File{}, err
	}
	// The flags that follow -- have not been sorted yet, and may have -O or -MD among them.
	line, err := command.Parse("", slices.Concat([]string{"clang"}, source.Flags, []string{"-c", "x.c"}))
	if err != nil {
		return File{}, errs.Inputf("%s cannot be tuned with these flags: %w", path, err)
	}
	source.Flags = slices.Concat(line.Flags, []string{"-Qunused-arguments"})
	level := cmp.Or(line.Level, source.Command.Level)

	f := File{Path: path, Source: source}
	f.Bitcode, f.StrippedBitcode, err = l.runFrontend(ctx, source)
	if err != nil {
		return f, err
	}
	base, err := l.session.Pipeline(ctx, source.Language, slices.Concat(source.Flags, []string{"-Oz"})...)
	if err != nil {
		return f, err
	}
	f.BasePipeline = base.String()
	f.Baseline, err = l.compileAt(ctx, source, "-Oz")
	if err != nil {
		return f, err
	}
	if f.Baseline.Text == 0 {
		return f, errs.Inputf("%s has no code, so there is nothing to tune", path)
	}
	f.Guard, err = guard.Inspect(ctx, l.session, f.StrippedBitcode)
	if err != nil {
		return f, err
	}
	f.Stock, err = guard.CachedStock(ctx, l.session.Host, source.Language, source.Flags)
	if err != nil {
		return f, err
	}
	f.Current, err = l.currentCost(ctx, source, level, f.Baseline.Cost)
	if err != nil {
		return f, err
	}
	f.Entry, err = l.entry(ctx, source, level)
	if err != nil || f.Guard.Limit == guard.NoTuning {
		return f, err
	}
	if l.objective != evaluate.IR {
		f.CodeGenOptions, err = l.codeGenOptions(ctx, f.StrippedBitcode)
		if err != nil {
			return f, err
		}
	}
	return f, l.tryLevels(ctx, &f)
}

func (l loader) codeGenOptions(ctx context.Context, bitcode []byte) ([]string, error) {
	triple, err := measure.Triple(ctx, l.session, bitcode)
	if err != nil {
		return nil, err
	}
	return catalog.CodeGenOptions(ctx, l.session.Host, triple)
}

// tryLevels looks for a level that beats -Oz, as one does that unrolls a loop which then folds away.
func (l loader) tryLevels(ctx context.Context, f *File) error {
	least := f.Baseline.Cost
	for _, level := range []string{"-Os", "-O1", "-O2", "-O3"} {
		object, err := l.compileAt(ctx, f.Source, level)
		if err != nil && !errs.IsInput(err) {
			return err
		}
		if err == nil && object.Cost < least && object.Within(f.Baseline.Imports) {
			least = object.Cost
			f.BestLevel = level
			f.AtBestLevel = object
		}
	}
	return nil
}

var unsupportedFlags = []struct {
	pattern func() *regexp.Regexp
	reason  string
}{
	{
		pattern: lazy.Regexp(`^-flto(=.*)?$`),
		reason:  "the linker then optimises the whole program again, so tune the image, with --build and --image",
	},
	{
		pattern: lazy.Regexp(`^(-fsanitize=|-?-coverage|-fpass-plugin|` +
			`-fprofile-(arcs|generate|instr|use|sample))`),
		reason: "clang then runs passes that opt cannot repeat",
	},
}

func checkSupported(path string, flags []string) error {
	for _, unsupported := range unsupportedFlags {
		if i := slices.IndexFunc(flags, unsupported.pattern().MatchString); i >= 0 {
			return errs.Inputf("%s cannot be tuned under %s: %s", path, flags[i], unsupported.reason)
		}
	}
	return nil
}

// runFrontend returns the source's unoptimised bitcode, with and without debug information.
func (l loader) runFrontend(ctx context.Context, source input.Source) (bitcode, stripped []byte, err error) {
	bitcode, err = source.Compile(ctx, l.session.Toolchain, compile.FrontendFlags...)
	isDebugFlag := func(flag string) bool { return strings.HasPrefix(flag, "-g") }
	if err != nil || !slices.ContainsFunc(source.Flags, isDebugFlag) {
		return bitcode, bitcode, err
	}
	stripped, err = source.Compile(ctx, l.session.Toolchain, append([]string{"-g0"}, compile.FrontendFlags...)...)
	return bitcode, stripped, err
}

// compileAt has plain clang compile the source at an -O level.
func (l loader) compileAt(ctx context.Context, source input.Source, level string) (evaluate.Object, error) {
	code, err := source.Compile(ctx, l.session.Toolchain, level, "-c")
	if err != nil {
		return evaluate.Object{}, err
	}
	var bitcode []byte
	if l.objective == evaluate.IR {
		bitcode, err = source.Compile(ctx, l.session.Toolchain, level, "-c", "-emit-llvm")
		if err != nil {
			return evaluate.Object{}, err
		}
	}
	return l.objective.Measure(ctx, l.session, code, bitcode)
}

// currentCost returns the cost under the project's own command, or nil if it has none.
func (l loader) currentCost(ctx context.Context, source input.Source, level string, baseline int) (*int, error) {
	if source.Command.Compiler == "" && level == "" {
		return nil, nil
	}
	level = cmp.Or(level, "-O0")
	if source.Translation.Foreign {
		return l.foreignCost(ctx, source.Command, level)
	}
	if level == "-Oz" {
		return &baseline, nil
	}
	object, err := l.compileAt(ctx, source, level)
	return &object.Cost, err
}

// foreignCost runs a compiler other than clang. It returns nil if that gives nothing to measure.
func (l loader) foreignCost(ctx context.Context, line command.Line, level string) (*int, error) {
	if l.objective == evaluate.IR {
		return nil, nil
	}
	code, err := line.Object(ctx, level)
	if err != nil {
		return nil, err
	}
	object, err := l.objective.Measure(ctx, l.session, code, nil)
	if err != nil {
		return nil, ctx.Err()
	}
	return &object.Cost, nil
}

// entry returns what the launcher will know the file by. If no launcher could compile it, that has only the level.
func (l loader) entry(ctx context.Context, source input.Source, level string) (launcher.Entry, error) {
	if source.IsIR() || source.Builtin != nil {
		return launcher.Entry{Level: level}, nil
	}
	if source.Command.Compiler == "" {
		level = cmp.Or(level, "-Oz")
	}
	line := command.Line{
		Dir:      source.Command.Dir,
		Compiler: l.session.Path(toolchain.Clang),
		Source:   source.Path,
		Language: source.Language,
		Flags:    source.Flags,
	}
	identity, _, err := launcher.Identify(ctx, line)
	return launcher.Entry{
		File:      files.Canonical(line.Path()),
		Identity:  identity,
		Level:     level,
		Macros:    command.MacroFlags(source.Flags),
		Objective: string(l.objective),
	}, err
}
