package run

import (
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/campaign"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/frontend"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

// BenchmarkExactComparison lowers and checks every stage of each corpus program, transformed,
// in batches. It compares that with only making their stages, by a process for each.
func BenchmarkExactComparison(b *testing.B) {
	session := toolchaintest.Session(b, litmus.Needs, toolchain.Reference)
	c, err := campaign.Open("benchmark", nil, session.Host, campaign.Options{Dir: b.TempDir()})
	must.OK(b, err)
	defer c.Close()
	job := Job{Options: Options{Oracle: Exact}}
	corpus := examples.Of("litmus", frontend.Extensions...)
	var versions []version
	var programs []string
	_, batch := job.sizes()
	for seed := 0; len(programs) < len(corpus); seed++ {
		program, err := frontend.Load(b.Context(), session, corpus[seed%len(corpus)])
		must.OK(b, err)
		module, err := mlir.Parse(program.Generic)
		must.OK(b, err)
		transform.Apply(module, session.Major(), transform.All[:20], 3, rand.New(rand.NewPCG(uint64(seed), 0)))
		if text := module.String(); !slices.Contains(programs, text) {
			generic, err := c.Blobs().Put([]byte(text))
			must.OK(b, err)
			programs = append(programs, text)
			versions = append(versions, version{Generic: generic, Pipeline: lower.DefaultPipeline, Oracle: Exact})
		}
	}
	spawn := func(input, tool string, args ...string) string {
		cmd := exec.CommandContext(b.Context(), filepath.Join(session.Prefix, "bin", tool), args...)
		cmd.Stdin = strings.NewReader(input)
		output, err := cmd.Output()
		must.OK(b, err)
		return string(output)
	}
	const pipeline = "--pass-pipeline=builtin.module(" + lower.DefaultPipeline + ")"
	env := &campaign.Env{Session: session, Blobs: c.Blobs()}
	var batched, spawned time.Duration
	for b.Loop() {
		start := time.Now()
		var builds []cachedBuild
		for some := range slices.Chunk(versions, batch) {
			built, err := buildUnit{Versions: some}.build(b.Context(), env)
			must.OK(b, err)
			builds = append(builds, built...)
		}
		batched += time.Since(start)
		start = time.Now()
		for i, program := range programs {
			built := builds[i]
			if built.Problem != nil || built.Allowed.Reason() != "" || len(built.Unchecked) > 0 {
				b.Fatalf("a program was not checked in full: %+v", built.Unchecked)
			}
			lowered := spawn(program, "mlir-opt", pipeline)
			ir := spawn(lowered, "mlir-translate", "--mlir-to-llvmir")
			spawn(ir, "mlir-translate", "--import-llvm")
			optimised := spawn(ir, "opt", "-S", "-passes=default<O2>")
			spawn(optimised, "mlir-translate", "--import-llvm")
			canonicalized := spawn(program, "mlir-opt", "--canonicalize")
			afterCSE := spawn(canonicalized, "mlir-opt", "--cse")
			spawn(afterCSE, "mlir-opt", pipeline)
		}
		spawned += time.Since(start)
	}
	b.ReportMetric(float64(batched.Milliseconds())/float64(b.N*len(programs)), "ms/program")
	b.ReportMetric(spawned.Seconds()/batched.Seconds(), "times-spawning")
}
