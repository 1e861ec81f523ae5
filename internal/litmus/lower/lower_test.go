package lower

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/shell"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var (
	needs  = toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate, toolchain.LibLLVM}}
	target = Target{Triple: "x86_64-unknown-linux-gnu", DataLayout: "e-i64:64"}
)

const onMemref = `func.func @main(%x: memref<1xi64>, %value: i64) {
  omp.atomic.write %x = %value memory_order(release) : memref<1xi64>, i64
  return
}`

func testdata(t *testing.T, name string) string {
	t.Helper()
	source, err := os.ReadFile(filepath.Join("testdata", name))
	must.OK(t, err)
	return string(source)
}

// wrap has shell code run before the tool. It may read and change $input.
func wrap(t *testing.T, tools *toolchain.Toolchain, tool toolchain.Component, code string) {
	t.Helper()
	wrapper := filepath.Join(t.TempDir(), "wrapper")
	script := "#!/bin/sh\ninput=$(cat)\n" + code + "\nprintf %s \"$input\" | " + shell.Join(tools.Path(tool)) + ` "$@"`
	must.OK(t, os.WriteFile(wrapper, []byte(script), 0o777))
	tools.Paths[tool] = wrapper
}

// lowerSource returns the stage that is LLVM IR, or the one that stops the program before it.
func lowerSource(t *testing.T, session *toolchain.Session, source, passes string) Stage {
	t.Helper()
	tools := session.Toolchain
	generic, err := Generic(t.Context(), tools, "test.mlir", []byte(source))
	must.OK(t, err)
	parsed, err := ParsePipeline(t.Context(), tools, passes)
	must.OK(t, err)
	config := Config{Passes: parsed, Translates: true, Optimiser: DefaultOptimiser}
	batch, err := config.LowerWithCleanup(t.Context(), session, []string{generic}, target)
	must.OK(t, err)
	if lowered := batch[0].Named(Lowered); lowered.Problem != nil {
		return lowered
	}
	return batch[0].Named(Translated)
}

func (s Stage) describe() string {
	if s.Problem == nil {
		return "lowered"
	}
	return s.Problem.Kind + " at " + s.Problem.Blame + ": " + s.Problem.Message
}

func TestAtomicOnMemrefBecomesAnAlignedInstruction(t *testing.T) {
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		result := lowerSource(t, session, onMemref, "builtin.module("+DefaultPipeline+")")
		ir := string(result.Text)
		if !strings.Contains(ir, "store atomic i64") || !strings.Contains(ir, "release, align 8") {
			t.Errorf("%s:\n%s", result.describe(), ir)
		}
	})
}

func TestProblems(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	release := testdata(t, "release_update_invalid_load.mlir")
	capture := testdata(t, "canonicalize_breaks_capture.mlir")
	deallocating := strings.ReplaceAll(onMemref, "return", "memref.dealloc %x : memref<1xi64> return")
	for _, c := range []struct{ source, passes, want string }{
		{release, DefaultPipeline, "invalid-ir at mlir-translate: Load cannot have Release ordering"},
		{strings.ReplaceAll(release, "(release)", "(relaxed)"), DefaultPipeline, "lowered"},
		{capture, "cse,func.func(canonicalize)," + DefaultPipeline, "invalid-ir at canonicalize"},
		{capture, DefaultPipeline, "lowered"},
		{onMemref, "cse", "unsupported at mlir-translate"},
		{deallocating, "cse,ownership-based-buffer-deallocation", "unsupported at ownership"},
		{strings.ReplaceAll(onMemref, "1xi64>", "1xi64, 3>"), DefaultPipeline, "unsupported at irsift: line 2"},
	} {
		if got := lowerSource(t, session, c.source, c.passes).describe(); !strings.HasPrefix(got, c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestCrashIsBlamed(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	for _, c := range []struct {
		tool          toolchain.Component
		trigger, want string // the tool crashes if its arguments hold the trigger
	}{
		{toolchain.MLIROpt, "convert-arith-to-llvm", "crash at convert-arith-to-llvm: crashed with SIGSEGV"},
		{toolchain.MLIRTranslate, "llvmir", "crash at mlir-translate: crashed with SIGSEGV"},
		{toolchain.MLIROpt, "canonicalize", "lowered"},
	} {
		session := toolchaintest.Session(t, needs, toolchain.Reference)
		// Empty input is only a check of the pipeline.
		wrap(t, session.Toolchain, c.tool, "case $* in *"+c.trigger+`*) [ -z "$input" ] || kill -SEGV $$;; esac`)
		if got := lowerSource(t, session, onMemref, DefaultPipeline).describe(); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestBadInput(t *testing.T) {
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	_, err := Generic(t.Context(), tools, "bad.mlir", []byte("\nnonsense"))
	if !errs.IsInput(err) || !strings.Contains(err.Error(), "bad.mlir:2:") {
		t.Errorf("got %v", err)
	}
	for _, passes := range []string{"no-such-pass", "func.func(cse"} {
		if _, err := ParsePipeline(t.Context(), tools, passes); !errs.IsInput(err) {
			t.Errorf("%s: got %v", passes, err)
		}
	}
}
