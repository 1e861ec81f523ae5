package input

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Corpus is the files that a job is given.
type Corpus struct {
	Inputs   []files.Input
	Database string   // a compile_commands.json, or its folder, with the commands of the inputs or of all files
	Flags    []string // the user's compiler flags
	Frontend string   // a key of frontends
}

// A Program is a source, compiled to the bitcode that passes start from.
type Program struct {
	Source Source
	measure.State
}

// Programs are a job's loaded inputs.
type Programs = campaign.Inputs[Program]

// Load compiles or parses the files, each by its first command.
func (c Corpus) Load(ctx context.Context, host *toolchain.Host, jobs int) (Programs, error) {
	loadFirst := func(ctx context.Context, session *toolchain.Session, path string, sources []Source) (Program, error) {
		return c.LoadOne(ctx, session, path, sources[0])
	}
	return LoadEach(ctx, host, jobs, c, loadFirst)
}

// LoadOne compiles or parses one source.
func (c Corpus) LoadOne(ctx context.Context, session *toolchain.Session, path string, source Source) (Program, error) {
	var ir []byte
	var err error
	if source.IsIR() {
		ir, err = source.Read()
	} else {
		flags := append([]string{"-emit-llvm", "-c"}, frontends[c.Frontend]...)
		ir, err = source.Compile(ctx, session.Toolchain, flags...)
	}
	if err != nil {
		return Program{}, err
	}
	state, err := measure.Load(ctx, session, path, ir)
	if err != nil {
		return Program{}, err
	}
	if state.Counts[measure.Blocks] == 0 {
		return Program{}, errs.Inputf("%s defines no function, so there is nothing to measure", path)
	}
	return Program{Source: source, State: state}, nil
}

// LoadEach calls load for each file of the corpus, with a source for each command that compiles it.
func LoadEach[T any](ctx context.Context, host *toolchain.Host, jobs int, c Corpus,
	load func(ctx context.Context, session *toolchain.Session, path string, sources []Source) (T, error),
) (campaign.Inputs[T], error) {
	finder := sourceFinder{Corpus: c}
	if c.Database != "" {
		if err := finder.readDatabase(); err != nil {
			return campaign.Inputs[T]{}, err
		}
	}
	loadFile := func(ctx context.Context, session *toolchain.Session, file files.Input) (value T, err error) {
		sources, err := finder.sources(ctx, session.Toolchain, file)
		if err != nil {
			return value, err
		}
		return load(ctx, session, file.Path, sources)
	}
	return campaign.Load(ctx, host, jobs, finder.Inputs, loadFile)
}

// A sourceFinder works out how clang is to compile each file of a corpus.
type sourceFinder struct {
	Corpus
	commands   map[string][]compdb.Command // by file
	translator command.Translator
}

// readDatabase replaces the inputs by the database's files that they select.
func (f *sourceFinder) readDatabase() error {
	entries, err := compdb.Read(f.Database, f.Inputs, command.Sources...)
	if err != nil {
		return err
	}
	f.Inputs = nil
	f.commands = map[string][]compdb.Command{}
	for _, entry := range entries {
		if f.commands[entry.File] == nil {
			f.Inputs = append(f.Inputs, files.Input{Path: entry.File})
		}
		f.commands[entry.File] = append(f.commands[entry.File], entry)
	}
	return nil
}

// sources returns at least one source, or an error.
func (f *sourceFinder) sources(ctx context.Context, tools *toolchain.Toolchain, file files.Input) ([]Source, error) {
	if f.Database == "" {
		return []Source{{Input: file, Language: languageOf(file.Path), Flags: withoutSideOutputs(f.Flags)}}, nil
	}
	var sources []Source
	var unusable error
	for _, entry := range f.commands[file.Path] {
		line, err := command.Parse(entry.Dir, entry.Args)
		if err != nil {
			unusable = errs.Inputf("%s has a command that cannot be used: %w", file.Path, err)
			continue
		}
		translation, err := f.translator.Translate(ctx, tools, line)
		if err != nil {
			return nil, err
		}
		// Clang may warn where the project's compiler does not, and the project may make that an error: hence -w.
		ours := []string{"-working-directory", files.Canonical(line.Dir), "-w"}
		sources = append(sources, Source{
			Input:       files.Input{Path: line.Source},
			Language:    line.Language,
			Flags:       withoutSideOutputs(slices.Concat(ours, translation.Flags, f.Flags)),
			Command:     line,
			Translation: translation,
		})
	}
	if len(sources) == 0 {
		return nil, unusable
	}
	return sources, nil
}

func languageOf(path string) string {
	if extension := filepath.Ext(path); extension == ".ll" || extension == ".bc" {
		return "ir"
	}
	return command.LanguageOf(path)
}

// withoutSideOutputs drops the flags that would leave files in the project's folder.
func withoutSideOutputs(flags []string) []string {
	return slices.DeleteFunc(slices.Clone(flags), command.SideOutput().MatchString)
}
