package herd

import (
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// Parse reads a C litmus test; name is its file's, for errors, all of which are bad input.
//
// A test may have 1 MiB of text, 16 threads, 256 locations, 256 observed values and 100
// levels of nesting. A thread may have 256 registers and 1,024 operations.
func Parse(name string, text []byte) (test *Test, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case parseError:
			test = nil
			err = errs.Inputf("%s:%d: %s", name, cause.line, cause.cause)
		default:
			panic(cause)
		}
	}()
	p := parser{scanner: scanner{line: 1}, test: &Test{}}
	p.limit(len(text), maxBytes, "bytes")
	p.text = strings.TrimPrefix(string(text), "\ufeff")
	p.header()
	p.initialState()
	for len(p.test.threads) == 0 || p.atThread() {
		p.thread()
	}
	p.epilogue()
	return p.test, nil
}

// A parser compiles as it reads, with no syntax tree between.
type parser struct {
	scanner
	test     *Test
	depth    int
	observed []observable

	// These are of the thread being read.
	program
	parameters []int // cells
	named      int   // how many registers have names
}

func (p *parser) limit(count, most int, what string) {
	if count > most {
		p.fail("more than " + strconv.Itoa(most) + " " + what + ", which is the limit")
	}
}

func (p *parser) enter() {
	p.depth++
	p.limit(p.depth, maxDepth, "levels of nesting")
}

func (p *parser) leave() { p.depth-- }

// header reads up to the initial state. Its lines are free text, not tokens.
func (p *parser) header() {
	p.next()
	if p.atName() && p.token != "C" {
		p.fail("only C tests are supported, and this one is for " + quote(p.token))
	} else if p.token != "C" {
		p.expected(`"C" and the test's name`)
	}
	rest := strings.TrimLeft(p.text[p.offset:], " \t")
	end := strings.IndexAny(rest, " \t\r\n")
	if end <= 0 {
		p.fail(`expected the test's name after "C", and then the test`)
	}
	p.test.Name = rest[:end]
	p.offset = len(p.text) - len(rest) + end
	for p.next(); p.token != "{"; p.next() {
		switch {
		case p.token == `"`:
			p.skipPast(`"`, "description")
		case p.token == "(":
			p.skipPast(")", "second name")
		case p.atName() && strings.HasPrefix(strings.TrimLeft(p.text[p.offset:], " \t"), "="):
			p.skipLine()
		default:
			p.expected("the initial state, in braces")
		}
	}
}

func (p *parser) initialState() {
	p.expect("{")
	for !p.accept("}") {
		if p.accept(";") {
			continue
		}
		p.optionalType()
		p.rejectPointer()
		if p.atRegister() {
			p.fail("registers in the initial state are not supported; assign them in their thread")
		}
		name := p.locationName()
		known := len(p.test.cells)
		index := p.location(name)
		if index < known {
			p.fail(quote(name) + " is in the initial state twice")
		}
		if p.token == "[" {
			p.fail("arrays are not supported")
		}
		if p.accept("=") {
			p.test.cells[index].initial = p.literal()
		}
		if p.token != "}" {
			p.expect(";")
		}
	}
}

// literal reads a value of the initial state or the final condition.
func (p *parser) literal() int32 {
	if p.accept("ATOMIC_VAR_INIT") {
		p.expect("(")
		value := p.number()
		p.expect(")")
		return value
	}
	if p.atName() && p.peek() == "(" {
		p.rejectCall(p.token)
	}
	if p.atName() || p.token == "&" {
		p.fail(pointerValues)
	}
	return p.number()
}

func (p *parser) locationName() string {
	bracketed := p.accept("[")
	name := p.name("a location")
	if bracketed {
		p.expect("]")
	}
	return name
}

// location returns the cell of that name, which its first mention makes.
func (p *parser) location(name string) int {
	index := slices.IndexFunc(p.test.cells, func(c cell) bool { return c.name == name })
	if index < 0 {
		index = len(p.test.cells)
		p.limit(index+1, maxNames, "locations")
		p.test.cells = append(p.test.cells, cell{name: name})
	}
	return index
}

func (p *parser) atThread() bool {
	return p.token == "void" || len(p.token) > 1 && p.token[0] == 'P' && isDigit(p.token[1])
}

func (p *parser) thread() {
	p.limit(len(p.test.threads)+1, maxThreads, "threads")
	p.program = program{code: make([]instruction, 0, 8)}
	p.parameters = p.parameters[:0]
	p.named = 0
	p.accept("void")
	p.expect("P" + strconv.Itoa(len(p.test.threads)))
	p.expect("(")
	if !p.accept("void") && p.token != ")" {
		for more := true; more; more = p.accept(",") {
			p.parameter()
		}
	}
	p.expect(")")
	p.inCode = true
	p.expect("{")
	for p.token != "}" {
		p.statement()
	}
	p.inCode = false
	p.next()
	p.test.threads = append(p.test.threads, p.program)
}

func (p *parser) parameter() {
	if !p.optionalType() {
		p.expected("a parameter, such as atomic_int* x")
	}
	p.expect("*")
	for isQualifier(p.token) {
		p.next()
	}
	p.rejectPointer()
	name := p.name("a location")
	if p.findParameter(name) >= 0 {
		p.fail(quote(name) + " is a parameter twice")
	}
	p.parameters = append(p.parameters, p.location(name))
}

// findParameter returns the cell that the thread knows by that name, or -1.
func (p *parser) findParameter(name string) int {
	for _, index := range p.parameters {
		if p.test.cells[index].name == name {
			return index
		}
	}
	return -1
}
