// Even with -ffreestanding, clang calls these to copy and clear structures and arrays.
#pragma once

#include <stddef.h>

void __aeabi_memcpy(void *to, const void *from, size_t size);
void __aeabi_memset(void *to, size_t size, int value);
void __aeabi_memclr(void *to, size_t size);
