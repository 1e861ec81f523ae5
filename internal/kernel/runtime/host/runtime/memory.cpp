// Keeps the program's allocations.
//
// A pointer to device memory is a tagged one, which the host cannot follow, just as on a GPU.
// Managed and pinned memory have real addresses, with a gap on either side, so that an access
// past the end still finds its allocation.

#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

namespace irsift {

constexpr u64 GAP = 64 << 20;
constexpr u64 LEAST_MAPPED = 1 << 20;
// Each freed allocation of host memory that is remembered takes one of a process's few mappings.
constexpr size_t MOST_FREED_MAPPINGS = 4096;

u64 allocated_bytes;

static std::unique_ptr<Allocation> allocations[ALLOCATIONS_END];
static std::map<u64, Allocation *> host_allocations; // by address
static u32 next_id = FIRST_ALLOCATION;
// An id is used again as late as possible, since until then a use after its free is seen.
static std::deque<u32> freed_ids;
static std::deque<u64> freed_mappings;

static void *map(u64 bytes, int protection) {
  void *memory =
      mmap(nullptr, bytes, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    stop_unsupported(std::string("this machine cannot map its memory: ") + strerror(errno));
  return memory;
}

void *reserve(u64 bytes) { return map(bytes, PROT_READ | PROT_WRITE); }

void Initialised::clear(u64 bytes) {
  size = bytes;
  missing = bytes;
  bits.reset(static_cast<u64 *>(calloc(bytes / 64 + 1, sizeof(u64))));
}

// Returns the bits of a word that stand for bytes of a range.
static u64 bits_within(u64 word, u64 start, u64 end) {
  u64 from_start = start > word * 64 ? ~0ull << start % 64 : ~0ull;
  return end < (word + 1) * 64 ? from_start & ((1ull << end % 64) - 1) : from_start;
}

void Initialised::set(u64 start, u64 end) {
  if (end - start == size)
    missing = 0;
  for (u64 word = start / 64; missing > 0 && word * 64 < end; word++) {
    u64 added = bits_within(word, start, end) & ~bits[word];
    bits[word] |= added;
    missing -= __builtin_popcountll(added);
  }
  if (missing == 0)
    bits.reset();
}

void Initialised::copy(u64 to, const Initialised &source, u64 from, u64 bytes) {
  for (u64 start = from, end = from + bytes; start < end;) {
    u64 gap = source.first_missing(start, end);
    set(to + (start - from), to + (gap - from));
    start = gap + 1;
    while (source.bits && start % 64 == 0 && start < end && !source.bits[start / 64])
      start += 64;
  }
}

u64 Initialised::first_missing(u64 start, u64 end) const {
  for (u64 word = start / 64; bits && word * 64 < end; word++)
    if (u64 absent = bits_within(word, start, end) & ~bits[word])
      return word * 64 + __builtin_ctzll(absent);
  return end;
}

static u64 tagged_pointer(u32 id) { return u64(id) << POINTER_SHIFT | 1ull << (POINTER_SHIFT - 1); }

static void forget_mapping(u64 address) {
  auto found = host_allocations.find(address);
  if (found == host_allocations.end() || !found->second->freed)
    return;
  munmap(found->second->base - GAP, found->second->size + 2 * GAP);
  host_allocations.erase(found);
}

static u32 take_id() {
  if (next_id < ALLOCATIONS_END)
    return next_id++;
  if (freed_ids.empty())
    stop_unsupported("it has more than " + std::to_string(ALLOCATIONS_END - FIRST_ALLOCATION) +
                     " allocations at once");
  u32 id = freed_ids.front();
  freed_ids.pop_front();
  if (allocation_at(allocations[id]->address) == allocations[id].get())
    forget_mapping(allocations[id]->address);
  return id;
}

static u8 *find_memory(MemoryKind kind, u64 size) {
  if (kind == DEVICE_MEMORY || kind == VARIABLE_MEMORY)
    return static_cast<u8 *>(size < LEAST_MAPPED ? calloc(1, size + 1) : reserve(size));
  u8 *memory = static_cast<u8 *>(map(size + 2 * GAP, PROT_NONE)) + GAP;
  if (mprotect(memory, size, PROT_READ | PROT_WRITE))
    stop_unsupported(std::string("this machine cannot map its memory: ") + strerror(errno));
  return memory;
}

static Allocation &create(u32 id, MemoryKind kind, u64 size, u8 *base) {
  allocations[id].reset(new Allocation{.id = id, .kind = kind, .base = base, .size = size});
  Allocation &allocation = *allocations[id];
  allocation.saved.reset(static_cast<std::atomic<u64> *>(calloc(size / CHUNK + 1, sizeof(u64))));
  allocation.address =
      allocation.is_host_memory() ? reinterpret_cast<u64>(base) : tagged_pointer(id);
  if (allocation.is_host_memory())
    host_allocations[allocation.address] = &allocation;
  return allocation;
}

Allocation &allocate(MemoryKind kind, u64 size, void *registered) {
  if (size > settings().memory_bytes - allocated_bytes)
    throw Error{cudaErrorMemoryAllocation, "the device has 16 GiB of memory"};
  u32 id = take_id();
  u8 *base = registered ? static_cast<u8 *>(registered) : find_memory(kind, size);
  Allocation &allocation = create(id, kind, size, base);
  allocated_bytes += size;
  allocation.made = new_operation();
  if (kind == DEVICE_MEMORY) // the host's own writes to other memory are not seen
    allocation.initialised.clear(size);
  return allocation;
}

Allocation &add_variable(u32 id, u64 size) {
  return create(id, VARIABLE_MEMORY, size, find_memory(VARIABLE_MEMORY, size));
}

void release(Allocation &allocation, OperationPtr by) {
  unguard(allocation);
  allocation.freed = std::move(by);
  allocation.uses.clear();
  allocation.initialised = {};
  allocation.saved.reset();
  allocated_bytes -= allocation.size;
  freed_ids.push_back(allocation.id);
  if (allocation.kind == REGISTERED_MEMORY) {
    host_allocations.erase(allocation.address);
  } else if (allocation.is_host_memory()) {
    madvise(allocation.base, allocation.size, MADV_DONTNEED);
    mprotect(allocation.base, allocation.size, PROT_NONE);
    freed_mappings.push_back(allocation.address);
  } else if (allocation.size < LEAST_MAPPED) {
    free(allocation.base);
  } else {
    munmap(allocation.base, allocation.size);
  }
  if (freed_mappings.size() > MOST_FREED_MAPPINGS) {
    forget_mapping(freed_mappings.front());
    freed_mappings.pop_front();
  }
}

Allocation *allocation_with_id(u32 id) {
  return id < ALLOCATIONS_END ? allocations[id].get() : nullptr;
}

static bool is_near(const Allocation &allocation, u64 address) {
  u64 gap = allocation.kind == REGISTERED_MEMORY ? 0 : GAP;
  return address - (allocation.address - gap) < allocation.size + 2 * gap;
}

Allocation *allocation_at(u64 pointer) {
  if (pointer >> POINTER_SHIFT) {
    Allocation *allocation = allocation_with_id(pointer >> POINTER_SHIFT);
    return allocation && !allocation->is_host_memory() ? allocation : nullptr;
  }
  auto after = host_allocations.upper_bound(pointer);
  if (after != host_allocations.begin() && is_near(*std::prev(after)->second, pointer))
    return std::prev(after)->second;
  return after != host_allocations.end() && is_near(*after->second, pointer) ? after->second
                                                                             : nullptr;
}

u64 count_live_allocations() { return next_id - FIRST_ALLOCATION - freed_ids.size(); }

void forget_freed() {
  if (count_live_allocations() > 0)
    return;
  for (u64 address : freed_mappings)
    forget_mapping(address);
  freed_mappings.clear();
  while (next_id > FIRST_ALLOCATION)
    allocations[--next_id].reset();
  freed_ids.clear();
}

std::vector<Allocation *> live_allocations() {
  std::vector<Allocation *> live;
  for (u32 id = FIRST_ALLOCATION; id < next_id; id++)
    if (!allocations[id]->freed)
      live.push_back(allocations[id].get());
  return live;
}

} // namespace irsift
