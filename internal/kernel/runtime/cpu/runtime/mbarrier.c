// mbarriers.
//
// The word in shared memory only holds the number of an entry in the block's table. An arrival
// releases all that its thread knows, and a wait that succeeds acquires that of the phases so far.
// A wait blocks, as try_wait may. But a thread may only mean to peek, so waits time out whenever
// nothing else can move.

#include "runtime.h"

enum { MAX_MBARRIERS = 1024, MAX_ARRIVALS = (1 << 20) - 1, MOST_STALLS = 256 };

#define MBARRIER_TAG 0x6d62617200000000u

typedef struct {
  u64 pointer; // zero once it is invalid
  u32 expected, pending, phase;
  i64 bytes; // that it still awaits
  Clock arriving, completed;
  CopyList arriving_copies, completed_copies;
  Queue waiting;
  Actor first; // to wait
} Mbarrier;

static struct {
  Mbarrier all[MAX_MBARRIERS];
  u32 count;
  bool was_released[MAX_BLOCK]; // for each thread that has waited
} mbarriers[MAX_RESIDENT];

static u32 stalls;

void note_progress(void) { stalls = 0; }

static void drop_all_copies(Mbarrier *barrier) {
  drop_copies(&barrier->arriving_copies);
  drop_copies(&barrier->completed_copies);
}

void forget_mbarriers(const Block *block) {
  __auto_type table = &mbarriers[block - blocks];
  while (table->count > 0)
    drop_all_copies(&table->all[--table->count]);
  note_progress();
}

void keep_mbarrier_clocks(const Block *block) {
  __auto_type table = &mbarriers[block - blocks];
  for (u32 i = 0; i < table->count; i++) {
    keep(&table->all[i].arriving);
    keep(&table->all[i].completed);
  }
}

// A Target is an mbarrier, which may be in another block of the cluster.
typedef struct {
  Block *block;
  u64 pointer; // as that block has it
  u64 *word;
} Target;

static Target target_at(u32 site, u64 pointer, AccessFlags use) {
  Target target = {.pointer = pointer};
  target.word =
      (u64 *)access_as(thread_of(run.epoch), pointer, 8, (Access){use, site, .alignment = 8});
  if (space_of(pointer >> ID_SHIFT) != SHARED)
    stop(fault_here(NOT_SHARED, site));
  target.block = owner_of(&target.pointer, site);
  return target;
}

static Fault fault_of(FaultKind kind, Actor actor, u64 pointer) {
  u32 id = pointer >> ID_SHIFT;
  return (Fault){kind, id, actor, .offset = offset_of(pointer), .object_size = objects[id].size};
}

static _Noreturn void misuse(FaultKind kind, u32 site, u64 pointer, u32 count) {
  Fault fault = fault_of(kind, actor_of(site, thread_of(run.epoch)), pointer);
  fault.detail = count;
  stop(fault);
}

static Mbarrier *mbarrier_at(u32 site, Target target) {
  __auto_type table = &mbarriers[target.block - blocks];
  u64 number = *target.word - MBARRIER_TAG;
  if (number >= table->count || table->all[number].pointer != target.pointer)
    misuse(INVALID_MBARRIER, site, target.pointer, 0);
  return &table->all[number];
}

static void initialise(u32 site, Target target, u32 count) {
  __auto_type table = &mbarriers[target.block - blocks];
  if (count == 0 || count > MAX_ARRIVALS)
    misuse(MBARRIER_COUNT, site, target.pointer, count);
  u32 number = 0;
  while (number < table->count && table->all[number].pointer != target.pointer)
    number++;
  if (number == MAX_MBARRIERS)
    stop(fault_here(TOO_MUCH_MEMORY, site));
  Mbarrier *barrier = &table->all[number];
  drop_all_copies(barrier);
  table->count = MAX(table->count, number + 1);
  *barrier = (Mbarrier){.pointer = target.pointer, .expected = count, .pending = count};
  clear(&barrier->waiting);
  *target.word = MBARRIER_TAG + number;
}

static void wake(Block *block, Mbarrier *barrier, bool is_released) {
  for (Fiber *fiber = barrier->waiting.first, *next; fiber; fiber = next) {
    next = fiber->next;
    mbarriers[block - blocks].was_released[fiber->thread] = is_released;
    push(&block->ready, fiber);
  }
  clear(&barrier->waiting);
}

static void release_to(Block *block, Mbarrier *barrier) {
  note_progress();
  release_into(&barrier->arriving);
  if (barrier->pending > 0 || barrier->bytes != 0)
    return;
  barrier->phase++;
  barrier->pending = barrier->expected;
  barrier->completed = barrier->arriving;
  append_copies(&barrier->completed_copies, &barrier->arriving_copies);
  wake(block, barrier, true);
}

CopyList *copies_of_mbarrier(u32 site, u64 mbarrier) {
  return &mbarrier_at(site, target_at(site, mbarrier, READS))->arriving_copies;
}

void complete_bytes(u32 site, u64 mbarrier, u32 bytes) {
  Target target = target_at(site, mbarrier, READS);
  Mbarrier *barrier = mbarrier_at(site, target);
  barrier->bytes -= bytes;
  release_to(target.block, barrier);
}

static bool await_phase(u32 site, Mbarrier *barrier, bool is_over) {
  if (!is_over) {
    if (!barrier->waiting.first)
      barrier->first = actor_of(site, run.fiber->thread);
    push(&barrier->waiting, run.fiber);
    suspend();
    if (!mbarriers[run.block - blocks].was_released[run.fiber->thread])
      return false;
  }
  acquire_from(&barrier->completed);
  if (barrier->completed_copies.first) {
    land_copies(&barrier->completed_copies);
    release_into(&barrier->completed);
    release_into(&barrier->arriving);
  }
  return true;
}

// The state that an arrival returns has the phase above the count that was pending.
NOINLINE u64 irsift_mbarrier(u32 site, MbarrierOperation operation, u64 pointer, u64 operand) {
  Target target = target_at(site, pointer, operation == MBARRIER_INIT ? WRITES : READS);
  u32 count = operand;
  if (operation == MBARRIER_INIT) {
    initialise(site, target, count);
    return 0;
  }
  Mbarrier *barrier = mbarrier_at(site, target);
  u64 state = (u64)barrier->phase << 32 | barrier->pending;
  switch (operation) {
  case MBARRIER_ARRIVE:
  case MBARRIER_ARRIVE_AND_DROP:
    if (count > barrier->pending)
      misuse(MBARRIER_OVERRUN, site, target.pointer, barrier->expected);
    barrier->expected -= operation == MBARRIER_ARRIVE_AND_DROP ? count : 0;
    barrier->pending -= count;
    release_to(target.block, barrier);
    offer_switch();
    return state;
  case MBARRIER_EXPECT_BYTES:
    barrier->bytes += count;
    if (barrier->pending == 0)
      release_to(target.block, barrier);
    return 0;
  case MBARRIER_COMPLETE_BYTES:
    complete_bytes(site, pointer, count);
    return 0;
  case MBARRIER_ADOPT_COPIES:
    adopt_copies(&barrier->arriving_copies);
    release_into(&barrier->arriving);
    return 0;
  case MBARRIER_WAIT_FOR_STATE:
    return await_phase(site, barrier, barrier->phase != operand >> 32);
  case MBARRIER_WAIT_FOR_PARITY:
    return await_phase(site, barrier, (barrier->phase ^ count) & 1);
  default:
    *target.word = 0;
    return 0;
  }
}

// One that has had some of its arrivals or bytes is the likelier cause, if threads wait at several.
static _Noreturn void report_stuck_mbarrier(const Mbarrier *all, u32 count) {
  const Mbarrier *stuck = 0;
  for (const Mbarrier *barrier = all; barrier < all + count; barrier++)
    if (barrier->waiting.first &&
        (!stuck || barrier->pending < barrier->expected || barrier->bytes))
      stuck = barrier;
  Fault fault = fault_of(stuck->pending ? MBARRIER_LACKS_ARRIVALS : MBARRIER_LACKS_BYTES,
                         stuck->first, stuck->pointer);
  fault.detail = stuck->pending ? stuck->pending : (u32)stuck->bytes;
  fault.cause = stuck->expected;
  stop(fault);
}

bool time_out_mbarriers(bool is_stuck) {
  __auto_type table = &mbarriers[run.block - blocks];
  bool any = false;
  for (u32 i = 0; i < table->count; i++)
    any |= table->all[i].waiting.first != 0;
  if (any && is_stuck && ++stalls > MOST_STALLS * (irsift_uses_clusters ? MAX_RESIDENT : 1))
    report_stuck_mbarrier(table->all, table->count);
  for (u32 i = 0; i < table->count; i++)
    wake(run.block, &table->all[i], false);
  return any;
}
