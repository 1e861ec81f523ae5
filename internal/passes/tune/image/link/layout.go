package link

// This file orders the functions of the program's object. A linker keeps that order, and it matters in two ways: a
// function with a literal pool must be aligned, and on RISC-V a call of a function nearby takes two bytes, not four.

import (
	"bytes"
	"cmp"
	"debug/elf"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/measure"
)

// A function is a section of code.
type function struct {
	section int
	size    int
	align   int
}

// A call is one that the linker can compress if it is short enough.
type call struct {
	from, to int // sections
	offset   int // in the caller
}

// layOut returns the object with its functions in a better order. It changes no code.
func layOut(object []byte) []byte {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil || len(file.Sections) >= int(elf.SHN_LORESERVE) {
		return object
	}
	var functions []function
	for i, s := range file.Sections {
		if strings.HasPrefix(s.Name, ".text.") && s.Flags&elf.SHF_GROUP == 0 {
			functions = append(functions, function{section: i, size: int(s.Size), align: max(1, int(s.Addralign))})
		}
	}
	order := withoutPadding(functions)
	if file.Machine == elf.EM_RISCV {
		order = nearCallers(functions, compressibleCalls(file, functions), len(file.Sections))
	}
	moves := map[uint32]uint32{}
	for i, f := range order {
		moves[uint32(f.section)] = uint32(functions[i].section)
	}
	return moveSections(object, file, moves)
}

// withoutPadding puts the most aligned functions first, and fills a gap after one with a function that needs less.
func withoutPadding(functions []function) (order []function) {
	left := slices.Clone(functions)
	slices.SortStableFunc(left, func(a, b function) int { return b.align - a.align })
	for end := 0; len(left) > 0; {
		wanted := left[0].align
		next := 0
		if end%wanted != 0 {
			fills := func(f function) bool { return end%f.align == 0 && (end+f.size)%wanted == 0 }
			next = max(0, slices.IndexFunc(left, fills))
		}
		f := left[next]
		end = (end+f.align-1)/f.align*f.align + f.size
		order = append(order, f)
		left = slices.Delete(left, next, next+1)
	}
	return order
}

// compressibleCalls also takes off the functions' sizes what the linker saves on any call.
func compressibleCalls(file *elf.File, functions []function) (calls []call) {
	const (
		instruction = 4
		ra, t1      = 1, 6 // the registers of a call and of a tail call; only 32-bit code can compress the first
	)
	symbols, _ := file.Symbols() // LLVM has just written the object
	index := map[int]int{}
	for i, f := range functions {
		index[f.section] = i
	}
	for section, relocations := range measure.CallRelocations(file) {
		caller, isFunction := index[int(section)]
		if !isFunction {
			continue
		}
		code, _ := file.Sections[section].Data()
		for n, r := range relocations {
			register := file.ByteOrder.Uint32(code[r.Offset:]) >> 7 & 31
			callee := int(symbols[r.Symbol-1].Section)
			_, isKnown := index[callee]
			if isKnown && (register == t1 || register == ra && file.Class == elf.ELFCLASS32) {
				calls = append(calls, call{from: int(section), to: callee, offset: int(r.Offset) - n*instruction})
			}
		}
		functions[caller].size -= len(relocations) * instruction
	}
	slices.SortFunc(calls, func(a, b call) int { return cmp.Or(a.from-b.from, a.offset-b.offset) })
	return calls
}

// nearCallers is hill climbing: it moves one end of a call beside the other, unless fewer calls are then short.
func nearCallers(functions []function, calls []call, sections int) []function {
	const (
		reach   = 2000 // a little less than that of c.jal, since the sizes are not exact
		maxWork = 100_000_000
	)
	starts := make([]int, sections)
	countShort := func(order []function) (short int) {
		end := 0
		for _, f := range order {
			starts[f.section] = end
			end += f.size
		}
		for _, c := range calls {
			if distance := starts[c.to] - starts[c.from] - c.offset; -reach < distance && distance < reach {
				short++
			}
		}
		return short
	}
	best := slices.Clone(functions)
	most := countShort(best)
	random := rand.NewPCG(0, 0)
	order := make([]function, len(best))
	for range min(20*len(calls), maxWork/(1+len(calls)+4*len(functions))) {
		choice := random.Uint64()
		c := calls[int(choice>>32)%len(calls)]
		moved, fixed := c.from, c.to
		if choice&1 == 0 {
			moved, fixed = fixed, moved
		}
		copy(order, best)
		from := slices.IndexFunc(order, func(f function) bool { return f.section == moved })
		rest := slices.Delete(order, from, from+1)
		to := slices.IndexFunc(rest, func(f function) bool { return f.section == fixed }) + int(choice>>1&3) - 1
		order = slices.Insert(rest, min(max(to, 0), len(rest)), best[from])
		if short := countShort(order); short >= most {
			most = short
			copy(best, order)
		}
	}
	return best
}

// An elfFormat has the sizes of ELF's entries, and the offsets of their fields that name a section.
type elfFormat struct{ headerSize, link, info, symbolSize, symbolSection int }

var (
	elf32 = elfFormat{headerSize: 40, link: 24, info: 28, symbolSize: 16, symbolSection: 14}
	elf64 = elfFormat{headerSize: 64, link: 40, info: 44, symbolSize: 24, symbolSection: 6}
)

// moveSections gives sections other numbers, in the table of headers and wherever the object refers to them.
func moveSections(object []byte, file *elf.File, moves map[uint32]uint32) []byte {
	format := elf32
	headers := int(file.ByteOrder.Uint32(object[32:]))
	if file.Class == elf.ELFCLASS64 {
		format = elf64
		headers = int(file.ByteOrder.Uint64(object[40:]))
	}
	moved := func(section uint32) uint32 { return cmp.Or(moves[section], section) }
	result := slices.Clone(object)
	for i, s := range file.Sections {
		header := result[headers+int(moved(uint32(i)))*format.headerSize:][:format.headerSize]
		copy(header, object[headers+i*format.headerSize:])
		file.ByteOrder.PutUint32(header[format.link:], moved(s.Link))
		if s.Type == elf.SHT_REL || s.Type == elf.SHT_RELA {
			file.ByteOrder.PutUint32(header[format.info:], moved(s.Info))
		}
		if s.Type != elf.SHT_SYMTAB {
			continue
		}
		for symbol := range slices.Chunk(result[s.Offset:s.Offset+s.Size], format.symbolSize) {
			field := symbol[format.symbolSection:]
			file.ByteOrder.PutUint16(field, uint16(moved(uint32(file.ByteOrder.Uint16(field)))))
		}
	}
	return result
}
