package synth

import (
	"strings"
	"testing"

	"github.com/irsift/irsift/internal/litmus/driver"
)

// These build the statements of a model that has the integers x = 1, y = 10 and i, and a pointer p to 4.

func construct(kind Kind, clauses []Clause, body ...Statement) Statement {
	s := Statement{Kind: kind, Clauses: clauses, Body: body}
	if s.isLoop() {
		s.Loops = []Loop{{Index: "i", From: integer(1), To: integer(3), Step: integer(1)}}
	}
	if s.has("parallel") {
		s.Clauses = append(s.Clauses, Clause{Name: "num_threads", Value: integer(2)})
	}
	return s
}

// on takes clauses such as "private x" and "depend x in".
func on(clauses ...string) (parsed []Clause) {
	for _, text := range clauses {
		words := append(strings.Fields(text), "", "")
		c := Clause{Name: words[0], Variable: words[1], Keyword: words[2]}
		if isReduction(c) {
			c.Operator = Add
		}
		parsed = append(parsed, c)
	}
	return parsed
}

func set(name string, to *Expression) Statement {
	return Statement{Kind: Assign, Target: &Reference{Variable: name}, Value: to}
}

func apply(o Operator, name string, operand *Expression) Statement {
	return Statement{Kind: Update, Target: &Reference{Variable: name}, Operator: o, Value: operand}
}

func atomically(s Statement) Statement {
	s.Atomic = &Atomic{}
	return s
}

func show(name string) Statement { return Statement{Kind: Print, Target: &Reference{Variable: name}} }

func TestWhatOpenMPDefines(t *testing.T) {
	type body = []Statement
	i := nameOf("i")
	add := apply(Add, "x", integer(2))
	wait := Statement{Kind: "taskwait"}
	emptyNest := construct("do", nil)
	emptyNest.Loops = []Loop{
		{Index: "i", From: integer(1), To: integer(0), Step: integer(1)},
		{Index: "j", From: integer(1), To: integer(3), Step: nameOf("y")},
	}
	for name, c := range map[string]struct {
		body body
		want string // the output, or part of the error
	}{
		"an update races":    {body{construct("parallel", nil, add)}, "race"},
		"an atomic does not": {body{construct("parallel", nil, atomically(add)), show("x")}, "5"},
		"atomics that do not commute": {
			body{construct("parallel", nil, atomically(add), atomically(apply(Multiply, "x", integer(2))))}, "race",
		},
		"a critical and an atomic": {
			body{construct("parallel", nil, atomically(add), construct("critical", nil, add))}, "race",
		},
		"a private copy has no value": {body{construct("parallel", on("private x"), show("x"))}, "unspecified"},
		"a firstprivate one has": {
			body{construct("parallel", on("firstprivate x"), add, show("x")), show("x")}, "3 3 1",
		},
		"a copy between iterations": {body{construct("parallel do", on("firstprivate x"), add)}, "unspecified"},
		"lastprivate": {
			body{construct("parallel do", on("lastprivate x"), set("x", i)), show("x")}, "3",
		},
		"a lane's copy has no first value": {
			body{construct("parallel do simd", on("firstprivate x", "lastprivate x")), show("x")}, "simd lanes",
		},
		"a lastprivate index": {body{construct("parallel do", on("lastprivate i")), show("i")}, "4"},
		"any other index":     {body{construct("parallel do", nil), show("i")}, "unspecified"},
		"a reduction": {
			body{construct("parallel do", on("reduction x"), apply(Add, "x", i)), show("x")}, "7",
		},
		"a reduction's copy": {
			body{construct("parallel do", on("reduction x"), show("x"))}, "reduction's copy",
		},
		"linear": {
			body{construct("simd", on("linear x"), apply(Add, "x", integer(1))), show("x")}, "4",
		},
		"linear by another step": {body{construct("simd", on("linear x"), add)}, "linear step"},
		"prints in any order":    {body{construct("parallel do", nil, show("i"))}, "race"},
		"prints in order": {
			body{construct("parallel do", on("ordered"), construct("ordered", nil, show("i")))}, "1 2 3",
		},
		"single has a barrier": {
			body{construct("parallel", nil, construct("single", nil, add), show("x"))}, "3 3",
		},
		"but not with nowait": {
			body{construct("parallel", nil, construct("single", on("nowait"), add), show("x"))}, "race",
		},
		"any thread may run single": {
			body{construct("parallel", on("firstprivate x"), construct("single", nil, add), show("x"))}, "unspecified",
		},
		"copyprivate": {
			body{construct("parallel", on("firstprivate x"), construct("single", on("copyprivate x"), add),
				show("x"))}, "3 3",
		},
		"a task copies a local": {body{construct("task", nil, add), wait, show("x")}, "1"},
		"a task is not awaited": {body{construct("task", on("shared x"), add), show("x"), wait}, "race"},
		"two tasks race": {
			body{construct("task", on("shared x"), add), construct("task", on("shared x"), show("x")), wait}, "race",
		},
		"unless one depends on the other": {
			body{
				construct("task", on("shared x", "depend y out"), add),
				construct("task", on("shared x", "depend y in"), show("x")), wait,
			}, "3",
		},
		"a task outlives what it shares": {
			body{construct("parallel", on("firstprivate x"), construct("task", on("shared x")))}, "outlives",
		},
		"or a copy of a pointer": {
			body{construct("parallel", on("firstprivate p"), construct("task", on("shared p")))}, "outlives",
		},
		"a pointer's copy that is awaited": {
			body{construct("parallel", on("firstprivate p"), construct("task", on("shared p")), wait), show("p")}, "4",
		},
		"unless it is awaited": {
			body{construct("parallel", on("firstprivate x"), construct("task", on("shared x")), wait), show("x")}, "1",
		},
		"an empty nest": {body{construct("parallel", nil, emptyNest), show("x")}, "1"},
		"still reads its inner step": {
			body{construct("parallel", []Clause{{Name: "default", Keyword: "private"}}, emptyNest)}, "unspecified",
		},
		"an overflow":             {body{apply(Multiply, "y", integer(1<<30))}, "overflows"},
		"a barrier inside a loop": {body{construct("parallel do", nil, Statement{Kind: "barrier"})}, "not directly"},
	} {
		m := &Model{Language: driver.Fortran, Body: c.body, Variables: []Variable{
			{Name: "x", Parts: []Part{{Type: defaultInteger}}, Start: 1},
			{Name: "y", Parts: []Part{{Type: defaultInteger}}, Start: 10},
			{Name: "p", Parts: []Part{{Type: defaultInteger}}, Start: 4, Form: Pointer},
			{Name: "j", Parts: []Part{{Type: defaultInteger}}, IsUnset: true},
			{Name: "i", Parts: []Part{{Type: defaultInteger}}, IsUnset: true},
		}}
		output, err := m.Evaluate()
		if err == nil && output != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q and %v, want %q", name, output, err, c.want)
		}
	}
}

func TestWhatTheLanguagesDefine(t *testing.T) {
	type body = []Statement
	number := func(category Category, kind, n int) *Expression {
		return constant(numbered(Type{Category: category, Kind: kind}, n))
	}
	reducing := func(operand *Expression) body {
		once := construct("single", nil, apply(Add, "x", operand))
		return body{construct("parallel", on("reduction x"), once), show("x")}
	}
	loopTo := func(bound *Expression) body {
		loop := construct("parallel do", nil)
		loop.Loops[0].To = bound
		return body{loop}
	}
	unsigned := Part{Type: Type{Category: Unsigned, Kind: 4}}
	texts := func(n int) Part {
		return Part{Type: Type{Category: Character, Kind: 4}, Shape: []Dimension{{Lower: 1, Extent: n}}}
	}
	for name, c := range map[string]struct {
		language driver.Language
		x        Part
		body     body
		want     string // part of the error, if there is one
	}{
		"an unsigned copy plus a float":    {driver.C, unsigned, reducing(number(Real, 4, 1)), ""},
		"an unsigned copy goes below zero": {driver.C, unsigned, reducing(number(Real, 4, -1)), "negative"},
		"a wider bound in Fortran":         {driver.Fortran, texts(1), loopTo(number(Integer, 8, 3)), ""},
		"a wider bound in C":               {driver.C, unsigned, loopTo(number(Integer, 8, 3)), "index's type"},
		"a short text":                     {driver.Fortran, texts(5), body{show("x")}, ""},
		"a long text":                      {driver.Fortran, texts(25), body{show("x")}, "into lines"},
	} {
		m := &Model{Language: c.language, Body: c.body, Variables: []Variable{
			{Name: "x", Parts: []Part{c.x}, Start: 1},
			{Name: "i", Parts: []Part{{Type: defaultInteger}}, IsUnset: true},
		}}
		_, err := m.Evaluate()
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}
