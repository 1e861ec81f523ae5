package herd

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file translates accesses and fences. It uses OpenMP's atomics where they can say the same, and LLVM's otherwise.

var llvmUpdates = [...]string{add: "add", subtract: "sub", and: "_and", or: "_or", xor: "_xor", replace: "xchg"}

func llvmOrder(order checker.Order) string {
	if order == checker.Relaxed {
		return "monotonic"
	}
	return order.String()
}

func (s *section) read(at int) {
	in := &s.code[at]
	if in.order == checker.Plain {
		s.define(in.result, load(s.cell(in.cell)))
		return
	}
	order := ""
	if in.order != checker.Relaxed { // LLVM 19 knows only the second name
		kind := "#omp<memoryorderkind " + in.order.String() + ">"
		order = ", memory_order = " + kind + ", memory_order_val = " + kind
	}
	into := s.destination(in.result)
	s.add(atomicRead(s.cell(in.cell), into, order))
	s.fetch(at, into)
}

func atomicRead(from, into, order string) string {
	const format = `"omp.atomic.read"(%s, %s) <{element_type = i32%s}> : (!llvm.ptr, !llvm.ptr) -> ()`
	return fmt.Sprintf(format, from, into, order)
}

// destination returns the cell that an OpenMP atomic reads the register into. That is
// its output if nothing else assigns it, which is how people write such a test.
func (s *section) destination(r register) string {
	output := -1
	assignments := 0
	for i := range s.code {
		in := &s.code[i]
		if in.assigns() && in.result == r {
			assignments++
		} else if s.writesOutput(in) && in.uses(r) {
			output = in.cell
		}
	}
	if output >= 0 && assignments == 1 {
		s.inOutput[r] = true
		return s.cell(output)
	}
	scratch := "%scratch-P" + strconv.Itoa(s.number)
	if !slices.Contains(s.scratch, scratch) {
		s.scratch = append(s.scratch, scratch)
	}
	return scratch
}

// fetch makes a value of what the atomic there has read, if one is needed.
func (s *section) fetch(at int, from string) {
	if r := s.code[at].result; s.needed(r, at+1) {
		s.define(r, load(from))
	}
}

func (s *section) write(in *instruction) {
	switch {
	case s.writesOutput(in) && (in.a.register == noRegister || s.inOutput[in.a.register]):
		// The output has that value already.
	case in.order == checker.Plain:
		s.add(store(s.integer(in.a), s.cell(in.cell)))
	default:
		const format = "omp.atomic.write %s = %s memory_order(%s) : !llvm.ptr, i32"
		s.add(fmt.Sprintf(format, s.cell(in.cell), s.integer(in.a), in.order))
	}
}

func (s *section) update(at int) {
	in := &s.code[at]
	cell := s.cell(in.cell)
	by := s.integer(in.a)
	// An OpenMP update may not be acq_rel, and has no form for an exchange.
	// And lowering folds one whose operand proves to be 0 or -1, which LLVM 19 then rejects.
	mayFold := in.a.register != noRegister || in.a.constant == 0 || in.a.constant == -1
	if in.operator == replace || in.order == checker.AcqRel || mayFold {
		const format = "llvm.atomicrmw %s %s, %s %s : !llvm.ptr, i32"
		s.define(in.result, fmt.Sprintf(format, llvmUpdates[in.operator], cell, by, llvmOrder(in.order)))
		return
	}
	old := s.fresh("old")
	updated := s.fresh("new")
	update := func(clause string) []string {
		return []string{
			"omp.atomic.update " + clause + cell + " : !llvm.ptr {",
			"^bb0(" + old + ": i32):",
			fmt.Sprintf("  %s = arith.%s %s, %s : i32", updated, arithmetic[in.operator], old, by),
			"  omp.yield(" + updated + " : i32)",
			"}",
		}
	}
	clause := "memory_order(" + in.order.String() + ") "
	if in.order != checker.Acquire && !s.needed(in.result, at+1) { // only a capture may acquire
		s.add(update(clause)...)
		return
	}
	into := s.destination(in.result)
	s.add(region("omp.atomic.capture "+clause+"{", []string{atomicRead(cell, into, "")}, update("")...)...)
	s.fetch(at, into)
}

func (s *section) compareSwap(in *instruction) {
	pair := s.temporary(fmt.Sprintf("llvm.cmpxchg %s, %s, %s %s %s : !llvm.ptr, i32",
		s.cell(in.cell), s.integer(in.b), s.integer(in.a), llvmOrder(in.order), llvmOrder(in.failure)))
	s.define(in.result, "llvm.extractvalue "+pair+"[0] : !llvm.struct<(i32, i1)>")
}

func (s *section) fence(order checker.Order) {
	if order == checker.SeqCst {
		s.add("omp.flush")
	} else {
		s.add("llvm.fence " + order.String())
	}
}
