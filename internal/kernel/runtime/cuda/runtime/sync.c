// Barriers and warp operations among logical threads.
//
// The hardware lets a barrier or a shuffle go on without threads that have exited, but
// a logical thread's physical one never exits. So it keeps coming to every barrier, with
// no vote, until all the logical threads have exited. Within a warp, all 32 lanes rendezvous
// to work out which operations have their lanes, and only those lanes then execute them.

#include "runtime.h"

// The state in which a lane comes to a rendezvous, if not a WarpOperation.
enum { ACTIVE_MASK = REDUCE_XOR + 1, YIELDING, AT_BARRIER, EXITED };

HOT u32 lanes_where(bool holds) { return __nvvm_vote_ballot_sync(ALL_LANES, holds); }

// Every lane comes here. Those that wait for one that waits elsewhere report that.
static void report_deadlock(u32 state, u32 mask, u32 missing, u32 site) {
  u32 lane = missing ? __builtin_ctz(missing) : 0;
  u32 other_site = __nvvm_shfl_sync_idx_i32(ALL_LANES, site, lane, WARP - 1);
  Fault *fault = state < ACTIVE_MASK ? fail(LANE_NEVER_ARRIVES, site) : 0;
  if (fault) {
    fault->detail = mask;
    fault->other = fault->actor;
    fault->other.site = other_site;
    fault->other.thread = thread_number() / WARP * WARP + lane;
  }
}

// Returns the complement of rendezvous(). It is never inlined, so that the lanes converge at
// one instruction.
static NOINLINE u32 lanes_left_out(u32 state, u32 mask, u32 site) {
  while (lanes_where(state < AT_BARRIER)) {
    u32 group = mask & lanes_where(state != EXITED);
    u32 peers = __nvvm_match_any_sync_i64(ALL_LANES,
                                          (u64)state << 32 | (state == ACTIVE_MASK ? site : group));
    bool ready = state < ACTIVE_MASK && peers == group;
    bool any_ready = lanes_where(ready);
    bool others_go_on = lanes_where(state == ACTIVE_MASK || state == YIELDING);
    // As on the CPU, the active mask waits for the lanes that can still get there.
    if (ready || state == YIELDING || (state == ACTIVE_MASK && !any_ready))
      return ~peers;
    if (!any_ready && !others_go_on) {
      report_deadlock(state, mask, group & ~peers, site);
      if (state < ACTIVE_MASK)
        break;
    }
  }
  return ALL_LANES;
}

// For an operation, this returns the living lanes of its mask once all have come, or
// none if they never can. For a barrier, it returns once no lane has anything else to do.
//
// The negation matters. Given masks straight from calls, ptxas 13.0 takes them for one
// mask, and checks only the first of several operations for lanes that have yet to come.
HOT u32 rendezvous(u32 state, u32 mask, u32 site) { return ~lanes_left_out(state, mask, site); }

// A lane in a long loop may be waiting for one that waits at a rendezvous.
void yield_to_warp(void) {
  if (irsift_uses_warps)
    rendezvous(YIELDING, 0, 0);
}

// Returns the number of true votes, and above it the number of voters.
//
// It is never inlined. When the lanes of a warp come from different barrier instructions, one of
// those runs for them all, and ptxas 13.0 drops the count from any whose own lanes do not use it.
static NOINLINE u64 join_barrier(u32 state, u32 site, bool vote) {
  if (irsift_uses_warps)
    rendezvous(state, 0, site);
  u64 voters = count_votes(state == AT_BARRIER);
  return voters ? voters << 32 | count_votes(vote) : 0;
}

// Divergent barriers are left to the CPU's checks.
u64 irsift_barrier(u32 site, u32 aligned, u32 vote) {
  (void)aligned;
  return join_barrier(AT_BARRIER, site, vote);
}

void irsift_skip_barrier(u32 site) { (void)site; }

void wait_for_block_to_exit(void) {
  while (join_barrier(EXITED, 0, false))
    ;
}

u32 irsift_active_mask(u32 site) { return rendezvous(ACTIVE_MASK, 0, site); }

#define WITH_PREDICATE(instruction, ...)                                                           \
  __asm__ volatile("{ .reg .pred p; " instruction "; selp.b32 %1, 1, 0, p; }"                      \
                   : "=r"(result), "=r"(predicate)                                                 \
                   : __VA_ARGS__);                                                                 \
  return result | predicate * PREDICATE
#define SHUFFLE(mode)                                                                              \
  WITH_PREDICATE("shfl.sync." mode ".b32 %0|p, %2, %3, %4, %5", "r"((u32)value), "r"(selector),    \
                 "r"(bounds), "r"(group))
#define REDUCE(operation)                                                                          \
  __asm__ volatile("redux.sync." operation " %0, %1, %2;"                                          \
                   : "=r"(result)                                                                  \
                   : "r"((u32)value), "r"(group));                                                 \
  return result

// The operation is a constant, so only the instructions that the kernel has are left.
HOT u64 execute(WarpOperation operation, u32 group, u64 value, u32 selector, u32 bounds) {
  u32 result, predicate;
  // clang-format off
  switch (operation) {
  case WARP_SYNC:           __nvvm_bar_warp_sync(group); return 0;
  case SHUFFLE_INDEX:       SHUFFLE("idx");
  case SHUFFLE_UP:          SHUFFLE("up");
  case SHUFFLE_DOWN:        SHUFFLE("down");
  case SHUFFLE_BUTTERFLY:   SHUFFLE("bfly");
  case VOTE_ALL:            return __nvvm_vote_all_sync(group, value);
  case VOTE_ANY:            return __nvvm_vote_any_sync(group, value);
  case VOTE_UNIFORM:        return __nvvm_vote_uni_sync(group, value);
  case VOTE_BALLOT:         return __nvvm_vote_ballot_sync(group, value);
  case MATCH_ANY:           return __nvvm_match_any_sync_i64(group, value);
  case MATCH_ALL:           WITH_PREDICATE("match.all.sync.b64 %0|p, %2, %3", "l"(value), "r"(group));
  case REDUCE_ADD:          REDUCE("add.s32");
  case REDUCE_MIN:          REDUCE("min.s32");
  case REDUCE_MAX:          REDUCE("max.s32");
  case REDUCE_UNSIGNED_MIN: REDUCE("min.u32");
  case REDUCE_UNSIGNED_MAX: REDUCE("max.u32");
  case REDUCE_AND:          REDUCE("and.b32");
  case REDUCE_OR:           REDUCE("or.b32");
  default:                  REDUCE("xor.b32");
  }
  // clang-format on
}

u64 irsift_warp(u32 site, u32 operation, u32 mask, u64 value, u32 selector, u32 bounds) {
  if (unlikely(!(mask >> lane_number() & 1))) {
    Fault *fault = fail(LANE_OUTSIDE_MASK, site);
    if (fault)
      fault->detail = mask;
    irsift_abandon();
  }
  u32 group = rendezvous(operation, mask, site);
  if (unlikely(!group))
    irsift_abandon();
  return execute(operation, group, value, selector, bounds);
}
