package litmus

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
	session := toolchaintest.Session(b, Needs, toolchain.Reference)
	c, err := campaign.Open("benchmark", nil, session.Host, campaign.Options{Dir: b.TempDir()})
	must.OK(b, err)
	defer c.Close()
	job := RunJob{Oracle: Exact}
	corpus := examples.Of("litmus", Extensions...)
	unit, programs := buildUnit{}, []string(nil)
	_, batch := job.sizes()
	for seed := 0; len(programs) < len(corpus); seed++ {
		program, err := Load(b.Context(), session, corpus[seed%len(corpus)])
		must.OK(b, err)
		module, err := mlir.Parse(program.Generic)
		must.OK(b, err)
		transform.Apply(module, session.Major(), transform.All[:20], 3, rand.New(rand.NewPCG(uint64(seed), 0)))
		if text := module.String(); !slices.Contains(programs, text) {
			generic, err := c.Blobs().Put([]byte(text))
			must.OK(b, err)
			programs = append(programs, text)
			unit.Versions = append(unit.Versions, version{Generic: generic, Pipeline: lower.DefaultPipeline, Oracle: Exact})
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
	var batched, spawned time.Duration
	for b.Loop() {
		start := time.Now()
		var builds []build[[]byte]
		for versions := range slices.Chunk(unit.Versions, batch) {
			built, err := buildUnit{versions}.run(b.Context(), &campaign.Env{Session: session, Blobs: c.Blobs()})
			must.OK(b, err)
			builds = append(builds, built...)
		}
		batched, start = batched+time.Since(start), time.Now()
		for i, program := range programs {
			if built := builds[i]; built.Problem != nil || built.Allowed.Reason() != "" || len(built.Unchecked) > 0 {
				b.Fatalf("a program was not checked in full: %+v", built.Unchecked)
			}
			ir := spawn(spawn(program, "mlir-opt", pipeline), "mlir-translate", "--mlir-to-llvmir")
			spawn(ir, "mlir-translate", "--import-llvm")
			spawn(spawn(ir, "opt", "-S", "-passes=default<O2>"), "mlir-translate", "--import-llvm")
			spawn(spawn(spawn(program, "mlir-opt", "--canonicalize"), "mlir-opt", "--cse"), "mlir-opt", pipeline)
		}
		spawned += time.Since(start)
	}
	b.ReportMetric(float64(batched.Milliseconds())/float64(b.N*len(programs)), "ms/program")
	b.ReportMetric(spawned.Seconds()/batched.Seconds(), "times-spawning")
}
