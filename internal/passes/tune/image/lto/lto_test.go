package lto

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

func TestMain(m *testing.M) {
	worker.ServeIfChild()
	os.Exit(m.Run())
}

// The functions a and b are the same, so any difference between them comes of their settings.
const source = `
int next(int);
static int helper(int x) { return next(x) + LINE; }
#define BODY { int sum = 0; while (n--) if (p[n] > 3) \
  sum += next(p[n] * 1234567) + (p[n + 1] ^ sum >> 3 ^ n << 5); else p[n] = next(7654321); return sum; }
int a(int *p, int n) BODY
int b(int *p, int n) BODY
int host(int x) { return helper(x) * 3; }
`

func describe(t *testing.T, session *toolchain.Session, text string) Program {
	flags := "--target=thumbv7m-none-eabi -DLINE=__LINE__ -Oz -Xclang -disable-llvm-passes -emit-llvm -c -x c - -o -"
	out := must.Get(session.Run(t.Context(), toolchain.Clang, []byte(text), strings.Fields(flags)...))(t)
	return must.Get(Describe(t.Context(), session, out.Stdout))(t)
}

func TestSettingsReachOnlyTheirFunction(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	program := describe(t, session, source)
	sizes := func(settings Settings) map[string]measure.FunctionSize {
		settings.Pipeline = "function(sroa,instcombine<no-verify-fixpoint>,simplifycfg),cgscc(inline),globaldce"
		settings.Options = append(settings.Options, "-enable-machine-outliner=never")
		request := Request{Bitcode: program.Bitcode, Machine: program.Machine, Settings: settings}
		_, functions, err := measure.ReadFunctions(must.Get(Compile(t.Context(), session, request, time.Minute))(t))
		must.OK(t, err)
		return functions
	}
	plain := sizes(Settings{})
	for _, f := range []Function{
		{Skips: []string{"sroa"}},
		{Skips: []string{SkipRuns("sroa", 1, 1)}},
		{Passes: []string{"reg2mem"}},
		{Options: []string{"-disable-machine-licm"}}, // which removes a pass
		{Options: []string{"-align-all-blocks=4"}},   // which a pass reads
	} {
		for _, pair := range [][]string{{"a", "b"}, {"b", "a"}} {
			got := sizes(Settings{}.With(map[string]Function{pair[0]: f}))
			if got[pair[0]] == plain[pair[0]] || got[pair[1]] != plain[pair[1]] {
				t.Errorf("%+v for %s gives %v, against %v", f, pair[0], got, plain)
			}
		}
	}
	later := Function{Skips: []string{SkipRuns("sroa", 2, 9)}}
	if got := sizes(Settings{}.With(map[string]Function{"a": later})); got["a"] != plain["a"] {
		t.Error("a run that is not named is skipped")
	}
	if got := sizes(Settings{}.With(map[string]Function{"helper": {Inline: Never}})); got["helper"] == plain["helper"] {
		t.Error("helper is inlined all the same")
	}
	// Block placement needs an analysis only under this option.
	common := []string{"-disable-machine-licm", "-tail-dup-placement=false"}
	got := sizes(Settings{Options: common}.With(map[string]Function{"a": {Without: common}}))
	if got["a"] != plain["a"] || got["b"] == plain["b"] {
		t.Errorf("with options for all but a, the sizes are %v, against %v", got, plain)
	}
}

func TestAnEditCostsOnlyItsOwnSettings(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	experiment := Function{Skips: []string{"licm"}, Passes: []string{"gvn-sink"}, Experimental: true}
	tuned := Settings{}.With(map[string]Function{"a": experiment, "host": experiment})
	stamped := describe(t, session, source).Stamp(tuned, []string{"a", "b", "host"})
	for _, c := range []struct{ old, edited, want string }{
		{
			"int next(int);", "// A comment.\nint unused(void);\nint next(int);",
			"a skip licm, a pass gvn-sink, host skip licm, host pass gvn-sink",
		},
		{"helper(x) * 3", "helper(x) * 3 + x", "a skip licm, a pass gvn-sink"},
		{"p[n] > 3", "p[n] >= 3", "host skip licm, host pass gvn-sink"},
		{"next(x) + LINE", "next(next(x))", "a skip licm, a pass gvn-sink, host skip licm"},
	} {
		var got []string
		edited := describe(t, session, strings.Replace(source, c.old, c.edited, 1))
		for _, choice := range edited.Current(stamped).Choices() {
			got = append(got, choice.Function+" "+choice.Setting())
		}
		if !slices.Equal(got, strings.Split(c.want, ", ")) {
			t.Errorf("after %q, the settings are %q", c.edited, got)
		}
	}
}
