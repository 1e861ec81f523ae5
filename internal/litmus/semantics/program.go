package semantics

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/mlir"
)

// This file starts and ends a whole program, as the C runtime does.

// aborted is the status that a shell gives a program that SIGABRT ends.
const aborted = 128 + 6

// An exitHandler is a function to call at the end of the program.
type exitHandler struct{ callee, argument value }

// compileStartup returns the function that runs the constructors and main, and exits.
func (m *Module) compileStartup(module *mlir.Op) *function {
	c := newCompiler(m, &function{})
	c.guarded(func() {
		for _, name := range byPriority(module, "llvm.mlir.global_dtors", "dtors") {
			c.emit(func(t *thread) { t.atExit(exitHandler{callee: m.global(name)}) })
		}
		for _, name := range byPriority(module, "llvm.mlir.global_ctors", "ctors") {
			c.callBack(func(*thread) (value, []value) { return m.global(name), nil })
		}
		status := c.temporary()
		results := []register{status}
		if strings.Contains(m.symbols["main"].Properties.Get("function_type"), "<void") {
			unsupported("main returns no exit status")
		}
		c.emit(func(t *thread) {
			argv := t.allocateAs(zeroed, 2*word.size, word.size)
			t.write(argv, word.size, m.unknownObject("the program's name"))
			t.call(m.functions["main"], []value{number(1), argv, m.unknownObject("the environment")}, results)
		})
		c.exit(status)
	})
	return c.function
}

// byPriority returns the functions of a list of constructors or destructors, from the lowest number.
func byPriority(module *mlir.Op, list, property string) (names []string) {
	for _, op := range module.Regions[0].Blocks[0].Ops {
		if op.Name != list {
			continue
		}
		functions := split(inside(op.Properties.Get(property)))
		priorities := split(inside(op.Properties.Get("priorities")))
		order := make([]int, len(functions))
		for i := range order {
			order[i] = i
		}
		slices.SortStableFunc(order, func(a, b int) int { return integer(priorities[a]) - integer(priorities[b]) })
		for _, i := range order {
			names = append(names, symbol(functions[i]))
		}
	}
	return names
}

// unknownObject returns a pointer that may be passed around, but not followed.
func (m *Module) unknownObject(name string) value {
	return m.pointerTo(origin{symbol: name}, func() object { return object{name: name, pending: true} })
}

func (t *thread) atExit(handler exitHandler) {
	if t.id != 0 {
		unsupported("a thread of a team registers a function to call at the exit")
	}
	t.runtime.exitHandlers = append(slices.Clip(t.runtime.exitHandlers), handler)
}

func (c *compiler) exit(status register) {
	c.while(func(t *thread) bool { return len(t.runtime.exitHandlers) > 0 }, func() {
		c.callBack(func(t *thread) (value, []value) {
			last := len(t.runtime.exitHandlers) - 1
			handler := t.runtime.exitHandlers[last]
			t.runtime.exitHandlers = t.runtime.exitHandlers[:last]
			return handler.callee, []value{handler.argument}
		})
	})
	c.end(status, true)
}

// end compiles the last action of a program. Unless it flushes, what stdout has buffered is lost.
func (c *compiler) end(status register, flushes bool) {
	printed := c.print(func(*thread) piece { return piece{} })
	c.emit(func(t *thread) {
		if t.get(status).Poison {
			undefined("the exit status is uninitialised, freed or poison")
		}
		outcome := []int64{int64(uint8(t.branchOn(status)))}
		for _, character := range c.output.text(t.get(printed).Bits, flushes) {
			outcome = append(outcome, int64(character))
		}
		t.work += len(outcome)
		t.act(checker.Action{Kind: checker.Exit, Outcome: outcome}, noRegister)
	})
}

func init() {
	defineRoutine("exit _FortranAExit", 1, func(c *compiler, call libraryCall) { c.exit(call.args[0]) })
	defineRoutine("_exit _Exit", 1, func(c *compiler, call libraryCall) { c.end(call.args[0], false) })
	defineRoutine("abort __assert_fail", 0, func(c *compiler, _ libraryCall) { c.end(c.constant(number(aborted)), false) })
	defineProcedure("atexit", 1, func(t *thread, args []register) { t.atExit(exitHandler{callee: t.get(args[0])}) })
	defineProcedure("__cxa_atexit", 2, func(t *thread, args []register) {
		if t.objectAt(t.get(args[0])).name != "@_ZNSt8ios_base4InitD1Ev" { // which only flushes std::cout
			t.atExit(exitHandler{callee: t.get(args[0]), argument: t.get(args[1])})
		}
	})
	// The guard of a C++ static variable has a flag in its first byte. The second serves as its lock.
	lockOf := func(c *compiler, guard register) register {
		return c.compute(func(t *thread) value { return t.get(guard).plus(1) })
	}
	defineRoutine("__cxa_guard_acquire", 1, func(c *compiler, call libraryCall) {
		c.lock(checker.Lock, lockOf(c, call.args[0]))
		done := c.load(call.args[0], byteLayout, checker.Acquire)
		c.when(func(t *thread) bool { return t.branchOn(done) != 0 }, func() { c.lock(checker.Unlock, lockOf(c, call.args[0])) })
		c.setReturn(call, func(t *thread) value { return boolean(t.get(done).Bits == 0) })
	})
	defineRoutine("__cxa_guard_release", 1, func(c *compiler, call libraryCall) {
		c.store(call.args[0], c.constant(number(1)), byteLayout, checker.Release)
		c.lock(checker.Unlock, lockOf(c, call.args[0]))
	})
}
