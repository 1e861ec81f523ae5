package cuda

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// diagnostics returns what clang says of the C++ text, which is nothing if it is right.
func diagnostics(t *testing.T, text string, flags ...string) string {
	t.Helper()
	needs := toolchain.Needs{Job: "kernel", Own: []toolchain.Component{toolchain.Clang}}
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	flags = append(flags, "-fsyntax-only", "-std=c++20", "-x", "c++", "-")
	out, err := session.Run(t.Context(), toolchain.Clang, []byte(text), flags...)
	must.OK(t, err)
	return out.Stderr
}

func againstCUDA(t *testing.T, text string) string {
	t.Helper()
	toolchaintest.SkipIfQuick(t)
	toolkit, err := frontend.FindToolkit("")
	must.OK(t, err)
	if toolkit.Root == "" {
		t.Fatal("no CUDA toolkit was found; scripts/cuda-headers.sh installs one")
	}
	// An argument's shape is its size, or for a pointer to something of known size, minus that.
	return diagnostics(t, `#include <cuda.h>
#define SPELL(name) #name
#define SYMBOL(name) SPELL(name)
template <int...> struct Shapes;
template <class T> constexpr int shape = sizeof(T);
template <class T> requires (sizeof(T) > 0) constexpr int shape<T *> = -int(sizeof(T));
template <class... Args> Shapes<shape<Args>...> *shapes(CUresult (*)(Args...));
`+text, "-isystem", toolkit.Include)
}

func assertCall(name, symbol string, signature reflect.Type) string {
	var shapes []string
	for arg := range signature.Ins() {
		switch arg.Kind() {
		case reflect.Pointer, reflect.Slice:
			shapes = append(shapes, fmt.Sprint("-", arg.Elem().Size()))
		case reflect.String:
			shapes = append(shapes, "-1")
		default:
			shapes = append(shapes, fmt.Sprint(arg.Size()))
		}
	}
	const assertions = `static_assert(__builtin_strcmp(SYMBOL(%[1]s), %[2]q) == 0);
static_assert(__is_same(decltype(shapes(%[1]s)), Shapes<%[3]s> *));
`
	return fmt.Sprintf(assertions, name, symbol, strings.Join(shapes, ", "))
}

func TestCallsMatchCUDAsHeader(t *testing.T) {
	var text strings.Builder
	for field := range reflect.TypeOf(driver).Fields() {
		text.WriteString(assertCall("cu"+field.Name, "cu"+field.Name+field.Tag.Get("suffix"), field.Type))
	}
	if got := againstCUDA(t, text.String()); got != "" {
		t.Error(got)
	}
	for wrong, assertion := range map[string]string{
		"an outdated symbol": assertCall("cuMemAlloc", "cuMemAlloc", reflect.TypeOf(driver.MemAlloc)),
		"a narrow result":    assertCall("cuMemAlloc", "cuMemAlloc_v2", reflect.TypeFor[func(*uint32, uint64)]()),
	} {
		if againstCUDA(t, assertion) == "" {
			t.Errorf("%s passes", wrong)
		}
	}
}

func assertEqual(values map[string]int) string {
	var text strings.Builder
	for expression, value := range values {
		fmt.Fprintf(&text, "static_assert((%s) == %d);\n", expression, value)
	}
	return text.String()
}

func TestConstantsMatchCUDAsHeader(t *testing.T) {
	constants := map[string]int{
		"CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT":     attributeMultiprocessors,
		"CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT":      attributeWatchdog,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR": attributeMajor,
		"CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR": attributeMinor,
		"CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES":           functionLocalBytes,
		"CU_LIMIT_STACK_SIZE":                          limitStackBytes,
		"CU_JIT_ERROR_LOG_BUFFER":                      jitErrorLog,
		"CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES":           jitErrorLogBytes,
		"CU_MEMHOSTALLOC_DEVICEMAP":                    hostAllocMapped,
		"CU_STREAM_NON_BLOCKING":                       streamNonBlocking,
	}
	for name, code := range map[string]result{
		"OUT_OF_MEMORY":           errOutOfMemory,
		"STUB_LIBRARY":            errStubLibrary,
		"NO_DEVICE":               errNoDevice,
		"INVALID_PTX":             errInvalidPTX,
		"JIT_COMPILER_NOT_FOUND":  errNoCompiler,
		"UNSUPPORTED_PTX_VERSION": errPTXTooNew,
		"NOT_READY":               errNotReady,
		"ILLEGAL_ADDRESS":         errIllegalAddress,
		"LAUNCH_TIMEOUT":          errLaunchTimeout,
		"ASSERT":                  errAssert,
		"HARDWARE_STACK_ERROR":    errHardwareStack,
		"ILLEGAL_INSTRUCTION":     errIllegalInstruction,
		"MISALIGNED_ADDRESS":      errMisalignedAddress,
		"INVALID_ADDRESS_SPACE":   errInvalidAddressSpace,
		"INVALID_PC":              errInvalidPC,
		"LAUNCH_FAILED":           errLaunchFailed,
		"SYSTEM_DRIVER_MISMATCH":  errDriverMismatch,
	} {
		constants["CUDA_ERROR_"+name] = int(code)
	}
	if got := againstCUDA(t, assertEqual(constants)); got != "" {
		t.Error(got)
	}
}

func TestWireMatchesTheHarness(t *testing.T) {
	capital := regexp.MustCompile(`[A-Z]`)
	facts := map[string]int{"offsetof(Hub, seen)": hubCounterBytes}
	for name, mirror := range map[string]reflect.Type{
		"Outcome": reflect.TypeFor[outcome](),
		"Ticket":  reflect.TypeFor[ticket](),
		"Mailbox": reflect.TypeFor[mailbox](),
		"Job":     reflect.TypeFor[job](),
	} {
		facts["sizeof("+name+")"] = int(mirror.Size())
		for field := range mirror.Fields() {
			snakeCase := strings.ToLower(capital.ReplaceAllString(field.Name, "_$0"))
			facts[fmt.Sprintf("offsetof(%s, %s)", name, snakeCase)] = int(field.Offset)
		}
	}
	text := "#include <stddef.h>\n#include \"mailbox.h\"\n" + assertEqual(facts)
	if got := diagnostics(t, text, "-Iruntime", "-I../device/runtime"); got != "" {
		t.Error(got)
	}
}
