package ptx

// The table. Each row is a Form: names, modifiers, types, and the number of sources. A new instruction gets a row
// under its Kind, and package instrument translates it by that.

import (
	"fmt"
	"slices"
	"strings"
)

const (
	bits     = "b16|b32|b64"
	signed   = "s16|s32|s64"
	unsigned = "u16|u32|u64"
	integers = signed + "|" + unsigned
	words    = "s32|s64|u32|u64"
	anyInt   = "s8|u8|" + integers
	halves   = "f16|f16x2"
	bfloats  = "bf16|bf16x2"
	fp8      = "e4m3x2|e5m2x2"

	rounding      = "rn|rz|rm|rp"
	mayRound      = "{" + rounding + "}"
	toInteger     = "rni|rzi|rmi|rpi"
	signedOrder   = "eq|ne|lt|le|gt|ge"
	unsignedOrder = signedOrder + "|lo|ls|hi|hs"
	floatOrder    = signedOrder + "|equ|neu|ltu|leu|gtu|geu|num|nan"
)

// Arithmetic has the forms whose result depends only on their sources. The tests run
// every instruction of these that is not approximate.
var Arithmetic = slices.Concat(integerArithmetic, floatArithmetic, comparisons, conversions)

var integerArithmetic = []Form{
	{"add|sub|div|rem|min|max", "", integers, 2},
	{"add|sub", "sat", "s32", 2},
	{"min|max", "relu", "s32", 2},
	{"mul", "lo|hi", integers, 2},
	{"mul", "wide", "s16|s32|u16|u32", 2},
	{"mad", "lo|hi", integers, 3},
	{"mad", "wide", "s16|s32|u16|u32", 3},
	{"mad", "hi sat", "s32", 3},
	{"mul24", "lo|hi", "s32|u32", 2},
	{"sad", "", integers, 3},
	{"dp4a", "", "s32|u32 s32|u32", 3},
	{"abs|neg", "", signed, 1},
	{"and|or|xor", "", bits, 2},
	{"not", "", bits, 1},
	{"shl", "", bits, 2},
	{"shr", "", bits + "|" + integers, 2},
	{"shf", "l|r clamp|wrap", "b32", 3},
	{"popc|clz|brev", "", "b32|b64", 1},
	{"bfind", "{shiftamt}", words, 1},
	{"bmsk", "clamp|wrap", "b32", 2},
	{"bfe", "", words, 3},
	{"bfi", "", "b32|b64", 4},
	{"prmt", "", "b32", 3},
	{"lop3", "", "b32", 4},
}

var floatArithmetic = []Form{
	{"add|sub|mul", mayRound + " {ftz} {sat}", "f32", 2},
	{"add|sub|mul", mayRound, "f64", 2},
	{"add|sub|mul", "{rn} {ftz} {sat}", halves, 2},
	{"add|sub|mul", "{rn}", bfloats, 2},
	{"fma|mad", rounding + " {ftz} {sat}", "f32", 3},
	{"fma|mad", rounding, "f64", 3},
	{"fma", "rn {ftz} {sat|relu}", halves, 3},
	{"fma", "rn {relu}", bfloats, 3},
	{"div", rounding + "|approx|full {ftz}", "f32", 2},
	{"div", rounding, "f64", 2},
	{"abs|neg", "{ftz}", "f32|" + halves, 1},
	{"abs|neg", "", "f64|" + bfloats, 1},
	{"min|max", "{ftz} {NaN}", "f32|" + halves, 2},
	{"min|max", "{NaN}", bfloats, 2},
	{"min|max", "", "f64", 2},
	{"rcp|sqrt", rounding + "|approx {ftz}", "f32", 1},
	{"rcp|sqrt", rounding, "f64", 1},
	{"rcp", "approx ftz", "f64", 1},
	{"rsqrt", "approx {ftz}", "f32|f64", 1},
	{"sin|cos|lg2|ex2", "approx {ftz}", "f32", 1},
	{"ex2", "approx", halves, 1},
	{"ex2", "approx ftz", bfloats, 1},
	{"tanh", "approx", "f32|" + halves + "|" + bfloats, 1},
}

var comparisons = []Form{
	{"setp", "eq|ne", bits, 2},
	{"setp", signedOrder, signed, 2},
	{"setp", unsignedOrder, unsigned, 2},
	{"setp", floatOrder + " {ftz}", "f32|" + halves, 2},
	{"setp", floatOrder, "f64|" + bfloats, 2},
	{"set", "eq|ne", "u32|s32|f32|f16|bf16 " + bits, 2},
	{"set", signedOrder, "u32|s32|f32|f16|bf16 " + signed, 2},
	{"set", unsignedOrder, "u32|s32|f32|f16|bf16 " + unsigned, 2},
	{"set", floatOrder + " {ftz}", "u32|s32|f32|f16 f32", 2},
	{"set", floatOrder, "bf16 f32|f16", 2},
	{"set", floatOrder, "u32|s32|f32|f16|bf16 f64", 2},
	{"set", floatOrder + " {ftz}", "u16|s16|u32|s32|f16 f16", 2},
	{"set", floatOrder + " {ftz}", "u32|s32|f16x2 f16x2", 2},
	{"set", floatOrder, "u16|s16|u32|s32|bf16 bf16", 2},
	{"set", floatOrder, "u32|s32|bf16x2 bf16x2", 2},
}

var conversions = []Form{
	{"cvt", "", anyInt + " " + anyInt, 1},
	// PTX allows .sat only where a value can be out of range.
	{"cvt", "sat", "u8|u16|u32|u64 s8|" + signed, 1},
	{"cvt", "sat", "s8 u8|" + integers, 1},
	{"cvt", "sat", "s16 s32|s64|" + unsigned, 1},
	{"cvt", "sat", "s32 s64|u32|u64", 1},
	{"cvt", "sat", "u8 u16|u32", 1},
	{"cvt", "sat", "u16 u32", 1},
	{"cvt", "sat", "u8|u16|u32|s64 u64", 1},

	{"cvt", toInteger + " {ftz} {sat}", anyInt + " f32", 1},
	{"cvt", toInteger + " {sat}", anyInt + " f16|f64", 1},
	{"cvt", toInteger, anyInt + " bf16", 1},
	{"cvt", rounding + " {ftz} {sat}", "f32 f64|" + anyInt, 1},
	{"cvt", rounding + " {sat}", "f16|f64 " + anyInt, 1},
	{"cvt", rounding, "bf16 f64|" + anyInt, 1},

	{"cvt", "{" + toInteger + "} {ftz} {sat}", "f32 f32", 1},
	{"cvt", "{" + toInteger + "} {sat}", "f64 f64", 1},
	{"cvt", "{" + toInteger + "} {sat}", "f16 f16", 1},
	{"cvt", "{" + toInteger + "}", "bf16 bf16", 1},
	{"cvt", "{ftz} {sat}", "f64 f32", 1},
	{"cvt", "{ftz} {sat}", "f32 f16", 1},
	{"cvt", "{sat}", "f64 f16", 1},
	{"cvt", mayRound + " {ftz}", "f32 bf16", 1},
	{"cvt", mayRound, "f16|f64 bf16", 1},
	{"cvt", mayRound, "bf16 f16", 1},
	{"cvt", rounding + " {sat}", "f16 f64", 1},
	{"cvt", rounding + " {ftz} {sat}", "f16 f32", 1},
	{"cvt", rounding + " {ftz}", "bf16 f32", 1},
	{"cvt", "rn|rz relu", "f16|bf16 f32", 1},
	{"cvt", "rn|rz {relu}", "f16x2|bf16x2 f32", 2},
	{"cvt", "rn satfinite {relu}", fp8 + " f32", 2},
	{"cvt", "rn satfinite {relu}", fp8 + " f16x2", 1},
	{"cvt", "rn {relu}", "f16x2 " + fp8, 1},
}

// packed has the instructions on several small integers at once, and rarer arithmetic. A test compares each with
// plain C++.
var packed = []Form{
	{"dp2a", "lo|hi", "s32|u32 s32|u32", 3},
	{"fns", "", "b32", 3},
	{"vadd2|vsub2|vavrg2|vabsdiff2|vmin2|vmax2", "{sat|add}", "s32|u32 s32|u32 s32|u32", 3},
	{"vadd4|vsub4|vavrg4|vabsdiff4|vmin4|vmax4", "{sat|add}", "s32|u32 s32|u32 s32|u32", 3},
	{"vset2|vset4", signedOrder + " {add}", "s32|u32 s32|u32", 3},
	{"prmt", "f4e|b4e|rc8|ecl|ecr|rc16", "b32", 3},
	{"cvt", "pack sat", "s16|u16 s32", 2},
	{"cvt", "pack sat", "s8|u8|s4|u4 s32 b32", 3},
	{"cvt", "rna|rn|rz {satfinite}", "tf32 f32", 1},
	{"cvt", "rn|rz satfinite {relu}", "f16|bf16 f32", 1},
	{"cvt", "rn|rz satfinite {relu}", "f16x2|bf16x2 f32", 2},
	{"setp", unsignedOrder + " and|or|xor", bits + "|" + integers, 3},
	{"setp", floatOrder + " and|or|xor {ftz}", "f32|f64", 3},
	{"copysign", "", "f32|f64", 2},
	{"and|or|xor", "", "pred", 2},
	{"not", "", "pred", 1},
}

const (
	scalars = bits + "|" + integers + "|f32|f64"
	stored  = "b8|s8|u8|" + scalars
	scope   = "cta|cluster|gpu|sys"
	shared  = "shared|shared::cta|shared::cluster"
	spaces  = "global|" + shared + "|local|const"
	aligned = "sync aligned "

	// Hints about caches change no result.
	cacheHint = " {L2::cache_hint} "
	prefetch  = " {L2::64B|L2::128B|L2::256B} "
	eviction  = "{L1::evict_normal|L1::evict_unchanged|L1::evict_first|L1::evict_last|L1::no_allocate} " +
		"{L2::evict_normal|L2::evict_first|L2::evict_last}" + cacheHint
	priority = "L2::evict_last|L2::evict_normal|L2::evict_first|L2::evict_unchanged"

	access = "{" + scope + "} {" + spaces + "} {v2|v4|v8} " + eviction
	atomic = "{relaxed|acquire|release|acq_rel} {" + scope + "} {global|" + shared + "}" + cacheHint
	arrive = "arrive|arrive_drop {release|relaxed} {cta|cluster} {" + shared + "} "
	tensor = "async bulk tensor 1d|2d|3d|4d|5d {tile} "
)

var operations = slices.Concat(plainOperations, threadOperations, matrixOperations, asyncOperations, textureOperations)

var plainOperations = []Operation{
	{Compute, true, slices.Concat(Arithmetic, packed)},
	{Move, true, []Form{
		{"mov", "", "pred|" + scalars, 1},
		{"mov", "", bits, 2},
		{"mov", "", "b32|b64", 4},
	}},
	{Select, true, []Form{{"selp", "", scalars, 3}}},
	{AddWithCarry, true, []Form{
		{"add|sub", "cc", words, 2},
		{"addc|subc", "{cc}", words, 2},
		{"mad", "lo|hi cc", words, 3},
		{"madc", "lo|hi {cc}", words, 3},
	}},
	{Branch, false, []Form{{"bra", "{uni}", "", 1}}},
	{Exit, false, []Form{{"exit", "", "", 0}}},
	{Trap, false, []Form{{"trap|brkpt", "", "", 0}}},
	{Hint, false, []Form{
		{"nanosleep", "", "u32", 1},
		{"griddepcontrol", "launch_dependents|wait", "", 0},
		{"prefetch|prefetchu", "{global|local} L1|L2|L2::evict_last|L2::evict_normal", "", 1},
		{"prefetch", "{const|param} tensormap", "", 1},
		{"cp", "async bulk prefetch {tensor} {1d|2d|3d|4d|5d} {tile} L2 global" + cacheHint, "", byShape},
		{"applypriority", "{global} L2::evict_normal", "", 2},
		{"setmaxnreg", "inc|dec " + aligned, "u32", 1},
		{"wgmma", "fence " + aligned, "", 0},
		{"fence", "mbarrier_init release cluster", "", 0},
		{"fence", "proxy alias", "", 0},
		{"fence", "proxy tensormap::generic acquire|release " + scope, "", byShape},
	}},
	{Hint, true, []Form{
		{"createpolicy", "fractional|range {global} " + priority + " {" + priority + "}", "b64", byShape},
	}},

	{Access, true, []Form{
		{"ld", "{weak|volatile|relaxed|acquire} {ca|cg|cs|lu|cv} {nc}" + prefetch + access, stored, 1},
		{"ldu", "{global} {v2|v4}", stored, 1},
		{"atom", atomic + "exch", "b32|b64", 2},
		{"atom", atomic + "cas", bits, 3},
	}},
	{Access, true, updates("atom")},
	{Access, false, updates("red")},
	{Access, false, []Form{{"st", "{weak|volatile|relaxed|release} {wb|cg|cs|wt} " + access, stored, 2}}},
	{Fence, false, []Form{
		{"membar", "cta|gl|sys", "", 0},
		{"fence", "{sc|acq_rel|acquire|release} " + scope, "", 0},
		{"fence", "proxy async {global|shared::cta|shared::cluster}", "", 0},
	}},
	{TestAddress, true, []Form{{"isspacep", spaces, "", 1}}},
	{ConvertAddress, true, []Form{{"cvta", "{to} " + spaces, "u64", 1}}},
}

func updates(name string) []Form {
	return []Form{
		{name, atomic + "add", words + "|f32|f64", 2},
		{name, atomic + "add v2|v4", "f32", 2},
		{name, atomic + "add noftz {v2|v4|v8}", halves + "|" + bfloats, 2},
		{name, atomic + "min|max", words, 2},
		{name, atomic + "inc|dec", "u32", 2},
		{name, atomic + "and|or|xor", "b32|b64", 2},
	}
}

var threadOperations = []Operation{
	{Barrier, false, []Form{
		{"bar|barrier", "{cta} sync {aligned}", "", 1},
		{"bar|barrier", "{cta} sync|arrive {aligned}", "", 2},
		{"bar", "warp sync", "", 1},
	}},
	{Barrier, true, []Form{
		{"bar|barrier", "{cta} red popc {aligned}", "u32", 2},
		{"bar|barrier", "{cta} red popc {aligned}", "u32", 3},
		{"bar|barrier", "{cta} red and|or {aligned}", "pred", 2},
		{"bar|barrier", "{cta} red and|or {aligned}", "pred", 3},
	}},
	{WarpExchange, true, []Form{
		{"shfl", "sync up|down|bfly|idx", "b32", 4},
		{"vote", "sync all|any|uni", "pred", 2},
		{"vote", "sync ballot", "b32", 2},
		{"match", "sync any|all", "b32|b64", 2},
		{"redux", "sync add|min|max", "s32|u32", 2},
		{"redux", "sync and|or|xor", "b32", 2},
	}},
	{ActiveMask, true, []Form{{"activemask", "", "b32", 0}}},
	{Elect, true, []Form{{"elect", "sync", "", 1}}},
	{Cluster, false, []Form{
		{"barrier", "cluster arrive {release|relaxed} {aligned}", "", 0},
		{"barrier", "cluster wait {acquire} {aligned}", "", 0},
	}},
	{Cluster, true, []Form{
		{"mapa", "{shared::cluster}", "u32|u64", 2},
		{"getctarank", "{shared::cluster}", "u32|u64", 1},
	}},
}

const (
	halfShapes = " m16n16k16|m8n32k16|m32n8k16 "
	layout     = " row|col "
	tileLoad   = "load a|b " + aligned + layout + "{global|" + shared + "}"
	tileAccess = " " + aligned + layout + "{global|" + shared + "}"
)

var matrixOperations = []Operation{
	{Multiply, true, []Form{
		{"mma", aligned + "m8n8k4" + layout + layout, "f16|f32 f16 f16 f16|f32", byShape},
		{"mma", aligned + "m16n8k8|m16n8k16 row col", "f16|f32 f16 f16 f16|f32", byShape},
		{"mma", aligned + "m16n8k8|m16n8k16 row col", "f32 bf16 bf16 f32", byShape},
		{"mma", aligned + "m16n8k4|m16n8k8 row col", "f32 tf32 tf32 f32", byShape},
		{"mma", aligned + "m16n8k16|m16n8k32 row col", "f16|f32 e4m3|e5m2 e4m3|e5m2 f16|f32", byShape},
		{"mma", aligned + "m8n8k4|m16n8k4|m16n8k8|m16n8k16 row col {rn}", "f64 f64 f64 f64", byShape},
		{"mma", aligned + "m8n8k16|m16n8k16|m16n8k32 row col {satfinite}", "s32 s8|u8 s8|u8 s32", byShape},
		{"mma", aligned + "m8n8k32|m16n8k32|m16n8k64 row col {satfinite}", "s32 s4|u4 s4|u4 s32", byShape},
		{"mma", aligned + "m8n8k128|m16n8k128|m16n8k256 row col xor|and popc", "s32 b1 b1 s32", byShape},

		{"wmma", "mma " + aligned + layout + layout + halfShapes, "f16|f32 f16|f32", byShape},
		{"wmma", "mma " + aligned + layout + layout + halfShapes, "f32 bf16 bf16 f32", byShape},
		{"wmma", "mma " + aligned + layout + layout + halfShapes + "{satfinite}", "s32 s8|u8 s8|u8 s32", byShape},
		{"wmma", "mma " + aligned + layout + layout + "m16n16k8", "f32 tf32 tf32 f32", byShape},
		{"wmma", "mma " + aligned + layout + layout + "m8n8k4 {rn}", "f64 f64 f64 f64", byShape},
		{"wmma", "mma " + aligned + "row col m8n8k32 {satfinite}", "s32 s4|u4 s4|u4 s32", byShape},
		{"wmma", "mma " + aligned + "row col m8n8k128 xor|and popc", "s32 b1 b1 s32", byShape},
	}},
	{TransferTile, true, slices.Concat(accumulatorTiles("load c"), []Form{
		{"wmma", tileLoad + halfShapes, "f16|bf16|s8|u8", byShape},
		{"wmma", tileLoad + " m16n16k8", "tf32", byShape},
		{"wmma", tileLoad + " m8n8k4", "f64", byShape},
		{"wmma", tileLoad + " m8n8k32", "s4|u4", byShape},
		{"wmma", tileLoad + " m8n8k128", "b1", byShape},
	})},
	{TransferTile, false, accumulatorTiles("store d")},
	{TransferRows, true, []Form{
		{"ldmatrix", aligned + "m8n8 x1|x2|x4 {trans} {shared|shared::cta}", "b16", 1},
		{"movmatrix", aligned + "m8n8 trans", "b16", 1},
	}},
	{TransferRows, false, []Form{
		{"stmatrix", aligned + "m8n8 x1|x2|x4 {trans} {shared|shared::cta}", "b16", byShape},
	}},
	{WarpgroupMultiply, true, []Form{
		{"wgmma", warpgroup(16), "f16|f32 f16 f16", byShape},
		{"wgmma", warpgroup(16), "f32 bf16 bf16", byShape},
		{"wgmma", warpgroup(8), "f32 tf32 tf32", byShape},
		{"wgmma", warpgroup(32), "f16|f32 e4m3|e5m2 e4m3|e5m2", byShape},
		{"wgmma", warpgroup(32) + " {satfinite}", "s32 s8|u8 s8|u8", byShape},
	}},
}

func accumulatorTiles(way string) []Form {
	return []Form{
		{"wmma", way + tileAccess + halfShapes, "f16|f32|s32", byShape},
		{"wmma", way + tileAccess + " m16n16k8", "f32", byShape},
		{"wmma", way + tileAccess + " m8n8k4", "f64", byShape},
		{"wmma", way + tileAccess + " m8n8k32|m8n8k128", "s32", byShape},
	}
}

// warpgroup returns the modifiers of a wgmma of that depth, and of any width.
func warpgroup(k int) string {
	var shapes []string
	for n := 8; n <= 256; n += 8 {
		shapes = append(shapes, fmt.Sprintf("m64n%dk%d", n, k))
	}
	return "mma_async " + aligned + strings.Join(shapes, "|")
}

const bulkLoad = " shared::cta|shared::cluster mbarrier::complete_tx::bytes {multicast::cluster}" + cacheHint

var asyncOperations = []Operation{
	{CopyAsync, false, []Form{
		{"cp", "async ca|cg shared|shared::cta global" + cacheHint + prefetch, "", 3},
		{"cp", "async ca|cg shared|shared::cta global" + cacheHint + prefetch, "", 4},
	}},
	{CopyBulk, false, []Form{
		{"cp", "async bulk global|shared::cta" + bulkLoad, "", byShape},
		{"cp", "async bulk global shared::cta bulk_group" + cacheHint, "", 3},
	}},
	{CopyTensor, false, []Form{
		{"cp", tensor + "global" + bulkLoad, "", byShape},
		{"cp", tensor + "global shared::cta bulk_group" + cacheHint, "", byShape},
	}},
	{Commit, false, []Form{
		{"cp", "async {bulk} commit_group", "", 0},
		{"wgmma", "commit_group " + aligned, "", 0},
	}},
	{Await, false, []Form{
		{"cp", "async wait_group", "", 1},
		{"cp", "async wait_all", "", 0},
		{"cp", "async bulk wait_group {read}", "", 1},
		{"wgmma", "wait_group " + aligned, "", 1},
	}},
	{MBarrier, false, []Form{
		{"mbarrier", "init {" + shared + "}", "b64", 2},
		{"mbarrier", "inval {" + shared + "}", "b64", 1},
		{"mbarrier", "expect_tx|complete_tx {relaxed} {cta|cluster} {" + shared + "}", "b64", 2},
		{"cp", "async mbarrier arrive {noinc} {" + shared + "}", "b64", 1},
	}},
	{MBarrier, true, []Form{
		{"mbarrier", arrive, "b64", 1},
		{"mbarrier", arrive + "{noComplete|expect_tx}", "b64", 2},
		{"mbarrier", "test_wait|try_wait {parity} {acquire|relaxed} {cta|cluster} {" + shared + "}", "b64", 2},
		{"mbarrier", "try_wait {parity} {acquire|relaxed} {cta|cluster} {" + shared + "}", "b64", 3},
		{"mbarrier", "pending_count", "b64", 1},
	}},
}

const surface = "b 1d|2d|3d|a1d|a2d {v2|v4} trap|clamp|zero"

var textureOperations = []Operation{
	{Sample, true, []Form{
		{"tex", "{level} 1d|2d|3d|a1d|a2d|cube|acube v4", "u32|s32|f32 f32", byShape},
		{"tex", "1d|2d|3d|a1d|a2d v4", "u32|s32|f32 s32", byShape},
		{"tld4", "r|g|b|a 2d v4", "u32|s32|f32 f32", byShape},
	}},
	{AccessSurface, true, []Form{{"suld", surface, "b8|" + bits, byShape}}},
	{AccessSurface, false, []Form{{"sust", surface, "b8|" + bits, byShape}}},
}
