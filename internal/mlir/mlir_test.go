package mlir

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// awkward has what a simple parser gets wrong: brackets that are none, values
// used before their definition, and groups of results.
const awkward = `
func.func private @pair(i64) -> (i64, i64)
func.func @awkward(%c: i1, %i: index, %m: memref<4x?xf32, strided<[?, 1], offset: ?>>) -> i64
    attributes {"odd name" = "a \22}\22, // b", unit, map = affine_map<(d0)[s0] -> (d0 + s0)>} {
  %f = func.constant @pair : (i64) -> (i64, i64)
  cf.br ^define
^use(%argument: i64):
  %sum = arith.addi %argument, %both#1 : i64
  return %sum : i64
^define:
  %one = arith.constant 1 : i64
  %both:2 = func.call_indirect %f(%one) : (i64) -> (i64, i64)
  affine.if affine_set<(d0) : (d0 - 1 >= 0)>(%i) {
  }
  cf.cond_br %c, ^use(%one : i64), ^use(%both#0 : i64)
}`

func TestRoundTripThroughMLIROpt(t *testing.T) {
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		generic := func(text string, flags ...string) string {
			flags = append(flags, "--mlir-print-op-generic", "--mlir-print-local-scope")
			out, err := session.Run(t.Context(), toolchain.MLIROpt, []byte(text), flags...)
			if err != nil || out.Status != 0 {
				t.Fatalf("%v %s in:\n%s", err, out.Stderr, text)
			}
			return string(out.Stdout)
		}
		sources := []string{awkward}
		for _, example := range examples.Of("litmus", ".mlir") {
			sources = append(sources, string(example.Builtin))
		}
		if testing.Short() {
			sources = sources[:2]
		}
		for _, source := range sources {
			module, err := Parse(generic(source, "--mlir-print-debuginfo"))
			must.OK(t, err)
			want := generic(source)
			if got := generic(module.String()); got != want {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
		}
	})
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		``:                                       `line 1: expected "`,
		`"a`:                                     "a string is not closed",
		`"a"() : () -> () "b"`:                   "expected the end of the file",
		`"a"(%x) : (i1) -> ()`:                   "value %x is not defined",
		`"a"()[^b] : () -> ()`:                   "block ^b is not defined",
		`%x, %x = "a"() : () -> (i1, i1)`:        "value %x is defined twice",
		`"a"() ({ ^b: ^b: }) : () -> ()`:         "a block is defined twice",
		`%x:99999999 = "a"() : () -> ()`:         "from 1 to 4096 results",
		`"a"() {b = [[1} : () -> ()`:             "a bracket is not closed",
		`"a"() {b = } : () -> ()`:                "expected a type or an attribute",
		"// comment\n\n" + `"a"() : () -> (i1) `: "line 3: the type of a does not match",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestDepthLimit(t *testing.T) {
	for depth, accepted := range map[int]bool{MaxDepth: true, MaxDepth + 1: false, 1e6: false} {
		_, err := Parse(strings.Repeat(`"a"() ({`, depth) + strings.Repeat(`}) : () -> ()`, depth))
		if accepted != (err == nil) || err != nil && !strings.Contains(err.Error(), "nested more than") {
			t.Errorf("depth %d: got %v", depth, err)
		}
	}
}

const small = `"module"() ({
^entry(%a: i1 loc("f":1:1)):
  %r:2 = "first"(%a)[^next] <{p = [1, 2]}> {q = "s", u} : (i1) -> (i64, memref<1xi64>) loc("f":7:3)
^next:
  "second"(%r#1) ({ "inner"(%r#0) : (i64) -> () }, {}) : (memref<1xi64>) -> ()
}) : () -> ()`

func TestEditing(t *testing.T) {
	module, err := Parse(small)
	must.OK(t, err)
	ops := slices.Collect(module.All())
	first, second, inner := ops[1], ops[2], ops[3]
	if inner.Operands[0].Def != first || inner.Parent() != second ||
		inner.Enclosing("module") != module || inner.Enclosing("first") != nil {
		t.Errorf("the tree is linked wrongly:\n%v", module)
	}
	added := NewOp("before", nil)
	first.InsertBefore(added)
	first.InsertAfter(NewOp("after", first.Results[:1]))
	second.Remove()
	var names []string
	for op := range module.All() {
		names = append(names, op.Name)
	}
	if got := strings.Join(names, " "); got != "module before first after" || added.Line() != 7 {
		t.Errorf("got %s, the new operation on line %d", got, added.Line())
	}
}

// Whatever the damage, Parse must return, and what it accepts must print as
// text that it reads back to the same.
func TestDamagedInput(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	accepted := 0
	const attempts = 30000
	for range attempts {
		text := small
		for range 1 + random.IntN(3) {
			at := random.IntN(len(text))
			from := random.IntN(len(small))
			inserted := small[from:min(len(small), from+random.IntN(4))]
			end := min(len(text), at+random.IntN(4))
			text = text[:at] + inserted + text[end:]
		}
		if survivesPrinting(t, text) {
			accepted++
		}
	}
	if accepted == 0 || accepted == attempts {
		t.Errorf("%d of %d were accepted", accepted, attempts)
	}
}

// survivesPrinting reports whether the text parses, and fails if it then prints as something else.
func survivesPrinting(t *testing.T, text string) bool {
	module, err := Parse(text)
	if err != nil {
		return false
	}
	if again, err := Parse(module.String()); err != nil || again.String() != module.String() {
		t.Fatalf("%v after reading:\n%s\nand printing:\n%v", err, text, module)
	}
	return true
}

func FuzzParse(f *testing.F) {
	f.Add(small)
	f.Fuzz(func(t *testing.T, text string) { survivesPrinting(t, text) })
}
