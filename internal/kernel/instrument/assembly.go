package instrument

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/llvm"
)

// A statement is one instruction of inline PTX.
type statement struct {
	guard    string // "p", "!p" or empty
	opcode   opcode
	operands []string
}

var (
	comment      = regexp.MustCompile(`//[^\n]*|(?s:/\*.*?\*/)`)
	placeholder  = regexp.MustCompile(`\$\{(\d+)(:\w+)?\}`)
	statementRE  = regexp.MustCompile(`(?s)^[\s{}]*(?:@\s*(!?\s*[\w$%]+)\s+)?(\.?[\w.:]+)\s*(.*)$`)
	operandRE    = regexp.MustCompile(`\{[^}]*\}|[^,\s][^,]*`)
	hexFloat     = regexp.MustCompile(`^0[fFdD]([0-9a-fA-F]{8}|[0-9a-fA-F]{16})$`)
	withoutValue = []string{"st", "red", "membar", "fence", "trap", "brkpt", "nanosleep", "prefetch", "prefetchu", "griddepcontrol"}
)

// parseAssembly splits inline PTX, as LLVM escapes it, into its instructions.
func parseAssembly(text string) (statements []statement, err error) {
	text = strings.NewReplacer("$(", "{", "$)", "}", "$|", "|", "$$", "$").Replace(placeholder.ReplaceAllString(text, "$$$1"))
	for text := range strings.SplitSeq(comment.ReplaceAllString(text, ""), ";") {
		if strings.Trim(text, "{} \t\r\n") == "" {
			continue
		}
		match := statementRE.FindStringSubmatch(text)
		if match == nil {
			return nil, fmt.Errorf("%q", strings.TrimSpace(text))
		}
		if strings.HasPrefix(match[2], ".") {
			continue // a declaration; registers come into being when they are written
		}
		s := statement{guard: strings.ReplaceAll(match[1], " ", ""), opcode: strings.Split(match[2], ".")}
		for _, operand := range operandRE.FindAllString(match[3], -1) {
			s.operands = append(s.operands, strings.Join(strings.Fields(operand), ""))
		}
		statements = append(statements, s)
	}
	return statements, nil
}

// An assembler runs straight-line PTX symbolically: each register is an IR value.
type assembler struct {
	*pass
	call      llvm.Value
	registers map[string]llvm.Value
	narrow    map[string]bool // operands that cannot hold a tagged pointer
}

func (p *pass) lowerAssembly(call llvm.Value) llvm.Value {
	text, constraints := call.Callee().Assembly()
	statements, err := parseAssembly(text)
	if err != nil {
		p.refuse(call, "it has the inline PTX %v", err)
	}
	a := assembler{p, call, map[string]llvm.Value{}, map[string]bool{}}
	outputs, args := 0, call.Args()
	for i, constraint := range strings.Split(constraints, ",") {
		name := fmt.Sprint("$", i)
		if _, err := strconv.Atoi(constraint); err == nil {
			name = "$" + constraint // an input tied to that output
		}
		switch {
		case strings.Contains(constraint, "*") || len(args) > 0 && !p.fitsBits(args[0].Type()):
			p.refuse(call, "it has inline PTX with the constraint %q", constraint)
		case strings.HasPrefix(constraint, "="):
			outputs++
		case len(args) > 0 && (constraint == "n" || constraint == "i") && args[0].Type().Kind() == llvm.IntegerKind:
			// It is written into the text as a signed number, whatever the instruction's width.
			a.registers[name], a.narrow[name], args = p.b.Cast(llvm.SExt, args[0], p.i64), true, args[1:]
		case len(args) > 0:
			a.registers[name], a.narrow[name], args = p.bits(args[0]), p.module.SizeOf(args[0].Type()) < 8, args[1:]
		}
	}
	for _, s := range statements {
		a.run(s)
	}
	results := make([]llvm.Value, outputs)
	for i := range results {
		results[i] = a.register(fmt.Sprint("$", i))
	}
	return p.aggregate(call.Type(), results)
}

func (a assembler) register(name string) llvm.Value {
	if value := a.registers[name]; value != 0 {
		return value
	}
	return a.i64.Zero()
}

// members returns the registers of "{a,b}" or "a|b".
func members(operand string) []string {
	return strings.FieldsFunc(operand, func(r rune) bool { return strings.ContainsRune("{},|", r) })
}

func (a assembler) run(s statement) {
	refuse := func() { a.refuse(a.call, "it uses the PTX instruction %s", s.opcode) }
	var targets []string
	operands := s.operands
	isBarrier := strings.HasPrefix(s.opcode[0], "bar") && !s.opcode.has("red")
	if len(operands) > 0 && !isBarrier && !slices.Contains(withoutValue, s.opcode[0]) {
		targets = members(operands[0])
		operands = operands[1:]
	}
	isPure := slices.Contains([]string{"mov", "selp", "fma"}, s.opcode[0]) || slices.Contains(arithmetic, s.opcode[0])
	var sources []llvm.Value
	for _, operand := range operands {
		for _, member := range members(operand) {
			source, ok := a.source(member, s.opcode.types())
			if !ok {
				refuse()
			}
			sources = append(sources, source)
		}
	}
	guard, known := a.source(cmp.Or(s.guard, "1"), nil)
	// Skipping an instruction with an effect would need a branch.
	if !known || s.guard != "" && (!isPure || s.opcode.has("cc")) || !a.implements(a.call, s.opcode, len(sources)) {
		refuse()
	}
	results, ok := a.evaluate(s.opcode, sources, len(targets))
	if !ok || len(results) < len(targets) {
		refuse()
	}
	types := s.opcode.types()
	for i, target := range targets {
		a.registers[target] = a.b.Select(a.truth(guard), results[i], a.register(target))
		a.narrow[target] = len(targets) > 1 && s.opcode[0] == "mov" || len(types) == 0 ||
			types[0].bits < 64 && !s.opcode.has("wide")
	}
}

func (a assembler) evaluate(o opcode, sources []llvm.Value, targets int) (results []llvm.Value, ok bool) {
	switch {
	case o[0] == "mov":
		return a.move(o, sources, targets), true
	case o.has("cc") || slices.Contains([]string{"addc", "subc", "madc"}, o[0]):
		return a.carry(o, sources)
	default:
		return a.emit(a.call, o, sources)
	}
}

// move translates mov, which also packs and unpacks.
func (a assembler) move(o opcode, sources []llvm.Value, targets int) (results []llvm.Value) {
	bits := o.types()[0].bits
	whole := a.i64.Zero()
	for i, source := range sources {
		part := a.bits(a.fromBits(source, a.Int(bits/len(sources))))
		whole = a.b.Binary(llvm.Or, whole, a.b.Binary(llvm.Shl, part, a.i64.Const(uint64(i*bits/len(sources)))))
	}
	for i := range targets {
		results = append(results, a.bits(a.fromBits(a.b.Binary(llvm.LShr, whole, a.i64.Const(uint64(i*bits/targets))), a.Int(bits/targets))))
	}
	return results
}

// carry translates the additions of several words: add.cc, addc, and the same of sub and mad.
func (a assembler) carry(o opcode, sources []llvm.Value) (results []llvm.Value, ok bool) {
	const flag = "the carry flag" // it lasts only within one piece of assembly
	name, takesCarry := strings.CutSuffix(o[0], "c")
	if takesCarry && a.registers[flag] == 0 {
		return nil, false
	}
	if name == "mad" {
		product, _ := a.emitArithmetic(opcode{"mul", map[bool]string{true: "hi", false: "lo"}[o.has("hi")], o.types()[0].name}, sources[:2])
		sources = slices.Concat(product, sources[2:])
	}
	bits := o.types()[0].bits
	wide := a.Int(128)
	carry := a.i64.Zero()
	// A GPU subtracts by adding the complement and one, so after sub.cc its flag means "no borrow".
	if name == "sub" {
		sources = []llvm.Value{sources[0], a.b.Binary(llvm.Xor, sources[1], a.i64.Const(math.MaxUint64))}
		carry = a.i64.Const(1)
	}
	if takesCarry {
		carry = a.registers[flag]
	}
	widen := func(v llvm.Value) llvm.Value { return a.b.Cast(llvm.ZExt, a.fromBits(v, a.Int(bits)), wide) }
	total := widen(carry)
	for _, term := range sources {
		total = a.b.Binary(llvm.Add, total, widen(term))
	}
	if o.has("cc") {
		a.registers[flag] = a.bits(a.truth(a.b.Binary(llvm.LShr, total, wide.Const(uint64(bits)))))
	}
	return []llvm.Value{a.b.Cast(llvm.Trunc, total, a.i64)}, true
}

// floatLiteral returns the bits of 0f3F800000, 0d3FF0000000000000 or 1.0 in an instruction of the type.
func floatLiteral(text string, t valueType) (bits uint64, ok bool) {
	number, err := strconv.ParseFloat(text, 64)
	if match := hexFloat.FindStringSubmatch(text); match != nil {
		bits, err = strconv.ParseUint(match[1], 16, 64)
		if len(match[1]) == 8 || t.float != llvm.FloatKind { // ptxas converts only a double to a float
			return bits, true
		}
		number = math.Float64frombits(bits)
	}
	switch t.float {
	case llvm.FloatKind:
		return uint64(math.Float32bits(float32(number))), err == nil
	case llvm.DoubleKind:
		return math.Float64bits(number), err == nil
	default:
		return 0, false
	}
}

// source evaluates a register, a negated predicate, an address or a literal.
func (a assembler) source(text string, types []valueType) (value llvm.Value, ok bool) {
	if value := a.registers[text]; value != 0 {
		return value, true
	}
	if name, negated := strings.CutPrefix(text, "!"); negated {
		return a.b.Binary(llvm.Xor, a.register(name), a.i64.Const(1)), a.registers[name] != 0
	}
	if address, indirect := strings.CutPrefix(text, "["); indirect {
		base, displacement, displaced := strings.Cut(strings.TrimSuffix(address, "]"), "+")
		value = a.registers[base]
		ok = a.registers[base] != 0 && !a.narrow[base]
		if !ok || !displaced {
			return value, ok
		}
		offset, ok := a.source(displacement, nil)
		return a.b.Binary(llvm.Add, value, offset), ok
	}
	if special, ok := strings.CutPrefix(text, "%"); ok {
		return a.special(a.call, special), true
	}
	if len(types) > 0 {
		if bits, isFloat := floatLiteral(text, types[len(types)-1]); isFloat {
			return a.i64.Const(bits), true
		}
	}
	if text == "WARP_SZ" {
		text = "32"
	}
	digits, negative := strings.CutPrefix(strings.TrimSuffix(text, "U"), "-")
	number, err := strconv.ParseUint(digits, 0, 64)
	if negative {
		number = -number
	}
	return a.i64.Const(number), err == nil
}
