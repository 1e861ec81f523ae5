// Package config describes a pipeline by how it differs from clang's own.
//
// That is short enough to read, and carries over to other files, targets and
// versions of LLVM, whose pipelines differ in detail.
package config

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Verb is a kind of edit.
type Verb string

// The verbs, as in "add gvn-hoist after gvn#1", "drop licm#2" and "set no-pre on gvn#1".
const (
	Add  Verb = "add"
	Drop Verb = "drop"
	Set  Verb = "set"
)

// An Edit is one change to clang's pipeline.
type Edit struct {
	Verb Verb
	// What is the pass to add, with any options in angle brackets, or the option to set.
	What string
	// At is a pass of clang's pipeline and the number of its run, such as licm#2, or Start or End.
	At string
}

// The places that any pipeline has.
const (
	Start = "start"
	End   = "end"
)

// Pass returns the name of the pass that is added, dropped or changed.
func (e Edit) Pass() string {
	if e.Verb == Add {
		name, _, _ := strings.Cut(e.What, "<")
		return name
	}
	name, _, _ := strings.Cut(e.At, "#")
	return name
}

// Kind returns the edit without its place, such as "drop licm".
func (e Edit) Kind() string {
	if e.Verb == Set {
		return fmt.Sprintf("set %s on %s", e.What, e.Pass())
	}
	return string(e.Verb) + " " + e.Pass()
}

func (e Edit) String() string {
	switch {
	case e.Verb == Drop:
		return "drop " + e.At
	case e.Verb == Set:
		return fmt.Sprintf("set %s on %s", e.What, e.At)
	case e.At == Start || e.At == End:
		return fmt.Sprintf("add %s at %s", e.What, e.At)
	}
	return fmt.Sprintf("add %s after %s", e.What, e.At)
}

// MarshalText writes the edit as a phrase.
func (e Edit) MarshalText() ([]byte, error) { return []byte(e.String()), nil }

var phrase = regexp.MustCompile(`^(add|drop|set) (?:(.+) (?:after|at|on) )?(\S+)$`)

// UnmarshalText reads what MarshalText wrote.
func (e *Edit) UnmarshalText(text []byte) error {
	if words := phrase.FindStringSubmatch(string(text)); words != nil {
		*e = (Edit{Verb(words[1]), words[2], words[3]})
		if e.String() == string(text) {
			return nil
		}
	}
	return fmt.Errorf("%q is no edit of a pipeline", text)
}

// A Recipe is a list of edits. Passes that are added at one place run in its order.
type Recipe []Edit

// With returns the recipe with the edits that it lacks. They replace those that they contradict.
func (r Recipe) With(edits ...Edit) Recipe {
	with := slices.Clone(r)
	for _, edit := range edits {
		if !slices.Contains(r, edit) {
			with = append(slices.DeleteFunc(with, edit.overrides), edit)
		}
	}
	return with
}

func (e Edit) overrides(other Edit) bool {
	if e.Verb == Add || other.Verb == Add || e.At != other.At {
		return false
	}
	return e.Verb == Drop || other.Verb == Drop || optionName(e.What) == optionName(other.What)
}

// Without returns the recipe without some of its edits.
func (r Recipe) Without(unwanted func(Edit) bool) Recipe {
	return slices.DeleteFunc(slices.Clone(r), unwanted)
}

// Of returns the edits of one kind.
func (r Recipe) Of(kind string) Recipe {
	return r.Without(func(e Edit) bool { return e.Kind() != kind })
}

// optionName is the same for options that exclude one another.
func optionName(option string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(option, "no-"), "=")
	return strings.TrimPrefix(strings.TrimPrefix(name, "modify"), "preserve") // sroa's pair
}
