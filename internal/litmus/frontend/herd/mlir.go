package herd

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// MLIR returns the test as an OpenMP program whose main returns the Observed values.
func (t *Test) MLIR() []byte {
	m := &module{test: t, constants: map[int32]bool{}}
	one := m.constant(1)
	var sections, epilogue []string
	for i := range t.threads {
		sections = append(sections, region("omp.section {", m.section(i), "omp.terminator")...)
	}
	body := region("omp.sections {", sections, "omp.terminator")
	body = region("omp.parallel {", body, "omp.terminator")

	var allocations, stores, results []string
	for i, c := range t.cells {
		allocations = append(allocations, m.cell(i))
		stores = append(stores, store(m.constant(c.initial), m.cell(i)))
	}
	allocations = append(allocations, m.scratch...)
	for i, name := range allocations {
		allocations[i] = name + " = llvm.alloca " + one + " x i32 : (i32) -> !llvm.ptr"
	}
	for _, read := range t.outcome {
		result := m.fresh(m.cell(read.cell)[1:])
		epilogue = append(epilogue, result+" = "+load(m.cell(read.cell)))
		results = append(results, result)
	}
	var constants []string
	for _, value := range slices.Sorted(maps.Keys(m.constants)) {
		constants = append(constants, fmt.Sprintf("%s = arith.constant %d : i32", m.constant(value), value))
	}

	observed := strings.Join(t.Observed, ", ")
	lines := []string{
		"// The litmus test " + strconv.QuoteToASCII(t.Name) + ", which returns (" + observed + ").",
		"// Atomic reads are in generic form, with the order under two names, because LLVM versions",
		"// differ in their syntax, and each silently drops the name that it does not know.",
	}
	main := slices.Concat(constants, allocations, stores, body, epilogue)
	signature := "func.func @main() -> (" + types(len(results)) + ") {"
	lines = append(lines, region(signature, main, terminator("return", results))...)
	return []byte(strings.Join(lines, "\n") + "\n")
}

// A module hands out names. A location keeps its own, so every other has a
// character that C does not allow in one.
type module struct {
	test      *Test
	constants map[int32]bool
	scratch   []string // cells that OpenMP's atomics read into
	values    int
}

func (m *module) constant(value int32) string {
	m.constants[value] = true
	return "%int." + strconv.Itoa(int(value)) // no register is called int
}

func (m *module) cell(index int) string {
	c := m.test.cells[index]
	if c.isOutput {
		return "%P" + strings.Replace(c.name, ":", ".", 1)
	}
	return "%" + c.name
}

func (m *module) fresh(hint string) string {
	m.values++
	if hint == "" {
		return "%" + strconv.Itoa(m.values)
	}
	return "%" + hint + "." + strconv.Itoa(m.values)
}

func load(cell string) string { return "llvm.load " + cell + " : !llvm.ptr -> i32" }

func store(value, cell string) string {
	return "llvm.store " + value + ", " + cell + " : i32, !llvm.ptr"
}

func types(count int) string { return strings.Join(slices.Repeat([]string{"i32"}, count), ", ") }

func terminator(op string, values []string) string {
	if len(values) == 0 {
		return op
	}
	return op + " " + strings.Join(values, ", ") + " : " + types(len(values))
}

// region indents the body and what ends it, and closes the brace.
func region(opening string, body []string, last ...string) []string {
	lines := []string{opening}
	for _, line := range slices.Concat(body, last) {
		lines = append(lines, "  "+line)
	}
	return append(lines, "}")
}
