package frontend

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/fault"
)

const (
	absent  = "#include \"config.h\"\n"
	checked = "__global__ void k(int *p) {\n#ifndef FAST\n  if (p)\n#endif\n    *p = 1;\n}\n"
	plain   = "__global__ void k(int *p) { *p = 1; }\n"
)

func TestDeviceCodeThatDependsOnWhatIsMissingIsRefused(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"a condition in a kernel": {absent + checked, "k.cu:3: error: device code depends on the macro FAST, which the missing header config.h"},
		"as Windows saves it":     {"\ufeff" + strings.ReplaceAll(absent+checked, "\n", "\r\n"), "k.cu:3: error: device code depends on the macro FAST"},
		"a default value": {
			absent + "#ifdef LOG\nint log_level;\n#endif\n#ifndef TILE\n#define TILE 1\n#endif\n__global__ void k(int *p) { *p = TILE; }",
			"k.cu:5: error: device code depends on the macro TILE",
		},
		"a default of off": {
			absent + "#ifndef FAST\n#define FAST 0\n#endif\n#define QUICK FAST\n__global__ void k(int *p) {\n#if QUICK\n*p = 1;\n#endif\n}",
			"k.cu:7: error: device code depends on the macro FAST",
		},
		"a type": {
			absent + "#if defined(__CUDA_ARCH__) && \\\n BITS == 64 // wide\ntypedef long T;\n#else\ntypedef int T;\n#endif\n__global__ void k(T *p) { *p = 1; }",
			"the macro BITS",
		},
		"a kernel in a deep branch": {absent + "#if A\n#elif B\n#ifdef C\n#else\n" + plain + "#endif\n#endif", "the macro A"},
		"an instance": {
			absent + "template <class T> __global__ void k(T *p) {}\nvoid run(int *p) {\n#if WIDE\nk<<<1, 1>>>(p);\n#endif\n}",
			"the macro WIDE",
		},
		"a library's own macro": {"#include <nccl.h>\n" + strings.ReplaceAll(checked, "FAST", "NCCL_MAJOR"), "the missing header nccl.h"},
		"a kernel's body":       {"__global__ void k(int *p) {\n" + absent + "}", "k.cu:2: error: device code includes the missing header config.h"},
		"a table":               {"const int table[4] = {\n" + absent + "};\n__global__ void k(int *p) { *p = table[1]; }", "includes the missing header"},
		"a member": {
			absent + "struct Job { Handle handle; int n; };\n__global__ void k(Job *p) { p[1].n = 1; }",
			"k.cu:2: error: device code depends on this member, which does not compile: unknown type name 'Handle'",
		},
		"a specialised class": {
			absent + "template <class T> struct Width { static const int n = 1; };\ntemplate <> struct Width<int> : vendor::Width {};\n" +
				"__global__ void k(int *p) { *p = Width<int>::n; }",
			"Width<int>",
		},
		"a specialised constant": {
			absent + "template <class T> constexpr int width = 1;\ntemplate <> constexpr int width<int> = WIDTH;\n" +
				"__global__ void k(int *p) { *p = width<int>; }",
			"width<int>",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, err := compile(t, c.text)
			if !fault.IsInput(err) || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}

func TestWhatOnlyHostCodeMissesIsAccepted(t *testing.T) {
	headers := t.TempDir()
	write(t, filepath.Join(headers, "guarded.h"), "// A header.\n#ifndef GUARDED_H\n#define GUARDED_H\n"+plain+"#endif\n")
	for name, text := range map[string]string{
		"conditions in host code": absent + "#ifdef OLD\n#error too old\n#endif\n#ifndef RUNS\n#define RUNS 3\n#endif\n" +
			"__global__ void k(int *p) { asm(\"mov.u32 %0, 1;\" : \"=r\"(*p)); }\n" +
			"void run() {\n#if VERBOSE\nlog(RUNS);\n#endif\nk<<<RUNS, 1>>>(0); }",
		"an include guard":         absent + `#include "guarded.h"`,
		"a condition before it":    checked + absent,
		"a macro that is defined":  absent + "#define FAST\n" + checked,
		"a macro that -U names":    absent + strings.ReplaceAll(checked, "FAST", "NEVER"),
		"the compiler's macro":     absent + strings.ReplaceAll(checked, "FAST", "__HIPCC__"),
		"a term that cannot count": absent + "#if defined(FAST) && __CUDA_ARCH__ < 600\n" + plain + "#endif",
		"a well-known library":     "#include <mpi.h>\n" + checked,
		"NVIDIA's samples":         "#include <helper_cuda.h>\n" + checked,
		"a member of a host class": absent + "struct Job { Handle handle; static const int n = 2; };\n__global__ void k(int *p) { *p = Job::n; }",
		"a host table":             "int table[4] = {\n" + absent + "};\n" + plain,
		"a host method":            absent + "struct Job { int n; void save(File f); };\n__global__ void k(Job *p) { p[1].n = 1; }",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			unit, err := compile(t, text, "-I"+headers, "-UNEVER")
			if err != nil || len(unit.Missing) != 1 {
				t.Errorf("got %v, with %v missing", err, unit.Missing)
			}
		})
	}
}
