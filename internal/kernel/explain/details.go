package explain

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A Failure is a problem with the test case that it is about.
type Failure struct {
	Problem
	Contract *manifest.Contract
	Case     *testcase.Case
}

// NewFailure returns the failure of a test case.
func NewFailure(contract *manifest.Contract, verdict fuzz.Verdict, c *testcase.Case) Failure {
	p := Problem{Kernel: contract.Kernel, Verdict: verdict, Block: c.Dims(contract.Block)}
	if b := contract.BufferOf(verdict.Fault.Object); b != nil && verdict.Fault.Object != 0 {
		p.Buffer = &Buffer{
			Name:        c.ObjectName(contract, verdict.Fault.Object),
			Family:      b.Name,
			Space:       abi.Global.String(),
			ElementSize: int64(b.Elem.Size),
			Start:       c.Values[b.Offset],
		}
	}
	return Failure{Problem: p, Contract: contract, Case: c}
}

// Report is the problem's, with the case among its details.
func (f Failure) Report() campaign.Report {
	report := f.Problem.Report()
	report.Details += f.describeCase()
	return report
}

func (f Failure) describeCase() string {
	var text strings.Builder
	fmt.Fprintf(&text, "The smallest case found:\n  grid %v, block %v", f.Case.Dims(f.Contract.Grid), f.Block)
	if bytes := f.Case.Values[f.Contract.SharedBytes]; bytes > 0 {
		fmt.Fprintf(&text, ", %d bytes of dynamic shared memory", bytes)
	}
	for _, slot := range f.Contract.Slots {
		if b := slot.Buffer; b == nil || f.Case.Instances(b) > 0 && (b.Parent == nil || !f.isUnwritten(b.Parent)) {
			fmt.Fprintf(&text, "\n  %s = %s", slot.Name, f.Value(slot))
		}
	}
	if f.Printed != "" {
		fmt.Fprintf(&text, "\n\nThe kernel printed:\n%s", strings.TrimRight(f.Printed, "\n"))
	}
	return text.String()
}

// Value describes the value that the test case gives an argument.
func (f Failure) Value(slot manifest.Slot) string {
	b := slot.Buffer
	values := f.Case.Values
	switch {
	case b == nil:
		return slot.Type.Format(values[slot.Var])
	case values[b.Null] != 0:
		return "null"
	case values[b.Aliased] != 0:
		return fmt.Sprintf("%s + %d bytes", b.Alias.Name, values[b.Offset])
	}
	text := f.extent(b)
	if values[b.Offset] != 0 {
		text += fmt.Sprintf(", %d bytes into its allocation", values[b.Offset])
	}
	switch {
	case b.Out:
		return text + ", unwritten"
	case f.isUnwritten(b) || len(b.Parts) != 1 && !b.HasPointees():
		return text
	case b.Parent == nil && !b.HasPointees():
		return text + ": " + f.nonzeroElements(b, values[b.Length], f.Case.Contents[b.Index].Data)
	default:
		return text + f.instances(b)
	}
}

func (f Failure) isUnwritten(b *manifest.Buffer) bool { return len(f.Case.Contents[b.Index].Data) == 0 }

// extent gives the number and the type of a buffer's elements.
func (f Failure) extent(b *manifest.Buffer) string {
	list := func(vars []int, separator string) string {
		var numbers []string
		for _, v := range vars {
			numbers = append(numbers, fmt.Sprint(f.Case.Values[v]))
		}
		return strings.Join(numbers, separator)
	}
	element := strings.TrimPrefix(b.Elem.Name, "const ")
	switch {
	case b.Tensor != nil:
		return fmt.Sprintf("%s of shape [%s] and strides [%s]",
			element, list(b.Tensor.Sizes, ", "), list(b.Tensor.Strides, ", "))
	case len(b.Siblings) > 0:
		return fmt.Sprintf("%s x %s", f.Contract.Domain(b.Length, f.Case.Values).Values[0].Value, element)
	default:
		return fmt.Sprintf("%d x %s", f.Case.Values[b.Length], element)
	}
}

// instances gives a line to each of the first objects of a table or a pointee, and to the one that the fault is in.
func (f Failure) instances(b *manifest.Buffer) string {
	const mostShown = 4
	var text strings.Builder
	count := 0
	for _, object := range f.Case.Objects(f.Contract) {
		if f.Contract.BufferOf(object.ID) != b {
			continue
		}
		count++
		if count > mostShown && object.ID != f.Fault.Object {
			continue
		}
		if b.Parent != nil {
			text.WriteString("\n    " + f.Case.ObjectName(f.Contract, object.ID))
		}
		length := (int64(object.Size) - f.Case.Values[b.Offset]) / int64(b.Elem.Size)
		switch {
		case length == 0:
			text.WriteString(": empty")
		case b.HasPointees():
			text.WriteString(": " + f.tableElements(b, object.Content[f.Case.Values[b.Offset]:]))
		default:
			text.WriteString(": " + f.nonzeroElements(b, length, object.Content))
		}
	}
	return text.String()
}

// tableElements lists the null pointers and the numbers that are not zero among a table's first elements.
func (f Failure) tableElements(b *manifest.Buffer, table []byte) string {
	var shown []string
	for at := 0; at < len(table); at += b.Elem.Size {
		for _, part := range b.Parts {
			value := part.Type.Load(table[at+part.Offset:])
			name := manifest.MemberPath(fmt.Sprintf("[%d]", at/b.Elem.Size), part.Name)
			switch isPointer := part.Type.Kind == abi.Pointer; {
			case isPointer && value == 0:
				shown = append(shown, name+" = null")
			case !isPointer && value != 0:
				shown = append(shown, name+" = "+part.Type.Format(value))
			}
			if len(shown) > mostElementsShown {
				return strings.Join(shown[:mostElementsShown], ", ") + ", ..."
			}
		}
	}
	return cmp.Or(strings.Join(shown, ", "), "no pointer is null")
}

const mostElementsShown = 8

// nonzeroElements lists the first elements that are not zero, of a buffer of plain numbers that a pattern fills.
func (f Failure) nonzeroElements(b *manifest.Buffer, length int64, pattern []byte) string {
	const mostSearched = 1 << 16
	number := b.Parts[0]
	var shown []string
	for i := range length {
		if i == mostSearched || len(shown) == mostElementsShown {
			return strings.Join(append(shown, "..."), ", ")
		}
		at := int(f.Case.Values[b.Offset]+i*int64(b.Elem.Size)) % len(pattern)
		if at+b.Elem.Size > len(pattern) {
			continue
		}
		if value := number.Type.Load(pattern[at+number.Offset:]); value != 0 {
			shown = append(shown, fmt.Sprintf("[%d] = %s", i, number.Type.Format(value)))
		}
	}
	if len(shown) == 0 {
		return "all 0"
	}
	return strings.Join(shown, ", ") + ", the rest 0"
}
