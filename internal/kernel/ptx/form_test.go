package ptx

import (
	"strings"
	"testing"
)

func TestLookUp(t *testing.T) {
	for _, test := range []struct {
		opcode  string
		sources int
		want    bool
	}{
		{"add.rz.ftz.sat.f32", 2, true},
		{"add.sat.rz.f32", 2, true},
		{"max.s32.relu", 2, true},
		{"cvt.rzi.s32.f32", 1, true},
		{"st.global.L2::cache_hint.v4.f32", 6, true},
		{"ld.global.nc.L1::no_allocate.L2::128B.v2.b64", 1, true},

		{"add.new.f32", 2, false},
		{"max.u32.relu", 2, false},
		{"mul.lo.sat.s32", 2, false},
		{"add.rz.rn.f32", 2, false},
		{"add.f32", 3, false},
		{"max.f32", 3, false},
		{"fma.f32", 3, false},
		{"cvt.rzi.f32.s32", 1, false},
		{"cvt.rzi.s32", 1, false},
		{"st.global.v4.f32", 3, false},
		{"bar.sync", 3, false},
	} {
		opcode := strings.Split(test.opcode, ".")
		operation, exists := LookUp(opcode)
		if got := exists && operation.Takes(opcode, test.sources); got != test.want {
			t.Errorf("%s with %d sources: got %v", test.opcode, test.sources, got)
		}
	}
}
