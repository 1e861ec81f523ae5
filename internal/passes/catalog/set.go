package catalog

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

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
func (s Set) Names() []string { return s.each(func(p Pass) string { return p.Name }) }

// Pipelines returns the pipeline of each pass.
func (s Set) Pipelines() []string { return s.each(func(p Pass) string { return p.Pipeline }) }

func (s Set) each(field func(Pass) string) (all []string) {
	for _, pass := range s {
		all = append(all, field(pass))
	}
	return all
}

// An Entry asks for a member of a set.
type Entry struct {
	Name     string `yaml:"name" json:"name,omitempty"` // needed if the pipeline has several passes
	Pipeline string `yaml:"pipeline" json:"pipeline"`
}

// UnmarshalYAML also takes a pipeline alone.
func (e *Entry) UnmarshalYAML(decode func(any) error) error {
	if decode(&e.Pipeline) == nil {
		return nil
	}
	type fields Entry
	return decode((*fields)(e))
}

func entries(names string) (list []Entry) {
	for name := range strings.FieldsSeq(names) {
		list = append(list, Entry{Pipeline: name})
	}
	return list
}

var (
	// Default is the set of OptGraph's study.
	Default = entries(`mem2reg sroa instcombine simplifycfg early-cse gvn dce adce reassociate licm loop-rotate
		loop-unroll sccp jump-threading correlated-propagation dse memcpyopt indvars loop-deletion
		loop-vectorize slp-vectorizer inline`)
	// Quick is the part of it that interacts most.
	Quick = entries("sroa instcombine simplifycfg early-cse gvn licm loop-rotate inline")
)

// MaxPasses is the most that a set may have.
const MaxPasses = 128

// Parse reads the value of a flag: passes with commas between them, or the path of a YAML file.
func Parse(flag, value string) (list []Entry, err error) {
	if extension := filepath.Ext(value); extension == ".yaml" || extension == ".yml" {
		file := struct {
			Version int     `yaml:"version"`
			Passes  []Entry `yaml:"passes"`
		}{Version: 1}
		err = files.ReadYAML(files.Input{Path: value}, &file)
		if err == nil && file.Version != 1 {
			err = errs.Inputf("%s has format %d, and this irsift reads 1", value, file.Version)
		}
		return file.Passes, err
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

// Resolve names and spells the entries.
func (c Catalog) Resolve(list []Entry) (set Set, err error) {
	if len(list) > MaxPasses {
		return nil, errs.Inputf("a set may have %d passes, not %d", MaxPasses, len(list))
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
			return nil, errs.Inputf("%s and %s are both named %q; give each a name in a YAML file", set[i].Pipeline, pass.Pipeline, pass.Name)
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
		if passes[i], err = c.Spell(passes[i]); err != nil {
			return Pass{}, err
		}
	}
	return Pass{cmp.Or(entry.Name, leaves[0].Name), passes.String()}, nil
}

// All returns every pass.
func (c Catalog) All() (set Set) {
	for _, name := range c.Names() {
		pass, _ := c.resolve(Entry{Name: name}) // it is the catalog's own
		set = append(set, pass)
	}
	return set
}
