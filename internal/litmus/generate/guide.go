package generate

import (
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// A Guide steers towards what has not been tried, and away from what keeps failing or is of no use.
// It knows a program by its traits: each statement, alone and after the one before.
type Guide struct {
	llvm          int
	tried, failed map[string]int
}

// NewGuide returns one for that major version of LLVM.
func NewGuide(llvm int) *Guide { return &Guide{llvm, map[string]int{}, map[string]int{}} }

// FromSeed returns the program that a seed stands for.
func FromSeed(seed uint64, llvm int) []byte { return Program(rand.New(rand.NewPCG(seed, 0)), llvm) }

// Next returns the seed of the most promising of a few programs.
func (g *Guide) Next(random *rand.Rand) (seed uint64) {
	const candidates = 4
	var chosen []string
	best := -1.0
	for range candidates {
		candidate := random.Uint64()
		traits := traitsOf(FromSeed(candidate, g.llvm))
		if promise := g.promise(traits); promise > best {
			best = promise
			seed = candidate
			chosen = traits
		}
	}
	for _, trait := range chosen {
		g.tried[trait]++
	}
	return seed
}

// Avoid notes that the seed's program showed a defect, or could not be tested.
func (g *Guide) Avoid(seed uint64) {
	for _, trait := range traitsOf(FromSeed(seed, g.llvm)) {
		g.failed[trait]++
	}
}

// promise is a mean, since a sum would favour long programs, which are slow to check.
func (g *Guide) promise(traits []string) float64 {
	novelty, risk := 0.0, 0.0
	for _, trait := range traits {
		tried := float64(g.tried[trait])
		novelty += 1 / math.Sqrt(1+tried)
		risk = max(risk, float64(g.failed[trait])/(tried+4)) // one failure says little
	}
	return novelty / float64(len(traits)) * math.Pow(1-risk, 4)
}

var numberInName = regexp.MustCompile(`([%@][a-z]+)\d+`)

func traitsOf(program []byte) (traits []string) {
	previous := ""
	for line := range strings.Lines(numberInName.ReplaceAllString(string(program), "$1")) {
		isScaffolding := strings.Contains(line, "llvm.") && !strings.Contains(line, "omp.") || strings.Contains(line, "arith.constant") ||
			strings.HasPrefix(line, "omp.terminator") || strings.HasPrefix(line, "}") || strings.Contains(line, "@main") || strings.HasPrefix(line, "return")
		if !isScaffolding {
			traits = append(traits, line, previous+line)
			previous = line
		}
	}
	slices.Sort(traits)
	return slices.Compact(traits)
}
