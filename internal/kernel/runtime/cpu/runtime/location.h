// What is known of the words of memory that atomic and volatile accesses touch, in one launch.
#pragma once

#include "clock.h"
#include "object.h"

enum { ALL_BLOCKS = -1u };

// A word of global memory has a Location for all blocks, and one for each block that releases
// through it. A word of shared memory has only that of its block.
typedef struct {
  u64 word;  // a tagged pointer
  u32 block; // its position, or ALL_BLOCKS
  u32 next;  // in its hash bucket

  Clock released; // to those blocks, by the release sequences that the word's value continues
  u32 stores;     // each ends those sequences; a block's count lags if its clock is out of date

  // Only the word's main Location has these.
  u32 releaser; // one more than the last thread to write it with release order
  u32 raced_byte;
  Epoch last_poll;
  Epoch earlier, later; // its first volatile accesses that raced
} Location;

void forget_locations(void);
// Returns null if there is none.
Location *find_location(u64 word, u32 block);
Location *make_location(u64 word, u32 block);
// Returns them all, in the order in which they were made.
Location *all_locations(u32 *count);
// Returns the block of a word's main Location, for the running thread.
u32 home_of(u64 word);
