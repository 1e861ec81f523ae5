// Package herd reads herdtools' C litmus tests, and gives them as threads for the checker or as an
// OpenMP program in MLIR. A recursive-descent parser compiles each thread to register code, which
// run.go interprets and mlir.go translates.
//
// Where herd7 and C differ, it follows herd7: a thread's registers have one scope and
// start at zero, *x is a plain access whatever the type of x, and arithmetic wraps.
package herd

import "github.com/irsift/irsift/internal/litmus/checker"

// The limits of a test, which bound the stack and the time that hostile input can take.
const (
	maxBytes   = 1 << 20
	maxThreads = 16
	maxDepth   = 100  // of statements, expressions and conditions
	maxSteps   = 1024 // instructions of a thread
	maxNames   = 256  // of locations, of a thread's registers, and of what is observed
)

// A Test is a parsed litmus test. Nothing changes it, so goroutines may share it.
type Test struct {
	Name string
	// Observed has what the final condition and the locations clause name, in herd7's
	// order: registers (0:r0) by thread and name, then locations (x) by name.
	Observed []string

	cells   []cell
	threads []program
	outcome []instruction // a read for each of Observed
}

// A cell is a location of the test, or an output: the memory through which an observed
// register reaches the main thread.
type cell struct {
	name     string
	initial  int32
	isOutput bool
}

// A program is the code of one thread.
type program struct {
	code      []instruction
	registers []string // their names; a temporary has none
}

// A register is an index into a thread's registers.
type register int16

const noRegister register = -1

// An operand is a register, or else a constant.
type operand struct {
	register register
	constant int32
}

func constant(value int32) operand { return operand{register: noRegister, constant: value} }

type opcode uint8

const (
	opMove        opcode = iota // result = a
	opCompute                   // result = a operator b
	opIf                        // unless a, go to target, which follows the matching opElse
	opElse                      // go to target; every opIf has one, so the structure can be recovered
	opRead                      // result = cell
	opWrite                     // cell = a
	opUpdate                    // result = cell; cell = result operator a
	opCompareSwap               // result = cell; cell = a, if result is b
	opFence
)

type instruction struct {
	opcode         opcode
	operator       operator
	order, failure checker.Order
	result         register
	a, b           operand
	cell, target   int
	site           *checker.Site
	change         change // of an update by a constant, made once to save an allocation in each step
}

func (in *instruction) assigns() bool {
	switch in.opcode {
	case opMove, opCompute, opRead, opUpdate, opCompareSwap:
		return true
	}
	return false
}

func (in *instruction) uses(r register) bool {
	switch in.opcode {
	case opCompute, opCompareSwap:
		return in.a.register == r || in.b.register == r
	case opMove, opIf, opWrite, opUpdate:
		return in.a.register == r
	}
	return false
}
