package link

// This file decides which files are merged. Any doubt keeps a file out, and so as its own command compiled it.

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/lazy"
	"github.com/irsift/irsift/internal/passes/command"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Selection says which files of an image are tuned. It is part of the format of a tuning.
type Selection struct {
	Compiler string   `json:"compiler"`
	Target   string   `json:"target"`
	Level    string   `json:"level"`             // the project's -O flag; a file with another has it for a reason
	Exclude  []string `json:"exclude,omitempty"` // patterns of files and functions
}

// lostFlag matches the flags that change a file's code in a way that its bitcode does not carry to the linker.
var lostFlag = lazy.Regexp(`^(-fsanitize=.*|-?-coverage|-fpass-plugin=.*|-fprofile-(arcs|generate|instr|use|` +
	`sample).*|-fxray-instrument|-pg|-finstrument-function.*|-fropi|-frwpi|-mllvm|-fno-zero-initialized-in-bss|` +
	`-femulated-tls|-fno-use-init-array|-fno-integrated-as|-meabi|-mfdpic|-mabi=a[pt].*cs.+|-Wa,-mimplicit-it.*|` +
	`-mimplicit-it.*|-fno-lto|-fbasic-block-sections.*|-fsjlj-exceptions|-ftrap-function=.*)$`)

// Covers reports whether a file was compiled as the tuned ones were.
func (s Selection) Covers(a *Attachment) bool {
	return a.Line.Level == s.Level && a.Compiler == s.Compiler && a.Target == s.Target
}

// whyNot says why an object is kept out, as far as its command tells, or returns "".
func (s Selection) whyNot(a *Attachment) string {
	lost := slices.IndexFunc(a.Line.Flags, lostFlag().MatchString)
	switch {
	case a.Line.Level != s.Level:
		return fmt.Sprintf("it is compiled with %s, unlike the rest", cmp.Or(a.Line.Level, "no -O flag"))
	case len(a.Bitcode) == 0:
		return "clang gives no bitcode for it under -Oz"
	case !s.Covers(a):
		return "it is compiled by another compiler, or for another target, than the rest"
	case lost >= 0:
		return "it is compiled with " + a.Line.Flags[lost]
	}
	return ""
}

// excludes returns the pattern that matches a module's file or one of its functions, or "".
func (s Selection) excludes(module lto.Module) string {
	for _, pattern := range s.Exclude {
		if Matches(pattern, module) {
			return pattern
		}
	}
	return ""
}

// Matches reports whether a pattern of --exclude matches the end of a module's path, or one of its functions.
func Matches(pattern string, module lto.Module) bool {
	if matches(pattern, module.Source) || matches("*/"+strings.TrimPrefix(pattern, "./"), module.Source) {
		return true
	}
	return slices.ContainsFunc(module.Functions, func(name string) bool {
		return matches(pattern, name) || matches(pattern, lto.Demangle(name))
	})
}

// choose sorts the link's objects into modules and files that are kept out.
func (m *Merged) choose(ctx context.Context, session *toolchain.Session, s Selection) error {
	var objects []*Object
	var modules []lto.Module
	reasons := map[*Object]string{}
	for _, input := range m.Link.Inputs {
		for i := range input.Objects {
			object := &input.Objects[i]
			switch {
			case object.Attachment != nil:
				reasons[object] = s.whyNot(object.Attachment)
				m.pinned[object] = object.Attachment.Line.Level != s.Level
				if reasons[object] == "" {
					reasons[object] = m.Link.Script.whyNot(input, object)
					m.ScriptNamesFile = m.ScriptNamesFile || reasons[object] != ""
					objects = append(objects, object)
					modules = append(modules, lto.Module{Source: object.Source(), Bitcode: object.Attachment.Bitcode})
				}
			case isBitcode(object.Content): // which the linker would merge too
				objects = append(objects, object)
				modules = append(modules, lto.Module{Source: object.Name, Bitcode: object.Content})
			}
		}
	}
	modules, err := lto.Prepare(ctx, session, modules)
	if err != nil {
		return err
	}
	whyNot := m.moduleFilter(s)
	for i, module := range modules {
		m.Inspected = append(m.Inspected, module)
		if objects[i].Attachment != nil {
			reasons[objects[i]] = cmp.Or(reasons[objects[i]], whyNot(module))
			m.pinned[objects[i]] = s.excludes(module) != ""
		}
		if reasons[objects[i]] == "" {
			m.modules[objects[i]] = module
		}
	}
	m.keepOrderOfConstructors(reasons)
	for _, object := range m.Link.Objects() {
		if reasons[object] != "" {
			if err := m.keepOut(ctx, object, reasons[object]); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepOrderOfConstructors keeps out the files whose constructors would overtake those of a file that is not merged,
// since the program's object takes the place of the first one that is.
func (m *Merged) keepOrderOfConstructors(reasons map[*Object]string) {
	pastFirst := false
	overtaken := ""
	for _, object := range m.Link.Objects() {
		module, isModule := m.modules[object]
		switch {
		case isModule && module.HasConstructors && overtaken != "" && object.Attachment != nil:
			reasons[object] = "its constructors must run after those of " + overtaken
			delete(m.modules, object)
		case isModule:
			pastFirst = true
		case pastFirst && overtaken == "" && mayHaveConstructors(object.Content):
			overtaken = filepath.Base(object.Name)
		}
	}
}

// mayHaveConstructors looks for the name of their section in an object, or of their table in bitcode.
func mayHaveConstructors(content []byte) bool {
	return bytes.Contains(content, []byte(".init_array")) || bytes.Contains(content, []byte("llvm.global_ctors"))
}

// entry returns the symbol at which the program starts.
func (l *Link) entry() string {
	entry := cmp.Or(l.Script.Entry, "_start")
	for _, arg := range l.Args {
		if symbol, isEntry := strings.CutPrefix(arg, "--entry="); isEntry {
			entry = symbol
		}
	}
	return entry
}

// AtProjectLevel returns the objects of the link that would change if the project changed its -O flag: not those that
// have a level of their own, or that the user has excluded.
func (m *Merged) AtProjectLevel() []*Object {
	return slices.DeleteFunc(m.Link.Objects(), func(o *Object) bool {
		_, isModule := m.modules[o]
		return o.Attachment == nil || m.pinned[o] || isModule && !slices.Contains(m.merged, o)
	})
}

// Source returns the path of the file that the object was compiled from. It must have an attachment.
func (o *Object) Source() string {
	return files.Resolve(o.Attachment.Line.Dir, o.Attachment.Line.Source)
}

func (s Script) whyNot(input Input, object *Object) string {
	if word := cmp.Or(s.namesFile(input.Path), s.namesFile(object.Name)); word != "" {
		return "the linker script names it, as " + word
	}
	return ""
}

// moduleFilter returns a function that says why a module is kept out, or returns "".
func (m *Merged) moduleFilter(s Selection) func(lto.Module) string {
	namesCode := m.Link.Script.sectionMatcher(codePrefixes)
	namesData := m.Link.Script.sectionMatcher(dataPrefixes)
	return func(module lto.Module) string {
		if pattern := s.excludes(module); pattern != "" {
			return "it is excluded by " + pattern
		}
		if word := cmp.Or(namesCode(module.Functions), namesData(module.Variables)); word != "" {
			m.ScriptNamesFile = true
			return "the linker script names a section of it, as " + word
		}
		// Start-up code runs before the language's rules hold, and may rely on being first in the image.
		if entry := m.Link.entry(); module.Obstacle == "" && slices.Contains(module.Exports, entry) {
			return "it has the entry point, " + entry
		}
		return module.Obstacle
	}
}

// keepOut generates machine code for a file that the project compiles with -flto, or the linker would merge it.
func (m *Merged) keepOut(ctx context.Context, object *Object, reason string) error {
	m.KeptOut = append(m.KeptOut, KeptOut{File: object.Source(), Reason: reason})
	if !isBitcode(object.Content) {
		return nil
	}
	line := object.Attachment.Line
	args := slices.DeleteFunc(slices.Clone(line.Flags), command.SideOutput().MatchString)
	args = slices.DeleteFunc(args, command.NeedsLTO)
	args = append(args, cmp.Or(line.Level, "-O0"), "-fno-lto", "-ffunction-sections", "-fdata-sections")
	args = append(args, "-w", "-Qunused-arguments", "-c", "-x", "ir", "-", "-o", "-")
	clang := worker.Tool{Path: line.Executable(), Dir: line.Dir, Args: args, Stdin: object.Content}
	out, err := worker.Run(ctx, clang, worker.Limits{Time: toolchain.ToolTime})
	if err == nil && out.Status != 0 {
		err = fmt.Errorf("%s cannot be compiled without -flto:\n%s", object.Source(), out.Stderr)
	}
	m.natives[object] = out.Stdout
	return err
}
