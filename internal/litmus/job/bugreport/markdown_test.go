package bugreport

import "testing"

func TestNoTextEndsItsFence(t *testing.T) {
	if got := Fenced("text", "a\n````\nb"); got != "`````text\na\n````\nb\n`````" {
		t.Errorf("got %s", got)
	}
}
