package reduce

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// firstProgramWith returns the first generated program that contains all the texts.
func firstProgramWith(llvm int, texts []string) []byte {
	for seed := uint64(0); ; seed++ {
		program := generate.FromSeed(seed, llvm)
		isMissing := func(text string) bool { return !bytes.Contains(program, []byte(text)) }
		if !slices.ContainsFunc(texts, isMissing) {
			return program
		}
	}
}

// hasOperation returns the test that a valid program passes if it has the operation.
func hasOperation(t *testing.T, tools *toolchain.Toolchain, name string) Test {
	return func(programs []string) (fails []bool, err error) {
		var texts [][]byte
		for _, program := range programs {
			texts = append(texts, []byte(program))
		}
		valid, err := lower.Generics(t.Context(), tools, texts)
		for _, program := range valid {
			fails = append(fails, strings.Contains(program, `"`+name+`"`))
		}
		return fails, err
	}
}

func TestProgramsShrinkToWhatTheFailureNeeds(t *testing.T) {
	cases := []struct {
		kept     string
		dropped  []string
		maxLines int
	}{
		{"omp.critical", []string{"omp.wsloop", "reduction(", "private("}, 9},
		{"omp.wsloop", []string{"schedule(", "num_threads(", "omp.task"}, 13},
		{"omp.atomic.capture", []string{"memory_order(", "omp.section", "arith.muli"}, 18},
		{"omp.ordered.region", []string{"llvm.cond_br", "byref"}, 18},
		{"omp.simd", []string{"omp.wsloop", "safelen("}, 13},
		{"omp.task", []string{"taskdependout", "taskdependin "}, 9},
		{"omp.single", []string{"copyprivate(", "omp.threadprivate"}, 9},
		{"scf.parallel", []string{"arith.select", ":2 ="}, 12},
	}
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		for _, c := range cases {
			source := firstProgramWith(session.Major(), append([]string{c.kept}, c.dropped...))
			generic := must.Get(lower.Generic(t.Context(), session.Toolchain, "generated", source))(t)
			module := must.Get(mlir.Parse(generic))(t)
			reduced := must.Get(Program(module, hasOperation(t, session.Toolchain, c.kept)))(t)
			got := []byte(reduced.String())
			must.OK(t, lower.Prettify(t.Context(), session.Toolchain, &got))
			has := func(text string) bool { return bytes.Contains(got, []byte(text)) }
			if !has(c.kept) || slices.ContainsFunc(c.dropped, has) || bytes.Count(got, []byte("\n")) > c.maxLines {
				t.Errorf("want %s without %q in %d lines, got\n%s\nfrom\n%s",
					c.kept, c.dropped, c.maxLines, got, source)
			}
		}
	})
}

const restricted = `llvm.mlir.global internal @g(0 : i32) : i32
omp.private {type = private} @p : i32
func.func @main() {
  %%one = arith.constant 1 : i32
  %%two = arith.constant 2 : i32
  %%x = llvm.alloca %%one x i32 : (i32) -> !llvm.ptr
  %%g = llvm.mlir.addressof @g : !llvm.ptr
  %s
  return
}`

func TestRestrictions(t *testing.T) {
	simd := func(clause, body, attributes string) string {
		loop := "omp.loop_nest (%i) : i32 = (%one) to (%two) step (%one) {\n" + body + "\nomp.yield }"
		return "omp.simd " + clause + " { " + loop + " } " + attributes
	}
	linear := func(added string) string {
		body := "%old = llvm.load %x : !llvm.ptr -> i32\n%new = arith.addi %old, " + added + " : i32\n" +
			"llvm.store %new, %x : i32, !llvm.ptr"
		return simd("linear(%x = %two : !llvm.ptr)", body, "{linear_var_types = [i32]}")
	}
	private := func(written string) string {
		return simd("private(@p %x -> %own : !llvm.ptr)", "llvm.store %i, "+written+" : i32, !llvm.ptr", "")
	}
	threadprivate := func(written string) string {
		return "omp.parallel { %own = omp.threadprivate %g : !llvm.ptr -> !llvm.ptr\n" +
			"llvm.store %one, " + written + " : i32, !llvm.ptr\n" +
			"%read = llvm.load %own : !llvm.ptr -> i32\nomp.terminator }"
	}
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	parse := func(code string) *mlir.Op {
		generic := must.Get(lower.Generic(t.Context(), tools, "the case", fmt.Appendf(nil, restricted, code)))(t)
		return must.Get(mlir.Parse(generic))(t)
	}
	for _, c := range []struct{ keeps, breaks string }{
		{linear("%two"), linear("%one")},
		{private("%own"), private("%x")},
		{threadprivate("%own"), threadprivate("%x")},
	} {
		if brokenRestrictions(parse(c.keeps)) != 0 || brokenRestrictions(parse(c.breaks)) != 1 {
			t.Errorf("want no restriction broken by\n%s\nand one by\n%s", c.keeps, c.breaks)
		}
	}

	hasLinear := func(programs []string) (fails []bool, err error) {
		for _, program := range programs {
			fails = append(fails, strings.Contains(program, "linear_var_types"))
		}
		return fails, nil
	}
	reduced := must.Get(Program(parse(linear("%two")), hasLinear))(t).String()
	if !strings.Contains(reduced, "arith.addi") {
		t.Errorf("the linear variable no longer grows:\n%s", reduced)
	}
}
