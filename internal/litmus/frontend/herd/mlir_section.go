package herd

import (
	"fmt"
	"slices"
	"strings"
)

var arithmetic = [...]string{
	add: "addi", subtract: "subi", multiply: "muli", divide: "divsi", remainder: "remsi",
	and: "andi", or: "ori", xor: "xori", shiftLeft: "shli", shiftRight: "shrsi",
	equal: "cmpi eq,", unequal: "cmpi ne,",
	less: "cmpi slt,", atMost: "cmpi sle,", greater: "cmpi sgt,", atLeast: "cmpi sge,",
}

// A section turns one thread into lines of MLIR. Registers become SSA values.
type section struct {
	*module
	program
	number   int
	lines    []string
	held     []ssaValue // by each register
	inOutput []bool     // for each register, whether it was read straight into its output
}

// An ssaValue with no name is the zero that a register starts with.
type ssaValue struct {
	name string
	flag bool // an i1, which is widened only where an int is needed
}

func (m *module) section(number int) []string {
	s := section{module: m, program: m.test.threads[number], number: number}
	s.held = make([]ssaValue, len(s.registers))
	s.inOutput = make([]bool, len(s.registers))
	s.block(0, len(s.code))
	return s.lines
}

func (s *section) add(lines ...string) { s.lines = append(s.lines, lines...) }

func (s *section) temporary(op string) string {
	name := s.fresh("")
	s.add(name + " = " + op)
	return name
}

func (s *section) define(r register, op string) {
	s.held[r] = ssaValue{name: s.fresh(s.registers[r])}
	s.add(s.held[r].name + " = " + op)
}

func (s *section) get(o operand) ssaValue {
	if o.register == noRegister {
		return ssaValue{name: s.constant(o.constant)}
	}
	return s.held[o.register]
}

func (s *section) integer(o operand) string { return s.widen(s.get(o)) }

func (s *section) widen(v ssaValue) string {
	switch {
	case v.name == "":
		return s.constant(0)
	case v.flag:
		return s.temporary("arith.extui " + v.name + " : i1 to i32")
	}
	return v.name
}

func (s *section) writesOutput(in *instruction) bool {
	return in.opcode == opWrite && s.test.cells[in.cell].isOutput
}

// needed reports whether code from there on wants the register as a value.
func (s *section) needed(r register, from int) bool {
	return slices.ContainsFunc(s.code[from:], func(in instruction) bool {
		return in.uses(r) && (!s.inOutput[r] || !s.writesOutput(&in))
	})
}

func (s *section) block(from, to int) {
	for at := from; at < to; at++ {
		switch in := &s.code[at]; in.opcode {
		case opMove:
			s.held[in.result] = s.get(in.a)
		case opCompute:
			a := s.integer(in.a)
			b := s.integer(in.b)
			s.define(in.result, fmt.Sprintf("arith.%s %s, %s : i32", arithmetic[in.operator], a, b))
			s.held[in.result].flag = in.operator.compares()
		case opIf:
			at = s.branch(at) - 1
		case opRead:
			s.read(at)
		case opWrite:
			s.write(in)
		case opUpdate:
			s.update(at)
		case opCompareSwap:
			s.compareSwap(in)
		case opFence:
			s.fence(in.order)
		}
	}
}

// branch writes the opIf there as an scf.if, which yields the registers that its
// arms leave different. It returns where the code goes on.
func (s *section) branch(at int) (end int) {
	middle := s.code[at].target
	end = s.code[middle-1].target
	condition := s.get(s.code[at].a)
	if !condition.flag {
		condition.name = s.temporary("arith.cmpi ne, " + s.widen(condition) + ", " + s.constant(0) + " : i32")
	}
	then := s.arm(at+1, middle-1)
	otherwise := s.arm(middle, end)

	var results, thenValues, otherwiseValues []string
	for r := range s.held {
		if then.held[r] == otherwise.held[r] {
			s.held[r] = then.held[r]
		} else if s.needed(register(r), end) {
			s.held[r] = ssaValue{name: s.fresh(s.registers[r])}
			results = append(results, s.held[r].name)
			thenValues = append(thenValues, then.widen(then.held[r]))
			otherwiseValues = append(otherwiseValues, otherwise.widen(otherwise.held[r]))
		}
	}
	opening := "scf.if " + condition.name + " {"
	if len(results) > 0 {
		opening = fmt.Sprintf("%s = scf.if %s -> (%s) {",
			strings.Join(results, ", "), condition.name, types(len(results)))
		then.add(terminator("scf.yield", thenValues))
		otherwise.add(terminator("scf.yield", otherwiseValues))
	}
	s.add(region(opening, then.lines)...)
	if len(otherwise.lines) > 0 {
		s.lines = append(s.lines[:len(s.lines)-1], region("} else {", otherwise.lines)...)
	}
	return end
}

func (s *section) arm(from, to int) *section {
	arm := *s
	arm.lines = nil
	arm.held = slices.Clone(s.held)
	arm.block(from, to)
	return &arm
}
