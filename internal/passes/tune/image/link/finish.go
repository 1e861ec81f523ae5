package link

// This file links the program's object in place of the files that were merged.

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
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
