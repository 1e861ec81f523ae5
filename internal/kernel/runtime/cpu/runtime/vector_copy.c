// Matrix operations and cp.async, for lanes that run in step.

#include "vector.h"

void irsift_vector_matrix(u32 mask, const MatrixOperation *operation) {
  if (mask != ALL_LANES)
    give_up_vectors();
  u32 warp = vector_warp->first_thread / WARP;
  if (!run.ignores_atomics)
    pool_views_of_lanes(warp, ALL_LANES);
  complete_matrix(operation, warp);
}

void irsift_vector_begin_copy(u32 mask, u32 site, const u64 *pointers, u32 size) {
  for_each_lane (lane, mask)
    begin_in_group(vector_warp->first_thread + lane, site, pointers[lane], size, GROUP_OF_COPIES);
}

void irsift_vector_commit(u32 mask, CopyGroup group) {
  for_each_lane (lane, mask) {
    enter_lane(lane);
    irsift_commit(group);
  }
  enter_lane(0);
}

void irsift_vector_await(u32 mask, CopyGroup group, const u32 *groups_left) {
  for_each_lane (lane, mask) {
    enter_lane(lane);
    irsift_await(group, groups_left[lane]);
  }
  enter_lane(0);
}
