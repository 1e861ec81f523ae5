package shell

import (
	"os/exec"
	"slices"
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

func TestSplitAgreesWithTheShell(t *testing.T) {
	for _, line := range []string{
		"nvcc  -c\ta.cu ", `-DNAME=\"a\ b\"`, `-I"my dir"/x '' ""`, `"a\"b\\c\d\$" 'e\f"'`, `'it'\''s' é`,
		"a \\\n  b\\\nc \"d\\\ne\" 'f\\\ng'", Join("a b", "", "it's", "two\nlines", `\`),
	} {
		out, err := exec.Command("sh", "-c", `printf '%s|' `+line).Output()
		if got := strings.Join(Split(line), "|") + "|"; err != nil || got != string(out) {
			t.Errorf("%q: got %q; the shell gives %q, %v", line, got, out, err)
		}
	}
}

func TestSplitKeepsWhatTheShellWouldExpandOrReject(t *testing.T) {
	want := []string{"$HOME", "*.cu", "it's", `\`}
	if got := Split("$HOME *.cu\r\nit's \\"); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
