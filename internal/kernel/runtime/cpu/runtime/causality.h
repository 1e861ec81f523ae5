// Happens-before, or what PTX calls causality order, beyond what order.c gives directly.
//
// Nothing here is called unless irsift_synchronises is set.
#pragma once

#include "clock.h"
#include "order.h"

void irsift_fence(Semantics semantics);
void irsift_synchronise(u64 pointer, u32 size, Semantics semantics);

void begin_causality(void);
void clear_views(const Block *block);

// Tells whether releases, acquires and named barriers put an access before the running thread.
bool happens_before(Epoch earlier);
// Tells whether they would, if the thread were to fence now.
bool is_behind_a_flag(Epoch earlier);

// For mbarriers and the barrier of a cluster, whose clocks these keep.
void release_into(Clock *clock);
void acquire_from(const Clock *clock);

// Threads of the running block that synchronise pool all that they know.
void pool_views_of_block(void);
void pool_views_of_lanes(u32 warp, u32 lanes);

// A warp whose lanes have just synchronised leaves what it knows at a named barrier.
void leave_view_at(u32 barrier, u32 warp);
// The threads that waited there take it all, and then the barrier starts afresh.
void take_view_from(u32 barrier, u32 thread);
void clear_view_at(u32 barrier);
