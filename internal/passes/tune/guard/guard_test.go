package guard

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func TestUnusualFunctionsLimitTheirFile(t *testing.T) {
	const (
		x86    = "x86_64-linux-gnu"
		cortex = "thumbv7m-none-eabi"
		secure = "thumbv8m.main-none-eabi -mcmse"
	)
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	for _, test := range []struct {
		target, source string
		want           Limit
	}{
		{x86, `int g(int); int f(int n) { char a[n]; __asm volatile("" ::: "memory"); return g(a[0]); }`, AnyPass},
		{cortex + " -mfloat-abi=hard -mfpu=fpv4-sp-d16", `__attribute__((pcs("aapcs"))) void f(void) {}`, AnyPass},
		{x86, `__attribute__((interrupt)) void g(void *); void *f(void) { return g; }`, AnyPass},

		{cortex, `__attribute__((naked)) void f(void) { __asm("bx lr"); }`, StockPasses},
		{"armv5te-none-eabi", `__attribute__((interrupt("IRQ"))) void f(void) {}`, StockPasses},
		{cortex, `__attribute__((interrupt)) void f(void) {}`, StockPasses},
		{"riscv32-unknown-elf", `__attribute__((interrupt)) void f(void) {}`, StockPasses},
		{"mips-unknown-elf", `__attribute__((interrupt)) void f(void) {}`, StockPasses},
		{"msp430-unknown-elf", `__attribute__((interrupt(1))) void f(void) {}`, StockPasses},
		{"avr -mmcu=atmega328p", `__attribute__((signal)) void f(void) {}`, StockPasses},
		{x86, `__attribute__((interrupt)) void f(void *frame) {}`, StockPasses},
		{x86, `__attribute__((force_align_arg_pointer)) void f(void) {}`, StockPasses},
		{secure, `__attribute__((cmse_nonsecure_entry)) void f(void) {}`, StockPasses},
		{secure, `void f(void (__attribute__((cmse_nonsecure_call)) *g)(void)) { g(); }`, StockPasses},
		{x86, `__attribute__((section(".ramfunc"))) void f(void) {}`, StockPasses},
		{x86, `int g(void); int f(void) { __attribute__((musttail)) return g(); }`, StockPasses},
		{cortex, `void f(void) { __asm volatile("svc 0" ::: "lr"); }`, StockPasses},
		{x86, `void f(void) { __asm goto("jmp %l0" :::: out); out:; }`, StockPasses},

		{x86, `void *f(void) { return __builtin_return_address(0); }`, NoTuning},
		{cortex, `void *f(void) { return __builtin_frame_address(0); }`, NoTuning},
		{x86, `void *f(void) { return __builtin_dwarf_cfa(); }`, NoTuning},
		{x86 + " -fms-extensions", `void *_AddressOfReturnAddress(void);
			void *f(void) { return _AddressOfReturnAddress(); }`, NoTuning},
		{"aarch64-linux-gnu", `void *f(void) { return __builtin_sponentry(); }`, NoTuning},
		{cortex, `register long stack __asm("sp"); long f(void) { return stack; }`, NoTuning},
		{cortex, `long f(void) { long x; __asm("mov %0, lr" : "=r"(x)); return x; }`, NoTuning},
		{x86, `long f(void) { register long x __asm("rsp"); __asm("" : "=r"(x)); return x; }`, NoTuning},
		{x86, `__attribute__((returns_twice)) int save(void); int f(void) { return save(); }`, StockPasses},
		{cortex, `int __setjmp(void *); int f(void *b) { return __setjmp(b); }`, NoTuning},
	} {
		flags := strings.Fields("-w -Oz -Xclang -disable-llvm-passes -emit-llvm -c --target=" + test.target)
		source := files.Input{Path: "f.c", Builtin: []byte(test.source)}
		bitcode, err := session.Compile(t.Context(), source, "c", flags...)
		must.OK(t, err)
		got, err := Inspect(t.Context(), session, bitcode)
		must.OK(t, err)
		if got.Limit != test.want {
			t.Errorf("%s: %s\ngot %v, want limit %d", test.target, test.source, got, test.want)
		}
	}
}

func TestStockPassesAreThoseThatClangRuns(t *testing.T) {
	test := func(t *testing.T, session *toolchain.Session) {
		t.Helper()
		flags := []string{"-Xclang", "-fmerge-functions"}
		stock, err := ReadStock(t.Context(), session.Toolchain, "c", flags)
		must.OK(t, err)
		own, err := session.Pipeline(t.Context(), "c", "-Oz")
		must.OK(t, err)
		for text, want := range map[string]string{
			own.String():          "",
			"cgscc(argpromotion)": "", // of -O3
			"function(simplifycfg<sink-common-insts>,early-cse)": "",
			"function(gvn,gvn-hoist)":                            "gvn-hoist",
			"mergefunc":                                          "mergefunc",
			"default<O2>":                                        "default<O2>",
			"function(gvn<no-memdep>)":                           "gvn<no-memdep>",
			"function(speculative-execution)":                    "speculative-execution",
		} {
			if got := stock.Experimental(text); got != want {
				t.Errorf("in %s, got %q, want %q", text, got, want)
			}
		}
	}
	toolchaintest.EachVersion(t, input.Needs, test)
	t.Run("the newest LLVM", func(t *testing.T) {
		test(t, toolchaintest.Session(t, input.Needs, toolchaintest.Newest))
	})
}

// Stock classifies a pass by the options that are written, and so relies on this.
func TestTheDefaultOptionsOfStockPassesAreStock(t *testing.T) {
	toolchaintest.EachVersion(t, input.Needs, func(t *testing.T, session *toolchain.Session) {
		stock, err := ReadStock(t.Context(), session.Toolchain, "c", nil)
		must.OK(t, err)
		known, err := catalog.Read(t.Context(), session.Toolchain)
		must.OK(t, err)
		var pipelines []string
		for _, entry := range catalog.Wide {
			set, err := known.Resolve([]catalog.Entry{entry})
			if err == nil && stock.Experimental(set[0].Pipeline) == "" {
				pipelines = append(pipelines, set[0].Pipeline)
			}
		}
		out, err := session.Run(t.Context(), toolchain.Opt, nil,
			"-passes="+strings.Join(pipelines, ","), "-print-pipeline-passes", "-disable-verify", "-disable-output")
		must.OK(t, err)
		if got := stock.Experimental(string(out.Stdout)); got != "" || out.Status != 0 || len(pipelines) < 30 {
			t.Errorf("of %d passes, one is %q by default\n%s", len(pipelines), got, out.Stderr)
		}
	})
}
