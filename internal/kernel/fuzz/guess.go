package fuzz

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/kernel/testcase"
)

// A guess is a part of a case of which no manifest of the user's speaks.
type guess struct {
	kind guessKind
	name string        // as a manifest has it
	slot manifest.Slot // unless it is a part of the launch
}

type guessKind int

// In the order in which they are blamed.
const (
	scalarGuess guessKind = iota
	contentsGuess
	blockGuess
	gridGuess
	pointerGuess // its length and its offset, and that it is neither null nor an alias
	sharedBytesGuess
)

func guessesOf(c *manifest.Contract) (guesses []guess) {
	for _, slot := range c.Slots {
		b := slot.Buffer
		if b == nil && c.Vars[slot.Var].Assumed {
			guesses = append(guesses, guess{scalarGuess, slot.Name, slot})
		}
		if b != nil && b.AssumedContents {
			guesses = append(guesses, guess{contentsGuess, slot.Name, slot})
		}
		if b != nil && b.Assumed && b.Object != 0 {
			guesses = append(guesses, guess{pointerGuess, slot.Name, slot})
		}
	}
	if c.Vars[c.Block[0]].Assumed {
		guesses = append(guesses, guess{kind: blockGuess, name: "block"})
	}
	if c.Vars[c.Grid[0]].Assumed {
		guesses = append(guesses, guess{kind: gridGuess, name: "grid"})
	}
	if c.Vars[c.SharedBytes].Assumed {
		guesses = append(guesses, guess{kind: sharedBytesGuess, name: "shared_bytes"})
	}
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(a.kind, b.kind) })
	return guesses
}

// A setting is another value for a guess. The zero setting keeps that of the failing case.
type setting struct {
	values map[int]int64 // of the contract's variables
	fill   fill          // of the buffer
}

// A fill gives the number at each index of a buffer.
type fill func(index int) float64

func counting(index int) float64 { return float64(index) }

func constant(number float64) fill { return func(int) float64 { return number } }

// bitsOf returns the value of the type that stands for a number.
func bitsOf(t *abi.Type, number float64) int64 {
	switch {
	case t.IsFloat():
		return t.Bits(number)
	case t.Kind == abi.Bool:
		return int64(number) & 1
	default:
		return t.Wrap(int64(number))
	}
}

// likelyNumbers are those that callers pass most, and one far larger, which shows what flows into an address.
var likelyNumbers = []float64{32, 1, 0, 2, 3, 4, 8, 16, 64, 128, 256, 1024, 4096, -1, 0.5, 1 << 20}

// numbersFrom returns the operands of comparisons, and their neighbours.
func numbersFrom(hints []testcase.Hint) (numbers []float64) {
	const most = 48
	for _, h := range hints {
		for _, operand := range h.Operands {
			t := abi.Type{Kind: abi.Signed, Size: h.Size}
			number := float64(t.Wrap(int64(operand)))
			if h.Float {
				t.Kind = abi.Float
				number = t.Real(int64(operand))
			}
			for _, near := range []float64{number, number + 1, number - 1} {
				if !math.IsNaN(near) && !slices.Contains(numbers, near) && !slices.Contains(likelyNumbers, near) {
					numbers = append(numbers, near)
				}
			}
		}
	}
	return numbers[:min(most, len(numbers))]
}

// setNumber gives the number to a scalar, or to each element of a buffer.
func (g guess) setNumber(number float64) setting {
	if g.kind == contentsGuess {
		return setting{fill: constant(number)}
	}
	return setting{values: map[int]int64{g.slot.Var: bitsOf(g.slot.Type, number)}}
}

func setShape(vars [3]int, dims device.Dim3) setting {
	return setting{values: map[int]int64{vars[0]: int64(dims[0]), vars[1]: int64(dims[1]), vars[2]: int64(dims[2])}}
}

// setRoomy puts a pointer into the middle of a roomy buffer, and then so many bytes further.
func setRoomy(b *manifest.Buffer, further int64) setting {
	half := int64(manifest.RoomyBytes / 2 / b.Elem.Size)
	return setting{values: map[int]int64{b.Length: half, b.Offset: half*int64(b.Elem.Size) + further}}
}

// settings returns the values that are worth trying for a guess, given the numbers that the kernel compares with.
func (p *prober) settings(g guess, compared []float64) (all []setting) {
	numbers := slices.Concat(likelyNumbers, compared)
	switch b := g.slot.Buffer; g.kind {
	case scalarGuess:
		for _, number := range slices.Concat(enumerators(g.slot.Type), numbers) {
			all = append(all, g.setNumber(number))
		}
	case contentsGuess:
		for _, f := range fills(slices.Concat(enumerators(b.Elem), numbers)) {
			all = append(all, setting{fill: f})
		}
	case blockGuess:
		for _, block := range blockShapes(p.Kernel, compared) {
			all = append(all, setShape(p.Block, block))
		}
	case gridGuess:
		for _, n := range numbers {
			if n >= 1 && n <= 256 {
				all = append(all, setShape(p.Grid, device.Dim3{uint32(n), 1, 1}))
			}
		}
		all = append(all, setShape(p.Grid, device.Dim3{2, 2, 1}), setShape(p.Grid, device.Dim3{2, 2, 2}))
	case pointerGuess:
		all = append(all, setRoomy(b, 0), setting{values: map[int]int64{b.Null: 1}})
		for _, elements := range []int64{0, 1, 32, -32} {
			// It may be the end of a range that another pointer begins, or a part of the same array.
			if b.Alias != nil {
				offset := elements * int64(b.Elem.Size)
				all = append(all, setting{values: map[int]int64{b.Aliased: 1, b.Length: 0, b.Offset: offset}})
			}
		}
		if p.fault.Kind == device.Misaligned {
			all = append(all, setRoomy(b, (p.failing.Values[b.Offset]-p.fault.Offset)&15))
		}
	case sharedBytesGuess:
		for _, n := range slices.Concat([]float64{manifest.MaxSharedBytes}, compared) {
			if n >= 0 && n <= manifest.MaxSharedBytes {
				all = append(all, setting{values: map[int]int64{p.SharedBytes: int64(n)}})
			}
		}
	}
	return all
}

func enumerators(t *abi.Type) (numbers []float64) {
	for _, value := range slices.Sorted(maps.Values(t.Enum)) {
		numbers = append(numbers, float64(value))
	}
	return numbers
}

// fills returns contents of each of the numbers, and those that indices, offsets, lists and strides have.
func fills(numbers []float64) []fill {
	all := []fill{
		counting,
		func(i int) float64 { return float64(i - 1) },
		func(i int) float64 { return float64(i + 1) },
		func(i int) float64 { return float64(i % 2) },
		func(i int) float64 { return float64(32 * i) },
		func(i int) float64 { return math.Pow(64, float64(i%4)) },
	}
	for rank := 2; rank <= 4; rank++ {
		all = append(all, func(i int) float64 { return math.Pow(float64(int(1)<<(20/rank)), float64(rank-1-i%rank)) })
	}
	for _, number := range numbers {
		all = append(all, constant(number))
	}
	return all
}

// blockShapes returns the shapes that the kernel may be meant for, the likeliest first. The last has one thread.
func blockShapes(k *abi.Kernel, compared []float64) (shapes []device.Dim3) {
	add := func(shape device.Dim3) {
		if shape.Count() > 1 && shape.Count() <= uint64(k.MaxThreads) && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	if k.Dimensions[0] > 1 {
		tiles := [][2]uint32{{32, 32}, {32, 16}, {32, 8}, {16, 16}, {32, 4}, {16, 8}, {8, 8}, {32, 2}, {4, 4}}
		for _, xy := range tiles {
			add(device.Dim3{xy[0], xy[1], 1})
		}
	}
	if k.Dimensions[0] > 2 {
		add(device.Dim3{8, 8, 8})
		add(device.Dim3{4, 4, 4})
	}
	for _, v := range k.Variables {
		if v.Space == abi.Shared {
			add(device.Dim3{uint32(v.Elements()), 1, 1})
		}
	}
	common := []float64{1024, 512, 256, 128, 64, 32, 192, 96, 16}
	for _, size := range slices.Concat(common, compared, []float64{8, 4, 2}) {
		if size >= 1 && size <= float64(k.MaxThreads) {
			add(device.Dim3{uint32(size), 1, 1})
		}
	}
	return append(shapes, device.Dim3{1, 1, 1})
}

// A probe has a setting for each guess.
type probe []setting

func (pr probe) with(i int, s setting) probe {
	changed := slices.Clone(pr)
	changed[i] = s
	return changed
}

// A style says how to make a probe of what callers typically pass.
type style struct {
	number float64     // for every integer; -1 for the number of threads
	block  device.Dim3 // zero for that of the failing case
	fill   fill
}

// isPlain reports whether a correct kernel can be expected to bear the style. Odd little sizes break many.
func (s style) isPlain() bool { return s.number < 0 || s.number >= 32 }

func (p *prober) styles() (styles []style) {
	blocks := []device.Dim3{{}}
	if p.Vars[p.Block[0]].Assumed {
		blocks = append(blocks, blockShapes(p.Kernel, nil)...)
	}
	for _, block := range blocks {
		for _, number := range []float64{-1, 1, 0, 2, 32, 1024} {
			for _, f := range []fill{counting, constant(0), constant(1)} {
				styles = append(styles, style{number, block, f})
			}
		}
	}
	return styles
}

func (p *prober) inStyle(s style) probe {
	block := cmp.Or(s.block, p.failing.Dims(p.Block))
	if s.number < 0 {
		s.number = float64(block.Count())
	}
	pr := make(probe, len(p.guesses))
	for i, g := range p.guesses {
		switch t := g.slot.Type; g.kind {
		case scalarGuess:
			if t.IsFloat() {
				pr[i] = g.setNumber(min(s.number, 1))
			} else if _, greatest := t.Range(); len(t.Enum) == 0 { // no enumerator is more typical than another
				pr[i] = g.setNumber(min(s.number, float64(greatest)))
			}
		case contentsGuess:
			pr[i] = setting{fill: s.fill}
		case blockGuess:
			pr[i] = setShape(p.Block, block)
		case gridGuess:
			pr[i] = setShape(p.Grid, device.Dim3{1, 1, 1})
		case pointerGuess, sharedBytesGuess:
			pr[i] = p.settings(g, nil)[0]
		}
	}
	return pr
}

// caseOf returns the failing case with the probe's settings, or nil if the manifest forbids them.
func (p *prober) caseOf(pr probe) *testcase.Case {
	forced := map[int]int64{}
	for v, variable := range p.Vars {
		if variable.Assumed && p.Spec.Guessed {
			forced[v] = p.failing.Values[v] // or a draft's own guesses would move them
		}
	}
	for _, s := range pr {
		maps.Copy(forced, s.values)
	}
	c := p.mutator.Forcing(p.failing.Case, forced)
	for i, s := range pr {
		if b := p.guesses[i].slot.Buffer; c != nil && s.fill != nil && c.Owns(b) {
			c = p.mutator.Rewrite(c, b, true, func(t *abi.Type, index int, _ int64) int64 {
				return bitsOf(t, s.fill(index))
			})
		}
	}
	return c
}

func pick[T any](random *rand.Rand, choices []T) T { return choices[random.IntN(len(choices))] }
