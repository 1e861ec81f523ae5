package semantics_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/semantics"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

func TestMain(m *testing.M) { toolchaintest.Main(m) }

var (
	verdictLine = regexp.MustCompile(`(?m)^// (Outcomes|Undefined|Race|Deadlock|Unsupported): (.+)$`)
	teamLine    = regexp.MustCompile(`(?m)^// Team: (\d+)$`)
)

// TestRules checks each program in testdata. A program shows one rule, and states its verdict in one of these lines:
//
//	// Outcomes: (0, 1) (1, 0)    all that main can return, sorted
//	// Undefined: TEXT            undefined behaviour, for a reason that contains TEXT
//	// Race: TEXT
//	// Deadlock: TEXT
//	// Unsupported: TEXT
//
// The line "// Team: N" fixes the default size of a team. To add a rule, add a file. To run one:
//
//	go test ./internal/litmus/semantics -run Rules/memory/calloc
func TestRules(t *testing.T) {
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	tools := toolchaintest.Session(t, needs, toolchain.Reference).Toolchain
	paths := must.Get(filepath.Glob("testdata/*/*.mlir"))(t)
	if len(paths) == 0 {
		t.Fatal("testdata has no programs")
	}
	var sources [][]byte
	for _, path := range paths {
		sources = append(sources, must.Get(os.ReadFile(path))(t))
	}
	generics := must.Get(lower.Generics(t.Context(), tools, sources))(t)
	for i, path := range paths {
		name := strings.TrimSuffix(strings.TrimPrefix(path, "testdata/"), ".mlir")
		t.Run(name, func(t *testing.T) {
			generic := generics[i]
			if generic == "" { // alone, it gives mlir-opt's error
				generic = must.Get(lower.Generic(t.Context(), tools, path, sources[i]))(t)
			}
			checkRule(t, string(sources[i]), generic)
		})
	}
}

func checkRule(t *testing.T, source, generic string) {
	stated := verdictLine.FindAllStringSubmatch(source, -1)
	if len(stated) != 1 {
		t.Fatalf("the program states %d verdicts, and must state one", len(stated))
	}
	wantKind := stated[0][1]
	want := stated[0][2]

	module := must.Get(mlir.Parse(generic))(t)
	options := semantics.Options{Major: toolchain.Reference, Teams: semantics.TeamsFor(module)}
	if team := teamLine.FindStringSubmatch(source); team != nil {
		options.Teams = []int{must.Get(strconv.Atoi(team[1]))(t)}
	}
	compiled := semantics.Compile(module, options)
	checkOptions := checker.Options{Model: checker.RC11, UnusedReads: compiled.IsLLVMIR}
	result := must.Get(checker.Check(t.Context(), compiled.Start(), checkOptions))(t)
	kind, got := verdictOf(result)

	matches := got == want || kind != "Outcomes" && strings.Contains(got, want)
	if kind != wantKind || !matches {
		t.Errorf("got  %s: %s\nwant %s: %s", kind, got, wantKind, want)
	}
}

var flawVerdicts = map[checker.FlawKind]string{
	checker.UndefinedBehaviour: "Undefined",
	checker.DataRace:           "Race",
	checker.Deadlock:           "Deadlock",
}

// verdictOf writes a result as the programs state it.
func verdictOf(result checker.Result) (kind, text string) {
	switch {
	case result.Flaw != nil:
		return flawVerdicts[result.Flaw.Kind], result.Flaw.Reason
	case result.Incomplete != "":
		return "Unsupported", result.Incomplete
	}
	var outcomes []string
	for _, outcome := range result.Outcomes {
		var values []string
		for _, value := range outcome {
			values = append(values, fmt.Sprint(value))
		}
		outcomes = append(outcomes, "("+strings.Join(values, ", ")+")")
	}
	return "Outcomes", strings.Join(outcomes, " ")
}
