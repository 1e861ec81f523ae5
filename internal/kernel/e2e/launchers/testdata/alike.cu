__global__ void first_way(int *to) { *to = 1; }
__global__ void second_way(int *to) { *to = 2; }

// An optimiser would make one call of these two.
void either_way(int *to, int threads, bool is_first) {
  if (threads <= 0)
    return;
  if (is_first)
    first_way<<<1, threads + 1024>>>(to);
  else
    second_way<<<1, threads + 1024>>>(to);
}
