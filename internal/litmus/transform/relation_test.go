package transform_test

import (
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/irsift/irsift/examples"
	"github.com/irsift/irsift/internal/litmus/checker"
	"github.com/irsift/irsift/internal/litmus/generate"
	"github.com/irsift/irsift/internal/litmus/lower"
	"github.com/irsift/irsift/internal/litmus/transform"
	"github.com/irsift/irsift/internal/litmus/validate"
	"github.com/irsift/irsift/internal/mlir"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/toolchain"
	"github.com/irsift/irsift/internal/toolchain/toolchaintest"
)

var (
	seed           = flag.Uint64("seed", 1, "of the programs and the transforms")
	randomPrograms = flag.Int("programs", 60, "random ones, besides the corpus")
)

// A trial is one program after some transforms.
type trial struct {
	source string
	transform.Changes
}

func outcomes(t *testing.T, llvm int, generic, modelName string) validate.Set {
	t.Helper()
	model, err := checker.FindModel(modelName)
	must.OK(t, err)
	set, err := validate.Source{Generic: generic, Major: llvm, Budget: 30_000}.Outcomes(t.Context(), model)
	must.OK(t, err)
	return set
}

func within(a, b validate.Set) bool {
	return !slices.ContainsFunc(a.Outcomes, func(outcome []int64) bool { return !b.Has(outcome) })
}

// verified returns the programs in generic form. Printing them anew also drops a misnamed property.
func verified(t *testing.T, session *toolchain.Session, programs [][]byte) []string {
	t.Helper()
	generics, err := lower.Generics(t.Context(), session.Toolchain, programs)
	if i := slices.Index(generics, ""); i >= 0 {
		_, err = lower.Generic(t.Context(), session.Toolchain, "the program", programs[i])
		t.Log(string(programs[i]))
	}
	must.OK(t, err)
	return generics
}

// trialsOf applies each transform alone to every other program, and mixtures to all.
func trialsOf(t *testing.T, llvm int, sources []string, random *rand.Rand) (trials []trial, results [][]byte) {
	t.Helper()
	try := func(source string, transforms []transform.Transform, most int) {
		module, err := mlir.Parse(source)
		must.OK(t, err)
		unchanged := module.String()
		changes := transform.Apply(module, llvm, transforms, most, random)
		result := module.String()
		if len(changes.Applied) > 0 {
			trials = append(trials, trial{source: source, Changes: changes})
			results = append(results, []byte(result))
		} else if result != unchanged {
			t.Errorf("%v changed a program and did not say so", transform.Names(transforms))
		}
	}
	for n, source := range sources {
		if outcomes(t, llvm, source, transform.LanguageModel).Reason() != "" {
			continue
		}
		for i, each := range transform.All {
			seldomApplies := each.Model != transform.LanguageModel || each.Name == "unroll-single-thread"
			if (n+i)%2 == 0 || seldomApplies {
				try(source, transform.All[i:i+1], 1)
			}
		}
		for range 3 {
			try(source, transform.All, 5)
		}
	}
	return trials, results
}

func TestTransformsKeepTheirRelations(t *testing.T) {
	toolchaintest.SkipIfQuick(t)
	needs := toolchain.Needs{Own: []toolchain.Component{toolchain.MLIROpt}}
	toolchaintest.EachVersion(t, needs, func(t *testing.T, session *toolchain.Session) {
		t.Parallel()
		llvm := session.Major()
		random := rand.New(rand.NewPCG(*seed, uint64(llvm)))
		var programs [][]byte
		for _, example := range examples.Of("litmus", ".mlir") {
			programs = append(programs, example.Builtin)
		}
		for range *randomPrograms {
			programs = append(programs, generate.Program(random, llvm))
		}
		trials, results := trialsOf(t, llvm, verified(t, session, programs), random)
		sources := map[[2]string]validate.Set{}
		proved := map[string]int{}
		differ := map[transform.Relation]int{} // how many trials changed the set of outcomes
		for i, result := range verified(t, session, results) {
			trial := trials[i]
			key := [2]string{trial.source, trial.Model}
			if _, known := sources[key]; !known {
				sources[key] = outcomes(t, llvm, trial.source, trial.Model)
			}
			before := sources[key]
			after := outcomes(t, llvm, result, trial.Model)
			if before.Incomplete+after.Incomplete != "" {
				continue
			}
			lost := !within(before, after)
			gained := !within(after, before)
			mayLose := trial.Relation == transform.Subset
			mayGain := trial.Relation == transform.Superset
			if after.Flaw != nil || lost && !mayLose || gained && !mayGain {
				t.Fatalf("%v is no %s under %s: %v became %v %s\n%s",
					trial.Applied, trial.Relation, trial.Model, before.Outcomes, after.Outcomes, after.Reason(), result)
			}
			for _, a := range trial.Applied {
				proved[a.Name]++
			}
			if lost || gained {
				differ[trial.Relation]++
			}
		}
		t.Logf("of %d trials: %v", len(trials), proved)
		if len(proved) < len(transform.All) || differ[transform.Subset] == 0 || differ[transform.Superset] == 0 {
			t.Errorf("the trials show too little: %v, and these changed a set: %v", proved, differ)
		}
	})
}
