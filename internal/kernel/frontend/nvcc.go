package frontend

// This file reads what a command line of nvcc says about the build itself: its steps, inputs and outputs.

import (
	"cmp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/shell"
)

// A Goal is what a command of nvcc makes.
type Goal int

// The goals.
const (
	Executable Goal = iota
	Objects
	StaticLibrary
	SharedLibrary
	DeviceLink
	Dependencies
	Version
)

// A Command is a command line of nvcc.
type Command struct {
	Goal      Goal
	Output    string
	OutputDir string
	Files     []ProgramFile
	// Link has the rest of a link, in order: objects, libraries and flags.
	Link []string
	// WritesDependencies is set if make's rules are wanted beside an object. DependencyFlags say how.
	WritesDependencies bool
	DependencyFlags    []string
}

var goals = map[string]Goal{
	"c": Objects, "compile": Objects, "dc": Objects, "device-c": Objects, "dw": Objects, "device-w": Objects,
	"lib": StaticLibrary, "shared": SharedLibrary, "dlink": DeviceLink, "device-link": DeviceLink,
	"M": Dependencies, "MM": Dependencies, "generate-dependencies": Dependencies, "V": Version, "version": Version,
}

// otherGoals are what irsift does not make.
var otherGoals = strings.Fields("cuda cubin fatbin ptx optix-ir ltoir E preprocess run")

var (
	outputOption     = option{names: []string{"--output-file", "-o"}}
	outputDirOption  = option{names: []string{"--output-directory", "-odir"}}
	libraryOption    = option{names: []string{"--library", "-l"}}
	libraryDirOption = option{names: []string{"--library-path", "-L"}}
	linkerOption     = option{names: []string{"--linker-options", "-Xlinker"}}
	languageFlag     = option{names: []string{"--x", "-x"}}
	rulesFileOption  = option{names: []string{"--dependency-output", "-MF"}}
	ruleTargetOption = option{names: []string{"--dependency-target-name", "-MT"}}
	optimiseOption   = option{names: []string{"--optimize", "-O"}}
)

var (
	// hostFlag matches those of the host's compiler that change what its code does, and that clang has too.
	hostFlag = lazy.Regexp(`^-(O[0-3sgz]?|Ofast|pthread|m(arch|cpu|tune)=.*|` +
		`m(no-)?(sse|avx|fma|f16c|bmi|popcnt).*|` +
		`f(no-)?(openmp|fast-math|strict-aliasing|wrapv|(un)?signed-char|exceptions|rtti|common|ms-extensions)|` +
		`fvisibility.*)$`)
	linkFlag = lazy.Regexp(`^-(fopenmp|pthread|rdynamic|Wl,.*|[lL].+)$`)
	// nvidiaLibrary matches those for which irsift's runtime stands in, if only to say that a function is missing.
	nvidiaLibrary = lazy.Regexp(`^-l(cuda|cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|culibos|nccl|` +
		`npp|nvjpeg|nvrtc|nvToolsExt|nvidia-ml|nvJitLink)`)
)

// A commandReader takes a command line apart.
type commandReader struct {
	Command
	args      []string
	dir       string
	responses compdb.ResponseFiles
	sources   []string
	language  Language
	hostFlags []string
}

// ReadCommand reads nvcc's arguments.
func ReadCommand(args []string) (Command, error) {
	r := commandReader{args: args}
	if err := r.read(); err != nil {
		return Command{}, err
	}
	for _, path := range r.sources {
		file, err := r.file(compdb.Command{File: path, Args: append([]string{"nvcc"}, args...)})
		if err != nil {
			return Command{}, err
		}
		r.Files = append(r.Files, file)
	}
	return r.Command, nil
}

// ReadBuild returns a program's files from a compilation database: those given, or else all.
// The user's flags come last.
func ReadBuild(buildDir string, inputs []files.Input, userFlags []string) (Command, error) {
	isSource := func(c compdb.Command) bool { return compilesCUDA(c) || LanguageOf(c.File) != "" }
	commands, err := compdb.ReadIf(buildDir, inputs, "CUDA, C or C++", isSource)
	if err != nil {
		return Command{}, err
	}
	whole, err := ReadCommand(userFlags)
	if err != nil {
		return Command{}, err
	}
	for _, command := range commands {
		if slices.ContainsFunc(whole.Files, func(f ProgramFile) bool { return f.Path == command.File }) {
			continue
		}
		r := commandReader{args: slices.Concat(command.Args[1:], userFlags), dir: command.Dir}
		if err := r.read(); err != nil {
			return Command{}, err
		}
		file, err := r.file(command, userFlags...)
		if err != nil {
			return Command{}, err
		}
		whole.Files = append(whole.Files, file)
		if slices.Contains(file.HostFlags, "-fopenmp") {
			whole.Link = append(whole.Link, "-fopenmp")
		}
	}
	return whole, nil
}

func (r *commandReader) file(command compdb.Command, userFlags ...string) (ProgramFile, error) {
	source, err := sourceOf(command, userFlags)
	source.Arch = cmp.Or(source.Arch, DefaultArch)
	language := cmp.Or(r.language, LanguageOf(command.File))
	return ProgramFile{Source: source, Language: language, HostFlags: r.hostFlags}, err
}

func (r *commandReader) read() error {
	var operands []string
	for len(r.args) > 0 {
		arg := r.args[0]
		if !strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "@") {
			operands = append(operands, arg)
			r.args = r.args[1:]
			if IsLinked(arg) {
				r.Link = append(r.Link, arg)
			}
			continue
		}
		if err := r.takeFlag(); err != nil {
			return err
		}
	}
	for _, operand := range slices.DeleteFunc(operands, IsLinked) {
		if r.language == "" && LanguageOf(operand) == "" && r.dir == "" {
			return errs.Inputf("%s is no source in CUDA, C or C++, and no object or library", operand)
		}
		r.sources = append(r.sources, operand)
	}
	r.Link = slices.DeleteFunc(r.Link, nvidiaLibrary().MatchString)
	return nil
}

var linkedFile = lazy.Regexp(`^[^-].*\.(o|obj|a|so(\.[\d.]+)?)$`)

// IsLinked reports whether an argument is an object or a library.
func IsLinked(arg string) bool { return linkedFile().MatchString(arg) }

// takeSwitch takes the next flag if it has no value.
func (r *commandReader) takeSwitch() (taken bool, err error) {
	arg := r.args[0]
	name := strings.TrimLeft(arg, "-")
	goal, isGoal := goals[name]
	switch {
	case isGoal:
		r.Goal = goal
	case slices.Contains(otherGoals, name):
		return false, errs.Inputf("%s is not supported: irsift makes only objects, libraries and executables", arg)
	case name == "MD" || name == "MMD" || name == "generate-dependencies-with-compile":
		r.WritesDependencies = true
	case name == "MP":
		r.DependencyFlags = append(r.DependencyFlags, "-MP")
	case plainSwitches[name] != "" || slices.Contains(ignoredSwitches, name):
	case hostFlag().MatchString(arg) && arg != "-O" || strings.HasPrefix(arg, "-Wl,") || arg == "-rdynamic":
		r.addHostFlags(arg)
	default:
		return false, nil
	}
	r.args = r.args[1:]
	return true, nil
}

func (r *commandReader) takeFlag() error {
	if taken, err := r.takeSwitch(); taken || err != nil {
		return err
	}
	var value string
	is := func(o option) bool {
		found, given, rest := takeOption(r.args, []option{o})
		if found != nil {
			value = given
			r.args = rest
		}
		return found != nil
	}
	switch {
	case is(outputOption):
		r.Output = value
	case is(outputDirOption):
		r.OutputDir = value
	case is(libraryOption):
		r.addToLink("-l", value)
	case is(libraryDirOption):
		r.addToLink("-L", value)
	case is(linkerOption):
		r.addToLink("-Wl,", strings.Join(strings.Fields(value), ","))
	case is(languageFlag):
		r.language = cmp.Or(LanguageOf("."+value), Language(value))
	case is(rulesFileOption):
		r.DependencyFlags = append(r.DependencyFlags, "-MF", value)
	case is(ruleTargetOption):
		r.DependencyFlags = append(r.DependencyFlags, "-MT", value)
	case is(optimiseOption):
		r.addHostFlags("-O" + value)
	default:
		return r.takeOtherOption()
	}
	return nil
}

func (r *commandReader) takeOtherOption() error {
	opt, value, rest := takeOption(r.args, allOptions)
	r.args = rest
	switch {
	case opt == nil:
	case opt.kind == hostOption:
		r.addHostFlags(shell.Split(strings.Join(splitList(value), " "))...)
	case opt.kind == fileOption:
		for _, path := range slices.Backward(splitList(value)) {
			words, err := r.responses.Read(within(r.dir, path))
			if err != nil {
				return err
			}
			r.args = append(words, r.args...)
		}
	}
	return nil
}

func (r *commandReader) addToLink(prefix, list string) {
	for _, item := range splitList(list) {
		r.Link = append(r.Link, prefix+item)
	}
}

func (r *commandReader) addHostFlags(flags ...string) {
	for _, flag := range flags {
		if hostFlag().MatchString(flag) {
			r.hostFlags = append(r.hostFlags, flag)
		}
		if linkFlag().MatchString(flag) {
			r.Link = append(r.Link, flag)
		}
	}
}
