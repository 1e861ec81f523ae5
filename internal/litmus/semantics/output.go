package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/checker"
)

// This file has what a program prints. All that it has printed so far is one number, in a cell that each call updates
// atomically, as under the stream's lock. So the checker finds every order of the threads' output.

// A piece is what one call or statement does to stdout.
type piece struct {
	text    string
	flushes bool
	library outputLibrary
}

// An outputLibrary has a buffer of its own for stdout.
type outputLibrary uint8

const (
	stdio outputLibrary = 1 << iota
	flangRuntime
)

// A transcript is some output, as one step more than a shorter one.
type transcript struct {
	before    uint64
	character byte
	flushes   bool          // in place of a character
	libraries outputLibrary // that have printed so far
}

// output numbers transcripts, once for all executions. The empty one is zero.
type output struct {
	transcripts []transcript
	numbers     map[transcript]uint64
	pieces      []piece
}

const (
	maxTranscripts = 1 << 22
	bufferSize     = 4096 // of stdout, where that is a pipe or a file
)

func (o *output) with(t transcript) uint64 {
	if o.numbers == nil {
		o.numbers = map[transcript]uint64{}
	}
	if t.before != 0 {
		t.libraries |= o.transcripts[t.before-1].libraries
	}
	if o.numbers[t] == 0 {
		o.transcripts = append(o.transcripts, t)
		o.numbers[t] = uint64(len(o.transcripts))
	}
	return o.numbers[t]
}

func (o *output) after(printed uint64, p piece) uint64 {
	for _, character := range []byte(p.text) {
		printed = o.with(transcript{before: printed, character: character, libraries: p.library})
	}
	if p.flushes {
		printed = o.with(transcript{before: printed, flushes: true})
	}
	return printed
}

// text returns what has reached stdout at the end of the program.
func (o *output) text(printed uint64, flushes bool) (text []byte) {
	if printed != 0 && o.transcripts[printed-1].libraries == stdio|flangRuntime {
		unsupported("both C and Fortran print, each through its own buffer")
	}
	lost := 0
	for ; printed != 0; printed = o.transcripts[printed-1].before {
		switch t := o.transcripts[printed-1]; {
		case t.flushes:
			flushes = true
		case flushes:
			text = append(text, t.character)
		default:
			lost++
			if lost == bufferSize || t.libraries != stdio {
				unsupported("it ends without flushing, when some of its output may have been written")
			}
		}
	}
	slices.Reverse(text)
	return text
}

// operatorOf numbers the pieces, or returns false if there are too many. The order of two equal ones does not matter.
func (o *output) operatorOf(p piece) (uint8, bool) {
	i := slices.Index(o.pieces, p)
	if i < 0 && len(o.pieces) < checker.Operators {
		i = len(o.pieces)
		o.pieces = append(o.pieces, p)
	}
	return uint8(i), i >= 0
}

// print compiles one indivisible use of stdout. For an empty piece, it returns the register of all that was printed.
func (c *compiler) print(printed func(*thread) piece) register {
	if !c.IsProgram {
		unsupported("it prints or exits, but its outcome is what main returns")
	}
	const name = "the standard output"
	cell := c.pointerTo(origin{symbol: name}, func() object {
		return object{name: name, size: word.size, zeroed: true}
	})
	before := c.temporary()
	o := &c.output
	c.emit(func(t *thread) {
		if len(o.transcripts) > maxTranscripts {
			unsupported("its executions print more than %d different bytes", maxTranscripts)
		}
		p := printed(t)
		t.work += 8 * len(p.text)
		t.effects++
		appended := func(old checker.Value) checker.Value { return checker.Value{Bits: o.after(old.Bits, p)} }
		operator, isNumbered := o.operatorOf(p)
		if p.text != "" && isNumbered && t.memory.Accumulate(cell.Bits, word.size, operator, appended, t.line()) {
			return
		}
		a := t.access(checker.Update, checker.AcqRel, cell, word.size)
		a.Change = func(old checker.Value) (checker.Value, bool) { return appended(old), true }
		t.act(a, before)
	})
	return before
}

// shown returns the bits of a number that is to be printed.
func (t *thread) shown(v value) uint64 {
	t.control = t.control.With(v.Deps)
	if v.Poison {
		undefined("it prints a value that is uninitialised, freed or poison")
	}
	if id := v.Bits >> offsetBits; id > 0 && id < uint64(len(t.module.objects)) {
		if o := t.module.objects[id]; o.isExposed && v.Bits%(1<<offsetBits) <= o.size {
			unsupported("it prints what may be the address of %s", o.name)
		}
	}
	return v.Bits
}
