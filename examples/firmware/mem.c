// Stands in for the C library. -ffreestanding keeps these loops from becoming calls of themselves.
#include "mem.h"

void __aeabi_memcpy(void *to, const void *from, size_t size) {
  unsigned char *target = to;
  const unsigned char *source = from;
  for (size_t i = 0; i < size; i++)
    target[i] = source[i];
}

void __aeabi_memset(void *to, size_t size, int value) {
  unsigned char *target = to;
  for (size_t i = 0; i < size; i++)
    target[i] = (unsigned char)value;
}

void __aeabi_memclr(void *to, size_t size) { __aeabi_memset(to, size, 0); }

// GCC calls this one.
void *memset(void *to, int value, size_t size) {
  __aeabi_memset(to, size, value);
  return to;
}

// clang calls these variants for aligned data. Sharing the code is slower, but smaller.
#define ALIGNED_VARIANTS(name)                                                                     \
  __typeof__(name) name##4 __attribute__((alias(#name)));                                          \
  __typeof__(name) name##8 __attribute__((alias(#name)))

ALIGNED_VARIANTS(__aeabi_memcpy);
ALIGNED_VARIANTS(__aeabi_memset);
ALIGNED_VARIANTS(__aeabi_memclr);
