package semantics

import (
	"maps"
	"slices"
	"strings"

	"github.com/irsift/irsift/internal/mlir"
)

// An attribute can change what an operation does, so none is passed over. Each is listed here because the
// interpreter reads it, or because it is a hint or a promise that leaves a correct program's outcomes alone.
// A program that has any other is not supported.

const (
	accessHints      = " access_groups alias_scopes noalias_scopes tbaa alignment volatile_ "
	symbolAttributes = " sym_name sym_visibility linkage dso_local visibility_ unnamed_addr comdat section alignment "
	callAttributes   = " CConv arg_attrs res_attrs "
	arithmeticFlags  = " overflowFlags isExact isDisjoint nonNeg fastmath fastmathFlags " +
		"is_int_min_poison is_zero_poison "
)

// knownProperties has each operation's, under the names of all versions. Arithmetic has arithmeticFlags.
var knownProperties = byName(merged(openMPProperties, map[string]string{
	"builtin.module":      "sym_name sym_visibility",
	"llvm.module_flags":   "flags",
	"llvm.linker_options": "options",
	"llvm.mlir.global_ctors llvm.mlir.global_dtors": "ctors dtors priorities data",
	"func.func llvm.func": "function_type function_entry_count passthrough personality" +
		symbolAttributes + callAttributes,
	"llvm.mlir.global": "global_type value constant addr_space thread_local_ dbg_expr dbg_exprs" + symbolAttributes,
	"memref.global":    "type initial_value constant" + symbolAttributes,

	"func.call llvm.call llvm.invoke": "callee var_callee_type TailCallKind branch_weights fastmathFlags" +
		" op_bundle_sizes" + callAttributes + accessHints,
	"llvm.call_intrinsic":                   "intrin fastmathFlags op_bundle_sizes" + callAttributes,
	"cf.br llvm.br cf.cond_br llvm.cond_br": "branch_weights loop_annotation",
	"cf.switch llvm.switch":                 "branch_weights case_operand_segments case_values",
	"cf.assert":                             "msg",
	"scf.index_switch":                      "cases",
	"scf.execute_region":                    "no_inline",

	"llvm.alloca":         "elem_type alignment",
	"llvm.mlir.addressof": "global_name",
	"llvm.getelementptr":  "elem_type rawConstantIndices inbounds noWrapFlags",
	"llvm.load":           "ordering syncscope dereferenceable invariant" + accessHints,
	"llvm.store":          "ordering syncscope" + accessHints,
	"llvm.fence":          "ordering syncscope",
	"llvm.atomicrmw":      "bin_op ordering syncscope" + accessHints,
	"llvm.cmpxchg":        "success_ordering failure_ordering weak syncscope" + accessHints,
	"llvm.intr.memset llvm.intr.memcpy llvm.intr.memmove":           "isVolatile arg_attrs res_attrs" + accessHints,
	"llvm.intr.dbg.declare llvm.intr.dbg.value llvm.intr.dbg.label": "varInfo locationExpr label",
	"llvm.intr.assume": "op_bundle_sizes op_bundle_tags",
	"llvm.intr.lifetime.start llvm.intr.lifetime.end": "size",
	"llvm.intr.experimental.noalias.scope.decl":       "scope",

	"memref.alloc memref.alloca": "alignment",
	"memref.load memref.store":   "alignment nontemporal",
	"memref.get_global":          "name",
	"memref.atomic_rmw":          "kind",

	"arith.constant llvm.mlir.constant ub.poison":               "value",
	"arith.cmpi arith.cmpf llvm.icmp llvm.fcmp":                 "predicate fastmath fastmathFlags",
	"llvm.select llvm.intr.fmuladd llvm.intr.fma":               "fastmathFlags",
	"llvm.shufflevector":                                        "mask",
	"llvm.intr.vector.reduce.fadd llvm.intr.vector.reduce.fmul": "fastmathFlags",
	"llvm.extractvalue llvm.insertvalue":                        "position",
}))

// knownValues has all the values that are supported, of the attributes that are not supported with every one.
var knownValues = merged(openMPValues, map[string][]string{
	"addr_space":      {"0 : i32"},
	"llvm.module_asm": {"[]"},
	"nontemporal":     {"false"},
	"syncscope":       {`""`, `"singlethread"`},
})

func merged[V any](first, second map[string]V) map[string]V {
	all := maps.Clone(first)
	maps.Copy(all, second)
	return all
}

// knownDiscardable are the attributes that any operation may have, with Flang's, which start with "fir.".
var knownDiscardable = strings.Fields(`bindc_name uniq_name in_type pinned operandSegmentSizes omp.combined
	loop_annotation llvm.loop_annotation llvm.emit_c_interface llvm.linkage
	dlti.dl_spec llvm.data_layout llvm.target_triple llvm.ident llvm.commandline llvm.module_asm
	omp.version omp.requires omp.target_triples omp.is_gpu omp.is_target_device`)

// knownOfFunctions are LLVM's attributes of functions and calls. Each version of the dialect makes properties of
// more of them, and leaves the rest in passthrough. So they are listed without "_" and "-".
var knownOfFunctions = strings.Fields(`alwaysinline cold convergent framepointer hot inlinehint memory memoryeffects
	minlegalvectorwidth minsize mustprogress nocallback nofree noimplicitfloat noinline nomerge norecurse noredzone
	noreturn nosync notrappingmath nounwind optimizenone optnone optsize prefervectorwidth speculatable ssp sspreq
	sspstrong stackprotectorbuffersize targetcpu targetfeatures tunecpu uwtable uwtablekind vscalerange willreturn
	nocreateundeforpoison allocsize allockind allocfamily builtin nobuiltin noduplicate llvm.assume`)

// knownOfParameters are hints and promises, but for llvm.byval.
var knownOfParameters = strings.Fields(`llvm.byval llvm.nest llvm.dead_on_return llvm.nofpclass
	llvm.allocalign llvm.allocptr
	llvm.align llvm.dereferenceable llvm.dereferenceable_or_null llvm.immarg
	llvm.inreg llvm.noalias llvm.nocapture llvm.nofree llvm.nonnull llvm.noundef llvm.range llvm.readnone
	llvm.readonly llvm.returned llvm.signext llvm.sret llvm.writeonly llvm.zeroext llvm.writable llvm.dead_on_unwind`)

// checkAttributes stops at an attribute that the interpreter does not know.
func checkAttributes(op *mlir.Op) {
	for _, a := range op.Properties {
		if !isKnownProperty(op.Name, a.Name) {
			unsupported("%s has the attribute %s, which is not supported", op.Name, a.Name)
		}
	}
	for _, a := range op.Attributes {
		if !slices.Contains(knownDiscardable, a.Name) && !strings.HasPrefix(a.Name, "fir.") {
			unsupported("%s has the attribute %s, which is not supported", op.Name, a.Name)
		}
	}
	for _, a := range slices.Concat(op.Properties, op.Attributes) {
		if part := unknownPart(a); part != "" {
			unsupported("%s has %s in its attribute %s, which is not supported", op.Name, part, a.Name)
		}
	}
}

func isKnownProperty(op, name string) bool {
	known, listed := knownProperties[op]
	_, operation, _ := strings.Cut(op, ".")
	if !listed && (operators[operation] != nil || conversions[operation] != nil) {
		known = arithmeticFlags
	}
	if name == mlir.SegmentSizes || slices.Contains(strings.Fields(known), name) {
		return true
	}
	isCallable := strings.HasSuffix(op, ".func") || strings.HasSuffix(op, ".call") || op == "llvm.invoke"
	return isCallable && isKnownOfFunctions(name)
}

var separators = strings.NewReplacer("_", "", "-", "")

func isKnownOfFunctions(name string) bool {
	return slices.Contains(knownOfFunctions, separators.Replace(name))
}

// unknownPart returns what is not supported of a known attribute's value, or "".
func unknownPart(a mlir.Attribute) string {
	switch a.Name {
	case "passthrough":
		for _, entry := range split(inside(a.Value)) {
			name, _, _ := strings.Cut(strings.TrimLeft(entry, `["`), `"`)
			if !isKnownOfFunctions(name) {
				return name
			}
		}
	case "arg_attrs", "res_attrs":
		for _, parameter := range split(inside(a.Value)) {
			for _, entry := range split(inside(parameter)) {
				name, _, _ := strings.Cut(entry, " ")
				if !slices.Contains(knownOfParameters, name) && !strings.HasPrefix(name, "fir.") {
					return name
				}
			}
		}
	case "dlti.dl_spec":
		if strings.Contains(a.Value, "index") {
			return "a width for index"
		}
	}
	if values, limited := knownValues[a.Name]; limited && !slices.Contains(values, a.Value) {
		return a.Value
	}
	return ""
}
