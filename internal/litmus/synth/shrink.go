package synth

// The reducer tries edits that make a model smaller or plainer. Those that leave it valid are the candidates,
// so a reproducer is as well defined as the program that it came from.

import (
	"slices"
)

// FirstFailing returns the index of the first model that still shows a defect, or -1.
type FirstFailing func(models []*Model) (int, error)

// Shrink returns a model from which no edit takes anything without losing the defect. If exchanges is set,
// an edit may also put one feature in place of another, so that the forms of one defect come to one model.
func (m *Model) Shrink(exchanges bool, firstFailing FirstFailing) (*Model, error) {
	const mostAtOnce = 16
	seen := map[string]bool{m.Program("").Text: true}
	edits := m.edits(exchanges)
	atOnce := 1
	for next, untried := 0, len(edits); untried > 0; {
		var candidates []*Model
		var positions []int
		for ; untried > 0 && len(candidates) < atOnce; untried-- {
			next %= len(edits)
			if candidate := m.edited(edits[next]); candidate != nil && !seen[candidate.Program("").Text] {
				candidates = append(candidates, candidate)
				positions = append(positions, next)
			}
			next++
		}
		if candidates == nil {
			break
		}
		first, err := firstFailing(candidates)
		if err != nil {
			return nil, err
		}
		atOnce = min(2*atOnce, mostAtOnce)
		if first >= 0 {
			m = candidates[first]
			edits = m.edits(exchanges)
			next, untried = positions[first], len(edits)
			candidates = candidates[:first+1]
			atOnce = 2
		}
		for _, candidate := range candidates {
			seen[candidate.Program("").Text] = true
		}
	}
	return m, nil
}

// An edit changes a clone of the model that it was listed for.
type edit func(m *Model)

// edited returns nil if the result is not valid.
func (m *Model) edited(change edit) *Model {
	m = m.Clone()
	change(m)
	var used []string
	for s := range all(m.Body) {
		used = append(used, s.names()...)
	}
	m.Variables = slices.DeleteFunc(m.Variables, func(v Variable) bool {
		return !slices.Contains(used, v.Name) && !m.isCounted(v.Name)
	})
	if _, invalid := m.Evaluate(); invalid != nil {
		return nil
	}
	return m
}

// edits lists them, those that remove most first.
func (m *Model) edits(exchanges bool) (edits []edit) {
	// Most defects need one variable, or none.
	used := slices.DeleteFunc(slices.Clone(m.Variables), func(v Variable) bool { return m.isCounted(v.Name) })
	for _, kept := range append([]Variable{{}}, used...) {
		edits = append(edits, func(m *Model) { m.keepWhatUses(kept.Name) })
	}
	for _, v := range used {
		edits = append(edits, func(m *Model) { m.Body = without(m.Body, v.Name) })
	}
	edits = append(edits, (*Model).dropSettings, (*Model).dropEmptyConstructs, (*Model).dropAttributes)
	edits = append(edits, m.editsOfStatements(func(*Statement) []func(*Statement) {
		return []func(*Statement){splice(false), splice(true)}
	})...)
	edits = append(edits, m.editsOfStatements(func(s *Statement) []func(*Statement) {
		if s.isSimple() {
			return m.simplerStatements(s, exchanges)
		}
		return slices.Concat(simplerDirectives(s, exchanges), simplerClauses(s, exchanges), simplerLoops(s))
	})...)
	for i := range m.Variables {
		edits = append(edits, m.simplerVariables(&m.Variables[i], exchanges)...)
	}
	return edits
}

// keepWhatUses removes the simple statements and the clauses that have nothing to do with a variable.
func (m *Model) keepWhatUses(name string) {
	related := []string{name}
	for s := range all(m.Body) {
		if s.isSimple() && slices.Contains(s.names(), name) {
			related = append(related, s.names()...)
		}
	}
	for _, v := range m.Variables {
		if !slices.Contains(related, v.Name) && !m.isCounted(v.Name) {
			m.Body = without(m.Body, v.Name)
		}
	}
}

func (m *Model) dropSettings() {
	for s := range all(m.Body) {
		s.Clauses = slices.DeleteFunc(s.Clauses, func(c Clause) bool {
			return c.Variable == "" && !slices.Contains([]string{"num_threads", "sizes", "ordered"}, c.Name)
		})
	}
}

func (m *Model) dropEmptyConstructs() {
	for s := range all(m.Body) {
		if !s.isSimple() && len(namesIn([]Statement{*s})) == 0 {
			splice(false)(s)
		}
	}
	m.Body = flatten(m.Body)
}

func (m *Model) dropAttributes() {
	for i := range m.Variables {
		if v := &m.Variables[i]; !v.IsThreadprivate {
			*v = Variable{Name: v.Name, Parts: v.Parts, Start: v.Start, IsUnset: v.IsUnset}
		}
	}
}

// spliced is the kind of a statement that stands for its body, until an edit ends.
const spliced Kind = "spliced"

func splice(keepsBody bool) func(*Statement) {
	return func(s *Statement) {
		s.Kind = spliced
		if !keepsBody {
			s.Body = nil
		}
		for inner := range all(s.Body) {
			for _, l := range s.Loops {
				inner.rewrite(fixIndex(l))
			}
		}
	}
}

func flatten(body []Statement) (flat []Statement) {
	for _, s := range body {
		s.Body = flatten(s.Body)
		if s.Kind == spliced {
			flat = append(flat, s.Body...)
		} else {
			flat = append(flat, s)
		}
	}
	return flat
}

// editsOfStatements makes an edit of each change that list gives for each statement.
func (m *Model) editsOfStatements(list func(*Statement) []func(*Statement)) (edits []edit) {
	position := 0
	for s := range all(m.Body) {
		own := position
		for _, change := range list(s) {
			edits = append(edits, func(m *Model) {
				change(m.statementAt(own))
				m.Body = flatten(m.Body)
			})
		}
		position++
	}
	return edits
}

func (m *Model) statementAt(position int) *Statement {
	for s := range all(m.Body) {
		if position == 0 {
			return s
		}
		position--
	}
	return nil
}

// without removes the simple statements and the clauses that mention a variable.
func without(body []Statement, name string) []Statement {
	body = slices.DeleteFunc(body, func(s Statement) bool { return s.isSimple() && slices.Contains(s.names(), name) })
	for i := range body {
		s := &body[i]
		s.Clauses = slices.DeleteFunc(s.Clauses, func(c Clause) bool { return c.Variable == name })
		s.Body = without(s.Body, name)
	}
	return body
}

// A rewriting gives what takes the place of a reference, or of an expression's leaf. Either may be nil.
type rewriting struct {
	reference func(r Reference) Reference
	leaf      func(x *Expression) *Expression
}

func (w rewriting) ofReference(r *Reference) *Reference {
	if r == nil || w.reference == nil {
		return r
	}
	own := *r
	own.Subscripts = slices.Clone(r.Subscripts)
	return new(w.reference(own))
}

func (w rewriting) ofExpression(x *Expression) *Expression {
	if x == nil {
		return nil
	}
	own := *x
	own.Reference = w.ofReference(x.Reference)
	own.Left = w.ofExpression(x.Left)
	own.Right = w.ofExpression(x.Right)
	if own.Operator == "" && w.leaf != nil {
		return w.leaf(&own)
	}
	return &own
}

func (s *Statement) rewrite(w rewriting) {
	s.Target = w.ofReference(s.Target)
	s.Into = w.ofReference(s.Into)
	s.Value = w.ofExpression(s.Value)
	s.Expected = w.ofExpression(s.Expected)
	for i := range s.Clauses {
		s.Clauses[i].Value = w.ofExpression(s.Clauses[i].Value)
	}
	for i := range s.Loops {
		l := &s.Loops[i]
		l.From = w.ofExpression(l.From)
		l.To = w.ofExpression(l.To)
		l.Step = w.ofExpression(l.Step)
	}
}

func (m *Model) rewrite(w rewriting) {
	for s := range all(m.Body) {
		s.rewrite(w)
	}
}

// replacing puts an expression in place of a scalar.
func replacing(name string, with *Expression) func(*Expression) *Expression {
	return func(x *Expression) *Expression {
		if x.Reference != nil && x.Reference.Variable == name {
			return with
		}
		return x
	}
}

// shifting changes the subscripts that have an index.
func shifting(index string, change func(*Subscript)) func(Reference) Reference {
	return func(r Reference) Reference {
		for i := range r.Subscripts {
			if r.Subscripts[i].Index == index {
				change(&r.Subscripts[i])
			}
		}
		return r
	}
}

// fixIndex puts a loop's first value in place of its index.
func fixIndex(l Loop) rewriting {
	fix := func(s *Subscript) { *s = Subscript{Offset: s.Offset + int(l.From.Real)} }
	return rewriting{leaf: replacing(l.Index, l.From), reference: shifting(l.Index, fix)}
}

// plainer returns the choices that come before the present one: all if they may be exchanged, and else the first.
func plainer[T comparable](choices []T, present T, exchanges bool) []T {
	earlier := choices[:max(0, slices.Index(choices, present))]
	if exchanges {
		return earlier
	}
	return earlier[:min(1, len(earlier))]
}
