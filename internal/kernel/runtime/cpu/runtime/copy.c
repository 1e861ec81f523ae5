// What is in flight: cp.async, bulk copies, and the reads of wgmma.
//
// An operation moves its data at once, and marks the shared memory that it reads or writes. It
// lands when it is awaited, and its access is then made again, by the thread that awaits it. So
// other threads need a barrier after the wait, and one before the wait does nothing for them.
//
// To write what is in flight is a fault. To read it gives garbage, since pipelines may read ahead
// what they never use.

#include <stdlib.h>

#include "runtime.h"

typedef struct {
  u64 pointer;
  Mark *marks; // null once it has landed
  u32 size, site;
  u32 group; // how many groups its thread had committed before
  u32 next_of_thread, next_of_mbarrier;
  bool writes, is_of_thread, is_of_mbarrier;
} Copy;

typedef struct {
  CopyList list;
  u32 committed;
  u32 adopted; // the last of the list that an mbarrier has taken
} Groups;

static Copy *copies;
static u32 copy_count = 1, copy_room, spare_copy;

static struct {
  Groups groups[MAX_BLOCK][COPY_GROUPS];
  u32 threads; // that may have any
  u32 last_proxy_fence;
} flights[MAX_RESIDENT];

HOT Groups *groups_of(u32 thread, CopyGroup group) {
  return &flights[run.block - blocks].groups[thread][group];
}

HOT u32 count_marks(u64 offset, u64 size) { return (offset % WORD + size + WORD - 1) / WORD; }

static void free_if_unlisted(u32 number) {
  Copy *copy = &copies[number];
  if (copy->is_of_thread || copy->is_of_mbarrier)
    return;
  if (copy->marks) // its block has ended
    memset(copy->marks, 0, count_marks(copy->pointer, copy->size) * sizeof(Mark));
  copy->next_of_thread = spare_copy;
  spare_copy = number;
}

static void drop_first(Groups *groups) {
  u32 number = groups->list.first;
  groups->list.first = copies[number].next_of_thread;
  if (groups->adopted == number)
    groups->adopted = 0;
  copies[number].is_of_thread = false;
  free_if_unlisted(number);
}

void forget_copies(const Block *block) {
  __auto_type flight = &flights[block - blocks];
  for (u32 thread = 0; thread < flight->threads; thread++)
    for (CopyGroup group = 0; group < COPY_GROUPS; group++)
      while (flight->groups[thread][group].list.first)
        drop_first(&flight->groups[thread][group]);
  flight->threads = run.grid.block_size;
  flight->last_proxy_fence = block->born;
}

static Fault conflict_with(FaultKind kind, const Object *object, u64 offset, u32 site, Mark mark) {
  Fault fault = fault_here(kind, site);
  fault.other = actor_of(mark.site, mark.thread);
  fault.object = id_of(object);
  fault.offset = offset;
  fault.object_size = object->size;
  return fault;
}

static COLD u8 *read_in_flight(Fault origin, u64 size) {
  static _Alignas(MAX_GRANULE) u8 scratch[MAX_SHARED];
  u8 fill = garbage(origin);
  return fill ? memset(scratch, fill, size) : 0;
}

bool is_in_flight(const Object *object, u64 offset, u64 size) {
  const Mark *marks = marks_of(object, offset);
  for (u32 i = 0; i < count_marks(offset, size); i++)
    if (marks[i].writers | marks[i].readers)
      return true;
  return false;
}

NOINLINE u8 *check_copies(const Object *object, u64 offset, u64 size, const Access *a) {
  Mark *marks = marks_of(object, offset);
  u8 *memory = object->base + offset;
  for (Mark *mark = marks; mark < marks + count_marks(offset, size); mark++) {
    if (!(a->use & WRITES)) {
      if (likely(!mark->writers))
        continue;
      Fault origin = conflict_with(IN_FLIGHT_READ, object, offset, a->site, *mark);
      return read_in_flight(origin, size) ?: memory;
    }
    if (unlikely(mark->writers | mark->readers)) {
      // Where a tile is smaller than its block, several threads copy the same.
      const u8 *source = a->use & COPIES ? a->source : (const u8 *)&a->bits;
      if (source && !(a->use & READS) && !memcmp(source, memory, size))
        return memory;
      stop(conflict_with(IN_FLIGHT_WRITE, object, offset, a->site, *mark));
    }
    if (irsift_has_async_proxy)
      *mark = (Mark){a->site & SITE_MASK, thread_of(run.epoch), .written_at = run.now};
  }
  return 0;
}

void irsift_proxy_fence(void) { flights[run.block - blocks].last_proxy_fence = tick(); }

static u32 new_copy(void) {
  if (spare_copy) {
    u32 number = spare_copy;
    spare_copy = copies[number].next_of_thread;
    return number;
  }
  if (copy_count >= copy_room) {
    copy_room = 2 * copy_room + 1024;
    copies = realloc(copies, copy_room * sizeof *copies);
    if (!copies)
      abort();
  }
  return copy_count++;
}

// The access has been checked, but its pointer may be to other memory than shared.
static u32 begin(u32 thread, u32 site, u64 pointer, u32 size, bool writes) {
  const Object *object = &objects[pointer >> ID_SHIFT];
  if (unlikely(space_of(pointer >> ID_SHIFT) != SHARED))
    stop(fault_here(NOT_SHARED, site));
  Mark *marks = marks_of(object, offset_of(pointer));
  u32 last_fence = flights[run.block - blocks].last_proxy_fence;
  for (Mark *mark = marks; mark < marks + count_marks(pointer, size); mark++) {
    if (unlikely(!writes && mark->written_at >= last_fence && !run.warning.kind))
      run.warning = conflict_with(MISSING_PROXY_FENCE, object, offset_of(pointer), site, *mark);
    *mark = (Mark){site, thread, mark->writers + writes, mark->readers + !writes, 0};
  }
  u32 number = new_copy();
  copies[number] = (Copy){.pointer = pointer, marks, size, site, .writes = writes};
  return number;
}

void begin_in_group(u32 thread, u32 site, u64 pointer, u32 size, CopyGroup group) {
  u32 number = begin(thread, site, pointer, size, group == GROUP_OF_COPIES);
  Groups *groups = groups_of(thread, group);
  copies[number].group = groups->committed;
  copies[number].is_of_thread = true;
  *(groups->list.first ? &copies[groups->list.last].next_of_thread : &groups->list.first) = number;
  groups->list.last = number;
}

void append_copies(CopyList *to, CopyList *from) {
  if (!from->first)
    return;
  *(to->first ? &copies[to->last].next_of_mbarrier : &to->first) = from->first;
  to->last = from->last;
  from->first = 0;
}

static void add_to_mbarrier(CopyList *list, u32 number) {
  copies[number].is_of_mbarrier = true;
  append_copies(list, &(CopyList){number, number});
}

void begin_in_list(CopyList *list, u32 site, u64 pointer, u32 size) {
  add_to_mbarrier(list, begin(thread_of(run.epoch), site, pointer, size, true));
}

NOINLINE void irsift_begin_copy(u32 site, u64 pointer, u32 size, CopyGroup group) {
  if (size > 0)
    begin_in_group(thread_of(run.epoch), site, pointer, size, group);
}

void irsift_commit(CopyGroup group) { groups_of(thread_of(run.epoch), group)->committed++; }

static void land(Copy *copy) {
  Mark *marks = copy->marks;
  if (!marks)
    return;
  copy->marks = 0;
  u32 count = count_marks(copy->pointer, copy->size);
  bool is_last = true;
  for (u32 i = 0; i < count; i++) {
    marks[i].writers -= copy->writes;
    marks[i].readers -= !copy->writes;
    is_last &= !marks[i].writers;
  }
  if (!is_last)
    return;
  Access access = {copy->writes ? WRITES | COPIES : READS, .site = copy->site};
  access.source = peek(copy->pointer, copy->size);
  repeat_access(copy->pointer, copy->size, &access);
}

NOINLINE void irsift_await(CopyGroup group, u32 groups_left) {
  Groups *groups = groups_of(thread_of(run.epoch), group);
  while (groups->list.first && groups->committed - copies[groups->list.first].group > groups_left) {
    land(&copies[groups->list.first]);
    drop_first(groups);
  }
}

void adopt_copies(CopyList *list) {
  Groups *groups = groups_of(thread_of(run.epoch), GROUP_OF_COPIES);
  while (groups->list.first && !copies[groups->list.first].marks)
    drop_first(groups);
  u32 next = groups->adopted ? copies[groups->adopted].next_of_thread : groups->list.first;
  for (; next; next = copies[next].next_of_thread) {
    add_to_mbarrier(list, next);
    groups->adopted = next;
  }
}

void drop_copies(CopyList *list) {
  while (list->first) {
    u32 number = list->first;
    list->first = copies[number].next_of_mbarrier;
    copies[number].is_of_mbarrier = false;
    free_if_unlisted(number);
  }
}

void land_copies(CopyList *list) {
  for (u32 number = list->first; number; number = copies[number].next_of_mbarrier)
    land(&copies[number]);
  drop_copies(list);
}
