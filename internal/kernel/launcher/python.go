package launcher

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/explain"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/host"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/prose"
)

// This file writes a case for people: as a list of arguments, and as a call in Python.

// describe gives a line to each argument.
func (c *caller) describe(tc *testcase.Case) string {
	var text strings.Builder
	failure := explain.Failure{Contract: c.Contract, Case: tc}
	for i, passing := range c.Function.Given() {
		param := c.Function.Params[i]
		if python := c.pythonOf(tc, param, passing, false); python != "" && c.Function.TakesTensors ||
			passing != host.AsBytes {
			fmt.Fprintf(&text, "  %s = %s\n", param.Name, python)
			continue
		}
		for _, slot := range c.Fills {
			if slot.Offset < param.Offset || slot.Offset >= param.Offset+param.Type.Size {
				continue
			}
			value := failure.Value(slot)
			if b := slot.Buffer; b != nil && b.Object != 0 && tc.IsOversized(b) {
				_, contents, _ := strings.Cut(value, ":")
				value = fmt.Sprintf("%d x %s:%s", c.ampleLength(tc), b.Elem.Name, contents)
			}
			fmt.Fprintf(&text, "  %s = %s\n", slot.Name, value)
		}
	}
	return text.String()
}

// Python returns a program that makes the call, given what Python calls the launcher. It is "" if Python cannot.
func (l *Launcher) Python(tc *testcase.Case, imports, name string) string {
	c := l.newCaller(nil, 0)
	var text strings.Builder
	var names []string
	fmt.Fprintf(&text, "import torch\n%s\n\n", imports)
	for i, passing := range l.Function.Given() {
		param := l.Function.Params[i]
		value := c.pythonOf(tc, param, passing, true)
		if value == "" {
			return ""
		}
		variable := param.Name
		if slices.Contains(pythonsWords, variable) {
			variable += "_"
		}
		names = append(names, variable)
		fmt.Fprintf(&text, "%s = %s\n", variable, value)
	}
	fmt.Fprintf(&text, "%s(%s)\ntorch.cuda.synchronize()\n", name, strings.Join(names, ", "))
	return text.String()
}

// pythonsWords are those that C++ allows as names, and the program cannot use.
var pythonsWords = strings.Fields(`as async await def del elif except finally from global import in is lambda nonlocal
	pass raise with yield None True False torch`)

// pythonOf returns an argument's value, or "". Unless that is to be whole, long contents are cut short.
func (c *caller) pythonOf(tc *testcase.Case, param abi.Field, passing host.Passing, isWhole bool) string {
	variables := c.mutator.VariablesOf(param)
	switch t := param.Type; {
	case passing >= host.AsTensor:
		return pythonTensor(tc, c.tensorOf(param), isWhole)
	case passing == host.AsString:
		return strconv.Quote(stringOf(t, tc.Values[variables[0]]))
	case passing != host.AsBytes:
		return pythonList(c.listOf(tc, param))
	case t.IsInteger() || t.IsFloat():
		return pythonNumber(t, tc.Values[variables[0]])
	case !strings.HasPrefix(t.Name, "std::optional"):
		return ""
	case tc.Values[variables[1]] == 0:
		return "None"
	default:
		return pythonNumber(t.Fields[0].Type, tc.Values[variables[0]])
	}
}

func pythonList[T any](items []T) string { return "[" + prose.Join(items, ", ") + "]" }

func pythonNumber(t *abi.Type, bits int64) string {
	switch {
	case t.Kind == abi.Bool && bits == 0:
		return "False"
	case t.Kind == abi.Bool:
		return "True"
	case !t.IsFloat():
		return fmt.Sprint(bits)
	}
	value := t.Real(bits)
	text := strconv.FormatFloat(value, 'g', -1, 64)
	switch {
	case math.IsNaN(value) || math.IsInf(value, 0):
		return fmt.Sprintf("float(%q)", strings.ToLower(text))
	case !strings.ContainsAny(text, ".e"):
		return text + ".0"
	}
	return text
}

func pythonTensor(tc *testcase.Case, b *manifest.Buffer, isWhole bool) string {
	if tc.Values[b.Null] != 0 {
		return "None"
	}
	if tc.Values[b.Aliased] != 0 {
		return fmt.Sprintf("%s.view(%s)", b.Alias.Name, pythonList(testcase.Shape(tc.Values, b)))
	}
	options := "dtype=torch." + manifest.DTypeOf(tc.Values[b.Tensor.Torch.Type]).Torch
	if tc.Values[b.OnHost] == 0 {
		options += `, device="cuda"`
	}
	length := tc.Bytes(b) / int64(b.Elem.Size)
	shape := pythonList(testcase.Shape(tc.Values, b))
	view := ""
	if offset := tc.Values[b.Offset] / int64(b.Elem.Size); offset != 0 || !isContiguous(tc, b) {
		view = fmt.Sprintf(".as_strided(%s, %s, %d)", shape, pythonList(testcase.Strides(tc.Values, b)), offset)
		shape = fmt.Sprint(length)
	}

	numbers := patternOf(tc, b, length)
	switch {
	case len(numbers) == 0:
		return fmt.Sprintf("torch.empty(%s, %s)%s", shape, options, view)
	case len(numbers) == 1 && (numbers[0] == "0" || numbers[0] == "0.0"):
		return fmt.Sprintf("torch.zeros(%s, %s)%s", shape, options, view)
	}
	repeats := (length + int64(len(numbers)) - 1) / int64(len(numbers))
	const mostShown = 8
	if !isWhole && len(numbers) > mostShown {
		numbers = append(numbers[:mostShown], "...")
	}
	text := fmt.Sprintf("torch.tensor(%s, %s)", pythonList(numbers), options)
	if repeats > 1 {
		text += fmt.Sprintf(".repeat(%d)[:%d]", repeats, length)
	}
	return text + cmp.Or(view, ".view("+shape+")")
}

func isContiguous(tc *testcase.Case, b *manifest.Buffer) bool {
	strides := testcase.Strides(tc.Values, b)
	wanted := int64(1)
	for i, size := range slices.Backward(testcase.Shape(tc.Values, b)) {
		if strides[i] != wanted {
			return false
		}
		wanted *= max(1, size)
	}
	return true
}

// patternOf returns the numbers that repeat to fill a tensor, as the driver converts them.
func patternOf(tc *testcase.Case, b *manifest.Buffer, length int64) (numbers []string) {
	data := tc.Contents[b.Index].Data
	element := elementType(tc, b)
	for i := range int(min(length, int64(len(data)/b.Elem.Size))) {
		bits := b.Elem.Load(data[i*b.Elem.Size:])
		if element.IsFloat() || strings.HasPrefix(element.Name, "float8") {
			numbers = append(numbers, pythonNumber(b.Elem, bits))
			continue
		}
		if value := b.Elem.Real(bits); b.Elem.IsFloat() && math.Abs(value) < 0x1p63 {
			bits = int64(value)
		} else if b.Elem.IsFloat() {
			bits = 0
		}
		if element.Kind != abi.Bool {
			bits = element.Wrap(bits)
		}
		numbers = append(numbers, pythonNumber(element, bits))
	}
	if same := slices.Compact(slices.Clone(numbers)); len(same) == 1 {
		return same
	}
	return numbers
}
