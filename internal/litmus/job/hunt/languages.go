package hunt

import (
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/litmus"
	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/litmus/synth"
	"github.com/irsift/irsift/internal/prose"
	"github.com/irsift/irsift/internal/toolchain"
)

var allLanguages = append([]driver.Language{driver.MLIR}, synth.Languages...)

// ParseLanguages reads the names that a user gave.
func ParseLanguages(names []string) (languages []driver.Language, err error) {
	if len(names) == 0 {
		names = []string{""} // which is what the user gave
	}
	for _, name := range names {
		language := driver.Language(strings.ToLower(strings.TrimSpace(name)))
		if !slices.Contains(allLanguages, language) {
			return nil, errs.Inputf("unknown language %q; the hunt writes %s", name, prose.Join(allLanguages, ", "))
		}
		languages = append(languages, language)
	}
	isUnwanted := func(language driver.Language) bool { return !slices.Contains(languages, language) }
	return slices.DeleteFunc(slices.Clone(allLanguages), isUnwanted), nil
}

// LanguagesOf returns those whose tools the finder's first choice has. If it has none, MLIR's are asked for.
func LanguagesOf(finder toolchain.Finder) (languages []driver.Language) {
	for _, install := range finder.Candidates() {
		only := toolchain.Finder{Named: install, Others: finder.Others}
		for _, language := range allLanguages {
			if _, unmet := only.Select(litmus.NeedsFor([]driver.Language{language})); unmet == nil {
				languages = append(languages, language)
			}
		}
		// Unless the user names it, an install with no MLIR is passed over, as by the job's other commands.
		if slices.Contains(languages, driver.MLIR) || finder.Named != nil && languages != nil {
			return languages
		}
		languages = nil
	}
	return []driver.Language{driver.MLIR}
}
