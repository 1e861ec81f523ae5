package frontend

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/kernel/triton"
	"github.com/irsift/irsift/internal/shell"
)

// A Source is a CUDA file and how to compile it.
type Source struct {
	Path  string   `json:"path"`
	Flags []string `json:"flags"` // for clang
	// Switches are nvcc's own flags that bear on device code, by their long names.
	Switches []string `json:"switches,omitempty"`
	Arch     string   `json:"arch"`
	// Archs has what the command builds for, if that is not just Arch: several, or native, all or all-major.
	Archs []string `json:"archs,omitempty"`
	// NotNVCC is set if the file is not to see the macros by which nvcc names itself.
	NotNVCC bool `json:"not_nvcc,omitempty"`
	// Instances are kernel templates, with their arguments, to instantiate.
	Instances []string `json:"instances,omitempty"`
	// These two are for a Python file. With no interpreter, one is looked for.
	Python   string           `json:"python,omitempty"`
	Variants []triton.Variant `json:"variants,omitempty"`
	// Builtin is the text of a file that is built into irsift.
	Builtin []byte `json:"-"`
	// OtherCommands counts the other ways in which the build compiles the file.
	OtherCommands int `json:"-"`
}

// Sources returns the files to compile: those given, with their commands from the
// build folder's compile_commands.json if there is one, or else all of its CUDA
// files. The user's own flags come last.
func Sources(inputs []files.Input, buildDir string, userFlags []string) (sources []Source, err error) {
	commands, err := commandsFor(inputs, buildDir)
	if err != nil {
		return nil, err
	}
	ways := map[string][]Source{} // in which the build compiles each path
	for _, command := range commands {
		source, err := sourceOf(command, userFlags)
		if err != nil {
			return nil, err
		}
		known := ways[source.Path]
		if known == nil {
			sources = append(sources, source)
		}
		if !slices.ContainsFunc(known, func(other Source) bool { return reflect.DeepEqual(other, source) }) {
			ways[source.Path] = append(known, source)
		}
	}
	for i := range sources {
		sources[i].OtherCommands = len(ways[sources[i].Path]) - 1
	}
	return sources, nil
}

func commandsFor(inputs []files.Input, buildDir string) (commands []compdb.Command, err error) {
	if buildDir != "" {
		return compdb.ReadIf(buildDir, inputs, ".cu", compilesCUDA)
	}
	for _, input := range inputs {
		commands = append(commands, compdb.Command{File: input.Path})
	}
	return commands, nil
}

// compilesCUDA goes by -x too, since a build may compile a .cpp file as CUDA.
func compilesCUDA(command compdb.Command) bool {
	for i, arg := range command.Args {
		if (arg == "-x" || arg == "--x") && i+1 < len(command.Args) {
			arg = "-x" + command.Args[i+1]
		}
		if slices.Contains([]string{"-xcu", "-x=cu", "--x=cu", "-xcuda"}, arg) {
			return true
		}
	}
	return filepath.Ext(command.File) == ".cu"
}

func sourceOf(command compdb.Command, userFlags []string) (Source, error) {
	source := Source{Path: command.File, NotNVCC: runsClang(command)}
	build := commandLine{args: command.Args, dir: command.Dir, dialect: clangDialect}
	if !source.NotNVCC {
		before := shell.Split(os.Getenv("NVCC_PREPEND_FLAGS"))
		after := shell.Split(os.Getenv("NVCC_APPEND_FLAGS"))
		build.args = slices.Concat(before, command.Args, after)
		build.dialect = nvccDialect
	}
	if err := build.applyTo(&source); err != nil {
		return source, err
	}
	user := commandLine{args: userFlags, dialect: userDialect}
	err := user.applyTo(&source)
	return source, err
}

// runsClang looks past a launcher such as ccache.
func runsClang(command compdb.Command) bool {
	return slices.ContainsFunc(command.Args[:min(2, len(command.Args))], func(word string) bool {
		name := filepath.Base(word)
		return !strings.HasPrefix(word, "-") && strings.Contains(name, "clang") && name != filepath.Base(command.File)
	})
}

// Absolute returns the source with paths that hold in any folder.
func (s Source) Absolute() (Source, error) {
	dir, err := os.Getwd()
	if !filepath.IsAbs(s.Path) {
		s.Path = filepath.Join(dir, s.Path)
	}
	if strings.ContainsRune(s.Python, filepath.Separator) && !filepath.IsAbs(s.Python) {
		s.Python = filepath.Join(dir, s.Python)
	}
	flags := s.Flags
	s.Flags = nil
	for len(flags) > 0 {
		opt, value, rest := takeOption(flags, preprocessorOptions)
		if opt == nil {
			s.Flags = append(s.Flags, flags[0])
		} else {
			s.Flags = append(s.Flags, opt.forClang(value, dir)...)
		}
		flags = rest
	}
	return s, err
}

// An UnsupportedSwitch changes device code in a way that irsift cannot follow.
type UnsupportedSwitch struct{ Name, Instead string }

// UnsupportedSwitches returns those of the source.
func (s Source) UnsupportedSwitches() (all []UnsupportedSwitch) {
	for _, name := range s.Switches {
		if instead := unsupportedSwitches[name]; instead != "" {
			all = append(all, UnsupportedSwitch{Name: name, Instead: instead})
		}
	}
	return all
}

// NVCCFlags returns the flags with which nvcc compiles the source as irsift does.
func (s Source) NVCCFlags() []string {
	flags := slices.Concat([]string{"-arch=" + s.Arch}, s.Switches)
	for _, flag := range s.Flags {
		flags = append(flags, strings.ReplaceAll(flag, ",", `\,`)) // or nvcc would see a list
	}
	return flags
}
