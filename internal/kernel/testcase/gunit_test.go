package testcase_test

import (
	_ "embed"
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

var (
	//go:embed testdata/gunit_constraints.json
	gunitConstraints string
	//go:embed testdata/gunit_layouts.json
	gunitLayouts string
)

var gunitFeatures = []feature{
	{
		name:      "GUnit's constraints",
		signature: "int* index, void* raw, int* sized, int n, int m, int width, int lane",
		manifest:  gunitConstraints,
		check: func(v *view) {
			n := v.int("n", 0, 50)
			m := v.int("m", -5, 99)
			index := v.deref(v.arg("index"))
			raw := v.deref(v.arg("raw"))
			between(v, "index", index.bytes(), max(8, 4*n), 200)
			v.ints("index", index, 0, min(n, m)-1)
			v.want("raw", raw.bytes() >= 2*m && raw.bytes()%2 == 0)
			raw.each(2, func(e []byte) { v.want("pattern", e[0] == 0x0a && e[1] == 0xff) })
			v.buffer("sized", 12*m)
			v.int("width", int64(v.Block[0]), int64(v.Block[0]))
			v.int("lane", -1, int64(v.Block[1]))
			v.want("scalars", n != m && n*m <= 600)
			v.want("block", slices.Contains([]device.Dim3{{8, 4, 1}, {32, 2, 1}}, v.Block))
			v.want("launch", v.Grid.Count() == 1 && v.SharedBytes == 48)
		},
	},
	{
		name:      "GUnit's layouts",
		signature: "Two two, Edge edge, half scale, Edge* edges, View view, int* tail",
		manifest:  gunitLayouts,
		check: func(v *view) {
			first := v.deref(v.arg("two")[8:])
			second := v.deref(v.arg("two")[16:])
			data := v.deref(v.arg("view")[8:])
			tail := v.deref(v.arg("tail"))
			between(v, "rows[0]", first.bytes(), 16, 64)
			v.want("data", data.ID == second.ID && data.offset == i32(v.arg("view")))
			v.want("the offset of data", data.offset%4 == 0 && data.offset >= 0 && data.bytes() >= 0)
			v.want("tail", tail.ID == first.ID && tail.offset == 12)
			between(v, "cost", f32(v.arg("edge")[8:]), -1.5, 1e-3)
			v.oneOf("mode", i32(v.arg("edge")[12:]), -1, 2)
			v.deref(v.arg("edges")).each(16, func(e []byte) { between(v, "to", i32(e), 3, 5) })
			v.want("block", v.Block == device.Dim3{128, 1, 1})
		},
	},
}
