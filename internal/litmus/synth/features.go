package synth

// Features say what a model is made of, leaving out whatever is the plainest of its sort. So those of a reduced
// program describe what it takes to show its defect, and any program that has them all is likely to show it too.

import (
	"fmt"
	"slices"
	"strings"
)

// Features are sorted.
type Features []string

// Has reports whether it has all of the others.
func (f Features) Has(others Features) bool {
	return !slices.ContainsFunc(others, func(feature string) bool {
		_, found := slices.BinarySearch(f, feature)
		return !found
	})
}

// HasAny reports whether it has all of any of the sets.
func (f Features) HasAny(sets []Features) bool { return slices.ContainsFunc(sets, f.Has) }

type featureList struct {
	*Model
	features Features
}

// Features returns those of a valid model.
func (m *Model) Features() Features { return m.features(false) }

// Essence is Features, but does not say which construct stands in the way of another's clause.
// If one does, any other most likely would, and by the same defect.
func (m *Model) Essence() Features { return m.features(true) }

func hasVariables(s *Statement) bool {
	return slices.ContainsFunc(s.Clauses, func(c Clause) bool { return c.Variable != "" })
}

func (m *Model) features(blursBystanders bool) Features {
	f := &featureList{Model: m}
	for s, around := range all(m.Body) {
		isInnermost := !slices.ContainsFunc(s.Body, func(inner Statement) bool { return !inner.isSimple() })
		isBystander := !s.isSimple() && isInnermost && !hasVariables(s) && slices.ContainsFunc(around, hasVariables)
		switch {
		case blursBystanders && isBystander:
			f.add("an inner construct", nil)
		case s.Atomic != nil:
			f.addAtomic(s)
		case !s.isSimple():
			f.addConstruct(s, around)
		case s.Kind == Bounds:
			f.add("an inquiry of bounds", nil)
		}
	}
	for _, v := range m.Variables {
		if v.IsThreadprivate {
			f.add("threadprivate", traitsOf(&v, v.Parts...))
		}
	}
	slices.Sort(f.features)
	return slices.Compact(f.features)
}

// add adds a feature, and one for each of the details that is not empty.
func (f *featureList) add(feature string, details []string) {
	f.features = append(f.features, feature)
	for _, detail := range details {
		if detail != "" {
			f.features = append(f.features, feature+": "+detail)
		}
	}
}

func when(holds bool, detail string) string {
	if holds {
		return detail
	}
	return ""
}

func traitsOfType(t Type) []string {
	return []string{when(t.Category != Integer, string(t.Category)), when(t.Kind != defaultKind, fortranType(t))}
}

// traitsOf describes a variable, with the parts of it that matter.
func traitsOf(v *Variable, parts ...Part) []string {
	traits := []string{
		when(v.Place.isStatic(), "static"), when(v.Place != Saved, string(v.Place)), string(v.Form), v.Attribute,
		when(v.isDerived(), "derived type"), when(len(v.Parts) > 1, "two components"),
		when(v.IsThreadprivate, "threadprivate"),
	}
	for _, p := range parts {
		isShifted := slices.ContainsFunc(p.Shape, func(d Dimension) bool { return d.Lower > 1 || d.Lower < 0 })
		traits = append(traits, traitsOfType(p.Type)...)
		traits = append(traits, when(p.Shape != nil, "array"), when(len(p.Shape) > 1, "rank 2"),
			when(isShifted, "lower bound"), when(p.IsAllocatable, "allocatable component"),
			when(p.HasDefault, "default initialisation"), when(p.Bits > 0, "bit-field"))
	}
	return traits
}

// typesIn returns those of an expression's operands.
func (m *Model) typesIn(x *Expression) []Type {
	switch {
	case x == nil:
		return nil
	case x.Reference != nil:
		return []Type{m.partOf(x.Reference).Type}
	case x.Operator != "":
		return append(m.typesIn(x.Left), m.typesIn(x.Right)...)
	}
	return []Type{x.Type}
}

// traitsOfOperand describes an expression in a place where a constant of the type would be the plainest.
func (f *featureList) traitsOfOperand(role string, x *Expression, plainest Type) (traits []string) {
	for _, t := range f.typesIn(x) {
		traits = append(traits, when(t != plainest, role+" of another type"),
			when(t.Category != plainest.Category, role+" of another category"))
	}
	if x != nil {
		traits = append(traits, when(len(x.names()) > 0, "variable "+role), when(x.Operator != "", "compound "+role))
	}
	return traits
}

func (f *featureList) addAtomic(s *Statement) {
	a := s.Atomic
	cell, other := s.Target, s.Into
	form := string(s.Kind)
	operand := s.Value
	switch {
	case a.IsRead:
		cell, other = s.Value.Reference, s.Target
		form = "read"
		operand = nil
	case s.Kind == Assign:
		form = "write"
	case s.Kind == Swap:
		form = "compare"
	}
	part := f.partOf(cell)
	details := slices.Concat(traitsOf(f.variable(cell.Variable), part),
		f.traitsOfOperand("operand", operand, part.Type),
		f.traitsOfOperand("expected value", s.Expected, part.Type))
	details = append(details, a.Order, a.Extra, when(s.Operator != Add, string(s.Operator)),
		when(s.IsReversed, "reversed"),
		when(s.IsTerse, "terse"), when(a.Capture != "", "capture"),
		when(a.Capture != "" && a.Capture != CaptureBefore, "capture "+string(a.Capture)))
	if other != nil {
		details = append(details, when(f.partOf(other).Type != part.Type, "into another type"),
			when(f.partOf(other).Bits > 0, "into a bit-field"))
	}
	f.add("atomic "+form, details)
}

func (f *featureList) addConstruct(s *Statement, around []*Statement) {
	var outer []string
	for _, construct := range around {
		outer = append(outer, construct.leaves()...)
	}
	for _, leaf := range s.leaves() {
		f.add(leaf, nil)
		for _, enclosing := range outer {
			f.add(leaf+" in "+enclosing, nil)
		}
		outer = append(outer, leaf)
		for _, c := range s.Clauses {
			if slices.Contains(clausesOfLeaf[leaf], c.Name) {
				f.addClause(s, c, leaf, around)
			}
		}
		if s.isLoop() && leaf != "parallel" && leaf != "teams" && leaf != "masked" {
			f.addLoops(s, leaf)
		}
		f.addImplicitUses(s, leaf)
	}
}

// addImplicitUses describes the variables that a construct's body has without a clause.
func (f *featureList) addImplicitUses(s *Statement, leaf string) {
	if leaf != "task" && leaf != "taskloop" && leaf != "workshare" && s.clause("default") == nil {
		return
	}
	for _, name := range namesIn(s.Body) {
		if !s.counts(name) && !s.lists(name, sharingClauses...) {
			v := f.variable(name)
			f.add("implicit use in "+leaf, traitsOf(v, v.Parts...))
		}
	}
}

func (f *featureList) addClause(s *Statement, c Clause, leaf string, around []*Statement) {
	plainest := defaultInteger
	if c.Name == "if" || c.Name == "final" {
		plainest.Category = Logical
	}
	details := append(f.traitsOfOperand("value", c.Value, plainest), c.Modifier)
	if c.Name == "num_threads" { // which nearly every parallel region has
		isMany := c.Value.isConstant() && c.Value.Real > 2
		for _, detail := range append(details, when(isMany, "over two")) {
			if detail != "" {
				f.add("num_threads: "+detail, nil)
			}
		}
		return
	}
	details = append(details, when(slices.Index(keywords[c.Name], c.Keyword) > 0, c.Keyword),
		when(c.Value != nil && (c.Keyword != "" || c.Variable != ""), "with a value"),
		when(c.Operator != Add, string(c.Operator)), when(c.IsDeclared, "declared"),
		when(c.Section != nil, "array section"), when(c.ByBlock, "named by its block"))
	if c.Variable != "" {
		v := f.variable(c.Variable)
		details = append(details, traitsOf(v, v.Parts...)...)
		details = append(details, when(s.counts(c.Variable), "the index"))
		for _, construct := range append(slices.Clip(around), s) {
			for _, other := range construct.Clauses {
				isAnother := other.Variable == c.Variable && (construct != s || other.Name != c.Name)
				details = append(details, when(isAnother && other.Name != "shared", "also "+other.Name))
			}
		}
	}
	f.add(c.Name+" on "+leaf, details)
}

func (f *featureList) addLoops(s *Statement, leaf string) {
	details := []string{when(len(s.Loops) > 1, "collapsed"), when(s.isTriangular(), "triangular")}
	for _, l := range s.Loops {
		t := f.variable(l.Index).Parts[0].Type
		isLong := !l.Step.isConstant() || l.Step.Real != 1
		areConstant := l.From.isConstant() && l.To.isConstant()
		isEmpty := areConstant && l.From.Real != l.To.Real && l.From.Real > l.To.Real != l.IsDown
		details = slices.Concat(details, f.traitsOfOperand("bound", l.From, defaultInteger),
			f.traitsOfOperand("bound", l.To, defaultInteger), f.traitsOfOperand("step", l.Step, defaultInteger))
		details = append(details, when(t != defaultInteger, fmt.Sprint(fortranType(t), " index")),
			when(l.IsDown, "downwards"),
			when(isLong, "long step"), when(l.Test == "!=", "!="), when(isEmpty, "no iteration"))
	}
	f.add(leaf, details)
}

// Summary puts the features in a few words, leaving out those that others imply.
func (f Features) Summary() string {
	var subjects []string
	details := map[string][]string{}
	for _, feature := range f {
		subject, detail, hasDetail := strings.Cut(feature, ": ")
		if details[subject] == nil && !slices.Contains(subjects, subject) {
			subjects = append(subjects, subject)
		}
		if hasDetail {
			details[subject] = append(details[subject], detail)
		}
	}
	var phrases []string
	for _, subject := range subjects {
		words := strings.Fields(subject)
		isImplied := slices.ContainsFunc(subjects, func(other string) bool {
			return other != subject && (slices.Contains(strings.Fields(other), subject) ||
				len(words) == 3 && words[1] == "in" && words[2] == "parallel" &&
					strings.HasSuffix(other, " on "+words[0]))
		})
		if details[subject] != nil {
			phrases = append(phrases, subject+" ("+strings.Join(details[subject], ", ")+")")
		} else if !isImplied {
			phrases = append(phrases, subject)
		}
	}
	return strings.Join(phrases, " and ")
}
