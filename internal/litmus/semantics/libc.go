package semantics

import (
	"bytes"
	"math"
	"strconv"
	"strings"
)

// This file models libc's memory and strings, C++'s new and delete, and those of libm's functions that are exact.

// bytesAt reads a range, all of which must be defined.
func (t *thread) bytesAt(pointer value, size uint64) []byte {
	var read []byte
	for i := range size {
		read = append(read, byte(t.field(pointer, i, 1)))
	}
	return read
}

// stringAt reads up to a null byte, or up to the limit if that is not negative.
func (t *thread) stringAt(pointer value, limit int) string {
	var text []byte
	for len(text) != limit {
		character := byte(t.field(pointer, uint64(len(text)), 1))
		if character == 0 {
			break
		}
		text = append(text, character)
	}
	return string(text)
}

func (t *thread) stringOf(r register) string { return t.stringAt(t.get(r), -1) }

func (t *thread) writeText(pointer value, text string) {
	for i, character := range []byte(text) {
		t.write(pointer.plus(uint64(i)), 1, number(uint64(character)))
	}
}

// difference returns what glibc's comparisons do: the difference of the first bytes that differ.
func difference(a, b []byte) value {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return fromInt(int(a[i]) - int(b[i]))
		}
	}
	return number(0)
}

func init() {
	defineMemoryFunctions()
	defineStringFunctions()
	defineConstant("sleep usleep sched_yield", 0) // every schedule is searched anyway
	defineRoutine("abs labs llabs", 1, func(c *compiler, call libraryCall) { c.purely(call, operators["intr.abs"]) })
	for name, operator := range map[string]string{
		"sqrt": "intr.sqrt", "fabs": "intr.fabs", "floor": "intr.floor", "ceil": "intr.ceil", "trunc": "intr.trunc",
		"round": "intr.round", "rint": "intr.rint", "nearbyint": "intr.rint", "fmod": "frem",
		"fmax": "intr.maxnum", "fmin": "intr.minnum", "copysign": "intr.copysign",
	} {
		defineRoutine(name+" "+name+"f", 1, func(c *compiler, call libraryCall) { c.purely(call, operators[operator]) })
	}
	defineRoutine("pow powf", 2, func(c *compiler, call libraryCall) { c.purely(call, exactPower) })
}

func (c *compiler) purely(call libraryCall, o operator) {
	if len(call.results) > 0 {
		direct := *call.op
		direct.Operands = call.operands
		c.pure(&direct, o)
	}
}

// exactPower is pow where both operands and the result are small whole numbers, so that nothing is rounded.
func exactPower(l format, a, b uint64) (uint64, bool) {
	const largest = 1 << 24
	base := l.toFloat(a)
	exponent := l.toFloat(b)
	result := math.Pow(base, exponent)
	if base != math.Trunc(base) || exponent != math.Trunc(exponent) || exponent < 0 || math.Abs(result) > largest {
		unsupported("the result of pow depends on how libm rounds")
	}
	return l.fromFloat(result), true
}

func defineMemoryFunctions() {
	defineFunction("malloc _Znwm _Znam omp_alloc", 1, func(t *thread, args []register) value {
		return t.allocate(t.branchOn(args[0]), 0)
	})
	defineFunction("aligned_alloc omp_aligned_alloc __kmpc_alloc", 2, func(t *thread, args []register) value {
		return t.allocate(t.branchOn(args[1]), 0)
	})
	defineFunction("__kmpc_aligned_alloc", 3, func(t *thread, args []register) value {
		return t.allocate(t.branchOn(args[2]), 0)
	})
	defineProcedure("posix_memalign", 3, func(t *thread, args []register) {
		t.write(t.get(args[0]), word.size, t.allocate(t.branchOn(args[2]), 0))
	})
	defineFunction("calloc omp_calloc", 2, func(t *thread, args []register) value {
		return t.allocateAs(zeroed, min(t.branchOn(args[0]), math.MaxInt32)*min(t.branchOn(args[1]), math.MaxInt32), 0)
	})
	defineFunction("realloc", 2, func(t *thread, args []register) value {
		old := t.get(args[0])
		size := t.branchOn(args[1])
		if size == 0 {
			unsupported("realloc is asked for no bytes")
		}
		moved := t.allocate(size, 0)
		t.copyBytes(moved, old, min(size, t.objectAt(old).size))
		t.free(old)
		return moved
	})
	defineProcedure("free _ZdlPv _ZdaPv _ZdlPvm _ZdaPvm omp_free", 1, func(t *thread, args []register) {
		t.free(t.get(args[0]))
	})
	defineProcedure("__kmpc_free", 2, func(t *thread, args []register) { t.free(t.get(args[1])) })
	for _, name := range []string{"memcpy", "memmove"} {
		defineFunction(name, 3, func(t *thread, args []register) value {
			t.memcpy(t.get(args[0]), t.get(args[1]), t.branchOn(args[2]), name == "memmove")
			return t.get(args[0])
		})
	}
	defineFunction("memset", 3, func(t *thread, args []register) value {
		t.fill(t.get(args[0]), t.branchOn(args[2]), t.get(args[1]))
		return t.get(args[0])
	})
}

func defineStringFunctions() {
	defineFunction("memcmp bcmp", 3, func(t *thread, args []register) value {
		size := t.branchOn(args[2])
		return difference(t.bytesAt(t.get(args[0]), size), t.bytesAt(t.get(args[1]), size))
	})
	defineFunction("strlen", 1, func(t *thread, args []register) value { return fromInt(len(t.stringOf(args[0]))) })
	compare := func(t *thread, args []register, limit int) value {
		terminated := func(r register) []byte { return []byte(t.stringAt(t.get(r), limit) + "\x00") }
		return difference(terminated(args[0]), terminated(args[1]))
	}
	defineFunction("strcmp", 2, func(t *thread, args []register) value { return compare(t, args, -1) })
	defineFunction("strncmp", 3, func(t *thread, args []register) value {
		return compare(t, args, int(t.branchOn(args[2])))
	})
	defineFunction("strcpy", 2, func(t *thread, args []register) value {
		t.writeText(t.get(args[0]), t.stringOf(args[1])+"\x00")
		return t.get(args[0])
	})
	defineFunction("strcat", 2, func(t *thread, args []register) value {
		t.writeText(t.get(args[0]).plus(uint64(len(t.stringOf(args[0])))), t.stringOf(args[1])+"\x00")
		return t.get(args[0])
	})
	defineFunction("strchr", 2, func(t *thread, args []register) value {
		return found(t.get(args[0]), bytes.IndexByte([]byte(t.stringOf(args[0])+"\x00"), byte(t.branchOn(args[1]))))
	})
	defineFunction("strrchr", 2, func(t *thread, args []register) value {
		return found(t.get(args[0]), strings.LastIndexByte(t.stringOf(args[0])+"\x00", byte(t.branchOn(args[1]))))
	})
	defineFunction("atoi atol", 1, func(t *thread, args []register) value {
		x, err := strconv.ParseInt(t.stringOf(args[0]), 10, 32)
		if err != nil {
			unsupported("atoi is given more than a small number")
		}
		return number(uint64(x))
	})
}

// found returns the pointer to a byte of a string, or null for a negative index.
func found(text value, index int) value {
	if index < 0 {
		return value{}
	}
	return text.plus(uint64(index))
}
