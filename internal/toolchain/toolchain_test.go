package toolchain_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var needs = toolchain.Needs{
	Job: "job", Oldest: 19,
	Own:        []toolchain.Component{toolchain.MLIROpt},
	Borrowable: []toolchain.Component{toolchain.LibLLVM, toolchain.LibOMP},
}

func install(major int, components ...toolchain.Component) *toolchain.Install {
	in := &toolchain.Install{
		Prefix:  fmt.Sprint("/", major),
		Version: fmt.Sprint(major, ".1.0"),
		Paths:   map[toolchain.Component]string{},
	}
	for _, c := range components {
		in.Paths[c] = in.Prefix
	}
	return in
}

func TestSelect(t *testing.T) {
	type installs = []*toolchain.Install
	whole := func(major int) *toolchain.Install { return install(major, toolchain.Components...) }
	for _, c := range []struct {
		name   string
		named  *toolchain.Install
		others installs
		want   string // where mlir-opt, libLLVM and libomp come from, or part of the error
	}{
		{name: "the newest", others: installs{whole(22), whole(19)}, want: "/22 /22 /22"},
		{
			name:   "the newest with what is tested",
			others: installs{install(23, toolchain.LibLLVM), whole(19)},
			want:   "/19 /19 /19",
		},
		{name: "the named", named: whole(19), others: installs{whole(22)}, want: "/19 /19 /19"},
		{
			name:   "a lender of the same version",
			named:  install(20, toolchain.MLIROpt),
			others: installs{whole(22), install(20, toolchain.LibLLVM)},
			want:   "/20 /20 /22",
		},
		{
			name:   "no lender that is too old",
			named:  install(22, toolchain.MLIROpt),
			others: installs{whole(14)},
			want:   "libLLVM, libomp, which LLVM 22.1.0 at /22 lacks",
		},
		{
			name:   "what is tested is not borrowed",
			named:  install(19),
			others: installs{whole(22)},
			want:   "apt-get install mlir-19-tools\n",
		},
		{
			name:  "no libomp that removes another",
			named: install(19, toolchain.MLIROpt, toolchain.LibLLVM),
			want:  "apt-get install libomp-22-dev\n",
		},
		{
			name:   "too old",
			named:  whole(18),
			others: installs{whole(22)},
			want:   "job needs LLVM 19 or newer, not LLVM 18.1.0",
		},
		{
			name: "none",
			want: "no LLVM was found\nOn Debian 12: sudo apt-get install mlir-22-tools llvm-22 libomp-22-dev",
		},
	} {
		tools, err := toolchain.Finder{Named: c.named, Others: func() installs { return c.others }}.Select(needs)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s %s",
				tools.Path(toolchain.MLIROpt), tools.Path(toolchain.LibLLVM), tools.Path(toolchain.LibOMP))
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

// buildTree makes a tree whose only tool says its version, which it has from a
// shared library. The stamps tell one build of each file from another.
func buildTree(t *testing.T, tree string, toolStamp, libraryStamp int) {
	t.Helper()
	clang := toolchaintest.Install(t, toolchain.Reference).Paths[toolchain.Clang]
	build := func(output, source string, flags ...string) {
		must.OK(t, os.MkdirAll(filepath.Join(tree, filepath.Dir(output)), 0o777))
		cmd := exec.Command(clang, append([]string{"-x", "c", "-", "-o", output}, flags...)...)
		cmd.Dir = tree
		cmd.Stdin = strings.NewReader(source)
		cmd.Stderr = os.Stderr
		must.OK(t, cmd.Run())
	}
	const library = `int library = %d; const char *version(void) { return "LLVM version 22.0.0git"; }`
	const tool = `int tool = %d, puts(const char *); const char *version(void); int main(void) { puts(version()); }`
	build("lib/libMLIR.so", fmt.Sprintf(library, libraryStamp), "-shared", "-fPIC")
	build("bin/mlir-opt", fmt.Sprintf(tool, toolStamp), "-Llib", "-lMLIR", "-Wl,-rpath,$ORIGIN/../lib")
}

func selectTree(t *testing.T, tree string, needs toolchain.Needs) *toolchain.Toolchain {
	t.Helper()
	finder, err := toolchain.NewFinder(t.Context(), tree)
	must.OK(t, err)
	tools, err := finder.Select(needs)
	must.OK(t, err)
	return tools
}

func TestBuildTreeBorrowsALibraryThatLoads(t *testing.T) {
	tree := filepath.Join(t.TempDir(), "my [build] é")
	buildTree(t, tree, 0, 0)
	tools := selectTree(t, tree, needs)
	lender := toolchaintest.Install(t, toolchain.Reference)
	ownsTool := tools.Sources[toolchain.MLIROpt].Prefix == tree
	borrowsLibrary := tools.Sources[toolchain.LibLLVM].Prefix == lender.Prefix
	if tools.Version != "22.0.0" || !ownsTool || !borrowsLibrary {
		t.Errorf("got %v with %v", tools, tools.Sources)
	}
	if version, err := tools.CheckLibrary(t.Context()); err != nil || version != lender.Version {
		t.Errorf("got %q, %v", version, err)
	}
	tools.Sources[toolchain.LibLLVM].Paths[toolchain.LibLLVM] = filepath.Join(tree, "lib/libMLIR.so")
	_, err := tools.CheckLibrary(t.Context())
	if err == nil || !strings.Contains(err.Error(), "does not export LLVM's C API") {
		t.Errorf("got %v", err)
	}
}

func TestFingerprintFollowsContent(t *testing.T) {
	hashes, err := cache.Open(t.TempDir(), cache.DefaultLimit)
	must.OK(t, err)
	fingerprint := func(tree string, toolStamp, libraryStamp int) string {
		buildTree(t, tree, toolStamp, libraryStamp)
		sum, err := selectTree(t, tree, toolchain.Needs{Own: needs.Own}).Fingerprint(t.Context(), hashes)
		must.OK(t, err)
		return sum
	}
	tree := t.TempDir()
	original := fingerprint(tree, 1, 1)
	if fingerprint(tree, 2, 1) == original {
		t.Error("a rebuilt tool kept the fingerprint")
	}
	if fingerprint(tree, 1, 2) == original {
		t.Error("a rebuilt library kept the fingerprint")
	}
	if fingerprint(t.TempDir(), 1, 1) != original {
		t.Error("the same files in another folder changed the fingerprint")
	}
}

func TestFolderWithoutLLVM(t *testing.T) {
	broken := t.TempDir()
	must.OK(t, files.Write(filepath.Join(broken, "bin/clang"), []byte("not a program")))
	for dir, want := range map[string]string{
		filepath.Join(broken, "absent"): "there is no such folder",
		t.TempDir():                     "it has no bin/clang or bin/mlir-opt",
		broken:                          "--version` gives no version",
	} {
		if _, err := toolchain.Inspect(t.Context(), dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestSessionKeepsTheWorkersUsedLast(t *testing.T) {
	session := toolchain.WithoutTools("").NewSession()
	created := map[string]int{}
	defer session.Close()
	use := func(name string) {
		_, err := session.Worker(name, func() (*worker.Process, error) {
			created[name]++
			return worker.Self(), nil
		})
		must.OK(t, err)
	}
	for i := range 20 {
		use("often")
		use(fmt.Sprint(i))
	}
	use("0")
	if created["often"] != 1 || created["0"] != 2 {
		t.Errorf("created %v", created)
	}
}

var workerID = toolchain.Define("test.pid", func(bool) (int, error) { return os.Getpid(), nil })

func TestClosedSessionHandsItsWorkerToOneOther(t *testing.T) {
	library := toolchain.Needs{Job: "test", Own: []toolchain.Component{toolchain.LibLLVM}}
	first := toolchaintest.Session(t, library, toolchain.Reference)
	second := first.NewSession()
	third := first.NewSession()
	defer second.Close()
	defer third.Close()
	id := func(s *toolchain.Session) int { return must.Get(workerID.Call(t.Context(), s, true, time.Minute))(t) }
	handed := id(first)
	first.Close()
	if id(second) != handed || id(third) == handed {
		t.Errorf("the workers are %d, %d and %d", handed, id(second), id(third))
	}
}
