package herd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus/frontend/herd/herdtest"
)

func TestAnswersParse(t *testing.T) {
	for _, answer := range herdtest.Answers(t) {
		test := mustParse(t, answer.Source)
		if test.Name != answer.Name || !slices.Equal(test.Observed, answer.Observed) {
			t.Errorf("%s observes %v, want %s and %v", test.Name, test.Observed, answer.Name, answer.Observed)
		}
	}
}

const handWritten = `(* before (* nested *) *)
C MP+rel/acq (alias)
"A description, with {braces}"
Cycle=Rfe {PodRR} Fre
Relax=
{ [x] = 0; y = 1; int z = -2; _Atomic(int) w = ATOMIC_VAR_INIT(3); volatile int v }
// a line
P0 (volatile int *x, atomic_int* const y) { /* a block */
  (* between statements *)
  if (*y) *x = 4;
}
(*between threads*)
void P1(void) { int b = 2, a = 1; }
locations [z; 1:b; [w];]
~exists (not (y=1 \/ ~[x]=0) /\ (P1:a != -1 => true) /\ 0: none=1:b) (* after *)
`

func TestHandWrittenSyntax(t *testing.T) {
	for _, source := range []string{handWritten, strings.ReplaceAll(handWritten, "\n", "\r\n")} {
		test := mustParse(t, source)
		const want = "MP+rel/acq [0:none 1:a 1:b w x y z] [[0 1 2 3 4 1 -2]]"
		if got := fmt.Sprint(test.Name, " ", test.Observed, interleave(test, true)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func TestParseErrors(t *testing.T) {
	const empty = "C t\n{}\nP0() {}\n"
	for _, c := range []struct{ source, want string }{
		{"", `1: expected "C"`},
		{"AArch64 MP\n{}", `1: only C tests are supported, and this one is for "AArch64"`},
		{"C t\n(* open\n{}", "2: this comment is never closed"},
		{"C t\n{}\n", `3: expected "P0"`},
		{"C t\n{ p = x; }", "2: pointer-valued"},
		{"C t\n{ x = 1; x = 2; }", `2: "x" is in the initial state twice`},
		{"C t\n{ 0:r0 = 1; }", "2: registers in the initial state"},
		{"C t\n{}\nP0(int** p) {}", "3: pointer-valued"},
		{"C t\n{}\nP0(long* x) {}", `3: the type "long"`},
		{"C t\n{}\nP0() {", "3: expected a statement"},
		{oneThread("while (*x) {}"), "4: loops"},
		{oneThread("WRITE_ONCE(*x, 1);"), `4: "WRITE_ONCE" is a Linux-kernel macro`},
		{oneThread("atomic_compare_exchange_weak(x, y, 1);"), "4: the function"},
		{oneThread("r = atomic_store(x, 1);"), `4: "atomic_store" has no value`},
		{oneThread("atomic_load_explicit(x, memory_order_release);"), "4: C does not allow a load to be release"},
		{oneThread("*x = y;"), `4: "y" is a pointer`},
		{oneThread("*z = 1;"), `4: "z" is not a parameter`},
		{oneThread("r = q;"), `4: "q" is not declared`},
		{oneThread("r = 2147483648;"), `4: "2147483648" is not a 32-bit int`},
		{empty + "filter (x=1)", `4: "filter" is not supported`},
		{empty + "exists (1:r0=1)", `4: there is no thread "1"`},
		{empty + "exists (x=1) y", "4: expected the end of the file"},
		{empty + "exists " + strings.Repeat("(", 1000), "4: more than 100 levels"},
		{oneThread("r = " + strings.Repeat("(", 1000)), "4: more than 100 levels"},
		{oneThread(strings.Repeat("{", 1000)), "4: more than 100 levels"},
		{oneThread(strings.Repeat("*x = 1;", 1025)), "4: more than 1024 operations"},
		{oneThread(numbered("int r%d;", 257)), "4: more than 256 registers"},
		{"C t\n{" + numbered("x%d;", 257), "2: more than 256 locations"},
		{empty + "locations [" + numbered("0:r%d;", 257), "4: more than 256 observed"},
		{"C t\n{}" + numbered("P%d() {}", 17), "2: more than 16 threads"},
		{strings.Repeat(" ", maxBytes+1), "1: more than 1048576 bytes"},
	} {
		if _, err := Parse("f", []byte(c.source)); !errs.IsInput(err) || !strings.HasPrefix(err.Error(), "f:"+c.want) {
			t.Errorf("%.80q: got %v, want %s", c.source, err, c.want)
		}
	}
}

// mutants returns those of count seeded mutations that still parse.
func mutants(t *testing.T, count int) (tests []*Test) {
	t.Helper()
	sources := []string{handWritten}
	for _, m := range semanticCases {
		sources = append(sources, oneThread(m.body))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range count {
		text := []byte(sources[random.IntN(len(sources))])
		for range 1 + random.IntN(2) {
			at := random.IntN(len(text) + 1)
			donor := sources[random.IntN(len(sources))]
			from := random.IntN(len(donor))
			piece := []byte(donor[from:min(from+random.IntN(12), len(donor))])
			switch random.IntN(8) {
			case 0:
				text = text[:at]
				piece = nil
			case 1:
				piece = []byte{byte(random.Uint32())}
			}
			text = slices.Replace(text, at, min(at+random.IntN(4), len(text)), piece...)
		}
		if test, err := Parse("mutant", text); err == nil {
			tests = append(tests, test)
		} else if !errs.IsInput(err) {
			t.Fatalf("%q: %v", text, err)
		}
	}
	return tests
}

func TestMutantsNeverPanic(t *testing.T) {
	tests := mutants(t, 30000)
	if len(tests) == 0 {
		t.Fatal("no mutant parses")
	}
	for _, test := range tests {
		if len(interleave(test, false)) != 1 || len(test.MLIR()) == 0 {
			t.Errorf("%s does not run to one result, or has no MLIR", test.Name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(handWritten)
	for _, m := range semanticCases {
		f.Add(oneThread(m.body))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if test, err := Parse("fuzzed", []byte(text)); err == nil {
			interleave(test, false)
			test.MLIR()
		} else if !errs.IsInput(err) {
			t.Fatal(err)
		}
	})
}

func BenchmarkParse(b *testing.B) {
	answers := herdtest.Answers(b)
	for b.Loop() {
		for _, answer := range answers {
			if _, err := Parse(answer.Name, []byte(answer.Source)); err != nil {
				b.Fatal(err)
			}
		}
	}
}
