package manifest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/abi"
)

// CUDA's limits.
var (
	maxBlock = [3]int64{1024, 1024, 64}
	maxGrid  = [3]int64{math.MaxInt32, 65535, 65535}
)

const (
	maxSharedBytes = 227 << 10
	// DefaultSharedBytes is what any GPU gives a block without being asked for more.
	DefaultSharedBytes = 48 << 10
	maxSlots           = 4096
)

var count = abi.Scalar(abi.Signed, "count", 8)

type binder struct {
	*Contract
	args      map[string]Arg
	constants map[string]int64
}

// Bind checks a manifest against a kernel.
func Bind(spec *Spec, kernel *abi.Kernel) (_ *Contract, err error) {
	defer catch(spec.File, &err)
	b := &binder{&Contract{Spec: spec, Kernel: kernel}, map[string]Arg{}, map[string]int64{"true": 1, "false": 0, "warpSize": 32}}
	b.declareSlots()
	b.Shape, b.SharedBytes = b.declare("the block's shape"), b.declare("shared_bytes")
	for i, axis := range []string{".x", ".y", ".z"} {
		b.Block[i], b.Grid[i] = b.declare("blockDim"+axis), b.declare("gridDim"+axis)
	}
	for _, slot := range b.Slots {
		if arg := b.args[slot.Name]; slot.Buffer != nil {
			b.defineBuffer(slot, arg)
		} else {
			b.defineScalar(slot, arg)
		}
	}
	b.defineLaunch(spec.Launch)
	for _, text := range spec.Require {
		b.Require = append(b.Require, b.compile(text))
	}
	b.sortVars()
	return b.Contract, nil
}

func (b *binder) declare(name string) int {
	b.Vars = append(b.Vars, Var{Name: name, Line: b.Spec.Line})
	return len(b.Vars) - 1
}

// declareSlots lists what a case fills: the parameters, the variables that the
// manifest names, and those that are useless until the host sets them.
func (b *binder) declareSlots() {
	flatten := func(f abi.Field) []abi.Field { return f.Flatten((*abi.Type).HasPointer) }
	var names []string
	var slots []Slot
	for _, param := range b.Kernel.Params {
		for _, field := range flatten(param) {
			slots = append(slots, Slot{Field: field})
		}
	}
	for i, v := range b.Kernel.Variables {
		if !v.Settable {
			continue
		}
		named := slices.ContainsFunc(b.Spec.Args, func(a Arg) bool { return within(a.Name.Value, v.Name) })
		if names = append(names, v.Name); named || v.Unset && (v.Space == abi.Constant || v.Type.HasPointer()) {
			for _, field := range flatten(abi.Field{Name: v.Name, Type: v.Type}) {
				slots = append(slots, Slot{Field: field, Home: i + 1})
			}
		}
	}
	if len(slots) > maxSlots {
		failf(b.Spec.Line, "%s has more than %d numbers and pointers in its arguments", b.Kernel.Name, maxSlots)
	}
	for _, slot := range slots {
		names = append(names, slot.Name)
	}
	for _, arg := range b.Spec.Args {
		b.takeArg(arg, names, slots)
	}
	for _, slot := range slots {
		maps.Copy(b.constants, slot.Type.Enum)
		if slot.Type.Elem == nil {
			slot.Var = b.declare(slot.Name)
		} else {
			slot.Buffer = b.declareBuffer(slot, b.args[slot.Name])
		}
		b.Slots = append(b.Slots, slot)
	}
	for _, slot := range slots {
		delete(b.constants, slot.Name)
	}
}

// within reports whether a path is that of an object or of a member of it.
func within(path, object string) bool {
	rest, ok := strings.CutPrefix(path, object)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

// takeArg files an entry under its slot. The fields of a struct are slots of their own.
func (b *binder) takeArg(arg Arg, names []string, slots []Slot) {
	name := arg.Name
	switch {
	case slices.ContainsFunc(slots, func(s Slot) bool { return s.Name == name.Value }):
		if _, twice := b.args[name.Value]; twice {
			failf(name.Line, "%s is described twice", name.Value)
		}
		b.args[name.Value] = arg
	case !slices.ContainsFunc(slots, func(s Slot) bool { return within(s.Name, name.Value) }):
		failf(name.Line, "%s has no argument or variable %q; %s", b.Kernel.Name, name.Value, suggest(name.Value, names))
	case len(arg.Fields) == 0:
		failf(name.Line, "%s is a struct; describe its members under fields, or as %s.MEMBER", name.Value, name.Value)
	default:
		for _, field := range arg.Fields {
			field.Name.Value = name.Value + "." + field.Name.Value
			b.takeArg(field, names, slots)
		}
	}
}

func (b *binder) variable(name Text) int {
	var choices []string
	for v, known := range b.Vars {
		isFloat := slices.ContainsFunc(b.Slots, func(s Slot) bool { return s.Buffer == nil && s.Var == v && s.Type.IsFloat() })
		if known.Name == name.Value && isFloat {
			failf(name.Line, "%s is a float, and expressions are over integers", name.Value)
		} else if known.Name == name.Value {
			return v
		}
		if !isFloat && !strings.ContainsAny(known.Name, " (") {
			choices = append(choices, known.Name)
		}
	}
	failf(name.Line, "%s has no integer argument %q; %s", b.Kernel.Name, name.Value, suggest(name.Value, choices))
	return 0
}

func (b *binder) assumed(name string, given bool) bool {
	return !given || b.Spec.Guessed && !slices.Contains(b.Spec.Certain, name)
}

func (b *binder) defineScalar(slot Slot, arg Arg) {
	if arg.Length.Given() || arg.Bytes.Given() || arg.Role.Given() || arg.Null.Given() || arg.Alias.Given() || arg.MayAlias.Given() ||
		arg.Offset.Given() || arg.OffsetBytes.Given() || arg.Type.Given() || arg.Order != "" || arg.Content != nil || arg.Fields != nil {
		failf(arg.Name.Line, "%s is a number (%s), so it takes only min, max and values", slot.Name, slot.Type.Name)
	}
	b.define(slot.Var, arg.Name.Line, b.assumed(slot.Name, arg.Name.Given()), b.domain(slot.Type, arg.Range))
}

func (b *binder) define(v, line int, assumed bool, domains ...Domain) {
	b.Vars[v] = Var{b.Vars[v].Name, cmp.Or(line, b.Spec.Line), domains, assumed}
}

func (b *binder) defineLaunch(launch Launch) {
	between := func(least, greatest int) Range {
		return Range{Min: Text{Value: fmt.Sprint(least)}, Max: Text{Value: fmt.Sprint(greatest)}}
	}
	axis := func(shape []Range, i int) Range {
		return append(slices.Clone(shape), Exactly("1", 0), Exactly("1", 0))[i]
	}
	blocks, grid, shared := launch.Blocks, launch.Grid, launch.SharedBytes
	if blocks == nil {
		for _, size := range []int{32, 64, 128, 256} {
			blocks = append(blocks, []Range{Exactly(fmt.Sprint(min(size, b.Kernel.MaxThreads)), 0)})
		}
	}
	if grid == nil {
		grid = []Range{between(1, 4)}
	}
	dynamic := slices.ContainsFunc(b.Kernel.Variables, func(v abi.Variable) bool { return v.Space == abi.DynamicShared })
	if !shared.Given() {
		shared = Exactly(fmt.Sprint(DefaultSharedBytes*truth(dynamic)), 0)
	}
	blockLine, blockAssumed := lineOf(blocks[0][0]), b.assumed("block", launch.Blocks != nil)
	b.define(b.Shape, blockLine, false, b.domain(count, between(0, len(blocks)-1)))
	b.define(b.SharedBytes, lineOf(shared), dynamic && b.assumed("shared_bytes", launch.SharedBytes.Given()), b.bounded(shared, 0, maxSharedBytes))
	for i := range 3 {
		var domains []Domain
		for _, shape := range blocks {
			domains = append(domains, b.bounded(axis(shape, i), 1, maxBlock[i]))
		}
		b.define(b.Block[i], blockLine, blockAssumed, domains...)
		b.define(b.Grid[i], lineOf(grid[0]), b.assumed("grid", launch.Grid != nil), b.bounded(axis(grid, i), 1, maxGrid[i]))
	}
	threads := b.compile(Text{fmt.Sprint("blockDim.x * blockDim.y * blockDim.z <= ", b.Kernel.MaxThreads), cmp.Or(blockLine, b.Spec.Line)})
	b.Require = append(b.Require, threads)
}

// Uses returns the variables that a variable's domain depends on directly.
func (c *Contract) Uses(v int) (uses []int) {
	if len(c.Vars[v].Domains) > 1 {
		uses = append(uses, c.Shape)
	}
	for _, d := range c.Vars[v].Domains {
		uses = append(uses, d.Uses()...)
	}
	return uses
}

func (b *binder) sortVars() {
	placed := make([]bool, len(b.Vars))
	var place func(v int, path []int)
	place = func(v int, path []int) {
		if slices.Contains(path, v) {
			failf(b.Vars[v].Line, "%s and %s depend on each other; state one of the conditions under require", b.Vars[v].Name, b.Vars[path[len(path)-1]].Name)
		}
		if !placed[v] {
			for _, used := range b.Uses(v) {
				place(used, append(path, v))
			}
			placed[v], b.Order = true, append(b.Order, v)
		}
	}
	for v := range b.Vars {
		place(v, nil)
	}
}
