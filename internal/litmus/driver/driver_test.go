package driver

import (
	"slices"
	"testing"
)

func TestExpectLinesInEachLanguage(t *testing.T) {
	program := Program{Text: "! expect: 1  2\r\n  // EXPECT:3\n/* expect: 4 */\n; expect: 5\nC     expect: 6\n" +
		"! expect:\nputs(\"// expect: no\");\n! we expect: no\n"}
	want := []string{"1 2", "3", "4", "5", "6", ""}
	if got := program.Expected(); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhyAFrontEndHasFailed(t *testing.T) {
	type want struct {
		kind, message string
		line          int
	}
	const incomplete = "warning: OpenMP support for version 60 in flang is still incomplete\n"
	for diagnostics, want := range map[string]want{
		"a.c:3:5: error: unknown type name 'x'\n": {Rejected, "unknown type name 'x'", 3},
		incomplete + "error: Semantic errors in a.f90\na.f90:7:1: error: No explicit type\n": {
			Rejected, "No explicit type", 7,
		},
		"error: loc(\"a.f90\":2:9): Lower.cpp:1: not yet implemented: Scope\nLLVM ERROR: aborting\n": {
			"unsupported", "not yet implemented: Scope", 2,
		},
		"error: loc(\"a.f90\":6:9): not yet implemented: order\nerror: verification of lowering to FIR failed\n": {
			"unsupported", "not yet implemented: order", 6,
		},
		"a.c:1:2: warning: odd\na.c:1:2: note: why\nBad type!\nerror in backend: Broken module found\n": {
			"invalid-ir", "Bad type!", 0,
		},
		"Stack dump:\nclang: error: clang frontend command failed due to signal\n": {"crash", "crashes", 0},
		"ld.lld: error: undefined symbol: main\n": {
			Rejected, "nothing defines main", 0,
		},
	} {
		p := diagnose("clang", diagnostics)
		if p.Kind != want.kind || p.Message != want.message || LineOf(p) != want.line {
			t.Errorf("%s\ngives %s, %q and line %d", diagnostics, p.Kind, p.Message, LineOf(p))
		}
	}
}
