// Hopper's bulk copies, of a range or of a box in a tensor.

#include "runtime.h"
#include "tensor_map.h"

enum { BULK_ALIGNMENT = 16, BOX_ALIGNMENT = 128 };

// A Transfer is the side of a copy that is in shared memory.
typedef struct {
  u32 site;
  u64 pointer;
  u32 address; // the same, in the window
  u32 bytes, span;
} Transfer;

static _Alignas(BULK_ALIGNMENT) u8 staged[MAX_SHARED];

static u8 *access_piece(const Transfer *t, u32 done, AccessFlags use, u64 *pointer) {
  *pointer = t->pointer + swizzled(t->address + done, t->span, 0) - t->address;
  Access access = {use, t->site, 0, BULK_ALIGNMENT, .source = staged + done};
  return access_as(thread_of(run.epoch), *pointer, BULK_ALIGNMENT, access);
}

static void deliver(const Transfer *t, u64 mbarrier) {
  CopyList *list = copies_of_mbarrier(t->site, mbarrier);
  for (u32 done = 0; done < t->bytes; done += BULK_ALIGNMENT) {
    u64 pointer;
    memcpy(access_piece(t, done, WRITES | COPIES, &pointer), staged + done, BULK_ALIGNMENT);
    Block *owner = owner_of(&pointer, t->site);
    visit_block(owner);
    begin_in_list(list, t->site, pointer, BULK_ALIGNMENT);
    visit_block(run.block);
  }
  complete_bytes(t->site, mbarrier, t->bytes);
}

// A multicast goes to the same place, and the same mbarrier, in each block of the mask.
static void deliver_to_all(Transfer t, u64 mbarrier, u32 mask) {
  if (mask == 0)
    deliver(&t, mbarrier);
  const u64 rank_bits = 0xffull << RANK_SHIFT, start = t.pointer & ~rank_bits;
  for_each_lane (rank, mask) {
    t.pointer = start | (rank + 1ull) << RANK_SHIFT;
    deliver(&t, (mbarrier & ~rank_bits) | (rank + 1ull) << RANK_SHIFT);
  }
}

static void gather_staged(const Transfer *t) {
  for (u32 done = 0; done < t->bytes; done += BULK_ALIGNMENT) {
    u64 pointer;
    memcpy(staged + done, access_piece(t, done, READS, &pointer), BULK_ALIGNMENT);
    irsift_begin_copy(t->site, pointer, BULK_ALIGNMENT, GROUP_OF_BULK_COPIES);
  }
}

static void transfer_staged(u32 site, u64 pointer, u32 size, u32 alignment, u8 *data, bool stores) {
  Access access = {stores ? WRITES | COPIES : READS, site, 0, alignment, .source = data};
  u8 *memory = access_as(thread_of(run.epoch), pointer, size, access);
  memcpy(stores ? memory : data, stores ? data : memory, size);
  add_work(size / BULK_ALIGNMENT);
}

// With no mbarrier, the copy is from shared memory.
NOINLINE void irsift_copy_bulk(u32 site, u64 shared, u64 other, u32 bytes, u64 mbarrier, u32 mask) {
  if (bytes % BULK_ALIGNMENT || bytes > MAX_SHARED)
    stop((Fault){INVALID_BULK_SIZE, .actor = actor_of(site, run.fiber->thread), .detail = bytes});
  Transfer t = {site, shared, 0, bytes, BULK_ALIGNMENT};
  if (!mbarrier)
    gather_staged(&t);
  if (bytes > 0)
    transfer_staged(site, other, bytes, BULK_ALIGNMENT, staged, !mbarrier);
  if (mbarrier)
    deliver_to_all(t, mbarrier, mask);
}

HOT u32 extent_of(const TensorMap *map, u32 axis) {
  return (map->box[axis] + map->steps[axis] - 1) / map->steps[axis];
}

// Moves the part of a row of the box that is within the tensor.
static void transfer_row(u32 site, const TensorMap *map, const i64 *start, u32 row, bool stores) {
  u32 size = map->element_bytes, count = map->box[0];
  u8 *data = staged + row * count * size;
  for (u32 i = 0; !stores && i < count; i++)
    memcpy(data + i * size, &(u64){size == 8 && map->fill ? UINT64_MAX : map->fill}, size);
  u64 pointer = map->pointer;
  for (u32 axis = 1; axis < map->rank; row /= extent_of(map, axis++)) {
    i64 index = start[axis] + row % extent_of(map, axis) * map->steps[axis];
    if (index < 0 || (u64)index >= map->sizes[axis])
      return;
    pointer += index * map->strides[axis - 1];
  }
  i64 first = MAX(0, start[0]), end = MIN((i64)map->sizes[0], start[0] + count);
  if (first < end)
    transfer_staged(site, pointer + first * size, (end - first) * size, size,
                    data + (first - start[0]) * size, stores);
}

NOINLINE void irsift_copy_tensor(u32 site, u64 shared, u32 address, u64 map_pointer, u64 mbarrier,
                                 u32 mask, u32 rank, int x, int y, int z, int w, int v) {
  TensorMap map;
  transfer_staged(site, map_pointer, 128, 8, staged, false);
  memcpy(&map, staged, sizeof map);
  if (map.tag != TENSOR_MAP_TAG || map.rank != rank)
    stop((Fault){INVALID_TENSOR_MAP, .actor = actor_of(site, run.fiber->thread), .detail = rank});
  u32 rows = 1;
  for (u32 axis = 1; axis < rank; axis++)
    rows *= extent_of(&map, axis);
  Transfer t = {site, shared, address, rows * map.box[0] * map.element_bytes, map.span};
  if (address % BOX_ALIGNMENT) {
    Fault fault = fault_here(MISALIGNED, site);
    describe_access(&fault, shared, BOX_ALIGNMENT, 0, 0, objects[shared >> ID_SHIFT].size, 0);
    stop(fault);
  }
  if (!mbarrier)
    gather_staged(&t);
  for (u32 row = 0; row < rows; row++)
    transfer_row(site, &map, (i64[MAX_TENSOR_RANK]){x, y, z, w, v}, row, !mbarrier);
  if (mbarrier)
    deliver_to_all(t, mbarrier, mask);
}
