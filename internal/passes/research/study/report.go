package study

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/report"
)

// A Result is the core of a study's report.
type Result struct {
	Report      string             `json:"report"` // its path; empty if the study is not finished
	PlanHash    string             `json:"plan_hash"`
	Exploratory bool               `json:"exploratory"`
	Standing    string             `json:"statement"` // whether the results test the registered plan, in a sentence
	Programs    int                `json:"program_count"`
	Hypotheses  []Verdict          `json:"hypotheses"`
	Methods     []MethodResult     `json:"methods"`
	Prediction  []predict.Accuracy `json:"prediction"`
	Similarity  predict.Similarity `json:"similarity"`

	html []byte
}

func (r Result) overview() (string, []byte) {
	var verdicts []string
	for _, v := range r.Hypotheses {
		verdicts = append(verdicts, v.Name+" is "+v.verdict())
	}
	return fmt.Sprintf("On %s, %s.", prose.Plural(r.Programs, "program"), strings.Join(verdicts, ", ")), r.html
}

// Report writes a study's tables and figures, from its data alone.
func Report(dir string) (Result, error) {
	d, err := ReadData(dir)
	if err != nil {
		return Result{}, err
	}
	r := Result{
		Report: filepath.Join(dir, "report.md"), PlanHash: d.Run.Plan, Exploratory: d.exploratory() != "", Programs: len(d.Programs),
		Hypotheses: d.judge(), Methods: d.methodResults(), Prediction: predict.Summarise(d.Scores), Similarity: predict.Similar(d.Samples.At(0)),
		Standing: fmt.Sprintf("The results test the plan %.12s, registered at %s.", d.Registered.Plan, d.Registered.Time.Format(time.RFC3339)),
	}
	if r.Exploratory {
		r.Standing = "The results are exploratory: " + d.exploratory() + "."
	}
	p := page{dir: dir, text: []byte("# A study of pass interactions\n\n")}
	p.say("%s", r.Standing)
	p.say("%d programs in %d families, %d passes and %d seeds. LLVM %s, irsift %s, seed %d.",
		len(d.Programs), d.Samples.Families(), len(d.Passes), d.Plan.Seeds, d.LLVM, d.Irsift, d.Seed)
	d.describeHypotheses(&p, r)
	d.describeSearches(&p, r)
	d.describeGraphs(&p, r)
	r.html = p.body.HTML()
	return r, errors.Join(p.err, files.Write(r.Report, p.text))
}

func (d *Data) describeHypotheses(p *page, r Result) {
	p.heading("Hypotheses")
	for _, v := range r.Hypotheses {
		if v.Claim != "" {
			p.say("%s: %s", v.Name, v.Claim)
		}
	}
	p.table("hypotheses", VerdictTable(r.Hypotheses))
	p.say("A claim is supported if its effect is as large as needed, and a one-sided signed-rank test over programs gives, "+
		"after Holm's correction, p below %v. Low and high bound a 95%% bootstrap interval.", d.Plan.Alpha)
}

func (d *Data) describeSearches(p *page, r Result) {
	p.heading("Searches")
	p.say("Instructions are geometric means against clang -Oz. CPU time is for one program, with that of " +
		"measuring or predicting its graph. Guides other than the program's own graph come from other families.")
	p.figure("curves", d.curves())
	p.table("methods", MethodTable(r.Methods))
	p.write("searches.csv", d.searchTable().CSV())

	table, bars := d.code()
	p.heading("Machine code")
	p.say("The size of .text is against clang -Oz, and for the searches it is generated for size. The same IR serves both " +
		"machines; a program that one cannot take is left out there.")
	if d.Plan.RunTime {
		p.say("Run time is against clang -O2: the median of %d runs, one at a time, pinned to a core and in random order. "+
			"For a program that ends within milliseconds, it is mostly that of starting a process.", timedRuns)
	}
	p.figure("code", bars)
	p.table("code", table)
}

func (d *Data) describeGraphs(p *page, r Result) {
	p.heading("Prediction")
	p.say("Each program is predicted by a model of the other families. R² is residual: " +
		"0 is their mean graph at the same stage, and 1 is exact.")
	p.table("prediction", predict.AccuracyTable(r.Prediction))
	p.heading("Similarity")
	p.say("%v", r.Similarity)
	p.write("similarity.csv", r.Similarity.Table().CSV())
	p.heading("Stages")
	p.say("Synergies and antagonisms are pairs in the average program.")
	p.table("stages", d.stageTable())
	for _, stage := range d.Samples.Stages() {
		p.figure(fmt.Sprint("stage-", stage), d.Samples.At(stage).Mean().HeatMap(fmt.Sprint("The mean graph at stage ", stage), d.Passes.Names()))
	}
}

// A page is written as Markdown and as HTML, with each table and figure also in a file of its own.
type page struct {
	dir  string
	text []byte
	body report.Body
	err  error
}

func (p *page) markdown(block string) { p.text = append(p.text, block+"\n\n"...) }

func (p *page) heading(text string) {
	p.markdown("## " + text)
	p.body.Heading(text)
}

func (p *page) say(format string, args ...any) {
	p.markdown(report.Literal(fmt.Sprintf(format, args...)))
	p.body.Say(format, args...)
}

func (p *page) write(name string, content []byte) {
	p.err = cmp.Or(p.err, files.Write(filepath.Join(p.dir, name), content))
}

func (p *page) table(name string, table report.Table) {
	p.markdown(strings.TrimSpace(table.Markdown()))
	p.body.Table(table)
	p.write(name+".csv", table.CSV())
}

func (p *page) figure(name string, figure report.Figure) {
	svg, err := figure.SVG()
	p.err = cmp.Or(p.err, err)
	p.markdown(fmt.Sprintf("![%s](%[1]s.svg)", name))
	p.body.Figure(name, figure)
	p.write(name+".svg", svg)
}
