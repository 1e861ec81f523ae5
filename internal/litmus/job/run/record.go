package run

// Each run's result becomes a folder of evidence, an entry in result.json and, unless it ended well, a finding.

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

// Files of a run's folder.
const (
	sourceName     = "source.mlir"
	sourceIRName   = "source.ll"
	wrongStageName = "wrong_stage.txt"
	runInfoName    = "run_info.json" // written last, so the folder is whole if it is there
)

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

// info gives the run its verdict.
func (r *run) info(result comparison) runInfo {
	info := runInfo{
		Run:        r.number,
		Seed:       r.seed,
		File:       r.program.Path,
		Transforms: r.Applied,
		Relation:   r.Relation,
		Model:      r.Model,
		Oracle:     string(Statistical),
		Issues:     append([]oracle.Issue{}, result.Issues...),
		Outcomes:   map[oracle.Side]oracle.Histogram{},
		Allowed:    map[oracle.Side][][]int64{},
	}
	if !r.compares() {
		info.Oracle = "none"
		info.Transforms = []transform.Application{}
		info.Relation = transform.Equality
	}
	if result.Problem != nil {
		info.Oracle = "toolchain"
		info.Issues = []oracle.Issue{r.problemIssue(result)}
		for _, other := range r.otherFailures(result) {
			info.Issues = append(info.Issues, r.problemIssue(other))
		}
	}
	if result.Exact {
		info.Oracle = string(Exact)
	}
	info.Verdict = oracle.Verdict(info.Issues)
	info.Folder = filepath.Join(string(info.Verdict), r.name())
	for _, side := range r.sides() {
		info.Outcomes[side] = result.Samples.Of(side)
		if allowed := r.builds[side].Allowed; allowed != nil && allowed.Reason() == "" {
			info.Allowed[side] = allowed.Outcomes
		}
	}
	return info
}

// A recorder turns results into run folders, findings and totals.
type recorder struct {
	job     *Job
	c       *campaign.Campaign
	total   int             // runs
	seen    int             // runs so far
	visited map[string]bool // the files that have had a run
	// progressed is set once a transformed program has come as far as its outcomes, or was emitted.
	progressed bool

	entries      map[int]campaign.Blob // each runInfo, by number; a long campaign's would fill the memory
	sanitizerLog []campaign.Blob
	outcomes     map[string]*oracle.Tally // of each file's source
	result       Result
	digest       digest
}

func newRecorder(job *Job, c *campaign.Campaign, total int) *recorder {
	rec := &recorder{
		job:      job,
		c:        c,
		total:    total,
		visited:  map[string]bool{},
		entries:  map[int]campaign.Blob{},
		outcomes: map[string]*oracle.Tally{},
		digest:   digest{transforms: map[string]*Counts{}, programs: map[string]*programDigest{}},
	}
	c.Overview = rec.overview
	for _, program := range job.programs.Usable {
		rec.outcomes[program.Path] = &oracle.Tally{}
	}
	return rec
}

func (rec *recorder) visit(r *run) {
	rec.seen++
	rec.visited[r.program.Path] = true
}

func (rec *recorder) showProgress() {
	rec.c.Show(float64(rec.seen)/float64(rec.total), rec.result.Runs.verdicts())
}

func (rec *recorder) record(r *run, result comparison) error {
	defer rec.showProgress()
	rec.visit(r)
	if result.Problem == nil && result.Undecided == "" && !r.isUnchanged() {
		rec.progressed = true
	}
	rec.skipStalls(r, result)
	if reason := result.whyUntested(); reason != "" {
		rec.c.Skip(r.program.Path, reason)
		return nil
	}
	rec.skipGaps(r, result)
	if err := rec.logSanitized(r, result.Sanitized); err != nil {
		return err
	}
	info := r.info(result)
	if err := rec.storeEntry(info); err != nil {
		return err
	}
	rec.outcomes[info.File].Merge(info.Outcomes[oracle.Source])
	rec.result.Runs.add(info.Verdict)
	rec.digest.add(r, info)
	if info.Verdict == oracle.OK {
		return rec.writePassed(r, result, info)
	}
	evidence, err := rec.writeEvidence(r, result, info)
	if err != nil {
		return err
	}
	return rec.reportFindings(r, result, info, evidence)
}

func (rec *recorder) storeEntry(info runInfo) error {
	var entry bytes.Buffer
	if err := files.EncodeJSON(&entry, info); err != nil {
		return err
	}
	blob, err := rec.c.Blobs().Put(bytes.TrimSpace(entry.Bytes()))
	rec.entries[info.Run] = blob
	return err
}

// writePassed writes the folder of a run that ended well. A mere execution keeps only its IR.
func (rec *recorder) writePassed(r *run, result comparison, info runInfo) error {
	if !r.compares() {
		ir, err := rec.c.Blobs().Get(r.builds[oracle.Source].IR)
		if err != nil {
			return err
		}
		return rec.c.WriteFiles(info.Folder, []campaign.File{{Name: sourceIRName, Content: ir}})
	}
	if _, err := os.Stat(filepath.Join(rec.c.Dir, info.Folder, runInfoName)); err == nil {
		return nil // written before the campaign was resumed
	}
	_, err := rec.writeEvidence(r, result, info)
	return err
}

// writeEvidence writes the run's folder, and returns its files.
func (rec *recorder) writeEvidence(r *run, result comparison, info runInfo) ([]campaign.File, error) {
	source := r.builds[oracle.Source]
	transformed := r.builds[oracle.Transformed]
	stages := map[string]campaign.Blob{
		"source.lowered.mlir": source.Lowered,
		sourceIRName:          source.IR,
		"transformed.mlir":    transformed.MLIR,
		"lowered.mlir":        transformed.Lowered,
		"transformed.ll":      transformed.IR,
		wrongStageName:        r.builds[result.Side].Wrong,
	}
	evidence := []campaign.File{{Name: sourceName, Content: r.program.Value.Text}}
	for name, blob := range stages {
		content, err := rec.c.Blobs().Get(blob)
		if err != nil {
			return nil, err
		}
		evidence = append(evidence, campaign.File{Name: name, Content: content})
	}
	withSamples := struct {
		Schema int `json:"schema"`
		runInfo
		Samples oracle.Samples `json:"samples"`
	}{Schema: campaign.Schema, runInfo: info, Samples: append(oracle.Samples{}, result.Samples...)}
	var text bytes.Buffer
	if err := files.EncodeJSON(&text, withSamples); err != nil {
		return nil, err
	}
	evidence = append(evidence, campaign.File{Name: runInfoName, Content: text.Bytes()})
	return evidence, rec.c.WriteFiles(info.Folder, evidence)
}

// finish writes the files of the whole campaign.
func (rec *recorder) finish() (Result, error) {
	for _, program := range rec.job.programs.Usable {
		outcomes := ProgramOutcomes{File: program.Path, Outcomes: rec.outcomes[program.Path].Histogram()}
		rec.result.Programs = append(rec.result.Programs, outcomes)
	}
	if rec.sanitizerLog != nil {
		if err := rec.join("sanitizer.log", "", rec.sanitizerLog, "", ""); err != nil {
			return rec.result, err
		}
	}
	var entries []campaign.Blob
	for _, number := range slices.Sorted(maps.Keys(rec.entries)) {
		entries = append(entries, rec.entries[number])
	}
	head := fmt.Sprintf("{\"schema\": %d, \"runs\": [\n", campaign.Schema)
	return rec.result, rec.join("result.json", head, entries, ",\n", "\n]}\n")
}

// join writes a file of the campaign, one part at a time.
func (rec *recorder) join(name, head string, parts []campaign.Blob, separator, tail string) error {
	return files.Stream(filepath.Join(rec.c.Dir, name), func(file io.Writer) error {
		w := bufio.NewWriter(file) // which keeps the first error for Flush
		fmt.Fprint(w, head)
		for i, part := range parts {
			content, err := rec.c.Blobs().Get(part)
			if err != nil {
				return err
			}
			if i > 0 {
				fmt.Fprint(w, separator)
			}
			fmt.Fprintf(w, "%s", content)
		}
		fmt.Fprint(w, tail)
		return w.Flush()
	})
}

// emit writes the transformed programs.
func (rec *recorder) emit(ctx context.Context, runs []*run) error {
	onlyEmits := !rec.job.modes.builds()
	var emitted []campaign.File
	for _, r := range runs {
		if onlyEmits {
			rec.visit(r)
		}
		if len(r.Applied) > 0 {
			emitted = append(emitted, campaign.File{Name: r.name() + ".mlir", Content: r.transformed})
		} else if !r.compares() {
			rec.c.Skip(r.program.Path, noTransform)
		}
	}
	texts := make([]*[]byte, len(emitted))
	for i := range emitted {
		texts[i] = &emitted[i].Content
	}
	if err := lower.Prettify(ctx, rec.c.Host.Toolchain, texts...); err != nil {
		return err
	}
	rec.result.Emitted += len(emitted)
	if onlyEmits && len(emitted) > 0 {
		rec.progressed = true
	}
	return rec.c.WriteFiles("", emitted)
}
