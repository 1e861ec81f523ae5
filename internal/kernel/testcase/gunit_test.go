package testcase_test

import (
	"slices"

	"github.com/irsift/irsift/internal/kernel/runtime/device"
)

var gunitFeatures = []feature{
	{"GUnit's constraints", "int* index, void* raw, int* sized, int n, int m, int width, int lane", `{"schema_version": 1, "kernels": [{
	"symbol_name": "k", "display_name": "k",
	"args": [
		{"name": "index", "kind": "pointer", "pointer_role": "payload_buffer", "domain": {"kind": "bytes", "min_len": "8", "max_len": "200"}},
		{"name": "raw", "kind": "pointer", "pointer_role": "payload_buffer", "domain": {"kind": "bytes", "elem_size_bytes": 2, "pattern_hex": "0aFF"}},
		{"name": "sized", "kind": "pointer", "pointer_role": "payload_buffer"},
		{"name": "n", "kind": "scalar", "domain": {"kind": "int_range", "min": "0", "signed": true}},
		{"name": "m", "kind": "scalar", "domain": {"kind": "int_range", "min": "-5", "max": "99"}},
		{"name": "width", "kind": "scalar"},
		{"name": "lane", "kind": "scalar"}],
	"constraints": [
		{"kind": "count_fits_buffer", "count_arg": 3, "buffer_arg": 0, "elem_size_bytes": 4},
		{"kind": "scalar_le_buffer_len", "scalar_arg": 4, "buffer_arg": 1, "unit": "elements"},
		{"kind": "buffer_elements_lt_scalar", "buffer_arg": 0, "scalar_arg": 3, "elem_size_bytes": 4},
		{"kind": "buffer_elements_lt_scalar", "buffer_arg": 0, "scalar_arg": 4},
		{"kind": "scalar_compare_const", "scalar_arg": 6, "op": ">", "value": -2},
		{"kind": "scalar_compare_scalar", "lhs_arg": 3, "op": "!=", "rhs_arg": 4},
		{"kind": "scalar_product_le_const", "lhs_arg": 3, "rhs_arg": 4, "value": 600, "repair_arg": 4},
		{"kind": "scalar_eq_logical_block_dim", "scalar_arg": 5, "dimension": "x"},
		{"kind": "scalar_le_logical_block_dim", "scalar_arg": 6, "dimension": "y"},
		{"kind": "expression_compare", "op": "==", "lhs": {"kind": "payload_len", "arg": 2}, "repair": {"kind": "resize_payload", "arg": 2},
			"rhs": {"kind": "binary", "op": "*", "lhs": {"kind": "arg_value", "arg": 4}, "rhs": {"kind": "const", "value": 12}}}],
	"launch_policy": {"grid": [1, 1, 1], "logical_block": [8, 4, 1], "logical_block_candidates": [[8, 4, 1], [32, 2, 1]], "target_dynamic_shared_bytes": 48}
}]}`, func(v *view) {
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
		v.want("launch", slices.Contains([]device.Dim3{{8, 4, 1}, {32, 2, 1}}, v.Block) && v.Grid.Count() == 1 && v.SharedBytes == 48)
	}},
	{"GUnit's layouts", "Two two, Edge edge, half scale, Edge* edges, View view, int* tail", `{"schema_version": 1, "kernels": [{
  "symbol_name": "k",
  "args": [
    {"name": "two", "kind": "opaque_with_ptr", "type_layout": {"fields": [
      {"name": "tag", "kind": "scalar"},
      {"name": "rows", "kind": "opaque_with_ptr", "element_count": 2, "element":
        {"name": "$element", "kind": "pointer", "pointer_role": "payload_buffer", "domain": {"kind": "bytes", "min_len": "16", "max_len": "64"}}}]}},
    {"name": "edge", "kind": "opaque_val", "type_layout": {"fields": [
      {"name": "cost", "kind": "scalar", "domain": {"kind": "float_range", "min": -1.5, "max": 1e-3, "allow_nan": false}},
      {"name": "mode", "kind": "scalar", "domain": {"kind": "enum", "values": [{"name": "Off", "value": "-1"}, {"name": "Slow", "value": "2"}]}}]}},
    {"name": "scale", "kind": "opaque_val", "type_layout": {"fields": [{"name": "__x", "kind": "scalar"}]}},
    {"name": "edges", "kind": "pointer", "pointer_role": "payload_buffer", "domain": {"kind": "bytes", "max_len": "160", "nullable": true},
      "pointee_layout": {"kind": "opaque_val", "fields": [{"name": "to", "kind": "scalar", "domain": {"kind": "int_range", "min": "3", "max": "5"}}]}},
    {"name": "view", "kind": "opaque_with_ptr", "type_layout": {"fields": [
      {"name": "n", "kind": "scalar"},
      {"name": "data", "kind": "pointer", "pointer_role": "derived_pointer", "base_arg": 0, "base_path": ["rows", "1"], "offset_path": ["n"],
        "pointee_layout": {"kind": "scalar", "align_bytes": 4}}]}},
    {"name": "tail", "kind": "pointer", "pointer_role": "derived_pointer", "base_arg": 0, "base_path": ["rows", "0"], "offset_bytes": 12}],
  "launch_policy": {"block_candidates": [32, 512, 128], "physical_block_max": 256, "vconfig_mutation": false}
}]}`, func(v *view) {
		first := v.deref(v.arg("two")[8:])
		second := v.deref(v.arg("two")[16:])
		data := v.deref(v.arg("view")[8:])
		tail := v.deref(v.arg("tail"))
		between(v, "rows[0]", first.bytes(), 16, 64)
		v.want("data", data.ID == second.ID && data.offset == i32(v.arg("view")) && data.offset%4 == 0 && data.offset >= 0 && data.bytes() >= 0)
		v.want("tail", tail.ID == first.ID && tail.offset == 12)
		between(v, "cost", f32(v.arg("edge")[8:]), -1.5, 1e-3)
		v.oneOf("mode", i32(v.arg("edge")[12:]), -1, 2)
		v.deref(v.arg("edges")).each(16, func(e []byte) { between(v, "to", i32(e), 3, 5) })
		v.want("block", v.Block == device.Dim3{128, 1, 1})
	}},
}
