// Records what a case did, as one 32-bit set of classes for each feature: how
// often an edge was taken, how a warp used an access, how near a comparison came.

#include "runtime.h"

// Edges come first, and hold plain counts until they are collected.
static u32 features[MAX_FEATURES];
u64 comparisons[MAX_FEATURES][2];

// How the lanes of one warp have used an access so far.
static struct {
  u64 last_address;
  u32 warp, time, lanes, steps;
  bool starts_sector;
} patterns_in_progress[MAX_FEATURES];

enum { STEP_SAME = 1, STEP_NEXT = 2, STEP_FAR = 4, SECTOR = 32 };

void clear_features(void) {
  memset(features, 0, irsift_feature_count * sizeof *features);
  memset(comparisons, 0, irsift_comparison_count * sizeof *comparisons);
  for (u32 i = irsift_edge_count; i < irsift_feature_count; i++)
    patterns_in_progress[i].lanes = 0;
}

void irsift_edge(u32 feature) { features[feature]++; }

static void classify_pattern(u32 feature) {
  const __typeof__(*patterns_in_progress) *p = &patterns_in_progress[feature];
  u32 lanes = __builtin_popcount(p->lanes);
  if (lanes == 0)
    return;
  u32 share = lanes == 1 ? 0 : lanes <= 8 ? 1 : lanes < WARP ? 2 : 3;
  u32 shape = p->steps == STEP_SAME ? 1 : p->steps == STEP_NEXT ? 2 : p->steps ? 3 : 0;
  features[feature] |= 1u << (8 * share + 2 * shape + p->starts_sector);
}

// Lanes run one after another, so only each lane's first visit since the last
// barrier is known to be one that hardware would make together.
__attribute__((noinline)) void note_access(u32 feature, u64 address, u32 size) {
  __typeof__(*patterns_in_progress) *p = &patterns_in_progress[feature];
  u32 warp = thread_of(run.epoch) / WARP, lane = 1u << thread_of(run.epoch) % WARP;
  if (!p->lanes || p->warp != warp || p->time != run.block->barrier_time) {
    classify_pattern(feature);
    *p = (__typeof__(*p)){address, warp, run.block->barrier_time, lane, 0, true};
  } else if (!(p->lanes & lane)) {
    u64 step = address - p->last_address;
    p->steps |= step == 0 ? STEP_SAME : step == size || -step == size ? STEP_NEXT : STEP_FAR;
    p->lanes |= lane, p->last_address = address;
  }
  if (lane == 1)
    p->starts_sector = address % SECTOR == 0;
}

// Keeps the operands for the mutator. For a test of equality, each new number of
// differing bits is a feature, which leads the search towards a magic value.
void irsift_compare(u32 comparison, u32 equality, u64 a, u64 b) {
  if (likely(!run.sampling))
    return;
  if (a != b || !comparisons[comparison][0])
    comparisons[comparison][0] = a, comparisons[comparison][1] = b;
  if (equality) {
    u32 distance = __builtin_popcountll(a ^ b);
    features[irsift_feature_count - 1 - comparison] |= 1u << MIN(distance, 12 + distance / 4);
  }
}

const u32 *collect_features(void) {
  for (u32 i = 0; i < irsift_edge_count; i++)
    features[i] = features[i] ? 1u << MIN(31 - __builtin_clz(features[i]), 15) : 0;
  for (u32 i = irsift_edge_count; i < irsift_feature_count; i++)
    classify_pattern(i);
  return features;
}
