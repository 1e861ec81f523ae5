// What a program's runtime puts in a CUtensorMap, which is opaque to the program.
#pragma once

#include "wire.h"

#define TENSOR_MAP_TAG 0x70616d74u

typedef struct {
  u64 pointer;
  u64 unused;               // CuTe clears a bit here, to work around some drivers
  u64 sizes[5], strides[4]; // the second in bytes, and without the first dimension's
  u32 tag;
  u32 fill; // what an element out of bounds reads as
  u16 box[5];
  u8 steps[5];
  u8 rank, element_bytes;
  u8 span; // of the swizzle, in bytes; 16 if there is none
} TensorMap;
