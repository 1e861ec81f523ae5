package values

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/kerneltest"
	"github.com/irsift/irsift/internal/kernel/ptx"
)

// This file lists the operations, and generates the CUDA program that runs them.

const (
	valuesDir           = "testdata"
	operationsPerKernel = 300
	lop3Table           = 0x6d
	valuesBlock         = 128
)

// An operation is an instruction or an expression of CUDA, to be tried on each row of operands.
type operation struct {
	name, code    string
	result        operandType // if it is a float
	isApproximate bool
	reference     reference // of an instruction
}

var alternatives = regexp.MustCompile(`<[^<>]*\|[^<>]*>`)

func expand(line string) (lines []string) {
	at := alternatives.FindStringIndex(line)
	if at == nil {
		return []string{line}
	}
	for choice := range strings.SplitSeq(line[at[0]+1:at[1]-1], "|") {
		lines = append(lines, expand(line[:at[0]]+choice+line[at[1]:])...)
	}
	return lines
}

func expressions(t *testing.T, file string) (operations []operation) {
	t.Helper()
	for line := range strings.SplitSeq(kerneltest.ReadText(t, valuesDir, file), "\n") {
		if line == "" || line[0] == '#' {
			continue
		}
		line, isApproximate := strings.CutPrefix(line, "~")
		for _, code := range expand(line) {
			o := operation{name: code, code: code}
			if isApproximate {
				o.code = "(double)(float)" + code
				o.result = operandTypeOf("f64")
				o.isApproximate = true
			}
			operations = append(operations, o)
		}
	}
	return operations
}

// instructions returns all the arithmetic that irsift implements.
func instructions() (operations []operation) {
	seen := map[string]bool{}
	for _, form := range ptx.Arithmetic {
		for _, opcode := range form.Opcodes() {
			if !seen[opcode] {
				seen[opcode] = true
				operations = append(operations, instruction(opcode, form))
			}
		}
	}
	return operations
}

func operandTypeOf(ptxType string) operandType {
	name := strings.ToUpper(ptxType)
	i := slices.IndexFunc(operandTypes, func(t operandType) bool { return t.name == name })
	if i < 0 {
		i = 1 + slices.Index([]string{"32", "64"}, ptxType[1:]) // the others are in 16 bits
	}
	return operandTypes[i]
}

// register returns the type in values.cuh, and the constraint, of an operand.
func (t operandType) register() (name, constraint string) {
	switch {
	case t.bits == 64:
		return "u64", "l"
	case t.bits == 32 || t.isPair:
		return "u32", "r"
	default:
		return "u16", "h"
	}
}

// signature returns the types of an instruction's result and sources.
func signature(parts []string, form ptx.Form) (result string, sources []string) {
	result = parts[len(parts)-len(strings.Fields(form.Types))]
	sources = slices.Repeat(parts[len(parts)-1:], form.Sources)
	switch parts[0] {
	case "setp", "popc", "clz", "bfind":
		result = "u32"
	case "shl", "shr":
		sources[1] = "u32"
	case "bfe", "bfi":
		copy(sources[form.Sources-2:], []string{"u32", "u32"})
	}
	if slices.Contains(parts, "wide") {
		result = strings.NewReplacer("16", "32", "32", "64").Replace(result)
		copy(sources[2:], []string{result})
	}
	return result, sources
}

func instruction(opcode string, form ptx.Form) operation {
	parts := strings.Split(opcode, ".")
	result, sources := signature(parts, form)
	var operands string
	var inputs []string
	for i, source := range sources {
		t := operandTypeOf(source)
		name, constraint := t.register()
		operands += fmt.Sprintf(", %%%d", i+1)
		inputs = append(inputs, fmt.Sprintf("%q(RAW(%s, %s, %d))", constraint, name, t.name, i))
	}
	text := opcode + " %0" + operands
	switch {
	case parts[0] == "lop3":
		inputs[3] = fmt.Sprintf(`"n"(%d)`, lop3Table)
	case parts[0] == "setp" && strings.HasSuffix(opcode, "f16"): // which has no second result
		text = opcode + " p" + operands + "; selp.b32 %0, 1, 0, p"
	case parts[0] == "setp":
		text = opcode + " p|q" + operands + "; selp.b32 t, 2, 0, q; @p add.u32 t, t, 1; mov.b32 %0, t"
	case strings.HasSuffix(opcode, "8.bf16"): // beside bf16, a byte needs a register of its own size
		text = opcode + " byte, %1; cvt.s16." + result + " %0, byte"
	case result == "bf16" && strings.HasSuffix(opcode, "8"):
		text = "cvt.u8.u16 byte, %1; " + opcode + " %0, byte"
	}
	name, constraint := operandTypeOf(result).register()
	code := fmt.Sprintf("PTX(%s, %q, %q, %s)", name, constraint, text, strings.Join(inputs, ", "))
	isApproximate := slices.Contains(parts, "approx") || slices.Contains(parts, "full")
	modifiers := parts[1 : len(parts)-len(strings.Fields(form.Types))]
	return operation{
		name:          opcode,
		code:          code,
		result:        operandTypeOf(result),
		isApproximate: isApproximate,
		reference: reference{
			name:      parts[0],
			to:        result,
			from:      parts[len(parts)-1],
			modifiers: modifiers,
			sources:   sources,
		},
	}
}

// valuesProgram returns the kernels values0, values1 and so on, which write the results of each operation in turn.
func valuesProgram(t *testing.T, operations []operation, with kerneltest.Headers) string {
	t.Helper()
	var text strings.Builder
	fmt.Fprintf(&text, "#define ROWS %d\n#define BLOCK %d\n", operandRows, valuesBlock)
	if with == kerneltest.FromToolkit {
		text.WriteString("#define TOOLKIT\n")
	}
	text.WriteString(kerneltest.ReadText(t, valuesDir, "values.cuh"))
	var kernels []string
	for group := range slices.Chunk(operations, operationsPerKernel) {
		fmt.Fprintf(&text, "__global__ void values%d(const u64 *in, u64 *out) {\n  BEGIN\n", len(kernels))
		for _, o := range group {
			fmt.Fprintf(&text, "  PUT(%s)\n", o.code)
		}
		text.WriteString("}\n")
		kernels = append(kernels, fmt.Sprintf("{values%d, %d}", len(kernels), len(group)))
	}
	fmt.Fprintf(&text, "#define KERNELS %s\n", strings.Join(kernels, ", "))
	return text.String()
}
