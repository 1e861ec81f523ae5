// Undoes the writes of a launch.

#include "host.h"

namespace irsift {

void Journal::begin() {
  static u64 last_mark;
  // Every chunk fits, even if each allocation has a part of one at its end.
  if (!entries)
    entries = static_cast<Entry *>(reserve((2 * MEMORY_BYTES / CHUNK) * sizeof(Entry)));
  count = 0;
  last_mark += 2;
  mark = last_mark;
}

// A chunk has the journal's mark while it is being saved, and one more once it is.
void Journal::save(Allocation &allocation, u64 chunk) {
  std::atomic<u64> &state = allocation.saved[chunk];
  u64 seen = state;
  if (seen < mark && state.compare_exchange_strong(seen, mark)) {
    Entry &entry = entries[count++];
    entry.address = allocation.base + chunk * CHUNK;
    entry.size = std::min<u64>(CHUNK, allocation.size - chunk * CHUNK);
    memcpy(entry.content, entry.address, entry.size);
    state = mark + 1;
  }
  while (state == mark)
    continue;
}

void Journal::undo() {
  for (Entry *entry = entries; entry < entries + count; entry++)
    memcpy(entry->address, entry->content, entry->size);
}

void Journal::swap() {
  for (Entry *entry = entries; entry < entries + count; entry++)
    std::swap_ranges(entry->content, entry->content + entry->size, entry->address);
}

} // namespace irsift
