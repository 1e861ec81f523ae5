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

// compileStartup returns the function that runs the constructors and main, and exits.
func (m *Module) compileStartup(module *mlir.Op) *function {
	c := newCompiler(m, &function{})
	c.guarded(func() {
		for _, name := range byPriority(module, "llvm.mlir.global_dtors", "dtors") {
			c.atExit(c.constant(m.global(name)), c.constant(value{}))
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

// withExitHandlers compiles a use, under its lock, of the pointer to the list of the functions to call at the exit.
// An entry has the next one, a function and its argument.
func (c *compiler) withExitHandlers(use func(t *thread, list value)) {
	const name = "the list of atexit"
	list := c.pointerTo(origin{symbol: name}, func() object {
		return object{name: name, size: 2 * word.size, zeroed: true}
	})
	lock := c.constant(list.plus(word.size))
	c.lock(checker.Lock, lock)
	c.emit(func(t *thread) { use(t, list) })
	c.lock(checker.Unlock, lock)
}

func (c *compiler) atExit(callee, argument register) {
	c.withExitHandlers(func(t *thread, list value) {
		entry := t.allocate(exitHandler.size, word.size)
		t.writeAs(entry, &exitHandler, aggregate(t.read(list, word.size), t.get(callee), t.get(argument)))
		t.write(list, word.size, entry)
	})
}

var exitHandler = structOf([]string{"ptr", "ptr", "ptr"}, false)

func (c *compiler) exit(status register) {
	const next, callee, argument = 0, 1, 2
	handler := c.temporary()
	pop := func() {
		c.withExitHandlers(func(t *thread, list value) {
			t.set(handler, value{})
			if entry := t.read(list, word.size); entry.Bits != 0 {
				t.set(handler, t.readAs(entry, &exitHandler))
				t.write(list, word.size, t.get(handler).part(next))
			}
		})
	}
	if c.hasExitHandlers {
		pop()
		c.while(func(t *thread) bool { return t.get(handler).parts != nil }, func() {
			c.callBack(func(t *thread) (value, []value) {
				return t.get(handler).part(callee), []value{t.get(handler).part(argument)}
			})
			pop()
		})
	}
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
	defineRoutine("abort __assert_fail", 0, func(c *compiler, _ libraryCall) {
		c.end(c.constant(number(aborted)), false)
	})
	defineRoutine("atexit", 1, func(c *compiler, call libraryCall) {
		c.atExit(call.args[0], c.constant(value{}))
		c.returnZero(call)
	})
	defineRoutine("__cxa_atexit", 2, func(c *compiler, call libraryCall) {
		// That of std::ios_base::Init only flushes std::cout.
		matters := func(t *thread) bool { return t.objectAt(t.get(call.args[0])).name != "@_ZNSt8ios_base4InitD1Ev" }
		c.when(matters, func() { c.atExit(call.args[0], call.args[1]) })
		c.returnZero(call)
	})
	// The guard of a C++ static variable has a flag in its first byte. The second serves as its lock.
	lockOf := func(c *compiler, guard register) register {
		return c.compute(func(t *thread) value { return t.get(guard).plus(1) })
	}
	defineRoutine("__cxa_guard_acquire", 1, func(c *compiler, call libraryCall) {
		c.lock(checker.Lock, lockOf(c, call.args[0]))
		done := c.load(call.args[0], byteLayout, checker.Acquire)
		c.when(func(t *thread) bool {
			return t.branchOn(done) != 0
		}, func() {
			c.lock(checker.Unlock, lockOf(c, call.args[0]))
		})
		c.setReturn(call, func(t *thread) value { return boolean(t.get(done).Bits == 0) })
	})
	defineRoutine("__cxa_guard_release", 1, func(c *compiler, call libraryCall) {
		c.store(call.args[0], c.constant(number(1)), byteLayout, checker.Release)
		c.lock(checker.Unlock, lockOf(c, call.args[0]))
	})
}
