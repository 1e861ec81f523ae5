package cli

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/cluster/clustertest"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	testscript.Main(withCache{m}, map[string]func(){"irsift": func() { os.Exit(Main()) }})
}

// sharedCache saves the scripts and the manual's transcripts from each compiling the runtimes.
var sharedCache string

// withCache runs the tests while sharedCache exists.
type withCache struct{ *testing.M }

func (m withCache) Run() int {
	var err error
	if sharedCache, err = os.MkdirTemp("", "irsift-test-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedCache)
	return m.M.Run()
}

const scriptDir = "testdata/script"

// quickScripts are the only scripts that run under -short. They are fast, and need nothing but LLVM 22.
var quickScripts = []string{
	"cache", "errors", "secrets",
	"kernel_errors", "kernel_finding",
	"litmus_invalid_ir",
	"passes_guard",
}

// TestScripts runs the terminal transcripts in testdata/script.
func TestScripts(t *testing.T) {
	for _, name := range quickScripts {
		_, err := os.Stat(filepath.Join(scriptDir, name+".txtar"))
		must.OK(t, err)
	}
	variables := scriptVariables(t)
	testscript.RunT(scriptTest{t}, testscript.Params{
		Dir: scriptDir,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, variables...)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status":  status,
			"json":    matchJSON,
			"emulate": emulate(t),
			"browse":  browse(t),
			"nats":    startNATS(t),
		},
	})
}

// scriptVariables returns the environment that tells scripts where their inputs and tools are.
func scriptVariables(t *testing.T) []string {
	absolute := func(path string) string {
		path, err := filepath.Abs(path)
		must.OK(t, err)
		return path
	}
	exampleDir := t.TempDir()
	must.OK(t, os.CopyFS(exampleDir, examples.Files))
	reference := toolchaintest.Install(t, toolchain.Reference)
	variables := []string{
		"EXAMPLES=" + exampleDir,
		"DEFECTS=" + absolute("../litmus/lower/testdata"),
		"STORED=" + absolute("testdata/stored"),
		"LLVM22=" + reference.Prefix,
		"IRSIFT_LLVM=" + reference.Prefix,
		"IRSIFT_CACHE_DIR=" + sharedCache,
	}
	if testing.Short() {
		return variables
	}
	toolkit, err := frontend.FindToolkit("")
	must.OK(t, err)
	if toolkit.Root == "" {
		t.Fatal("no CUDA toolkit was found; scripts/cuda-headers.sh installs one")
	}
	torch := must.Get(frontend.FindTorch(t.Context(), ""))(t)
	if torch.Root == "" {
		t.Fatal("no PyTorch was found; scripts/libtorch.sh installs one")
	}
	triton := frontend.DataDir("triton")
	if _, err := os.Stat(triton); err != nil {
		t.Fatal("no Triton was found; scripts/triton.sh installs one")
	}
	return append(variables,
		"TRITON="+triton,
		"TORCH="+torch.Root,
		"CUDA="+toolkit.Root,
		"LLVM19="+toolchaintest.Install(t, toolchaintest.Oldest).Prefix,
		"LLVM23="+toolchaintest.Install(t, toolchaintest.Newest).Prefix,
	)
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
		source := frontend.Source{Path: ts.MkAbs(args[0]), Flags: args[1:], Arch: "sm_90"}
		selection, err := prepare.Request{Sources: []frontend.Source{source}}.List(t.Context(), session.Host)
		ts.Check(err)
		for _, s := range selection.Entries {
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
	t.T.Run(name, func(t *testing.T) {
		if !slices.Contains(quickScripts, name) {
			toolchaintest.SkipIfQuick(t)
		}
		test(scriptTest{t})
	})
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
