// Package command parses the command lines with which builds compile C and C++, and translates GCC's for clang.
package command

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/shell"
)

// A Line is a command that compiles one source file to an object.
type Line struct {
	Dir      string // where it runs; empty for here
	Compiler string
	Source   string // as it was written
	Language string // "c" or "c++"
	Output   string // empty if the compiler chooses
	Level    string // the -O flag in force
	// Dependencies are the flags that write files for the build system.
	Dependencies []string
	// Flags are all the others, in order.
	Flags []string
}

// Sources are the extensions of C and C++ files.
var Sources = []string{".c", ".cc", ".cpp", ".cxx", ".c++", ".C"}

var (
	launchers = []string{"ccache", "sccache", "distcc", "icecc"}
	// withValue are the flags whose value may be a word of its own, and so look like a file to compile.
	withValue = strings.Fields(`-o -x -D -U -I -F -L -l -T -u -z -B -include -imacros -include-pch -isystem -iquote
		-idirafter -iprefix -iwithprefix -iwithprefixbefore -isysroot -isystem-after -cxx-isystem --sysroot
		-resource-dir -target -arch -MF -MT -MQ -MJ -Xclang -Xassembler -Xpreprocessor -Xlinker -mllvm --param -specs
		--specs --config -aux-info -dumpdir -dumpbase --serialize-diagnostics -serialize-diagnostics -ivfsoverlay
		-working-directory -e --entry -rpath`)
	dependency   = lazy.Regexp(`^(-M(M?D|P|V|[FTQJ].*)|-Wp,-M.*|--?serialize-diagnostics)$`)
	level        = lazy.Regexp(`^-O(\d*|s|z|g|fast)$`)
	makeNoObject = []string{"-E", "-S", "-M", "-MM", "-emit-llvm", "-fsyntax-only", "--analyze", "--precompile", "-###"}
)

// ErrNotOneFile is Parse's for a command that links, or has several operands.
var ErrNotOneFile = errs.Inputf("it does not compile one file with -c")

// Parse reads a command, with the compiler first. The error says why it is not a Line.
func Parse(dir string, args []string) (line Line, err error) {
	args = withoutLaunchers(args)
	line = Line{Dir: dir, Compiler: args[0]}
	args, err = Expand(dir, args[1:])
	if err != nil {
		return line, err
	}
	var operands []string
	var compiles bool
	for len(args) > 0 {
		var words []string
		words, args = nextFlag(args)
		flag := words[0]
		joined := strings.Join(words, "")
		switch {
		case flag == "-c":
			compiles = true
		case flag == "--":
			operands = append(operands, args...)
			args = nil
		case !strings.HasPrefix(flag, "-") || flag == "-":
			operands = append(operands, flag)
		case slices.Contains(makeNoObject, flag):
			return line, errs.Inputf("under %s it makes no object", flag)
		case strings.HasPrefix(flag, "-o") && !strings.HasPrefix(flag, "-obj"):
			line.Output = joined[2:]
		case strings.HasPrefix(flag, "-x"):
			line.Language = joined[2:]
		case strings.HasPrefix(joined, "-Xclang-include-pch"):
			// A precompiled header holds for one -O level, and CMake includes its source too.
		case level().MatchString(flag):
			line.Level = flag
		case dependency().MatchString(flag):
			line.Dependencies = append(line.Dependencies, words...)
		default:
			line.Flags = append(line.Flags, words...)
		}
	}
	if !compiles || len(operands) != 1 {
		return line, ErrNotOneFile
	}
	line.Source = operands[0]
	if line.Language == "" {
		line.Language = line.impliedLanguage()
	}
	if line.Source == "-" || line.Language != "c" && line.Language != "c++" {
		return line, errs.Inputf("it compiles no file of C or C++")
	}
	return line, nil
}

// A Link is a compiler's command that is not a Line, since it links or has several files.
type Link struct {
	Args         []string // without launchers or response files, and with the compiler first
	Output       string
	Dependencies []string // as for a Line
	OnlyCompiles bool     // whether it has -c
	Operands     []int    // the indexes of those that are files
	// Flags are those that also hold for compiling an operand. They are nil if -x or the like makes that unclear.
	Flags []string
}

// ParseLink reads a command for which Parse returns ErrNotOneFile.
func ParseLink(args []string) (link Link, err error) {
	args = withoutLaunchers(args)
	rest, err := Expand("", args[1:])
	link.Args = slices.Concat(args[:1], rest)
	link.Flags = []string{}
	link.Output = "a.out"
	unclear := false
	for len(rest) > 0 {
		var words []string
		words, rest = nextFlag(rest)
		switch flag := words[0]; {
		case !strings.HasPrefix(flag, "-"):
			link.Operands = append(link.Operands, len(link.Args)-len(rest)-1)
		case flag == "-c":
			link.OnlyCompiles = true
		case flag == "--" || strings.HasPrefix(flag, "-x"):
			unclear = true
		case strings.HasPrefix(flag, "-o"):
			link.Output = strings.Join(words, "")[2:]
		case dependency().MatchString(flag):
			link.Dependencies = append(link.Dependencies, words...)
		default:
			link.Flags = append(link.Flags, words...)
		}
	}
	if unclear || link.OnlyCompiles && link.Output != "a.out" {
		link.Flags = nil
	}
	return link, err
}

// Quiet returns the flags that keep the compiler from warning of those that one step does not use.
func (l Link) Quiet() []string {
	if strings.Contains(filepath.Base(l.Args[0]), "clang") {
		return []string{"-Qunused-arguments"}
	}
	return nil
}

// withoutLaunchers removes what stands before the compiler, such as ccache.
func withoutLaunchers(args []string) []string {
	if len(args) > 2 && filepath.Base(args[0]) == "irsift" && args[1] == "cc" {
		args = args[2:]
	}
	for len(args) > 1 && slices.Contains(launchers, filepath.Base(args[0])) {
		args = args[1:]
	}
	return args
}

// impliedLanguage returns the language without -x, or "" if that is neither C nor C++.
func (l Line) impliedLanguage() string {
	switch {
	case !slices.Contains(Sources, filepath.Ext(l.Source)):
		return ""
	case strings.Contains(filepath.Base(l.Compiler), "++"):
		return "c++"
	}
	return LanguageOf(l.Source)
}

// nextFlag splits off the first argument, with its value if that is a word of its own.
func nextFlag(args []string) (words, rest []string) {
	if len(args) > 3 && args[0] == "-Xclang" && slices.Contains(withValue, args[1]) && args[2] == "-Xclang" {
		return args[:4], args[4:]
	}
	if len(args) > 1 && slices.Contains(withValue, args[0]) {
		return args[:2], args[2:]
	}
	return args[:1], args[1:]
}

// SideOutput matches the flags that have clang write more files beside the object, and do not change its code.
var SideOutput = lazy.Regexp(`^-(gsplit-dwarf|fstack-usage|ftime-trace|fsave-optimization-record|-?save-temps)`)

// incidental matches the flags that change code only through the preprocessor or the target's name, or not at all.
var incidental = lazy.Regexp(SideOutput().String() +
	`|^-([IDULlWgwv]|(Xclang-)?i[a-z]|-sysroot|-?target|-?pedantic|pipe|Q|Xlinker|nostd|working-directory|` +
	`f(no-)?(color-|diagnostics-|ansi-escape|message-length|error-limit|caret-|show-|debug-|standalone-debug|` +
	`(file|macro)-prefix-map|use-ld))`)

// CodeFlags returns the flags that matter to the code of a preprocessed file, in a fixed order.
func CodeFlags(flags []string) string {
	return sorted(flags, func(flag string) bool { return !incidental().MatchString(flag) })
}

// WithoutIncludes returns the flags without those that include a header.
func WithoutIncludes(flags []string) (kept []string) {
	for len(flags) > 0 {
		var words []string
		words, flags = nextFlag(flags)
		if !slices.Contains(words, "-include") {
			kept = append(kept, words...)
		}
	}
	return kept
}

// MacroFlags returns the -D and -U flags, in a fixed order.
func MacroFlags(flags []string) string {
	isMacro := func(flag string) bool { return strings.HasPrefix(flag, "-D") || strings.HasPrefix(flag, "-U") }
	return sorted(flags, isMacro)
}

// sorted returns the wanted flags. Each is asked about with its value joined to it.
func sorted(flags []string, wanted func(string) bool) string {
	var kept []string
	for len(flags) > 0 {
		var words []string
		words, flags = nextFlag(flags)
		if wanted(strings.Join(words, "")) {
			kept = append(kept, shell.Join(words...))
		}
	}
	slices.Sort(kept)
	return strings.Join(slices.Compact(kept), " ")
}

// LanguageOf returns the language of a source file.
func LanguageOf(path string) string {
	if filepath.Ext(path) == ".c" {
		return "c"
	}
	return "c++"
}

// Path returns the source as a path from this process's folder.
func (l Line) Path() string { return files.Resolve(l.Dir, l.Source) }

// Expand replaces each @FILE with the words in it.
func Expand(dir string, args []string) (expanded []string, err error) {
	var responses compdb.ResponseFiles
	for len(args) > 0 {
		path, isFile := strings.CutPrefix(args[0], "@")
		if !isFile {
			expanded = append(expanded, args[0])
			args = args[1:]
			continue
		}
		words, err := responses.Read(files.Resolve(dir, path))
		if err != nil {
			return nil, err
		}
		args = append(words, args[1:]...)
	}
	return expanded, nil
}
