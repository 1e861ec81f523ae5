package research

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/input"
	"github.com/irsift/irsift/internal/passes/measure"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
	"github.com/irsift/irsift/internal/worker"
)

const minigzip = "/usr/share/doc/zlib1g-dev/examples/minigzip.c"

var compareWith = flag.String("compare", minigzip, "file or folder to compare with opt")

func TestMain(m *testing.M) { toolchaintest.Main(m) }

func survey(t testing.TB, host *toolchain.Host, file files.Input, passes []catalog.Entry) (s Survey) {
	t.Helper()
	corpus := input.Corpus{Inputs: []files.Input{file}, Frontend: "O1"}
	must.OK(t, s.Load(t.Context(), host, 1, SurveyOptions{Corpus: corpus, Passes: passes, Stages: []int{0}}))
	return s
}

func runGraphs(t testing.TB, host *toolchain.Host, job GraphJob) (GraphResult, campaign.Summary) {
	t.Helper()
	c, err := campaign.Open("test", job.Settings(), host, campaign.Options{Dir: t.TempDir()})
	must.OK(t, err)
	defer c.Close()
	result, err := job.Run(t.Context(), c)
	must.OK(t, err)
	snapshot, err := c.Finish(campaign.Finished, nil)
	must.OK(t, err)
	return result, snapshot.Summary()
}

func measureGraph(
	t testing.TB, host *toolchain.Host, file files.Input, passes []catalog.Entry,
) (ProgramGraph, campaign.Summary) {
	t.Helper()
	result, summary := runGraphs(t, host, GraphJob{Survey: survey(t, host, file, passes)})
	return result.Programs[0], summary
}

var (
	instruction = regexp.MustCompile(`^  (?:%\S+ = )?(?:(?:must|no)?tail )?([a-z]\w*)`)
	marker      = regexp.MustCompile(`call void @llvm\.(lifetime|dbg|experimental\.noalias\.scope\.decl|pseudoprobe)`)
	label       = regexp.MustCompile(`^[\w.-]+:`)
)

// countText counts from printed IR, and shares no code with what it checks.
func countText(ir string) (c measure.Counts) {
	for line := range strings.Lines(ir) {
		if strings.HasPrefix(line, "define ") || label.MatchString(line) {
			c[measure.Blocks]++
		}
		match := instruction.FindStringSubmatch(line)
		if match == nil || marker.MatchString(line) {
			continue
		}
		c[measure.Instructions]++
		metrics := map[string]measure.Metric{
			"br": measure.Branches, "switch": measure.Branches, "load": measure.Loads, "store": measure.Stores,
			"phi": measure.Phis, "call": measure.Calls, "invoke": measure.Calls,
		}
		if metric, ok := metrics[match[1]]; ok {
			c[metric]++
		}
		if match[1] == "switch" || strings.HasPrefix(line, "  br i1") {
			c[measure.ConditionalBranches]++
		}
	}
	return c
}

// spawnOpt returns a function that counts B(A(P)) with one opt for each pass.
// The empty name is no pass.
func spawnOpt(t testing.TB, host *toolchain.Host, input files.Input) func(a, b string) measure.Counts {
	t.Helper()
	bitcode, err := host.Compile(t.Context(), input, "c", "-O1", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c")
	must.OK(t, err)
	run := func(ir []byte, pipeline string, flags ...string) []byte {
		if host.Major() < toolchain.Reference {
			flags = append(flags, "-preserve-bc-uselistorder=false") // as its C API writes bitcode
		}
		opt := exec.Command(filepath.Join(host.Prefix, "bin", "opt"), append(flags, "-passes="+pipeline)...)
		opt.Stdin = bytes.NewReader(ir)
		out, err := opt.Output()
		if err != nil {
			t.Fatal(pipeline, err)
		}
		return out
	}
	pipelines := map[string]string{"": "no-op-module"}
	states := map[string][]byte{"": run(bitcode, "no-op-module")}
	set, err := ResolvePasses(t.Context(), host, catalog.Default)
	must.OK(t, err)
	for _, pass := range set {
		pipelines[pass.Name] = pass.Pipeline
		states[pass.Name] = run(states[""], pass.Pipeline)
	}
	known := map[[2]string]measure.Counts{}
	return func(a, b string) measure.Counts {
		if _, ok := known[[2]string{a, b}]; !ok {
			known[[2]string{a, b}] = countText(string(run(states[a], pipelines[b], "-S")))
		}
		return known[[2]string{a, b}]
	}
}

func compareWithOpt(t testing.TB, g ProgramGraph, opt func(a, b string) measure.Counts) {
	t.Helper()
	for _, p := range g.Pairs.List() {
		got := [4]int{p.Base, p.AfterA, p.AfterB, p.AfterAB}
		m := p.Metric
		want := [4]int{opt("", "")[m], opt("", p.A)[m], opt("", p.B)[m], opt(p.A, p.B)[m]}
		if got != want {
			t.Errorf("%s of %s under %s, %s: got %v, opt gives %v", p.Metric, g.File, p.A, p.B, got, want)
		}
	}
}

func TestSomeCellsEqualSpawnedOpt(t *testing.T) {
	host := toolchaintest.Session(t, input.Needs, toolchain.Reference).Host
	file := examples.Of("passes", ".c")[0]
	g, _ := measureGraph(t, host, file, catalog.Quick[:3])
	if len(g.Pairs.List()) != 6*8 {
		t.Errorf("got %d rows", len(g.Pairs.List()))
	}
	compareWithOpt(t, g, spawnOpt(t, host, file))
}

func TestEveryCellEqualsSpawnedOpt(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	inputs, err := files.Expand(*compareWith, ".c")
	must.OK(t, err)
	toolchaintest.EachVersion(t, input.Needs, func(t *testing.T, session *toolchain.Session) {
		t.Parallel()
		for _, input := range inputs {
			t.Run(filepath.Base(input.Path), func(t *testing.T) {
				g, _ := measureGraph(t, session.Host, input, catalog.Default)
				if len(g.Pairs.List()) != 462*8 {
					t.Errorf("got %d rows", len(g.Pairs.List()))
				}
				if g.States >= len(catalog.Default) {
					t.Errorf("%d states: equal ones were not shared", g.States)
				}
				compareWithOpt(t, g, spawnOpt(t, session.Host, input))
			})
		}
	})
}

func TestCrashingPassCostsOnlyItsCells(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	// LLVM has this pass for testing its own crash handling.
	passes := append([]catalog.Entry{{Name: "crasher", Pipeline: "trigger-crash-module"}}, catalog.Default[:3]...)
	g, summary := measureGraph(t, session.Host, examples.Of("passes", ".c")[0], passes)
	if len(g.Pairs.List()) != 6*8 || len(summary.Skipped) != 1 || summary.Skipped[0].Count != 6 {
		t.Errorf("got %d rows, and skipped %v", len(g.Pairs.List()), summary.Skipped)
	}
	if f := summary.Findings; len(f) != 1 || f[0].Kind != "crash" || f[0].Blame != "crasher" {
		t.Errorf("got findings %v", f)
	}
}

func TestCrashBeforeAStageBlamesItsPass(t *testing.T) {
	host := toolchaintest.Session(t, input.Needs, toolchain.Reference).Host
	s := survey(t, host, examples.Of("passes", ".c")[0], catalog.Default[:2])
	s.Stages = []Stage{{Number: 3, Pipeline: "globaldce,trigger-crash-module,globalopt"}}
	_, summary := runGraphs(t, host, GraphJob{Survey: s})
	if len(summary.Findings) != 1 || summary.Findings[0].Blame != "trigger-crash-module" {
		t.Errorf("got findings %v", summary.Findings)
	}
}

func TestCrashThatDoesNotRecurBlamesNoPass(t *testing.T) {
	session := toolchaintest.Session(t, input.Needs, toolchain.Reference)
	s := survey(t, session.Host, examples.Of("passes", ".c")[0], catalog.Default[:2])
	c, err := campaign.Open("test", nil, session.Host, campaign.Options{Dir: t.TempDir()})
	must.OK(t, err)
	defer c.Close()
	bitcode, err := c.Blobs().Put(s.Programs.Usable[0].Value.Bitcode)
	must.OK(t, err)
	crash := &worker.Failure{Kind: worker.Crash}
	failure := PassFailure{Pipeline: "globaldce,globalopt", Input: bitcode, Failure: crash}
	blamed, err := Blame(t.Context(), &campaign.Env{Session: session, Blobs: c.Blobs()}, failure)
	must.OK(t, err)
	must.OK(t, blamed.Report(c, "a.c", "a.c"))
	snapshot, err := c.Finish(campaign.Finished, nil)
	must.OK(t, err)
	if len(snapshot.Findings) != 0 || len(snapshot.Skipped) != 1 {
		t.Errorf("got findings %v, and skipped %v", snapshot.Findings, snapshot.Skipped)
	}
}

// BenchmarkPairMatrix compares a whole campaign, on one core and with no cache,
// with one opt process for each single pass and each pair.
func BenchmarkPairMatrix(b *testing.B) {
	host := toolchaintest.Session(b, input.Needs, toolchain.Reference).Host
	host.Cache = nil
	inputs, err := files.Expand(*compareWith, ".c")
	must.OK(b, err)
	var inProcess, spawned time.Duration
	for b.Loop() {
		for _, input := range inputs {
			start := time.Now()
			g, _ := measureGraph(b, host, input, catalog.Default)
			inProcess += time.Since(start)
			compareWithOpt(b, g, spawnOpt(b, host, input))
			spawned += time.Since(start)
		}
	}
	b.ReportMetric(inProcess.Seconds()/float64(b.N), "s/irsift")
	b.ReportMetric(float64(spawned-inProcess)/float64(inProcess), "times-opt")
}
