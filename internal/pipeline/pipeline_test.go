package pipeline

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/must"
)

const nested = "a,function<eager-inv>(b<x;y>,loop(c,d)),func.func(e{list=1,2 inner={f(g)}}),cgscc()"

func TestPrefix(t *testing.T) {
	p, err := Parse(nested)
	if err != nil || p.String() != nested {
		t.Fatalf("got %v, %v", p, err)
	}
	if leaves := p.Leaves(); len(leaves) != 5 || leaves[4].Name != "e" {
		t.Errorf("leaves are %v", leaves)
	}
	for n, want := range []string{"", "a", "a,function<eager-inv>(b<x;y>)", "a,function<eager-inv>(b<x;y>,loop(c))"} {
		if got := p.Prefix(n).String(); got != want {
			t.Errorf("Prefix(%d) = %s, want %s", n, got, want)
		}
	}
}

func TestSpacesAndLineBreaks(t *testing.T) {
	if p, err := Parse(" a ,\r\n m ( b {x=1} )\n"); err != nil || p.String() != "a,m(b{x=1})" {
		t.Fatalf("got %v, %v", p, err)
	}
}

func TestErrors(t *testing.T) {
	for text, want := range map[string]string{
		"a,,b":                    "column 3: expected the name of a pass",
		"loop(a":                  "column 7: expected ) to close loop(",
		"a<b":                     "column 4: expected > to close the options",
		"a b":                     "column 3: unexpected 'b'",
		strings.Repeat("a(", 100): "column 131: nested more than 64 deep",
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%.20s: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRoundTrip(f *testing.F) {
	f.Add(nested)
	f.Add("a\x00")
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := Parse(text); err == nil {
			if again, err := Parse(p.String()); err != nil || !reflect.DeepEqual(p, again) {
				t.Fatalf("%q became %q, then %q, %v", text, p, again, err)
			}
		}
	})
}

func TestReduceKeepsThePassesThatMatter(t *testing.T) {
	passes, err := Parse("a,function(b,loop(c,d),e),f,cgscc(g),h")
	must.OK(t, err)
	got, err := passes.Reduce(func(p Pipeline) (bool, error) {
		has := func(name string) bool {
			return slices.ContainsFunc(p.Leaves(), func(pass Pass) bool { return pass.Name == name })
		}
		return has("d") && has("f"), nil
	})
	if err != nil || got.String() != "function(loop(d)),f" {
		t.Errorf("got %v, %v", got, err)
	}
}
