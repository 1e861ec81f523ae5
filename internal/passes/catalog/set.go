package catalog

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/irsift/irsift/internal/cache"
	"github.com/irsift/irsift/internal/errs"
	"github.com/irsift/irsift/internal/files"
	"github.com/irsift/irsift/internal/pipeline"
)

// A Pass is one member of a set.
type Pass struct {
	Name     string `json:"name"`     // as users write it, without adaptor or options
	Pipeline string `json:"pipeline"` // as `opt -passes=` takes it, alone or among others
}

// A Set is the passes that are measured or searched.
type Set []Pass

// Names returns the names of the passes.
func (s Set) Names() (names []string) {
	for _, pass := range s {
		names = append(names, pass.Name)
	}
	return names
}

// Pipelines returns the pipeline of each pass.
func (s Set) Pipelines() (pipelines []string) {
	for _, pass := range s {
		pipelines = append(pipelines, pass.Pipeline)
	}
	return pipelines
}

// Entries returns the entries that ask for the same set, of any toolchain.
func (s Set) Entries() (list []Entry) {
	for _, pass := range s {
		list = append(list, Entry(pass))
	}
	return list
}

// An Entry is a member of a set as the user writes it, before the catalog has resolved it.
type Entry struct {
	Name     string `yaml:"name" json:"name,omitempty"` // needed if the pipeline has several passes
	Pipeline string `yaml:"pipeline" json:"pipeline"`
}

// UnmarshalYAML takes a bare pipeline as well as a map.
func (e *Entry) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.Pipeline) == nil {
		return nil
	}
	type fields Entry
	return decode((*fields)(e))
}

// Parse reads the value of a flag: passes with commas between them, or the path of a YAML file.
func Parse(flag, value string) (list []Entry, err error) {
	if extension := filepath.Ext(value); extension == ".yaml" || extension == ".yml" {
		return readEntries(value)
	}
	passes, err := pipeline.Parse(value)
	if err != nil {
		return nil, errs.Inputf("%s: %w", flag, err)
	}
	for _, pass := range passes {
		list = append(list, Entry{Pipeline: pass.String()})
	}
	return list, nil
}

func readEntries(path string) ([]Entry, error) {
	file := struct {
		Version int     `yaml:"version"`
		Passes  []Entry `yaml:"passes"`
	}{Version: 1}
	if err := files.ReadYAML(files.Input{Path: path}, &file); err != nil {
		return nil, err
	}
	if file.Version != 1 {
		return nil, errs.Inputf("%s has format %d, and this irsift reads 1", path, file.Version)
	}
	return file.Passes, nil
}

// maxPasses bounds a set, since the pairs to measure grow with its square.
const maxPasses = 128

// Resolve gives each entry its name and its whole pipeline. An entry that repeats an earlier one is dropped.
func (c Catalog) Resolve(list []Entry) (set Set, err error) {
	if len(list) > maxPasses {
		return nil, errs.Inputf("a set may have %d passes, not %d", maxPasses, len(list))
	}
	for _, entry := range list {
		pass, err := c.resolve(entry)
		if err != nil {
			return nil, err
		}
		switch i := slices.Index(set.Names(), pass.Name); {
		case i < 0:
			set = append(set, pass)
		case set[i] != pass:
			return nil, errs.Inputf("%s and %s are both named %q; give each a name in a YAML file",
				set[i].Pipeline, pass.Pipeline, pass.Name)
		}
	}
	return set, nil
}

func (c Catalog) resolve(entry Entry) (Pass, error) {
	passes, err := pipeline.Parse(cmp.Or(entry.Pipeline, entry.Name))
	if err != nil {
		return Pass{}, errs.Inputf("%q is no pass: %w", entry.Pipeline, err)
	}
	leaves := passes.Leaves()
	if len(leaves) == 0 {
		return Pass{}, errs.Inputf("%q names no pass", entry.Pipeline)
	}
	if len(leaves) > 1 && entry.Name == "" {
		return Pass{}, errs.Inputf("%q has several passes; give it a name in a YAML file", entry.Pipeline)
	}
	for i := range passes {
		if passes[i], err = c.wrap(passes[i]); err != nil {
			return Pass{}, err
		}
	}
	return Pass{Name: cmp.Or(entry.Name, leaves[0].Name), Pipeline: passes.String()}, nil
}

// All returns every pass.
func (c Catalog) All() (set Set) {
	for _, name := range c.Names() {
		pass, _ := c.resolve(Entry{Name: name}) // it is the catalog's own
		set = append(set, pass)
	}
	return set
}

// Hash identifies a set of passes, in that order.
func Hash(passes []Tunable) string {
	var pipelines []string
	for _, pass := range passes {
		pipelines = append(pipelines, pass.Pipeline)
	}
	return cache.Key(pipelines...)[:12]
}
