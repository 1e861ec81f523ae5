package semantics

import (
	"math"
	"strconv"

	"github.com/irsift/irsift/internal/litmus/semantics/printing"
)

// This file models C's output, and the simplest uses of std::cout.

const (
	standardOutput = "stdout"
	standardError  = "stderr"
)

// isStream reports whether libc has a global of that name, which points to a FILE. Here it points to itself.
func isStream(name string) bool { return name == standardOutput || name == standardError }

// isStandardOutput is false for stderr, which is no part of an outcome.
func (t *thread) isStandardOutput(stream register) bool {
	switch t.objectAt(t.get(stream)).name {
	case "@" + standardOutput, "@_ZSt4cout":
		return true
	case "@" + standardError, "@_ZSt4cerr":
		return false
	}
	unsupported("it writes to another stream than stdout and stderr")
	return false
}

// printfArguments implements printing.Arguments.
type printfArguments struct {
	thread *thread
	call   libraryCall
	next   int
}

func (a *printfArguments) take(float bool) value {
	if a.next >= len(a.call.args) {
		undefined("%s has too few arguments for its format", a.call.name)
	}
	l := layoutOf(a.call.operands[a.next].Type)
	if l.float != float || l.isAggregate() {
		undefined("an argument of %s has another type than its format says", a.call.name)
	}
	v := a.thread.get(a.call.args[a.next])
	a.next++
	a.thread.shown(v)
	if l.isWide() && float {
		a.thread.shown(v.upper())
		rounded, accuracy := l.toBigFloat(v).Float64()
		if accuracy != 0 {
			unsupported("it prints a long double that is no double")
		}
		return number(math.Float64bits(rounded))
	}
	return v
}

func (a *printfArguments) Integer(bits int) uint64 {
	v := a.take(false)
	if bits > layoutOf(a.call.operands[a.next-1].Type).bits {
		undefined("an argument of %s is narrower than its format says", a.call.name)
	}
	return v.Bits
}

func (a *printfArguments) Float() float64 { return math.Float64frombits(a.take(true).Bits) }

func (a *printfArguments) String(limit int) string {
	a.next++
	if a.next > len(a.call.args) {
		undefined("%s has too few arguments for its format", a.call.name)
	}
	return a.thread.stringAt(a.thread.get(a.call.args[a.next-1]), limit)
}

// formatted returns the text of a call whose format is that argument.
func (t *thread) formatted(call libraryCall, format int) string {
	text, err := printing.Printf(t.stringOf(call.args[format]), &printfArguments{
		thread: t,
		call:   call,
		next:   format + 1,
	})
	if err != nil {
		unsupported("%v", err)
	}
	return text
}

// An outputCall is how one of stdio's functions prints.
type outputCall struct {
	stream int // the argument that says where, or toStdout
	text   outputText
	result outputResult
}

const toStdout = -1

func (o outputCall) compile(c *compiler, call libraryCall) {
	usesResult := len(call.results) > 0 && c.used[call.op.Results[0]]
	result := c.temporary()
	textOf := func(t *thread) string {
		text := o.text(t, call)
		t.set(result, o.result(t, call, text))
		return text
	}
	isShown := func(t *thread) bool {
		if o.stream == toStdout || t.isStandardOutput(call.args[o.stream]) {
			return true
		}
		for _, arg := range call.args {
			t.control = t.control.With(t.get(arg).Deps)
		}
		if usesResult {
			textOf(t)
		}
		return false
	}
	c.when(isShown, func() { c.print(func(t *thread) piece { return piece{text: textOf(t), library: stdio} }) })
	c.setReturn(call, func(t *thread) value { return t.get(result) })
}

// An outputText gives what a call prints, and an outputResult what it then returns.
type (
	outputText   func(t *thread, call libraryCall) string
	outputResult func(t *thread, call libraryCall, text string) value
)

func formatIn(arg int) outputText {
	return func(t *thread, call libraryCall) string { return t.formatted(call, arg) }
}

func stringIn(arg int, end string) outputText {
	return func(t *thread, call libraryCall) string { return t.stringOf(call.args[arg]) + end }
}

func defineOutput(names string, params, stream int, text outputText, result outputResult) {
	defineRoutine(names, params, outputCall{stream: stream, text: text, result: result}.compile)
}

func defineOutputCalls() {
	length := func(_ *thread, _ libraryCall, text string) value { return fromInt(len(text)) }
	defineOutput("printf", 1, toStdout, formatIn(0), length)
	defineOutput("fprintf", 2, 0, formatIn(1), length)
	defineOutput("puts", 1, toStdout, stringIn(0, "\n"), length)
	defineOutput("fputs", 2, 1, stringIn(0, ""), func(*thread, libraryCall, string) value { return number(1) })

	character := func(t *thread, call libraryCall) string { return string([]byte{byte(t.shown(t.get(call.args[0])))}) }
	code := func(_ *thread, _ libraryCall, text string) value { return number(uint64(text[0])) }
	defineOutput("putchar", 1, toStdout, character, code)
	defineOutput("fputc putc", 2, 1, character, code)

	items := func(t *thread, call libraryCall) string {
		return string(t.bytesAt(t.get(call.args[0]), t.branchOn(call.args[1])*t.branchOn(call.args[2])))
	}
	defineOutput("fwrite", 4, 3, items, func(t *thread, call libraryCall, text string) value {
		return number(uint64(len(text)) / max(1, t.get(call.args[1]).Bits))
	})

	// operator<< of int, long and const char *.
	stream := func(t *thread, call libraryCall, _ string) value { return t.get(call.args[0]) }
	decimal := func(t *thread, call libraryCall) string {
		return strconv.FormatInt(layoutOf(call.operands[1].Type).signed(t.shown(t.get(call.args[1]))), 10)
	}
	defineOutput("_ZNSolsEi _ZNSolsEl", 2, 0, decimal, stream)
	defineOutput("_ZStlsISt11char_traitsIcEERSt13basic_ostreamIcT_ES5_PKc", 2, 0, stringIn(1, ""), stream)
}

func init() {
	defineOutputCalls()
	defineConstant("_ZNSt8ios_base4InitC1Ev", 0)
	defineRoutine("_ZNSolsEPFRSoS_E", 2, (*compiler).endLine)
	defineRoutine("fflush", 1, func(c *compiler, call libraryCall) {
		flushesOutput := func(t *thread) bool {
			return t.branchOn(call.args[0]) == 0 || t.isStandardOutput(call.args[0])
		}
		c.when(flushesOutput, func() { c.print(func(*thread) piece { return piece{flushes: true} }) })
		c.returnZero(call)
	})
	defineRoutine("sprintf", 2, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value {
			text := t.formatted(call, 1)
			t.writeText(t.get(call.args[0]), text+"\x00")
			return fromInt(len(text))
		})
	})
	defineRoutine("snprintf", 3, func(c *compiler, call libraryCall) {
		c.setReturn(call, func(t *thread) value {
			text := t.formatted(call, 2)
			if room := t.branchOn(call.args[1]); room > 0 {
				t.writeText(t.get(call.args[0]), text[:min(uint64(len(text)), room-1)]+"\x00")
			}
			return fromInt(len(text))
		})
	})
}

// endLine compiles operator<< of a manipulator, which must be std::endl.
func (c *compiler) endLine(call libraryCall) {
	isShown := func(t *thread) bool {
		if t.objectAt(t.get(call.args[1])).name != "@_ZSt4endlIcSt11char_traitsIcEERSt13basic_ostreamIT_T0_ES6_" {
			unsupported("a stream is given another manipulator than std::endl")
		}
		return t.isStandardOutput(call.args[0])
	}
	c.when(isShown, func() { c.print(func(*thread) piece { return piece{text: "\n", flushes: true, library: stdio} }) })
	c.setReturn(call, func(t *thread) value { return t.get(call.args[0]) })
}
