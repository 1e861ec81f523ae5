package instrument

import (
	"reflect"
	"testing"
)

func TestParseAssembly(t *testing.T) {
	got, err := parseAssembly("{ .reg .pred p; // scan\n shfl.sync.up.b32 r0|p, $1, ${2:x}, 0, -1;\n @!p add.u32 r0, r0, [ $3 + 4 ];\n mov.b32 $0, $(lo, hi$); }")
	want := []statement{
		{"", opcode{"shfl", "sync", "up", "b32"}, []string{"r0|p", "$1", "$2", "0", "-1"}},
		{"!p", opcode{"add", "u32"}, []string{"r0", "r0", "[$3+4]"}},
		{"", opcode{"mov", "b32"}, []string{"$0", "{lo,hi}"}},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}
