package report

import (
	"strings"

	"github.com/irsift/irsift/internal/campaign"
)

// Alike groups the warnings that are of one kind and in one file, in the order of each group's first.
func Alike[T interface{ Brief() campaign.Finding }](warnings []T) (groups [][]T) {
	type likeness struct {
		kind, file string
		isAccepted bool
	}
	places := map[likeness]int{}
	for _, warning := range warnings {
		w := warning.Brief()
		key := likeness{kind: w.Kind, file: blamedFile(w), isAccepted: w.Accepted}
		if _, exists := places[key]; !exists {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], warning)
	}
	return groups
}

func blamedFile(f campaign.Finding) string {
	file, _, _ := strings.Cut(f.Blame, ":")
	return file
}
