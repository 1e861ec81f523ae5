package semantics

import (
	"slices"

	"github.com/irsift/irsift/internal/litmus/semantics/printing"
)

// This file models the output statements of Flang's runtime, and STOP.

// An outputStatement is a PRINT or a WRITE that has begun. It is shared, so it is never changed.
type outputStatement struct {
	unit       int
	isListed   bool
	format     string
	items      []printing.Item
	flushes    bool
	text       value // of an internal unit
	textLength uint64
}

// The units that are not files.
const (
	errorUnit    = 0
	outputUnit   = 6
	internalUnit = -1
)

func (t *thread) beginStatement(s outputStatement) value {
	if t.runtime.statement != nil || s.unit != errorUnit && s.unit != outputUnit && s.text.Bits == 0 {
		unsupported("it writes to a file, or begins one output statement within another")
	}
	t.runtime.statement = &s
	return t.module.unknownObject("an output statement")
}

// formatAt takes the arguments of a format that is one string.
func (t *thread) formatAt(args []register) string {
	if t.branchOn(args[2]) != 0 {
		unsupported("a format is an array")
	}
	return string(t.bytesAt(t.get(args[0]), t.branchOn(args[1])))
}

// defineItems adds routines that give an output statement some items, and return true.
func defineItems(names string, params int, items func(t *thread, args []register) []printing.Item) {
	defineFunction(names, params, func(t *thread, args []register) value {
		if t.runtime.statement == nil {
			undefined("an output item is in no statement")
		}
		s := *t.runtime.statement
		if s.unit != errorUnit {
			s.items = append(slices.Clip(s.items), items(t, args[1:])...)
			t.work += len(s.items)
		}
		t.runtime.statement = &s
		return boolean(true)
	})
}

// itemOf takes a number, or the two parts of a complex one, each of so many bits.
func (t *thread) itemOf(category printing.Category, bits int, parts ...value) printing.Item {
	l := format{bits: bits}
	if l.isWide() && category == printing.Integer {
		t.shown(parts[0].upper())
		if x := l.signedWide(parts[0]); x.IsInt64() {
			l = word.format
		}
	}
	if l.isWide() {
		unsupported("it prints a number of more than 64 bits")
	}
	item := printing.Item{Category: category, Bits: bits, Integer: l.signed(t.shown(parts[0]))}
	if category == printing.Real || category == printing.Complex {
		if bits < 32 {
			unsupported("it prints a real of %d bits", bits)
		}
		item.Real = l.toFloat(parts[0].Bits)
		item.Imaginary = l.toFloat(t.shown(parts[len(parts)-1]))
	}
	return item
}

func (t *thread) textItem(pointer value, length uint64) printing.Item {
	return printing.Item{Category: printing.Character, Text: string(t.bytesAt(pointer, length))}
}

func (t *thread) itemsOf(d descriptor) (items []printing.Item) {
	category, size := d.elementType()
	for pointer := range d.elements() {
		switch category {
		case printing.Character:
			items = append(items, t.textItem(pointer, d.elementSize))
		case printing.Complex:
			parts := []value{t.read(pointer, size), t.read(pointer.plus(size), size)}
			items = append(items, t.itemOf(category, int(8*size), parts...))
		default:
			l := scalar(int(8*size), false)
			items = append(items, t.itemOf(category, l.bits, t.readAs(pointer, &l)))
		}
	}
	return items
}

func (s *outputStatement) records() string {
	switch {
	case s.flushes:
		return ""
	case s.isListed:
		return printing.ListDirected(s.items)
	}
	text, err := printing.Formatted(s.format, s.items)
	if err != nil {
		unsupported("%v", err)
	}
	return text
}

// writeInternally fills a character variable with the statement's one record.
func (t *thread) writeInternally(s *outputStatement) {
	text := []byte(s.records())
	record := slices.Index(text, '\n')
	if record < len(text)-1 || uint64(record) > s.textLength {
		unsupported("what is written to a character variable is not one short record")
	}
	t.writeText(s.text, string(text[:record]))
	t.fill(s.text.plus(uint64(record)), s.textLength-uint64(record), number(' '))
}

func (c *compiler) endStatement(call libraryCall) {
	isShown := func(t *thread) bool {
		if t.runtime.statement == nil {
			undefined("an output statement ends that has not begun")
		}
		return t.runtime.statement.unit == outputUnit
	}
	c.when(isShown, func() {
		c.print(func(t *thread) piece {
			return piece{
				text:    t.runtime.statement.records(),
				flushes: t.runtime.statement.flushes,
				library: flangRuntime,
			}
		})
	})
	c.setReturn(call, func(t *thread) value {
		if t.runtime.statement.unit == internalUnit {
			t.writeInternally(t.runtime.statement)
		}
		t.runtime.statement = nil
		return value{}
	})
}

func init() {
	const io = "_FortranAio"
	defineFunction(io+"BeginExternalListOutput", 1, func(t *thread, args []register) value {
		return t.beginStatement(outputStatement{unit: t.intOf(args[0]), isListed: true})
	})
	defineFunction(io+"BeginExternalFormattedOutput", 4, func(t *thread, args []register) value {
		return t.beginStatement(outputStatement{unit: t.intOf(args[3]), format: t.formatAt(args)})
	})
	defineFunction(io+"BeginFlush", 1, func(t *thread, args []register) value {
		return t.beginStatement(outputStatement{unit: t.intOf(args[0]), flushes: true})
	})
	internal := func(t *thread, args []register) outputStatement {
		return outputStatement{unit: internalUnit, text: t.get(args[0]), textLength: t.branchOn(args[1])}
	}
	defineFunction(io+"BeginInternalListOutput", 2, func(t *thread, args []register) value {
		s := internal(t, args)
		s.isListed = true
		return t.beginStatement(s)
	})
	defineFunction(io+"BeginInternalFormattedOutput", 5, func(t *thread, args []register) value {
		s := internal(t, args)
		s.format = t.formatAt(args[2:])
		return t.beginStatement(s)
	})
	defineRoutine(io+"EndIoStatement", 1, (*compiler).endStatement)

	for name, kind := range map[string]printing.Item{
		"Integer8":  {Category: printing.Integer, Bits: 8},
		"Integer16": {Category: printing.Integer, Bits: 16},
		"Integer32": {Category: printing.Integer, Bits: 32},
		"Integer64": {Category: printing.Integer, Bits: 64},
		"Real32":    {Category: printing.Real, Bits: 32},
		"Real64":    {Category: printing.Real, Bits: 64},
		"Complex32": {Category: printing.Complex, Bits: 32},
		"Complex64": {Category: printing.Complex, Bits: 64},
		"Logical":   {Category: printing.Logical, Bits: 1},
	} {
		defineItems(io+"Output"+name, 2, func(t *thread, args []register) []printing.Item {
			return []printing.Item{t.itemOf(kind.Category, kind.Bits, t.all(args)...)}
		})
	}
	defineItems(io+"OutputInteger128", 2, func(t *thread, args []register) []printing.Item {
		if len(args) > 1 {
			return []printing.Item{t.itemOf(printing.Integer, maxWideBits, wideOf(t.get(args[0]), t.get(args[1])))}
		}
		return []printing.Item{t.itemOf(printing.Integer, maxWideBits, t.get(args[0]))}
	})
	defineItems(io+"OutputAscii", 3, func(t *thread, args []register) []printing.Item {
		return []printing.Item{t.textItem(t.get(args[0]), t.branchOn(args[1]))}
	})
	defineItems(io+"OutputDescriptor", 2, func(t *thread, args []register) []printing.Item {
		return t.itemsOf(t.descriptorOf(args[0]))
	})

	defineConstant("_FortranAProgramStart", 0)
	defineRoutine("_FortranAProgramEndStatement", 0, func(c *compiler, _ libraryCall) { c.exit(c.constant(number(0))) })
	// Their messages go to stderr.
	defineRoutine("_FortranAStopStatement", 1, func(c *compiler, call libraryCall) { c.exit(call.args[0]) })
	defineRoutine("_FortranAStopStatementText", 3, func(c *compiler, call libraryCall) { c.exit(call.args[2]) })
}
