package lto

import (
	"bytes"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/stats"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// mixer has each predicate, loads between stores that alias them, a guarded division and a musttail call.
const mixer = `
int printf(const char *, ...);
#define KEEP __attribute__((noinline))
KEEP int last(int *p, int *q, int n) { return p[n & 7] ^ *q; }
KEEP int mix(int *p, int *q, int n) {
  unsigned sum = n, other = 7, third = 1;
  for (int i = 0; i < 40; i++) {
    unsigned a = p[i & 7], b = *q, key = a * b + i;
    p[(i + n) & 7] = (a ^ b ^ sum) & 15;
    if (a < b) sum += key ^ *q; else if (a > other % 16) other = (other + b + sum) | a;
    if (key & 8) third += last(p, q, 0) + n * 12345;
    if (b != 0) third += key / b * (a | i);
    if (p[1] - 8 < p[2] - n) *q = sum % 9; else third ^= key;
    sum += (int)sum > (int)other ? a : third;
    other += a == b ? sum : i;
    if (sum & 4) p[3] = last(p, q, n * 12345 + 77);
  }
  __attribute__((musttail)) return last(p, q, sum + other + third);
}
int main(void) {
  int p[8] = {3, 1, 4, 1, 5, 9, 2, 6};
  for (int n = 0; n < 50; n++)
    printf("%d %d ", mix(p, p + n % 8, n), p[n & 7]);
}
`

func TestRewritesChangeTheCodeAndKeepItsMeaning(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	flags := strings.Fields("-Oz -emit-llvm -c -x c - -o -")
	bitcode := must.Get(session.Run(t.Context(), toolchain.Clang, []byte(mixer), flags...))(t).Stdout
	build := func(entries []string) (object []byte, output string) {
		settings := Settings{Pipeline: "globaldce", Options: []string{"-disable-block-placement"}}
		settings = settings.With(map[string]Function{"mix": {Rewrites: entries}})
		request := Request{Bitcode: bitcode, Machine: []string{"-relocation-model=pic"}, Settings: settings}
		object = must.Get(Compile(t.Context(), session, request, time.Minute))(t)
		program := filepath.Join(t.TempDir(), "mixer")
		must.OK(t, os.WriteFile(program+".o", object, 0o666))
		must.Get(session.Run(t.Context(), toolchain.Clang, nil, program+".o", "-o", program))(t)
		return object, string(must.Get(exec.CommandContext(t.Context(), program).Output())(t))
	}
	plain, want := build(nil)
	random := rand.New(rand.NewPCG(1, 0))
	try := func(kinds ...string) (changed bool) {
		var entries []string
		for range 1 + random.IntN(40) {
			entries = append(entries, RewriteAt(stats.Pick(random, kinds), random.IntN(1000)))
		}
		object, got := build(entries)
		if got != want {
			t.Errorf("after %q it prints\n%s\nand not\n%s", entries, got, want)
		}
		return !bytes.Equal(object, plain)
	}
	for _, kind := range RewriteKinds() {
		changed := false
		for tries := 0; !changed && tries < 10; tries++ {
			changed = try(kind)
		}
		if !changed {
			t.Errorf("%s changes no code", kind)
		}
		try(RewriteKinds()...)
	}
}
