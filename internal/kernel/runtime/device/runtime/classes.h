// What a case did is one 32-bit set of classes for each feature: how often an edge
// was taken, how a warp used an access, how near a comparison came.
#pragma once

#include "hooks.h"

HOT u32 count_class(u32 count) { return count ? 1u << MIN(31 - __builtin_clz(count), 15) : 0; }

// How far a lane's address is from that of the lane before it.
enum { STEP_SAME = 1, STEP_NEXT = 2, STEP_FAR = 4, SECTOR = 32 };

HOT u32 step_kind(u64 step, u32 size) {
  return step == 0 ? STEP_SAME : step == size || -step == size ? STEP_NEXT : STEP_FAR;
}

HOT u32 pattern_class(u32 lane_mask, u32 steps, bool starts_sector) {
  u32 lanes = __builtin_popcount(lane_mask);
  u32 share = lanes == 1 ? 0 : lanes <= 8 ? 1 : lanes < WARP ? 2 : 3;
  u32 shape = steps == STEP_SAME ? 1 : steps == STEP_NEXT ? 2 : steps ? 3 : 0;
  return 1u << (8 * share + 2 * shape + starts_sector);
}

// For a test of equality, each new number of differing bits is a feature, which
// leads the search towards a magic value.
HOT u32 distance_class(u64 a, u64 b) {
  u32 distance = __builtin_popcountll(a ^ b);
  return 1u << MIN(distance, 12 + distance / 4);
}

HOT u32 feature_of_comparison(u32 comparison) { return irsift_feature_count - 1 - comparison; }
