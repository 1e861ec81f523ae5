package frontend

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func write(t *testing.T, path, text string) string {
	t.Helper()
	must.OK(t, files.Write(path, []byte(text)))
	return path
}

// shared is the one toolchain of all the tests, since finding it takes a while.
var shared struct {
	sync.Once
	host *toolchain.Host
}

func sharedHost(t *testing.T) *toolchain.Host {
	t.Helper()
	shared.Do(func() {
		needs := toolchain.Needs{Own: []toolchain.Component{toolchain.Clang}}
		shared.host = toolchaintest.Session(t, needs, toolchain.Reference).Host
	})
	if shared.host == nil {
		t.Fatal("there is no toolchain")
	}
	return shared.host
}

// compile compiles a text with the built-in headers, and with flags as a user gives them.
func compile(t *testing.T, text string, flags ...string) (TranslationUnit, error) {
	t.Helper()
	sources, err := Sources([]files.Input{{Path: write(t, filepath.Join(t.TempDir(), "é k.cu"), text)}}, "", flags)
	must.OK(t, err)
	sources[0].Arch = cmp.Or(sources[0].Arch, DefaultArch)
	return Compile(t.Context(), sharedHost(t), Toolkit{}, sources[0], DeviceSide)
}

const brokenHost = "\ufeff" + `#include <mpi.h>
namespace app {
template <int N> __global__ void fill(int *p) { p[0] = N; }
MPI_Comm world;  // a comment with { and "
void run(int *p) {
  MPI_Status status;
  if (MPI_Recv(p, "}", &status)) { report(status); } else { retry(); }
#if 1
  fill<7><<<1, 1>>>(p);
#endif
}
}
`

func TestHostErrorsKeepKernelsAndLaunches(t *testing.T) {
	unit, err := compile(t, strings.ReplaceAll(brokenHost, "\n", "\r\n"))
	if err != nil || !reflect.DeepEqual(unit.Missing, []string{"mpi.h"}) || unit.Removals == 0 {
		t.Fatalf("got %v, missing %v, %d set aside", err, unit.Missing, unit.Removals)
	}
	if !bytes.Contains(unit.Output, []byte("_ZN3app4fillILi7EEEvPi")) {
		t.Error("the instance that the host launches was lost")
	}
}

func TestSpacedChevronsLaunch(t *testing.T) {
	unit, err := compile(t, `template <class T> struct Box {};
template <class T> int operator<<(int, T);
template <class T> __global__ void fill(int *p) { p[0] = 1; }
void run(int *p) {
  operator<< <Box<Box<int>>>(1, {});
  fill<char> << <1,
                 2 >> > (p);
}`)
	if err != nil || unit.Removals > 0 || !bytes.Contains(unit.Output, []byte("_Z4fillIcEvPi")) {
		t.Errorf("got %v, with %d set aside, and no instance", err, unit.Removals)
	}
}

func TestWhatOnlyNVCCAcceptsCompiles(t *testing.T) {
	unit, err := compile(t, `struct Raw { int bits; };
struct Pair {
  int bits;
  __device__ void operator=(const Raw &) = delete;
};
__global__ void k(unsigned *p, Pair *pairs, int n) {
  asm("mov.u32 %0, %laneid;\n"
      "add.u32 %0, %0, %smid; add.u32 %0, %0, %%warpid;" : "=r"(p[n %sizeof(int)]));
  pairs[n] = {};
}`)
	if err != nil || unit.Removals > 0 {
		t.Errorf("got %v, with %d set aside", err, unit.Removals)
	}
}

func TestMacrosOfOneLetterDoNotBreakOurHeaders(t *testing.T) {
	const text = "__global__ void k(T *p) { p[A] = max(p[B], N); }"
	_, err := compile(t, text, "-DT=float", "-DA=0", "-DB=1", "-DN=2")
	must.OK(t, err)
}

func TestTemplates(t *testing.T) {
	text := []byte(`template <class T, int N = f(2)> __global__ void plain(T *p) {}
template <class T> static __global__ __launch_bounds__(128) void before(T *p) {}
template <class T> __global__ void __launch_bounds__(N(1), 2) after(void (*f)(T)) {}
template <class T> __global__ void declared(T *p);
// template <class T> __global__ void comment(T *p) {}
template <class T> __device__ void helper(T *p) {}
__global__ void ordinary(int *p) {}`)
	want := []Template{
		{Name: "plain", Parameters: "class T, int N = f(2)", Place: "k.cu:1"},
		{Name: "before", Parameters: "class T", Place: "k.cu:2"},
		{Name: "after", Parameters: "class T", Place: "k.cu:3"},
	}
	if got := kernelTemplates([]*editedFile{{path: "k.cu", original: text}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHostErrorsOfAnyKindAndNumberKeepKernels(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	for name, host := range map[string]string{
		"more errors than a tool's output keeps": "#define CHECK no_a(); no_b(); no_c(); no_d();\n" +
			"void wrapper() {\n" + strings.Repeat("  CHECK\n", 300) + "}",
		"a header up the tree": `#include "../../common/timer.h"`,
		"a member after a label": "class Box { public: void save(File f); static const int n = 1; };\n" +
			"__device__ int n() { return Box::n; }",
		"a host's specialisation": "template <class T> struct Hash {};\n" +
			"template <> struct Hash<int> : vendor::Hash {};",
	} {
		unit, err := compile(t, host+"\ntemplate <int N> __global__ void fill(int *p) {}\n"+
			"void run() { oops(); fill<7><<<1, 1>>>(0); }")
		if err != nil || !bytes.Contains(unit.Output, []byte("_Z4fillILi7EEvPi")) || len(unit.Dropped) > 0 {
			t.Errorf("%s: got %v, dropped %v, or no instance", name, err, unit.Dropped)
		}
	}
}

func TestLaunchesAreKeptOrNamed(t *testing.T) {
	t.Parallel()
	unit, err := compile(t, `template <int N> __global__ void fill(int *p, int n) {}
template <class T> __global__ void typed(T *p) {}
template <int N, class T = float> __global__ void defaulted(T *p) {}
template <int N> void launch(int *p) { fill<N><<<1, 1>>>(p, 0); }
#define LAUNCH(n, p) launch<n>(p)
void run(int *p) {
  fill<1><<<blocks(1, 2), dim3(threads), bytes(), stream()>>>(p, 0);
  Buffer buffer;
  fill<2><<<1, 1>>>(buffer.data(), buffer.size());
  typed<<<1, 1>>>(p + offset);
  LAUNCH(3, buffer.data());
  for (auto x : buffer) fill<4><<<1, 1>>>(p, x);
  defaulted<5><<<1, 1>>>(halves);
  vendor::each([=] __device__(int i) { p[i] = 0; });
  report(buffer);
}
void entry(Tensor t) { fill<6><<<1, 1>>>(t.data(), 0); }
void each(Tensor t) { call([] __device__(int i) {}); }`)
	must.OK(t, err)
	for _, symbol := range []string{"_Z4fillILi1EEvPii", "_Z4fillILi2EEvPii"} {
		if !bytes.Contains(unit.Output, []byte(symbol)) {
			t.Errorf("%s was lost", symbol)
		}
	}
	var got []string
	for _, d := range unit.Dropped {
		got = append(got, strings.TrimPrefix(filepath.Base(d.Place), "é k.cu:")+" "+d.Kernel)
	}
	slices.Sort(got)
	want := []string{"10 typed", "11 fill", "12 fill<4>", "13 defaulted", "14 ", "17 fill<6>", "18 "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOtherLanguagesAreRejected(t *testing.T) {
	for _, c := range []struct{ path, text, want string }{
		{"k.ptx", "", "PTX is not accepted"},
		{"k.cu", "// from nvcc\r\n.version 8.0\r\n", "PTX is not accepted"},
		{"k.cubin", "\x7fELF\x02\x01\x01\x00", "a binary file is not accepted"},
		{"k.cu", "\xff\xfe/\x00/\x00", "UTF-16"},
		{"k.yaml", "kernel: k", "--manifest"},
	} {
		if err := checkLanguage(c.path, []byte(c.text)); !errs.IsInput(err) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", c.path, err, c.want)
		}
	}
	must.OK(t, checkLanguage("k.inl", []byte("Info info{\n.version = 8};")))
}

func TestNoStandardLibraryIsNotTheUsersFault(t *testing.T) {
	_, err := compile(t, "__global__ void k() {}", "-nostdinc++")
	if err == nil || errs.IsInput(err) || !strings.Contains(err.Error(), "no C++ standard library") {
		t.Errorf("got %v", err)
	}
}

func TestDeviceErrorsThatCannotBeSetAsideStopTheFile(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	t.Parallel()
	for _, text := range []string{
		"__global__ void k(int *p) { p[0] = oops; }",
		"#define KERNEL __global__\nKERNEL void k(int *p) { p[1] = 1; p[0] = oops; }",
		"#define BOTH __host__ __device__\nBOTH void f(int *p) { p[0] = oops; }\n__global__ void k(int *p) { f(p); }",
		"#define KERNEL __global__\n#define ENTRY KERNEL void\nENTRY k(int *p, int n = oops) { p[0] = n; }",
		"#define DEFINE(name) __global__ void name(int *p) { p[0] = oops; }\nDEFINE(k);",
		"struct S { __device__ int f(long); __device__ int f(int, int = oops); };\n" +
			"__global__ void k(int *p) { S().f(1); }",
		"#define KERNEL __global__\nvoid f() {" + strings.Repeat("no();\n", 50) +
			"}\nKERNEL void k(int *p) { p[0] = oops; }",
	} {
		_, err := compile(t, text)
		if !errs.IsInput(err) || !strings.Contains(err.Error(), "undeclared identifier 'oops'") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestFindToolkit(t *testing.T) {
	conda := t.TempDir()
	include := filepath.Dir(write(t, filepath.Join(conda, "targets/x86_64-linux/include/cuda_runtime.h"), ""))
	t.Setenv("CUDA_HOME", conda)
	if got, err := FindToolkit(""); err != nil || got.Include != include {
		t.Errorf("got %+v, %v", got, err)
	}
	if got, err := FindToolkit(NoToolkit); err != nil || got != (Toolkit{}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := FindToolkit(os.TempDir()); !errs.IsInput(err) {
		t.Errorf("a folder with no toolkit gave %v", err)
	}
}
