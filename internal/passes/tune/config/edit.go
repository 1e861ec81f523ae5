package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/lazy"
)

// A Verb is a kind of edit.
type Verb string

// The verbs, as in "add gvn-hoist after gvn#1", "drop licm#2", "set no-pre on gvn#1" and "use -disable-lsr".
const (
	Add  Verb = "add"
	Drop Verb = "drop"
	Set  Verb = "set"
	Use  Verb = "use" // an option of the code generator, which has no place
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

// Pass returns the name of the pass that is added, dropped or changed, or "" for an option of the code generator.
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
	if e.Verb == Use {
		return e.String()
	}
	if e.Verb == Set {
		return fmt.Sprintf("set %s on %s", e.What, e.Pass())
	}
	return string(e.Verb) + " " + e.Pass()
}

func (e Edit) String() string {
	switch {
	case e.Verb == Use:
		return "use " + e.What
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

var phrase = lazy.Regexp(`^(add|drop|set) (?:(.+) (?:after|at|on) )?(\S+)$`)

// UnmarshalText reads what MarshalText wrote.
func (e *Edit) UnmarshalText(text []byte) error {
	if flag, isOption := strings.CutPrefix(string(text), "use -"); isOption {
		*e = Edit{Verb: Use, What: "-" + flag}
		return nil
	}
	if words := phrase().FindStringSubmatch(string(text)); words != nil {
		*e = Edit{Verb: Verb(words[1]), What: words[2], At: words[3]}
		if e.String() == string(text) {
			return nil
		}
	}
	return fmt.Errorf("%q is no edit of a pipeline", text)
}

// Edits describe a pipeline by how it differs from clang's. Passes that are added at one place run in this order.
type Edits []Edit

// With returns the edits and those of more that they lack, which replace the ones that they contradict.
func (edits Edits) With(more ...Edit) Edits {
	with := slices.Clone(edits)
	for _, edit := range more {
		if !slices.Contains(edits, edit) {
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

// Without returns a copy without some of the edits.
func (edits Edits) Without(unwanted func(Edit) bool) Edits {
	return slices.DeleteFunc(slices.Clone(edits), unwanted)
}

// Kinds returns each kind of edit once, sorted.
func (edits Edits) Kinds() []string {
	var kinds []string
	for _, edit := range edits {
		kinds = append(kinds, edit.Kind())
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}

// OfKind returns the edits of one kind.
func (edits Edits) OfKind(kind string) Edits {
	return edits.Without(func(e Edit) bool { return e.Kind() != kind })
}

// optionName is the same for options that exclude one another.
func optionName(option string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(option, "no-"), "=")
	return strings.TrimPrefix(strings.TrimPrefix(name, "modify"), "preserve") // sroa's pair
}
