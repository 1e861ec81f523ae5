package synth

// A program grows by random edits, each of which is kept if the result is valid. This file makes the
// constructs and their settings, and idioms.go the variables and what is done with them.

import (
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/litmus/driver"
	"github.com/irsift/irsift/internal/stats"
)

// Languages are those that a model can be in.
var Languages = []driver.Language{driver.Fortran, driver.C}

type generator struct {
	*Model  // which is replaced by each edit that is kept
	random  *rand.Rand
	avoided []Features
	sites   int                  // how many constructs have an id
	ranges  map[string]Dimension // of each index's values
}

// Generate returns a valid model that does not have all the features of any of the avoided sets.
func Generate(language driver.Language, seed uint64, avoided []Features) *Model {
	g := &generator{
		Model:   &Model{Language: language},
		random:  rand.New(rand.NewPCG(seed, 0)),
		avoided: avoided,
		ranges:  map[string]Dimension{},
	}
	const tries = 12
	repeat := func(count int, step func() bool) {
		for done, tried := 0, 0; done < count && tried < tries*count; tried++ {
			if step() {
				done++
			}
		}
	}
	repeat(pick(g, 1, 2, 2, 2, 3), func() bool { return g.addConstruct(g.sites) })
	if g.oneIn(4) {
		repeat(1, func() bool { return g.addConstruct(g.random.IntN(g.sites + 1)) })
	}
	repeat(g.random.IntN(4), g.addSetting)
	repeat(1+g.random.IntN(3), g.addIdiom)
	if g.oneIn(3) {
		repeat(1+g.random.IntN(2), g.addAtomic)
	}
	return g.Model
}

func (g *generator) oneIn(n int) bool { return g.random.IntN(n) == 0 }

// pick returns one of the choices, of which some may be there twice to weigh more.
func pick[T any](g *generator, choices ...T) T { return stats.Pick(g.random, choices) }

// rarely returns one of the choices once in n times, and otherwise the zero value.
func rarely[T any](g *generator, n int, choices ...T) (choice T) {
	if g.oneIn(n) {
		choice = pick(g, choices...)
	}
	return choice
}

// try keeps an edit of the model if that leaves it valid.
func (g *generator) try(edit func()) bool {
	before := g.Model
	g.Model = before.Clone()
	edit()
	_, invalid := g.Evaluate()
	if invalid != nil || len(g.avoided) > 0 && g.Features().HasAny(g.avoided) {
		g.Model = before
	}
	return g.Model != before
}

// nest returns the construct that has the id, after those that are around it. The id zero is the procedure's.
func (g *generator) nest(id int) []*Statement {
	for s, around := range all(g.Body) {
		if s.id == id && id != 0 {
			return append(slices.Clip(around), s)
		}
	}
	return nil
}

func (g *generator) bodyOf(id int) *[]Statement {
	if nest := g.nest(id); nest != nil {
		return &nest[len(nest)-1].Body
	}
	return &g.Body
}

func (g *generator) add(id int, statements ...Statement) {
	body := g.bodyOf(id)
	*body = append(*body, statements...)
}

// declare adds a variable, under the first of the names that is free.
func (g *generator) declare(v Variable, names string) string {
	for _, suffix := range []string{"", "2", "3", "4", "5", "6", "7", "8", "9"} {
		for _, letter := range names {
			v.Name = string(letter) + suffix
			if !g.hasAny(func(other Variable) bool { return other.Name == v.Name }) {
				g.Variables = append(g.Variables, v)
				return v.Name
			}
		}
	}
	panic("a model has too many variables") // which the numbers of edits rule out
}

// addConstruct puts one inside another, which is then the last to have an id.
func (g *generator) addConstruct(inside int) bool {
	kinds := slices.Concat(teamLoops, teamBlocks, taskLoops, serialLoops, []Kind{"task", "task", "taskgroup"})
	nest := g.nest(inside)
	switch {
	case nest == nil:
		kinds = slices.Concat(kinds, leagueLoops, slices.Repeat([]Kind{"parallel", "parallel", "parallel do"}, 9))
	case nest[len(nest)-1].Kind == "parallel":
		kinds = slices.Concat(kinds, slices.Repeat(worksharing, 5),
			slices.Repeat([]Kind{"do", "do", "single", "masked"}, 5))
		kinds = append(kinds, "masked taskloop")
	default:
		kinds = slices.Concat(kinds, slices.Repeat([]Kind{"task", "task", "taskloop", "taskgroup"}, 3))
	}
	sites := g.sites
	isKept := g.try(func() {
		s := g.construct(pick(g, kinds...))
		g.add(inside, s)
		if s.Kind == "task" && !g.oneIn(3) {
			g.add(inside, Statement{Kind: "taskwait"})
		}
	})
	if !isKept {
		g.sites = sites
	}
	return isKept
}

func (g *generator) construct(kind Kind) Statement {
	g.sites++
	s := Statement{Kind: kind, id: g.sites}
	if s.isLoop() {
		s.Loops = []Loop{g.loop()}
		if !s.runsInOrder() && g.oneIn(5) {
			s.Loops = append(s.Loops, g.innerLoop(s.Loops[0]))
		}
	}
	if s.has("sections") {
		for range 2 + g.random.IntN(2) {
			s.Body = append(s.Body, g.construct("section"))
		}
	}
	if s.has("parallel") {
		s.Clauses = append(s.Clauses, Clause{Name: "num_threads", Value: g.count(pick(g, 1, 2, 2, 2, 2, 3, 3, 5))})
	}
	if kind == "tile" {
		s.Clauses = append(s.Clauses, g.setting("sizes"))
	}
	return s
}

// typeOf returns any of a category that the language has.
func (g *generator) typeOf(categories ...Category) Type {
	lacks := func(c Category) bool { return g.kindsOf(c) == nil }
	category := pick(g, slices.DeleteFunc(categories, lacks)...)
	if g.oneIn(2) {
		return Type{Category: category, Kind: defaultKind}
	}
	return Type{Category: category, Kind: pick(g, g.kindsOf(category)...)}
}

// count returns an expression that has the value, and now and then another type or a variable.
func (g *generator) count(n int) *Expression {
	if !g.oneIn(5) {
		return integer(n)
	}
	t := g.typeOf(Integer, Integer, Unsigned)
	if g.oneIn(3) {
		return constant(numbered(t, n))
	}
	return nameOf(g.declare(Variable{Parts: []Part{{Type: t}}, Start: n}, "nm"))
}

// large returns a number not far below the largest that a model may have of a type.
func large(t Type) int {
	const room = 24
	if !t.isIntegral() {
		return 1000
	}
	bits := min(8*t.Kind, 40)
	if t.Category == Integer {
		bits--
	}
	return 1<<bits - room
}

func (g *generator) loop() Loop {
	t := defaultInteger
	if g.oneIn(3) {
		t = g.typeOf(Integer, Integer, Unsigned)
	}
	low := pick(g, 1, 1, 1, 1, 0, 2, -2, large(t))
	step := pick(g, 1, 1, 1, 2, 3)
	high := low + pick(g, -1, 0, 1, 2, 2, 3, 3, 3, 4, 5, 6)
	bound := func(n int) *Expression {
		if n > large(Type{Category: Integer, Kind: 2}) {
			return constant(numbered(t, n))
		}
		return g.count(n)
	}
	l := Loop{Index: g.declare(Variable{Parts: []Part{{Type: t}}, IsUnset: true}, "ijk"), Step: g.count(step)}
	l.From = bound(low)
	l.To = bound(high)
	l.IsDown = g.oneIn(4)
	if l.IsDown {
		l.From, l.To = l.To, l.From
	}
	if !g.isFortran() {
		l.Test = pick(g, "", "<", "<", "!=")
	}
	g.ranges[l.Index] = Dimension{Lower: low, Extent: max(1, high-low+1)}
	return l
}

// innerLoop returns one to collapse, which may take a bound from the outer one.
func (g *generator) innerLoop(outer Loop) Loop {
	if !g.oneIn(3) {
		return g.loop()
	}
	index := g.declare(*g.variable(outer.Index), "ijk")
	g.ranges[index] = g.ranges[outer.Index]
	inner := Loop{Index: index, From: outer.From, To: outer.To, Step: integer(1), IsDown: outer.IsDown}
	if g.oneIn(2) {
		inner.From = nameOf(outer.Index)
	} else {
		inner.To = nameOf(outer.Index)
	}
	return inner
}

// keywords has those of each clause that takes one, the plainest first.
var keywords = map[string][]string{
	"schedule":      {"static", "dynamic", "guided", "auto", "runtime"},
	"dist_schedule": {"static"},
	"default":       {"shared", "firstprivate", "private"},
	"proc_bind":     {"close", "spread"},
	"order":         {"concurrent"},
	"name":          {"guard"},
	"depend":        {"inout", "in", "out"},
}

// setting returns a clause that has no variable.
func (g *generator) setting(name string) Clause {
	c := Clause{Name: name}
	if keywords[name] != nil {
		c.Keyword = pick(g, keywords[name]...)
	}
	small := 1 + g.random.IntN(3)
	switch name {
	case "schedule":
		c.Modifier = rarely(g, 4, "monotonic", "nonmonotonic", "simd")
		fallthrough
	case "dist_schedule":
		if g.oneIn(2) {
			c.Value = g.count(small)
		}
	case "if", "final":
		condition := numbered(g.typeOf(Logical), small)
		c.Value = constant(condition)
		if g.oneIn(2) {
			c.Value = nameOf(g.declare(Variable{Parts: []Part{{Type: condition.Type}}, Start: small}, "nm"))
		}
	case "grainsize", "num_tasks":
		c.Modifier = rarely(g, 4, "strict")
		c.Value = g.count(small)
	case "num_teams", "priority", "filter":
		c.Value = g.count(small)
	case "safelen", "simdlen", "partial", "sizes":
		c.Value = integer(small + 1)
	}
	return c
}

// anySite returns the id of a construct, most often of the last.
func (g *generator) anySite() int { return max(g.random.IntN(g.sites+1), g.random.IntN(g.sites+1)) }

func (g *generator) addSetting() bool {
	id := g.anySite()
	return g.try(func() {
		nest := g.nest(id)
		if nest == nil || g.oneIn(10) {
			g.add(id, Statement{Kind: pick(g, standingAlone...)})
			return
		}
		s := nest[len(nest)-1]
		names := slices.DeleteFunc(s.allowedClauses(), func(name string) bool {
			return slices.Contains(listClauses, name) || name == "num_threads"
		})
		if slices.Contains(names, "schedule") {
			names = append(names, strings.Fields("schedule schedule schedule ordered")...)
		}
		if len(names) > 0 {
			s.Clauses = append(s.Clauses, g.setting(pick(g, names...)))
		}
	})
}
