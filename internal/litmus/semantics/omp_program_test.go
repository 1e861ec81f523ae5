package semantics_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// countingLoop exits with the number of its iterations. It takes that, the threads, and the variable to count in.
const countingLoop = `omp.declare_reduction @sum : i32 init {
^bb0(%%original: i32):
  %%zero = arith.constant 0 : i32
  omp.yield(%%zero : i32)
} combiner {
^bb0(%%a: i32, %%b: i32):
  %%total = arith.addi %%a, %%b : i32
  omp.yield(%%total : i32)
}
llvm.func @main() -> i32 {
  %%zero = arith.constant 0 : i32
  %%one = arith.constant 1 : i32
  %%iterations = arith.constant %d : i32
  %%threads = arith.constant %d : i32
  %%shared = llvm.alloca %%one x i32 : (i32) -> !llvm.ptr
  llvm.store %%zero, %%shared : i32, !llvm.ptr
  omp.parallel num_threads(%%threads : i32) reduction(@sum %%shared -> %%own : !llvm.ptr) {
    omp.wsloop {
      omp.loop_nest (%%i) : i32 = (%%zero) to (%%iterations) step (%%one) {
        %%old = llvm.load %[3]s : !llvm.ptr -> i32
        %%new = arith.addi %%old, %%one : i32
        llvm.store %%new, %[3]s : i32, !llvm.ptr
        omp.yield
      }
    }
    omp.terminator
  }
  %%status = llvm.load %%shared : !llvm.ptr -> i32
  llvm.return %%status : i32
}`

func TestLongLoopOfAProgramIsSharedOutInOneWay(t *testing.T) {
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	for _, c := range []struct {
		iterations, threads int
		variable, want      string
	}{
		{4, 3, "%own", "Outcomes: (4)"},
		{100, 1, "%own", "Outcomes: (100)"},
		{100, 3, "%own", "shared out in only one way"},
		{100, 3, "%shared", "Race: "},
	} {
		text := fmt.Appendf(nil, countingLoop, c.iterations, c.threads, c.variable)
		module := must.Get(mlir.Parse(must.Get(lower.Generic(t.Context(), tools, "the loop", text))(t)))(t)
		options := semantics.Options{Major: toolchain.Reference, Teams: semantics.TeamsFor(module), IsProgram: true}
		start := semantics.Compile(module, options).Start()
		result := must.Get(checker.Check(t.Context(), start, checker.Options{Model: checker.RC11}))(t)
		kind, verdict := verdictOf(result)
		miscounts := result.Flaw == nil && !result.Has([]int64{int64(c.iterations)})
		if miscounts || !strings.Contains(kind+": "+verdict, c.want) {
			t.Errorf("%+v: got %s: %s, with the outcomes %v", c, kind, verdict, result.Outcomes)
		}
	}
}
