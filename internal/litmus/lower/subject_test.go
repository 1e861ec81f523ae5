package lower

import "testing"

func TestSubjectOfAComplaint(t *testing.T) {
	const (
		size     = "atomic memory access' size must be byte-sized\n"
		release  = "Load cannot have Release ordering\n  %a = load atomic i8, ptr %1 release, align 1\n"
		mismatch = "Call parameter type does not match function signature!\n"
		call     = " i64  call void @__kmpc_for_static_init_8u(ptr @1, i8 1)\n"
		dominate = "Instruction does not dominate all uses!\n  %1 = load i32, ptr %0, align 4\n"
		note     = "a.mlir:1:1: note: see current operation: "
	)
	for details, want := range map[string]string{
		size + " i1  store atomic i1 false, ptr %1 monotonic, align 1\n":   "i1",
		size + " i1  %2 = atomicrmw or ptr %1, i1 true monotonic\n":        "i1",
		size + " i0  %.a = load atomic i0, ptr %1 monotonic\n" + release:   "i0",
		release + mismatch + "i8 1\n" + call:                               "",
		mismatch + "i8 1\n" + call:                                         "__kmpc_for_static_init",
		mismatch + "  %5 = add i16 %4, 1\n" + call:                         "__kmpc_for_static_init",
		dominate + "  store i32 %1, ptr %2, align 4\n":                     "store",
		dominate + "  %3 = phi i32 [ %1, %entry ]\n":                       "phi",
		"error: operand #0 does not dominate\n" + note + `"omp.yield"(%1)`: "omp.yield",
		"error: 'llvm.add' op is wrong\n" + note + `%2 = "llvm.add"(%1)`:   "",
	} {
		problem := Problem{Kind: InvalidIR, Message: firstError(details), Details: details}
		if got := problem.Subject(); got != want {
			t.Errorf("%s\ngot %q, want %q", details, got, want)
		}
	}
}
