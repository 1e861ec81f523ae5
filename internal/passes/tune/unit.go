package tune

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/tune/guard"
	"github.com/irsift/irsift/internal/passes/tune/launcher"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Unit is one file under one command, and what clang makes of it.
type Unit struct {
	path     string
	source   input.Source
	entry    launcher.Entry // without a result; its File is empty if no launcher could compile the source
	objects  []string       // that the project's commands make of it
	base     string         // clang's -Oz pipeline
	front    []byte         // the bitcode that the route starts from
	lean     []byte         // the same without debug information, which only slows a search
	guard    guard.Verdict
	stock    guard.Stock
	baseline build
	current  *int // the cost under the project's own command, if it has one
}

// Units are a job's loaded files.
type Units = campaign.Inputs[[]Unit]

// Load compiles each file of the corpus, for its baseline and for the search.
func Load(ctx context.Context, host *toolchain.Host, jobs int, corpus input.Corpus, objective Objective) (Units, error) {
	return input.LoadEach(ctx, host, jobs, corpus, func(ctx context.Context, session *toolchain.Session, path string, sources []input.Source) (units []Unit, err error) {
		for _, source := range sources {
			u := Unit{path: files.Near(path), source: source}
			if err := u.load(ctx, session, objective); err != nil {
				return nil, err
			}
			i := slices.IndexFunc(units, func(other Unit) bool {
				return other.entry.Identity == u.entry.Identity && other.entry.Level == u.entry.Level
			})
			if i < 0 {
				i = len(units)
				units = append(units, u)
			}
			if line := source.Command; line.Compiler != "" {
				units[i].objects = append(units[i].objects, launcher.ObjectPath(line))
			}
		}
		return units, nil
	})
}

// ProjectLLVM returns the prefix of the clang that a database compiles with, or "". A tuning holds only for its own clang.
func ProjectLLVM(ctx context.Context, corpus input.Corpus) string {
	if corpus.Database == "" {
		return ""
	}
	commands, _ := compdb.Read(corpus.Database, corpus.Inputs, command.Sources...) // loading will say what is wrong
	for _, entry := range commands {
		if line, err := command.Parse(entry.Dir, entry.Args); err == nil {
			if clang, err := launcher.ClangOf(ctx, line); err == nil {
				return filepath.Dir(clang.Dir)
			}
			break
		}
	}
	return ""
}

var refusals = []struct {
	flag   *regexp.Regexp
	reason string
}{
	{regexp.MustCompile(`^-flto(=.*)?$`), "the linker then optimises the whole program again, so no pipeline for one file decides its size"},
	{regexp.MustCompile(`^(-fsanitize=|-?-coverage|-fprofile-(arcs|generate|instr|use|sample)|-fpass-plugin)`), "clang then runs passes that opt cannot repeat"},
}

func (u *Unit) load(ctx context.Context, session *toolchain.Session, objective Objective) (err error) {
	s := &u.source
	for _, refusal := range refusals {
		if i := slices.IndexFunc(s.Flags, refusal.flag.MatchString); i >= 0 {
			return errs.Inputf("%s cannot be tuned under %s: %s", u.path, s.Flags[i], refusal.reason)
		}
	}
	// The flags that follow -- have not been sorted yet, and may have -O or -MD among them.
	line, err := command.Parse("", slices.Concat([]string{"clang"}, s.Flags, []string{"-c", "x.c"}))
	if err != nil {
		return errs.Inputf("%s cannot be tuned with these flags: %w", u.path, err)
	}
	s.Flags = slices.Concat(line.Flags, []string{"-Qunused-arguments"})
	u.entry.Level = line.Level
	if line.Level == "" {
		u.entry.Level = s.Command.Level
	}
	if err := u.compile(ctx, session, objective); err != nil {
		return err
	}
	if err := u.inspect(ctx, session); err != nil {
		return err
	}
	u.current, err = u.measureCurrent(ctx, session, objective)
	if err != nil || s.IsIR() || s.Builtin != nil {
		return err
	}
	if s.Command.Compiler == "" {
		u.entry.Level = cmp.Or(u.entry.Level, "-Oz")
	}
	line = command.Line{Dir: s.Command.Dir, Compiler: session.Path(toolchain.Clang), Source: s.Path, Language: s.Language, Flags: s.Flags}
	u.entry.File, u.entry.Macros, u.entry.Objective = files.Canonical(line.Path()), command.MacroFlags(s.Flags), string(objective)
	u.entry.Identity, _, err = launcher.Identify(ctx, line)
	return err
}

func (u *Unit) compile(ctx context.Context, session *toolchain.Session, objective Objective) (err error) {
	s := u.source
	if u.front, err = s.Compile(ctx, session.Toolchain, launcher.FrontFlags...); err != nil {
		return err
	}
	u.lean = u.front
	if slices.ContainsFunc(s.Flags, func(flag string) bool { return strings.HasPrefix(flag, "-g") }) {
		if u.lean, err = s.Compile(ctx, session.Toolchain, append([]string{"-g0"}, launcher.FrontFlags...)...); err != nil {
			return err
		}
	}
	base, err := session.Pipeline(ctx, s.Language, slices.Concat(s.Flags, []string{"-Oz"})...)
	if err != nil {
		return err
	}
	u.baseline, err = u.plain(ctx, session, objective, "-Oz")
	if err == nil && u.baseline.Text == 0 {
		err = errs.Inputf("%s has no code, so there is nothing to tune", u.path)
	}
	u.base = base.String()
	return err
}

// inspect learns what limits the file's passes.
func (u *Unit) inspect(ctx context.Context, session *toolchain.Session) (err error) {
	s := u.source
	if u.guard, err = guard.Inspect(ctx, session, u.lean); err != nil {
		return err
	}
	key := append([]string{"passes.tune.stock", s.Language}, s.Flags...)
	u.stock, err = toolchain.Memo(session.Host, key, func() (guard.Stock, error) {
		return guard.ReadStock(ctx, session.Toolchain, s.Language, s.Flags)
	})
	return err
}

// plain has clang compile the source at a level.
func (u *Unit) plain(ctx context.Context, session *toolchain.Session, objective Objective, level string) (b build, err error) {
	b.code, err = u.source.Compile(ctx, session.Toolchain, level, "-c")
	if err == nil && objective == IR {
		b.bitcode, err = u.source.Compile(ctx, session.Toolchain, level, "-c", "-emit-llvm")
	}
	if err == nil {
		err = b.measure(ctx, session, objective)
	}
	return b, err
}

// measureCurrent returns nil if there is no command of the project's, or its compiler cannot say.
func (u *Unit) measureCurrent(ctx context.Context, session *toolchain.Session, objective Objective) (*int, error) {
	line := u.source.Command
	level := u.entry.Level
	switch {
	case line.Compiler == "" && level == "", u.source.Translation.Foreign && objective == IR:
		return nil, nil
	case !u.source.Translation.Foreign && level == "-Oz":
		return &u.baseline.cost, nil
	case level == "":
		level = "-O0"
	}
	if !u.source.Translation.Foreign {
		b, err := u.plain(ctx, session, objective, level)
		return &b.cost, err
	}
	dir, err := os.MkdirTemp("", "irsift-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	output := filepath.Join(dir, "current.o")
	listing := func(flag string) bool { return strings.HasPrefix(flag, "-Wa,-a") } // it would replace the project's own
	args := slices.Concat(slices.DeleteFunc(slices.Clone(line.Flags), listing), []string{level, "-c", "-x", line.Language, files.Input{Path: line.Source}.Operand(), "-o", output})
	_, _ = worker.Run(ctx, worker.Tool{Path: line.Executable(), Dir: line.Dir, Args: args}, worker.Limits{Time: 5 * time.Minute}) // if it fails, there is no object
	var b build
	b.code, _ = os.ReadFile(output)
	if b.measure(ctx, session, objective) != nil {
		return nil, ctx.Err()
	}
	return &b.cost, nil
}
