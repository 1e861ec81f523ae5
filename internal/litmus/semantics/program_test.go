package semantics_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var (
	programVerdict = regexp.MustCompile(`(?m)^(?://|!) (Prints|Undefined|Race|Deadlock|Unsupported): (.+)$`)
	programTeam    = regexp.MustCompile(`(?m)^(?://|!) Team: (\d+)$`)
	isOptimised    = regexp.MustCompile(`(?m)^(?://|!) Level: -O2$`)
)

const natively = "what it does natively"

// TestPrograms checks each whole program in testdata/programs, as clang or Flang compiles it. A program states its
// verdict as those of TestRules do, but in place of outcomes it has one of these lines:
//
//	// Prints: "a b" "b a", 3         every output, sorted and with single spaces, and any status but zero
//	// Prints: what it does natively  one output, byte for byte
//
// Such a program is also run with the real libraries, and what it does must be in the checker's set.
// The default team has two threads, unless there is a line "// Team: N". "// Level: -O2" optimises.
func TestPrograms(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	needs := litmus.NeedsFor([]driver.Language{driver.C, driver.Fortran})
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	paths := must.Get(filepath.Glob("testdata/programs/*/*"))(t)
	if len(paths) == 0 {
		t.Fatal("testdata has no programs")
	}
	for _, path := range paths {
		t.Run(strings.TrimPrefix(path, "testdata/programs/"), func(t *testing.T) {
			t.Parallel()
			program := must.Get(driver.Read(files.Input{Path: path}, nil))(t)
			must.OK(t, driver.With(tools, program, func(build *driver.Build) error {
				checkProgram(t, build)
				return nil
			}))
		})
	}
}

func checkProgram(t *testing.T, build *driver.Build) {
	stated := programVerdict.FindAllStringSubmatch(build.Text, -1)
	if len(stated) != 1 {
		t.Fatalf("the program states %d verdicts, and must state one", len(stated))
	}
	wantKind := stated[0][1]
	want := stated[0][2]
	team := 2
	if line := programTeam.FindStringSubmatch(build.Text); line != nil {
		team = must.Get(strconv.Atoi(line[1]))(t)
	}

	module := must.Get(mlir.Parse(lastStage(t, build).Generic))(t)
	compiled := semantics.Compile(module, semantics.Options{
		Major:     toolchain.Reference,
		Teams:     []int{team},
		IsProgram: true,
	})
	options := checker.Options{Model: checker.RC11, UnusedReads: true, Budget: 500_000}
	result := must.Get(checker.Check(t.Context(), compiled.Start(), options))(t)
	kind, got := verdictOf(result)
	matches := strings.Contains(got, want)
	if kind == "Outcomes" {
		kind = "Prints"
		got = outputsOf(result)
		matches = got == want || want == natively && len(result.Outcomes) == 1
		checkNatively(t, build, team, result)
	}
	if kind != wantKind || !matches {
		t.Errorf("got  %s: %s\nwant %s: %s", kind, got, wantKind, want)
	}
}

func lastStage(t *testing.T, build *driver.Build) (stage lower.Stage) {
	if isOptimised.MatchString(build.Text) {
		stage = must.Get(build.Optimised(t.Context()))(t)
	} else {
		stages := must.Get(build.Unoptimised(t.Context()))(t)
		stage = stages[len(stages)-1]
	}
	if stage.Problem != nil {
		t.Fatalf("%+v", stage.Problem)
	}
	return stage
}

func outputsOf(result checker.Result) string {
	var outputs []string
	for _, outcome := range result.Outcomes {
		printed, status := semantics.Ending(outcome)
		output := strconv.Quote(driver.Words(printed))
		if status != 0 {
			output += fmt.Sprint(", ", status)
		}
		outputs = append(outputs, output)
	}
	slices.Sort(outputs)
	return strings.Join(outputs, " ")
}

func checkNatively(t *testing.T, build *driver.Build, team int, result checker.Result) {
	const aborted = 134
	executable, problem, err := build.Link(t.Context(), driver.O0)
	if problem != nil || err != nil {
		t.Fatalf("%+v %v", problem, err)
	}
	for range 3 {
		native := must.Get(executable.Run(t.Context(), driver.Run{Team: team, Limit: time.Minute}))(t)
		isSeen := func(outcome []int64) bool {
			printed, status := semantics.Ending(outcome)
			if native.Failure != nil { // whose output is not kept
				return status == aborted
			}
			return printed == native.Printed && status == native.Status
		}
		if !slices.ContainsFunc(result.Outcomes, isSeen) {
			first, _ := semantics.Ending(result.Outcomes[0])
			t.Fatalf("natively it %v:\n%s\nThe checker's first output is:\n%s", native, native.Printed, first)
		}
	}
}
