package fuzz

// This file proposes preconditions for the guesses that a failure may come from. They are heuristics, drawn from
// how kernels are usually called. suggest.go finds out which of them work.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/lazy"
)

// proposals returns for each suspect the preconditions that a caller might mean, the likeliest first. What merely
// starves the kernel, such as one thread or one element, is no precondition, and is not among them.
func (p *prober) proposals(ctx context.Context, suspects []guess) (all [][]manifest.Spec) {
	const most = 8
	if text := p.Kernel.Site(p.fault.Actor.Site).Assertion; text != "" {
		all = append(all, []manifest.Spec{requirement("%s", text)})
	}
	// A shared array is mostly sized for one block. Elsewhere bad values are likelier than a short buffer.
	rank := func(g guess) guessKind {
		if g.kind == blockGuess && p.Kernel.Variable(p.fault.Object).Space == abi.Shared {
			return -1
		}
		return g.kind
	}
	suspects = slices.Clone(suspects[:min(most, len(suspects))])
	slices.SortStableFunc(suspects, func(a, b guess) int { return cmp.Compare(rank(a), rank(b)) })
	for _, g := range suspects {
		switch g.kind {
		case scalarGuess:
			all = append(all, p.proposeForScalar(ctx, g))
		case contentsGuess:
			all = append(all, p.proposeContents(ctx, g))
		case blockGuess:
			all = append(all, p.proposeBlocks())
		case gridGuess:
			all = append(all, p.proposeGrids())
		case pointerGuess:
			all = append(all, p.proposeExtents(g))
		case sharedBytesGuess: // it already has what a block gets without asking
		}
	}
	return all
}

func textf(format string, args ...any) manifest.Text {
	return manifest.Text{Value: fmt.Sprintf(format, args...)}
}

func exactly(format string, args ...any) manifest.Range {
	return manifest.Range{Values: []manifest.Text{textf(format, args...)}}
}

func between(least, greatest string) manifest.Range {
	return manifest.Range{Min: manifest.Text{Value: least}, Max: manifest.Text{Value: greatest}}
}

func requirement(format string, args ...any) manifest.Spec {
	return manifest.Spec{Require: []manifest.Text{textf(format, args...)}}
}

func argSpec(arg manifest.Arg) manifest.Spec { return manifest.Spec{Args: []manifest.Arg{arg}} }

// withRanges returns the guess's entry with each of the ranges.
func (p *prober) withRanges(g guess, ranges ...manifest.Range) (specs []manifest.Spec) {
	for _, r := range ranges {
		arg := p.Spec.Arg(g.name)
		arg.Range = r
		specs = append(specs, argSpec(arg))
	}
	return specs
}

const allThreads = "gridDim.x * blockDim.x"

var floatRanges = []manifest.Range{between("-1", "1"), between("0", "1"), between("0", "0.99"), between("0.01", "100")}

// integerArgs returns the integers among the arguments, but for one.
func (p *prober) integerArgs(except string) (names []string) {
	const most = 6
	for _, slot := range p.Slots {
		if t := slot.Type; t.IsInteger() && t.Size > 1 && len(t.Enum) == 0 && slot.Name != except {
			names = append(names, slot.Name)
		}
	}
	return names[:min(most, len(names))]
}

// objectLength returns an expression for the elements of the memory that the fault is in, or "" if it has none.
func (p *prober) objectLength() string {
	if b := p.BufferOf(p.fault.Object); b != nil {
		if p.failing.IsOversized(b) {
			return ""
		}
		return "len(" + b.Name + ")"
	}
	if size := uint64(p.Kernel.Site(p.fault.Actor.Site).Size); size > 0 && p.fault.ObjectSize > size {
		return fmt.Sprint(p.fault.ObjectSize / size)
	}
	return ""
}

// indexRange returns the range of an index into so many elements.
func indexRange(length string) manifest.Range {
	var number int64
	if _, err := fmt.Sscan(length, &number); err == nil {
		return between("0", fmt.Sprint(number-1))
	}
	return between("0", length+" - 1")
}

// outcomeWith returns what comes of the failing case with one guess changed.
func (p *prober) outcomeWith(ctx context.Context, g guess, s override) outcome {
	i := slices.IndexFunc(p.guesses, func(other guess) bool { return other.kind == g.kind && other.name == g.name })
	got, _ := p.try(ctx, p.unchanged().with(i, s))
	return got
}

// safeEnumerators returns those that do not fail, in the order of their values.
func (p *prober) safeEnumerators(ctx context.Context, g guess, t *abi.Type) (safe manifest.Range) {
	names := slices.Sorted(maps.Keys(t.Enum))
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(t.Enum[a], t.Enum[b]) })
	for _, name := range names {
		if p.outcomeWith(ctx, g, g.setNumber(float64(t.Enum[name]))) != fails {
			safe.Values = append(safe.Values, manifest.Text{Value: name})
		}
	}
	return safe
}

var namesThreads = lazy.Regexp(`(?i)block_?(size|dim)|threads`)

func (p *prober) proposeForScalar(ctx context.Context, g guess) (specs []manifest.Spec) {
	t := g.slot.Type
	switch {
	case t.IsFloat():
		return p.withRanges(g, floatRanges...)
	case t.Kind == abi.Bool:
		return p.withRanges(g, exactly("false"), exactly("true"))
	case len(t.Enum) > 0:
		return p.withRanges(g, p.safeEnumerators(ctx, g, t))
	}
	if namesThreads().MatchString(g.name) {
		specs = p.withRanges(g, exactly("blockDim.x"))
	}
	if length := p.objectLength(); length != "" && p.fault.Kind == device.OutOfBounds {
		specs = append(specs, p.withRanges(g, between("0", length), indexRange(length))...)
	}
	ranges, values := p.safeNumbers(ctx, g)
	specs = append(specs, p.withRanges(g, ranges...)...)
	largestFactor := 32
	if drafted, err := strconv.Atoi(p.Spec.Arg(g.name).Range.Max.Value); err == nil {
		largestFactor = min(largestFactor, drafted/2) // a larger one would leave one value of a draft's short range
	}
	for factor := 2; factor <= largestFactor; factor *= 2 {
		specs = append(specs, requirement("%s %% %d == 0", g.name, factor))
	}
	specs = append(specs, requirement("%s %% blockDim.x == 0", g.name))
	for _, other := range append(p.integerArgs(g.name), "blockDim.x") {
		for _, relation := range []string{"<=", ">=", "<", ">"} {
			specs = append(specs, requirement("%s %s %s", g.name, relation, other))
		}
	}
	return append(specs, p.withRanges(g, values...)...)
}

// safeNumbers returns ranges that end just short of the failing value, and single values that pass.
func (p *prober) safeNumbers(ctx context.Context, g guess) (ranges, values []manifest.Range) {
	// The range of a limit, or of a lone value, that a caller might mean.
	const (
		smallest = 8
		largest  = 1 << 20
	)
	drafted := p.Spec.Arg(g.name).Range
	failing := p.failing.Values[g.slot.Var]
	var below, above []int64
	for _, number := range slices.Concat(p.compared, commonNumbers) {
		value := bitsOf(g.slot.Type, number)
		if value < 0 || value > largest || p.outcomeWith(ctx, g, g.setNumber(number)) < avoids {
			continue
		}
		if value < failing {
			below = append(below, value)
		} else {
			above = append(above, value)
		}
		if value >= smallest && p.fault.Kind == device.Assertion && slices.Contains(p.compared, number) {
			values = append(values, exactly("%d", value))
		}
	}
	// Little enough work hides a race or fits a guessed length, but that is no limit that a caller would know of.
	faulty := p.BufferOf(p.fault.Object)
	inGuessed := faulty != nil && faulty.Assumed
	if len(below) > 0 && !p.fault.IsRace() && !p.fault.ReadsGarbage() && !inGuessed {
		if greatest := p.bisect(ctx, g, slices.Max(below), failing); greatest >= smallest {
			ranges = append(ranges, between(cmp.Or(drafted.Min.Value, "0"), fmt.Sprint(greatest)))
			ranges = append(ranges, between("1", fmt.Sprint(greatest)))
		}
	}
	if len(above) > 0 {
		least := max(0, p.bisect(ctx, g, slices.Min(above), failing))
		ranges = append(ranges, between(fmt.Sprint(least), drafted.Max.Value))
		accessSize := max(1, p.Kernel.Site(p.fault.Actor.Site).Size)
		if length := p.fault.ObjectSize / uint64(accessSize); length > 1 {
			ranges = append(ranges, between(fmt.Sprint(least), fmt.Sprint(least+int64(length)-1)))
		}
	}
	return ranges, values
}

// bisect returns the safe value of a scalar that is nearest to a failing one.
func (p *prober) bisect(ctx context.Context, g guess, safe, failing int64) int64 {
	for {
		middle := testcase.Midpoint(safe, failing)
		if middle == safe || middle == failing {
			return safe
		}
		if p.outcomeWith(ctx, g, override{values: map[int]int64{g.slot.Var: middle}}) == fails {
			failing = middle
		} else {
			safe = middle
		}
	}
}

func (p *prober) proposeContents(ctx context.Context, g guess) (specs []manifest.Spec) {
	arg := p.Spec.Arg(g.name)
	t := g.slot.Buffer.Elem
	switch {
	case g.slot.Buffer.Out:
		arg.Role = manifest.Text{Value: "inout"}
		return []manifest.Spec{argSpec(arg)}
	case t.IsFloat():
		return p.withRanges(g, floatRanges...)
	case len(t.Enum) > 0:
		return p.withRanges(g, p.safeEnumerators(ctx, g, t))
	case !t.IsInteger():
		return nil
	}
	lengths := p.integerArgs("")
	if length := p.objectLength(); length != "" {
		lengths = slices.Insert(lengths, 0, length)
	}
	for _, length := range lengths {
		specs = append(specs, p.withRanges(g, indexRange(length), between("0", length))...)
		unique, offsets := arg, arg
		unique.Order = manifest.Unique
		unique.Range = indexRange(length)
		if g.slot.Buffer.Object != 0 && !arg.Length.Given() {
			unique.Length = exactly(allThreads) // an order needs one
		}
		offsets.Order = manifest.Offsets
		offsets.Range = between("", length)
		specs = append(specs, argSpec(unique), argSpec(offsets))
	}
	if p.fault.Kind == device.DivisionByZero {
		specs = append(specs, p.withRanges(g, between("1", arg.Range.Max.Value))...)
	}
	return specs
}

func (p *prober) proposeBlocks() (specs []manifest.Spec) {
	// A kernel that tells threads apart is meant for a warp at least, and races in shared memory take two.
	fewest := uint64(32)
	if p.fault.IsRace() && p.Kernel.Variable(p.fault.Object).Space != abi.Global {
		fewest = 64
	} else if p.fault.Kind == device.LaneOutsideMask || p.fault.Kind == device.Assertion {
		fewest = 2 // which the kernel itself may spell out
	}
	shapes := p.blockShapes(p.compared)
	shapes = slices.DeleteFunc(shapes, func(d device.Dim3) bool { return d.Count() < fewest })
	if p.Kernel.Dimensions[0] == 0 {
		shapes = []device.Dim3{{1, 1, 1}}
	}
	for _, shape := range shapes {
		var axes []manifest.Range
		for _, size := range shape[:max(1, p.Kernel.Dimensions[0])] {
			axes = append(axes, exactly("%d", size))
		}
		specs = append(specs, manifest.Spec{Launch: manifest.Launch{Blocks: [][]manifest.Range{axes}}})
	}
	return specs
}

func (p *prober) proposeGrids() (specs []manifest.Spec) {
	add := func(size manifest.Range) {
		specs = append(specs, manifest.Spec{Launch: manifest.Launch{Grid: []manifest.Range{size}}})
	}
	switch p.Kernel.Dimensions[1] {
	case 0:
		add(exactly("1"))
	case 1:
		for _, size := range p.integerArgs("") {
			add(exactly("%s", size))
			add(exactly("ceil_div(%s, blockDim.x)", size))
		}
	}
	return specs
}

func (p *prober) proposeExtents(g guess) (specs []manifest.Spec) {
	b := g.slot.Buffer
	if int(p.fault.Object) != b.Object || p.fault.Kind != device.OutOfBounds {
		return nil
	}
	arg := p.Spec.Arg(g.name)
	const widestHalo = 1024
	if before := -p.fault.Offset / int64(b.Elem.Size); before > 0 && before <= widestHalo {
		arg.Offset = exactly("%d", before)
		return []manifest.Spec{argSpec(arg)}
	}
	sizes := p.integerArgs("")
	lengths := slices.Clone(sizes)
	for i, size := range sizes {
		for _, other := range sizes[i+1:] {
			lengths = append(lengths, size+" * "+other)
		}
	}
	for _, length := range append(lengths, allThreads) {
		arg.Length = exactly("%s", length)
		specs = append(specs, argSpec(arg))
	}
	return specs
}

// proposeTolerances bounds the floats that may take any value, since no tolerance holds for all sums of those.
func (p *prober) proposeTolerances() (specs []manifest.Spec) {
	var bounded []manifest.Arg
	for _, slot := range p.Slots {
		arg := p.Spec.Arg(slot.Name)
		t := slot.Type
		if b := slot.Buffer; b != nil {
			if b.Out || b.Content != nil || arg.Alias.Given() || arg.Null.Value == "always" {
				continue
			}
			t = b.Elem
		}
		if t.IsFloat() && !arg.Range.Given() {
			arg.Range = floatRanges[0]
			bounded = append(bounded, arg)
		}
	}
	for _, tolerance := range []float64{1e-4, 1e-3, 1e-2, 1e-1} {
		both := &manifest.Tolerance{Absolute: tolerance, Relative: tolerance}
		specs = append(specs, manifest.Spec{Args: bounded, Tolerance: both})
	}
	return specs
}
