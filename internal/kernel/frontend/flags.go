package frontend

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/fault"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/shell"
)

// An option is a flag with a value, under nvcc's and clang's names. Clang's is first.
type option struct {
	names  []string
	isPath bool
}

const (
	archOption = "--cuda-gpu-arch="
	fileOption = "@"
)

var options = []option{
	{[]string{"-isystem", "--system-include"}, true},
	{[]string{"-iquote"}, true},
	{[]string{"-include", "--pre-include"}, true},
	{[]string{"-I", "--include-path"}, true},
	{[]string{"-D", "--define-macro"}, false},
	{[]string{"-U", "--undefine-macro"}, false},
	{[]string{"-std=", "-std", "--std"}, false},
	{[]string{archOption, "--offload-arch", "-arch", "--gpu-architecture", "-gencode", "--generate-code"}, false},
	{[]string{fileOption, "--options-file", "-optf"}, true},
	// These have values that could be taken for flags, and mean nothing here.
	{[]string{"", "-Xcompiler", "--compiler-options", "-Xptxas", "-Xcudafe", "-Xlinker", "-Xfatbin", "-ccbin"}, false},
}

var (
	nvccSwitch   = regexp.MustCompile(`^--?(use_fast_math|expt-.*|extended-lambda|lineinfo|generate-line-info|G|forward-unknown-.*|rdc=.*)$`)
	architecture = regexp.MustCompile(`(?:sm|compute)_(\d+[af]?)`)
)

const maxOptionFiles = 64

// addFlags takes what matters from nvcc's or clang's flags, whose paths are
// relative to dir. Unknown flags go to clang if keep is set.
func (s *Source) addFlags(args []string, dir string, keep bool) error {
	for opened := 0; len(args) > 0; {
		arg := args[0]
		opt, value, rest, known := takeOption(args)
		if args = rest; !known {
			if keep && !nvccSwitch.MatchString(arg) {
				s.Flags = append(s.Flags, arg)
			}
			continue
		}
		if opt.isPath && !filepath.IsAbs(value) {
			value = filepath.Join(dir, value)
		}
		switch opt.names[0] {
		case "":
		case archOption:
			if match := architecture.FindStringSubmatch(value); match != nil {
				s.Arch = "sm_" + match[1]
			}
		case fileOption:
			text, err := files.Input{Path: value}.Read()
			if err != nil {
				return err
			}
			if opened++; opened > maxOptionFiles {
				return fault.Inputf("%s: more than %d files of options", value, maxOptionFiles)
			}
			args = append(shell.Split(string(text)), args...)
		default:
			if name := opt.names[0]; len(name) > 2 && opt.isPath {
				s.Flags = append(s.Flags, name, value) // nvcc does not take these joined
			} else {
				s.Flags = append(s.Flags, name+value)
			}
		}
	}
	return nil
}

// takeOption reads "-Ivalue", "-I value", "--name=value" or "--name value".
func takeOption(args []string) (opt option, value string, rest []string, ok bool) {
	for _, opt := range options {
		for _, name := range opt.names {
			value, found := strings.CutPrefix(args[0], name)
			switch {
			case name == "" || !found:
			case value != "":
				return opt, strings.TrimPrefix(value, "="), args[1:], true
			case len(args) > 1:
				return opt, args[1], args[2:], true
			}
		}
	}
	return option{}, "", args[1:], false
}

// Sources returns the files to compile: those given, with their commands from the
// build folder's compile_commands.json if there is one, or else all of its CUDA
// files. The user's own flags come last.
func Sources(inputs []files.Input, buildDir string, userFlags []string) (sources []Source, err error) {
	if buildDir != "" {
		if sources, err = readDatabase(buildDir); err != nil {
			return nil, err
		}
	}
	if len(inputs) > 0 {
		commands := sources
		sources = nil
		for _, input := range inputs {
			i := slices.IndexFunc(commands, func(s Source) bool { return sameFile(s.Path, input.Path) })
			if i < 0 && buildDir != "" {
				return nil, fault.Inputf("%s has no command for %s", buildDir, input.Path)
			}
			source := Source{}
			if i >= 0 {
				source = commands[i]
			}
			source.Path = input.Path
			sources = append(sources, source)
		}
	}
	for i := range sources {
		if err := sources[i].addFlags(userFlags, "", true); err != nil {
			return nil, err
		}
	}
	return sources, nil
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

func readDatabase(path string) (sources []Source, err error) {
	if filepath.Ext(path) != ".json" {
		path = filepath.Join(path, "compile_commands.json")
	}
	text, err := files.Input{Path: path}.Read()
	if err != nil {
		return nil, err
	}
	var commands []struct {
		Directory, File, Command string
		Arguments                []string
	}
	if err := json.Unmarshal(text, &commands); err != nil {
		return nil, fault.Inputf("%s is no compilation database: %w", path, err)
	}
	seen := map[string]bool{}
	for _, command := range commands {
		dir, source := command.Directory, Source{Path: command.File}
		if !filepath.IsAbs(dir) {
			dir = filepath.Join(filepath.Dir(path), dir)
		}
		if !filepath.IsAbs(source.Path) {
			source.Path = filepath.Join(dir, source.Path)
		}
		if filepath.Ext(source.Path) != ".cu" || seen[source.Path] {
			continue
		}
		if err := source.addFlags(append(command.Arguments, shell.Split(command.Command)...), dir, false); err != nil {
			return nil, err
		}
		seen[source.Path], sources = true, append(sources, source)
	}
	if len(sources) == 0 {
		return nil, fault.Inputf("%s has no command for a .cu file", path)
	}
	return sources, nil
}

// Absolute returns the source with paths that hold in any folder.
func (s Source) Absolute() (Source, error) {
	dir, err := os.Getwd()
	absolute := Source{Path: s.Path, Arch: s.Arch, Instances: s.Instances}
	if !filepath.IsAbs(s.Path) {
		absolute.Path = filepath.Join(dir, s.Path)
	}
	return absolute, errors.Join(err, absolute.addFlags(s.Flags, dir, true))
}
