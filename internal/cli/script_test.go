package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	testscript.Main(m, map[string]func(){"irsift": func() { os.Exit(Main()) }})
}

// TestScripts runs the transcripts in testdata/script. They find the examples
// under $EXAMPLES, the toolchains at $LLVM19, $LLVM22 and $LLVM23, and under the
// condition [cuda] a toolkit at $CUDA.
func TestScripts(t *testing.T) {
	shared := t.TempDir()
	must.OK(t, os.CopyFS(filepath.Join(shared, "examples"), examples.Files))
	defects, err := filepath.Abs("../litmus/lower/testdata")
	must.OK(t, err)
	stored, err := filepath.Abs("testdata/stored")
	must.OK(t, err)
	reference := toolchaintest.Install(t, toolchain.Reference)
	oldest := toolchaintest.Install(t, toolchaintest.Oldest)
	newest := toolchaintest.Install(t, toolchaintest.Newest)
	toolkit, err := frontend.FindToolkit("")
	must.OK(t, err)
	testscript.RunT(scriptTest{t}, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "EXAMPLES="+filepath.Join(shared, "examples"), "DEFECTS="+defects, "STORED="+stored, "CUDA="+toolkit.Root,
				"LLVM22="+reference.Prefix, "LLVM19="+oldest.Prefix, "LLVM23="+newest.Prefix,
				"IRSIFT_LLVM="+reference.Prefix, "IRSIFT_CACHE_DIR="+filepath.Join(shared, "cache"))
			return nil
		},
		Condition: func(name string) (bool, error) {
			if name != "cuda" || toolkit.Root == "" && os.Getenv("CI") == "true" {
				return false, fmt.Errorf("the condition %q is unknown, or needs a CUDA toolkit", name)
			}
			return toolkit.Root != "", nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"status": status, "json": matchJSON, "emulate": emulate(t), "browse": browse(t), "nats": startNATS(t)},
	})
}

// startNATS returns the command that gives a script a server, at $NATS.
func startNATS(t *testing.T) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, _ bool, _ []string) {
		server := clustertest.Start(t, "")
		ts.Defer(server.Kill)
		ts.Setenv("NATS", strings.TrimPrefix(server.URL, "nats://"))
	}
}

// emulate returns the command that gives a script a GPU that can run a file's kernels,
// as the built-in headers compile them for it: `emulate k.cu -DFIXED`.
func emulate(t *testing.T) func(*testscript.TestScript, bool, []string) {
	session := toolchaintest.Session(t, kernel.Needs, toolchain.Reference)
	theGPU := sync.OnceValue(func() cudatest.GPU { return cudatest.New(t, session.Host) })
	return func(ts *testscript.TestScript, _ bool, args []string) {
		selection, err := kernel.Request{Sources: []frontend.Source{{Path: ts.MkAbs(args[0]), Flags: args[1:], Arch: "sm_90"}}}.List(t.Context(), session.Host)
		ts.Check(err)
		for _, s := range selection.Subjects {
			build, err := s.File.CompileForGPU(t.Context(), session, s.Kernel)
			ts.Check(err)
			theGPU().Emulate(t, build, cudatest.Quirks{})
		}
		ts.Setenv("LD_LIBRARY_PATH", theGPU().Dir)
	}
}

// A scriptTest runs in parallel only if it samples no litmus program, for that needs the cores.
type scriptTest struct{ *testing.T }

func (t scriptTest) Parallel() {
	if name := path.Base(t.Name()); strings.HasPrefix(name, "kernel_") || strings.HasPrefix(name, "passes_") {
		t.T.Parallel()
	}
}

func (scriptTest) Verbose() bool { return testing.Verbose() }

func (t scriptTest) Run(name string, test func(testscript.T)) {
	t.T.Run(name, func(t *testing.T) { test(scriptTest{t}) })
}

// status runs a program that must exit with a given status: `status 2 irsift nonsense`.
func status(ts *testscript.TestScript, _ bool, args []string) {
	err := ts.Exec(args[1], args[2:]...)
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("got status %d, want %s", got, args[0])
	}
}

// matchJSON checks that stdout is one JSON value, and that a part of it, on one
// line and without outer quotes, matches in full: `json findings.0.kind crash`.
func matchJSON(ts *testscript.TestScript, negated bool, args []string) {
	value := json.RawMessage(ts.ReadFile("stdout"))
	for key := range strings.SplitSeq(args[0], ".") {
		if index, err := strconv.Atoi(key); err == nil {
			var list []json.RawMessage
			ts.Check(json.Unmarshal(value, &list))
			if index >= len(list) {
				ts.Fatalf("%s: the list has %d items", args[0], len(list))
			}
			value = list[index]
		} else {
			var object map[string]json.RawMessage
			ts.Check(json.Unmarshal(value, &object))
			value = object[key]
		}
	}
	var line bytes.Buffer
	ts.Check(json.Compact(&line, value))
	if regexp.MustCompile(`^"?(?:`+args[1]+`)"?$`).Match(line.Bytes()) == negated {
		ts.Fatalf("%s is %s", args[0], &line)
	}
}
