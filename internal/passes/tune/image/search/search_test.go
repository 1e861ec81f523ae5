package search

import (
	"encoding/json"
	"testing"

	"github.com/irsift/irsift/internal/must"
	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/image/lto"
)

// Functions that no test runs get the seeds, so each of their options must be known as stock.
func TestSeedsAreStock(t *testing.T) {
	var seeds []seed
	must.OK(t, json.Unmarshal(seedsJSON, &seeds))
	for _, s := range seeds {
		for _, flag := range s.Options {
			if catalog.LookUpOption(flag).Experimental {
				t.Errorf("%s is not", flag)
			}
		}
	}
	if !catalog.LookUpOption("-machine-outliner-reruns=1").Experimental {
		t.Error("a second run of the outliner counts as stock, and miscompiles Thumb code")
	}
}

func TestUntestedCodeEndsExperiments(t *testing.T) {
	s := searcher{Problem: Problem{
		Program: lto.Program{Functions: map[string]lto.Definition{
			"host": {Callees: []string{"on_error"}}, "on_error": {}, "handler": {Unusual: true},
		}},
		Entered: map[string]bool{"host": true, "handler": true},
	}}
	experiment := lto.Function{Passes: []string{"gvn-sink"}, Experimental: true}
	settings := lto.Settings{}.With(map[string]lto.Function{"host": experiment, "handler": experiment})
	apart := settings.With(s.untested(settings, map[string]int{"host": 1, "on_error": 1, "handler": 1}))
	if !apart.Functions["host"].Experimental || apart.Functions["handler"].Experimental {
		t.Errorf("with nothing inlined, the settings are %+v", apart.Functions)
	}
	if inlined := settings.With(s.untested(settings, map[string]int{"host": 1})); len(inlined.Functions) > 0 {
		t.Errorf("with on_error inlined, the settings are %+v", inlined.Functions)
	}
}
