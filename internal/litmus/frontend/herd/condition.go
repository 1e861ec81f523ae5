package herd

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file reads the final condition of a test.

// An observable is a thread's register, or a location.
type observable struct {
	thread int // maxThreads for a location, which sorts those last
	name   string
	line   int
}

// epilogue reads what follows the threads. Only the names matter: the outcome set
// answers every condition on them.
func (p *parser) epilogue() {
	for concluded := false; p.token != ""; p.accept(";") {
		switch {
		case p.token == "filter" || p.token == "regions" || p.token == "scopes":
			p.fail(quote(p.token) + " is not supported")
		case p.accept("locations"):
			p.locations()
		case concluded:
			p.expected("the end of the file")
		case p.accept("~"):
			p.expect("exists")
			fallthrough
		case p.accept("exists") || p.accept("forall"):
			p.proposition()
			concluded = true
		default:
			p.expected("a thread or the final condition")
		}
	}
	p.addOutputs()
}

func (p *parser) locations() {
	p.expect("[")
	for !p.accept("]") {
		if !p.accept(";") {
			p.observe()
		}
	}
}

func (p *parser) proposition() {
	p.enter()
	defer p.leave()
	for more := true; more; more = p.accept(`/\`) || p.accept(`\/`) || p.accept("=>") {
		for p.token == "~" || p.token == "not" {
			p.next()
		}
		if p.accept("(") {
			p.proposition()
			p.expect(")")
		} else if !p.accept("true") && !p.accept("false") {
			p.comparison()
		}
	}
}

func (p *parser) comparison() {
	p.observe()
	if !p.accept("=") && !p.accept("==") && !p.accept("!=") {
		p.expected(`"="`)
	}
	if p.atRegister() || p.token == "[" {
		p.observe()
	} else {
		p.literal()
	}
}

func (p *parser) atRegister() bool { return (p.atNumber() || p.atThread()) && p.peek() == ":" }

func (p *parser) observe() {
	seen := observable{thread: maxThreads, line: p.line}
	if p.atRegister() {
		thread, err := strconv.Atoi(strings.TrimPrefix(p.token, "P"))
		if err != nil || thread >= len(p.test.threads) {
			p.fail("there is no thread " + quote(p.token))
		}
		p.next()
		p.expect(":")
		seen.thread = thread
		seen.name = p.name("a register")
	} else {
		seen.name = p.locationName()
		p.location(seen.name)
	}
	at, known := slices.BinarySearchFunc(p.observed, seen, func(a, b observable) int {
		return cmp.Or(cmp.Compare(a.thread, b.thread), strings.Compare(a.name, b.name))
	})
	if !known {
		p.limit(len(p.observed)+1, maxNames, "observed values")
		p.observed = slices.Insert(p.observed, at, seen)
	}
}

// addOutputs has each thread end by writing its observed registers to their outputs, and
// lists the reads that make the outcome.
func (p *parser) addOutputs() {
	t := p.test
	t.Observed = make([]string, len(p.observed))
	t.outcome = make([]instruction, len(p.observed))
	for i, seen := range p.observed {
		read := instruction{opcode: opRead, site: &checker.Site{Line: seen.line, Cell: seen.name}}
		if seen.thread == maxThreads {
			read.cell = p.location(seen.name)
		} else {
			read.cell = len(t.cells)
			read.site.Cell = strconv.Itoa(seen.thread) + ":" + seen.name
			t.cells = append(t.cells, cell{name: read.site.Cell, isOutput: true})
			thread := &t.threads[seen.thread]
			value := operand{register: register(slices.Index(thread.registers, seen.name))} // if absent, the constant 0
			thread.code = append(thread.code, instruction{opcode: opWrite, cell: read.cell, a: value, site: read.site})
		}
		t.Observed[i] = read.site.Cell
		t.outcome[i] = read
	}
}
