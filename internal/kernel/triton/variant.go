package triton

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/irsift/irsift/internal/kernel/instrument"
	"github.com/irsift/irsift/internal/kernel/manifest"
	"github.com/irsift/irsift/internal/kernel/runtime/abi"
	"github.com/irsift/irsift/internal/kernel/runtime/device"
	"github.com/irsift/irsift/internal/llvm"
	"github.com/irsift/irsift/internal/toolchain"
)

// A Class is what Triton assumes of an integer or of an address.
type Class string

// The classes.
const (
	Plain    Class = ""
	One      Class = "one"
	Multiple Class = "multiple" // of 16
)

const divisor = 16

func classOf(value int64) Class {
	switch {
	case value == 1:
		return One
	case value%divisor == 0:
		return Multiple
	default:
		return Plain
	}
}

// A Variant is one compilation of a function.
type Variant struct {
	Function string  `json:"function"`
	Line     int     `json:"line"`
	Symbol   string  `json:"symbol"`
	Params   []Param `json:"params"`
	Options  []Param `json:"options"` // num_warps first
}

var signatures = map[string]string{
	"float16": "fp16", "bfloat16": "bf16", "float32": "fp32", "float64": "fp64", "float8_e4m3fn": "fp8e4nv",
	"float8_e5m2": "fp8e5", "bool": "u1", "uint8": "u8", "int8": "i8", "int16": "i16", "int32": "i32", "int64": "i64",
}

func (p Param) isConstant() bool { return p.Constant != "" }

func (p Param) abiType() *abi.Type {
	t, _ := manifest.DTypeNamed(p.Type)
	if !p.IsPointer {
		return t.Type
	}
	return &abi.Type{Kind: abi.Pointer, Name: t.Name + " *", Size: 8, Align: 8, Elem: t.Type}
}

// integer returns a constant's value, if expressions can use it.
func (p Param) integer() (value int64, isOne bool) {
	switch strings.ToLower(p.Constant) {
	case "true":
		return 1, true
	case "false":
		return 0, true
	}
	value, err := strconv.ParseInt(p.Constant, 0, 64)
	return value, err == nil
}

// Threads returns the size of its block.
func (v Variant) Threads() int {
	warps, _ := v.Options[0].integer()
	return int(warps) * device.WarpSize
}

// Kernel describes the variant. Its name has the constants and the classes, as if they were a template's arguments.
func (v Variant) Kernel(path string) abi.Kernel {
	const slotBytes = 16
	k := abi.Kernel{Symbol: v.Symbol, File: path, Line: v.Line, MaxThreads: v.Threads()}
	k.TemplateArguments = map[string]int64{}
	var arguments []string
	for _, p := range slices.Concat(v.Params, v.Options[:1]) {
		if value, isInteger := p.integer(); isInteger {
			k.TemplateArguments[p.Name] = value
		}
		switch {
		case p.isConstant():
			arguments = append(arguments, p.Name+"="+p.Constant)
			continue
		case p.Class == One:
			arguments = append(arguments, p.Name+"=1")
		case p.Class == Multiple && !p.IsPointer:
			arguments = append(arguments, fmt.Sprint(p.Name, "%", divisor, "=0"))
		}
		k.Params = append(k.Params, abi.Field{Name: p.Name, Offset: k.ParamBytes, Type: p.abiType()})
		k.ParamBytes += slotBytes
	}
	k.Name = v.Function + "<" + strings.Join(arguments, ", ") + ">"
	return k
}

// A Unit is the IR of a variant.
type Unit struct {
	Variant
	Path, IR string
}

// Link returns the bitcode of a module with all the units.
var Link = toolchain.Define("triton.link", func(units []Unit) ([]byte, error) {
	context := llvm.NewContext()
	defer context.Dispose()
	all, err := context.Parse("kernels", []byte("; none yet\n"))
	if err != nil {
		return nil, err
	}
	for _, unit := range units {
		module, err := context.Parse(unit.Symbol, []byte(unit.IR))
		if err != nil {
			return nil, fmt.Errorf("this LLVM cannot read Triton's IR of %s: %w", unit.Function, err)
		}
		for _, fn := range module.Functions() {
			if fn.CallConv() == llvm.PTXKernel {
				fn.SetName(unit.Symbol)
				context.SetStringAttribute(fn, instrument.SignatureAttribute, unit.signature())
			}
		}
		if err := all.Link(module); err != nil {
			return nil, err
		}
	}
	return all.Bitcode(), nil
})

func (u Unit) signature() string {
	signature := instrument.Signature{Kernel: u.Kernel(u.Path)}
	for i, p := range slices.DeleteFunc(slices.Clone(u.Params), Param.isConstant) {
		if p.Class != One {
			signature.Passed = append(signature.Passed, i)
		}
	}
	text, _ := json.Marshal(signature) // it holds nothing that JSON cannot
	return string(text)
}
