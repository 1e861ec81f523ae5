package frontend

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/fault"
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

func compile(t *testing.T, text string) (Unit, error) {
	t.Helper()
	session := toolchaintest.Session(t, toolchain.Needs{Own: []toolchain.Component{toolchain.Clang}}, toolchain.Reference)
	source := Source{Path: write(t, filepath.Join(t.TempDir(), "é k.cu"), text), Arch: DefaultArch}
	return Compile(t.Context(), session.Toolchain, Toolkit{}, source, DeviceSide)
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
	if err != nil || !reflect.DeepEqual(unit.Missing, []string{"mpi.h"}) || unit.SetAside == 0 {
		t.Fatalf("got %v, missing %v, %d set aside", err, unit.Missing, unit.SetAside)
	}
	if !bytes.Contains(unit.Bitcode, []byte("_ZN3app4fillILi7EEEvPi")) {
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
	if err != nil || unit.SetAside > 0 || !bytes.Contains(unit.Bitcode, []byte("_Z4fillIcEvPi")) {
		t.Errorf("got %v, with %d set aside, and no instance", err, unit.SetAside)
	}
}

func TestTemplates(t *testing.T) {
	got := Templates([]byte(`template <class T, int N = f(2)> __global__ void plain(T *p) {}
template <class T> static __global__ __launch_bounds__(128) void before(T *p) {}
template <class T> __global__ void __launch_bounds__(N(1), 2) after(void (*f)(T)) {}
template <class T> __global__ void declared(T *p);
// template <class T> __global__ void comment(T *p) {}
template <class T> __device__ void helper(T *p) {}
__global__ void ordinary(int *p) {}`))
	if want := []string{"plain", "before", "after"}; !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDeviceErrorsAreNeverSetAside(t *testing.T) {
	for _, text := range []string{
		"__global__ void k(int *p) { p[0] = oops; }",
		"#define KERNEL __global__\nKERNEL void k(int *p) { p[1] = 1; p[0] = oops; }",
		"#define BOTH __host__ __device__\nBOTH void f(int *p) { p[0] = oops; }\n__global__ void k(int *p) { f(p); }",
		"struct S { __device__ int f() { return oops; } };\n__global__ void k(int *p) { p[0] = S().f(); }",
	} {
		if _, err := compile(t, text); !fault.IsInput(err) || !strings.Contains(err.Error(), "undeclared identifier 'oops'") {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestCompilationDatabase(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "flags.rsp"), `-I"my headers" -isystem=/opt/cuda/include`)
	write(t, filepath.Join(dir, "compile_commands.json"), `[
		{"directory": ".", "file": "main.cpp", "command": "g++ -c main.cpp"},
		{"directory": ".", "file": "k.cu", "command": "nvcc -forward-unknown-to-host-compiler -DNAME=\\\"a\\\" --options-file flags.rsp -O3 -std=c++20 \"--generate-code=arch=compute_90,code=[compute_90,sm_90]\" -Xcompiler -DHOST -x cu -c k.cu -o k.o"}]`)
	got, err := Sources(nil, dir, []string{"--use_fast_math", "-D", "MINE", "-Wall", "-stdlib=libc++", "-isystem-after"})
	want := []Source{{
		Path: filepath.Join(dir, "k.cu"), Arch: "sm_90",
		Flags: []string{`-DNAME="a"`, "-I" + filepath.Join(dir, "my headers"), "-isystem", "/opt/cuda/include", "-std=c++20", "-DMINE", "-Wall", "-stdlib=libc++", "-isystem-after"},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := Sources([]files.Input{{Path: "other.cu"}}, dir, nil); !fault.IsInput(err) {
		t.Errorf("a file with no command gave %v", err)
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
	if _, err := FindToolkit(os.TempDir()); !fault.IsInput(err) {
		t.Errorf("a folder with no toolkit gave %v", err)
	}
}
