package lto

// This file takes settings apart into single choices, which can be undone one at a time.

import (
	"maps"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/passes/catalog"
	"github.com/irsift/irsift/internal/passes/tune/config"
)

// A Choice is one way in which settings differ from clang's.
type Choice struct {
	Function string // empty if it is common to all
	Kind     ChoiceKind
	Value    string
}

// A ChoiceKind is the field of Settings or Function that a Choice is from.
type ChoiceKind string

// The kinds of choice.
const (
	EditChoice    ChoiceKind = "edit"
	LinkerChoice  ChoiceKind = "linker flag"
	InlineChoice  ChoiceKind = "inline"
	SkipChoice    ChoiceKind = "skip"
	OrderChoice   ChoiceKind = "block order"
	PassChoice    ChoiceKind = "pass"
	OptionChoice  ChoiceKind = "option"
	WithoutChoice ChoiceKind = "without"
	RewriteChoice ChoiceKind = "rewrite"
)

// Setting describes the choice without its function, such as "skip licm".
func (c Choice) Setting() string {
	if c.Kind == EditChoice {
		return c.Value
	}
	return string(c.Kind) + " " + c.Value
}

// IsLate reports whether the choice leaves the pipeline's result as it is.
func (c Choice) IsLate() bool {
	if c.Kind == OptionChoice || c.Kind == WithoutChoice {
		return catalog.LookUpOption(c.Value).Scope != catalog.Optimiser
	}
	return c.Kind == PassChoice || c.Kind == OrderChoice || c.Kind == RewriteChoice
}

func choicesOf(function string, kind ChoiceKind, values []string) (choices []Choice) {
	for _, value := range values {
		choices = append(choices, Choice{Function: function, Kind: kind, Value: value})
	}
	return choices
}

// CommonChoices returns the choices that hold for all functions.
func (s Settings) CommonChoices() (choices []Choice) {
	for _, edit := range s.Edits {
		choices = append(choices, Choice{Kind: EditChoice, Value: edit.String()})
	}
	return slices.Concat(choices, choicesOf("", OptionChoice, s.Options), choicesOf("", LinkerChoice, s.LinkerFlags))
}

// Choices returns all of them: the common ones, and then those of each function.
func (s Settings) Choices() []Choice {
	choices := s.CommonChoices()
	for _, name := range slices.Sorted(maps.Keys(s.Functions)) {
		choices = append(choices, s.Functions[name].Choices(name)...)
	}
	return choices
}

// Choices returns those of the function that has this name.
func (f Function) Choices(name string) (choices []Choice) {
	if f.Inline != "" {
		choices = append(choices, Choice{Function: name, Kind: InlineChoice, Value: string(f.Inline)})
	}
	if f.BlockOrder != 0 {
		choices = append(choices, Choice{Function: name, Kind: OrderChoice, Value: strconv.Itoa(f.BlockOrder)})
	}
	return slices.Concat(choices,
		choicesOf(name, SkipChoice, f.Skips),
		choicesOf(name, PassChoice, f.Passes),
		choicesOf(name, OptionChoice, f.Options),
		choicesOf(name, WithoutChoice, f.Without),
		choicesOf(name, RewriteChoice, f.Rewrites),
	)
}

func without(values []string, value string) []string {
	return slices.DeleteFunc(slices.Clone(values), func(other string) bool { return other == value })
}

// WithoutChoice undoes one of the function's choices.
func (f Function) WithoutChoice(c Choice) Function {
	switch c.Kind {
	case InlineChoice:
		f.Inline = ""
	case OrderChoice:
		f.BlockOrder = 0
	case SkipChoice:
		f.Skips = without(f.Skips, c.Value)
	case PassChoice:
		f.Passes = without(f.Passes, c.Value)
	case OptionChoice:
		f.Options = without(f.Options, c.Value)
	case RewriteChoice:
		f.Rewrites = without(f.Rewrites, c.Value)
	default:
		f.Without = without(f.Without, c.Value)
	}
	return f
}

// Without undoes some choices. It leaves Pipeline as it is, for the caller to derive from the edits that are left.
func (s Settings) Without(choices []Choice) Settings {
	s = s.With(nil)
	for _, c := range choices {
		switch {
		case c.Function != "":
			s.Functions[c.Function] = s.Functions[c.Function].WithoutChoice(c)
		case c.Kind == EditChoice:
			s.Edits = s.Edits.Without(func(e config.Edit) bool { return e.String() == c.Value })
		case c.Kind == LinkerChoice:
			s.LinkerFlags = without(s.LinkerFlags, c.Value)
		default:
			s.Options = without(s.Options, c.Value)
		}
	}
	return s.With(nil)
}
