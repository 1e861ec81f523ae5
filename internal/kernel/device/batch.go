package device

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/irsift/irsift/internal/kernel/abi"
)

// A Batch is cases on their way to a device, and then their results.
type Batch struct {
	kernel    *abi.Kernel
	options   Options
	request   []byte
	arguments []int // the number of objects of each case

	Reports []Report
	Work    uint64 // of all the cases, in loop iterations
	Sampled int    // cases of which only some blocks ran
}

var order = binary.LittleEndian

// Begin empties the batch, keeping its memory. A case is reported if it has
// features beyond seen, which may be nil. It hangs after patience loop iterations
// in which no thread finishes.
func (b *Batch) Begin(kernel *abi.Kernel, options Options, patience uint64, seen []uint32) {
	*b = Batch{kernel: kernel, options: options, request: b.request[:0], arguments: b.arguments[:0]}
	b.request = order.AppendUint64(order.AppendUint32(order.AppendUint32(b.request, 0), uint32(options)), patience)
	for _, classes := range seen {
		b.request = order.AppendUint32(b.request, classes)
	}
	b.request = pad(append(b.request, make([]byte, 4*(kernel.Features-len(seen)))...))
}

func pad(message []byte) []byte { return append(message, make([]byte, -len(message)&7)...) }

// Add appends a case.
func (b *Batch) Add(l *Launch) {
	r := b.request
	for _, word := range [...]uint32{
		l.Grid[0], l.Grid[1], l.Grid[2], l.Block[0], l.Block[1], l.Block[2],
		l.SharedBytes, l.Schedule, uint32(len(l.Parameters)+7) &^ 7, uint32(len(l.Objects)),
	} {
		r = order.AppendUint32(r, word)
	}
	r = pad(append(r, l.Parameters...))
	for _, o := range l.Objects {
		r = order.AppendUint32(order.AppendUint32(r, o.ID), o.ElementSize)
		r = order.AppendUint64(order.AppendUint64(order.AppendUint64(r, o.Size), uint64(len(o.Content))), o.Padding)
		r = pad(append(r, o.Content...))
	}
	b.request, b.arguments = r, append(b.arguments, len(l.Objects))
	order.PutUint32(b.request, uint32(b.Len()))
}

// Len returns the number of cases.
func (b *Batch) Len() int { return len(b.arguments) }

// Patience returns what Begin was given.
func (b *Batch) Patience() uint64 { return order.Uint64(b.request[8:]) }

// Request returns the batch as the runtime reads it.
func (b *Batch) Request() []byte { return b.request }

type reportHeader struct {
	Index, Sampled uint32
	Work           uint64
	Fault, Warning Fault
}

// A reader decodes a reply, and remembers its first error.
type reader struct {
	*bytes.Buffer
	err error
}

func read[T any](r *reader) (value T) {
	r.err = errors.Join(r.err, binary.Read(r, order, &value))
	return value
}

func (r *reader) bytes(n uint64) []byte {
	if n > uint64(r.Len()) {
		r.err = errors.Join(r.err, errors.New("it is cut short"))
		return nil
	}
	return r.Next(int(n))
}

// Finish decodes the runtime's reply into the batch.
func (b *Batch) Finish(reply []byte) error {
	r := &reader{Buffer: bytes.NewBuffer(reply)}
	for r.err == nil {
		header := read[reportHeader](r)
		if r.err == nil && int(header.Index) >= b.Len() {
			b.Work, b.Sampled = header.Work, int(header.Sampled)
			return nil
		}
		b.Reports = append(b.Reports, b.readReport(r, header))
	}
	return fmt.Errorf("a device's reply is damaged: %w", r.err)
}

func (b *Batch) readReport(r *reader, header reportHeader) Report {
	report := Report{
		Index: int(header.Index), Sampled: header.Sampled != 0, Work: header.Work, Fault: header.Fault, Warning: header.Warning,
		Features: make([]uint32, b.kernel.Features), Comparisons: make([][2]uint64, len(b.kernel.Comparisons)),
	}
	r.err = errors.Join(r.err, binary.Read(r, order, report.Features))
	for operands, i := r.bytes(16*uint64(len(report.Comparisons))), 0; len(operands) > 0; operands, i = operands[16:], i+1 {
		report.Comparisons[i] = [2]uint64{order.Uint64(operands), order.Uint64(operands[8:])}
	}
	if b.options&Inspect == 0 || r.err != nil {
		return report
	}
	for range b.arguments[report.Index] {
		sizes := read[[3]uint64](r)
		report.Outputs = append(report.Outputs, Output{sizes[0], sizes[1], r.bytes(sizes[2]), r.bytes(sizes[2])})
	}
	report.Printed = string(r.bytes(read[uint64](r)))
	return report
}
