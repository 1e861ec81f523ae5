// What the stand-in driver asks of a harness that is compiled for the CPU.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Allocation n is the CPU runtime's object FIRST_ALLOCATION + n, and has its tagged address.
enum { FIRST_ALLOCATION = 0x1000, MAX_ALLOCATIONS = 64 };

typedef struct {
  void *base;
  size_t size;
} Allocation;

typedef enum { FINISHED, MISBEHAVED, BROKEN_INSTRUCTION } Ending;

typedef Ending Emulate(const Allocation *allocations, const void *job, unsigned blocks,
                       unsigned threads);
