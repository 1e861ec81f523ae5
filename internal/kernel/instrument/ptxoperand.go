package instrument

// The operands of inline PTX, and the instructions that only rearrange its registers.

import (
	"math"
	"strings"

	"github.com/irsift/irsift/internal/kernel/ptx"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
)

var operandOperators = map[string]llvm.Opcode{
	"+": llvm.Add, "-": llvm.Sub, "*": llvm.Mul, "/": llvm.SDiv, "<<": llvm.Shl, ">>": llvm.AShr,
	"&": llvm.And, "|": llvm.Or, "^": llvm.Xor,
}

// evaluate returns an operand's bits. The instruction tells what a literal such as 1.0 means.
func (e *expander) evaluate(operand ptx.Operand, o opcode) llvm.Value {
	switch operand.Kind {
	case ptx.Name:
		return e.named(operand.Text)
	case ptx.Number:
		return e.literal(operand.Text, o)
	case ptx.Unary:
		return e.unary(operand, o)
	case ptx.Binary:
		x, y := e.evaluate(operand.Parts[0], nil), e.evaluate(operand.Parts[1], nil)
		return e.b.Binary(operandOperators[operand.Text], x, y)
	default:
		return e.obstruct("its inline PTX has a vector or an address within an expression")
	}
}

func floatBits(text string, o opcode) (bits uint64, t valueType, isFloat bool) {
	if len(o) == 0 || len(o.types()) == 0 {
		return 0, t, false
	}
	t = o.types()[len(o.types())-1]
	if o.is("createpolicy") && o.has("fractional") { // whose type is that of the policy, and not of the fraction
		t, _ = lookUpType("f32")
	}
	_, isInteger := ptx.Integer(text)
	if _, isArithmetic := arithmetic[o.name()]; isInteger && !isArithmetic && !o.is("mov", "selp") { // such as a stride
		return 0, t, false
	}
	bits, isFloat = ptx.Float(text, t.name)
	return bits, t, isFloat
}

func (e *expander) literal(text string, o opcode) llvm.Value {
	if bits, _, isFloat := floatBits(text, o); isFloat {
		return e.i64.Const(bits)
	}
	if bits, isInteger := ptx.Integer(text); isInteger {
		return e.i64.Const(bits)
	}
	return e.obstruct("its inline PTX has the number %s", text)
}

func (e *expander) unary(operand ptx.Operand, o opcode) llvm.Value {
	inner := operand.Parts[0]
	value := e.evaluate(inner, o)
	switch operand.Text {
	case "!":
		return e.bits(e.b.Compare(llvm.Equal, e.predicate(value), e.Int(1).Zero()))
	case "~":
		return e.b.Binary(llvm.Xor, value, e.i64.Const(math.MaxUint64))
	case "-":
		if _, t, isFloat := floatBits(inner.Text, o); isFloat && inner.Kind == ptx.Number {
			return e.b.Binary(llvm.Xor, value, e.i64.Const(1<<(t.bits-1)))
		}
		return e.b.Binary(llvm.Sub, e.i64.Zero(), value)
	default:
		return value
	}
}

func (e *expander) named(name string) llvm.Value {
	special, isSpecial := strings.CutPrefix(name, "%")
	switch variable := e.module.Global(name); {
	case e.registers[name] != 0:
		return e.read(name)
	case name == "WARP_SZ":
		return e.i64.Const(device.WarpSize)
	case name == "%reserved_smem_offset_1": // where cooperative groups find the memory for tiles of several warps
		scratch := e.ownVariable("the scratch memory of cooperative groups", 1024, sharedSpace)
		return e.bits(scratch)
	case strings.HasPrefix(name, "%envreg"):
		return e.hold(placeholder{special: special}, 1, e.bits(e.ownVariable(gridWorkspace, 8, 0)))[0]
	case isSpecial:
		return e.hold(placeholder{special: special}, 1)[0]
	case variable != 0:
		return e.bits(variable)
	default:
		return e.obstruct("its inline PTX reads %s, which it does not declare", name)
	}
}

// ownVariable returns memory that the driver would supply.
func (p *pass) ownVariable(name string, bytes uint64, space int) llvm.Value {
	if variable := p.module.Global(name); variable != 0 {
		return variable
	}
	return p.module.AddVariable(name, p.Int(8).Array(bytes).Zero(), space)
}

// move translates mov, which also packs and unpacks.
func (e *expander) move(o opcode, sources []llvm.Value, destinations int) (results []llvm.Value) {
	bits := o.types()[0].bits
	whole := e.keepLow(sources[0], bits/len(sources))
	for i, source := range sources[1:] {
		width := bits / len(sources)
		shifted := e.b.Binary(llvm.Shl, e.keepLow(source, width), e.i64.Const(uint64((i+1)*width)))
		whole = e.b.Binary(llvm.Or, whole, shifted)
	}
	if destinations == 1 {
		return []llvm.Value{whole}
	}
	for i := range destinations {
		shifted := e.b.Binary(llvm.LShr, whole, e.i64.Const(uint64(i*bits/destinations)))
		results = append(results, e.keepLow(shifted, max(1, bits/destinations)))
	}
	return results
}

// addWithCarry translates the additions of several words: add.cc, addc, and the same of sub and mad.
func (e *expander) addWithCarry(o opcode, sources []llvm.Value) llvm.Value {
	const carryFlag = "the carry flag"
	name, takesCarry := strings.CutSuffix(o.name(), "c")
	if takesCarry && e.registers[carryFlag] == 0 {
		return e.obstruct("it uses the PTX instruction %s with a carry from another asm statement", o)
	}
	word := o.types()[0]
	i128 := e.Int(128)
	widen := func(v llvm.Value) llvm.Value { return e.b.Cast(llvm.ZExt, e.fromBits(v, e.Int(word.bits)), i128) }
	carry := e.i64.Zero()
	switch name {
	case "mad":
		sources = []llvm.Value{e.halfOfProduct(word, o.has("hi"), sources[0], sources[1]), sources[2]}
	case "sub":
		// A GPU subtracts by adding the complement and one, so after sub.cc its flag means "no borrow".
		sources = []llvm.Value{sources[0], e.b.Binary(llvm.Xor, sources[1], e.i64.Const(math.MaxUint64))}
		carry = e.i64.Const(1)
	}
	if takesCarry {
		carry = e.read(carryFlag)
	}
	total := widen(carry)
	for _, term := range sources {
		total = e.b.Binary(llvm.Add, total, widen(term))
	}
	if o.has("cc") {
		e.declare(carryFlag)
		e.write(carryFlag, e.keepLow(e.b.Binary(llvm.LShr, total, i128.Const(uint64(word.bits))), 1))
	}
	return e.b.Cast(llvm.Trunc, total, e.i64)
}

func (e *expander) halfOfProduct(word valueType, isHigh bool, x, y llvm.Value) llvm.Value {
	extension := llvm.ZExt
	if word.isSigned() {
		extension = llvm.SExt
	}
	i128 := e.Int(128)
	widen := func(v llvm.Value) llvm.Value { return e.b.Cast(extension, e.fromBits(v, e.Int(word.bits)), i128) }
	product := e.b.Binary(llvm.Mul, widen(x), widen(y))
	if isHigh {
		product = e.b.Binary(llvm.LShr, product, i128.Const(uint64(word.bits)))
	}
	return e.b.Cast(llvm.Trunc, product, e.i64)
}
