package measure

// This file measures linked images, and the functions in objects that have yet to be linked.

import (
	"bytes"
	"cmp"
	"debug/elf"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/irsift/irsift/internal/cache"
)

// An Image is a linked program.
type Image struct {
	Object                   // whose Text and Data together are what it takes of flash
	Functions map[string]int // bytes of code, by name
	Frames    map[string]int // bytes of stack, of the functions that were compiled with -fstack-size-section
	Symbols   map[string]bool
	Hash      string // of what is in flash
}

// ReadImage reads an executable or a shared library.
func ReadImage(content []byte) (Image, error) {
	file, err := elf.NewFile(bytes.NewReader(content))
	if err != nil || file.Type == elf.ET_REL {
		return Image{}, errors.New("is not a linked ELF file")
	}
	image := Image{Functions: map[string]int{}, Frames: map[string]int{}, Symbols: map[string]bool{}}
	var contents []string
	for _, section := range file.Sections {
		if section.Flags&elf.SHF_ALLOC == 0 || section.Type == elf.SHT_NOBITS {
			continue
		}
		if section.Flags&elf.SHF_EXECINSTR != 0 {
			image.Text += int(section.Size)
		} else {
			image.Data += int(section.Size)
		}
		data, err := section.Data()
		if err != nil {
			return Image{}, errors.New("is cut short")
		}
		contents = append(contents, string(data))
	}
	image.Hash = cache.Key(contents...)

	symbols, _ := file.Symbols() // a stripped image has none
	nameAt := map[uint64]string{}
	for _, symbol := range symbols {
		image.Symbols[symbol.Name] = true
		address := withoutThumbBit(file, symbol.Value)
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Size > 0 && nameAt[address] == "" {
			nameAt[address] = symbol.Name
			image.Functions[symbol.Name] += int(symbol.Size)
		}
	}
	for address, size := range stackSizes(file) {
		if name := nameAt[address]; name != "" {
			image.Frames[name] = max(image.Frames[name], size)
		}
	}
	return image, nil
}

func withoutThumbBit(file *elf.File, address uint64) uint64 {
	if file.Machine == elf.EM_ARM {
		return address &^ 1
	}
	return address
}

func wordSize(file *elf.File) int {
	if file.Class == elf.ELFCLASS64 {
		return 8
	}
	return 4
}

// stackSizes reads .stack_sizes, which has pairs of a function's address and a LEB128 number.
func stackSizes(file *elf.File) map[uint64]int {
	sizes := map[uint64]int{}
	section := file.Section(".stack_sizes")
	if section == nil {
		return sizes
	}
	data, _ := section.Data() // what cannot be read is not reported
	for len(data) > wordSize(file) {
		address := uint64(file.ByteOrder.Uint32(data))
		if file.Class == elf.ELFCLASS64 {
			address = file.ByteOrder.Uint64(data)
		}
		size, length := binary.Uvarint(data[wordSize(file):])
		if length <= 0 {
			break
		}
		sizes[withoutThumbBit(file, address)] = int(size)
		data = data[wordSize(file)+length:]
	}
	return sizes
}

// A FunctionSize is what one function of an object will take in an image.
type FunctionSize struct {
	Text int
	Data int // its jump tables
}

// ReadFunctions is ReadObject with the size of each function.
// Unlike ReadObject, it allows for the calls that a linker for RISC-V will shorten.
func ReadFunctions(code []byte) (Object, map[string]FunctionSize, error) {
	object, err := ReadObject(code)
	if err != nil {
		return object, nil, err
	}
	file, err := elf.NewFile(bytes.NewReader(code))
	if err != nil {
		return object, nil, err
	}
	const instruction = 4
	calls := CallRelocations(file)
	sectionSizes := map[string]int{}
	for _, section := range file.Sections {
		sectionSizes[section.Name] = int(section.Size)
	}
	functions := map[string]FunctionSize{}
	symbols, _ := file.Symbols() // ReadObject has checked them
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FUNC && symbol.Section != elf.SHN_UNDEF {
			byOffset := func(call CallRelocation, offset uint64) int { return cmp.Compare(call.Offset, offset) }
			first, _ := slices.BinarySearchFunc(calls[symbol.Section], symbol.Value, byOffset)
			end, _ := slices.BinarySearchFunc(calls[symbol.Section], symbol.Value+symbol.Size, byOffset)
			text := int(symbol.Size) - instruction*(end-first)
			functions[symbol.Name] = FunctionSize{Text: text, Data: sectionSizes[".rodata."+symbol.Name]}
		}
	}
	for _, offsets := range calls {
		object.Text -= instruction * len(offsets)
	}
	return object, functions, nil
}

// A CallRelocation is a call of two instructions, which a linker for RISC-V will make one.
type CallRelocation struct {
	Offset uint64
	Symbol int // counted from 1
}

// CallRelocations returns those of each section, in order. An object for another architecture has none.
func CallRelocations(file *elf.File) map[elf.SectionIndex][]CallRelocation {
	calls := map[elf.SectionIndex][]CallRelocation{}
	for _, section := range file.Sections {
		if file.Machine != elf.EM_RISCV || section.Type != elf.SHT_RELA {
			continue
		}
		code := elf.SectionIndex(section.Info)
		data, _ := section.Data() // LLVM has just written it
		for relocation := range slices.Chunk(data, 3*wordSize(file)) {
			info := file.ByteOrder.Uint32(relocation[wordSize(file):])
			call := CallRelocation{Offset: uint64(file.ByteOrder.Uint32(relocation)), Symbol: int(elf.R_SYM32(info))}
			if file.Class == elf.ELFCLASS64 {
				call.Symbol = int(elf.R_SYM64(file.ByteOrder.Uint64(relocation[wordSize(file):])))
			}
			if elf.R_RISCV(elf.R_TYPE32(info)) == elf.R_RISCV_CALL_PLT {
				calls[code] = append(calls[code], call)
			}
		}
	}
	return calls
}
