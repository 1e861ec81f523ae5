package herd

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/frontend/herd/herdtest"
)

// A machine interleaves threads, which shows them right without the checker.
type machine struct {
	memory  map[uint64]checker.Value
	threads []checker.Thread
	pending []checker.Action
}

func (m *machine) perform(action checker.Action) checker.Value {
	old, written := m.memory[action.Address.Bits]
	if !written {
		old = action.Value
	}
	switch action.Kind {
	case checker.Write:
		m.memory[action.Address.Bits] = action.Value
	case checker.Update:
		if updated, writes := action.Change(old); writes {
			m.memory[action.Address.Bits] = updated
		}
	}
	return old
}

// explore adds the outcomes of all interleavings, or only of the first.
func (m *machine) explore(first checker.Thread, all bool, found map[string]bool) {
	finished := true
	for i, action := range m.pending {
		if action.Kind == checker.Undefined {
			found[action.Reason] = true
			return
		}
		if action.Kind == checker.Finish {
			continue
		}
		finished = false
		next := machine{
			memory:  maps.Clone(m.memory),
			threads: slices.Clone(m.threads),
			pending: slices.Clone(m.pending),
		}
		next.threads[i] = m.threads[i].Clone()
		next.pending[i] = next.threads[i].Step(next.perform(action))
		next.explore(first, all, found)
		if !all {
			return
		}
	}
	if finished {
		first = first.Clone()
		action := first.Step(checker.Value{})
		for action.Kind != checker.Finish {
			action = first.Step(m.perform(action))
		}
		found[fmt.Sprint(action.Outcome)] = true
	}
}

func interleave(test *Test, all bool) []string {
	first := test.Start()
	found := map[string]bool{}
	m := machine{memory: map[uint64]checker.Value{}, threads: first.Step(checker.Value{}).Team}
	for _, thread := range m.threads {
		m.pending = append(m.pending, thread.Step(checker.Value{}))
	}
	m.explore(first, all, found)
	return slices.Sorted(maps.Keys(found))
}

func mustParse(t testing.TB, source string) *Test {
	t.Helper()
	test, err := Parse("test.litmus", []byte(source))
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return test
}

func TestSmallTestsInterleaveAsHerdSays(t *testing.T) {
	for _, answer := range herdtest.Answers(t) {
		test := mustParse(t, answer.Source)
		steps := 0
		for _, thread := range test.threads {
			steps += len(thread.code)
		}
		if answer.Racy || steps*len(test.threads) > 32 { // interleavings multiply
			continue
		}
		var want []string
		for _, outcome := range answer.Outcomes["sc"] {
			want = append(want, fmt.Sprint(outcome))
		}
		slices.Sort(want)
		if got := interleave(test, true); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v:\n%s", got, want, answer.Source)
		}
	}
}

// semanticCases has bodies of one thread, and the r, x and y that each leaves from x = 5 and y = -2.
var semanticCases = []struct{ body, want string }{
	{"", "[0 5 -2]"},
	{"int r;", "[0 5 -2]"},
	{"int r = 1 + 2 * 3 - 8 / 2 % 3 - 1;", "[5 5 -2]"},
	{"int r = (1 << 4 | 3) ^ 6 & ~2; *x = *y >> 1;", "[23 -1 -2]"},
	{"int r = (*y < 0) + (*y <= -2) + (*x > 5) + (*x >= 5) + !*x + -*y + (int)+0x10;", "[21 5 -2]"},
	{"int r = -2147483648; r--; *x = r + 1;", "[2147483647 -2147483648 -2]"},
	{"int a = 2, r = a; r *= 4; ++r; (*x)++; *y -= r;", "[9 6 -11]"},
	{"r = 0 && atomic_exchange(x, 1); r += 7 || atomic_exchange(y, 1);", "[1 5 -2]"},
	{"r = *x && atomic_exchange(x, 1); r += 0 || atomic_exchange(y, 1);", "[2 1 1]"},
	{"r = *x == 5 ? atomic_load(y) : atomic_exchange(x, 0); *x = r > 0 ? 1 : r ? 2 : 3;", "[-2 2 -2]"},
	{"if (*x) r = 1; else r = 2;", "[1 5 -2]"},
	{"if (!*x) r = 1; else if (*y == 3) { r = 2; } else { r = *x == 5; *x = 0; }", "[1 0 -2]"},
	{"if (1) if (0) r = 1; else r = 2;", "[2 5 -2]"},
	{"if (*x) { int r = atomic_load(y); } atomic_store(x, r);", "[-2 -2 -2]"},
	{"if (!*x) { int r = atomic_load(y); } atomic_store(x, r);", "[0 0 -2]"},
	{"r = 3; r = atomic_fetch_sub(x, r); (void)atomic_fetch_and(y, 7);", "[5 2 6]"},
	{
		"r = atomic_fetch_or_explicit(x, 2, memory_order_acq_rel); " +
			"atomic_fetch_xor_explicit(y, r, memory_order_consume);",
		"[5 7 -5]",
	},
	{"atomic_fetch_sub_explicit(x, 1, memory_order_release); atomic_thread_fence(memory_order_relaxed);", "[0 4 -2]"},
	{"r = atomic_compare_exchange_strong(x, y, 9);", "[0 5 5]"},
	{"*y = 5; r = atomic_compare_exchange_strong(x, y, -9);", "[1 -9 5]"},
	{"r = 1 / (*x - 5);", "a division by zero"},
	{"r = -2147483648 % (*y + 1);", "a division that overflows"},
	{"r = 1 << *y;", "a shift by a count outside 0 to 31"},
}

func oneThread(body string) string {
	return "C one\n{ x = 5; y = -2; }\nP0(atomic_int* x, int* y) {\n" + body + "\n}\nlocations [0:r; x; y]\n"
}

func TestSemanticsOfOneThread(t *testing.T) {
	for _, m := range semanticCases {
		if got := interleave(mustParse(t, oneThread(m.body)), true); !slices.Equal(got, []string{m.want}) {
			t.Errorf("%s gives %v, want %s", m.body, got, m.want)
		}
	}
}

func TestActionsCarryDependenciesAndSites(t *testing.T) {
	test := mustParse(t, oneThread(`int a = atomic_load_explicit(x, memory_order_consume);
		int b = *y;
		if (b == 7) {}
		atomic_store_explicit(x, (a ^ a) - 1, memory_order_release);`))
	thread := test.Start().Step(checker.Value{}).Team[0]
	a := checker.Deps{Atomic: 1}
	b := checker.Deps{Plain: 1}
	if read := thread.Step(checker.Value{}); read.Order != checker.Acquire || read.Value.Bits != 5 {
		t.Errorf("the first read is %+v", read)
	}
	thread.Step(checker.Value{Deps: a})
	write := thread.Step(checker.Value{Deps: b})
	wantValue := checker.Value{Bits: 1<<32 - 1, Deps: a}
	wantSite := checker.Site{Line: 7, Cell: "x"}
	if write.Value != wantValue || write.Control != b || *write.Site != wantSite {
		t.Errorf("the write is %+v at %+v", write, write.Site)
	}
}
