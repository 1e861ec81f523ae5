// Package input loads the user's files, from the command line or a compilation database, and compiles them to bitcode.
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

// Needs is what the job asks of a toolchain. A borrowed opt only lists the passes, and never runs one.
var Needs = toolchain.Needs{
	Job: "passes", Oldest: 19, Newest: 23,
	Own:        []toolchain.Component{toolchain.Clang, toolchain.LibLLVM},
	Borrowable: []toolchain.Component{toolchain.Opt},
}

// Extensions are those of the files that the job reads.
var Extensions = append(slices.Clone(command.Sources), ".ll", ".bc")

// frontends has the flags that make clang emit IR that no pass has touched.
var frontends = map[string][]string{
	"O1": {"-O1", "-Xclang", "-disable-llvm-passes"},
	"O0": {"-O0", "-Xclang", "-disable-O0-optnone"},
}

// CheckFrontend reports a level that does not exist.
func CheckFrontend(level string) error {
	if frontends[level] == nil {
		return errs.Inputf("the frontend must be O1 or O0, not %q", level)
	}
	return nil
}

// A Source is an file file, and how clang compiles it.
type Source struct {
	files.Input
	Language string // as clang's -x takes it
	Flags    []string
	// Command is the project's own, and Translation leads from it to the flags. Without a database they are empty.
	Command     command.Line
	Translation command.Translation
}

// IsIR reports whether the file has been through a front end already.
func (s Source) IsIR() bool { return s.Language == "ir" }

// Compile runs clang with the source's flags, and then those given, since the last -O wins.
func (s Source) Compile(ctx context.Context, tools *toolchain.Toolchain, flags ...string) ([]byte, error) {
	return tools.Compile(ctx, s.Input, s.Language, slices.Concat(s.Flags, flags)...)
}

// A Program is what passes start from.
type Program struct {
	Source Source
	measure.State
}

// Programs are a job's loaded inputs.
type Programs = campaign.Inputs[Program]

// A Corpus is the files that a job is given.
type Corpus struct {
	Inputs   []files.Input
	Database string   // a compile_commands.json, or its folder, with the commands of the inputs or of all files
	Flags    []string // the user's compiler flags
	Frontend string   // a key of frontends
}

// LoadEach calls load for each file of the corpus, with a source for each command that compiles it.
func LoadEach[T any](ctx context.Context, host *toolchain.Host, jobs int, c Corpus,
	load func(ctx context.Context, session *toolchain.Session, path string, sources []Source) (T, error),
) (campaign.Inputs[T], error) {
	inputs := c.Inputs
	commands := map[string][]compdb.Command{}
	if c.Database != "" {
		found, err := compdb.Read(c.Database, inputs, command.Sources...)
		if err != nil {
			return campaign.Inputs[T]{}, err
		}
		inputs = nil
		for _, entry := range found {
			commands[entry.File] = append(commands[entry.File], entry)
			if len(commands[entry.File]) == 1 {
				inputs = append(inputs, files.Input{Path: entry.File})
			}
		}
	}
	var translator command.Translator
	return campaign.Load(ctx, host, jobs, inputs, func(ctx context.Context, session *toolchain.Session, file files.Input) (value T, err error) {
		var sources []Source
		if c.Database == "" {
			sources = []Source{{Input: file, Language: command.LanguageOf(file.Path), Flags: c.Flags}}
			if extension := filepath.Ext(file.Path); extension == ".ll" || extension == ".bc" {
				sources[0].Language = "ir"
			}
		}
		for _, entry := range commands[file.Path] {
			line, problem := command.Parse(entry.Dir, entry.Args)
			if problem != nil {
				err = errs.Inputf("%s has a command that cannot be used: %w", file.Path, problem)
				continue
			}
			translation, err := translator.Translate(ctx, session.Toolchain, line)
			if err != nil {
				return value, err
			}
			// Clang may warn where the project's compiler does not, and the project may make that an error.
			flags := slices.Concat([]string{"-working-directory", files.Canonical(line.Dir), "-w"}, translation.Flags, c.Flags)
			sources = append(sources, Source{files.Input{Path: line.Source}, line.Language, flags, line, translation})
		}
		if len(sources) == 0 {
			return value, err
		}
		for i, s := range sources { // or they would be left in the project's folder
			sources[i].Flags = slices.DeleteFunc(slices.Clone(s.Flags), command.SideOutput.MatchString)
		}
		return load(ctx, session, file.Path, sources)
	})
}

// Load compiles or parses the files, each by its first command.
func (c Corpus) Load(ctx context.Context, host *toolchain.Host, jobs int) (Programs, error) {
	return LoadEach(ctx, host, jobs, c, func(ctx context.Context, session *toolchain.Session, path string, sources []Source) (Program, error) {
		return c.LoadOne(ctx, session, path, sources[0])
	})
}

// LoadOne compiles a source to the bitcode that passes start from.
func (c Corpus) LoadOne(ctx context.Context, session *toolchain.Session, path string, source Source) (program Program, err error) {
	var ir []byte
	if source.IsIR() {
		ir, err = source.Read()
	} else {
		ir, err = source.Compile(ctx, session.Toolchain, append([]string{"-emit-llvm", "-c"}, frontends[c.Frontend]...)...)
	}
	if err != nil {
		return program, err
	}
	state, err := measure.Load(ctx, session, path, ir)
	if err == nil && state.Counts[measure.Blocks] == 0 {
		err = errs.Inputf("%s defines no function, so there is nothing to measure", path)
	}
	return Program{source, state}, err
}
