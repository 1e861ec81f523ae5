package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// headers says which CUDA headers a file is compiled with.
type headers string

const (
	builtIn     headers = "built-in headers"
	fromToolkit headers = "toolkit"
)

func (h headers) find(t *testing.T) frontend.Toolkit {
	t.Helper()
	if h == builtIn {
		return frontend.Toolkit{}
	}
	return cudatest.Toolkit(t)
}

// A fixture is a CUDA file under test.
type fixture struct {
	Request
	host    *toolchain.Host
	device  Device
	engine  string
	timeout time.Duration
}

// shared is the one host of all the tests, since finding a toolchain takes a while.
var shared struct {
	sync.Mutex
	host *toolchain.Host
}

func open(t *testing.T, path string, with headers, flags ...string) fixture {
	t.Helper()
	return fixture{Request{Sources: []frontend.Source{{Path: path, Flags: flags}}, Toolkit: with.find(t), Jobs: 1}, sharedHost(t), CPU, "async", DefaultTimeout / 64}
}

func sharedHost(t *testing.T) *toolchain.Host {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.host == nil {
		shared.host = toolchaintest.Session(t, Needs, toolchain.Reference).Host
	}
	return shared.host
}

// manifestBeside reads the manifest that has the name of a CUDA file.
func manifestBeside(t *testing.T, path string) []manifest.Spec {
	t.Helper()
	specs, err := manifest.Read(strings.TrimSuffix(path, ".cu") + ".yaml")
	must.OK(t, err)
	return specs
}

func parseManifest(t *testing.T, text string) []manifest.Spec {
	t.Helper()
	specs, err := manifest.Parse("test.yaml", text)
	must.OK(t, err)
	return specs
}

func (f fixture) prepare(t *testing.T, specs []manifest.Spec) []*Subject {
	t.Helper()
	selection, err := f.PrepareFor(t.Context(), f.host, f.device, specs)
	must.OK(t, err)
	return selection.Subjects
}

// An outcome is what came of fuzzing one kernel.
type outcome struct {
	campaign.Summary
	SubjectResult
}

// fuzz runs a campaign of that many cases, always with the same seed.
func (f fixture) fuzz(t *testing.T, s *Subject, runs int) outcome {
	t.Helper()
	if s.Kernel.Refusal != "" {
		t.Fatalf("%s is refused: %s", s.Kernel.Name, s.Kernel.Refusal)
	}
	engine, err := fuzz.ChooseEngine(f.engine, 0)
	must.OK(t, err)
	job := FuzzJob{
		Selection: Selection{Subjects: []*Subject{s}, Toolkit: f.Toolkit, Device: f.device}, Runs: runs,
		Options: fuzz.Settings{Engine: engine, IterationLimit: IterationLimit(f.timeout)},
	}
	c, err := campaign.Open("kernel fuzz", job.Settings(), f.host, campaign.Options{Dir: t.TempDir(), Seed: new(uint64(1)), Jobs: 1})
	must.OK(t, err)
	defer func() { must.OK(t, c.Close()) }()
	result, err := job.Run(t.Context(), c)
	must.OK(t, err)
	snapshot, err := c.Finish(campaign.Finished, nil)
	must.OK(t, err)
	return outcome{snapshot.Summary(), result.Kernels[0]}
}

func (o outcome) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d findings and %d warnings in %d cases", len(o.Findings), len(o.Warnings), o.Cases)
	for _, f := range slices.Concat(o.Findings, o.Warnings) {
		fmt.Fprintf(&text, "\n%s at %s: %s", f.Kind, f.Blame, f.Title)
	}
	for _, skip := range o.Skipped {
		fmt.Fprintf(&text, "\nskipped %s: %s (%d times)", skip.What, skip.Reason, skip.Count)
	}
	return text.String()
}

// wantSilence checks that nothing was reported, and that this means something.
func (o outcome) wantSilence(t *testing.T) {
	t.Helper()
	if len(o.Findings)+len(o.Warnings) > 0 || o.Undecided >= o.Cases/2 {
		t.Errorf("got %v\nwant silence, with most cases judged", o)
	}
	if len(o.NeverReached) > 0 {
		t.Errorf("these lines were never reached: %v", o.NeverReached)
	}
}

func readText(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	must.OK(t, err)
	return string(text)
}

// linesWith returns the lines of a file that hold the text, as "file:line".
func linesWith(t *testing.T, path, text string) (places []string) {
	t.Helper()
	for i, line := range strings.Split(readText(t, path), "\n") {
		if strings.Contains(line, text) {
			places = append(places, fmt.Sprintf("%s:%d", filepath.Base(path), i+1))
		}
	}
	if len(places) == 0 {
		t.Fatalf("%s has no line with %q", path, text)
	}
	return places
}
