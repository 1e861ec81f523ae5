package herd

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// shortCircuit is the precedence of &&. Nothing but || is below it.
const shortCircuit = 2

// binaryOperator returns a precedence of zero for any other token.
func binaryOperator(token string) (o operator, precedence int) {
	switch token {
	case "||":
		return or, 1
	case "&&":
		return and, shortCircuit
	case "|":
		return or, 3
	case "^":
		return xor, 4
	case "&":
		return and, 5
	case "==":
		return equal, 6
	case "!=":
		return unequal, 6
	case "<":
		return less, 7
	case "<=":
		return atMost, 7
	case ">":
		return greater, 7
	case ">=":
		return atLeast, 7
	case "<<":
		return shiftLeft, 8
	case ">>":
		return shiftRight, 8
	case "+":
		return add, 9
	case "-":
		return subtract, 9
	case "*":
		return multiply, 10
	case "/":
		return divide, 10
	case "%":
		return remainder, 10
	}
	return 0, 0
}

// expression compiles one. Operands are evaluated from left to right.
func (p *parser) expression() operand {
	p.enter()
	defer p.leave()
	value := p.binary(0)
	if !p.accept("?") {
		return value
	}
	chosen := p.newRegister("")
	then := func() {
		p.assign(chosen, p.expression())
		p.expect(":")
	}
	otherwise := func() { p.assign(chosen, p.expression()) }
	p.branch(value, then, otherwise)
	// A copy, because assign may redirect the last instruction, and both arms set chosen.
	return p.produce(instruction{opcode: opMove, a: operand{register: chosen}})
}

// binary parses by precedence climbing: it takes the operators whose precedence is above that one.
func (p *parser) binary(above int) operand {
	left := p.unary()
	for {
		operator, precedence := binaryOperator(p.token)
		if precedence <= above {
			return left
		}
		p.next()
		if precedence > shortCircuit {
			left = p.compute(operator, left, p.binary(precedence))
		} else {
			left = p.logical(operator, left, precedence)
		}
	}
}

// logical compiles the right of && or ||, which runs only if the left does not decide.
func (p *parser) logical(o operator, left operand, precedence int) operand {
	left = p.compute(unequal, left, constant(0))
	right := p.newRegister("")
	evaluate := func() { p.assign(right, p.compute(unequal, p.binary(precedence), constant(0))) }
	if o == and {
		p.branch(left, evaluate, func() {})
	} else {
		p.branch(left, func() {}, evaluate)
	}
	return p.compute(o, left, operand{register: right})
}

func (p *parser) unary() operand {
	p.enter()
	defer p.leave()
	line := p.line
	switch {
	case p.atNumber():
		return constant(p.number())
	case p.token == "-":
		if after := p.peek(); after != "" && isDigit(after[0]) {
			return constant(p.number())
		}
		p.next()
		return p.compute(subtract, constant(0), p.unary())
	case p.accept("+"):
		return p.unary()
	case p.accept("!"):
		return p.compute(equal, p.unary(), constant(0))
	case p.accept("~"):
		return p.compute(xor, p.unary(), constant(-1))
	case p.accept("*"):
		return p.read(p.pointer(), checker.Plain, line)
	case p.accept("("):
		return p.parenthesised()
	case p.token == "&":
		p.fail(pointerValues)
	}
	return p.identifier()
}

func (p *parser) parenthesised() operand {
	if p.accept("void") || isTypeWord(p.token) && p.optionalType() {
		p.rejectPointer()
		p.expect(")")
		return p.unary()
	}
	value := p.expression()
	p.expect(")")
	return value
}

func (p *parser) identifier() operand {
	line := p.line
	name := p.name("an expression")
	if p.token == "(" || p.token == "{" { // the kernel's primitives have a tag in braces
		return p.call(name, line)
	}
	index := slices.Index(p.registers, name)
	switch {
	case index >= 0:
	case name == "true":
		return constant(1)
	case name == "false":
		return constant(0)
	case p.findParameter(name) >= 0:
		p.fail(quote(name) + " is a pointer, and " + pointerValues)
	default:
		p.fail(quote(name) + " is not declared")
	}
	return operand{register: register(index)}
}

// pointer reads an address, which can only be a parameter, and returns its cell.
func (p *parser) pointer() int {
	if p.token == "*" || p.token == "(" {
		p.fail("an address must be the name of a parameter; " + pointerValues)
	}
	if p.token == "&" {
		p.fail(`"&" is not supported; an address must be the name of a parameter`)
	}
	return p.pointee(p.name("a location"))
}

func (p *parser) pointee(name string) int {
	index := p.findParameter(name)
	if index < 0 && slices.Contains(p.registers, name) {
		p.fail(quote(name) + " is a register, and " + pointerValues)
	} else if index < 0 {
		p.fail(quote(name) + " is not a parameter of this thread")
	}
	return index
}
