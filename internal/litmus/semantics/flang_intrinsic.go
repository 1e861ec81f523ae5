package semantics

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/irsift/irsift/internal/litmus/semantics/printing"
)

// This file models the intrinsic functions that Flang leaves to its runtime: reductions of whole arrays, and strings.

func init() {
	defineIntegerReductions()
	defineOtherReductions()
	defineStringIntrinsics()
	defineProcedure(rt+"Reshape", 5, (*thread).reshape)
}

func (t *thread) reshape(args []register) {
	source := t.descriptorOf(args[1])
	shape := t.descriptorOf(args[2])
	result := source
	result.at = t.get(args[0])
	result.attribute = allocatableAttribute
	result.dimensions = nil
	for extent := range shape.elements() {
		l := scalar(int(8*min(shape.elementSize, word.size)), false)
		result.dimensions = append(result.dimensions, bounded(1, l.signed(t.field(extent, 0, l.size))))
	}
	if result.count() > source.count() || t.branchOn(args[4]) != 0 || source.derivedType.Bits != 0 {
		unsupported("RESHAPE is given a pad, an order or a derived type")
	}
	t.establish(result)
	t.copyElements(t.allocateElements(result), source)
}

func defineIntegerReductions() {
	for _, size := range []int{1, 2, 4, 8} {
		l := scalar(8*size, false)
		least := uint64(1) << (l.bits - 1)
		for name, fold := range map[string]struct {
			operator string
			start    uint64
		}{
			"Sum": {"add", 0}, "Product": {"mul", 1}, "Maxval": {"maxsi", least}, "Minval": {"minsi", least - 1},
			"IAll": {"and", l.wrap(math.MaxUint64)}, "IAny": {"or", 0}, "IParity": {"xor", 0},
		} {
			defineFunction(fmt.Sprint(rt, name, "Integer", size), 5, func(t *thread, args []register) value {
				total := number(fold.start)
				for _, v := range t.selected(args) {
					total.Value = operators[fold.operator].apply(l, l, total.Value, v.Value)
				}
				return total
			})
		}
		defineFunction(fmt.Sprint(rt, "DotProductInteger", size), 2, func(t *thread, args []register) value {
			return t.dotProduct(t.descriptorOf(args[0]), t.descriptorOf(args[1]), l)
		})
	}
}

func defineOtherReductions() {
	folds := map[string]func([]float64) float64{"Sum": compensatedSum, "Maxval": largest, "Minval": smallest}
	for _, size := range []int{4, 8} {
		l := scalar(8*size, true)
		for name, fold := range folds {
			defineFunction(fmt.Sprint(rt, name, "Real", size), 5, func(t *thread, args []register) value {
				var numbers []float64
				for _, v := range t.selected(args) {
					rejectNaN(l.format, t.decideBy(v.Value))
					numbers = append(numbers, l.toFloat(v.Bits))
				}
				return number(l.fromFloat(fold(numbers)))
			})
		}
	}
	for name, answer := range map[string]func(count, of uint64) value{
		"Count": func(count, _ uint64) value { return number(count) },
		"Any":   func(count, _ uint64) value { return boolean(count > 0) },
		"All":   func(count, of uint64) value { return boolean(count == of) },
	} {
		defineFunction(rt+name, 1, func(t *thread, args []register) value {
			mask := t.descriptorOf(args[0])
			var count uint64
			for pointer := range mask.elements() {
				count += min(1, t.field(pointer, 0, mask.elementSize))
			}
			return answer(count, mask.count())
		})
	}
}

func defineStringIntrinsics() {
	defineProcedure(rt+"Trim", 2, func(t *thread, args []register) {
		text := t.descriptorOf(args[1])
		if category, _ := text.elementType(); category != printing.Character {
			unsupported("TRIM is given what is not a string")
		}
		length := uint64(len(bytes.TrimRight(t.bytesAt(text.base, text.elementSize), " ")))
		result := descriptor{
			at:          t.get(args[0]),
			elementSize: length,
			typeCode:    text.typeCode,
			attribute:   allocatableAttribute,
		}
		result.base = t.allocate(length, 0)
		t.copyBytes(result.base, text.base, length)
		t.establish(result)
	})
	defineFunction(rt+"CharacterCompareScalar1", 4, func(t *thread, args []register) value {
		length := int(max(t.branchOn(args[2]), t.branchOn(args[3])))
		padded := func(i int) []byte {
			text := t.bytesAt(t.get(args[i]), t.get(args[2+i]).Bits)
			return append(text, bytes.Repeat([]byte{' '}, length-len(text))...)
		}
		return fromInt(bytes.Compare(padded(0), padded(1)))
	})
	defineSearch(rt+"Index1", bytes.HasPrefix)
	defineSearch(rt+"Scan1", func(rest, set []byte) bool { return len(rest) > 0 && slices.Contains(set, rest[0]) })
	defineSearch(rt+"Verify1", func(rest, set []byte) bool { return len(rest) > 0 && !slices.Contains(set, rest[0]) })
}

// defineSearch adds a function that gives the first position in a string that matches, or with BACK the last, or zero.
func defineSearch(name string, matches func(rest, other []byte) bool) {
	defineFunction(name, 5, func(t *thread, args []register) (position value) {
		text := t.bytesAt(t.get(args[0]), t.branchOn(args[1]))
		other := t.bytesAt(t.get(args[2]), t.branchOn(args[3]))
		for i := range len(text) + 1 {
			if matches(text[i:], other) && (position.Bits == 0 || t.branchOn(args[4]) != 0) {
				position = fromInt(i + 1)
			}
		}
		return position
	})
}

// selected takes the arguments of a reduction, and returns the elements for which its mask, if any, is true.
func (t *thread) selected(args []register) (elements []value) {
	array := t.descriptorOf(args[0])
	var mask descriptor
	if t.branchOn(args[4]) != 0 {
		mask = t.descriptorOf(args[4])
		if len(mask.dimensions) > 0 && !haveSameShape(array, mask) {
			undefined("a mask has another shape than its array")
		}
	}
	for i := range array.count() {
		if mask.elementSize == 0 || t.field(mask.element(i), 0, mask.elementSize) != 0 {
			elements = append(elements, t.read(array.element(i), array.elementSize))
		}
	}
	return elements
}

func (t *thread) dotProduct(x, y descriptor, l layout) (total value) {
	if x.elementSize != l.size || y.elementSize != l.size || !haveSameShape(x, y) {
		unsupported("DOT_PRODUCT is given arrays of different kinds or sizes")
	}
	for i := range x.count() {
		product := operators["mul"].apply(l, l, t.read(x.element(i), l.size).Value, t.read(y.element(i), l.size).Value)
		total.Value = operators["add"].apply(l, l, total.Value, product)
	}
	return total
}

// compensatedSum is Kahan's, which the runtime uses.
func compensatedSum(numbers []float64) float64 {
	var sum, lost float64
	for _, x := range numbers {
		next := sum + (x - lost)
		lost = next - sum - (x - lost)
		sum = next
	}
	if math.IsNaN(sum) || math.IsInf(sum, 0) {
		unsupported("a SUM is not finite")
	}
	return sum
}

// extreme returns the first number that no other is better than.
func extreme(numbers []float64, isBetter func(x, best float64) bool) float64 {
	if len(numbers) == 0 {
		unsupported("MAXVAL or MINVAL is given no reals")
	}
	best := numbers[0]
	for _, x := range numbers {
		if isBetter(x, best) {
			best = x
		}
	}
	return best
}

func largest(numbers []float64) float64 {
	return extreme(numbers, func(x, best float64) bool { return x > best })
}

func smallest(numbers []float64) float64 {
	return extreme(numbers, func(x, best float64) bool { return x < best })
}
