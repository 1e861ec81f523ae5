package validate_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

const around = `%s
func.func @main() -> i64 {
  %%one = arith.constant 1 : i64
  %%x = llvm.alloca %%one x i64 : (i64) -> !llvm.ptr
  llvm.store %%one, %%x : i64, !llvm.ptr
  %s
  return %%one : i64
}
`

func loopNest(clauses string) string {
	return "omp.loop_nest (%i) : i64 = (%one) to (%one) step (%one) " + clauses + " { omp.yield }"
}

func loop(clauses string) string { return "omp.wsloop " + clauses + " { " + loopNest("") + " }" }

const (
	takesPointer = "llvm.func @f(%%p: !llvm.ptr {%s}) attributes {%s} { llvm.return }"
	callsIt      = "llvm.call @f(%x) : (!llvm.ptr) -> ()"
	orderedSIMD  = "omp.ordered.region par_level_simd { omp.terminator }\nomp.yield"
)

func TestWhatIsNotModelledHasNoVerdict(t *testing.T) {
	cases := []struct{ declarations, code, reason string }{
		{"", "omp.barrier", ""},
		{"", "omp.barrier {omp.unheard_of}", "omp.barrier has the attribute omp.unheard_of"},
		{"", "omp.parallel {}", "a region with no block"},
		{"", loop("schedule(static)"), ""},
		{"", loop("nowait schedule(static) order(concurrent)"), ""},
		{"", loop("nowait order(concurrent)"), "order with nowait"},
		{"", "omp.simd nontemporal(%x : !llvm.ptr) { " + loopNest("") + " }", "the nontemporal clause"},
		{"", "omp.simd { " + loopNest("tiles(2)") + " }", "omp.loop_nest has the attribute tile_sizes"},
		{"", "omp.simd { " + strings.Replace(loopNest(""), "omp.yield", orderedSIMD, 1) + " }", "par_level_simd"},
		{"", "omp.parallel allocate(%x : !llvm.ptr -> %x : !llvm.ptr) { omp.terminator }", "the allocate clause"},
		{"", "omp.taskwait nowait", "omp.taskwait has the attribute nowait"},
		{"", "omp.flush(%x : !llvm.ptr)", "omp.flush has a clause or a list"},
		{"", "llvm.store %one, %x {nontemporal} : i64, !llvm.ptr", "llvm.store has the attribute nontemporal"},
		{"", `llvm.fence syncscope("agent") seq_cst`, `"agent" in its attribute syncscope`},
		{fmt.Sprintf(takesPointer, "llvm.noundef", `passthrough = ["cold"]`), callsIt, ""},
		{fmt.Sprintf(takesPointer, "llvm.noundef", `passthrough = ["naked"]`), callsIt, "naked in its attribute"},
		{
			"llvm.func @f() { llvm.return }\n" +
				"llvm.mlir.global_ctors ctors = [@f], priorities = [0 : i32], data = [#llvm.zero]",
			"", "llvm.mlir.global_ctors is not supported",
		},
		{"llvm.func @omp_set_lock()", "llvm.call @omp_set_lock() : () -> ()", "another signature"},
		{"", "%frozen = llvm.freeze %one : i64", ""},
		{"", "%any = llvm.mlir.poison : i64\n%frozen = llvm.freeze %any : i64", "it freezes a value"},
		{
			"", "%a = arith.constant 0.0 : f32\n%b = arith.constant -0.0 : f32\n%c = arith.maxnumf %a, %b : f32",
			"either of 0 and -0",
		},
		{"", "%down = arith.constant -1 : i64\nscf.for %i = %one to %down step %down : i64 {}", "a negative step"},
		{"", "%no = arith.constant false\nllvm.intr.assume %no : i1", "does not hold"},
	}
	session := toolchaintest.Session(t, needs, reference)
	var programs [][]byte
	for _, c := range cases {
		programs = append(programs, fmt.Appendf(nil, around, c.declarations, c.code))
	}
	for i, generic := range must.Get(lower.Generics(t.Context(), session.Toolchain, programs))(t) {
		if generic == "" {
			_, err := lower.Generic(t.Context(), session.Toolchain, "the case", programs[i])
			t.Error(err)
			continue
		}
		set := must.Get(validate.Source{Generic: generic, Major: reference}.Outcomes(t.Context(), checker.RC11))(t)
		got := set.Reason()
		want := cases[i].reason
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%s\ngot the reason %q, want %q", programs[i], got, want)
		}
	}
}
