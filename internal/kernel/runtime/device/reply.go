package device

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"time"
)

// Totals open a reply.
type Totals struct {
	Reports, Sampled uint32
	Work             uint64
	Execution        time.Duration
}

type reportHeader struct {
	Index, Sampled uint32
	Work           uint64
	Fault, Warning Fault
}

var headerBytes = binary.Size(reportHeader{})

// A reader decodes a reply, and remembers its first error.
type reader struct {
	*bytes.Buffer
	err error
}

func read[T any](r *reader) (value T) {
	r.err = errors.Join(r.err, binary.Read(r, order, &value))
	return value
}

// array returns the next n bytes, and skips their padding.
func (r *reader) array(n uint64) []byte {
	if n > uint64(r.Len()&^7) {
		r.err = errors.Join(r.err, errors.New("it is cut short"))
		return nil
	}
	return r.Next(padded(int(n)))[:n]
}

// FaultOf returns the kind of fault in a report that is not yet decoded.
func FaultOf(report []byte) FaultKind {
	return read[reportHeader](&reader{Buffer: bytes.NewBuffer(report)}).Fault.Kind
}

// Finish decodes a whole reply into the batch.
func (b *Batch) Finish(reply []byte) error {
	r := &reader{Buffer: bytes.NewBuffer(reply)}
	return b.decode(read[Totals](r), r)
}

// Decode is Finish for a reply whose totals came apart from its reports.
func (b *Batch) Decode(totals Totals, reports []byte) error {
	return b.decode(totals, &reader{Buffer: bytes.NewBuffer(reports)})
}

func (b *Batch) decode(totals Totals, r *reader) error {
	b.Work = totals.Work
	b.Sampled = int(totals.Sampled)
	b.Execution = totals.Execution
	for left := totals.Reports; left > 0 && r.err == nil; left-- {
		b.Reports = append(b.Reports, b.readReport(r))
	}
	if r.err != nil {
		return fmt.Errorf("a device's reply is damaged: %w", r.err)
	}
	return nil
}

// GiveUp reports a case that the device could not run.
func (b *Batch) GiveUp(index int, why FaultKind) {
	b.Reports = append(b.Reports, Report{Index: index, Fault: Fault{Kind: why}, Features: make([]uint32, b.kernel.Features)})
}

func (b *Batch) readReport(r *reader) Report {
	header := read[reportHeader](r)
	report := Report{
		Index: int(header.Index), Sampled: header.Sampled != 0, Work: header.Work, Fault: header.Fault, Warning: header.Warning,
		Features: make([]uint32, b.kernel.Features), Comparisons: make([][2]uint64, len(b.kernel.Comparisons)),
	}
	if report.Index >= b.Len() {
		r.err = errors.Join(r.err, fmt.Errorf("there is no case %d", report.Index))
	}
	for classes, i := r.array(4*uint64(len(report.Features))), 0; len(classes) > 0; classes, i = classes[4:], i+1 {
		report.Features[i] = order.Uint32(classes)
	}
	for operands, i := r.array(16*uint64(len(report.Comparisons))), 0; len(operands) > 0; operands, i = operands[16:], i+1 {
		report.Comparisons[i] = [2]uint64{order.Uint64(operands), order.Uint64(operands[8:])}
	}
	if b.options&Inspect == 0 || r.err != nil {
		return report
	}
	for range b.spans[report.Index].objects {
		sizes := read[[3]uint64](r)
		report.Outputs = append(report.Outputs, Output{sizes[0], sizes[1] > 0, r.array(sizes[2]), r.array(sizes[2])})
	}
	report.Printed = string(r.array(read[uint64](r)))
	return report
}
