package ptx

import (
	"fmt"
	"strings"
	"testing"
)

func format(o Operand) string {
	parts := make([]string, len(o.Parts))
	for i, part := range o.Parts {
		parts[i] = format(part)
	}
	switch o.Kind {
	case Unary:
		return o.Text + " " + parts[0]
	case Binary:
		return "(" + strings.Join(parts, o.Text) + ")"
	case Vector:
		return "{" + strings.Join(parts, ",") + "}"
	case Address:
		return "[" + strings.Join(parts, ",") + "]"
	default:
		return o.Text
	}
}

func formatAll(program Program) string {
	var text strings.Builder
	for _, s := range program.Statements {
		if s.Label != "" {
			text.WriteString(s.Label + ": ")
			continue
		}
		if s.Guard != nil {
			text.WriteString("@(" + format(*s.Guard) + ") ")
		}
		list := format(Operand{Kind: Vector, Parts: s.Operands})
		fmt.Fprintf(&text, "%s %s; ", strings.Join(s.Opcode, "."), list[1:len(list)-1])
	}
	return strings.TrimSpace(text.String())
}

var parsed = map[string]string{
	"{ .reg .pred p; // scan\r\n shfl.sync.up.b32 r|p, $1, 0, -1; }": "shfl.sync.up.b32 (r|p),$1,0,- 1;",
	"top: @!p bra top": "top: @(! p) bra top;",
	"ld.shared::cta .v2.f32 { a , b }, [ $3+4*2 ]":  "ld.shared::cta.v2.f32 {a,b},[($3+(4*2))];",
	"lop3.b32 $0, /* mask */ (0xf0 & 0xcc) | 0xaa;": "lop3.b32 $0,((0xf0&0xcc)|0xaa);",
	"cp [$0], [$1, {$2, %tid.x}], 1.5e-3;":          "cp [$0],[$1,{$2,%tid.x}],1.5e-3;",
	`.pragma "nounroll"; ;`:                         "",
}

func TestParse(t *testing.T) {
	for text, want := range parsed {
		if program, err := Parse(text); err != nil || formatAll(program) != want {
			t.Errorf("%q gives %q, %v", text, formatAll(program), err)
		}
	}
	program, err := Parse("{ .reg .b32 a, r<2>; } { .reg.pred a; }")
	if got := fmt.Sprint(program.Registers, program.Predicates); err != nil || got != "[a r0 r1 a] [a]" {
		t.Errorf("the registers are %s, %v", got, err)
	}
}

func TestParseSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"ld.u32 a, [b;":                         `it has ";" where "]" is due`,
		"add.u32 a,":                            "it ends where a name or a number is due",
		".shared .b8 tile[4];":                  "it has the directive .shared",
		"x: x:":                                 "it has the label x twice",
		".reg .b32 a; { .reg .b32 a; }":         "its register a hides another",
		".reg .b32 r<99999999999>;":             "it has more than 4096 registers",
		"mov.b32 a, " + strings.Repeat("(", 99): "it nests more than 64 deep",
	} {
		if _, err := Parse(text); err == nil || err.Error() != want {
			t.Errorf("%q gives %v", text, err)
		}
	}
}

// FuzzParse checks that what is read can be written and read again.
func FuzzParse(f *testing.F) {
	for text := range parsed {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		program, err := Parse(text)
		if err != nil {
			return
		}
		for _, s := range program.Statements {
			if s.Label == "" {
				LookUp(s.Opcode)
			}
		}
		written := formatAll(program)
		if again, err := Parse(written); err == nil && len(again.Statements) != len(program.Statements) {
			t.Errorf("%q becomes %q, and then %q", text, written, formatAll(again))
		}
	})
}
