package semantics

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has global variables, and the bytes of constants.

// global returns the pointer to a variable or a function.
func (m *Module) global(name string) value {
	return m.pointerTo(origin{symbol: name}, func() object {
		o := object{name: "@" + name, code: m.functions[name]}
		if op := m.symbols[name]; op != nil && strings.HasSuffix(op.Name, ".global") {
			o.global = op
			o.pending = true
		}
		return o
	})
}

// layoutOfGlobal takes a memref for an array.
func layoutOfGlobal(global *mlir.Op) layout {
	if global.Name != "memref.global" {
		return layoutOf(mlir.Type(global.Properties.Get("global_type")))
	}
	dimensions, element := shapeOf(mlir.Type(global.Properties.Get("type")))
	l := layout{fields: []layout{element}, count: 1}
	for _, count := range dimensions {
		l.count *= count
	}
	l.size = uint64(l.count) * element.size
	return l
}

// initialise gives a global variable its size and its initial value.
func (m *Module) initialise(o *object) {
	global := o.global
	if global == nil {
		unsupported("it looks into %s, which the checker does not know", o.name)
	}
	if global.Properties.Has("thread_local_") && o == m.objects[m.global(nameOf(global)).Bits>>offsetBits] {
		unsupported("%s is thread-local, and is accessed without llvm.threadlocal.address", o.name)
	}
	l := layoutOfGlobal(global)
	if l.size >= 1<<(offsetBits-1) {
		unsupported("%s has more than 2 GiB", o.name)
	}
	o.size = l.size
	o.element = l.innermost().size
	o.isConstant = global.Properties.Has("constant")
	o.zeroed = true
	given := global.Properties.Get("value") + global.Properties.Get("initial_value")
	switch {
	case given != "":
		o.contents = bytesOf(given, l)
	case global.Properties.Has("initial_value"): // which is a unit attribute for "uninitialized"
		o.zeroed = false
	case len(global.Regions) == 0 || len(global.Regions[0].Blocks) == 0:
		if !isStream(nameOf(global)) {
			unsupported("the initial value of %s is not in the program", o.name)
		}
		o.contents = encoded(nil, m.global(nameOf(global)), word)
	default:
		v := m.evaluateInitialiser(global)
		o.zeroed = !v.Poison
		if v.parts != nil || v.Bits != 0 {
			o.contents = encoded(nil, v, l)
		}
	}
	o.pending = false
}

func (m *Module) evaluateInitialiser(global *mlir.Op) value {
	c := newCompiler(m, &function{})
	ops := global.Regions[0].Blocks[0].Ops
	for _, op := range ops[:len(ops)-1] {
		if !isPure(op) {
			unsupported("the initial value of @%s has %s in it", nameOf(global), op.Name)
		}
		c.operation(op)
	}
	returned := ops[len(ops)-1].Operands[0]
	if stopped := c.unreadable[returned]; stopped != nil {
		panic(*stopped)
	}
	result := c.reg(returned)
	t := &thread{module: m, frames: []frame{c.newFrame(nil)}}
	for _, run := range c.code {
		run(t)
	}
	return t.get(result)
}

// encoded appends a value's bytes. Padding and undefined parts are zero, as they are in an object file.
func encoded(bytes []byte, v value, l layout) []byte {
	start := len(bytes)
	switch {
	case v.Poison || v.parts == nil && v.Bits == 0:
	case l.isAggregate():
		for i := range l.length() {
			member, offset := l.member(i)
			bytes = append(bytes, make([]byte, start+int(offset)-len(bytes))...)
			bytes = encoded(bytes, v.part(i), member)
		}
	default:
		bytes = binary.LittleEndian.AppendUint64(bytes, v.Bits)
		bytes = binary.LittleEndian.AppendUint64(bytes, v.upper().Bits)[:start+int(l.size)]
	}
	return append(bytes, make([]byte, start+int(l.size)-len(bytes))...)
}

// decoded returns the value that starts with the bytes, and is zero beyond them.
func decoded(bytes []byte, l layout) value {
	if len(bytes) == 0 {
		return value{}
	}
	if l.isAggregate() {
		parts := make([]value, partsOf(&l))
		for i := range parts {
			member, offset := l.member(i)
			parts[i] = decoded(bytes[min(len(bytes), int(offset)):], member)
		}
		return aggregate(parts...)
	}
	var padded [16]byte
	copy(padded[:l.storeSize()], bytes)
	lower := number(binary.LittleEndian.Uint64(padded[:]))
	if l.isWide() {
		return wideOf(lower, number(binary.LittleEndian.Uint64(padded[word.size:])))
	}
	return lower
}

// bytesOf returns the start of a constant, whose other bytes are zero.
func bytesOf(attribute string, l layout) (bytes []byte) {
	element := l.innermost()
	switch {
	case attribute == "#llvm.zero":
		return nil
	case strings.HasPrefix(attribute, `"`):
		return unquoted(attribute)
	case element.isAggregate():
		unsupported("the constant %.40s is not supported", attribute)
	case strings.HasPrefix(attribute, `dense<"0x`): // as MLIR prints more than 100 elements
		if uint64(element.bits) != 8*element.size {
			unsupported("packed elements are not supported")
		}
		bytes, _ = hex.DecodeString(strings.Split(attribute, `"`)[1][len("0x"):])
	case strings.HasPrefix(attribute, "dense<"):
		for _, item := range elements(attribute) {
			bytes = encoded(bytes, scalarOf(item, element), element)
		}
	default:
		bytes = encoded(nil, scalarOf(attribute, element), element)
	}
	if uint64(len(bytes)) == element.size && slices.Max(bytes) > 0 { // one element stands for all
		return slices.Repeat(bytes, int(l.size/element.size))
	}
	return bytes
}

// unquoted returns the bytes of a string attribute.
func unquoted(attribute string) (bytes []byte) {
	text := attribute[1:strings.LastIndexByte(attribute, '"')]
	for i := 0; i < len(text); i++ {
		if text[i] != '\\' {
			bytes = append(bytes, text[i])
			continue
		}
		i++
		if escape := strings.IndexByte(`\"nt`, text[i]); escape >= 0 {
			bytes = append(bytes, "\\\"\n\t"[escape])
			continue
		}
		bytes, _ = hex.AppendDecode(bytes, []byte(text[i:i+2]))
		i++
	}
	return bytes
}
