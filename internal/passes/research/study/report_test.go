package study

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
)

func TestReportTables(t *testing.T) {
	d := madeUpData(t, 8, beats("own-graph", bestOther, 2, 0.85))
	d.Plan.RunTime = true
	dir := t.TempDir()
	must.OK(t, d.write(dir))
	result := must.Get(Report(dir))(t)
	if headline, _ := result.overview(); headline != "On 8 programs, H is supported." || result.Exploratory {
		t.Errorf("got %q, and %q", headline, result.Statement)
	}
	for name, want := range map[string]string{
		"hypotheses.csv": `name,verdict,measure,needed,effect,low,high,for,against,programs,holm_p
H,supported,own-graph over greedy at 2,≤ 0.85,0.800,0.800,0.800,8,0,8,0.0039
`,
		// Only own-graph pays for measuring the graph.
		"methods.csv": `method,budget,instructions,low,high,evaluations,cpu_seconds
own-graph,1,0.900,0.900,0.900,1,11.00
own-graph,2,0.800,0.800,0.800,2,12.00
random,1,1.250,1.250,1.250,1,1.00
random,2,1.250,1.250,1.250,1,2.00
greedy,1,1.000,1.000,1.000,1,1.00
greedy,2,1.000,1.000,1.000,1,2.00
`,
		"code.csv": `method,text_x86_64,programs,text_aarch64,programs,run_time,programs
clang -O2,1.200,8,,0,1.000,8
clang -O3,1.500,8,,0,1.250,8
own-graph,0.800,8,,0,0.667,8
random,1.250,8,,0,1.042,8
greedy,1.000,8,,0,0.833,8
`,
		"stages.csv": `stage,programs,synergies,antagonisms,median_spearman_to_stage_0
0,8,2.0,1.0,1.000
10,8,2.0,1.0,1.000
15,8,1.0,2.0,-1.000
`,
		"prediction.csv": `stage,programs,mean_rmse,trees_rmse,linear_r2,trees_r2,better
0,8,1.0000,0.7071,0.000,0.500,8
15,8,1.0000,1.4142,0.000,-1.000,0
`,
	} {
		got := must.Get(os.ReadFile(filepath.Join(dir, name)))(t)
		if string(got) != want {
			t.Errorf("%s is\n%swant\n%s", name, got, want)
		}
	}
}

func TestDamagedDataIsBadInput(t *testing.T) {
	for name, damage := range map[string]func(*Data){
		"a level is missing":   func(d *Data) { d.Programs[0].Levels = d.Programs[0].Levels[1:] },
		"a search has no step": func(d *Data) { d.Programs[0].Searches[0].Steps = nil },
		"a budget has no time": func(d *Data) { d.Plan.Budgets = []int{1, 2, 3} },
		"a method is unknown":  func(d *Data) { d.Plan.Methods[0] = "newer" },
		"there are no graphs":  func(d *Data) { d.Samples = nil },
	} {
		d := madeUpData(t, 2)
		damage(d)
		dir := t.TempDir()
		must.OK(t, d.write(dir))
		if _, err := Report(dir); !errs.IsInput(err) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
