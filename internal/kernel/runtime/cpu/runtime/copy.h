// Asynchronous copies, mbarriers and clusters.
#pragma once

#include "clock.h"
#include "matrix.h"
#include "object.h"
#include "order.h"

// A CopyList is a queue of operations in flight, by their numbers. Zero is none.
typedef struct {
  u32 first, last;
} CopyList;

// copy.c
// Forgets what the block that had the slot before has left in flight.
void forget_copies(const Block *block);
// Returns what an access of shared memory is to get in place of that, or else null.
u8 *check_copies(const Object *object, u64 offset, u64 size, const Access *access);
bool is_in_flight(const Object *object, u64 offset, u64 size);
// These follow an operation's access of shared memory, which stays in flight until it is awaited.
void begin_in_group(u32 thread, u32 site, u64 pointer, u32 size, CopyGroup group);
void begin_in_list(CopyList *list, u32 site, u64 pointer, u32 size);
void irsift_begin_copy(u32 site, u64 pointer, u32 size, CopyGroup group);
void irsift_commit(CopyGroup group);
void irsift_await(CopyGroup group, u32 groups_left);
// Adds the running thread's cp.async operations to an mbarrier's list.
void adopt_copies(CopyList *list);
void append_copies(CopyList *to, CopyList *from);
// These two empty an mbarrier's list. The first lets its copies land.
void land_copies(CopyList *list);
void drop_copies(CopyList *list);

// mbarrier.c
void forget_mbarriers(const Block *block);
void keep_mbarrier_clocks(const Block *block);
// Returns the list of an mbarrier for a copy of so many bytes, which counts as done there. Its
// caller adds the copy, and then calls the second.
CopyList *copies_of_mbarrier(u32 site, u64 mbarrier);
void complete_bytes(u32 site, u64 mbarrier, u32 bytes);
// Wakes the threads that wait at mbarriers, and returns whether there were any. It reports a
// deadlock if nothing else has been able to move for long.
bool time_out_mbarriers(bool is_stuck);
void note_progress(void);

// cluster.c
void plan_clusters(void);
// Gives the place in the grid of the block that runs at a position.
void place_block(u32 position, u32 index[3]);
void join_cluster(const Block *block);
void leave_cluster(void);
void keep_cluster_clocks(void);
// Returns the block whose shared memory a pointer is in, and makes the pointer that block's own.
Block *owner_of(u64 *pointer, u32 site);
// Gives the shared variables the memory of a block, which may not be the running one.
void visit_block(Block *block);
