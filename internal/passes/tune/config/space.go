package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/pipeline"
)

// A Space is the Configs that edits can make of clang's pipeline. Only its passes are added, dropped
// or changed, so the rest, such as those that lower coroutines, always run.
type Space struct {
	Passes []catalog.Tunable
	// Places are the runs of those passes in clang's pipeline, in order.
	Places []string
	// CodeGenOptions are those that an edit may use.
	CodeGenOptions []string

	base     []leaf
	position map[string]int // of each place, from 1
	options  map[string][]string
	leaves   map[string][]leaf // of each pass
}

// A leaf is a pass and the adaptors around it, outermost first. Leaves in one adaptor share its pointer.
type leaf struct {
	adaptors []*pipeline.Pass
	pass     pipeline.Pass
	place    string
}

// adaptorAt returns nil if the leaf is not nested that deeply.
func (l leaf) adaptorAt(depth int) *pipeline.Pass {
	if depth < len(l.adaptors) {
		return l.adaptors[depth]
	}
	return nil
}

func flatten(passes pipeline.Pipeline, around []*pipeline.Pass) (leaves []leaf) {
	for _, pass := range passes {
		if len(pass.Nested) == 0 {
			leaves = append(leaves, leaf{adaptors: around, pass: pass})
		} else {
			leaves = append(leaves, flatten(pass.Nested, append(slices.Clip(around), &pass))...)
		}
	}
	return leaves
}

// nest undoes flatten.
func nest(leaves []leaf, depth int) pipeline.Pipeline {
	passes := pipeline.Pipeline{}
	for len(leaves) > 0 {
		pass := leaves[0].pass
		inside := 1
		if adaptor := leaves[0].adaptorAt(depth); adaptor != nil {
			for inside < len(leaves) && leaves[inside].adaptorAt(depth) == adaptor {
				inside++
			}
			pass = pipeline.Pass{Name: adaptor.Name, Options: adaptor.Options, Nested: nest(leaves[:inside], depth+1)}
		}
		passes = append(passes, pass)
		leaves = leaves[inside:]
	}
	return passes
}

// NewSpace returns the space of clang's pipeline and some passes.
func NewSpace(base pipeline.Pipeline, passes []catalog.Tunable) (*Space, error) {
	s := &Space{Passes: passes, base: flatten(base, nil), options: map[string][]string{}, leaves: map[string][]leaf{}}
	for _, pass := range passes {
		parsed, err := pipeline.Parse(pass.Pipeline)
		if err != nil {
			return nil, err
		}
		s.leaves[pass.Name] = flatten(parsed, nil)
		s.options[pass.Name] = pass.Options
	}
	s.position = map[string]int{Start: 1, End: len(s.base) + 2}
	runs := map[string]int{}
	for i, l := range s.base {
		runs[l.pass.Name]++
		s.base[i].place = fmt.Sprint(l.pass.Name, "#", runs[l.pass.Name])
		if s.leaves[l.pass.Name] != nil {
			s.Places = append(s.Places, s.base[i].place)
		}
		s.position[s.base[i].place] = i + 2
	}
	return s, nil
}

// Options returns those of a pass that are worth a try.
func (s *Space) Options(pass string) []string { return s.options[pass] }

// Fit returns those of the edits that the space has, in the order of their places.
func (s *Space) Fit(edits Edits) Edits {
	edits = edits.Without(func(e Edit) bool { return !s.has(e) })
	slices.SortStableFunc(edits, func(a, b Edit) int { return s.position[a.At] - s.position[b.At] })
	return edits
}

// has reports whether the space has the edit's pass, place and options.
func (s *Space) has(e Edit) bool {
	if e.Verb == Use {
		return slices.Contains(s.CodeGenOptions, e.What)
	}
	unknown := func(option string) bool { return !slices.Contains(s.options[e.Pass()], option) }
	return s.leaves[e.Pass()] != nil && s.position[e.At] != 0 && !slices.ContainsFunc(e.options(), unknown)
}

func (e Edit) options() []string {
	if e.Verb == Set {
		return []string{e.What}
	}
	_, options, _ := strings.Cut(e.What, "<")
	return splitOptions(options)
}

func splitOptions(options string) []string {
	return strings.FieldsFunc(strings.Trim(options, "<>"), func(r rune) bool { return r == ';' })
}

func withOptions(pass pipeline.Pass, options []string) pipeline.Pass {
	for _, option := range options {
		excluded := func(old string) bool { return optionName(old) == optionName(option) }
		others := slices.DeleteFunc(splitOptions(pass.Options), excluded)
		pass.Options = "<" + strings.Join(append(others, option), ";") + ">"
	}
	return pass
}

// Config applies edits that fit.
func (s *Space) Config(edits Edits) Config {
	at := map[string][]Edit{}
	for _, edit := range edits {
		at[edit.At] = append(at[edit.At], edit)
	}
	leaves := s.additions(at[Start], nil)
	for _, l := range s.base {
		kept := true
		for _, edit := range at[l.place] {
			kept = kept && edit.Verb != Drop
			if edit.Verb == Set {
				l.pass = withOptions(l.pass, edit.options())
			}
		}
		if kept {
			leaves = append(leaves, l)
		}
		leaves = append(leaves, s.additions(at[l.place], l.adaptors)...)
	}
	leaves = append(leaves, s.additions(at[End], nil)...)
	var options []string
	for _, edit := range at[""] {
		options = catalog.WithOption(options, edit.What)
	}
	return Config{Pipeline: nest(leaves, 0).String(), Options: strings.Join(options, " ")}
}

// additions returns the passes that edits add at a place inside those adaptors.
func (s *Space) additions(edits []Edit, around []*pipeline.Pass) (leaves []leaf) {
	for _, edit := range edits {
		if edit.Verb == Add {
			for _, l := range s.leaves[edit.Pass()] {
				pass := withOptions(l.pass, edit.options())
				leaves = append(leaves, leaf{adaptors: join(around, l.adaptors), pass: pass})
			}
		}
	}
	return leaves
}

// join returns the adaptors for a pass that needs some, at a place that has others. It leaves
// as few as it can, since the inliner relies on the passes that run inside it.
func join(around, needed []*pipeline.Pass) []*pipeline.Pass {
	if len(needed) == 0 {
		return nil
	}
	function := slices.IndexFunc(around, func(a *pipeline.Pass) bool { return a.Name == "function" })
	outer := around
	if function >= 0 {
		outer = around[:function]
	}
	switch {
	case needed[0].Name == "function" && function >= 0:
		return slices.Concat(around[:function+1], needed[1:])
	case len(outer) == 0 || outer[0].Name != "cgscc":
		return needed
	case needed[0].Name == "cgscc":
		return slices.Concat(outer, needed[1:])
	}
	return slices.Concat(outer, needed)
}
