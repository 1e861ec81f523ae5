package measure

import (
	"bytes"
	"debug/elf"
	"errors"
	"slices"

	"github.com/irsift/irsift/internal/errs"
)

// An Object is what an object file brings into the program's image, and what it needs there.
type Object struct {
	Text    int      `json:"text"` // bytes of its executable sections
	Data    int      `json:"data"` // of the other initialised ones: constants, variables and unwind tables
	Imports []string `json:"imports"`
	Main    bool     `json:"main"` // whether it defines main
}

// Constants of the Arm exception-handling ABI.
const (
	armUnwindIndex = elf.SHT_LOPROC + 1
	cannotUnwind   = 1
)

// ReadObject reads an object file.
func ReadObject(code []byte) (object Object, err error) {
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return object, errs.Inputf("only ELF objects can be measured: %w", err)
	}
	for _, section := range file.Sections {
		switch {
		case section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOBITS:
		case section.Flags&elf.SHF_EXECINSTR != 0:
			object.Text += int(section.Size)
		case file.Machine == elf.EM_ARM && section.Type == armUnwindIndex:
			object.Data += unwindIndexSize(file, section)
		default:
			object.Data += int(section.Size)
		}
	}
	symbols, err := file.Symbols()
	for _, symbol := range symbols {
		if symbol.Section == elf.SHN_UNDEF {
			object.Imports = append(object.Imports, symbol.Name)
		} else if symbol.Name == "main" {
			object.Main = true
		}
	}
	slices.Sort(object.Imports)
	if errors.Is(err, elf.ErrNoSymbols) {
		return object, nil
	}
	return object, err
}

// unwindIndexSize leaves out the entries that say "cannot unwind". Clang
// gives one to each such function, but the linker merges them.
func unwindIndexSize(file *elf.File, section *elf.Section) (size int) {
	const entrySize = 8
	entries, _ := section.Data()
	for entry := range slices.Chunk(entries, entrySize) {
		if len(entry) == entrySize && file.ByteOrder.Uint32(entry[4:]) != cannotUnwind {
			size += entrySize
		}
	}
	return size
}

// Within reports whether the object needs no symbol but the given ones, which must be sorted.
func (o Object) Within(imports []string) bool {
	return !slices.ContainsFunc(o.Imports, func(symbol string) bool {
		_, found := slices.BinarySearch(imports, symbol)
		return !found
	})
}
