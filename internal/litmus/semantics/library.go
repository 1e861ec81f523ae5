package semantics

import (
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// This file has the table of the functions that a program may call without defining them.
// Files named libc, libomp and flang fill it.

type libraryCall struct {
	name          string
	args, results []register
	op            *mlir.Op
	operands      []*mlir.Value // of args
}

// A routine is a function that a program need not define. Most of libomp's take a source location
// and a thread's number first.
type routine struct {
	params  int // the least that a call must pass
	compile func(*compiler, libraryCall)
}

var library = map[string]routine{}

// defineRoutine adds routines, whose names are separated by spaces.
func defineRoutine(names string, params int, compile func(*compiler, libraryCall)) {
	for name := range strings.FieldsSeq(names) {
		library[name] = routine{params: params, compile: compile}
	}
}

// defineFunction adds routines that give their result at once, from plain accesses alone.
func defineFunction(names string, params int, run func(t *thread, args []register) value) {
	defineRoutine(names, params, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value { return run(t, call.args) })
	})
}

// defineProcedure is defineFunction for routines that return nothing, or always zero.
func defineProcedure(names string, params int, run func(t *thread, args []register)) {
	defineFunction(names, params, func(t *thread, args []register) value {
		run(t, args)
		return value{}
	})
}

// defineConstant adds routines that do nothing but return a number.
func defineConstant(names string, result uint64) {
	defineFunction(names, 0, func(*thread, []register) value { return number(result) })
}

func (c *compiler) callLibrary(call libraryCall) {
	called := call.name
	r, known := library[called]
	// Fortran's names of OpenMP's routines take addresses, as C's do only for a lock.
	if name, isFortran := strings.CutSuffix(call.name, "_"); !known && isFortran && strings.HasPrefix(name, "omp_") {
		r, known = library[name]
		known = known && (len(call.args) == 0 || strings.HasSuffix(name, "_lock"))
		call.name = name
	}
	switch {
	case !known:
		unsupported("it calls %s, which the checker does not know", called)
	case len(call.args) < r.params || len(call.results) > 1:
		unsupported("it calls %s with another signature than the library's", call.name)
	}
	r.compile(c, call)
}

// setReturn compiles the call's result, which the caller may ignore.
func (c *compiler) setReturn(call libraryCall, result func(*thread) value) {
	if len(call.results) == 0 {
		c.emit(func(t *thread) { result(t) })
		return
	}
	l := layoutOf(call.op.Results[0].Type)
	c.emit(func(t *thread) {
		v := result(t)
		if !l.isAggregate() && !l.isWide() {
			v.Bits = l.wrap(v.Bits)
		}
		t.set(call.results[0], v)
	})
}

func (c *compiler) returnZero(call libraryCall) {
	c.setReturn(call, func(*thread) value { return value{} })
}

// intOf returns an argument of C's type int.
func (t *thread) intOf(r register) int { return int(int32(t.branchOn(r))) }

func fromInt(x int) value { return number(uint64(x)) }

// field reads a number that the library's control flow depends on.
func (t *thread) field(pointer value, offset, size uint64) uint64 {
	return t.decideBy(t.read(pointer.plus(offset), size).Value)
}

// callBack compiles a call of the function that a pointer gives, unless that is null.
func (c *compiler) callBack(target func(*thread) (callee value, args []value)) {
	c.emit(func(t *thread) {
		if callee, args := target(t); t.decideBy(callee.Value) != 0 {
			t.call(t.codeAt(callee), args, nil)
		}
	})
}
