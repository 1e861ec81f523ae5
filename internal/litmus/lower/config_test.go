package lower

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

const (
	cleanupStages = "canonicalized, cse, canonicalized-lowered"
	allStages     = "lowered, translated, optimised, " + cleanupStages
)

// storing has its atomic on line 6. Its names are the same for every value, but not what they stand for.
func storing(value int) string {
	return fmt.Sprintf(`llvm.mlir.global constant @text("\0A// -----\0A@0 ") {addr_space = 0 : i32}
llvm.mlir.global @pair() : !llvm.struct<"pair", (array<%[1]d x i8>)>
func.func @main(%%x: memref<1xi64>) {
  %%value = arith.constant %[1]d : i64 loc("// -----":4:1)
  omp.parallel {
    omp.atomic.write %%x = %%value memory_order(release) : memref<1xi64>, i64
    omp.terminator
  }
  return
}`, value)
}

func generic(t *testing.T, session *toolchain.Session, sources ...string) (programs []string) {
	t.Helper()
	for _, source := range sources {
		program, err := Generic(t.Context(), session.Toolchain, "test.mlir", []byte(source))
		must.OK(t, err)
		programs = append(programs, program)
	}
	return programs
}

func parsed(t *testing.T, text string) pipeline.Pipeline {
	t.Helper()
	passes, err := pipeline.Parse(text)
	must.OK(t, err)
	return passes
}

func stagesOf(t *testing.T, session *toolchain.Session, programs ...string) []Stages {
	t.Helper()
	config := Config{Passes: parsed(t, DefaultPipeline), Translates: true, Optimiser: DefaultOptimiser}
	batch, err := config.LowerWithCleanup(t.Context(), session, programs, target)
	if err != nil || len(batch) != len(programs) {
		t.Fatalf("%d results for %d programs: %v", len(batch), len(programs), err)
	}
	return batch
}

// expect checks the names and problems of the stages, and that the others can be read.
func expect(t *testing.T, stages []Stage, want string) {
	t.Helper()
	var got []string
	for _, stage := range stages {
		if p := stage.Problem; p != nil {
			got = append(got, fmt.Sprintf("%s (%s at %s)", stage.Name, p.Kind, p.Blame))
			if stage.Generic != "" {
				t.Errorf("%s has both a problem and a program", stage.Name)
			}
			continue
		}
		got = append(got, string(stage.Name))
		if _, err := mlir.Parse(stage.Generic); err != nil {
			t.Errorf("%s: %v", stage.Name, err)
		}
	}
	if got := strings.Join(got, ", "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestBatchGivesWhatItsProgramsGiveAlone(t *testing.T) {
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		untranslatable := `func.func @main(%x: f32) -> f32 {
			%y = llvm.call_intrinsic "llvm.nonsense"(%x) : (f32) -> f32
			return %y : f32
		}`
		inMemorySpace := strings.ReplaceAll(onMemref, "1xi64>", "1xi64, 3>")
		programs := generic(t, session, storing(101), untranslatable, inMemorySpace, storing(102))
		batch := stagesOf(t, session, programs...)
		expect(t, batch[0], allStages)
		expect(t, batch[1], "lowered, translated (unsupported at mlir-translate), "+cleanupStages)
		expect(t, batch[2], "lowered (unsupported at irsift)")
		expect(t, batch[3], allStages)
		for i, program := range programs {
			if !slices.EqualFunc(stagesOf(t, session, program)[0], batch[i], sameStage) {
				t.Errorf("program %d has other stages alone than in a batch", i)
			}
		}
		if t.Failed() {
			return
		}
		if details := batch[1].Named(Translated).Problem.Details; !strings.Contains(details, "<stdin>:2:") {
			t.Errorf("the diagnostic is not on the user's line:\n%s", details)
		}
		for _, stage := range batch[3] {
			hasValue := strings.Contains(stage.Generic, "102 : i64")
			hasString := strings.Contains(stage.Generic, `"\0A// -----\0A@0 "`)
			if !hasValue || !hasString {
				t.Errorf("%s lost the value or the string:\n%s", stage.Name, stage.Generic)
			}
			module, _ := mlir.Parse(stage.Generic)
			for op := range module.All() {
				if op.Name == "omp.atomic.write" && op.Line() != 6 {
					t.Errorf("%s has the atomic on line %d", stage.Name, op.Line())
				}
			}
		}
	})
}

// LLVM 19 imports a data layout's entries in an order that changes from run to run.
var importedLayout = regexp.MustCompile(`dlti\.dl_spec = #dlti\.dl_spec<#dlti\.dl_entry.*>`)

func sameStage(a, b Stage) bool {
	a.Generic = importedLayout.ReplaceAllString(a.Generic, "")
	b.Generic = importedLayout.ReplaceAllString(b.Generic, "")
	return reflect.DeepEqual(a, b)
}

func TestStagesOfKnownDefects(t *testing.T) {
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	programs := generic(t, session,
		testdata(t, "canonicalize_breaks_capture.mlir"),
		testdata(t, "release_update_invalid_load.mlir"),
		testdata(t, "canonicalize_drops_seq_cst_update.mlir"))
	batch := stagesOf(t, session, programs...)
	expect(t, batch[0], "lowered, translated, optimised, canonicalized (invalid-ir at canonicalize)")
	expect(t, batch[1], "lowered, translated (invalid-ir at mlir-translate), "+cleanupStages)
	expect(t, batch[2], allStages)
	if t.Failed() {
		return
	}
	if details := batch[0].Named(Canonicalized).Problem.Details; !strings.Contains(details, "<stdin>:12:") {
		t.Errorf("the diagnostic is not on the user's line:\n%s", details)
	}
	hasUpdate := func(name StageName) bool {
		return strings.Contains(batch[2].Named(name).Generic, "omp.atomic.update")
	}
	if !hasUpdate(Lowered) || hasUpdate(Canonicalized) {
		t.Error("canonicalize should drop the updates, and the pipeline keep them")
	}
}

func TestProcessesOfABatch(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		programs := generic(t, session, storing(101), storing(666))
		log := filepath.Join(t.TempDir(), "log")
		count := "echo >>" + shell.Join(log) + "\n"
		wrap(t, session.Toolchain, toolchain.MLIROpt, count)
		wrap(t, session.Toolchain, toolchain.MLIRTranslate, count+`case $input in *"666 : i64"*) kill -SEGV $$;; esac`)
		processes := func(programs []string) (int, []Stages) {
			batch := stagesOf(t, session, programs...)
			lines := must.Get(os.ReadFile(log))(t)
			must.OK(t, os.Remove(log))
			return len(lines), batch
		}
		sixteen := slices.Repeat(programs[:1], 16)
		if n, _ := processes(sixteen); n != 6 {
			t.Errorf("a sound batch took %d processes", n)
		}
		sixteen[9] = programs[1]
		n, batch := processes(sixteen)
		if n > 6+2*4 {
			t.Errorf("one crash in 16 took %d processes", n)
		}
		expect(t, batch[9], "lowered, translated (crash at mlir-translate), "+cleanupStages)
		for _, stages := range slices.Delete(batch, 9, 10) {
			expect(t, stages, allStages)
		}
	})
}

func TestFailedImportIsNoDefectAndStopsNothing(t *testing.T) {
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	const crash = `case $*$input in *import-llvm*"ModuleID = 'LLVMDialectModule'"*) kill -SEGV $$;; esac`
	wrap(t, session.Toolchain, toolchain.MLIRTranslate, crash)
	stages := stagesOf(t, session, generic(t, session, storing(101))...)[0]
	expect(t, stages, "lowered, translated (unsupported at mlir-translate --import-llvm), optimised, "+cleanupStages)
}

func TestOptimiserIsNotBlamedForItsInput(t *testing.T) {
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		modules := [][]byte{[]byte("nonsense"), []byte("define i8 @f() {\n%x = add i8 %x, 1\nret i8 %x\n}")}
		stages, err := optimise(t.Context(), session, modules, DefaultOptimiser)
		must.OK(t, err)
		expect(t, stages, " (unsupported at libLLVM),  (invalid-ir at mlir-translate)")
	})
}

func TestAfterEachPass(t *testing.T) {
	after := func(t *testing.T, session *toolchain.Session, source string) []Stage {
		passes := parsed(t, "cse,func.func(canonicalize),convert-func-to-llvm")
		stages, err := AfterEachPass(t.Context(), session.Toolchain, generic(t, session, source)[0], passes, target)
		must.OK(t, err)
		return stages
	}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		stages := after(t, session, storing(101))
		expect(t, stages, "1-cse, 2-canonicalize, 3-convert-func-to-llvm")
		at := slices.IndexFunc(stages, func(s Stage) bool { return strings.Contains(s.Generic, "llvm.func") })
		if at < 0 || stages[at].Blame != "convert-func-to-llvm" {
			t.Errorf("the function is first lowered in stage %d", at)
		}
	})
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	stages := after(t, session, testdata(t, "canonicalize_breaks_capture.mlir"))
	expect(t, stages, "1-cse, 2-canonicalize (invalid-ir at canonicalize)")
}
