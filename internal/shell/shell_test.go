package shell

import (
	"os/exec"
	"strings"
	"testing"
)

func TestWordsSurviveTheShell(t *testing.T) {
	words := []string{"plain.c", "", "a b", "é", "it's", "$(true)", "`x`", "a;b", "*", "~", "two\nlines", `back\slash`}
	out, err := exec.Command("sh", "-c", `printf '%s|' `+Join(words...)).Output()
	if want := strings.Join(words, "|") + "|"; err != nil || string(out) != want {
		t.Fatalf("got %q, %v; want %q", out, err, want)
	}
}
