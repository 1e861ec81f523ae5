package generate

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

const guided = 1500

func TestGuideSteersAwayFromWhatFails(t *testing.T) {
	share := func(avoids bool) (count int) {
		guide := NewGuide(22)
		random := rand.New(rand.NewPCG(1, 2))
		for range guided {
			if seed := guide.Next(random); bytes.Contains(FromSeed(seed, 22), []byte("omp.master")) {
				count++
				if avoids {
					guide.Avoid(seed)
				}
			}
		}
		return count
	}
	free := share(false)
	steered := share(true)
	if steered*4 > free {
		t.Errorf("%d programs have what fails, against %d if nothing does", steered, free)
	}
}

func TestGuideReachesMoreThanChance(t *testing.T) {
	guide := NewGuide(22)
	random := rand.New(rand.NewPCG(1, 2))
	byChance := map[string]bool{}
	for range guided {
		guide.Next(random)
		for _, feature := range featuresOf(FromSeed(random.Uint64(), 22)) {
			byChance[feature] = true
		}
	}
	if len(guide.tried) < len(byChance)*6/5 {
		t.Errorf("the guide tried %d features, and chance %d", len(guide.tried), len(byChance))
	}
}
