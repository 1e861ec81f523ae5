#pragma once

// Writes the values as the thread's row of out.
template <class T, class... Values> __device__ void put(T *out, Values... values) {
  out += threadIdx.x * sizeof...(values);
  ((*out++ = values), ...);
}
