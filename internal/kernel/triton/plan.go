package triton

// This file turns a manifest of a function into variants, and an ordinary manifest for each.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/testcase"
	"github.com/irsift/irsift/internal/lazy"
)

// Each variant takes seconds to build.
const (
	mostConfigs  = 6
	mostVariants = 12
)

// A Plan is what to test of a function.
type Plan struct {
	Variants []Variant
	Specs    []manifest.Spec // for each of those, unless the function has no manifest
	// These count the choices of constants, and the classes of integers, that are left out.
	OtherConfigs, OtherClasses int
}

func (f Function) plainVariant() Variant {
	v := Variant{Function: f.Name, Line: f.Line, Params: slices.Clone(f.Params)}
	v.Options = []Param{{Name: "num_warps", Constant: "4"}}
	for i := range v.Params {
		v.Params[i].setType(v.Params[i].Type)
	}
	return v
}

// setType takes a name in PyTorch. An allocation is aligned.
func (p *Param) setType(name string) {
	p.Type = name
	p.Signature = signatures[name]
	if p.IsPointer {
		p.Signature = "*" + p.Signature
	}
	if p.IsPointer && !p.IsGeneric {
		p.Class = Multiple
	}
}

// with returns the variant with other constants and options.
func (v Variant) with(constants ...Param) Variant {
	v.Params = slices.Clone(v.Params)
	v.Options = slices.Clone(v.Options)
	for _, constant := range constants {
		hasName := func(p Param) bool { return p.Name == constant.Name }
		if i := slices.IndexFunc(v.Params, hasName); i >= 0 {
			v.Params[i] = constant
		} else if i := slices.IndexFunc(v.Options, hasName); i >= 0 {
			v.Options[i] = constant
		} else {
			v.Options = append(v.Options, constant)
		}
	}
	return v
}

// Guess returns one variant, which assumes nothing of integers.
func (f Function) Guess() Plan {
	v := f.plainVariant()
	if len(f.Configs) > 0 {
		v = v.with(f.Configs[0]...)
	}
	v.Symbol = f.Name + ".0"
	return Plan{Variants: []Variant{v}, OtherConfigs: max(0, len(f.Configs)-1)}
}

// Plan follows a manifest.
func (f Function) Plan(path string, spec manifest.Spec) (plan Plan, err error) {
	if spec.Blocks != nil || spec.SharedBytes.Given() || spec.Reference.Given() {
		return plan, manifest.Errorf(spec.File, spec.Line,
			"a Triton kernel takes no block, shared_bytes or reference; num_warps gives the size of its block")
	}
	configs, err := f.configs(&spec)
	if err != nil {
		return plan, err
	}
	plan.OtherConfigs = max(0, len(configs)-mostConfigs)
	configs = spread(configs, mostConfigs)
	first := map[string]Variant{} // that has each pattern of classes
	for _, config := range configs {
		patterns, err := config.patterns(path, spec)
		if err != nil {
			return plan, err
		}
		most := mostVariants / len(configs)
		plan.OtherClasses += max(0, len(patterns)-most)
		for _, v := range patterns[:min(most, len(patterns))] {
			v.Symbol = fmt.Sprint(f.Name, ".", len(plan.Variants))
			own := v.specOf(spec)
			own.Require = slices.Concat(own.Require, v.conditions(spec.Line))
			if other, exists := first[v.pattern()]; exists && spec.SameOutput {
				own.Reference = manifest.Text{Value: other.Symbol, Line: spec.Line}
				own.ReferenceLaunch = other.launchAsReference(spec)
			} else {
				first[v.pattern()] = v
			}
			plan.Variants = append(plan.Variants, v)
			plan.Specs = append(plan.Specs, own)
		}
	}
	return plan, nil
}

// spread returns some of the variants, from the first to the last.
func spread(all []Variant, most int) (some []Variant) {
	if len(all) <= most {
		return all
	}
	for i := range most {
		some = append(some, all[i*(len(all)-1)/(most-1)])
	}
	return some
}

// configs returns a variant for each choice of constants, and takes those and the types out of the manifest.
func (f Function) configs(spec *manifest.Spec) ([]Variant, error) {
	plain := f.plainVariant()
	stated := []manifest.Arg{{Name: manifest.Text{Value: "num_warps", Line: spec.Line}, Range: spec.Warps}}
	if !spec.Warps.Given() {
		stated = nil
	}
	var args []manifest.Arg
	for _, arg := range spec.Args {
		i := slices.IndexFunc(plain.Params, func(p Param) bool { return p.Name == arg.Name.Value })
		if arg.Null.Value == "always" { // which is None
			arg.Range = manifest.Exactly("None", arg.Name.Line)
		}
		if i >= 0 && (plain.Params[i].isConstant() || arg.Null.Value == "always") {
			stated = append(stated, arg)
			continue
		}
		if i >= 0 {
			if err := plain.Params[i].take(&arg, spec.File); err != nil {
				return nil, err
			}
		}
		args = append(args, arg)
	}
	spec.Args = args
	spec.Warps = manifest.Range{}
	configs := []Variant{plain}
	if len(f.Configs) > 0 {
		configs = nil
	}
	for _, config := range f.Configs {
		configs = append(configs, plain.with(config...))
	}
	for _, p := range f.Params {
		hasName := func(q Param) bool { return q.Name == p.Name }
		isTuned := len(f.Configs) > 0 && slices.ContainsFunc(f.Configs[0], hasName)
		isStated := slices.ContainsFunc(stated, func(arg manifest.Arg) bool { return arg.Name.Value == p.Name })
		if p.isConstant() && !p.HasDefault && !isTuned && !isStated {
			return nil, manifest.Errorf(spec.File, spec.Line, "%s is a tl.constexpr, so give its choices", p.Name)
		}
	}
	return withChoices(configs, stated, spec.File)
}

func withChoices(configs []Variant, stated []manifest.Arg, file string) ([]Variant, error) {
	const mostChoices = 1 << 12
	for _, arg := range stated {
		if len(arg.Range.Values) == 0 || len(configs)*len(arg.Range.Values) > mostChoices {
			return nil, manifest.Errorf(file, arg.Name.Line,
				"give %s a value or a list of them, and all constants at most %d combinations",
				arg.Name.Value, mostChoices)
		}
		var more []Variant
		isKnown := map[string]bool{}
		for _, config := range configs {
			for _, value := range arg.Range.Values {
				v := config.with(Param{Name: arg.Name.Value, Constant: value.Value})
				if key := fmt.Sprint(v); !isKnown[key] {
					isKnown[key] = true
					more = append(more, v)
				}
			}
		}
		configs = more
	}
	return configs, nil
}

// take corrects the guesses by a manifest's entry, from which it removes the type.
func (p *Param) take(arg *manifest.Arg, file string) error {
	p.IsPointer = p.IsPointer || arg.Length.Given() || arg.Bytes.Given()
	name := cmp.Or(arg.Type.Value, p.Type)
	for torch, own := range signatures {
		if own == name {
			name = torch
		}
	}
	t, exists := manifest.DTypeNamed(name)
	if !exists || len(arg.Types) > 1 {
		return manifest.Errorf(file, arg.Name.Line, "the type of %s must be one of %s",
			p.Name, strings.Join(slices.Sorted(maps.Keys(signatures)), ", "))
	}
	p.setType(t.Torch)
	if arg.Offset.Given() || arg.OffsetBytes.Given() {
		p.Class = Plain
	}
	arg.Type = manifest.Text{}
	arg.Types = nil
	return nil
}

func (v Variant) block(line int) [][]manifest.Range {
	return [][]manifest.Range{{manifest.Exactly(fmt.Sprint(v.Threads()), line)}}
}

func (v Variant) specOf(spec manifest.Spec) manifest.Spec {
	spec.Kernel.Value = v.Symbol
	spec.Blocks = v.block(spec.Line)
	spec.SameOutput = false
	return spec
}

var name = lazy.Regexp(`[A-Za-z_][\w.]*`)

// launchAsReference has the variant's own constants written in, since their names would mean those of the other.
func (v Variant) launchAsReference(spec manifest.Spec) manifest.Launch {
	constants := v.Kernel("").TemplateArguments
	written := func(text manifest.Text) manifest.Text {
		text.Value = name().ReplaceAllStringFunc(text.Value, func(word string) string {
			if value, isConstant := constants[word]; isConstant {
				return fmt.Sprint("(", value, ")")
			}
			return word
		})
		return text
	}
	launch := manifest.Launch{Blocks: v.block(spec.Line)}
	for _, axis := range spec.Grid {
		own := manifest.Range{Min: written(axis.Min), Max: written(axis.Max)}
		for _, value := range axis.Values {
			own.Values = append(own.Values, written(value))
		}
		launch.Grid = append(launch.Grid, own)
	}
	return launch
}

func (p Param) isSpecialised() bool {
	return !p.isConstant() && !p.IsPointer && !p.IsGeneric && strings.HasPrefix(p.Type, "int")
}

func (v Variant) pattern() (classes string) {
	for _, p := range v.Params {
		classes += string(p.Class) + ","
	}
	return classes
}

// conditions hold for just the cases for which Triton would choose the variant.
func (v Variant) conditions(line int) (all []manifest.Text) {
	formats := map[Class]string{
		One:      "%[1]s == 1",
		Multiple: "%[1]s %% 16 == 0",
		Plain:    "%[1]s %% 16 != 0 && %[1]s != 1",
	}
	for _, p := range v.Params {
		if p.isSpecialised() {
			all = append(all, manifest.Text{Value: fmt.Sprintf(formats[p.Class], p.Name), Line: line})
		}
	}
	return all
}

// patterns returns a variant for each way in which the manifest's cases fall into classes. The one that assumes the
// least comes first, then the one with the most multiples, and then the commonest.
func (v Variant) patterns(path string, spec manifest.Spec) ([]Variant, error) {
	const samples = 2000
	kernel := v.Kernel(path)
	contract, err := manifest.Bind(new(v.specOf(spec)), &kernel)
	if err != nil {
		return nil, err
	}
	c, err := testcase.Canonical(contract)
	if err != nil {
		return nil, err
	}
	mutator := testcase.New(contract, 1)
	var found []Variant
	counts := map[string]int{}
	for range samples {
		own := v.with()
		for _, slot := range contract.Slots {
			i := slices.IndexFunc(own.Params, func(p Param) bool { return p.Name == slot.Name && p.isSpecialised() })
			if i >= 0 {
				own.Params[i].Class = classOf(c.Values[slot.Var])
			}
		}
		counts[own.pattern()]++
		if counts[own.pattern()] == 1 {
			found = append(found, own)
		}
		c = cmp.Or(mutator.Mutate(c, c, nil, func(cost uint64) bool { return cost < 1<<20 }), c)
	}
	slices.SortStableFunc(found, func(a, b Variant) int { return counts[b.pattern()] - counts[a.pattern()] })
	for _, class := range []Class{Multiple, Plain} {
		best := slices.MaxFunc(found, func(a, b Variant) int { return a.count(class) - b.count(class) })
		found = slices.DeleteFunc(found, func(other Variant) bool { return other.pattern() == best.pattern() })
		found = slices.Insert(found, 0, best)
	}
	return found, nil
}

func (v Variant) count(class Class) (count int) {
	for _, p := range v.Params {
		if p.Class == class {
			count++
		}
	}
	return count
}
