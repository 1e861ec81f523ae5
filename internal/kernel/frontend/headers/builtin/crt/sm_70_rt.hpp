// Clang's headers include this one of the toolkit's, for the matches of any type.
#pragma once

template <class T> __device__ unsigned long long irsift_bits(T value) {
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T> __device__ unsigned __match_any_sync(unsigned mask, T value) {
  return __nvvm_match_any_sync_i64(mask, irsift_bits(value));
}

template <class T> __device__ unsigned __match_all_sync(unsigned mask, T value, int *all) {
  return __nvvm_match_all_sync_i64p(mask, irsift_bits(value), all);
}

__device__ inline void __nanosleep(unsigned time) { __nvvm_nanosleep(time); }
