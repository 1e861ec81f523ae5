package link

// This file chooses the files to merge, has lld merge them, and links the result.

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/worker"
)

// A Merged is a link whose files have been merged into one program.
type Merged struct {
	lto.Program
	Link    *Link
	Sources []string // of the files in the program
	KeptOut []KeptOut
	// ScriptNamesFile is set if a file is kept out for the linker script, which -flto would then defeat.
	ScriptNamesFile bool
	// Inspected has all the files that patterns of Selection.Exclude were tried on.
	Inspected []lto.Module

	modules map[*Object]lto.Module // of the files that may be merged, whether or not the link needs them
	natives map[*Object][]byte     // machine code for objects that are bitcode, and must not be merged
	pinned  map[*Object]bool       // whether the user wants a file at its own flags
	merged  []*Object
	loaded  map[string]bool // the linker's names of what it took from archives
	exports []string        // symbols that stay visible, although the linker sees no use of them
}

// A KeptOut is a file that is linked as its own command compiled it.
type KeptOut struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// ErrNothingToMerge is Merge's if all the files are kept out.
var ErrNothingToMerge = errors.New("no file of the image can be tuned")

// Merge makes one program of the files that the selection takes. It returns a value even with ErrNothingToMerge.
func (l *Link) Merge(ctx context.Context, session *toolchain.Session, selection Selection) (*Merged, error) {
	m := &Merged{
		Link:    l,
		modules: map[*Object]lto.Module{},
		natives: map[*Object][]byte{},
		pinned:  map[*Object]bool{},
	}
	if err := m.choose(ctx, session, selection); err != nil {
		return nil, err
	}
	// The assembly of an archive's member counts only if the link needs that member.
	for {
		if err := m.resolve(ctx, session); err != nil {
			return m, err
		}
		mentions := slices.Clone(m.exports)
		for _, object := range m.merged {
			mentions = append(mentions, m.modules[object].Mentions...)
		}
		mentions = m.definedAmong(mentions)
		if len(mentions) == len(m.exports) {
			return m, nil
		}
		m.exports = mentions
	}
}

// definedAmong returns those of the symbols that some module defines, sorted.
func (m *Merged) definedAmong(symbols []string) []string {
	defined := map[string]bool{}
	for _, module := range m.modules {
		for _, name := range module.Exports {
			defined[name] = true
		}
	}
	symbols = slices.DeleteFunc(slices.Clone(symbols), func(name string) bool { return !defined[name] })
	return slices.Compact(slices.Sorted(slices.Values(symbols)))
}

// resolve has lld do link-time optimisation with no passes, and stop before it generates code.
func (m *Merged) resolve(ctx context.Context, session *toolchain.Session) error {
	if len(m.modules) == 0 {
		return ErrNothingToMerge
	}
	v := Variant{
		Replace: maps.Clone(m.natives),
		Flags:   []string{"--lto-emit-llvm", "--lto-newpm-passes=globaldce", "--no-fat-lto-objects", "--trace"},
	}
	for object, module := range m.modules {
		v.Replace[object] = module.Bitcode
	}
	for _, symbol := range m.exports {
		v.Flags = append(v.Flags, "--undefined="+symbol)
	}
	return inScratchFolder(func(dir string) error {
		output := filepath.Join(dir, "program.bc")
		out, err := m.Link.run(ctx, dir, v, output, true)
		if err != nil {
			return err
		}
		m.readTrace(dir, string(out.Stdout))
		if len(m.merged) == 0 {
			return ErrNothingToMerge
		}
		bitcode, err := os.ReadFile(output)
		if err != nil {
			return fmt.Errorf("%s wrote no bitcode: %w", m.Link.Linker, err)
		}
		m.Program, err = lto.Describe(ctx, session, bitcode)
		m.Machine = append(m.Machine, m.Link.layoutFlags(m.Program)...)
		return err
	})
}

func (m *Merged) readTrace(dir, trace string) {
	m.loaded = map[string]bool{}
	for line := range strings.Lines(trace) {
		m.loaded[strings.TrimPrefix(strings.TrimSuffix(line, "\n"), dir)] = true
	}
	m.merged = nil
	m.Sources = nil
	for i, input := range m.Link.Inputs {
		for j := range input.Objects {
			object := &input.Objects[j]
			name := strings.TrimPrefix(m.Link.stagedPath(dir, i), dir)
			if input.IsArchive {
				name += "(" + bitcodeName(j, object.Name) + ")"
			}
			if module, isModule := m.modules[object]; isModule && m.loaded[name] {
				m.merged = append(m.merged, object)
				m.Sources = append(m.Sources, module.Source)
			}
		}
	}
}

// layoutFlags returns the flags of llc for what lld decides itself under -flto.
// Unlike lld, it keeps firmware that was compiled with -fPIC free to run at another address.
func (l *Link) layoutFlags(program lto.Program) []string {
	model := "static"
	isPIE := slices.ContainsFunc(l.Args, func(arg string) bool { return slices.Contains(positionIndependent, arg) })
	if isPIE || program.IsPIC && !strings.Contains(program.Triple, "-linux") {
		model = "pic"
	}
	flags := []string{"-addrsig", "-relocation-model=" + model}
	if l.Script.places(".text.") {
		flags = append(flags, "-function-sections")
	}
	if l.Script.placesData() {
		flags = append(flags, "-data-sections")
	}
	return flags
}

var positionIndependent = []string{"-pie", "--pie", "-shared", "--shared"}

// Request asks for the program's object.
func (m *Merged) Request(settings lto.Settings) lto.Request {
	return lto.Request{Bitcode: m.Bitcode, Machine: m.Machine, Settings: settings}
}

// A Destination says how to link a program's object.
type Destination struct {
	Flags []string // for the linker, beyond the project's
	// Output is the file to write. If it is "", the build is left as it is, and the image is returned.
	Output string
}

// Build compiles the program and links it.
func (m *Merged) Build(
	ctx context.Context, session *toolchain.Session, compile func(*Merged) ([]byte, error), to Destination,
) (Linked, error) {
	for {
		object, err := compile(m)
		if err != nil {
			return Linked{}, err
		}
		linked, err := m.Finish(ctx, object, to)
		late, isLate := errors.AsType[*LateError](err)
		if !isLate {
			return linked, err
		}
		m.exports = append(m.exports, late.Symbols...)
		if err := m.resolve(ctx, session); err != nil {
			return Linked{}, err
		}
	}
}

// A Linked is the result of a link.
type Linked struct {
	worker.Output
	Image []byte // unless it was written to a file
}

// A LateError says that the code generator, or a part of a library that it called for, needs symbols that were made
// private to the program. The link would fail, or take a library's default in place of the program's own definition.
type LateError struct{ Symbols []string }

func (e *LateError) Error() string { return "a library needs " + strings.Join(e.Symbols, ", ") }

// Finish links the program's object.
func (m *Merged) Finish(ctx context.Context, object []byte, to Destination) (linked Linked, err error) {
	output := to.Output
	err = inScratchFolder(func(dir string) error {
		extracted := filepath.Join(dir, "extracted")
		v := Variant{Replace: maps.Clone(m.natives), Insert: layOut(object)}
		v.Flags = append([]string{"--no-fat-lto-objects", "--why-extract=" + extracted}, to.Flags...)
		for _, merged := range m.merged {
			v.Replace[merged] = nil
		}
		scratch := output == ""
		if scratch {
			output = filepath.Join(dir, "image")
		}
		out, linkErr := m.Link.run(ctx, dir, v, output, scratch)
		linked.Output = out
		if late := m.lateSymbols(dir, extracted, object); len(late) > 0 {
			return &LateError{Symbols: late}
		}
		if linkErr != nil {
			return linkErr
		}
		if !scratch {
			return m.Link.restorePaths(dir, v)
		}
		linked.Image, err = os.ReadFile(output)
		return err
	})
	return linked, err
}

// lateSymbols returns the symbols of the program that it no longer exports, and that its object or a member of an
// archive refers to. Only members that the first link did not load can do that.
func (m *Merged) lateSymbols(dir, whyExtract string, object []byte) []string {
	table, _ := os.ReadFile(whyExtract) // a link that failed early has none
	exported, needed := globalSymbols(object)
	exported = append(exported, m.exports...)
	archives := map[string][]Object{}
	for line := range strings.Lines(string(table)) {
		columns := strings.Split(line, "\t") // the reference, what was extracted, and the symbol
		if len(columns) < 2 || m.loaded[strings.TrimPrefix(columns[1], dir)] {
			continue
		}
		open := strings.LastIndex(columns[1], "(")
		if open < 0 {
			continue
		}
		path := files.Resolve(m.Link.Dir, columns[1][:open])
		if archives[path] == nil {
			content, _ := os.ReadFile(path) // the linker has just read it
			archives[path], _ = ReadObjects(path, content)
		}
		for _, member := range archives[path] {
			if member.Name+")" == columns[1][open+1:] {
				defined, undefined := globalSymbols(member.Content)
				needed = slices.Concat(needed, defined, undefined)
			}
		}
	}
	var hidden []string
	for _, merged := range m.merged {
		for _, name := range m.modules[merged].Exports {
			if slices.Contains(needed, name) && !slices.Contains(exported, name) {
				hidden = append(hidden, name)
			}
		}
	}
	return hidden
}

// globalSymbols returns what an object defines for others, and what it needs of them.
func globalSymbols(object []byte) (defined, undefined []string) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, nil
	}
	symbols, _ := file.Symbols() // an object may have none
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			undefined = append(undefined, symbol.Name)
		} else if elf.ST_BIND(symbol.Info) != elf.STB_LOCAL {
			defined = append(defined, symbol.Name)
		}
	}
	return defined, undefined
}

// FlagsToTry returns the linker's flags that can save bytes, and keep the program's meaning: they share the ends of
// strings, and fold equal functions whose addresses nothing compares. It leaves out what the project has decided.
func (l *Link) FlagsToTry() (flags []string) {
	has := func(pattern string) bool { return slices.ContainsFunc(l.Args, regexp.MustCompile(pattern).MatchString) }
	if !has(`^-O`) {
		flags = append(flags, "-O2")
	}
	if !has(`^--?icf`) {
		flags = append(flags, "--icf=safe")
	}
	return flags
}

// CheckLinker returns bad input unless the link is lld's.
func (l *Link) CheckLinker() error {
	if l.UsesLLD() {
		return nil
	}
	return errs.Inputf("%s is linked by %s, and tuning needs lld; add -fuse-ld=lld to the flags of the link",
		l.Output, filepath.Base(l.Linker))
}
