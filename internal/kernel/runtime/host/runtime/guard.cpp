// Finds the host's accesses to managed or pinned memory that is still in use, by protecting pages.
//
// A system call fails on such a page, and does not fault. So only a page that is in use all over
// is protected, where any access is a race. The exception is an allocation of one page.

#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

namespace irsift {

// Protecting costs time at every launch. A loop over the data comes to one of its ends first.
constexpr u64 PAGES_AT_EACH_END = 16;
constexpr size_t MOST_SPANS = 32;

static std::set<Allocation *> guarded_allocations;

static bool can_race_with_host(const Range &range) { return !range.is_strong && !range.is_inexact; }

static void add_span(Allocation &allocation, u64 start, u64 end, bool is_readable) {
  static const u64 page = getpagesize();
  bool is_small = allocation.size <= page;
  start = is_small ? 0 : (start + page - 1) / page * page;
  end = (is_small || end == allocation.size ? allocation.size + page - 1 : end) / page * page;
  if (start >= end || allocation.guarded.size() >= MOST_SPANS)
    return;
  u64 at_each_end = PAGES_AT_EACH_END * page;
  if (end - start > 2 * at_each_end) {
    allocation.guarded.push_back({start, start + at_each_end, is_readable});
    start = end - at_each_end;
  }
  for (const Allocation::Span &span : allocation.guarded)
    if (span.start == start && span.end == end && span.is_readable == is_readable)
      return;
  allocation.guarded.push_back({start, end, is_readable});
}

// Adjacent ranges differ in their sites, which does not matter here.
static void add_spans(Allocation &allocation, const Footprint &footprint) {
  for (auto range = footprint.begin(); range != footprint.end();) {
    auto first = range++;
    if (!can_race_with_host(*first))
      continue;
    while (range != footprint.end() && range->start == std::prev(range)->end &&
           range->writes == first->writes && can_race_with_host(*range))
      range++;
    add_span(allocation, first->start, std::prev(range)->end, !first->writes);
  }
}

void unguard(Allocation &allocation) {
  for (const Allocation::Span &span : allocation.guarded)
    mprotect(allocation.base + span.start, span.end - span.start, PROT_READ | PROT_WRITE);
  allocation.guarded.clear();
  guarded_allocations.erase(&allocation);
}

void guard(Allocation &allocation) {
  const size_t most_uses = 8; // the latest
  unguard(allocation);
  std::erase_if(allocation.uses, [](const Use &use) { return use.operation->is_complete(); });
  bool is_ours = allocation.kind == MANAGED_MEMORY || allocation.kind == PINNED_MEMORY;
  if (!is_ours || allocation.uses.empty() || !catches_faults())
    return;
  size_t count = allocation.uses.size();
  for (size_t i = count - std::min(count, most_uses); i < count; i++)
    add_spans(allocation, allocation.uses[i].footprint);
  for (bool is_readable : {true, false}) // so that a write wins over a read of the same page
    for (const Allocation::Span &span : allocation.guarded)
      if (span.is_readable == is_readable)
        mprotect(allocation.base + span.start, span.end - span.start,
                 is_readable ? PROT_READ : PROT_NONE);
  guarded_allocations.insert(&allocation);
}

void guard_all_again() {
  for (Allocation *allocation : std::set(guarded_allocations))
    guard(*allocation);
}

// On a page that could be read, a fault was a write.
static bool was_readable(const Allocation &allocation, u64 offset) {
  return std::none_of(allocation.guarded.begin(), allocation.guarded.end(), [&](const auto &span) {
    return span.start <= offset && offset < span.end && !span.is_readable;
  });
}

bool take_guard_fault(u64 address, Stack stack) {
  static thread_local u64 retried; // another thread may have taken the guard away meanwhile
  Allocation *allocation = allocation_at(address);
  if (!allocation || allocation->freed || !allocation->is_host_memory())
    return false;
  if (allocation->guarded.empty())
    return std::exchange(retried, address) != address;
  u64 offset = address - allocation->address;
  Range access{.start = offset, .end = offset + 1, .writes = was_readable(*allocation, offset)};
  auto host = std::make_shared<Operation>(Operation{.call = "", .stack = stack});
  for (auto use = allocation->uses.rbegin(); use != allocation->uses.rend(); use++) {
    auto conflict = find_conflict(use->footprint, {access}, false);
    if (!conflict || !can_race_with_host(conflict->first))
      continue;
    report({.kind = HOST_RACE,
            .accessor = {host},
            .other = {use->operation, conflict->first.site, conflict->first.writes},
            .allocation = allocation,
            .offset = i64(offset)});
    break;
  }
  unguard(*allocation);
  retried = 0;
  return true;
}

} // namespace irsift
