// Package kerneltest drives the whole kernel job for tests: it compiles a CUDA file with
// the real toolchain, and fuzzes its kernels on the CPU or on the emulated GPU.
package kerneltest

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/kernel"
	"github.com/irsift/irsift/internal/kernel/frontend"
	"github.com/irsift/irsift/internal/kernel/fuzz"
	"github.com/irsift/irsift/internal/kernel/job/fuzzing"
	"github.com/irsift/irsift/internal/kernel/job/prepare"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/module"
	"github.com/irsift/irsift/internal/kernel/runtime/cuda/cudatest"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

// Headers says which CUDA headers a file is compiled with.
type Headers string

// The headers. A quick run leaves out the tests that need a toolkit's.
const (
	BuiltIn     Headers = "built-in headers"
	FromToolkit Headers = "toolkit"
)

// OneThread ends a manifest whose kernel gets a single thread.
const OneThread = "\nblock: 1\ngrid: 1"

// A Fixture is a CUDA file under test.
type Fixture struct {
	prepare.Request
	Host    *toolchain.Host
	Backend module.Backend
	Engine  string
	Timeout time.Duration
}

// Open returns the fixture of a file, on the CPU.
func Open(t testing.TB, path string, headers Headers, flags ...string) Fixture {
	t.Helper()
	request := prepare.Request{Sources: []frontend.Source{{Path: path, Flags: flags}}, Jobs: 1}
	if headers == FromToolkit {
		request.Toolkit = cudatest.Toolkit(t)
	}
	return Fixture{
		Request: request,
		Host:    Host(t),
		Backend: module.CPU,
		Engine:  "async",
		Timeout: module.DefaultTimeout / 64,
	}
}

var shared struct {
	sync.Mutex
	host *toolchain.Host
}

// Host returns the one host of all of a package's tests, since finding a toolchain takes a while.
func Host(t testing.TB) *toolchain.Host {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.host == nil {
		shared.host = toolchaintest.Session(t, kernel.Needs, toolchain.Reference).Host
	}
	return shared.host
}

// Entries prepares the file's kernels for the fixture's backend.
func (f Fixture) Entries(t testing.TB, specs []manifest.Spec) []*prepare.Entry {
	t.Helper()
	selection, err := f.PrepareFor(t.Context(), f.Host, f.Backend, specs)
	must.OK(t, err)
	return selection.Entries
}

// Entry prepares the first kernel under the text of a manifest, or under a draft if that is empty.
func (f Fixture) Entry(t testing.TB, text string) *prepare.Entry {
	t.Helper()
	if text == "" {
		return f.Entries(t, nil)[0]
	}
	return f.Entries(t, ParseManifest(t, text))[0]
}

// WantSupported ends the test if the kernel is unsupported.
func WantSupported(t testing.TB, entry *prepare.Entry) {
	t.Helper()
	if entry.Unsupported != nil {
		t.Fatalf("%s is unsupported: %s", entry.Kernel.Name, entry.Unsupported.Reason)
	}
}

// Oracle returns an oracle for single test cases of the kernel. The caller must call stop.
func (f Fixture) Oracle(t testing.TB, entry *prepare.Entry) (oracle *fuzz.Oracle, stop func()) {
	t.Helper()
	WantSupported(t, entry)
	engine, err := fuzz.ChooseEngine(f.Engine, 0)
	must.OK(t, err)
	session := f.Host.NewSession()
	limit := module.IterationLimit(module.DefaultTimeout)
	oracle, stopGPU, err := entry.Oracle(t.Context(), session, limit, engine.Resident)
	must.OK(t, err)
	return oracle, func() {
		stopGPU()
		session.Close()
	}
}

// An Outcome is what came of fuzzing one kernel.
type Outcome struct {
	campaign.Summary
	fuzzing.KernelResult
}

// Fuzz runs a campaign of that many test cases.
func (f Fixture) Fuzz(t testing.TB, entry *prepare.Entry, runs int) Outcome {
	t.Helper()
	WantSupported(t, entry)
	job := f.NewJob(t, runs)
	job.Selection = prepare.Selection{Entries: []*prepare.Entry{entry}, Toolkit: f.Toolkit, Backend: f.Backend}
	summary, result := f.Run(t, job, 1)
	return Outcome{Summary: summary, KernelResult: result.Kernels[0]}
}

// NewJob returns one that has nothing to fuzz yet.
func (f Fixture) NewJob(t testing.TB, runs int) *fuzzing.Job {
	t.Helper()
	engine, err := fuzz.ChooseEngine(f.Engine, 0)
	must.OK(t, err)
	options := fuzz.Settings{Engine: engine, IterationLimit: module.IterationLimit(f.Timeout)}
	return &fuzzing.Job{Options: options, Runs: runs}
}

// Run runs the job's campaign, always with the same seed.
func (f Fixture) Run(t testing.TB, job *fuzzing.Job, jobs int) (campaign.Summary, fuzzing.Result) {
	t.Helper()
	options := campaign.Options{Dir: t.TempDir(), Seed: new(uint64(1)), Jobs: jobs}
	c, err := campaign.Open("kernel fuzz", job.Settings(), f.Host, options)
	must.OK(t, err)
	defer func() { must.OK(t, c.Close()) }()
	result, err := job.Run(t.Context(), c)
	must.OK(t, err)
	snapshot, err := c.Finish(campaign.Finished, nil)
	must.OK(t, err)
	return snapshot.Summary(), result
}

func (o Outcome) String() string {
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

// WantSilence checks that nothing was reported, and that this means something.
func (o Outcome) WantSilence(t testing.TB) {
	t.Helper()
	if len(o.Findings)+len(o.Warnings) > 0 || o.Undecided >= o.Cases/2 {
		t.Errorf("got %v\nwant silence, with most cases decided", o)
	}
	if len(o.NeverReached) > 0 {
		t.Errorf("these lines were never reached: %v", o.NeverReached)
	}
}
