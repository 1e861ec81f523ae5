package hunt

import (
	"fmt"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestWhichProgramsHaveTheSameFeatures(t *testing.T) {
	const program = `func.func @main() {
  %%one = arith.constant 1 : i32
  %%x = llvm.alloca %%one x i32 : (i32) -> !llvm.ptr
  %s
  return
}`
	loop := func(wrapper, body string) string {
		return wrapper + " { omp.loop_nest (%i) : i32 = (%one) to (%one) step (%one) {\n" + body + "\nomp.yield } }"
	}
	withLinear := func(wrapper, body string) string {
		return loop(wrapper+" linear(%x = %one : !llvm.ptr)", body) + " {linear_var_types = [i32]}"
	}
	around := func(construct, body string) string { return construct + " {\n" + body + "\nomp.terminator }" }
	critical := around("omp.critical", "")
	const write = "omp.atomic.write %x = %one : !llvm.ptr, i32"

	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	features := func(code string) []string {
		generic := must.Get(lower.Generic(t.Context(), tools, "the case", fmt.Appendf(nil, program, code)))(t)
		return featuresOf(must.Get(mlir.Parse(generic))(t), nil)
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{withLinear("omp.wsloop schedule(guided)", ""), withLinear("omp.wsloop ordered(0)", ""), true},
		{withLinear("omp.wsloop schedule(guided)", ""), withLinear("omp.wsloop schedule(static)", ""), false},
		{loop("omp.wsloop schedule(guided)", ""), loop("omp.wsloop schedule(dynamic)", ""), false},
		{withLinear("omp.wsloop", critical), withLinear("omp.simd", critical), true},
		{withLinear("omp.wsloop", critical), withLinear("omp.wsloop", ""), false},
		{loop("omp.taskloop", ""), around("omp.parallel", loop("omp.taskloop", "")), true},
		{loop("omp.wsloop", ""), around("omp.parallel", loop("omp.wsloop", "")), false},
		{loop("omp.simd", ""), loop("omp.simd", write), true},
		{loop("omp.wsloop", ""), loop("omp.wsloop", write), false},
	} {
		a := features(c.a)
		b := features(c.b)
		if slices.Equal(a, b) != c.same {
			t.Errorf("the features are %q and %q, for\n%s\nand\n%s", a, b, c.a, c.b)
		}
	}
}
