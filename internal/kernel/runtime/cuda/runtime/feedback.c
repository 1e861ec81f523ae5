// Records the features of a case. Edges hold plain counts until the case is reported.

#include "classes.h"
#include "runtime.h"

void irsift_edge(u32 feature) { ADD(plan->features[feature], 1); }

// Classifies how the lanes that are here together use an access.
NOINLINE void note_access(u32 feature, u64 pointer, u32 size) {
  u32 lanes = __nvvm_match_any_sync_i32(__nvvm_activemask(), feature), lane = lane_number();
  u32 below = lanes & ((1u << lane) - 1), previous = below ? 31 - __builtin_clz(below) : lane;
  int step = (u32)pointer - (u32)__nvvm_shfl_sync_idx_i32(lanes, pointer, previous, WARP - 1);
  u32 own = below ? step_kind(step, size) : 0, steps = 0;
  for (u32 kind = STEP_SAME; kind <= STEP_FAR; kind *= 2)
    steps |= __nvvm_vote_any_sync(lanes, own == kind) ? kind : 0;
  if (!below)
    OR(plan->features[feature], pattern_class(lanes, steps, lane != 0 || pointer % SECTOR == 0));
}

// Keeps the operands for the mutator. They may come from two lanes, which only wastes a hint.
void irsift_compare(u32 comparison, u32 equality, u64 a, u64 b) {
  if (!gives_feedback())
    return;
  if (a != b) {
    STORE(plan->operands[2 * comparison], a);
    STORE(plan->operands[2 * comparison + 1], b);
  }
  if (equality)
    OR(plan->features[feature_of_comparison(comparison)], distance_class(a, b));
}
