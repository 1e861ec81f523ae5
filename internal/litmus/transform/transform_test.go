package transform

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var needs = toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}

// Statements for the sections of a test program.
const (
	fence  = "omp.flush\n"
	readY  = `"omp.atomic.read"(%y, %r) <{element_type = i64}> : (!llvm.ptr, !llvm.ptr) -> ()` + "\n"
	storeX = "llvm.store %one, %x : i64, !llvm.ptr\n"
	loadX  = "%v = llvm.load %x : !llvm.ptr -> i64\n"
	call   = "func.call @unknown() : () -> ()\n"
)

func writeX(o order) string {
	return "omp.atomic.write %x = %one memory_order(" + string(o) + ") : !llvm.ptr, i64\n"
}

func captureX(o order) string {
	return "omp.atomic.capture memory_order(" + string(o) + `) {
		"omp.atomic.read"(%x, %r) <{element_type = i64}> : (!llvm.ptr, !llvm.ptr) -> ()
		omp.atomic.write %x = %one : !llvm.ptr, i64
	}` + "\n"
}

func updateX(o order) string {
	return "omp.atomic.update memory_order(" + string(o) + `) %x : !llvm.ptr {
	^bb0(%old: i64):
		%new = arith.addi %old, %one : i64
		omp.yield(%new : i64)
	}` + "\n"
}

func storeAt(index string) string { return "memref.store %one, %m[" + index + "] : memref<2xi64>\n" }

func locked(name, body string) string {
	return "omp.critical" + name + " {\n" + body + "omp.terminator\n}\n"
}

// withSections returns the generic form of a program with these sections.
func withSections(t *testing.T, session *toolchain.Session, sections ...string) string {
	t.Helper()
	source := `func.func private @unknown()
	omp.critical.declare @other
	func.func @main(%any: index) {
		%one = arith.constant 1 : i64
		%first = arith.constant 0 : index
		%second = arith.constant 1 : index
		%m = memref.alloc() : memref<2xi64>
		%x = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
		%y = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
		%r = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
		omp.flush
		omp.parallel { omp.sections {`
	for _, body := range sections {
		source += "omp.section {\n" + body + "omp.terminator }\n"
	}
	source += "omp.terminator } omp.terminator } return }"
	text, err := lower.Generic(t.Context(), session.Toolchain, "test.mlir", []byte(source))
	must.OK(t, err)
	return text
}

func parse(t *testing.T, text string) *mlir.Op {
	t.Helper()
	module, err := mlir.Parse(text)
	must.OK(t, err)
	return module
}

// outline gives the flushes and the orders of the atomics in the sections.
func (p *program) outline() string {
	var words []string
	for _, op := range p.threadStatements() {
		if op.Name == flush {
			words = append(words, "flush")
		} else if isAtomic(op) {
			words = append(words, string(p.order(op)))
		}
	}
	return strings.Join(words, " ")
}

func TestEveryEditOfEachTransform(t *testing.T) {
	cases := []struct {
		transform string
		sections  []string
		want      []string // the outline after each possible edit
	}{
		{ // in the section and around it
			"insert-fence", []string{updateX(relaxed)},
			[]string{"flush relaxed", "flush relaxed", "relaxed flush", "relaxed flush"},
		},
		{"insert-fence-between-mem-ops", []string{writeX(release) + readY}, []string{"release flush relaxed"}},
		{"insert-fence-between-mem-ops", []string{writeX(release) + fence + readY}, nil},
		{"insert-fence-between-mem-ops", []string{writeX(release), readY}, nil},
		{"restrict-operation", []string{writeX(relaxed) + readY}, []string{"release relaxed", "relaxed acquire"}},
		{
			"restrict-operation", []string{updateX(release), captureX(relaxed)},
			[]string{"seq_cst relaxed", "release acquire", "release release"},
		},
		{"restrict-operation", []string{writeX(seqCst)}, nil},
		{"remove-fence", []string{writeX(relaxed) + fence, writeX(release)}, []string{"relaxed release"}},
		{"remove-fence", []string{storeX + fence, loadX}, nil},
		{
			"relax-operation", []string{writeX(seqCst), captureX(acqRel)},
			[]string{"release acq_rel", "seq_cst acquire", "seq_cst release"},
		},
		{"relax-operation", []string{writeX(relaxed)}, nil},
		{"relax-operation", []string{writeX(release), loadX}, nil},
		{"insert-fence-around-seq-cst", []string{captureX(seqCst)}, []string{"flush seq_cst flush"}},
		{"insert-fence-around-seq-cst", []string{writeX(seqCst) + readY}, nil},
		{"insert-fence-around-seq-cst", []string{writeX(seqCst) + call}, nil},
	}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		for _, c := range cases {
			selected, err := Select([]string{c.transform}, "")
			must.OK(t, err)
			text := withSections(t, session, c.sections...)
			edits := selected[0].edits
			var got []string
			for i := range edits(newProgram(parse(t, text), session.Major(), nil)) {
				p := newProgram(parse(t, text), session.Major(), nil)
				edits(p)[i].apply()
				// Reading it back through mlir-opt verifies it, and drops a misnamed property.
				verified, err := lower.Generic(t.Context(), session.Toolchain, c.transform, []byte(p.module.String()))
				must.OK(t, err)
				got = append(got, newProgram(parse(t, verified), session.Major(), nil).outline())
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("%s on %q: got %q, want %q", c.transform, c.sections, got, c.want)
			}
		}
	})
}

func TestWhatMayRace(t *testing.T) {
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	private := "%own = llvm.alloca %one x i64 : (i64) -> !llvm.ptr\nllvm.store %one, %own : i64, !llvm.ptr\n"
	for _, c := range []struct {
		name, first, second string
		want                bool
	}{
		{"a store and a load", storeX, loadX, true},
		{"two loads", loadX, loadX, false},
		{"a store and a load in one section", storeX + loadX, fence, false},
		{"an atomic and a load", writeX(relaxed), loadX, true},
		{"two atomics", writeX(relaxed), updateX(relaxed), false},
		{"two reads into one cell", readY, readY, true},
		{"different cells", storeX, readY, false},
		{"private cells", private, private, false},
		{"one element", storeAt("%first"), storeAt("%first"), true},
		{"different elements", storeAt("%first"), storeAt("%second"), false},
		{"an unknown element", storeAt("%first"), storeAt("%any"), true},
		{"one lock", locked("", storeX), locked("", loadX), false},
		{"different locks", locked("", storeX), locked("(@other)", loadX), true},
		{"an unknown call", call, fence, true},
	} {
		module := parse(t, withSections(t, session, c.first, c.second))
		if got := analyseSharing(module).mayOrderPlainAccesses(); got != c.want {
			t.Errorf("%s: got %v", c.name, got)
		}
	}
}

// A task may run on another thread, and later, so an edit there could race on its creator's scratch memory.
func TestNothingIsInsertedIntoATask(t *testing.T) {
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	loop := "omp.loop_nest (%i) : i64 = (%one) to (%one) step (%one) {\n" + storeX + "omp.yield }"
	for construct, takesEdits := range map[string]bool{
		"omp.simd { " + loop + " }\n":                  true,
		"omp.taskloop { " + loop + " }\n":              false,
		"omp.task {\n" + storeX + "omp.terminator }\n": false,
	} {
		p := newProgram(parse(t, withSections(t, session, construct)), session.Major(), rand.New(rand.NewPCG(1, 1)))
		isStore := func(op *mlir.Op) bool { return op.Name == "llvm.store" }
		if slices.ContainsFunc(p.allStatements(), isStore) != takesEdits {
			t.Errorf("%s: takes edits: %v", construct, !takesEdits)
		}
	}
}

// Each of these would break its relation, or make a race or a deadlock, if it were applied.
func TestPreconditions(t *testing.T) {
	const (
		readX       = `"omp.atomic.read"(%x, %r) <{element_type = i64}> : (!llvm.ptr, !llvm.ptr) -> ()` + "\n"
		atomicLoads = "%a = llvm.load %x atomic monotonic {alignment = 8} : !llvm.ptr -> i64\n" +
			"%b = llvm.load %y atomic monotonic {alignment = 8} : !llvm.ptr -> i64\n"
		chase     = "%p = llvm.load %x : !llvm.ptr -> !llvm.ptr\n%q = llvm.load %p : !llvm.ptr -> i64\n"
		dependent = "%p = llvm.load %y : !llvm.ptr -> !llvm.ptr\nomp.atomic.write %p = %one : !llvm.ptr, i64\n"
	)
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	for _, c := range []struct {
		transform         string
		rejected, applied []string
	}{
		{"insert-atomic-read", []string{writeX(relaxed) + fence}, []string{writeX(relaxed)}},
		{"insert-atomic-read", []string{writeX(relaxed) + storeX, storeX}, []string{writeX(relaxed), loadX}},
		{"insert-atomic-write", []string{writeX(seqCst) + writeX(release)}, []string{writeX(seqCst)}},
		{"local-store-duplication", []string{storeX, loadX}, []string{storeX + loadX}},
		{"load-reordering", []string{atomicLoads}, []string{loadX + "%w = llvm.load %y : !llvm.ptr -> i64\n"}},
		{"load-reordering", []string{chase}, nil},
		{"unroll-single-thread", []string{storeX, readY}, []string{storeX}},
		{"unroll-single-thread", []string{call}, nil},
		{"commute-write-read", []string{writeX(relaxed) + readX}, []string{writeX(relaxed) + readY}},
		{"commute-write-read", []string{writeX(release) + readY}, nil},
		{"commute-write-write", []string{dependent + writeX(relaxed)}, nil},
	} {
		edits := func(sections []string) int {
			module := parse(t, withSections(t, session, sections...))
			p := newProgram(module, session.Major(), rand.New(rand.NewPCG(1, 1)))
			return len(All[slices.Index(Names(All), c.transform)].edits(p))
		}
		if edits(c.rejected) > 0 {
			t.Errorf("%s applies to %q", c.transform, c.rejected)
		}
		if c.applied != nil && edits(c.applied) == 0 {
			t.Errorf("%s does not apply to %q", c.transform, c.applied)
		}
	}
}

func TestSelect(t *testing.T) {
	for model, want := range map[string]int{"": 20, "armv8": 24} {
		if got, err := Select(nil, model); err != nil || len(got) != want {
			t.Errorf("under %q: got %d, %v", model, len(got), err)
		}
	}
	for name, model := range map[string]string{"fence": "", "commute-read-read": "", "insert-fence": "power"} {
		if _, err := Select([]string{name}, model); !errs.IsInput(err) {
			t.Errorf("%s under %q: got %v", name, model, err)
		}
	}
}
