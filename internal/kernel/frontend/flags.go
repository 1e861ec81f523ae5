package frontend

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/files"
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

// addFlags takes what matters from nvcc's or clang's flags, whose paths are
// relative to dir. Unknown flags go to clang if keep is set.
func (s *Source) addFlags(args []string, dir string, keep bool) error {
	var responses compdb.ResponseFiles
	for len(args) > 0 {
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
			words, err := responses.Read(value)
			if err != nil {
				return err
			}
			args = append(words, args...)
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
			case name == "" || !found || isAnotherName(name, value):
			case value != "":
				return opt, strings.TrimPrefix(value, "="), args[1:], true
			case len(args) > 1:
				return opt, args[1], args[2:], true
			}
		}
	}
	return option{}, "", args[1:], false
}

// isAnotherName reports whether what follows a name makes it another one, as in -stdlib and -include-pch.
func isAnotherName(name, rest string) bool {
	joinsValue := slices.Contains([]string{"-isystem", "-iquote", "-include", "-I", "-D", "-U", fileOption}, name)
	return rest != "" && !strings.Contains(name+rest[:1], "=") && (!joinsValue || rest[0] == '-')
}

// Sources returns the files to compile: those given, with their commands from the
// build folder's compile_commands.json if there is one, or else all of its CUDA
// files. The user's own flags come last.
func Sources(inputs []files.Input, buildDir string, userFlags []string) (sources []Source, err error) {
	var commands []compdb.Command
	if buildDir == "" {
		for _, input := range inputs {
			commands = append(commands, compdb.Command{File: input.Path})
		}
	} else if commands, err = compdb.Read(buildDir, inputs, ".cu"); err != nil {
		return nil, err
	}
	for _, command := range compdb.FirstOfEach(commands) {
		source := Source{Path: command.File}
		if err := cmp.Or(source.addFlags(command.Args, command.Dir, false), source.addFlags(userFlags, "", true)); err != nil {
			return nil, err
		}
		sources = append(sources, source)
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
