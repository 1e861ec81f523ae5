package synth

// The restrictions of OpenMP and of the languages that can be checked without running a program. Where
// versions of the specification differ, or leave room for doubt, these are the strictest.

import (
	"slices"
	"strings"
)

func (m *Model) checkRules() {
	for i := range m.Variables {
		m.checkVariable(&m.Variables[i])
	}
	var controls, indices, written []string
	for s, around := range all(m.Body) {
		for _, name := range s.names() {
			m.variable(name)
		}
		controls = append(controls, s.controls()...)
		for _, l := range s.Loops {
			require(!slices.Contains(indices, l.Index), "two loops have one index")
			indices = append(indices, l.Index)
		}
		if s.isSimple() {
			written = append(written, m.checkSimple(s)...)
		} else {
			m.checkConstruct(s)
			m.checkClauses(s)
		}
		checkNesting(s, around)
		for _, c := range s.Clauses {
			if (isReduction(c) || c.Name == "linear" || c.Name == "lastprivate") && !s.counts(c.Variable) {
				written = append(written, c.Variable)
			}
		}
	}
	for _, name := range written {
		require(!slices.Contains(controls, name) && !slices.Contains(indices, name), "it writes an index or a bound")
	}
}

// kindsOf returns those that the language has of a category, the plainest first.
func (m *Model) kindsOf(category Category) []int {
	switch {
	case category == Unsigned && m.isFortran(), category == Character && !m.isFortran():
		return nil
	case category == Character:
		return []int{defaultKind, 1, 3}
	case category == Logical && m.isFortran():
		return []int{defaultKind, 1, 2, 8}
	case category == Logical:
		return []int{defaultKind} // which stands for _Bool
	case category == Real || category == Complex:
		return []int{defaultKind, 8, extendedKind}
	}
	return []int{defaultKind, 8, 2, 1, 16}
}

func (m *Model) checkVariable(v *Variable) {
	isArray := !v.isDerived() && !v.isScalar()
	for _, p := range v.Parts {
		require(slices.Contains(m.kindsOf(p.Type.Category), p.Type.Kind), "the language lacks a type")
		require(v.isDerived() || !p.IsAllocatable && !p.HasDefault && p.Bits == 0, "only a component can be so")
		require(!p.IsAllocatable || !p.HasDefault, "an allocatable component has a default")
		require(p.Bits == 0 || p.Type.isIntegral() && p.Shape == nil && p.Bits < 8*p.Type.Kind && p.Type.Kind <= 8,
			"a bit-field is not of an integer")
		if m.isFortran() {
			require(p.Bits == 0, "Fortran has no bit-field")
			continue
		}
		startsElsewhere := slices.ContainsFunc(p.Shape, func(d Dimension) bool { return d.Lower != 0 })
		require(!p.IsAllocatable && !p.HasDefault && !startsElsewhere, "C has no such component or array")
	}
	areAdjacent := len(v.Parts) > 1 && v.Parts[0].Bits > 0 && v.Parts[1].Bits > 0
	require(!areAdjacent, "two bit-fields are one memory location")
	require(v.Form != Automatic || isArray && v.Place == "", "only a local array can be automatic")
	require(v.Form != AssumedShape || isArray && v.Place == Argument, "only an argument can assume a shape")
	require(!v.IsThreadprivate || v.Place.isStatic(), "only a static variable can be threadprivate")
	require(v.Place != InCommon || !v.isDerived() && v.Form != Allocatable, "it cannot be in a common block")
	switch v.Attribute {
	case "optional":
		require(v.Place == Argument, "only an argument can be optional")
	case "value":
		require(v.Place == Argument && !isArray && !v.hasAllocation(), "it cannot be passed by value")
	case "target":
		require(m.isFortran() && v.Form != Pointer, "it cannot be a target")
	}
	if !m.isFortran() {
		require(v.Place == "" || v.Place == Saved || v.Place == InModule, "C has no such place")
		isPointer := v.Form == Pointer && isArray && len(v.Parts[0].Shape) == 1 && v.Place == ""
		require(v.Form == "" || v.Form == Automatic || isPointer, "C has no such form")
	}
}

func (m *Model) isElement(r *Reference) bool { return len(r.Subscripts) == len(m.partOf(r).Shape) }

// checkSimple returns the variables that the statement writes.
func (m *Model) checkSimple(s *Statement) (written []string) {
	if s.Kind == Print || s.Kind == Bounds {
		isWholeArray := s.Target.Subscripts == nil && m.partOf(s.Target).Shape != nil
		require(s.Kind == Print || m.isFortran() && isWholeArray, "only Fortran's arrays have bounds")
		return nil
	}
	require(m.isFortran() || m.isElement(s.Target), "C cannot assign an array")
	require(s.Kind != Swap || s.Atomic != nil, "a swap is not atomic")
	require(!s.IsTerse || !m.isFortran(), "Fortran has one spelling")
	require(!s.IsReversed || s.Kind != Assign, "an assignment has no operands to reverse")
	if s.Atomic == nil {
		return []string{s.Target.Variable}
	}
	m.checkAtomic(s)
	if s.Atomic.Capture != "" {
		return []string{s.Target.Variable, s.Into.Variable}
	}
	return []string{s.Target.Variable}
}

func (m *Model) checkAtomic(s *Statement) {
	a := s.Atomic
	operands := slices.Concat(s.Value.names(), s.Expected.names())
	require(!slices.Contains(operands, s.Target.Variable), "an atomic's expression uses its variable")
	cells := []*Reference{s.Target}
	if a.IsRead {
		require(s.Kind == Assign && s.Value.Reference != nil && a.Capture == "", "it is no atomic read")
		cells = append(cells, s.Value.Reference)
	}
	require((a.Capture != "") == (s.Into != nil), "a capture has no variable")
	if a.Capture != "" {
		require(s.Into.Variable != s.Target.Variable && !slices.Contains(operands, s.Into.Variable),
			"it captures into an operand")
		isCapture := s.Kind == Swap || a.Capture == CaptureBefore || a.Capture == CaptureAfter && s.Kind == Update
		require(isCapture, "it is no capture")
		require(a.Capture != CaptureResult || !m.isFortran(), "Fortran captures a logical")
		cells = append(cells, s.Into)
	}
	for _, r := range cells {
		part := m.partOf(r)
		isAllocatable := part.Shape == nil &&
			(part.IsAllocatable || part.Name == "" && m.variable(r.Variable).Form == Allocatable)
		require(m.isElement(r) && part.Type.Category != Character && !isAllocatable, "it cannot be accessed atomically")
	}
	require(m.isFortran() || s.Operator != And && s.Operator != Or, "C has no logical atomic update")
	isWrite := s.Kind == Assign && !a.IsRead && a.Capture == ""
	require(!a.IsRead || a.Order != "release", "a read releases")
	require(!isWrite || a.Order != "acquire", "a write acquires")
	compares := s.Kind == Swap || !m.isFortran() && (s.Operator == Min || s.Operator == Max)
	require(compares || !strings.HasPrefix(a.Extra, "fail"), "only a comparison can fail")
	require(a.Extra != "weak" || a.Capture == CaptureResult, "a weak comparison cannot be tried again")
}

func (m *Model) checkConstruct(s *Statement) {
	standsAlone := slices.Contains(standingAlone, s.Kind) && s.Body == nil
	require(standsAlone || slices.Contains(directives, s.Kind), "it is no directive")
	require(m.isFortran() || !s.has("workshare"), "C has no workshare")
	require(s.isLoop() == (len(s.Loops) > 0) && (len(s.Loops) < 2 || !s.runsInOrder()), "it has the wrong loops")
	require(!s.has("sections") || len(s.Body) > 0, "sections has none")
	require(s.Kind != "tile" || s.clause("sizes") != nil, "tile has no sizes")
	for _, l := range s.Loops {
		index := m.variable(l.Index)
		isPlain := index.Form == "" && index.Attribute == "" && !index.IsThreadprivate && index.Place == ""
		require(index.isScalar() && index.Parts[0].Type.isIntegral() && isPlain, "it is no index")
		require(l.Test == "" || !m.isFortran(), "Fortran has one test")
		require(!s.runsInOrder() || m.isLoopsOwn(l.Index), "the index of a sequential loop is used outside it")
	}
	if s.isTriangular() {
		inner := s.Loops[1]
		hasUnitSteps := inner.Step.isConstant() && inner.Step.Real == 1 && s.Loops[0].Step.isConstant() &&
			inner.Test != "!="
		require(m.variable(inner.Index).Parts[0].Type == m.variable(s.Loops[0].Index).Parts[0].Type && hasUnitSteps,
			"a triangular loop has two types or a long step")
		for _, name := range strings.Fields("schedule ordered dist_schedule grainsize num_tasks") {
			require(s.clause(name) == nil, "a triangular loop has a schedule")
		}
	}
}

// exclusiveClauses cannot be on one directive.
var exclusiveClauses = [][2]string{
	{"nowait", "copyprivate"}, {"order", "ordered"}, {"order", "safelen"}, {"safelen", "simdlen"},
	{"grainsize", "num_tasks"}, {"nogroup", "reduction"},
}

func (m *Model) checkClauses(s *Statement) {
	allowed := s.allowedClauses()
	controls := s.controls()
	for i, c := range s.Clauses {
		require(slices.Contains(allowed, c.Name), "the directive lacks a clause")
		for _, earlier := range s.Clauses[:i] {
			require(mayJoin(s, earlier, c), "two clauses clash")
		}
		if c.Variable != "" {
			m.checkListClause(s, c)
			isKept := c.Name == "shared" || c.Name == "firstprivate" && s.clause("linear") == nil ||
				s.counts(c.Variable)
			require(isKept || !slices.Contains(controls, c.Variable), "a bound is privatised")
		}
		needsConstant := slices.Contains([]string{"safelen", "simdlen", "sizes", "partial"}, c.Name)
		require(!needsConstant || c.Value.isConstant(), "a clause needs a constant")
	}
	for _, pair := range exclusiveClauses {
		require(s.clause(pair[0]) == nil || s.clause(pair[1]) == nil, "two clauses exclude each other")
	}
	hasDefault := s.keyword("default") != "" && s.keyword("default") != "shared"
	require(!hasDefault || len(controls) == 0, "a bound is privatised by default")
	if c := s.clause("schedule"); c != nil {
		require(c.Value == nil || c.Keyword != "auto" && c.Keyword != "runtime", "the schedule has no chunks")
		require(c.Modifier != "nonmonotonic" || s.clause("ordered") == nil, "an ordered loop is not monotonic")
	}
	require(s.clause("ordered") == nil || !s.has("teams") && !s.has("simd"), "it cannot be ordered")
	require(s.clause("copyin") == nil || !s.has("teams"), "a league has no threadprivate variable")
}

func mayJoin(s *Statement, a, b Clause) bool {
	if a.Variable != b.Variable || a.Variable == "" {
		return a.Name != b.Name || a.Variable != b.Variable
	}
	isFirstAndLast := a.Name == "firstprivate" && b.Name == "lastprivate" && b.Modifier == "" && !s.has("teams")
	isSharing := func(c Clause) bool { return slices.Contains(sharingClauses, c.Name) || c.Name == "copyprivate" }
	return isFirstAndLast || a.Name != b.Name && (!isSharing(a) || !isSharing(b))
}

func (m *Model) checkListClause(s *Statement, c Clause) {
	v := m.variable(c.Variable)
	isCopy := c.Name == "copyin" || c.Name == "copyprivate"
	require(v.IsThreadprivate == isCopy || c.Name == "copyprivate", "only some clauses take a threadprivate variable")
	require(v.Form != Pointer || !isCopy && c.Name != "lastprivate" && c.Name != "linear", "it copies an association")
	require(!c.ByBlock || v.Place == InCommon && !isReduction(c) && c.Name != "linear" && c.Name != "depend" &&
		c.Name != "nontemporal" && c.Name != "allocate", "it cannot name a common block")
	require(!s.counts(v.Name) || c.Name == "lastprivate" && c.Modifier == "" || c.Name == "private" && !s.has("simd"),
		"an index has another attribute")
	switch {
	case c.Name == "linear":
		require(v.isScalar() && v.Parts[0].Type.isIntegral() && !s.has("teams"), "it cannot be linear")
	case c.Modifier == "conditional":
		isFlat := !slices.ContainsFunc(s.Body, func(inner Statement) bool {
			return !inner.isSimple() && inner.Kind != "section"
		})
		require(v.isScalar() && v.Form == "" && v.Parts[0].Type.Category != Character && isFlat,
			"it cannot be conditional")
		require(!s.has("taskloop") && !s.has("teams"), "the directive has no conditional lastprivate")
	case c.Name == "allocate":
		require(s.lists(v.Name, "private", "firstprivate") && !v.hasAllocation(), "it has no copy to allocate")
	case isReduction(c):
		m.checkReduction(s, c, v)
	}
}

func (m *Model) checkReduction(s *Statement, c Clause, v *Variable) {
	part := v.Parts[0]
	require(m.accepts(c.Operator, part.Type, part.Type) && slices.Contains(reductionOperators, c.Operator),
		"the type lacks the reduction")
	if c.IsDeclared {
		isSimple := len(v.Parts) == 1 && !part.IsAllocatable && part.Bits == 0 && (part.Shape == nil || !v.isDerived())
		require(isSimple && (c.Operator == Add || c.Operator == Multiply), "it cannot be declared")
	} else {
		require(!v.isDerived(), "a derived type needs a declared reduction")
	}
	if c.Section != nil {
		require(len(part.Shape) == 1 && v.Form != AssumedShape, "it has no contiguous section")
		require(c.Section.Lower >= part.Shape[0].Lower && c.Section.upper() <= part.Shape[0].upper(),
			"it leaves its array")
	} else {
		require(m.isFortran() || v.Form != Pointer, "C reduces only a section of a pointer")
	}
	takesTasks := slices.Contains([]Kind{"parallel", "do", "sections", "parallel do", "parallel sections"}, s.Kind)
	require(c.Modifier != "task" || takesTasks && s.clause("nowait") == nil, "the reduction cannot take tasks")
}

var reductionOperators = []Operator{Add, Multiply, Max, Min, BitAnd, BitOr, BitXor, And, Or, Eqv, Neqv}

// checkNesting takes the statements around one, from the outermost.
func checkNesting(s *Statement, around []*Statement) {
	around = slices.DeleteFunc(slices.Clone(around), func(outer *Statement) bool { return outer.Kind == Sequential })
	parent := &Statement{}
	if len(around) > 0 {
		parent = around[len(around)-1]
	}
	require(parent.has("sections") == (s.Kind == "section"), "a section is out of place")
	require(!s.has("teams") || len(around) == 0, "a league is inside another construct")
	if slices.Contains(worksharing, s.Kind) || s.Kind == "barrier" {
		require(parent.Kind == "parallel", "it is not directly in a parallel region")
	}
	if s.leaves()[0] == "masked" {
		require(parent.Kind == "parallel" || parent.Kind == "scope", "masked is not directly in a parallel region")
	}
	if s.Kind == "ordered" {
		count := 0
		for inner := range all(parent.Body) {
			if inner.Kind == "ordered" {
				count++
			}
		}
		isDirect := slices.ContainsFunc(parent.Body, func(inner Statement) bool { return inner.Kind == "ordered" })
		require(parent.clause("ordered") != nil && count == 1 && isDirect, "an ordered region is out of place")
	}
	isAssignment := s.isSimple() && s.Kind != Print && s.Kind != Bounds
	for _, outer := range around {
		switch {
		case outer.has("loop") || outer.clause("order") != nil:
			require(isAssignment && s.Atomic == nil, "it cannot be in a concurrent loop")
		case outer.has("workshare"):
			require(isAssignment, "it cannot be in workshare")
		case outer.has("simd") || outer.has("teams"):
			require(isAssignment || s.Kind == Sequential || s.Kind == "simd", "it cannot be in simd or in a league")
		case outer.Kind == "critical" || outer.Kind == "ordered":
			require(s.isSimple(), "it could wait while it holds a lock")
		}
	}
}
