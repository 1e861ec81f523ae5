// Puts each value from 0 to 1 into one of some equal buckets.
// Bug: assertion. A value of exactly 1 lands one past the last bucket.
// -DFIXED corrects it.

#include <cassert>

__global__ void bucketize(const float *values, int *bucket_of, int n, int buckets) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n)
    return;
  int bucket = values[i] * buckets;
#ifdef FIXED
  bucket = min(bucket, buckets - 1);
#endif
  assert(bucket >= 0 && bucket < buckets); // reported here
  bucket_of[i] = bucket;
}
