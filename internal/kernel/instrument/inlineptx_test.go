package instrument

import (
	"reflect"
	"testing"
)

func TestParseInlinePTX(t *testing.T) {
	got, err := parseInlinePTX(`{ .reg .pred p; // scan
		shfl.sync.up.b32 r0|p, $1, ${2:x}, 0, -1;
		@!p add.u32 r0, r0, [ $3 + 4 ];
		mov.b32 $0, $(lo, hi$); }`)
	want := []statement{
		{opcode: opcode{"shfl", "sync", "up", "b32"}, operands: []string{"r0|p", "$1", "$2", "0", "-1"}},
		{guard: "!p", opcode: opcode{"add", "u32"}, operands: []string{"r0", "r0", "[$3+4]"}},
		{opcode: opcode{"mov", "b32"}, operands: []string{"$0", "{lo,hi}"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
