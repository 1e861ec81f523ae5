package semantics

const (
	privateClause   = " private_syms private_needs_barrier privatizers "
	reductionClause = " reduction_syms reduction_byref reduction_mod reductions reduction_vars_byref "
	atomicClauses   = " memory_order memory_order_val hint hint_val "
	// A correct program cannot tell whether a task is untied or mergeable.
	taskClauses = " untied mergeable private_syms in_reduction_syms in_reduction_byref "
	// order(concurrent) promises that iterations are independent.
	orderClause = " order order_val order_mod "
)

// openMPProperties are the rows of knownProperties for the OpenMP dialect.
var openMPProperties = map[string]string{
	"omp.private":           "sym_name type data_sharing_type",
	"omp.declare_reduction": "sym_name type byref_element_type",
	"omp.critical.declare":  "sym_name hint hint_val",
	"omp.critical":          "name",
	"omp.parallel":          "proc_bind_kind proc_bind_val" + privateClause + reductionClause,
	"omp.teams":             "private_syms" + reductionClause,
	"omp.sections":          "nowait" + privateClause + reductionClause,
	"omp.section":           "",
	"omp.single":            "nowait copyprivate_syms copyprivate_funcs" + privateClause,
	"omp.wsloop": "nowait schedule_kind schedule_mod schedule_simd schedule_val schedule_modifier simd_modifier " +
		"ordered ordered_val linear_var_types" + orderClause + privateClause + reductionClause,
	"omp.simd": "alignments alignment_values safelen simdlen linear_var_types" +
		orderClause + privateClause + reductionClause,
	"omp.distribute":                      "dist_schedule_static" + orderClause + privateClause,
	"omp.loop_nest":                       "loop_inclusive inclusive collapse_num_loops",
	"omp.task":                            "depend_kinds depends" + taskClauses,
	"omp.taskloop":                        "nogroup grainsize_mod num_tasks_mod" + taskClauses + reductionClause,
	"omp.taskgroup":                       "task_reduction_syms task_reduction_byref",
	"omp.taskwait":                        "depend_kinds",
	"omp.atomic.read":                     "element_type" + atomicClauses,
	"omp.atomic.update":                   "atomic_control" + atomicClauses,
	"omp.atomic.write omp.atomic.capture": atomicClauses,
}

// omp.composite marks the wrappers of one loop, which their nesting shows too, and omp.declare_target changes
// nothing on the host. procedure_attrs repeats on a call what Fortran says of the procedure, such as bind(c).
func init() {
	knownDiscardable = append(knownDiscardable, "omp.composite", "omp.declare_target", "procedure_attrs")
}

// openMPValues are its rows of knownValues.
var openMPValues = map[string][]string{
	"atomic_control":       {"#omp.atomic_control<>"},
	"grainsize_mod":        {"#omp<grainsizetype strict>"},
	"num_tasks_mod":        {"#omp<numtaskstype strict>"},
	"memory_order":         memoryOrders,
	"memory_order_val":     memoryOrders,
	"omp.is_gpu":           {"false"},
	"omp.is_target_device": {"false"},
	"order":                {"#omp<orderkind concurrent>"},
	"order_val":            {"#omp<orderkind concurrent>"},
	"reduction_mod":        {"#omp<reduction_modifier(defaultmod)>", "#omp<reduction_modifier (defaultmod)>"},
}

// constructState is what a thread remembers of the OpenMP dialect's constructs.
type constructState struct {
	league  league
	ordered orderedLoop
}
