package checker

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
)

// A Model says which executions a machine or a language allows.
//
// It is only asked about those that are coherent, and in which no write comes between
// the two halves of an update. So it may be no weaker than that.
type Model struct {
	Name string
	// LoadBuffering is set if program order and reads-from may form a cycle. Finding
	// those executions takes longer.
	LoadBuffering bool
	// IsLanguage is set if only happens-before, coherence and seq_cst order accesses, and a relaxed update orders
	// nothing. The search keeps to the first two by itself.
	IsLanguage bool
	Allows     func(*Graph) bool
}

var models = map[string]*Model{}

func register(m *Model) *Model {
	models[m.Name] = m
	return m
}

// ModelNames lists the models.
func ModelNames() []string { return slices.Sorted(maps.Keys(models)) }

// FindModel returns the model that a user named.
func FindModel(name string) (*Model, error) {
	if models[name] == nil {
		return nil, errs.Inputf("unknown model %q; the models are %s", name, strings.Join(ModelNames(), ", "))
	}
	return models[name], nil
}
