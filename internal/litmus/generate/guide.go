package generate

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A Guide is a novelty search. It steers towards what has not been tried, and away from what keeps failing
// or is of no use. It knows a program by its features: each statement, alone and after the one before.
type Guide struct {
	llvm          int
	tried, failed map[string]int
}

// NewGuide returns one for that major version of LLVM.
func NewGuide(llvm int) *Guide {
	return &Guide{llvm: llvm, tried: map[string]int{}, failed: map[string]int{}}
}

// Next returns the seed of the most promising of a few programs.
func (g *Guide) Next(random *rand.Rand) (seed uint64) {
	const candidates = 4
	var chosen []string
	best := -1.0
	for range candidates {
		candidate := random.Uint64()
		features := featuresOf(FromSeed(candidate, g.llvm))
		if score := g.score(features); score > best {
			best = score
			seed = candidate
			chosen = features
		}
	}
	for _, feature := range chosen {
		g.tried[feature]++
	}
	return seed
}

// Avoid notes that the seed's program showed a defect, or could not be tested.
func (g *Guide) Avoid(seed uint64) {
	for _, feature := range featuresOf(FromSeed(seed, g.llvm)) {
		g.failed[feature]++
	}
}

// score is a mean, since a sum would favour long programs, which are slow to check.
func (g *Guide) score(features []string) float64 {
	var novelty, risk float64
	for _, feature := range features {
		tried := float64(g.tried[feature])
		novelty += 1 / math.Sqrt(1+tried)
		risk = max(risk, float64(g.failed[feature])/(tried+4)) // one failure says little
	}
	return novelty / float64(len(features)) * math.Pow(1-risk, 4)
}

var numberInName = lazy.Regexp(`([%@][a-z]+)\d+`)

// isBoilerplate reports whether a line says nothing of what its program tests.
func isBoilerplate(line string) bool {
	switch {
	case strings.Contains(line, "llvm.") && !strings.Contains(line, "omp."):
		return true
	case strings.Contains(line, "arith.constant"), strings.Contains(line, "@main"):
		return true
	}
	return strings.HasPrefix(line, "omp.terminator") || strings.HasPrefix(line, "}") ||
		strings.HasPrefix(line, "return")
}

func featuresOf(program []byte) (features []string) {
	previous := ""
	for line := range strings.Lines(numberInName().ReplaceAllString(string(program), "$1")) {
		if !isBoilerplate(line) {
			features = append(features, line, previous+line)
			previous = line
		}
	}
	slices.Sort(features)
	return slices.Compact(features)
}
