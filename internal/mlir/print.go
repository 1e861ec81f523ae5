package mlir

import (
	"fmt"
	"strings"
)

// String prints the operation in generic form. It numbers values and blocks
// afresh, so edits need not name what they add.
func (op *Op) String() string {
	p := printer{values: map[*Value]int{}, blocks: map[*Block]int{}}
	p.op(op, "")
	return p.String()
}

type printer struct {
	strings.Builder
	values map[*Value]int
	blocks map[*Block]int
}

func number[Node comparable](numbers map[Node]int, node Node) int {
	if _, known := numbers[node]; !known {
		numbers[node] = len(numbers)
	}
	return numbers[node]
}

func join[Item any](items []Item, text func(Item) string) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = text(item)
	}
	return strings.Join(texts, ", ")
}

func (p *printer) value(v *Value) string { return fmt.Sprint("%", number(p.values, v)) }
func (p *printer) block(b *Block) string { return fmt.Sprint("^bb", number(p.blocks, b)) }
func typeOf(v *Value) string             { return string(v.Type) }

func (a Attribute) String() string {
	if a.Value == "" {
		return a.Name
	}
	return a.Name + " = " + a.Value
}

func (p *printer) op(op *Op, indent string) {
	p.WriteString(indent)
	if len(op.Results) > 0 {
		p.WriteString(join(op.Results, p.value) + " = ")
	}
	fmt.Fprintf(p, `"%s"(%s)`, op.Name, join(op.Operands, p.value))
	if len(op.Successors) > 0 {
		fmt.Fprintf(p, "[%s]", join(op.Successors, p.block))
	}
	if len(op.Properties) > 0 {
		fmt.Fprintf(p, " <{%s}>", join(op.Properties, Attribute.String))
	}
	separator := " ("
	for _, region := range op.Regions {
		p.WriteString(separator)
		p.region(region, indent)
		separator = ", "
	}
	if len(op.Regions) > 0 {
		p.WriteString(")")
	}
	if len(op.Attributes) > 0 {
		fmt.Fprintf(p, " {%s}", join(op.Attributes, Attribute.String))
	}
	fmt.Fprintf(p, " : (%s) -> (%s)", join(op.Operands, typeOf), join(op.Results, typeOf))
	if op.Location != "" {
		p.WriteString(" " + op.Location)
	}
	p.WriteString("\n")
}

func (p *printer) region(region *Region, indent string) {
	p.WriteString("{\n")
	for _, block := range region.Blocks {
		p.WriteString(indent + p.block(block))
		if len(block.Args) > 0 {
			fmt.Fprintf(p, "(%s)", join(block.Args, func(v *Value) string { return p.value(v) + ": " + typeOf(v) }))
		}
		p.WriteString(":\n")
		for _, op := range block.Ops {
			p.op(op, indent+"  ")
		}
	}
	p.WriteString(indent + "}")
}
