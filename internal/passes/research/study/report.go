package study

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/passes/research/predict"
	"github.com/irsift/irsift/internal/prose"
)

// A Result is the core of a study's report.
type Result struct {
	Report      string             `json:"report"` // its path; empty if the study is not finished
	PlanHash    string             `json:"plan_hash"`
	Exploratory bool               `json:"exploratory"`
	Statement   string             `json:"statement"` // whether the results test the registered plan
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
		verdicts = append(verdicts, v.Name+" is "+v.outcome())
	}
	return fmt.Sprintf("On %s, %s.", prose.Plural(r.Programs, "program"), strings.Join(verdicts, ", ")), r.html
}

// Report writes a study's tables and figures, from its data alone.
func Report(dir string) (Result, error) {
	d, err := readData(dir)
	if err != nil {
		return Result{}, err
	}
	r := Result{
		Report:      filepath.Join(dir, "report.md"),
		PlanHash:    d.Run.Plan,
		Exploratory: d.whyExploratory() != "",
		Statement:   d.statement(),
		Programs:    len(d.Programs),
		Hypotheses:  d.testHypotheses(),
		Methods:     d.methodResults(),
		Prediction:  predict.Summarise(d.Scores),
		Similarity:  predict.Similar(d.Samples.At(0)),
	}
	p := page{dir: dir, text: []byte("# A study of pass interactions\n\n")}
	p.say("%s", r.Statement)
	p.say("%d programs in %d families, %d passes and %d seeds. LLVM %s, irsift %s, seed %d.",
		len(d.Programs), d.Samples.Families(), len(d.Passes), d.Plan.Seeds, d.LLVM, d.Irsift, d.Seed)
	d.describeHypotheses(&p, r)
	d.describeSearches(&p, r)
	d.describeGraphs(&p, r)
	r.html = p.body.HTML()
	return r, errors.Join(p.err, files.Write(r.Report, p.text))
}

func (d *Data) statement() string {
	if why := d.whyExploratory(); why != "" {
		return "The results are exploratory: " + why + "."
	}
	registered := d.Registered.Time.Format(time.RFC3339)
	return fmt.Sprintf("The results test the plan %.12s, registered at %s.", d.Registered.Plan, registered)
}

func (d *Data) describeHypotheses(p *page, r Result) {
	p.heading("Hypotheses")
	for _, v := range r.Hypotheses {
		if v.Claim != "" {
			p.say("%s: %s", v.Name, v.Claim)
		}
	}
	p.table("hypotheses", VerdictTable(r.Hypotheses))
	p.say("A claim is supported if its effect is as large as needed, "+
		"and a one-sided signed-rank test over programs gives, after Holm's correction, p below %v. "+
		"Low and high bound a 95%% bootstrap interval.", d.Plan.Alpha)
}

func (d *Data) describeSearches(p *page, r Result) {
	p.heading("Searches")
	p.say("Instructions are geometric means against clang -Oz. CPU time is for one program, with that of " +
		"measuring or predicting its graph. Guides other than the program's own graph come from other families.")
	p.figure("curves", d.curves())
	p.table("methods", MethodTable(r.Methods))
	p.write("searches.csv", d.searchTable().CSV())

	table, bars := d.codeTable()
	p.heading("Machine code")
	p.say("The size of .text is against clang -Oz, and for the searches it is generated for size. " +
		"The same IR serves both machines; a program that one cannot take is left out there.")
	if d.Plan.RunTime {
		p.say("Run time is against clang -O2: the median of %d runs, one at a time, "+
			"pinned to a core and in random order. For a program that ends within milliseconds, "+
			"it is mostly that of starting a process.", timedRuns)
	}
	if d.Plan.Executed {
		p.say("Executed instructions are those of the program's own IR in one run, against clang -O2.")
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
		mean := d.Samples.At(stage).Mean()
		title := fmt.Sprint("The mean graph at stage ", stage)
		p.figure(fmt.Sprint("stage-", stage), mean.HeatMap(title, d.Passes.Names()))
	}
}
