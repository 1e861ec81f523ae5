package litmus

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/litmus/transform"
)

// A RunResult sums up a campaign.
type RunResult struct {
	Runs     RunCounts         `json:"runs"`
	Programs []ProgramOutcomes `json:"programs"`
	Emitted  int               `json:"emitted"` // transformed programs
}

// RunCounts is the number of runs with each verdict.
type RunCounts struct {
	OK   int `json:"ok"`
	Warn int `json:"warn"`
	Fail int `json:"fail"`
}

func (c *RunCounts) add(verdict oracle.Status) {
	*map[oracle.Status]*int{oracle.OK: &c.OK, oracle.Warn: &c.Warn, oracle.Fail: &c.Fail}[verdict]++
}

// Total returns the number of runs that have a verdict.
func (c RunCounts) Total() int { return c.OK + c.Warn + c.Fail }

// ProgramOutcomes is what a source program showed over all its runs.
type ProgramOutcomes struct {
	File     string           `json:"file"`
	Outcomes oracle.Histogram `json:"outcomes"`
}

// A runInfo is a run's entry in result.json.
type runInfo struct {
	Run        int                              `json:"run"`
	Seed       uint64                           `json:"seed"`
	File       string                           `json:"file"`
	Folder     string                           `json:"folder"`
	Transforms []transform.Application          `json:"transforms"`
	Relation   transform.Relation               `json:"relation"`
	Model      string                           `json:"model"` // under which the relation holds
	Verdict    oracle.Status                    `json:"verdict"`
	Oracle     string                           `json:"oracle"` // what gave the verdict
	Issues     []oracle.Issue                   `json:"issues"`
	Outcomes   map[oracle.Side]oracle.Histogram `json:"outcomes"`
	Allowed    map[oracle.Side][][]int64        `json:"allowed"` // the complete sets
}

// A recorder turns results into run folders, findings and totals.
type recorder struct {
	job          *RunJob
	c            *campaign.Campaign
	total        int
	seen         int
	visited      map[string]bool // the files that have had a run
	fruitful     bool            // whether any transformed program came as far as its outcomes, or was emitted
	sanitizerLog []campaign.Blob
	runs         map[int]campaign.Blob // each runInfo, by number; a long campaign's would fill the memory
	outcomes     map[string]*oracle.Tally
	result       RunResult
	digest       digest
}

func newRecorder(job *RunJob, c *campaign.Campaign, total int) *recorder {
	r := &recorder{
		job: job, c: c, total: total,
		visited: map[string]bool{}, runs: map[int]campaign.Blob{}, outcomes: map[string]*oracle.Tally{},
	}
	r.digest = digest{map[string]*RunCounts{}, map[string]*programDigest{}}
	c.Overview = r.overview
	for _, program := range job.Programs.Usable {
		r.outcomes[program.Path] = &oracle.Tally{}
	}
	return r
}

func (r *recorder) record(run *run, result comparison) error {
	r.visit(run)
	r.fruitful = r.fruitful || result.Problem == nil && result.Undecided == "" && !run.isUnchanged()
	defer func() {
		counts := r.result.Runs
		r.c.Show(float64(r.seen)/float64(r.total), fmt.Sprintf("%d ok, %d warn, %d fail", counts.OK, counts.Warn, counts.Fail))
	}()
	file := run.program.Path
	for _, team := range result.Stalled {
		r.c.Skip(fmt.Sprintf("%s with a team of %d", file, team), "a section waits for one that such a team runs later")
	}
	switch {
	case result.Problem != nil && result.Problem.Kind == lower.Unsupported:
		r.c.Skip(file, fmt.Sprintf("%s declines the %s program: %s", result.Problem.Blame, result.Side, result.Problem.Message))
		return nil
	case result.Undecided != "":
		r.c.Skip(file, result.Undecided)
		return nil
	}
	r.skipGaps(run, result)
	err := r.noteSanitized(run, result.Sanitized)
	if err != nil {
		return err
	}

	info := runInfo{
		Run: run.number, Seed: run.seed, File: file, Transforms: run.Applied, Relation: run.Relation, Model: run.Model,
		Oracle: "statistical", Issues: append([]oracle.Issue{}, result.Issues...), Outcomes: map[oracle.Side]oracle.Histogram{},
		Allowed: map[oracle.Side][][]int64{},
	}
	if !r.job.Modes.compares() {
		info.Oracle = "none"
		info.Transforms = []transform.Application{}
		info.Relation = transform.Equality
	}
	if result.Problem != nil {
		info.Oracle, info.Issues = "toolchain", []oracle.Issue{problemIssue(run, result)}
		for _, other := range run.otherFailures(result) {
			info.Issues = append(info.Issues, problemIssue(run, other))
		}
	}
	if result.Exact {
		info.Oracle = string(Exact)
	}
	info.Verdict = oracle.Verdict(info.Issues)
	info.Folder = filepath.Join(string(info.Verdict), run.name())
	for _, side := range run.sides() {
		info.Outcomes[side] = result.Samples.Of(side)
		if run.builds[side].Allowed != nil && run.builds[side].Allowed.Reason() == "" {
			info.Allowed[side] = run.builds[side].Allowed.Outcomes
		}
	}
	var entry bytes.Buffer
	err = files.EncodeJSON(&entry, info)
	if err == nil {
		r.runs[run.number], err = r.c.Blobs().Put(bytes.TrimSpace(entry.Bytes()))
	}
	if err != nil {
		return err
	}
	r.outcomes[file].Merge(info.Outcomes[oracle.Source])
	r.result.Runs.add(info.Verdict)
	r.digest.add(run, info)
	return r.write(run, result, info)
}

func (r *recorder) write(run *run, result comparison, info runInfo) error {
	if !r.job.Modes.compares() && info.Verdict == oracle.OK {
		ir, err := r.c.Blobs().Get(run.builds[oracle.Source].IR)
		if err != nil {
			return err
		}
		return r.c.WriteFiles(info.Folder, []campaign.File{{Name: "source.ll", Content: ir}})
	}
	const last = "run_info.json"
	if _, err := os.Stat(filepath.Join(r.c.Dir, info.Folder, last)); err == nil && info.Verdict == oracle.OK {
		return nil // written before the campaign was resumed
	}
	evidence := []campaign.File{{Name: "source.mlir", Content: run.program.Value.Source}}
	source := run.builds[oracle.Source]
	transformed := run.builds[oracle.Transformed]
	for name, blob := range map[string]campaign.Blob{
		"transformed.mlir": transformed.MLIR, "lowered.mlir": transformed.Lowered, "transformed.ll": transformed.IR,
		"source.lowered.mlir": source.Lowered, "source.ll": source.IR, wrongStageName: run.builds[result.Side].Wrong,
	} {
		content, err := r.c.Blobs().Get(blob)
		if err != nil {
			return err
		}
		evidence = append(evidence, campaign.File{Name: name, Content: content})
	}
	var text bytes.Buffer
	err := files.EncodeJSON(&text, struct {
		Schema int `json:"schema"`
		runInfo
		Samples oracle.Samples `json:"samples"`
	}{campaign.Schema, info, append(oracle.Samples{}, result.Samples...)})
	if err != nil {
		return err
	}
	evidence = append(evidence, campaign.File{Name: last, Content: text.Bytes()})
	if err := r.c.WriteFiles(info.Folder, evidence); err != nil || info.Verdict == oracle.OK {
		return err
	}
	report := r.report(run, result, info)
	report.Files = evidence
	if err := r.c.Report(report); err != nil {
		return err
	}
	return r.reportOtherSide(run, result, info, evidence)
}

// reportOtherSide reports a second failure of the run. If it has the cause of the first, it is the same finding.
func (r *recorder) reportOtherSide(run *run, first comparison, info runInfo, evidence []campaign.File) error {
	for _, failure := range run.otherFailures(first) {
		wrong, err := r.c.Blobs().Get(run.builds[failure.Side].Wrong)
		if err != nil {
			return err
		}
		info.Issues = []oracle.Issue{problemIssue(run, failure)}
		info.Verdict = oracle.Verdict(info.Issues)
		report := r.report(run, failure, info)
		isOfFirst := func(f campaign.File) bool { return f.Name == wrongStageName }
		report.Files = slices.DeleteFunc(slices.Clone(evidence), isOfFirst)
		report.Files = append(report.Files, campaign.File{Name: wrongStageName, Content: wrong})
		if err := r.c.Report(report); err != nil {
			return err
		}
	}
	return nil
}

const wrongStageName = "wrong_stage.txt"

// finish writes result.json.
func (r *recorder) finish() (RunResult, error) {
	for _, program := range r.job.Programs.Usable {
		r.result.Programs = append(r.result.Programs, ProgramOutcomes{program.Path, r.outcomes[program.Path].Histogram()})
	}
	if r.sanitizerLog != nil {
		if err := r.join("sanitizer.log", "", r.sanitizerLog, "", ""); err != nil {
			return r.result, err
		}
	}
	var runs []campaign.Blob
	for _, number := range slices.Sorted(maps.Keys(r.runs)) {
		runs = append(runs, r.runs[number])
	}
	return r.result, r.join("result.json", fmt.Sprintf("{\"schema\": %d, \"runs\": [\n", campaign.Schema), runs, ",\n", "\n]}\n")
}

// join writes a file of the campaign, one part at a time.
func (r *recorder) join(name, head string, parts []campaign.Blob, separator, tail string) error {
	return files.Stream(filepath.Join(r.c.Dir, name), func(file io.Writer) error {
		w := bufio.NewWriter(file) // which keeps the first error for Flush
		fmt.Fprint(w, head)
		for i, part := range parts {
			content, err := r.c.Blobs().Get(part)
			if err != nil {
				return err
			} else if i > 0 {
				fmt.Fprint(w, separator)
			}
			fmt.Fprintf(w, "%s", content)
		}
		fmt.Fprint(w, tail)
		return w.Flush()
	})
}

// emit writes the transformed programs.
func (r *recorder) emit(ctx context.Context, runs []*run) error {
	var emitted []campaign.File
	for _, run := range runs {
		if !r.job.Modes.runs() {
			r.visit(run)
		}
		if len(run.Applied) > 0 {
			emitted = append(emitted, campaign.File{Name: run.name() + ".mlir", Content: run.transformed})
		} else if !r.job.Modes.compares() {
			r.c.Skip(run.program.Path, noTransform)
		}
	}
	texts := make([]*[]byte, len(emitted))
	for i := range emitted {
		texts[i] = &emitted[i].Content
	}
	if err := lower.Prettify(ctx, r.c.Host.Toolchain, texts...); err != nil {
		return err
	}
	r.result.Emitted, r.fruitful = r.result.Emitted+len(emitted), r.fruitful || len(emitted) > 0 && !r.job.Modes.runs()
	return r.c.WriteFiles("", emitted)
}
