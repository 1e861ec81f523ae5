package native

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/oracle"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/pipeline"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var needs = toolchain.Needs{
	Own:        []toolchain.Component{toolchain.MLIROpt, toolchain.MLIRTranslate},
	Borrowable: []toolchain.Component{toolchain.Clang, toolchain.LibLLVM, toolchain.LibOMP},
}

func translate(tb testing.TB, session *toolchain.Session, source []byte) []byte {
	tb.Helper()
	generic := must.Get(lower.Generic(tb.Context(), session.Toolchain, "test.mlir", source))(tb)
	passes := must.Get(pipeline.Parse(lower.DefaultPipeline))(tb)
	target := must.Get(Target(tb.Context(), session))(tb)
	config := lower.Config{Passes: passes, Translates: true}
	batch := must.Get(config.Lower(tb.Context(), session, []string{generic}, target))(tb)
	return batch[0].Named(lower.Translated).Text
}

func example(tb testing.TB, name string) []byte {
	tb.Helper()
	return must.Get(examples.Files.ReadFile("litmus/" + name + ".mlir"))(tb)
}

func sample(tb testing.TB, session *toolchain.Session, code MachineCode, team, executions int) oracle.Histogram {
	tb.Helper()
	var all oracle.Tally
	batch := Batch{Code: code, Team: team, Executions: executions, Timeout: time.Minute}
	support := must.Get(BuildRuntime(tb.Context(), session.Host))(tb)
	for _, h := range must.Get(Run(tb.Context(), session, support, batch))(tb) {
		all.Merge(h)
	}
	return all.Histogram()
}

func TestStoreBufferingIsWeakOnlyWithoutItsFences(t *testing.T) {
	toolchaintest.SkipIfQuick(t) // it needs two cores to itself
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		for name, want := range map[string]bool{"store_buffering": true, "store_buffering_fenced": false} {
			program := must.Get(Compile(t.Context(), session, translate(t, session, example(t, name))))(t)
			got := sample(t, session, program, 2, 200_000)
			isWeak := got.Of(oracle.Outcome{0, 0}) > 0
			if isWeak != want {
				t.Errorf("%s gave %v", name, got)
			}
		}
	})
}

// Each of these programs returns 0, unless one execution disturbs another.
func TestExecutionsStayApart(t *testing.T) {
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	for _, path := range must.Get(filepath.Glob("testdata/*.mlir"))(t) {
		ir := translate(t, session, must.Get(os.ReadFile(path))(t))
		program := must.Get(Compile(t.Context(), session, ir))(t)
		for _, team := range []int{1, 2, 5} {
			if got := sample(t, session, program, team, 3000); len(got) != 1 || got.Of(oracle.Outcome{0}) == 0 {
				t.Errorf("%s with a team of %d gave %v", path, team, got)
			}
		}
	}
}

func TestBlocksStayShuffledInMachineCode(t *testing.T) {
	const blocks, marker = 12, 0x5a5a0000 // which x86 keeps whole in an instruction
	ir := "declare void @mark(i32)\ndefine i32 @main() {\nbr label %b0\n"
	for i := range blocks {
		ir += fmt.Sprintf("b%d:\ncall void @mark(i32 %d)\nbr label %%b%d\n", i, marker+i, i+1)
	}
	ir += fmt.Sprintf("b%d:\nret i32 0\n}\n", blocks)
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		orders := map[string]bool{}
		for i, object := range must.Get(Compile(t.Context(), session, []byte(ir)))(t).Objects {
			var places []int
			for block := range blocks {
				encoded := binary.LittleEndian.AppendUint32(nil, uint32(marker+block))
				places = append(places, bytes.Index(object, encoded))
			}
			if slices.Contains(places, -1) {
				t.Fatalf("%s lacks a marker", Variants[i].Name)
			}
			orders[fmt.Sprint(places)] = true
			if slices.IsSorted(places) {
				t.Errorf("%s has its blocks in order", Variants[i].Name)
			}
		}
		if len(orders) != len(Variants) {
			t.Errorf("the variants have %d orders", len(orders))
		}
	})
}

func TestSanitizerReportsOnlyTheRace(t *testing.T) {
	toolchaintest.SkipIfQuick(t) // it needs the sanitizer's runtime
	session := toolchaintest.Session(t, needs, toolchain.Reference)
	locked := example(t, "critical_counter")
	racy := bytes.ReplaceAll(locked, []byte("omp.critical {"), []byte("omp.parallel {"))
	for _, source := range [][]byte{locked, racy} {
		batch := Batch{Code: MachineCode{Width: 1}, Team: 2, Executions: 200, Timeout: time.Minute}
		got := must.Get(Sanitize(t.Context(), session, translate(t, session, source), batch))(t)
		want := bytes.Equal(source, racy)
		if strings.Contains(got.Reports, "data race") != want || got.Outcomes.Of(oracle.Outcome{3}) == 0 {
			t.Errorf("with a race %v: got %v and:\n%s", want, got.Outcomes, got.Reports)
		}
	}
}

const plainLoop = `#include <stdlib.h>
struct outcome { long a, b; } litmus(void);
int main(int count, char **arguments) { for (long i = atol(arguments[1]); i > 0; i--) litmus(); }`

// BenchmarkStoreBuffering compares the weak outcomes of all five variants, with a team of
// two, with all the executions of an executable that only calls the same main in a loop.
func BenchmarkStoreBuffering(b *testing.B) {
	const executions = 1_000_000
	session := toolchaintest.Session(b, needs, toolchain.Reference)
	dir := b.TempDir()
	ir := translate(b, session, example(b, "store_buffering"))
	program := must.Get(Compile(b.Context(), session, ir))(b)
	executable := filepath.Join(dir, "plain")
	renamed := bytes.Replace(ir, []byte("@main("), []byte("@litmus("), 1)
	must.OK(b, os.WriteFile(executable+".ll", renamed, 0o600))
	flags := []string{"-O2", "-fopenmp", executable + ".ll", "-o", executable, "-x", "c", "-"}
	out := must.Get(session.Run(b.Context(), toolchain.Clang, []byte(plainLoop), flags...))(b)
	if out.Status != 0 {
		b.Fatal(out.Stderr)
	}
	sample(b, session, program, 2, 1000) // builds the runtime
	var weak, all int
	var sampling, plain time.Duration
	for b.Loop() {
		start := time.Now()
		got := sample(b, session, program, 2, executions)
		sampling += time.Since(start)
		weak += got.Of(oracle.Outcome{0, 0})
		all += got.Total()
		loop := exec.CommandContext(b.Context(), executable, fmt.Sprint(executions))
		loop.Env = append(os.Environ(), "OMP_NUM_THREADS=2")
		start = time.Now()
		must.Get(loop.Output())(b)
		plain += time.Since(start)
	}
	plainRate := float64(b.N*executions) / plain.Seconds()
	b.ReportMetric(100*float64(weak)/float64(all), "%weak")
	b.ReportMetric(float64(all)/sampling.Seconds(), "executions/s")
	b.ReportMetric(plainRate, "plain-executions/s")
	b.ReportMetric(float64(weak)/sampling.Seconds()/plainRate, "weak/plain")
}
