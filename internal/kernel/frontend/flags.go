package frontend

// This file reads a command line of nvcc or clang, and keeps the flags that bear on device code.

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/compdb"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/shell"
)

// A dialect is whose flags a command line holds.
type dialect int

const (
	nvccDialect  dialect = iota
	clangDialect         // in which a comma does not make a list
	userDialect          // after "--": nvcc's, and what nvcc lacks goes to clang
)

// A commandLine is the flags of one command, from which a source takes those that bear on device code.
type commandLine struct {
	args    []string
	dir     string // that its paths start from
	dialect dialect

	responses        compdb.ResponseFiles
	flags, hostFlags []string // for clang
	arch             string
	extraArchs       []string
}

func (l *commandLine) applyTo(s *Source) error {
	if l.dialect == clangDialect { // CMake writes -Xclang -include -Xclang header
		l.args = slices.DeleteFunc(slices.Clone(l.args), func(arg string) bool { return arg == "-Xclang" })
	}
	for len(l.args) > 0 {
		if err := l.takeFlag(s); err != nil {
			return err
		}
	}
	// That is the order in which nvcc gives them to the preprocessor.
	s.Flags = slices.Concat(s.Flags, l.hostFlags, l.flags)
	s.NotNVCC = s.NotNVCC || slices.Contains(l.flags, "-U__NVCC__")
	s.setArchs(slices.Concat(architectures(l.arch), l.extraArchs))
	return nil
}

func (l *commandLine) takeFlag(s *Source) error {
	if l.takeSwitch(s) {
		return nil
	}
	first := l.args[0]
	opt, value, rest := takeOption(l.args, allOptions)
	l.args = rest
	if opt == nil {
		isLanguageFlag := l.dialect == clangDialect && slices.Contains(clangLanguageFlags, first)
		if l.dialect == userDialect || isLanguageFlag {
			l.flags = append(l.flags, first)
		}
		return nil
	}
	switch opt.kind {
	case folderOption, headerOption, macroOption, languageOption:
		for _, item := range l.items(opt, value) {
			l.flags = append(l.flags, opt.forClang(item, l.dir)...)
		}
	case archOption:
		l.arch = value
	case extraArchOption:
		l.extraArchs = append(l.extraArchs, architectures(value)...)
	case fileOption:
		return l.readFiles(l.items(opt, value))
	case hostOption:
		hostLine := strings.Join(splitList(value), " ")
		l.addHostFlags(shell.Split(hostLine))
	case switchOption:
		s.setSwitch(opt.names[0] + "=" + value)
	case forwardedOption, ignoredOption:
	}
	return nil
}

// takeSwitch takes the next flag if it is one that is known by its first word alone.
func (l *commandLine) takeSwitch(s *Source) bool {
	arg := l.args[0]
	name, isFlag := strings.CutPrefix(arg, "-")
	name = strings.TrimPrefix(name, "-")
	switch {
	case !isFlag:
		return false
	case strings.HasPrefix(arg, "-Wp,"):
		l.addHostFlags(strings.Split(arg, ",")[1:])
	case l.dialect == userDialect && (arg == "-Xclang" || arg == "-mllvm") && len(l.args) > 1:
		l.flags = append(l.flags, l.args[:2]...)
		l.args = l.args[1:]
	case l.dialect == clangDialect && clangSwitches[arg] != "":
		s.setSwitch(clangSwitches[arg])
	case plainSwitches[name] != "":
		s.setSwitch(plainSwitches[name])
	case !slices.Contains(ignoredSwitches, name):
		return false
	}
	l.args = l.args[1:]
	return true
}

func (l *commandLine) readFiles(paths []string) error {
	var words []string
	for _, path := range paths {
		read, err := l.responses.Read(within(l.dir, path))
		if err != nil {
			return err
		}
		words = append(words, read...)
	}
	l.args = append(words, l.args...)
	return nil
}

func (l *commandLine) addHostFlags(args []string) {
	for len(args) > 0 {
		opt, value, rest := takeOption(args, preprocessorOptions)
		if opt != nil {
			l.hostFlags = append(l.hostFlags, opt.forClang(value, l.dir)...)
		}
		args = rest
	}
}

var macroDefinition = lazy.Regexp(`^[A-Za-z_]\w*($|=|\([^)]*\))`)

// items returns what an option's value lists. What cannot be meant as a list,
// such as -DSIZES=1,2 or a path with a comma in its name, is one item, as for clang.
func (l *commandLine) items(opt *option, value string) []string {
	items := splitList(value)
	isNoMacro := func(item string) bool { return !macroDefinition().MatchString(item) }
	switch {
	case l.dialect == clangDialect,
		opt.kind == macroOption && slices.ContainsFunc(items, isNoMacro),
		opt.kind != macroOption && files.Exists(within(l.dir, value)):
		return []string{value}
	default:
		return items
	}
}

var listItem = lazy.Regexp(`(?s)(?:\\.|"(?:\\.|[^"\\])*"|[^,])+`)

// splitList splits at the commas that are neither escaped nor within double quotes, as nvcc does.
func splitList(value string) []string {
	items := listItem().FindAllString(value, -1)
	for i := range items {
		items[i] = strings.ReplaceAll(items[i], `\,`, ",")
	}
	return items
}

var (
	virtualArch = lazy.Regexp(`\barch=["']?(\w+)`)
	archPrefix  = lazy.Regexp(`^(compute|lto)_`)
)

// architectures returns the names in the value of -arch, -gencode or --offload-arch.
// It is arch=, and not code=, that decides __CUDA_ARCH__.
func architectures(value string) (names []string) {
	if match := virtualArch().FindStringSubmatch(value); match != nil {
		value = match[1]
	}
	for _, name := range splitList(value) {
		names = append(names, archPrefix().ReplaceAllString(name, "sm_"))
	}
	return names
}

// setArchs chooses the last of the architectures that has a number. With no names, it changes nothing.
func (s *Source) setArchs(names []string) {
	if len(names) == 0 {
		return
	}
	s.Arch = ""
	s.Archs = nil
	for _, name := range names {
		if !slices.Contains([]string{"native", "all", "all-major"}, name) {
			s.Arch = name
		}
		if !slices.Contains(s.Archs, name) {
			s.Archs = append(s.Archs, name)
		}
	}
	if slices.Equal(s.Archs, []string{s.Arch}) {
		s.Archs = nil
	}
}

// setSwitch replaces any earlier value of the switch.
func (s *Source) setSwitch(flag string) {
	name, _, _ := strings.Cut(flag, "=")
	isEarlier := func(old string) bool { return old == name || strings.HasPrefix(old, name+"=") }
	s.Switches = append(slices.DeleteFunc(s.Switches, isEarlier), flag)
}
