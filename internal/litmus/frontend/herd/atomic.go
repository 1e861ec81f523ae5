package herd

import (
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file reads the calls of <stdatomic.h>.

var orders = map[string]checker.Order{
	"memory_order_relaxed": checker.Relaxed,
	"memory_order_consume": checker.Acquire, // as every compiler has it
	"memory_order_acquire": checker.Acquire,
	"memory_order_release": checker.Release,
	"memory_order_acq_rel": checker.AcqRel,
	"memory_order_seq_cst": checker.SeqCst,
}

var updates = map[string]operator{
	"atomic_exchange":  replace,
	"atomic_fetch_add": add,
	"atomic_fetch_sub": subtract,
	"atomic_fetch_and": and,
	"atomic_fetch_or":  or,
	"atomic_fetch_xor": xor,
}

// voidCall reads a call that has no value, or else nothing.
func (p *parser) voidCall() bool {
	line := p.line
	function, explicit := strings.CutSuffix(p.token, "_explicit")
	switch {
	case function == "atomic_store":
		p.next()
		cell := p.firstArgument()
		p.expect(",")
		value := p.expression()
		order := p.oneWayOrder(explicit, checker.Acquire, "a store")
		p.access(instruction{opcode: opWrite, cell: cell, a: value, order: order}, line)
	case p.accept("atomic_thread_fence"):
		p.expect("(")
		if order := p.order(); order != checker.Relaxed {
			p.emit(instruction{opcode: opFence, order: order, site: &checker.Site{Line: line}})
		}
	default:
		return false
	}
	p.expect(")")
	return true
}

// call reads the arguments of a function that has a value.
func (p *parser) call(name string, line int) (value operand) {
	function, explicit := strings.CutSuffix(name, "_explicit")
	switch function {
	case "atomic_load":
		cell := p.firstArgument()
		value = p.read(cell, p.oneWayOrder(explicit, checker.Release, "a load"), line)
	case "atomic_compare_exchange_strong":
		value = p.compareSwap(explicit, line)
	default:
		operator, known := updates[function]
		if !known {
			p.rejectCall(name)
		}
		in := instruction{opcode: opUpdate, operator: operator, cell: p.firstArgument()}
		p.expect(",")
		in.a = p.expression()
		in.order = p.orderArgument(explicit)
		if in.a.register == noRegister {
			in.change = updateBy(operator, word{bits: in.a.constant})
		}
		value = p.access(in, line)
	}
	p.expect(")")
	return value
}

// compareSwap reads *expected plainly, and on failure writes it plainly, as herd7 does.
func (p *parser) compareSwap(explicit bool, line int) operand {
	in := instruction{opcode: opCompareSwap, cell: p.firstArgument()}
	p.expect(",")
	expected := p.pointer()
	p.expect(",")
	in.a = p.expression()
	in.order = p.orderArgument(explicit)
	in.failure = p.oneWayOrder(explicit, checker.Release, "a failed compare-and-swap")
	in.b = p.read(expected, checker.Plain, line)
	old := p.access(in, line)
	writeBack := func() { p.access(instruction{opcode: opWrite, cell: expected, a: old}, line) }
	p.branch(p.compute(unequal, old, in.b), writeBack, func() {})
	return p.compute(equal, old, in.b)
}

func (p *parser) firstArgument() int {
	p.expect("(")
	return p.pointer()
}

func (p *parser) order() checker.Order {
	order, known := orders[p.token]
	if !known {
		p.expected("a memory order")
	}
	p.next()
	return order
}

func (p *parser) orderArgument(explicit bool) checker.Order {
	if !explicit {
		return checker.SeqCst
	}
	p.expect(",")
	return p.order()
}

// oneWayOrder reads the order of what only reads or only writes.
func (p *parser) oneWayOrder(explicit bool, forbidden checker.Order, what string) checker.Order {
	order := p.orderArgument(explicit)
	if order == forbidden || order == checker.AcqRel {
		p.fail("C does not allow " + what + " to be " + order.String())
	}
	return order
}

// kernelPrefixes start the Linux kernel's primitives, whose memory model is not C's.
var kernelPrefixes = []string{
	"READ_ONCE", "WRITE_ONCE", "ATOMIC_INIT", "smp_", "rcu_", "srcu_", "synchronize_", "spin_", "xchg", "cmpxchg",
	"atomic_read", "atomic_set", "atomic_add", "atomic_sub", "atomic_inc", "atomic_dec",
	"atomic_xchg", "atomic_cmpxchg",
}

func (p *parser) rejectCall(name string) {
	if strings.HasPrefix(name, "atomic_store") || name == "atomic_thread_fence" {
		p.fail(quote(name) + " has no value")
	}
	for _, prefix := range kernelPrefixes {
		if strings.HasPrefix(name, prefix) {
			p.fail(quote(name) + " is a Linux-kernel macro; only C11 atomics are supported")
		}
	}
	p.fail("the function " + quote(name) + " is not supported")
}
