package driver

import "testing"

func FuzzDiagnose(f *testing.F) {
	f.Add("a.c:3:1: error: expected ';'\n  int x\n      ^\n")
	f.Add("error: loc(\"a.f90\":4:1): not yet implemented: scope\n")
	f.Add("Stack dump:\n1. Running pass 'licm' on function\nld: undefined reference to `f'\n")
	f.Fuzz(func(t *testing.T, diagnostics string) {
		p := diagnose("clang", diagnostics)
		if p.Kind == "" || p.Blame == "" || LineOf(p) < 0 {
			t.Errorf("it makes %+v", p)
		}
	})
}
