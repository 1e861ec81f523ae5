package link

// This file has lld merge the files that were chosen into one program.

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/tune/image/lto"
	"github.com/irsift/irsift/internal/toolchain"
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
