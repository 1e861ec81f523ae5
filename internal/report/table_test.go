package report

import (
	"math"
	"testing"
)

func TestCSVKeepsTextAsText(t *testing.T) {
	table := Table{Columns: []string{"name", "=gain"}, Rows: [][]Cell{
		{Text("scan<float, 256>"), Number(-1.256, 2)},
		{Text("=1+1"), Number(0.005, -1)},
		{Text("-O2"), Number(math.NaN(), 1)},
		{Text("+x"), Text("@y")},
		{Text("\tx"), Text("\ry")},
		{Text("a-b")},
	}}
	want := "name,'=gain\n\"scan<float, 256>\",-1.26\n'=1+1,0.005\n'-O2,\n'+x,'@y\n'\tx,\"'\ry\"\na-b,\n"
	if got := string(table.CSV()); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStringAligns(t *testing.T) {
	table := Table{Columns: []string{"kernel", "cases_run", "note"}, Rows: [][]Cell{
		{Text("été"), Number(1200, 0), Text("-O2")},
		{Text("short")},
		{Text("two\tlong\nlines"), Number(0.25, 2), Text("x")},
	}}
	want := `KERNEL          CASES RUN  NOTE
été             1200       -O2
short
two long lines  0.25       x
`
	if got := table.String(); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
	if empty := (Table{}); empty.String() != "" || len(empty.CSV()) != 0 {
		t.Errorf("an empty table gave %q and %q", empty.String(), empty.CSV())
	}
}

func TestMarkdownKeepsTextAsText(t *testing.T) {
	table := Table{Columns: []string{"file_name", "n"}, Rows: [][]Cell{{Text("a|b_*<i>\n.c"), Count(2)}}}
	const want = "| file name | n |\n|---|---|\n| a\\|b\\_\\*\\<i\\> .c | 2 |\n"
	if got := table.Markdown(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
