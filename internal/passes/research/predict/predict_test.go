package predict

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/research/feature"
	"github.com/irsift/irsift/internal/passes/research/graph"
)

// synthetic returns families of twins, whose graphs follow from two features: one by a line, and one by a step.
func synthetic(families int, random *rand.Rand) (data Dataset) {
	for family := range families {
		sample := Sample{Family: family, Graph: graph.NewWeights(4)}
		for range feature.Names() {
			sample.Features = append(sample.Features, 0.1+random.Float64())
		}
		sample.Graph.Cells[0][1] = 0.2*sample.Features[3] + 0.005*random.NormFloat64()
		if sample.Features[7] > 0.6 {
			sample.Graph.Cells[2][3] = -0.1
			sample.Graph.Cells[2][1] = -0.1
		}
		for twin := range 2 {
			sample.File = fmt.Sprint(family, "-", twin)
			data = append(data, sample)
		}
	}
	return data
}

func heldOutR2(data Dataset, random *rand.Rand) float64 {
	training, validation, test := data.Split(random)
	forest := Boost(training, 600, random)
	forest.Prune(validation)
	return ResidualR2(Test(forest, training, test))
}

// Twins on both sides of a split would give even shuffled graphs a high score.
func TestShuffledTargetsAreNotPredicted(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	data := synthetic(200, random)
	if r2 := heldOutR2(data, random); r2 < 0.85 {
		t.Errorf("true targets give R² %.2f", r2)
	}
	shuffled := slices.Clone(data)
	for family, other := range random.Perm(200) {
		shuffled[2*family].Graph = data[2*other].Graph
		shuffled[2*family+1].Graph = data[2*other].Graph
	}
	if r2 := heldOutR2(shuffled, random); r2 > 0.05 {
		t.Errorf("shuffled targets give R² %.2f", r2)
	}
	for i := range shuffled {
		shuffled[i].Family = i
	}
	if r2 := heldOutR2(shuffled, random); r2 < 0.1 {
		t.Errorf("twins that are not kept together give R² %.2f, so this test would not see a leak", r2)
	}
}

func TestEveryFamilyIsLeftOutWholeAndOnce(t *testing.T) {
	data := synthetic(maxFolds+30, rand.New(rand.NewPCG(1, 0)))
	tested := 0
	for fold := range data.Folds() {
		training, unseen := data.LeaveOut(fold)
		tested += len(unseen)
		if training.Families()+unseen.Families() != data.Families() {
			t.Fatalf("fold %d parts a family", fold)
		}
	}
	if tested != len(data) {
		t.Errorf("%d of %d samples were tested", tested, len(data))
	}
}

func TestSimilarity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	var related, unrelated Dataset
	for i := range 60 {
		sample := Sample{File: fmt.Sprint(i), Family: i, Graph: graph.NewWeights(2)}
		sample.Features = []float64{random.Float64()}
		sample.Graph.Cells[0][1] = sample.Features[0]
		related = append(related, sample)
		sample.Features = []float64{random.Float64()}
		unrelated = append(unrelated, sample)
	}
	if s := Similar(related); *s.Spearman < 0.99 || *s.NearestRatio > 0.1 {
		t.Errorf("for related graphs: %v", s)
	}
	if s := Similar(unrelated); *s.Spearman > 0.1 || *s.NearestRatio < 0.5 {
		t.Errorf("for unrelated graphs: %v", s)
	}
}

func TestStoredModels(t *testing.T) {
	if len(builtin) > 2<<20 {
		t.Errorf("the built-in model has %d bytes", len(builtin))
	}
	features := synthetic(1, rand.New(rand.NewPCG(1, 0)))[0].Features
	restored := func(change func(*Model)) (*Model, error) {
		m, err := Read("")
		must.OK(t, err)
		m.Features = slices.Clone(m.Features)
		change(m)
		stored, err := m.Encode()
		must.OK(t, err)
		return Decode("m", stored)
	}
	original, err := restored(func(*Model) {})
	must.OK(t, err)
	reordered, err := restored(func(m *Model) { slices.Reverse(m.Features) })
	backwards := slices.Clone(features)
	slices.Reverse(backwards)
	// The feature that chooses the ensemble is not stored, and so is not reversed.
	original.Promoted = nil
	reordered.Promoted = nil
	if err != nil || !reflect.DeepEqual(reordered.Predict(backwards), original.Predict(features)) {
		t.Errorf("features are not matched by name: %v", err)
	}

	for want, damage := range map[string]func(*Model){
		"format 2":        func(m *Model) { m.Version = 2 },
		`feature "later"`: func(m *Model) { m.Features[0] = "later" },
		"damaged":         func(m *Model) { m.Passes = m.Passes[1:] },
		"do not fit":      func(m *Model) { m.Unpromoted.Trees[0][0].Feature = 1 << 20 },
	} {
		if _, err := restored(damage); !errs.IsInput(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if _, err := Decode("m", builtin[:len(builtin)/2]); !errs.IsInput(err) {
		t.Errorf("half a model gave %v", err)
	}

	if caveats := original.Caveats(original.LLVM, "O1", original.Passes); caveats != nil {
		t.Errorf("got %q for the model's own conditions", caveats)
	}
	unknown := catalog.Set{{Name: "sink", Pipeline: "function(sink)"}}
	if caveats := original.Caveats("19.1.7", "O0", unknown); len(caveats) != 3 {
		t.Errorf("got %q", caveats)
	}
}

func TestAProgramUnlikeAnyGetsThePredictionOfTheNearest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	data := synthetic(50, random)
	features := slices.Clone(data[0].Features)
	features[3] = 100
	if got := Boost(data, 100, random).Predict(features).Cells[0][1]; got < 0.15 || got > 0.3 {
		t.Errorf("it predicts %.2f, where no program had over 0.24", got)
	}
}
