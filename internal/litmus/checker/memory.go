package checker

import (
	"math/bits"
	"slices"
)

// This file has the contents of memory. Without a race, a plain read gives the last write, so plain accesses
// need no events and no choices: a thread makes them directly, between two actions.

// Memory is what a thread makes its plain accesses to. Each takes the line that it is on, for explanations.
type Memory struct {
	program Direct // or nil
	regions [][]*page
	pages   int
	hash    uint64 // of all that differs from the initial contents

	undo  []change
	stamp uint32 // of the words that undo already has since the last mark; zero while there is none
	marks uint32

	histories
	trace    []access
	full     bool     // more than maxPages are in use
	commutes bool     // whether Accumulate may act
	ordered  []uint64 // the words in which it may not
}

// A word is eight bytes of memory.
type word struct {
	bits    uint64
	undef   uint64 // the bits that nothing has defined
	history int32  // its accesses that a later one may race with
	stamp   uint32
	poison  uint8 // a bit for each byte
}

const (
	wordSize   = 8
	pageWords  = 16
	pageSize   = wordSize * pageWords
	regionBits = 32
	maxPages   = 1 << 20 // which take half a gigabyte
)

type page [pageWords]word

type change struct {
	at  *word
	old word
}

// spread has, for each set of a word's bytes, the set of their bits.
var spread = func() (table [256]uint64) {
	for mask := range table {
		for i := range wordSize {
			table[mask] |= uint64(mask>>i&1) * 0xff << (8 * i)
		}
	}
	return table
}()

// bytesAt returns the set of the bytes of a word that an access covers.
func bytesAt(address, size uint64) uint8 { return uint8((1<<size - 1) << (address % wordSize)) }

func fitsWord(address, size uint64) bool { return address%wordSize+size <= wordSize }

func (m *Memory) word(address uint64) *word {
	region := address >> regionBits
	index := uint64(uint32(address)) / pageSize
	if region >= uint64(len(m.regions)) || index >= uint64(len(m.regions[region])) || m.regions[region][index] == nil {
		m.addPage(region, index)
	}
	return &m.regions[region][index][address/wordSize%pageWords]
}

func grown[T any](list []T, index uint64) []T {
	return append(list, make([]T, max(0, int(index)+1-len(list)))...)
}

func (m *Memory) addPage(region, index uint64) {
	m.regions = grown(m.regions, region)
	m.regions[region] = grown(m.regions[region], index)
	p := &page{}
	for i := range p {
		p[i].undef = ^uint64(0)
		if m.program != nil {
			p[i].bits, p[i].undef = m.program.Initial(region<<regionBits + index*pageSize + uint64(i)*wordSize)
		}
	}
	m.regions[region][index] = p
	m.pages++
	m.full = m.pages > maxPages
}

// save lets rewind restore a word that is about to change.
func (m *Memory) save(w *word) {
	if w.stamp != m.stamp && m.stamp != 0 {
		m.undo = append(m.undo, change{at: w, old: *w})
		w.stamp = m.stamp
	}
}

func (w *word) get(address, size uint64) Value {
	mask := bytesAt(address, size)
	if w.poison&mask != 0 {
		return Value{Poison: true}
	}
	shift := address % wordSize * 8
	undef := w.undef & spread[mask] >> shift
	return Value{Bits: w.bits & spread[mask] >> shift, Poison: undef != 0, Undef: undef}
}

func (w *word) hash(address uint64) uint64 {
	high, low := bits.Mul64(w.bits^0x2d358dccaa6c78a5, (address/wordSize+1)*0x9e3779b97f4a7c15)
	high, low = bits.Mul64(high^low^w.undef, 0x8bb84b93962eacc9+uint64(w.poison)<<1)
	return high ^ low
}

func (m *Memory) put(w *word, address, size uint64, v Value) {
	m.save(w)
	m.hash -= w.hash(address)
	mask := bytesAt(address, size)
	shift := address % wordSize * 8
	w.poison &^= mask
	if v.Poison && v.Undef == 0 {
		w.poison |= mask
		v.Bits = 0
	}
	w.bits = w.bits&^spread[mask] | v.Bits&^v.Undef<<shift&spread[mask]
	w.undef = w.undef&^spread[mask] | v.Undef<<shift&spread[mask]
	m.hash += w.hash(address)
}

// Read returns up to eight bytes.
func (m *Memory) Read(address, size uint64, line int) Value {
	if !fitsWord(address, size) {
		first := wordSize - address%wordSize
		return m.Read(address, first, line).followedBy(m.Read(address+first, size-first, line), first)
	}
	w := m.word(address)
	v := w.get(address, size)
	v.Deps = m.note(w, address, record{class: plainRead, bytes: bytesAt(address, size), line: int32(line)})
	if m.logsPlain() {
		m.log(access{kind: Read, address: address, size: size, value: v, line: line, event: noEvent})
	}
	return v
}

// Write stores up to eight bytes.
func (m *Memory) Write(address, size uint64, v Value, line int) {
	if !fitsWord(address, size) {
		first := wordSize - address%wordSize
		m.Write(address, first, v.Slice(0, first), line)
		m.Write(address+first, size-first, v.Slice(first, size-first), line)
		return
	}
	w := m.word(address)
	m.used |= v.Deps.Plain
	m.note(w, address, record{class: plainWrite, bytes: bytesAt(address, size), line: int32(line), deps: v.Deps.Atomic})
	m.put(w, address, size, v)
	if m.logsPlain() && !v.Poison {
		m.log(access{kind: Write, address: address, size: size, value: v, line: line, event: noEvent})
	}
}

// Fill writes one byte all over a range.
func (m *Memory) Fill(address, size uint64, with Value, line int) {
	const everyByte = 0x0101010101010101
	with.Bits = with.Bits & 0xff * everyByte
	with.Undef = with.Undef & 0xff * everyByte
	for end := address + size; address < end && !m.full; {
		length := min(end-address, wordSize-address%wordSize)
		m.Write(address, length, with.Slice(0, length), line)
		address += length
	}
}

// Copy reads a range, and writes it to another, which may overlap it.
func (m *Memory) Copy(to, from, size uint64, line int) {
	for done := uint64(0); done < size && !m.full; done += wordSize {
		length := min(wordSize, size-done)
		offset := done
		if to > from {
			offset = size - done - length
		}
		v := m.Read(from+offset, length, line)
		if !v.Poison || v.Undef != 0 {
			m.Write(to+offset, length, v, line)
			continue
		}
		var bytes [wordSize]Value // of which only some may be poison
		for i := range length {
			bytes[i] = m.Read(from+offset+i, 1, line)
		}
		for i := range length {
			m.Write(to+offset+i, 1, bytes[i], line)
		}
	}
}

// Operators is how many kinds of update Accumulate can tell apart.
const Operators = 200

// Accumulate makes a relaxed update whose result nothing uses, by an operator that is commutative and associative.
// The order of such updates does not matter, so it is not searched. operator, below Operators, names their kind.
// It returns false, and does nothing, if the order may matter after all. The thread must then act with an Update.
func (m *Memory) Accumulate(address, size uint64, operator uint8, apply func(old Value) Value, line int) bool {
	if !m.commutes || !fitsWord(address, size) || slices.Contains(m.ordered, address/wordSize) {
		return false
	}
	w := m.word(address)
	updated := apply(w.get(address, size))
	if updated.Poison {
		return false
	}
	m.used |= updated.Deps.Plain
	m.note(w, address, record{class: accumulation + class(operator), bytes: bytesAt(address, size), line: int32(line)})
	m.put(w, address, size, updated)
	if m.logsPlain() {
		m.log(access{
			kind:    Write,
			order:   Relaxed,
			address: address,
			size:    size,
			value:   updated,
			line:    line,
			event:   noEvent,
		})
	}
	return true
}

// A memoryMark is a state of memory to go back to.
type memoryMark struct {
	undo, records, races, trace int
	hash, used                  uint64
	stamp                       uint32
}

func (m *Memory) mark() memoryMark {
	before := memoryMark{
		undo:    len(m.undo),
		records: len(m.records),
		races:   len(m.races),
		trace:   len(m.trace),
		hash:    m.hash,
		used:    m.used,
		stamp:   m.stamp,
	}
	m.marks++
	m.stamp = m.marks
	return before
}

func (m *Memory) rewind(to memoryMark) {
	for i := len(m.undo) - 1; i >= to.undo; i-- {
		*m.undo[i].at = m.undo[i].old
	}
	m.undo = m.undo[:to.undo]
	m.records = m.records[:to.records]
	m.races = m.races[:to.races]
	m.trace = m.trace[:to.trace]
	m.hash = to.hash
	m.used = to.used
	m.stamp = to.stamp
}
