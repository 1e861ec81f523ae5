package reduce_test

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/reduce"
	"github.com/irsift/irsift/internal/must"
)

func TestLinesGoAloneInPairsAndInBlocks(t *testing.T) {
	const text = `// kept
int main() {
  unused();
  if (a) {
    while (b) {
      nothing();
    }
    fault();
  }
}
`
	fails := func(text string) (bool, error) {
		isBalanced := strings.Count(text, "{") == strings.Count(text, "}")
		return isBalanced && strings.Contains(text, "main") && strings.Contains(text, "fault"), nil
	}
	isKept := func(line string) bool { return strings.HasPrefix(line, "//") }
	got := must.Get(reduce.Lines(text, isKept, fails))(t)
	if want := "// kept int main() { fault(); }"; strings.Join(strings.Fields(got), " ") != want {
		t.Errorf("got\n%s", got)
	}
}
